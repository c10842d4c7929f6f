// Package journal records what each batch changes, with enough of the tab to find those cells again after any move.
//
// A Writer makes an Entry of each batch before that is sent. A batch that changes one cell is stored as:
//
//	{"version":2,"round":1,"mode":{"keyed":true,"updates":true},"header":0,"headers":["id","seats"],
//	 "columns":[0,1],"parts":1,"edits":[{"op":"update","row":1,"slot":0,"old":[9,20],"new":[9,25],"written":[1]}]}
//
// A run's entries are its journal. Describe spells them out for people, and package undo takes them back.
package journal

import (
	"sheetsync/mapping"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// Entry is what one batch changes.
type Entry struct {
	Round    int // which of the run's plans the batch is of
	Mode     mapping.Mode
	Start    grid.Address
	NoHeader bool

	Header  int      // its row
	Headers []string // of each column of the tab
	Columns []int    // those that the sync writes, the identifier's first; none if the batch changes no row of a table
	Parts   int      // how many of them are the identifier's
	Edits   []Edit

	// Where rows go by their place:
	Slots   int        // how many there were when the plan was made
	Earlier []grid.Row // all of them as the run found them, in the order of Columns, if the tab has moved since

	Asides []Aside

	Before *claim.LastRun // in a run's first entry of rows: what the claim said of the run before
	Opened []int          // the columns of new headers that the run has inserted
	Moves  []Move         // to other sections
	Sorted []record.Key   // the rows of the aside that is a sort, before it
	Tab    *Tab           // if the edits are the rows of a tab that is deleted whole
}

// IsUndoable reports whether an undo has anything to take back of the entry.
func (e Entry) IsUndoable() bool { return e.IsOfRows() || e.Tab != nil }

// Move is a record that is dragged, and where from. Its JSON is a stored format.
type Move struct {
	Record record.Key `json:"record"`
	Anchors
}

// KeyOf returns what a journal knows a row by: its identifier or, without one, all of its synced cells.
func KeyOf(row grid.Row, columns []int, parts int) record.Key {
	if parts == 0 {
		return record.Key(claim.RowDigest(row.Pick(columns)))
	}
	return record.PlainKeys(parts).OfRow(row, columns)
}

// IsOfRows reports whether the entry's batch has changed any of a table's rows.
func (e Entry) IsOfRows() bool { return len(e.Columns) > 0 }

// HeaderOf returns a column's header, or "".
func (e Entry) HeaderOf(column int) string {
	if column < len(e.Headers) {
		return e.Headers[column]
	}
	return ""
}

// Edit is what happens to one row. An update holds only the cells that it needs.
type Edit struct {
	Op       grid.Op
	Row      int
	Slot     int // the record's place in the result; if it is deleted, in the table or among those with its anchors
	Old, New grid.Row
	Written  []int        // the columns of an update
	Anchors  Anchors      // of a deleted row
	Styles   []grid.Style // likewise, up to the last that is not plain; nil if they are not known
}

// Identified returns the edit's row that has its identifier.
func (e Edit) Identified() grid.Row {
	if e.Op == grid.Insert {
		return e.New
	}
	return e.Old
}

// Anchors are what a deleted row stood under, so that an undo can put it back there.
type Anchors struct {
	Above   record.Key `json:"above,omitzero"`   // the nearest record above that stays
	Heading string     `json:"heading,omitzero"` // the words of the nearest heading or total between the two, if any
	Blanks  int        `json:"blanks,omitzero"`  // the blank rows under those, or Uncounted
}

// Uncounted stands for the blank rows in an entry of version 1.
const Uncounted = -1

// Aside is a change to something other than a record's cells. Its JSON is a stored format, and is what --json prints.
type Aside struct {
	Action string    `json:"action"` // stamp, identifier, note, sort or delete_tab
	Cells  grid.Area `json:"cells"`
	Old    string    `json:"old,omitempty"`
	New    string    `json:"new,omitempty"`
	From   []int     `json:"from,omitempty"` // of a sort, as in grid.Order
}

// AsidesOf returns what a batch changes in a tab, apart from the cells of records.
func AsidesOf(batch grid.Plan, tab *grid.Snapshot) (asides []Aside) {
	action := "stamp"
	if batch.Identified {
		action = "identifier"
	}
	for _, change := range batch.Only(grid.Put) {
		at := grid.Address{Row: change.Row, Column: change.Values[0]}
		old, written := change.Old.At(at.Column), change.New.At(at.Column)
		asides = append(asides, Aside{Action: action, Cells: at.Area(), Old: old.String(), New: written.String()})
	}
	for _, note := range batch.Notes {
		old := tab.Extras[note.At].Note
		asides = append(asides, Aside{Action: "note", Cells: note.At.Area(), Old: old, New: note.Text})
	}
	if batch.Order != nil {
		asides = append(asides, Aside{Action: "sort", Cells: batch.Order.Rows(), From: batch.Order.From})
	}
	return asides
}
