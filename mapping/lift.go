package mapping

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// planLift has new rows at the top of the records enter the ranges that start there.
func (p *planner) planLift() {
	plan, top := &p.diff.Plan, p.layout.First
	first := slices.IndexFunc(plan.Changes, func(change grid.Change) bool { return change.Op == grid.Insert })
	role := p.layout.Label(top).Role
	isInRanges := role == layout.Record || role == layout.Blank || role == layout.Filler
	if first < 0 || plan.Changes[first].Row != top || top >= p.tab.Size.Rows || !isInRanges {
		return
	}
	plan.Lift.IsVacant = role != layout.Record && p.isVacant(top)
	isBlocked := len(p.tab.Protections) > 0 || len(p.tab.Merges[top]) > 0 || p.tab.IsFiltered && plan.Lift.IsVacant
	if plan.Lift.Swaps = !isBlocked; !plan.Lift.IsSet() {
		p.diff.Problems.Add(problem.RowsAboveRanges(top))
		return
	}
	for _, formula := range p.bentBySwap(top) {
		if !slices.Contains(plan.Totals, formula) && p.canWriteBack(formula) && !p.tab.IsProtected(formula.At) {
			plan.Totals = append(plan.Totals, formula)
		}
	}
}

// isVacant reports whether a record can be written into a row that is no record, with nothing lost or hidden.
func (p *planner) isVacant(row int) bool {
	for column, cell := range p.tab.Row(row).Cells(nil, p.width()) {
		at := grid.Address{Row: row, Column: column}
		if cell.IsTyped() || cell.Noted || p.tab.IsProtected(at) {
			return false
		}
	}
	return len(p.tab.Merges[row]) == 0
}

// bentBySwap returns the formulas that must be written again to read as a plain insert above a row would leave them:
// those in the row, which a sort drags, and those that point at one of its cells as the row above or below.
func (p *planner) bentBySwap(row int) (formulas []grid.Formula) {
	pointsAtRow := func(ref grid.Reference) bool { return !ref.IsRange && !ref.From.FixedRow && ref.From.Row == row }
	for _, near := range grid.Span(row, row+2) {
		for column, cell := range p.updated(near).Cells(nil, 0) {
			formula := grid.Formula{At: grid.Address{Row: near, Column: column}, Text: cell.Formula}
			if cell.Formula != "" && (near == row || slices.ContainsFunc(p.referencesOf(formula), pointsAtRow)) {
				formulas = append(formulas, formula)
			}
		}
	}
	return formulas
}
