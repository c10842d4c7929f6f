package reconcile

import (
	"context"
	"errors"

	"sheetsync/mapping"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/repair"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// planOrder returns what puts a tab's records in order, or nil if they are, or if something is in the way.
func (r *Reconciler) planOrder(ctx context.Context, diff *mapping.Diff, content *grid.Snapshot) (*grid.Order, error) {
	order, obstacles := diff.Order(content)
	r.result.Problems.Add(obstacles...)
	if order == nil || r.target.tab.Missing {
		return order, nil
	}
	// Google would sort the others around a hidden row.
	rows := order.Rows()
	if r.options.DryRun {
		rows.Top = min(rows.Top, r.target.tab.Size.Rows-1) // the new rows are not there
	}
	hidden, isHidden, err := r.target.tab.FirstHidden(ctx, rows)
	if isHidden {
		r.result.Problems.Add(problem.SortHidden(hidden))
		return nil, nil
	}
	return order, err
}

// sort is the last step of a run: it needs the tab as all the others have left it.
func (r *Reconciler) sort(ctx, grace context.Context, s *sender, diff *mapping.Diff) error {
	before := s.content.Snapshot
	order, err := r.planOrder(ctx, diff, before)
	if order == nil || err != nil {
		return err
	}
	all := checks{rowCheck(max(0, diff.Plan.Header)), everyKey(diff.Plan, before)}
	err = sendAlone(grace, s.tab, grid.Plan{Order: order}, func() error {
		return all.verify(ctx, s.tab, before)
	})
	if sink.IsInvalid(err) {
		r.result.Problems.Add(problem.SortRefused(err))
		return nil
	}
	if err != nil {
		return err
	}
	r.result.Sorted = order.Moves()
	r.result.Problems.Shift(order.Shift())
	if err := all.verify(grace, s.tab, before.After(grid.Plan{Order: order})); !errors.Is(err, sink.ErrMoved) {
		return err
	}
	sorted := repair.Sort{Before: before, Table: diff.Survey(before, diff.Place), Order: *order}
	if err := r.repairSort(grace, sorted, s.tab.Sequence()); err != nil {
		r.result.Problems.Add(problem.SortAstray(order.Rows()))
		return err
	}
	return sink.ErrMoved
}

// repairSort takes back a sort that has caught up the header or the surroundings among the records.
func (r *Reconciler) repairSort(ctx context.Context, sorted repair.Sort, sequence int) error {
	if err := r.target.Open(ctx); err != nil {
		return err
	}
	return r.target.untilStill(ctx, func() error {
		tab := r.target.Tab()
		if tab == nil {
			return nil
		}
		now, err := r.target.pages(r.records, sink.Entered).Read(ctx)
		if err != nil {
			return err
		}
		back, isMended := sorted.Repair(now.Snapshot)
		if back != nil && !tab.WrittenSince(sequence) {
			if err := sendAlone(ctx, tab, grid.Plan{Order: back}, func() error { return nil }); err != nil {
				return err
			}
			r.result.Problems.Shift(back.Shift())
			r.result.Problems.Add(problem.SortRepaired())
		} else if back != nil {
			isMended = false
		}
		if !isMended {
			r.result.Problems.Add(problem.SortAstray(sorted.Order.Rows()))
		}
		return nil
	})
}
