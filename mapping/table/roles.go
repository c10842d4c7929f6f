package table

import (
	"sheetsync/mapping"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// Role is what a sync makes of one row of a tab.
type Role uint8

// The roles.
const (
	Surrounding Role = iota // it is no record, and the sync never writes it
	Below                   // likewise, and it stands under the table
	Kept                    // it is a record that the sync leaves as it is
	Synced                  // it is a record whose synced cells the sync decides
	Deletable               // it is a record that the sync would delete or write anew, with nothing of people's in it
)

// RowRoles is what a sync makes of a tab, as plain data. A repair needs no more than this.
type RowRoles struct {
	Place
	Mode     mapping.Mode
	NoHeader bool
	Parts    int    // how many of the columns are the identifier's
	End      int    // the row under the last record
	Rows     []Role // of each row of the tab

	// Key returns the key of a row whose identifier stands in the given columns, or "" if it has none.
	Key func(row grid.Row, columns []int) record.Key
	// Decides reports whether the sync decides what the synced cells of the record with this key hold.
	Decides func(key record.Key) bool
}

// RolesOf returns the role of each of a table's rows.
func RolesOf(t *Table) RowRoles {
	roles := RowRoles{
		Place:    t.Place,
		Mode:     t.Spec.Mode,
		NoHeader: t.Spec.NoHeader,
		Parts:    t.Parts,
		End:      t.Layout.End,
		Rows:     make([]Role, len(t.Tab.Rows)),
		Key:      t.KeyIn,
		Decides:  func(key record.Key) bool { return decides(t, key) },
	}
	for row := t.HeaderRow + 1; row < len(t.Tab.Rows); row++ {
		roles.Rows[row] = roleOf(t, row)
	}
	return roles
}

// Role returns the role of a row, which may lie outside the tab's content.
func (r RowRoles) Role(row int) Role {
	if row < 0 || row >= len(r.Rows) {
		return Surrounding
	}
	return r.Rows[row]
}

func roleOf(t *Table, row int) Role {
	switch label := t.Layout.Label(row); {
	case row >= t.Layout.End && (label.Role == layout.Total || label.Role == layout.Below):
		return Below
	case !label.IsRecord():
		return Surrounding
	case t.HasLeft(row) && t.MayDelete(row) && !hasPeoplesFormula(t, row):
		return Deletable
	case t.IsTheirs(row):
		return Kept
	case t.Spec.Mode.Positional(), decides(t, t.Key(row)):
		return Synced
	default:
		return Kept
	}
}

// hasPeoplesFormula reports whether a synced cell holds a formula that the sync did not write.
// It may be a total's, whose text in a snapshot has not followed the rows that were deleted since.
func hasPeoplesFormula(t *Table, row int) bool {
	for field, cell := range t.Synced(row) {
		if cell.Formula != "" && !t.Fields[field].Has.Formulas {
			return true
		}
	}
	return false
}

func decides(t *Table, key record.Key) bool {
	if match := t.Records.Find(key); match != record.Unmatched {
		return match != record.Rejected
	}
	return key != "" && (t.Spec.Mode.Clears || t.HasMoved(key))
}
