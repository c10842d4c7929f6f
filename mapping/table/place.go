package table

import (
	"maps"
	"slices"

	"sheetsync/mapping/claim"
	"sheetsync/sink/grid"
)

// place gives columns to the fields and inputs that have no header. A pivot's value goes among the pivot's others,
// and a field in a native Table at its edge. Any other goes right of everything in the tab, and so for now does a field
// whose place is taken: the plan is then only for the guards to judge, and the gaps are to be opened first.
// It returns those from right to left.
func place(h *Header, options Options) (gaps []grid.Gap) {
	if !slices.Contains(h.Columns, Absent) && !slices.Contains(h.Inputs, Absent) {
		return nil
	}
	options.Opened = slices.Concat(options.Opened, leftOpen(h))
	h.Added = append(h.Added, placeReturning(h, options.Returning)...)
	end := max(h.Tab.Width(), slices.Max(h.Columns)+1)
	wanted := map[int][]*int{} // the columns that should start at each place
	for _, field := range h.Added {
		if h.Columns[field] == Absent {
			at := placeOfField(h, field, end, options)
			wanted[at] = append(wanted[at], &h.Columns[field])
		}
	}
	for input := range h.Inputs {
		if h.Inputs[input] == Absent && !options.AddsNoInputs {
			at := edge(h, end, options.Opened)
			wanted[at] = append(wanted[at], &h.Inputs[input])
			h.AddedInputs = append(h.AddedInputs, input)
		}
	}
	next := end
	for _, at := range slices.Sorted(maps.Keys(wanted)) {
		columns := wanted[at]
		if gap := (grid.Gap{At: at, Count: len(columns)}); at >= end || !isOpen(h, gap, options.Opened) {
			if at < end {
				gap.TakesAfterNext = isPivoted(h, at) && !isPivoted(h, at-1)
				gaps = append(gaps, gap)
			}
			at, next = next, next+len(columns)
		}
		for n, column := range columns {
			*column = at + n
		}
	}
	slices.Reverse(gaps)
	return gaps
}

// placeReturning gives fields their old columns, where those are free. It returns all the fields that had none.
func placeReturning(h *Header, old map[string]int) (added []int) {
	for field, f := range h.Fields {
		if h.Columns[field] != Absent {
			continue
		}
		added = append(added, field)
		if column, isKnown := old[f.Digest]; isKnown && isVacated(h, column) {
			h.Columns[field] = column
		}
	}
	return added
}

// isVacated reports whether a column has no header and no values, though it may have a total.
func isVacated(h *Header, column int) bool {
	isTyped := func(row grid.Row) bool { return row.At(column).IsTyped() }
	return h.Title(column).IsBlank() && !slices.Contains(h.Columns, column) &&
		!slices.ContainsFunc(h.Tab.Rows[min(h.HeaderRow+1, len(h.Tab.Rows)):], isTyped)
}

func isPivoted(h *Header, column int) bool {
	field := slices.Index(h.Columns, column)
	return field >= 0 && h.Fields[field].IsPivoted
}

func placeOfField(h *Header, field, end int, options Options) int {
	f, opened := h.Fields[field], options.Opened
	if _, returns := options.Returning[f.Digest]; options.Returning != nil && !returns {
		return end // an undo makes no room for a field that it does not bring back
	}
	if !f.IsPivoted {
		return edge(h, end, opened)
	}
	isPlaced := func(other int) bool { return h.Fields[other].IsPivoted && h.Columns[other] != Absent }
	for before := field - 1; before >= 0; before-- {
		if isPlaced(before) {
			return h.Columns[before] + 1
		}
	}
	for after := field + 1; after < len(h.Fields); after++ {
		if isPlaced(after) {
			return gapBefore(h.Columns[after], opened)
		}
	}
	for _, column := range slices.Backward(grid.Distinct(h.Former)) {
		if WasPivoted(h, column) {
			return column + 1 // all of its values are new
		}
	}
	return edge(h, end, opened)
}

// edge returns where the table takes a new column, in a tab whose content has some end.
func edge(h *Header, end int, opened []grid.Gap) int {
	if native := h.NativeTable(); native.ID != "" {
		return gapBefore(native.Right, opened) // the Table may have taken in the gap
	}
	return end
}

// gapBefore returns where the gap starts that ends at a column, or else that column.
func gapBefore(column int, opened []grid.Gap) int {
	for _, gap := range opened {
		if gap.At+gap.Count == column {
			return gap.At
		}
	}
	return column
}

// isOpen reports whether a gap is there. In a gap that the run has opened, a Table may have made up headers.
// Any other gap must leave a blank column beside it, or have a synced column there, so that it is nobody's gutter.
func isOpen(h *Header, gap grid.Gap, opened []grid.Gap) bool {
	isOwn, right := slices.Contains(opened, gap), gap.At+gap.Count
	if !isOwn && h.ColumnOwner(right) != Sync {
		right++
	}
	mayHaveHeaders := isOwn && h.NativeTable().ID != ""
	isFilled := func(cell grid.Cell) bool { return !cell.IsBlank() && !cell.IsUnticked() }
	var cells []grid.Cell
	for row, content := range h.Tab.Rows {
		cells = content.Cells(cells, right)
		if (row != h.HeaderRow || !mayHaveHeaders) && slices.ContainsFunc(cells[gap.At:right], isFilled) {
			return false
		}
	}
	return true
}

// Opened returns where some gaps stand once they have all been inserted, and some that were open already.
func Opened(gaps, earlier []grid.Gap) (opened []grid.Gap) {
	for _, moved := range earlier {
		for _, gap := range gaps { // from right to left
			if gap.At <= moved.At {
				moved.At += gap.Count
			}
		}
		opened = append(opened, moved)
	}
	shift := 0
	for _, gap := range slices.Backward(gaps) {
		opened = append(opened, grid.Gap{At: gap.At + shift, Count: gap.Count})
		shift += gap.Count
	}
	return opened
}

// RememberGaps returns the metadata that goes with a table's gaps. Should the run be killed before it gives them
// their headers, the next one would take them for gutters.
func RememberGaps(t *Table) []grid.Metadata {
	if t.Gaps == nil || t.Tab.Claim == nil || t.Tab.Claim.Sync != t.Spec.Name {
		return nil
	}
	own := *t.Tab.Claim
	own.Opened = map[int]int{}
	for _, gap := range Opened(t.Gaps, leftOpen(t.Header)) {
		own.Opened[gap.At] = gap.Count
	}
	return claim.Store(t.Tab.Properties, own)
}

// leftOpen returns the gaps that an earlier run has opened. In a native Table they look like people's columns by now.
func leftOpen(h *Header) (gaps []grid.Gap) {
	if h.Tab.Claim == nil || h.NativeTable().ID != "" {
		return nil
	}
	for at, count := range h.Tab.Claim.Opened {
		gaps = append(gaps, grid.Gap{At: at, Count: count})
	}
	return gaps
}
