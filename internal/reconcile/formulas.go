package reconcile

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// What a formula must read depends on the rows that have been inserted so far, so it is worked out batch by batch.

// followInserts gives a batch's new rows their formulas and stretches the totals over them.
// The rest of the plan gets its formulas as they will read by then.
func followInserts(batch, rest *grid.Plan, title string) {
	count := batch.Count(grid.Insert)
	if count == 0 || len(batch.Fills)+len(batch.Totals) == 0 {
		return
	}
	batch.Changes = slices.Clone(batch.Changes)
	inserts := batch.Changes[len(batch.Changes)-count:]
	insertion := grid.Insertion{Tab: title, At: inserts[0].Row, Count: count}

	rest.Fills = nil
	for _, fill := range batch.Fills {
		fill.Text = grid.Rewrite(fill.Text, insertion.Reference)
		rest.Fills = append(rest.Fills, fill)
	}
	fillDown(inserts, rest.Fills)

	rest.Totals = nil
	for _, total := range batch.Totals {
		shifted := grid.Rewrite(total.Text, insertion.Reference)
		total.At.Row = insertion.Row(total.At.Row)
		total.Text = layout.Stretch(total.Text, batch.Records, insertion)
		rest.Totals = append(rest.Totals, total)
		if total.Text != shifted {
			batch.Changes = append(batch.Changes, total.Replacing(shifted))
		}
	}
	rest.Records.Bottom += count
}

func fillDown(inserts []grid.Change, fills []grid.Formula) {
	if len(fills) == 0 {
		return
	}
	values := slices.Clone(inserts[0].Values)
	for _, fill := range fills {
		values = append(values, fill.At.Column)
	}
	slices.Sort(values)
	var cells []grid.Cell
	for i, insert := range inserts {
		cells = insert.New.Cells(cells, grid.Reach(values))
		for _, fill := range fills {
			cells[fill.At.Column].Formula = grid.Drag(fill.Text, insert.Row-fill.At.Row)
		}
		inserts[i].New = grid.NewRow(cells...)
		inserts[i].Values = values
	}
}
