package diff

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Headers writes the headers of new fields and inputs, apart from the omitted fields'.
// It takes away the headers of the former columns that have been emptied.
func Headers(d *Diff, omitted []int) {
	t := d.Table
	change := grid.Change{Op: grid.Head, Row: t.HeaderRow, Record: grid.NoRecord, Old: t.Tab.Row(t.HeaderRow)}
	cells := change.Old.Cells(nil, t.Width())
	write := func(column int, header string) {
		cell := grid.TextCell(header)
		cell.Format, cell.Noted = cells[column].Format, cells[column].Noted
		cells[column] = cell
		change.Values = append(change.Values, column)
	}
	for _, field := range t.Added {
		if !slices.Contains(omitted, field) {
			write(t.Columns[field], t.Fields[field].Header)
		}
	}
	for _, input := range t.AddedInputs {
		write(t.Inputs[input], t.Spec.Inputs[input].Header)
	}
	dropFormerColumns(d)
	for _, column := range d.Dropped {
		write(column, "")
	}
	if change.Values != nil {
		slices.Sort(change.Values)
		change.New = grid.NewRow(cells...)
		d.Add(change)
	}
}

// dropFormerColumns drops the former columns of a positional mode in which no record holds anything.
// The header goes last, and in a round of its own: until then it is what shows that the values are the sync's.
func dropFormerColumns(d *Diff) {
	t := d.Table
	if !t.Spec.Mode.Positional() {
		return
	}
	for _, column := range t.Former {
		d.Problems.Add(problem.ColumnDropped(layout.Displayed(t.Title(column)), column))
		hasValue := func(row int) bool { return !t.Tab.Row(row).At(column).Holds(grid.Cell{}) }
		if slices.ContainsFunc(table.Slots(t), hasValue) {
			d.IsFinal = false
		} else {
			d.Dropped = append(d.Dropped, column)
		}
	}
}
