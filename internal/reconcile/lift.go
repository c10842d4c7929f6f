package reconcile

import (
	"context"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// checkLift keeps a record from being written over a hidden row, which a sort would leave in its place.
func (s *sender) checkLift(ctx context.Context, plan *grid.Plan) error {
	if !plan.Lift.Swaps || plan.Lift.IsVacant {
		return nil
	}
	top := rowsWith(*plan, grid.Insert)[0]
	_, isHidden, err := s.tab.FirstHidden(ctx, grid.WholeRows(top, top+1))
	if isHidden {
		s.problems.Add(dropSwap(plan)...)
	}
	return err
}

// dropSwap has a plan do without the sort of its lift, and says so if its rows then stay outside the ranges.
func dropSwap(plan *grid.Plan) problem.List {
	if plan.Lift.Swaps = false; plan.Lift.IsSet() {
		return nil
	}
	return problem.List{problem.RowsAboveRanges(rowsWith(*plan, grid.Insert)[0])}
}
