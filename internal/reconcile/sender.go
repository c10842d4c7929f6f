package reconcile

import (
	"context"

	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// sender writes plans to one tab in batches, and checks the positions around each.
// Each reply carries the check after its own batch, and the check before the next.
type sender struct {
	session *sink.Session
	tab     *sink.Tab
	content *grid.Snapshot // the tab, as the batches that passed their check have left it
	size    *batchSize

	verified   bool // the last request has shown the tab as the next batch needs it
	mustReread bool // people have deleted rows that no batch came near, or Google has altered an identifier
}

func newSender(target *Target, read Content, size *batchSize) *sender {
	target.tab.WasResized() // the read has seen what came of that
	return &sender{session: target.Session, tab: target.tab, content: read.Snapshot, size: size, verified: read.isWhole}
}

// send sends a plan, and tells a witness of each batch. No new batch goes out once ctx
// has ended, but one in flight and its check have until grace does. If a batch applied and
// cannot be shown to have gone where it was meant to, that batch is returned with the error.
func (s *sender) send(ctx, grace context.Context, plan grid.Plan, w witness) (*grid.Plan, error) {
	failed, err := s.sendBatches(ctx, grace, plan, w)
	if err == nil && needsLastLook(plan) && !s.verified {
		err = Pages{Tab: s.tab}.verify(ctx, everyKey(plan), s.content)
	}
	return failed, err
}

func (s *sender) sendBatches(ctx, grace context.Context, plan grid.Plan, w witness) (*grid.Plan, error) {
	waits := s.session.Backoff()
	batch, rest := s.cut(plan)
	for !plan.IsEmpty() {
		next, afterNext := s.size.cut(s.tab, rest)
		after, ahead := checksAfter(batch), s.checksAhead(batch, next)
		view, err := w.send(grace, s.tab, s.prepare(ctx, batch, after, ahead))
		if sink.IsTransient(err) {
			s.verified = false
			s.size.shrink() // Google also answers 503 to a request that is too much for it
			if err := waits.Retry(ctx, err); err != nil {
				return nil, err
			}
			batch, rest = s.cut(plan)
			continue
		}
		if err != nil {
			return nil, err
		}
		w.applied(batch)
		if err := s.confirm(grace, batch, after, view); err != nil {
			return s.suspect(batch), err
		}
		s.verified = view != nil && ahead != nil
		if s.verified && !ahead.pass(s.content, view) {
			return nil, sink.ErrMoved
		}
		waits = s.session.Backoff()
		s.size.grow()
		plan, batch, rest = rest, next, afterNext
	}
	return nil, nil
}

// cut sends no rows with the making of a tab, which no marker can guard.
func (s *sender) cut(plan grid.Plan) (batch, rest grid.Plan) {
	if s.tab.Missing && !plan.Starts(grid.Head) {
		return cutAt(plan, 0)
	}
	return s.size.cut(s.tab, plan)
}

// checksAhead returns what the reply to a batch can check for the next, or for the plan's end.
// What is typed in a deleted row cannot be brought back, so a delete is checked last thing.
func (s *sender) checksAhead(batch, next grid.Plan) checks {
	switch last := (checks{everyKey(batch)}); {
	case next.IsEmpty() && needsLastLook(batch) && append(checksAfter(batch), last...).fit(s.content.Size):
		return last
	case next.IsEmpty() || next.Starts(grid.Delete):
		return nil
	default:
		return checksBefore(next)
	}
}

func (s *sender) prepare(ctx context.Context, batch grid.Plan, after, ahead checks) sink.Batch {
	reply := ahead.areas()
	if after.fit(s.content.Size) {
		reply = append(after.areas(), reply...)
	}
	return sink.Batch{Plan: batch, Reply: reply, Ready: func(waited bool) error {
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case s.tab.Missing, s.verified && !waited:
			return nil
		default:
			return checksBefore(batch).verify(ctx, s.tab, sink.Entered, s.content)
		}
	}}
}

// confirm makes sure that a batch which has applied went where it was meant to. Only then does content keep it.
func (s *sender) confirm(ctx context.Context, batch grid.Plan, after checks, reply grid.View) (err error) {
	s.content.Apply(batch)
	s.mustReread = s.content.Accept(batch, reply) || s.mustReread
	switch {
	case !after.fit(s.content.Size):
		err = sink.ErrMoved // too much for one request, so the next round's read is the check
	case reply == nil:
		err = after.verify(ctx, s.tab, sink.Entered, s.content)
	case !after.pass(s.content, reply):
		err = sink.ErrMoved
	}
	// A row that goes by its place, or a total, looks right wherever it was written.
	goesByPlace := batch.Ordered || batch.Count(grid.Stretch) > 0
	if wasResized := s.tab.WasResized(); err == nil && wasResized && goesByPlace {
		err = sink.ErrMoved
	}
	if err != nil {
		s.content.Revert(batch)
		return err
	}
	s.mustReread = s.mustReread || s.tab.Size.Rows < s.content.Size.Rows
	s.content.Size = s.tab.Size
	return nil
}

// suspect returns a batch that failed its check, unless it can have done no harm.
func (s *sender) suspect(batch grid.Plan) *grid.Plan {
	hadNothingToHit := batch.Starts(grid.Head) && s.content.Width() == 0
	if len(batch.Changes) == 0 || hadNothingToHit {
		return nil
	}
	return &batch
}

// needsLastLook reports whether every row must be checked once a plan has applied. Rows that go by
// their place can be sorted where no batch comes near them. The check after a delete covers them all.
func needsLastLook(plan grid.Plan) bool {
	return plan.Ordered && len(plan.Changes) > 0 && plan.Changes[len(plan.Changes)-1].Op != grid.Delete
}
