package mapping

import (
	"sheetsync/sink/grid"
)

// Description is a plan in words, for a dry run.
type Description struct {
	NewTab     bool        `json:"new_tab"`
	NewColumns []string    `json:"new_columns"`
	Rows       []RowChange `json:"rows"`
}

// RowChange is what would happen to one row.
type RowChange struct {
	Action string       `json:"action"` // add, update, clear or delete
	Row    int          `json:"row"`    // as Sheets numbers it
	ID     string       `json:"id,omitempty"`
	Cells  []CellChange `json:"cells"`
}

// CellChange is what would happen to one cell.
type CellChange struct {
	Column string `json:"column"`
	Old    string `json:"old"`
	New    string `json:"new"`
	Format string `json:"format,omitempty"` // the new pattern, if that changes
}

var actions = map[grid.Op]string{grid.Update: "update", grid.Clear: "clear", grid.Insert: "add", grid.Delete: "delete"}

// Describe spells out the plan.
func (d *Diff) Describe() Description {
	description := Description{NewColumns: []string{}, Rows: []RowChange{}}
	var journalist Journalist
	journalist.Follow(d, false)
	journalist.Entry(d.Plan).Describe(&description)
	return description
}
