package scan

import (
	"math"
	"slices"

	"sheetsync/mapping"
	"sheetsync/mapping/diff"
	"sheetsync/mapping/guard"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/record"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Edges are the little of a tab that a mode needs which only adds rows:
// the top, one column or the identifier's, and the rows around the last record.
type Edges struct {
	HeaderRow int
	Columns   []int

	topRows int
}

// EdgesOf says what else to read, given the top of a tab. It reports false if the whole tab is needed, because
// the header is new or has changed.
func EdgesOf(spec mapping.Spec, fields []record.Field, top table.Tab) (_ Edges, mayDo bool) {
	h, err := table.FindHeader(spec, fields, top)
	isUnclaimed := func(f record.Field) bool { return top.Claim != nil && !top.Claim.Holds(f.Digest) }
	if err != nil || !h.IsComplete() || slices.ContainsFunc(fields, isUnclaimed) {
		return Edges{}, false
	}
	edges := Edges{HeaderRow: max(0, h.HeaderRow), topRows: table.TopRows(spec)}
	for _, field := range h.AnchorFields() {
		edges.Columns = append(edges.Columns, h.Columns[field])
	}
	slices.Sort(edges.Columns)
	return edges, top.Claim.HasInputsReady(spec.Inputs)
}

// Tail returns the row from which whole rows are needed, once the edges' columns have been read.
// It leaves room for a long footer and the two records above it.
func (e Edges) Tail(tab *grid.Snapshot) int {
	row := len(tab.Rows)
	for found := 0; row > 0 && found < layout.HeaderRows; row-- {
		if !tab.Row(row - 1).At(e.Columns[0]).IsBlank() {
			found++
		}
	}
	return row
}

// Suffices reports whether the edges show all that a plan which was made from them depends on. They do not if the
// unread rows may hide a second table, if the last row may be their typed total, if new rows may be their twins,
// if their formulas must be written again, if a row is in doubt, or if the table has sections.
func (e Edges) Suffices(d *diff.Diff) bool {
	tab := d.Table.Tab
	isBlank := func(row int) bool { return tab.Row(row).At(e.Columns[0]).IsBlank() }
	hasGap := slices.ContainsFunc(grid.Span(e.topRows, e.Tail(tab.Snapshot)), isBlank)
	hasCopies := func(column grid.ColumnFormula) bool { return len(column.Copies) > 0 }
	needsAllRows := slices.ContainsFunc(d.Plan.Dependants.Columns, hasCopies)
	hasDoubts := d.Table.Spec.Mode.Keyed && d.Table.Layout.InDoubt() != nil
	hasSections := d.Table.HasHeadings() || d.Claims.Next.Sections != nil
	return !hasGap && !needsAllRows && !hasDoubts && !hasSections &&
		!d.IsOfSamples && !guard.NeedsAllRows(d) && !endsInLargest(d.Table)
}

// endsInLargest reports whether the last record has numbers, each at least the sum of those that were read above it.
func endsInLargest(t *table.Table) bool {
	last := t.Layout.End - 1
	if last <= t.HeaderRow || t.Match(last) != record.Unmatched {
		return false
	}
	sums := make([]float64, len(t.Columns))
	for row := t.Layout.First; row < last; row++ {
		for field, cell := range t.Synced(row) {
			sums[field] += cell.Number
		}
	}
	hasNumber := false
	for field, cell := range t.Synced(last) {
		if cell.Kind == grid.Number && math.Abs(cell.Number) < math.Abs(sums[field]) {
			return false
		}
		hasNumber = hasNumber || cell.Kind == grid.Number
	}
	return hasNumber
}
