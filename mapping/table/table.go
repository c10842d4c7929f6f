package table

import (
	"cmp"
	"slices"
	"sync"

	"sheetsync/mapping"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// Table is a sync's fields and records, as they stand in a tab.
type Table struct {
	*Header
	Records *record.Set
	Layout  *layout.Table

	Gaps     []grid.Gap     // that new fields need before they can take their places
	KeyTypes []mapping.Type // of the identifier's parts: text, number or date
	Altered  problem.Sample // the rows that the run has added, and whose identifiers Google has stored otherwise

	Edits Edits
	Next  int // the row under the last of the sync's own records, where a new one goes

	Remote     []grid.Remote // the formulas outside the tab that may refer to it, if they have been read
	Adopts     bool
	HasSamples bool

	formulas  func() *Formulas
	matches   matches
	ownership ownership
	copies    map[int]bool // the rows of the blocks that people have copied from the table
	store     Store
}

// Store is what a warehouse holds of the inputs, as one tab has shown them. It goes by the cells of an identifier.
type Store interface {
	// Knows reports whether a record has ever had any input.
	Knows(identifier []grid.Cell) bool
	// Shows reports whether the tab last showed any of them.
	Shows(identifier []grid.Cell) bool
	// IsUnedited reports whether the cell of one input is as the tab last showed it.
	IsUnedited(identifier []grid.Cell, input int, cell grid.Cell) bool
}

// Options are what a table depends on, apart from the file, the records and the tab.
type Options struct {
	Adopt        bool
	Store        Store // nil without a writeback
	AddsNoInputs bool
	HasSamples   bool // the tab is a new copy of a template, whose rows need not look like the query's
	Remote       []grid.Remote

	Returning map[string]int // by header, the columns in which an undo's fields once stood

	// What the run has done in its earlier rounds.
	Opened   []grid.Gap            // the columns that its last plan has inserted for new fields
	WasAdded func(record int) bool // may be nil
	Written  *Written              // after a batch that has failed its check; else nil
}

// Bind finds the records under a header, and gives new fields their columns.
// It fails if that would take a column from somebody else, or lose sight of one of the sync's.
func Bind(found *Header, records *record.Set, options Options) (*Table, error) {
	h := new(*found)
	h.Columns, h.Inputs, h.Added = slices.Clone(h.Columns), slices.Clone(h.Inputs), slices.Clone(h.Added)
	if h.Tab.Claim == nil && options.Adopt {
		h.Tab.Claim = predecessor(h)
		h.Former = formerColumns(h)
	}
	t := newTable(h, records, options)
	if t.Gaps = place(h, options); h.Width() > grid.MaxColumns {
		return nil, problem.TooWide(h.Width())
	}
	t.matches = matchRows(h, records, map[record.Key]record.Key{})
	t.matches.addLookAlikes()
	compareWithBase(t, func() *layout.Table { return readLayout(t) }, options.Written)
	t.setLayout(readLayout(t))
	if t.Altered = t.matches.addAltered(t.Layout, options.WasAdded); t.Altered.Count > 0 {
		t.setLayout(readLayout(t))
	}
	if options.Adopt || h.IsNew() {
		return t, nil
	}
	return t, cmp.Or(checkFields(t), checkInputs(h))
}

func newTable(h *Header, records *record.Set, options Options) *Table {
	t := &Table{
		Header: h, Records: records, KeyTypes: keyTypes(h), Remote: options.Remote, Adopts: options.Adopt,
		HasSamples: options.HasSamples,
		store:      options.Store,
	}
	t.formulas = sync.OnceValue(func() *Formulas { return findFormulas(t) })
	return t
}

// compareWithBase finds which of a table's rows are the sync's, and what people have changed in those.
func compareWithBase(t *Table, byStructure func() *layout.Table, written *Written) {
	structure := sync.OnceValue(byStructure)
	findOwnRows(t, structure)
	switch {
	case t.ownership.stored == nil:
	case written != nil:
		addWritten(t, *written)
	case !t.Spec.Mode.Keyed:
		t.Edits = findEditedRows(t, structure)
	default:
		t.Edits = findEdits(t)
		findUnidentified(t)
	}
}

func (t *Table) setLayout(rows *layout.Table) {
	t.Layout, t.Next = rows, rows.End
	for t.Next > rows.First && (!t.IsRecord(t.Next-1) || t.IsAdded(t.Next-1)) {
		t.Next--
	}
}

// In returns the table in a later snapshot of its tab, in which its place is known.
func (t *Table) In(later *grid.Snapshot, place Place) *Table {
	h := &Header{Place: place, Spec: t.Spec, Fields: t.Fields, Parts: t.Parts, Tab: Tab{later, t.Tab.Claim, nil}}
	if findColumns(h) != nil {
		h.Inputs = slices.Repeat([]int{Absent}, len(h.Inputs)) // in doubt, the columns are people's like any other
	}
	h.Columns, h.Former = place.Columns, nil
	h.Former = formerColumns(h)
	moved := newTable(h, t.Records, Options{Store: t.store, Remote: t.Remote})
	moved.matches = matchRows(h, t.Records, t.matches.aliases)
	carryOwnership(t, moved)
	moved.setLayout(readLayout(moved))
	return moved
}

// Key returns the key of one of the tab's rows. If that only looks like the key of a record, it is the record's.
func (t *Table) Key(row int) record.Key { return t.KeyIn(t.Identified(row), t.Columns) }

// KeyIn is Key for a row whose identifier stands in the first of some columns.
func (t *Table) KeyIn(row grid.Row, columns []int) record.Key { return t.matches.keyIn(row, columns) }

// Match returns the record that a row stands for.
func (t *Table) Match(row int) record.Match {
	if row >= len(t.matches.ofRow) {
		return record.Unmatched
	}
	return t.matches.ofRow[row]
}

// IsRecord reports whether a row is a record beyond doubt.
func (t *Table) IsRecord(row int) bool { return t.Layout.Label(row).IsRecord() }

// RecordRows returns the rows that are records beyond doubt, ascending.
func (t *Table) RecordRows() []int {
	return slices.DeleteFunc(grid.Span(t.Layout.First, t.Layout.End), func(row int) bool { return !t.IsRecord(row) })
}

// HasHeadings reports whether any heading or subtotal stands among the records. Blank rows then part no sections.
func (t *Table) HasHeadings() bool { return len(t.Layout.Sections()) > 1 }

// Blocks returns the stretches of records that may each be the section of one value.
func (t *Table) Blocks() (blocks []grid.Area) {
	if t.HasHeadings() {
		return t.Layout.Sections()
	}
	for _, rows := range grid.Runs(t.RecordRows(), 1) {
		blocks = append(blocks, grid.WholeRows(rows[0], grid.Reach(rows)))
	}
	return blocks
}

// HasLeft reports whether a row is a record of the sync's that the query does not return.
func (t *Table) HasLeft(row int) bool { return t.IsOurs(row) && t.Match(row) == record.Unmatched }

// SampleSize is how many records, at an end of the table, show what new rows should look like.
const SampleSize = 20

// LastRecords returns the rows of the last few records, from the bottom up.
func (t *Table) LastRecords() (rows []int) {
	for row := t.Layout.End - 1; row >= t.Layout.First && len(rows) < SampleSize; row-- {
		if t.IsRecord(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// NeighbourAt returns the row whose formats Sheets gives rows that are inserted above some row: the row above or,
// under the header, the row below.
func (t *Table) NeighbourAt(row int) int {
	if row-1 == t.HeaderRow {
		return row
	}
	return row - 1
}

// IsWrittenBack reports whether a column is an input whose cells in new rows come from the warehouse.
func (t *Table) IsWrittenBack(column int) bool {
	return t.store != nil && t.ColumnOwner(column) == Input
}
