package mapping

import (
	"slices"

	"sheetsync/mapping/layout"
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
	for _, i := range d.table.added {
		description.NewColumns = append(description.NewColumns, d.table.records.fields[i].Header)
	}
	for _, change := range d.Plan.Changes {
		if isBlankRow := change.Op == grid.Insert &&
			change.Record == grid.NoRecord; change.Op != grid.Head &&
			!isBlankRow {
			description.Rows = append(description.Rows, d.describe(change))
		}
	}
	return description
}

func (d *Diff) describe(change grid.Change) RowChange {
	t := d.table
	identified := change.Old
	if change.Op == grid.Insert {
		identified = change.New
	}
	key := t.keyIn(identified, t.Columns)
	row := RowChange{Action: actions[change.Op], Row: change.Row + 1, ID: spell(key), Cells: []CellChange{}}
	before, after := t.synced(change.Old), t.synced(change.New)
	for i, f := range t.records.fields {
		cell := CellChange{Column: f.Header, Old: before[i].Entered(), New: after[i].Entered()}
		if !after[i].IsBlank() && after[i].Format != before[i].Format {
			cell.Format = after[i].Format.Pattern
		}
		differs := before[i] != after[i] && !before[i].Holds(after[i])
		if differs || cell.Format != "" {
			row.Cells = append(row.Cells, cell)
		}
	}
	for _, column := range t.former {
		if slices.Contains(change.Values, column) {
			header := layout.Displayed(t.tab.Row(t.Header).At(column))
			row.Cells = append(row.Cells, CellChange{Column: header, Old: change.Old.At(column).Entered()})
		}
	}
	return row
}
