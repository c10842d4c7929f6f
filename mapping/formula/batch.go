package formula

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// What a formula must read depends on the rows that have been inserted so far, so it is worked out batch by batch.

// ForBatch gives a batch's new rows their formulas and stretches the totals over them.
// The rest of the plan gets its formulas as they will read by then.
func ForBatch(batch, rest *grid.Plan, title string) {
	count := batch.Count(grid.Insert)
	if count == 0 {
		batch.Lift = grid.Lift{}
		return
	}
	if rest.Lift = (grid.Lift{}); len(batch.Fills)+len(batch.Totals) == 0 {
		return
	}
	rest.Fills, rest.Totals = slices.Clone(batch.Fills), slices.Clone(batch.Totals)
	unstretched := slices.Clone(batch.Totals)
	for _, insertion := range batch.Insertions(title) {
		for i, total := range rest.Totals {
			rest.Totals[i].At.Row = insertion.Row(total.At.Row)
			rest.Totals[i].Text = layout.Stretch(total.Text, rest.Sections.At(insertion.At), insertion)
		}
		shift(rest.Fills, insertion)
		shift(unstretched, insertion)
		rest.Sections = rest.Sections.After(insertion)
	}
	batch.Changes = slices.Clone(batch.Changes)
	fillDown(batch.Changes[len(batch.Changes)-count:], rest.Fills)
	for i, total := range rest.Totals {
		if total != unstretched[i] || batch.Lift.IsSet() {
			batch.Changes = append(batch.Changes, total.Replacing(unstretched[i].Text))
		}
	}
}

// shift does to formulas what Sheets does as rows are inserted.
func shift(formulas []grid.Formula, insertion grid.Insertion) {
	for i, formula := range formulas {
		formulas[i].At.Row = insertion.Row(formula.At.Row)
		formulas[i].Text = grid.Rewrite(formula.Text, insertion.Reference)
	}
}

func fillDown(inserts []grid.Change, fills []grid.Formula) {
	if len(fills) == 0 {
		return
	}
	var values []int
	var cells []grid.Cell
	var sent []int // the columns that values was made from, which most rows share
	for i, insert := range inserts {
		if !slices.Equal(sent, insert.Values) {
			sent, values = insert.Values, slices.Clone(insert.Values)
			for _, fill := range fills {
				values = append(values, fill.At.Column)
			}
			values = grid.Distinct(values)
		}
		cells = insert.New.Cells(cells, grid.Reach(values))
		for _, fill := range fills {
			cells[fill.At.Column].Formula = grid.Drag(fill.Text, insert.Row-fill.At.Row)
		}
		inserts[i].New = grid.NewRow(cells...)
		inserts[i].Values = values
	}
}
