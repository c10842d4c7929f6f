package mapping

import (
	"slices"
	"strconv"
	"time"

	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// An undo is a sync whose records come from a run's journal, and not from a query.

// undo is what a run has done, net of its repairs and repeats.
type undo struct {
	id          string // of the run that takes it back
	mode        Mode
	traces      []*trace
	byKey       map[string][]*trace
	newHeaders  map[string]bool // the digests of the headers that the run wrote,
	goneHeaders map[string]bool // and of those that it took away

	// Where rows have no identifier:
	slotsBefore int
	earlier     []grid.Row
	wrote       []grid.Row     // in any round
	lastEntry   int            // how many of the traces are of the last entry, which may not have applied
	header      int            // its row at the time
	isChecked   bool           // the rows have been found as the run left them
	others      map[uint64]int // how many rows like each of those that it appended are not the run's
}

// trace is what a run has done to one row. Its rows are in the order of the fields.
type trace struct {
	op       grid.Op // Update, Insert or Delete
	key      string
	record   int // of the undo, or NoRecord
	round    int
	row      int
	slot     int
	old, new grid.Row
	written  []int                // the fields of an update
	above    landmarks            // for a deleted row: where it stood,
	beside   map[string]grid.Cell // and what it had in people's columns, by header
}

// NewUndo returns the records that take a run back. Of the sync, they need only its name and its inputs.
// The journal must have an entry. The undo pauses its sync under an id.
func NewUndo(sync Spec, id string, journal []Entry, zone *time.Location) *Records {
	journal = slices.Clone(journal)
	for i, entry := range journal {
		isLeftOfStart := func(column int) bool { return column < entry.Start.Column }
		if !slices.ContainsFunc(entry.Columns[:entry.Parts], isLeftOfStart) {
			journal[i].Columns = slices.DeleteFunc(slices.Clone(entry.Columns), isLeftOfStart)
		}
	}
	first := journal[0]
	spec := Spec{Name: sync.Name, Start: first.Start, NoHeader: first.NoHeader, Adopt: true, Force: true}
	if first.Mode.Keyed {
		spec.Inputs, spec.Stored = sync.Inputs, sync.Stored
	}
	// Unless rows go by place, the next diff heals no cell, and a repair must know that.
	if spec.Mode = first.Mode; !first.Mode.Positional() {
		spec.Mode = Mode{Keyed: first.Mode.Keyed, Adds: true}
	}
	r := NewRecords(spec, zone)
	r.undo = &undo{
		id:          id,
		mode:        first.Mode,
		byKey:       map[string][]*trace{},
		newHeaders:  map[string]bool{},
		goneHeaders: map[string]bool{},
		slotsBefore: first.Slots,
	}
	for _, entry := range journal {
		r.addFields(entry)
	}
	r.identifier = identifier{parts: r.fields[:first.Parts], converter: r.converter}
	r.spec.Identifier = r.Headers()[:first.Parts]
	for _, entry := range journal {
		r.trace(entry)
	}
	r.recordTraces()
	return r
}

func (r *Records) addFields(entry Entry) {
	for i, column := range entry.Columns {
		if header := entry.Headers[column]; r.fieldOf(header) == absent {
			f := headed(header)
			f.rank, f.identity = len(r.fields), i < entry.Parts
			f.isListed, f.hasFormulas = true, true
			r.fields = append(r.fields, f)
		}
	}
}

func (r *Records) fieldOf(header string) int {
	key := layout.HeaderKey(header)
	return slices.IndexFunc(r.fields, func(f field) bool { return f.key == key })
}

func (r *Records) trace(entry Entry) {
	u := r.undo
	columns := slices.Repeat([]int{absent}, len(r.fields))
	for _, column := range entry.Columns {
		columns[r.fieldOf(entry.Headers[column])] = column
	}
	if u.earlier == nil {
		u.earlier = entry.Earlier
	}
	u.header = entry.Header
	before := len(u.traces)
	for _, edit := range entry.Edits {
		// What the run brought back into an input is people's, and stays.
		isInput := func(column int) bool { return !slices.Contains(entry.Columns, column) }
		if edit.Written != nil {
			if edit.Written = slices.DeleteFunc(slices.Clone(edit.Written), isInput); len(edit.Written) == 0 {
				continue
			}
		}
		if edit.Op == grid.Head {
			u.traceHeaders(entry, edit)
			continue
		}
		t := &trace{op: edit.Op, round: entry.Round, row: edit.Row, slot: edit.Slot}
		t.old, t.new = grid.NewRow(pick(edit.Old, columns)...), grid.NewRow(pick(edit.New, columns)...)
		for _, column := range edit.Written {
			t.op = grid.Update
			t.written = append(t.written, slices.Index(columns, column))
		}
		if edit.Op == grid.Delete {
			t.above, t.beside = landmarks{edit.Above, edit.Heading}, entry.beside(edit.Old)
		}
		if t.key = r.identifier.ofRow(edit.identified(), columns); !u.mode.Keyed {
			t.key = strconv.Itoa(t.slot)
			u.wrote = append(u.wrote, t.new)
		}
		u.add(t)
	}
	u.lastEntry = len(u.traces) - before
}

func (u *undo) traceHeaders(entry Entry, edit Edit) {
	for _, column := range edit.Written {
		header := digest(layout.HeaderKey(entry.Headers[column]))
		u.goneHeaders[header] = edit.New.At(column).IsBlank()
		u.newHeaders[header] = !u.goneHeaders[header]
	}
}

func (e Entry) beside(row grid.Row) map[string]grid.Cell {
	cells := map[string]grid.Cell{}
	for column, cell := range row.Cells(nil, 0) {
		if !cell.IsBlank() && !cell.Spilled && !slices.Contains(e.Columns, column) {
			cells[layout.HeaderKey(e.headerOf(column))] = cell
		}
	}
	return cells
}

// add joins a trace to that of an earlier round for the same row. Two of one round are of two rows.
func (u *undo) add(t *trace) {
	same := u.byKey[t.key]
	i := slices.IndexFunc(same, func(earlier *trace) bool { return earlier.round < t.round })
	if i < 0 {
		u.traces = append(u.traces, t)
		u.byKey[t.key] = append(same, t)
		return
	}
	earlier := same[i]
	if t.op == grid.Insert {
		*earlier = *t // it was taken out, or the person who deleted it has the old one
		return
	}
	// A cell that the run has written twice gets back what it held before that, unless someone typed in between.
	for _, field := range earlier.written {
		wasTypedOver := slices.Contains(t.written, field) && !t.old.At(field).Holds(earlier.new.At(field))
		if t.op == grid.Delete || !wasTypedOver {
			t.old = t.old.With(field, earlier.old.At(field))
		}
	}
	if t.op == grid.Update {
		for field, cell := range earlier.new.Cells(nil, 0) {
			if !slices.Contains(t.written, field) {
				t.new = t.new.With(field, cell)
			}
		}
		t.written = grid.Distinct(t.written, earlier.written)
		if earlier.op == grid.Insert || earlier.op == grid.Delete {
			t.op = grid.Insert // either way, the row that was updated is one that the run put there
		}
	}
	*earlier = *t
}

// recordTraces makes a record of each row that is to be written. One that is only to be removed is merely known.
func (r *Records) recordTraces() {
	for _, t := range r.undo.traces {
		t.record = grid.NoRecord
		if t.op != grid.Insert && !r.undo.mode.Positional() {
			t.record = len(r.rows)
			r.rows = append(r.rows, t.old)
		}
		if r.undo.mode.Keyed {
			r.index[t.key] = int32(t.record)
		}
	}
	r.read = len(r.rows)
}
