package journal

import (
	"cmp"
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/record"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Writer makes the entries of one run on one tab. The zero Writer can take the batches that change no row of a table.
type Writer struct {
	round   int
	diff    *diff.Diff
	anchors map[int]Anchors // by the row that a delete names

	// Where rows go by their place:
	slots   []int
	found   []grid.Row // the table before the run's first write
	columns []int      // of those rows
	isStale bool       // the next entry must say what was found
}

// Follow takes the run's next plan, before any of that has applied.
func (w *Writer) Follow(d *diff.Diff, hasWritten bool) {
	w.round++
	w.diff, w.anchors = d, anchorsOf(d)
	t := d.Table
	if !t.Spec.Mode.Positional() {
		return
	}
	w.slots = table.Slots(t)
	if w.isStale = hasWritten; !hasWritten {
		w.found, w.columns = nil, writtenColumns(t)
		for _, row := range w.slots {
			w.found = append(w.found, t.Tab.Row(row))
		}
	}
}

// writtenColumns returns the columns that a plan may write.
func writtenColumns(t *table.Table) []int {
	if t.Spec.Mode.Positional() {
		return slices.Concat(t.Columns, t.Former)
	}
	return t.Columns
}

// Entry returns the entry for the next batch to a tab. It reports false if the batch changes nothing that people see.
func (w *Writer) Entry(batch grid.Plan, tab *grid.Snapshot) (_ Entry, isWorthIt bool) {
	asides := AsidesOf(batch, tab)
	if len(batch.Changes) == batch.Count(grid.Stretch) || batch.Starts(grid.Put) {
		return Entry{Asides: asides}, asides != nil
	}
	t := w.diff.Table
	entry := Entry{
		Round:    w.round,
		Mode:     w.diff.Mode,
		Start:    t.Spec.Start,
		NoHeader: t.Spec.NoHeader,
		Header:   t.HeaderRow,
		Headers:  headersAfter(t, batch),
		Columns:  writtenColumns(t),
		Parts:    t.Parts,
		Slots:    len(w.slots),
		Edits:    make([]Edit, 0, len(batch.Changes)),
		Asides:   asides,
	}
	if w.isStale {
		entry.Earlier = []grid.Row{}
		for _, row := range w.found {
			entry.Earlier = append(entry.Earlier, grid.NewRow(row.Pick(w.columns)...))
		}
	}
	for _, change := range batch.Changes {
		if change.Op != grid.Stretch && !change.IsSpare {
			entry.Edits = append(entry.Edits, w.edit(change, entry))
		}
	}
	return entry, true
}

// Applied notes that an entry's batch has applied.
func (w *Writer) Applied(entry Entry) { w.isStale = w.isStale && !entry.IsOfRows() }

func headersAfter(t *table.Table, batch grid.Plan) []string {
	cells := t.Titles.Cells(nil, t.Width())
	written := t.Tab.Row(t.HeaderRow)
	if batch.Starts(grid.Head) {
		written = batch.Changes[0].New
	}
	headers := make([]string, len(cells))
	for column, cell := range cells {
		switch {
		case t.Spec.NoHeader:
			headers[column] = grid.ColumnName(column)
		case cell.IsBlank():
			headers[column] = written.At(column).String()
		default:
			headers[column] = cell.String()
		}
	}
	return headers
}

func (w *Writer) edit(change grid.Change, entry Entry) Edit {
	edit := Edit{Op: change.Op, Row: change.Row, Slot: change.Record, Old: change.Old, New: change.New}
	switch change.Op {
	case grid.Insert:
	case grid.Delete:
		edit.Slot, _ = slices.BinarySearch(w.slots, change.Row)
		edit.Anchors = w.anchors[change.Row]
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

// anchorsOf returns the anchors of the rows that a plan deletes, by the row that each delete names.
func anchorsOf(d *diff.Diff) map[int]Anchors {
	if !d.Table.Spec.Mode.Keyed {
		return nil
	}
	byRow, byDelete := map[int]Anchors{}, map[int]Anchors{}
	for n, row := range d.Deleted {
		byRow[row] = anchorsAbove(d.Table, row, byRow)
		byDelete[d.Plan.Changes[len(d.Plan.Changes)-1-n].Row] = byRow[row] // the deletes end the plan, up the tab
	}
	return byDelete
}

// anchorsAbove returns the anchors of one row, given those of the deleted rows above it.
func anchorsAbove(t *table.Table, row int, deleted map[int]Anchors) (anchors Anchors) {
	for row--; row > t.HeaderRow && !t.IsRecord(row); row-- {
		if anchors.Heading == "" && t.Layout.Label(row).Role != layout.Blank {
			anchors.Heading = table.WordsOf(t.Tab.Row(row))
		}
	}
	if theirs, isDeleted := deleted[row]; isDeleted {
		return Anchors{theirs.Record, cmp.Or(anchors.Heading, theirs.Heading)}
	}
	if row > t.HeaderRow {
		anchors.Record = record.PlainKeys(t.Parts).OfRow(t.Tab.Row(row), t.Columns)
	}
	return anchors
}
