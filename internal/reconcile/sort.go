package reconcile

import (
	"context"
	"errors"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/formula"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/repair"
	"sheetsync/mapping/style"
	"sheetsync/mapping/table"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// planOrder returns what puts a table's records in order, or nil if they are in order, or if something is in the way.
func (r *reconciler) planOrder(ctx context.Context, t *table.Table) (*grid.Order, error) {
	order, obstacles := style.Order(r.diff, t)
	r.result.Problems.Add(obstacles...)
	tab := r.Target.tab
	if order == nil || tab.Missing {
		return order, nil
	}
	// Google would sort the other rows around a hidden row.
	rows := order.Rows()
	if r.isDryRun {
		rows.Top = min(rows.Top, tab.Size.Rows-1) // the new rows are not there
	}
	hidden, isHidden, err := tab.Book().FirstHidden(ctx, tab, rows)
	if isHidden {
		r.result.Problems.Add(problem.SortHidden(hidden))
		return nil, nil
	}
	return order, err
}

// sort is the last step of a run: it needs the tab as all the other steps have left it.
func (r *reconciler) sort(ctx, grace context.Context, s *sender, d *diff.Diff) error {
	before := d.Table.In(s.content.Snapshot, d.Table.Place)
	order, err := r.planOrder(ctx, before)
	if order == nil || err != nil {
		return err
	}
	s.isVerified = false
	plan, formulas := formula.FollowSort(before, order)
	if formulas.Stuck != nil {
		r.result.Problems.Add(problem.SortBends(formulas.Stuck[0].At))
		return nil
	}
	plan.Header, plan.Keys, plan.Identified = d.Plan.Header, d.Plan.Keys, d.Plan.Identified
	applied := func(grid.Plan) {
		r.result.Sorted += order.Moves()
		r.result.Problems.Shift(order.Shift())
	}
	failed, err := s.send(ctx, grace, plan, batchHooks{journal: r.Journal, entries: &r.entries, applied: applied})
	switch {
	case failed == nil && sink.IsInvalid(err):
		r.result.Problems.Add(problem.SortRefused(err))
		return nil
	case failed == nil || !errors.Is(err, sink.ErrMoved):
		return err
	}
	if failed.Count(grid.Stretch) > 0 {
		r.result.Problems.Add(problem.SortAstray(order.Rows())) // no repair takes its formulas back
	}
	sorted := repair.Sort{Before: s.content.Snapshot, Roles: table.RolesOf(before), Order: *order}
	if err := r.repairSort(grace, sorted, s.tab.Sequence()); err != nil {
		r.result.Problems.Add(problem.SortAstray(order.Rows()))
		return err
	}
	return sink.ErrMoved
}

// repairSort takes back a sort that has caught up the header or the surroundings among the records.
// Then it writes again the totals that the sort has broken.
func (r *reconciler) repairSort(ctx context.Context, sorted repair.Sort, sequence int) error {
	if err := r.Target.Open(ctx); err != nil {
		return err
	}
	return r.Target.untilStill(ctx, func() error {
		if r.Target.Tab() == nil {
			return nil
		}
		now, err := r.reader().pages(sink.Entered).Read(ctx)
		if err != nil {
			return err
		}
		s := newSender(r.Target.tab, now, &r.size)
		isMended, err := r.sortBack(ctx, s, sorted, sequence)
		if err != nil {
			return err
		}
		totals, isWhole := sorted.Restore(s.content.Snapshot)
		if _, err = s.send(ctx, ctx, totals, batchHooks{}); err == nil && (!isMended || !isWhole) {
			r.result.Problems.Add(problem.SortAstray(sorted.Order.Rows()))
		}
		return err
	})
}

// sortBack reverses a sort, if that helps and no batch has followed it. It reports whether the rows then stand right.
func (r *reconciler) sortBack(ctx context.Context, s *sender, sorted repair.Sort, sequence int) (bool, error) {
	back, isMended := sorted.Repair(s.content.Snapshot)
	if back == nil || s.tab.WrittenSince(sequence) {
		return isMended && back == nil, nil
	}
	// The header may stand anywhere now, so all of their cells tell the rows apart.
	plan := grid.Plan{Order: back, Keys: grid.Span(0, max(1, s.content.Width()))}
	_, err := s.send(ctx, ctx, plan, batchHooks{applied: func(grid.Plan) {
		r.result.Problems.Shift(back.Shift())
		r.result.Problems.Add(problem.SortRepaired())
	}})
	return isMended, err
}
