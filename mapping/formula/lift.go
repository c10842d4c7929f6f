package formula

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Lift has new rows at the top of the records enter the ranges that start there, in whatever tab. See grid.Lift.
func Lift(d *diff.Diff) {
	t, plan := d.Table, &d.Plan
	top := t.Layout.First
	role := t.Layout.Label(top).Role
	isInRanges := top < t.Tab.Size.Rows && (role == layout.Record || role == layout.Blank || role == layout.Filler)
	if places := insertPlaces(*plan); places == nil || places[0] != top || !isInRanges {
		return
	}
	plan.Lift.IsVacant = role != layout.Record && isVacant(t, top)
	isBlocked := len(t.Tab.Protections) > 0 || len(t.Tab.Merges[top]) > 0 || t.Tab.IsFiltered && plan.Lift.IsVacant
	if plan.Lift.Swaps = !isBlocked; !plan.Lift.IsSet() {
		d.Problems.Add(problem.RowsAboveRanges(top))
		return
	}
	for _, formula := range bentBySwap(d, top) {
		if !slices.Contains(plan.Totals, formula) && canRewrite(t.Tab, formula) {
			plan.Totals = append(plan.Totals, formula)
		}
	}
}

// DropSwap has a plan do without the sort of its lift, and says so if its rows then stay outside the ranges.
func DropSwap(plan *grid.Plan) problem.List {
	if plan.Lift.Swaps = false; plan.Lift.IsSet() {
		return nil
	}
	return problem.List{problem.RowsAboveRanges(plan.RowsWith(grid.Insert)[0])}
}

// isVacant reports whether a record can be written into a row that is no record, with nothing lost or hidden.
func isVacant(t *table.Table, row int) bool {
	for column, cell := range t.Tab.Row(row).Cells(nil, t.Width()) {
		if cell.IsTyped() || cell.Noted || t.Tab.IsProtected(grid.Address{Row: row, Column: column}) {
			return false
		}
	}
	return len(t.Tab.Merges[row]) == 0
}

// bentBySwap returns the formulas that must be written again to read as a plain insert above a row would leave them:
// the formulas in the row, which a sort drags, and those under it that point at one of its cells.
func bentBySwap(d *diff.Diff, row int) (formulas []grid.Formula) {
	pointsAtRow := func(ref grid.Reference) bool { return !ref.IsRange && !ref.From.FixedRow && ref.From.Row == row }
	for _, near := range grid.Span(row, row+2) {
		for column, cell := range d.Updated(near).Cells(nil, 0) {
			formula := grid.Formula{At: grid.Address{Row: near, Column: column}, Text: cell.Formula}
			if cell.Formula != "" &&
				(near == row || slices.ContainsFunc(referencesOf(d.Table.Tab, formula), pointsAtRow)) {
				formulas = append(formulas, formula)
			}
		}
	}
	return formulas
}
