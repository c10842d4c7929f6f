package mapping

import (
	"slices"

	"sheetsync/sink/grid"
)

// Outline is the little of a tab that a mode needs which only adds rows:
// the top, one column or the identifier's, and the rows around the last record.
type Outline struct {
	Header  int
	Columns []int
}

// TopRows is how many rows must be read to find the header.
func (r *Records) TopRows() int { return r.spec.Start.Row + grid.HeaderRows }

// Outline says what else to read, given the top of a tab. It reports false
// if the whole tab is needed, because the header is new or has changed.
func (r *Records) Outline(top *grid.Snapshot, claim *grid.Claim) (Outline, bool) {
	t, err := r.findHeader(top, claim)
	if err != nil || len(t.added) > 0 || slices.Contains(t.columns, absent) ||
		claim != nil && slices.ContainsFunc(r.fields, func(f field) bool { return !claims(claim, f) }) {
		return Outline{}, false
	}
	outline := Outline{Header: max(0, t.header)}
	for _, i := range r.anchors(claim)[0] {
		outline.Columns = append(outline.Columns, t.columns[i])
	}
	slices.Sort(outline.Columns)
	return outline, true
}

// Tail returns the row from which whole rows are needed, once the outline's columns have been read.
// It leaves room for a long footer and the two records above it.
func (o Outline) Tail(tab *grid.Snapshot) int {
	row := len(tab.Rows)
	for found := 0; row > 0 && found < grid.HeaderRows; row-- {
		if !tab.Row(row - 1).At(o.Columns[0]).IsBlank() {
			found++
		}
	}
	return row
}
