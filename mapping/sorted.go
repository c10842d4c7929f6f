package mapping

import (
	"cmp"
	"slices"
	"strings"

	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// recordsAboveHeader reports whether someone has sorted the header in among the records, and where those start.
// Then the row above it is a record that the query returns; or it is like the others, and a column is in order.
func (t *table) recordsAboveHeader() (top int, found bool) {
	columns := t.existingColumns()
	top = t.Header
	for top > 0 && t.fillsColumns(top-1, columns) {
		top--
	}
	if top == t.Header || t.Header <= t.records.spec.Start.Row {
		return 0, false
	}
	if t.records.spec.Mode.Keyed && t.isOnlyRowOfItsRecord(t.Header-1) {
		return top, true
	}
	isInOrder := func(column int) bool { return t.isInOrder(column, top) }
	return top, t.claim != nil && t.hasQuerysClasses(t.Header-1) && slices.ContainsFunc(columns, isInOrder)
}

// fillsColumns reports whether a row has more in the table's columns than a title would.
func (t *table) fillsColumns(row int, columns []int) bool {
	if t.records.spec.Mode.Keyed && t.tab.Row(row).At(columns[0]).IsBlank() {
		return false
	}
	filled := slices.DeleteFunc(slices.Clone(columns), func(c int) bool { return t.tab.Row(row).At(c).IsBlank() })
	_, isKnown := t.records.index[t.key(row)]
	return isKnown || len(filled) >= min(2, len(columns))
}

func (t *table) isOnlyRowOfItsRecord(row int) bool {
	key := t.key(row)
	if _, isKnown := t.records.index[key]; !isKnown {
		return false
	}
	isUnderHeader := slices.ContainsFunc(grid.Span(t.Header+1, len(t.tab.Rows)), func(other int) bool {
		return t.key(other) == key
	})
	// A number in a title can happen to be an identifier. A record has the query's kinds of value beside it.
	return !isUnderHeader && t.hasQuerysClasses(row)
}

func (t *table) hasQuerysClasses(row int) bool {
	for i, like := range t.records.likenesses() {
		expected := like.classes
		if t.Columns[i] == absent || expected == 0 {
			continue
		}
		if class := layout.ClassOf(t.tab.Row(row).At(t.Columns[i])); class == layout.Words && expected&class == 0 {
			return false
		}
	}
	return true
}

// isInOrder reports whether a column's filled cells, the header among them, ascend or descend from top on.
func (t *table) isInOrder(column, top int) bool {
	const minRows = 4
	var cells []grid.Cell
	for row := top; row < len(t.tab.Rows) && !t.tab.Row(row).At(column).IsBlank(); row++ {
		cells = append(cells, t.tab.Row(row).At(column))
	}
	isSorted := slices.IsSortedFunc(cells, sortOrder) ||
		slices.IsSortedFunc(cells, func(a, b grid.Cell) int { return sortOrder(b, a) })
	return isSorted && len(cells) >= minRows && top+len(cells) > t.Header
}

// sortOrder is that of Sheets: numbers, then text, then booleans.
func sortOrder(a, b grid.Cell) int {
	rank := func(cell grid.Cell) int {
		return slices.Index([]grid.Kind{grid.Number, grid.Text, grid.Bool}, cell.Kind)
	}
	if a.Kind == grid.Text && b.Kind == grid.Text {
		return strings.Compare(strings.ToLower(a.Text), strings.ToLower(b.Text))
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Number, b.Number))
}
