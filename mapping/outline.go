package mapping

import (
	"math"
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// Outline is the little of a tab that a mode needs which only adds rows:
// the top, one column or the identifier's, and the rows around the last record.
type Outline struct {
	Header  int
	Columns []int
}

// TopRows is how many rows must be read to find the header.
func TopRows(records *Records) int { return records.spec.Start.Row + layout.HeaderRows }

// NewOutline says what else to read, given the top of a tab. It reports false
// if the whole tab is needed, because the header is new or has changed.
func NewOutline(records *Records, top Tab) (Outline, bool) {
	t, err := findHeader(records, top)
	if err != nil || len(t.added) > 0 || slices.Contains(t.Columns, absent) {
		return Outline{}, false
	}
	isUnclaimed := func(f field) bool { return !holds(top.Claim, f.digest) }
	if top.Claim != nil && slices.ContainsFunc(records.fields, isUnclaimed) || !records.spec.hasInputsReady(top.Claim) {
		return Outline{}, false
	}
	outline := Outline{Header: max(0, t.Header)}
	for _, i := range (headerSearch{records.spec, records.fields, top}).anchors()[0] {
		outline.Columns = append(outline.Columns, t.Columns[i])
	}
	slices.Sort(outline.Columns)
	return outline, true
}

// Tail returns the row from which whole rows are needed, once the outline's columns have been read.
// It leaves room for a long footer and the two records above it.
func (o Outline) Tail(tab *grid.Snapshot) int {
	row := len(tab.Rows)
	for found := 0; row > 0 && found < layout.HeaderRows; row-- {
		if !tab.Row(row - 1).At(o.Columns[0]).IsBlank() {
			found++
		}
	}
	return row
}

// Suffices reports whether the outline, once it is read, shows all that a plan depends on. It does not if the unread
// rows may hide a second table, if the last row may be their typed total, or if new rows may be their twins.
func (o Outline) Suffices(records *Records, tab Tab) bool {
	unread := grid.Span(TopRows(records), o.Tail(tab.Snapshot))
	if slices.ContainsFunc(unread, func(row int) bool { return tab.Row(row).At(o.Columns[0]).IsBlank() }) {
		return false
	}
	diff, err := Compare(records, tab, func(int) bool { return false })
	return err == nil && diff.twins().Count == 0 && !diff.table.endsInLargest()
}

// endsInLargest reports whether the last record has numbers, each at least the sum of those read above it.
func (t *table) endsInLargest() bool {
	last := t.layout.End - 1
	if last <= t.Header || t.matches[last] != unmatched {
		return false
	}
	sums := make([]float64, len(t.Columns))
	for row := t.layout.First; row < last; row++ {
		for i, cell := range t.synced(t.tab.Row(row)) {
			sums[i] += cell.Number
		}
	}
	hasNumber := false
	for i, cell := range t.synced(t.tab.Row(last)) {
		if cell.Kind == grid.Number && math.Abs(cell.Number) < math.Abs(sums[i]) {
			return false
		}
		hasNumber = hasNumber || cell.Kind == grid.Number
	}
	return hasNumber
}
