// Package inputs looks after the columns that a sync makes for people to type in.
//
// With a writeback, what they type is stored by identifier, and comes back when its record does:
//
//	store           tab before          query    tab after
//	id  Status      id  seats  Status   id       id  seats  Status
//	7   won         9   20     open     9        9   20     open
//	9   open                            7        7   10     won
//
// Find says where the inputs stand, before the query runs. Restore, Fill and SetValidations are steps of a plan.
package inputs

import (
	"sheetsync/mapping/claim"
	"sheetsync/mapping/diff"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/record"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Store is what a warehouse holds of the inputs, by the cells of a record's identifier.
type Store interface {
	table.Store
	// Pasted returns a stored identifier that differs from this one only by the invisible marks of pasted text, or nil.
	Pasted(identifier []grid.Cell) []grid.Cell
	// IsOutdated reports whether a cell in one part holds what this run has replaced with an edit from another part.
	// Nobody typed that: a rival has moved the record there since, with the inputs that it knew.
	IsOutdated(part string, identifier []grid.Cell, input int, cell grid.Cell) bool
}

// NameOf returns a store's name, or "" for a sync that has none.
func NameOf(store Store) string {
	if store == nil {
		return ""
	}
	return store.Name()
}

// Restore writes their stored inputs into the rows that a plan inserts. The part is "" outside a split.
func Restore(d *diff.Diff, store Store, part string) {
	t := d.Table
	var inserts []*grid.Change
	var values, formats []int // the same for all rows, so that they make one request
	for i := range d.Plan.Changes {
		change := &d.Plan.Changes[i]
		if change.Op != grid.Insert || change.Record == grid.NoRecord {
			continue
		}
		neighbour := t.Tab.Row(t.NeighbourAt(change.Row - len(inserts)))
		inserts = append(inserts, change)
		for input, cell := range storedFor(t, store, change.Record, part) {
			column := t.Inputs[input]
			if column == table.Absent || cell.IsBlank() && change.New.At(column).IsBlank() {
				continue
			}
			values = grid.Including(values, column)
			if !shows(neighbour.At(column).Format, cell) {
				formats = grid.Including(formats, column)
			}
			change.New = change.New.With(column, cell)
		}
	}
	for _, change := range inserts {
		change.Values = grid.Including(change.Values, values...)
		change.Formats = grid.Including(change.Formats, formats...)
	}
}

// storedFor returns the inputs of a record that gets a new row. Failing its own, it has the inputs that were typed
// beside a pasted identifier that looked like it, unless that is a record too. In a split, that cannot be known.
func storedFor(t *table.Table, store Store, n int, part string) []grid.Cell {
	identifier := t.IdentifierOfRecord(n)
	if cells := store.Cells(identifier); cells != nil || part != "" {
		return cells
	}
	pasted := store.Pasted(identifier)
	if pasted == nil || t.Records.Find(t.Records.Keys.OfRecord(pasted)) != record.Unmatched {
		return nil
	}
	return store.Cells(pasted)
}

// shows reports whether a number format is of the kind that a stored value needs.
func shows(format grid.Format, cell grid.Cell) bool {
	if cell.Format.IsTemporal() {
		return format.Type == cell.Format.Type
	}
	return cell.Kind != grid.Number || !format.IsTemporal()
}

// Fill gives old rows the stored values that they lack. That waits for a round with nothing else to do.
// It returns the claim's marks for the inputs that need it no more.
func Fill(d *diff.Diff, store Store, part string) (filled []string) {
	t := d.Table
	var changes []grid.Change
	mayLack := part != "" || !t.Tab.Claim.HasInputsReady(store.Name(), t.Spec.Inputs)
	for row := t.Layout.First; row < t.Layout.End && mayLack; row++ {
		if change := fillRow(t, store, part, row); change.Values != nil {
			changes = append(changes, change)
		}
	}
	if len(d.Plan.Changes) == 0 {
		d.Plan.Changes = changes
	}
	for input, column := range t.Inputs {
		if column != table.Absent && (changes == nil || t.IsFilled(input)) {
			filled = append(filled, claim.FilledMark(store.Name(), t.Spec.Inputs[input]))
		}
	}
	d.IsFinal = d.IsFinal && changes == nil && len(filled) == len(t.Inputs)
	return filled
}

func fillRow(t *table.Table, store Store, part string, row int) grid.Change {
	change := grid.Change{Op: grid.Update, Row: row, Record: grid.NoRecord, Old: t.Tab.Row(row), New: t.Tab.Row(row)}
	if t.Layout.Label(row).Role != layout.Record {
		return change
	}
	identifier := t.IdentifierOf(row)
	for input, want := range store.Cells(identifier) {
		at := grid.Address{Row: row, Column: t.Inputs[input]}
		if !takesValue(t, at) {
			continue
		}
		have := change.Old.At(at.Column)
		lacksValue := want.IsTyped() && !have.IsTyped()
		if t.IsFilled(input) {
			lacksValue = store.IsOutdated(part, identifier, input, have)
		}
		if !lacksValue {
			continue
		}
		if shows(have.Format, want) {
			want.Format = have.Format
		} else {
			change.Formats = grid.Including(change.Formats, at.Column)
		}
		want.Noted = have.Noted
		change.Values, change.New = grid.Including(change.Values, at.Column), change.New.With(at.Column, want)
	}
	return change
}

// takesValue reports whether an input's cell is there, and is neither computed nor hidden by a merge.
func takesValue(t *table.Table, at grid.Address) bool {
	merge, isMerged := t.Tab.MergeAt(at)
	return at.Column != table.Absent && !t.Tab.Row(at.Row).At(at.Column).IsComputed() &&
		(!isMerged || merge.Corner() == at)
}
