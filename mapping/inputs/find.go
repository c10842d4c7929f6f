package inputs

import (
	"slices"
	"time"

	"sheetsync/mapping"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Typed is where people's inputs stand in a tab. It is found before the query runs, and so without its help.
type Typed struct {
	Tab      *grid.Snapshot // with each row's identifier as the query has it
	Part     string         // of the split that it is for
	Columns  []int          // the identifier's, and then each input's; negative where the tab has none yet
	IsFilled []bool         // for each input, whether a blank cell is one that somebody has emptied
	Rows     []TypedRow
}

// TypedRow is a row that has an identifier.
type TypedRow struct {
	Row      int
	IsRecord bool // by its looks; only the query could say that any other row is a record
}

// Find finds the inputs in a tab that was read as it is shown. Unless it is forced, it fails if they may stand beside
// the wrong identifiers.
func Find(
	spec mapping.Spec, tab table.Tab, zone *time.Location, options table.Options, isForced bool,
) (Typed, error) {
	typed := Typed{Tab: tab.Clone()}
	t, err := table.ByIdentifier(spec, tab, zone, options)
	if t == nil {
		return typed, err
	}
	if err := t.Edits.CheckOrder(); err != nil && !isForced {
		return typed, err
	}
	typed.Columns = slices.Concat(t.Columns, t.Inputs)
	for input := range t.Inputs {
		typed.IsFilled = append(typed.IsFilled, t.IsFilled(input))
	}
	for row := t.HeaderRow + 1; row < t.Layout.Second; row++ {
		role := t.Layout.Label(row).Role
		if t.Key(row) == "" || role == layout.Total || role == layout.Header {
			continue
		}
		typed.Rows = append(typed.Rows, TypedRow{row, role == layout.Record})
		for part, cell := range t.IdentifierOf(row) {
			if cell != tab.Row(row).At(t.Columns[part]) {
				typed.Tab.Rows[row] = typed.Tab.Rows[row].With(t.Columns[part], cell)
			}
		}
	}
	return typed, nil
}
