package mapping

import (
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
	isUnclaimed := func(f field) bool { return !claims(top.Claim, f) }
	if top.Claim != nil && slices.ContainsFunc(records.fields, isUnclaimed) {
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
