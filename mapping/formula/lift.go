package formula

import (
	"sheetsync/mapping/diff"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// lift has new rows at the top of the records enter the ranges that start there, in whatever tab. See grid.Lift.
func lift(d *diff.Diff) {
	t, plan := d.Table, &d.Plan
	top := t.Layout.First
	label := t.Layout.Label(top)
	isInRanges := top < t.Tab.Size.Rows && (label.Role == layout.Record || label.IsVacant())
	if places := wholeMove(d).inserted; places == nil || places[0] != top || !isInRanges {
		return
	}
	plan.Lift.IsVacant = label.IsVacant() && isVacant(t, top)
	isBlocked := len(t.Tab.Protections) > 0 || len(t.Tab.Merges[top]) > 0 || t.Tab.IsFiltered && plan.Lift.IsVacant
	if plan.Lift.Swaps = !isBlocked; !plan.Lift.IsSet() {
		d.Problems.Add(problem.RowsAboveRanges(top))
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
