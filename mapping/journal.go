package mapping

import (
	"slices"
	"strings"

	"sheetsync/sink/grid"
)

// Entry is what one batch changes, with enough of the tab to find those cells again after any move.
// A run's entries are its journal. The names of the fields are a stored format.
type Entry struct {
	Round    int // which of the run's plans the batch is of
	Mode     Mode
	Start    grid.Address
	NoHeader bool
	Header   int      // its row
	Headers  []string // of each column of the tab
	Columns  []int    // those that the sync writes, the identifier's first
	Parts    int      // how many of them are the identifier's
	Edits    []Edit

	// Where rows go by their place:
	Slots   int        // how many there were when the plan was made
	Earlier []grid.Row // all of them as the run found them, in the order of Columns, if the tab has moved since
}

// Edit is what happens to one row. An update holds only the cells that it needs.
type Edit struct {
	Op       grid.Op
	Row      int
	Slot     int // the record's place in the result or, if it is deleted, in the table
	Old, New grid.Row
	Written  []int  // the columns of an update
	Above    string // the key of the nearest record above a deleted one that stays
	Heading  string // the words of the nearest heading or total between those two, if any
}

// Journalist writes the journal of one run.
type Journalist struct {
	round   int
	diff    *Diff
	slots   []int
	found   []grid.Row // the table of a positional mode, before the run's first write
	columns []int      // of those rows
	isStale bool       // the next entry must say what was found
}

// Follow takes the run's next plan, before any of it has applied.
func (j *Journalist) Follow(diff *Diff, hasWritten bool) {
	j.round++
	j.diff = diff
	t := diff.table
	if !t.records.spec.Mode.Positional() {
		return
	}
	j.slots = t.slots()
	if j.isStale = hasWritten; !hasWritten {
		j.found, j.columns = nil, t.ownColumns()
		for _, row := range j.slots {
			j.found = append(j.found, t.tab.Row(row))
		}
	}
}

// ownColumns returns the columns that a plan may write.
func (t *table) ownColumns() []int {
	if t.records.spec.Mode.Positional() {
		return slices.Concat(t.Columns, t.former)
	}
	return t.Columns
}

// Entry returns the entry for the plan's next batch.
func (j *Journalist) Entry(batch grid.Plan) Entry {
	t := j.diff.table
	spec := t.records.spec
	entry := Entry{
		Round:    j.round,
		Mode:     spec.Mode,
		Start:    spec.Start,
		NoHeader: spec.NoHeader,
		Header:   t.Header,
		Headers:  t.headersAfter(batch),
		Columns:  t.ownColumns(),
		Parts:    t.parts(),
		Slots:    len(j.slots),
		Edits:    make([]Edit, 0, len(batch.Changes)),
	}
	if undo := t.records.undo; undo != nil && spec.Mode.Keyed {
		entry.Mode = undo.mode
	}
	if j.isStale {
		entry.Earlier = []grid.Row{}
		for _, row := range j.found {
			entry.Earlier = append(entry.Earlier, grid.NewRow(pick(row, j.columns)...))
		}
	}
	for _, change := range batch.Changes {
		if change.Op != grid.Stretch && (change.Op != grid.Insert || change.Record != grid.NoRecord) {
			entry.Edits = append(entry.Edits, j.edit(change, entry))
		}
	}
	return entry
}

// Applied notes that the last entry's batch has applied.
func (j *Journalist) Applied() { j.isStale = false }

func (t *table) headersAfter(batch grid.Plan) []string {
	cells := t.tab.Row(t.Header).Cells(nil, t.width())
	headers := make([]string, len(cells))
	for column, cell := range cells {
		switch {
		case t.records.spec.NoHeader:
			headers[column] = grid.ColumnName(column)
		case cell.IsBlank() && batch.Starts(grid.Head):
			headers[column] = batch.Changes[0].New.At(column).String()
		default:
			headers[column] = cell.String()
		}
	}
	return headers
}

func (j *Journalist) edit(change grid.Change, entry Entry) Edit {
	edit := Edit{Op: change.Op, Row: change.Row, Slot: change.Record, Old: change.Old, New: change.New}
	switch change.Op {
	case grid.Insert:
	case grid.Delete:
		edit.Slot, _ = slices.BinarySearch(j.slots, change.Row)
		edit.Above, edit.Heading = j.diff.above[change.Row].record, j.diff.above[change.Row].heading
	default:
		edit.Written = change.Values
		if change.Formats != nil {
			edit.Written = grid.Distinct(change.Values, change.Formats)
		}
		needed := entry.Columns
		if entry.Mode.Keyed {
			needed = needed[:entry.Parts]
		}
		edit.Old, edit.New = change.Old.Only(needed, edit.Written), change.New.Only(needed, edit.Written)
	}
	return edit
}

// pick returns some of a row's cells.
func pick(row grid.Row, columns []int) []grid.Cell {
	all := row.Cells(nil, 0)
	cells := make([]grid.Cell, len(columns))
	for i, column := range columns {
		if column >= 0 && column < len(all) {
			cells[i] = all[column]
		}
	}
	return cells
}

// identified returns the row of an edit that has its identifier.
func (e Edit) identified() grid.Row {
	if e.Op == grid.Insert {
		return e.New
	}
	return e.Old
}

// Describe adds the entry's changes to a description, as a dry run has them.
func (e Entry) Describe(description *Description) {
	for _, edit := range e.Edits {
		if edit.Op != grid.Head {
			description.Rows = append(description.Rows, e.describe(edit))
			continue
		}
		for _, column := range edit.Written {
			if header := edit.New.At(column); !header.IsBlank() {
				description.NewColumns = append(description.NewColumns, header.String())
			}
		}
	}
}

func (e Entry) describe(edit Edit) RowChange {
	var parts []string
	for _, cell := range pick(edit.identified(), e.Columns[:e.Parts]) {
		parts = append(parts, cell.String())
	}
	row := RowChange{Action: actions[edit.Op], Row: edit.Row + 1, ID: strings.Join(parts, " / "), Cells: []CellChange{}}
	columns := e.Columns
	for column := range max(edit.Old.Width(), edit.New.Width()) {
		if !slices.Contains(e.Columns, column) && !edit.New.At(column).IsComputed() {
			columns = append(slices.Clip(columns), column)
		}
	}
	before, after := pick(edit.Old, columns), pick(edit.New, columns)
	for i, column := range columns {
		cell := CellChange{Column: e.headerOf(column), Old: before[i].Entered(), New: after[i].Entered()}
		if !after[i].IsBlank() && after[i].Format != before[i].Format {
			cell.Format = after[i].Format.Pattern
		}
		if differs := before[i] != after[i] && !before[i].Holds(after[i]); differs || cell.Format != "" {
			row.Cells = append(row.Cells, cell)
		}
	}
	return row
}

func (e Entry) headerOf(column int) string {
	if column < len(e.Headers) && e.Headers[column] != "" {
		return e.Headers[column]
	}
	return grid.ColumnName(column)
}
