// Package layout finds where the table is in a tab. Syncs and imports share it, and it does no I/O.
//
// Read takes Evidence, and gives each row a Label:
//
//	Sales by team                      above
//	team     amount                    header
//	         EUR                       units
//	North                              heading
//	Ops      5                         record
//	Sales    7                         record
//	Total    =SUM(B5:B6)               total
//	                                   blank
//	Figures exclude tax                below
//
// It goes by structure, never by what a word means. Where that leaves a row in doubt it says so,
// since the two errors are not equal: a sync leaves such a row alone, and an import keeps it.
package layout

import (
	"slices"

	"sheetsync/sink/grid"
)

// Role is what a row is to the table.
type Role uint8

// The roles.
const (
	Above  Role = iota
	Header      // or a repeat of it
	Units
	Record
	Heading // or any other remark among the records
	Total
	Blank
	Filler // it holds only formulas that were dragged down ahead of the records
	Below
)

// Label is a row's role, as far as that can be told.
type Label struct {
	Role    Role
	InDoubt bool // whether it is a record or not
}

// IsRecord reports whether the row is a record beyond doubt.
func (l Label) IsRecord() bool { return l == Label{Role: Record} }

// Evidence is what is known of a table, apart from its cells.
type Evidence struct {
	Header  int   // the header's last row, or the row above the table if it has none
	Columns []int // a record has something in these; the first labels its row
	Parts   int   // how many of the columns are an identifier, without which a row is no record

	// The rest is optional.
	NoHeader    bool
	IsKnown     func(row int) bool               // the query returns this row
	IsOwn       func(row int) bool               // the sync wrote this row, though it may not look so
	IsAlike     func(i int, cell grid.Cell) bool // this is a code like the query's in the ith of the columns
	WasTotal    func(row int) bool               // this row has been a typed total, whatever its sums are now
	WasSecond   func(row int) bool               // this row has been a second table's header, under a blank row
	Expected    []Classes                        // what the query has in each of the columns
	Written     int                              // how many records the sync wrote
	IsSparse    bool                             // a row of one cell is nothing special
	IsInclusive bool                             // to miss a record is the worse error, as in an import
	End         int                              // the row under a native Table, or under its body if it has a footer
	HasFooter   bool
}

// Table is where a table stands in a tab.
type Table struct {
	Header int
	First  int // the first record, or where one would go
	End    int // the row under the last record that is beyond doubt, and where a new one would go
	Second int // where a second table starts, or the end of the content

	TypedTotal, SecondHeader int // their rows, or -1
	labels                   []Label
}

// Label returns a row's label.
func (t *Table) Label(row int) Label {
	switch {
	case row < t.Header:
		return Label{Role: Above}
	case row == t.Header:
		return Label{Role: Header}
	case row >= len(t.labels):
		return Label{Role: Blank}
	default:
		return t.labels[row]
	}
}

// Sections returns the rows of the records, split wherever a heading or a total stands among them.
func (t *Table) Sections() grid.Sections {
	sections := grid.Sections{grid.WholeRows(t.First, t.First)}
	isClosed := false
	for row := t.First; row < t.End; row++ {
		switch label := t.Label(row); {
		case label.IsRecord() && isClosed:
			sections, isClosed = append(sections, grid.WholeRows(row, row+1)), false
		case label.IsRecord():
			sections[len(sections)-1].Bottom = row + 1
		case label.Role != Blank:
			isClosed = true
		}
	}
	return sections
}

// reader labels the rows of one table.
type reader struct {
	Evidence
	*Table
	tab      *grid.Snapshot
	span     []int // the columns, and their neighbours that have a header too
	buffer   []grid.Cell
	buffered grid.Row

	sampled []int            // the rows that the profiles are of
	profile map[int]*profile // by column
	shapes  []shape
}

// Read labels the rows under a header.
func Read(tab *grid.Snapshot, evidence Evidence) *Table {
	rows := max(len(tab.Rows), evidence.Header+1)
	table := &Table{
		Header:       evidence.Header,
		Second:       rows,
		TypedTotal:   -1,
		SecondHeader: -1,
		labels:       make([]Label, rows),
	}
	r := &reader{Evidence: evidence, Table: table, tab: tab, shapes: make([]shape, rows)}
	r.findSpan()
	r.findSecondTable()
	r.sample()
	r.findShapes()

	r.labelByShape()
	r.labelUnits()
	r.labelUnderTotal()
	r.labelEnd()
	r.labelTypedTotal()
	r.labelSections()
	r.findExtent()
	return table
}

// top is the first row under the header.
func (r *reader) top() int { return r.Table.Header + 1 }

// cells returns a row's cells, which are valid until the next call.
func (r *reader) cells(row int) []grid.Cell {
	if r.buffer == nil || r.tab.Row(row) != r.buffered {
		r.buffered = r.tab.Row(row)
		r.buffer = r.buffered.Cells(r.buffer, grid.Reach(r.span))
	}
	return r.buffer
}

func (r *reader) isKnown(row int) bool { return r.IsKnown != nil && r.IsKnown(row) }

func (r *reader) isSure(row int) bool { return r.isKnown(row) || r.IsOwn != nil && r.IsOwn(row) }

// findSpan takes in people's columns among and next to the table's own: what they hold shows a record too.
func (r *reader) findSpan() {
	r.span = slices.Sorted(slices.Values(r.Columns))
	if r.NoHeader {
		return
	}
	headers := r.tab.Row(r.Table.Header).Cells(nil, grid.Reach(r.span)+1)
	hasHeader := func(column int) bool { return column >= 0 && column < len(headers) && !IsEmpty(headers[column]) }
	left, right := r.span[0], grid.Reach(r.span)
	for hasHeader(left-1) || hasHeader(left-2) && !r.isGutter(left-1) {
		left--
	}
	for hasHeader(right) || hasHeader(right+1) && !r.isGutter(right) {
		right++
	}
	r.span = slices.Concat(r.span, slices.DeleteFunc(grid.Span(left, right), func(c int) bool { return !hasHeader(c) }))
	slices.Sort(r.span)
	r.span = slices.Compact(r.span)
}

// isGutter reports whether a column is blank at the top of the table, and so parts it from what stands beside it.
func (r *reader) isGutter(column int) bool {
	hasEntry := func(row int) bool { return IsEntry(r.tab.Row(row).At(column)) }
	return !slices.ContainsFunc(grid.Span(r.top(), r.top()+HeaderRows), hasEntry)
}

func (r *reader) findExtent() {
	if last := r.lastWhere(Label.IsRecord); last >= r.top() {
		r.First = slices.IndexFunc(r.labels, Label.IsRecord)
		r.Table.End = last + 1
		return
	}
	r.First = r.top()
	for row := r.top(); row < r.Second; row++ {
		role := r.labels[row].Role
		if role == Units || role == Total && r.sumsRowsBelow(row) {
			r.First = row + 1
		} else if role != Blank {
			break
		}
	}
	if row, isAwaited := r.awaitedAt(r.First); isAwaited {
		r.First = row
	}
	r.Table.End = r.First
}

// lastWhere returns the last row whose label fits, or the header's if none does.
func (r *reader) lastWhere(fits func(Label) bool) int {
	row := r.Second - 1
	for row >= r.top() && !fits(r.labels[row]) {
		row--
	}
	return row
}
