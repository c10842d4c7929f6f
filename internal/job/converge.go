package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"sheetsync/mapping"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// converge reads, diffs and writes until the tab is in step. On any surprise it starts
// again with the same records, so this one loop is retry, verification and repair.
func (s *syncRun) converge(ctx context.Context) error {
	grace, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(Grace, func() { cancel(sink.ErrStopped) }) })()
	s.stop, s.grace, s.batchBytes = ctx, grace, sink.MaxBatchBytes
	defer s.confess()

	patience := s.newPatience()
	for {
		err := s.round()
		if !errors.Is(err, sink.ErrMoved) {
			return err
		}
		if err := patience.endure(s.context(), err, s.tally.left, len(s.mishaps) > 0); err != nil {
			return err
		}
		if err := s.openTab(s.context()); err != nil {
			return err
		}
	}
}

// context lets a repair outlive the order to stop, for a while.
func (s *syncRun) context() context.Context {
	if len(s.mishaps) > 0 {
		return s.grace
	}
	return s.stop
}

func (s *syncRun) round() error {
	s.planTab()
	tab, err := s.read(s.context())
	if err != nil {
		return err
	}
	if err := s.repair(tab); err != nil {
		return err
	}
	diff, err := s.records.Diff(tab, s.claim(), s.tally.isAdded)
	if err != nil {
		return err
	}
	if err := s.admit(diff, tab); err != nil {
		return err
	}
	s.note(diff.Problems...)
	s.tally.plan(diff, s.records.Size().Rows)
	if s.options.DryRun {
		s.report.Plan = new(diff.Describe())
		s.report.Plan.NewTab = s.tab.Missing
		s.tally.count(diff.Plan)
		return nil
	}
	s.progress.Total = s.progress.Sent + len(diff.Plan.Changes)
	if err := s.apply(diff.Draft, tab); err != nil {
		return err
	}
	s.report.URL = s.tab.URL()
	// No check can tell two rows with one identifier apart, or sees a row go that no batch came near.
	if diff.Doubled && diff.Plan.Count(grid.Update) > 0 || s.tally.lostRows {
		return sink.ErrMoved
	}
	return nil
}

func (s *syncRun) admit(diff mapping.Diff, tab *grid.Snapshot) error {
	if at := s.sync.Stamp; at.IsSet && s.stampTab() == s.tab && diff.InTheWay(at.Address) {
		return fmt.Errorf("the stamp's cell %s lies in the table's rows, so nothing was written; "+
			"choose one above the header (see start), or in another tab", at.Address)
	}
	return s.tab.Admit(diff.Plan, tab)
}

// apply sends a plan in batches, and keeps the snapshot as they leave the tab.
// Each reply carries the check after its own batch and the check before the next.
func (s *syncRun) apply(draft mapping.Draft, tab *grid.Snapshot) error {
	waits := s.session.Backoff()
	plan := draft.Plan
	for batch, rest := s.cutFirst(plan); !plan.IsEmpty(); {
		next, afterNext := s.cut(rest)
		after, ahead := batch.After(), next.Before()
		if next.Starts(grid.Delete) {
			ahead = nil // what is typed in a deleted row cannot be brought back, so that check is made last thing
		}
		view, err := s.send(batch, tab, after, ahead)
		if sink.IsTransient(err) {
			// Google also answers 503 to a request that is too much for it.
			s.verified, s.batchBytes = false, max(s.batchBytes*3/4, sink.MaxBatchBytes/8)
			if err := waits.Retry(s.context(), err); err != nil {
				return err
			}
			batch, rest = s.cutFirst(plan)
			continue
		}
		if err != nil {
			return err
		}
		if err := s.check(draft, batch, tab, view, after); err != nil {
			return err
		}
		s.verified = view != nil && ahead != nil
		if s.verified && !rest.IsEmpty() && !ahead.Pass(tab, view) {
			return sink.ErrMoved
		}
		waits, s.batchBytes = s.session.Backoff(), min(s.batchBytes*9/8, sink.MaxBatchBytes)
		plan, batch, rest = rest, next, afterNext
	}
	return nil
}

// cutFirst sends no rows with the making of a tab, which no marker can guard.
func (s *syncRun) cutFirst(plan grid.Plan) (batch, rest grid.Plan) {
	if s.tab.Missing && !plan.Starts(grid.Head) {
		return plan.Cut(0)
	}
	return s.cut(plan)
}

func (s *syncRun) cut(plan grid.Plan) (batch, rest grid.Plan) {
	return plan.Cut(s.tab.Fit(plan, cmp.Or(s.sync.BatchRows, grid.End), s.batchBytes))
}

func (s *syncRun) send(batch grid.Plan, tab *grid.Snapshot, after, ahead grid.Checks) (grid.View, error) {
	areas := ahead.Areas()
	if after.Fit(tab.Size) {
		areas = append(after.Areas(), areas...)
	}
	return s.tab.Send(s.grace, batch, areas, func(waited bool) error {
		if ctx := s.context(); ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if s.tab.Missing || s.verified && !waited {
			return nil
		}
		return s.tab.Verify(s.context(), tab, batch.Before())
	})
}

// check makes sure that a batch which has applied went where it was meant to. If that
// cannot be shown, it keeps what an undo will need, and sends the run into another round.
func (s *syncRun) check(draft mapping.Draft, batch grid.Plan, tab *grid.Snapshot, view grid.View, after grid.Checks) error {
	s.count(batch)
	tab.Apply(batch)
	var err error
	switch {
	case !after.Fit(tab.Size):
		err = sink.ErrMoved // too much for one request, so the next round's read is the check
	case view == nil:
		err = s.tab.Verify(s.grace, tab, after)
	case !after.Pass(tab, view):
		err = sink.ErrMoved
	}
	if err == nil {
		s.tally.lostRows = s.tally.lostRows || s.tab.Size.Rows < tab.Size.Rows
		tab.Size = s.tab.Size
		return nil
	}
	tab.Revert(batch)
	// On a tab that was empty, a header has nothing to hit.
	if len(batch.Changes) > 0 && (!batch.Starts(grid.Head) || tab.Width() > 0) {
		s.mishaps = append(s.mishaps, &mishap{draft: draft, before: tab, batch: batch, sequence: s.tab.Sequence()})
	}
	return err
}

func (s *syncRun) count(batch grid.Plan) {
	for _, change := range batch.Changes {
		s.report.CellsWritten += len(change.Values)
	}
	s.progress.Batches++
	if len(s.mishaps) > 0 {
		s.tally.takeBack(batch)
		s.mishaps[len(s.mishaps)-1].forget(batch)
	} else {
		s.tally.count(batch)
		s.progress.Sent += len(batch.Changes)
	}
	s.advance()
}
