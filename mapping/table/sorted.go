package table

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// recordsAbove reports whether someone has sorted the header in among the records, and where those start.
// Then the row above it is a record that the query returns; or it is like the others, and a column is in order.
func recordsAbove(h *Header, records *record.Set) (top int, isSortedIn bool) {
	columns := h.ExistingColumns()
	top = h.HeaderRow
	for top > 0 && fillsColumns(h, records, top-1) {
		top--
	}
	if top == h.HeaderRow || h.HeaderRow <= h.Spec.Start.Row {
		return 0, false
	}
	// A number in a title can happen to be an identifier. A record has the query's kinds of value beside it.
	if !hasQuerysClasses(h, records, h.HeaderRow-1) {
		return 0, false
	}
	if h.Spec.Mode.Keyed && isOnlyRowOfItsRecord(h, records, h.HeaderRow-1) {
		return top, true
	}
	isSorted := func(column int) bool { return isInOrder(h, column, top) }
	return top, h.Tab.Claim != nil && slices.ContainsFunc(columns, isSorted)
}

// fillsColumns reports whether a row has more in the table's columns than a title would.
func fillsColumns(h *Header, records *record.Set, row int) bool {
	columns := slices.Concat(h.ExistingColumns(), h.Former) // before the query, all but the identifier's are former
	cells := h.Tab.Row(row).Pick(columns)
	if h.Spec.Mode.Keyed && cells[0].IsBlank() {
		return false
	}
	isKnown := records.Find(h.KeyOf(row, records.Keys)) != record.Unmatched
	return isKnown || len(slices.DeleteFunc(cells, grid.Cell.IsBlank)) >= min(2, len(columns))
}

func isOnlyRowOfItsRecord(h *Header, records *record.Set, row int) bool {
	key := h.KeyOf(row, records.Keys)
	hasKey := func(other int) bool { return h.KeyOf(other, records.Keys) == key }
	return records.Find(key) != record.Unmatched &&
		!slices.ContainsFunc(grid.Span(h.HeaderRow+1, len(h.Tab.Rows)), hasKey)
}

// hasQuerysClasses reports whether a row has words only in the columns in which the query has.
func hasQuerysClasses(h *Header, records *record.Set, row int) bool {
	cells := h.Synced(row)
	for field, profile := range profilesOf(records) {
		if profile.classes != 0 && profile.classes&layout.Words == 0 && layout.ClassOf(cells[field]) == layout.Words {
			return false
		}
	}
	return true
}

// isInOrder reports whether a column's filled cells, the header among them, ascend or descend from top on.
func isInOrder(h *Header, column, top int) bool {
	const minRows = 4
	var cells []grid.Cell
	for row := top; row < len(h.Tab.Rows) && !h.Tab.Row(row).At(column).IsBlank(); row++ {
		cells = append(cells, h.Tab.Row(row).At(column))
	}
	isSorted := slices.IsSortedFunc(cells, grid.Compare) ||
		slices.IsSortedFunc(cells, func(a, b grid.Cell) int { return grid.Compare(b, a) })
	return isSorted && len(cells) >= minRows && top+len(cells) > h.HeaderRow
}
