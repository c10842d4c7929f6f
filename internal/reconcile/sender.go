package reconcile

import (
	"context"
	"slices"
	"time"

	"sheetsync/mapping/problem"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// sender writes plans to one tab in batches, and checks the positions around each.
// Each reply carries the check after its own batch, and the check before the next.
type sender struct {
	session *sink.Session
	tab     *sink.Tab
	content Content // the tab, as the batches that passed their check have left it
	size    *batchSize
	sent    time.Time // the last batch

	verified   bool // the last request has shown the tab as the next batch needs it
	problems   problem.List
	mustReread bool // people have deleted rows that no batch came near, or Google has altered an identifier
}

func newSender(target *Target, read Content, size *batchSize) *sender {
	target.tab.WasResized() // the read has seen what came of that
	return &sender{session: target.Session, tab: target.tab, content: read, size: size, verified: read.isWhole}
}

// send sends a plan, and tells a witness of each batch. No new batch goes out once ctx
// has ended, but one in flight and its check have until grace does. If a batch applied and
// cannot be shown to have gone where it was meant to, that batch is returned with the error.
func (s *sender) send(ctx, grace context.Context, plan grid.Plan, w witness) (*grid.Plan, error) {
	failed, err := s.sendBatches(ctx, grace, plan, w)
	if err == nil && needsLastLook(plan) && !s.verified {
		err = checks{everyKey(plan, s.content.Snapshot)}.verify(ctx, s.tab, s.content.Snapshot)
	}
	return failed, err
}

func (s *sender) sendBatches(ctx, grace context.Context, plan grid.Plan, w witness) (*grid.Plan, error) {
	waits := s.session.Backoff()
	current := s.cut(plan)
	for !plan.IsEmpty() {
		batch := current.batch.Plan
		alike, next := s.cutter().cutAhead(current.rest)
		after, ahead := checksAfter(batch, s.content.Snapshot), s.checksAhead(batch, alike)
		if endsContent(batch, s.content.Snapshot) {
			// The write is atomic, so its first row shows where all have landed. To name its last would take them all.
			after, ahead = after.above(s.tab.Size.Rows), ahead.above(s.tab.Size.Rows)
		}
		isNew, gridEnd := s.tab.Missing, s.tab.Size.Rows
		reply, err := w.send(grace, s.tab, s.prepare(ctx, current.batch, slices.Concat(after, ahead)))
		if err != nil {
			if err := s.recover(ctx, &plan, current.batch, err, waits); err != nil {
				return nil, err
			}
			current = s.cut(plan)
			continue
		}
		s.size.adapt(time.Since(s.sent))
		w.applied(batch)
		if isNew {
			reply = madeBy(batch)
		}
		if reply, err = s.confirm(grace, batch, after, ahead, reply); err != nil {
			return s.suspect(batch), err
		}
		if s.verified = len(ahead) > 0; s.verified && !ahead.pass(s.content.Snapshot, reply) {
			return nil, sink.ErrMoved
		}
		if current.rest.IsEmpty() && reply.Bottom() == gridEnd && s.tab.Size.Rows > gridEnd {
			s.verified = false // the reply may end where the grid did, and hide a row that was pushed past there
		}
		waits = s.session.Backoff()
		plan, current = current.rest, next()
	}
	return nil, nil
}

// recover prepares the next attempt after a batch that has not applied, or returns an error if there is to be none.
func (s *sender) recover(
	ctx context.Context, plan *grid.Plan, batch sink.Packed, failure error, waits *sink.Backoff,
) error {
	s.verified = false
	switch {
	case sink.IsTransient(failure):
		s.size.shrink(batch, failure)
		return waits.Retry(ctx, failure)
	case sink.IsInvalid(failure) && batch.Lift.Swaps:
		s.problems.Add(dropSwap(plan)...)
		return nil
	default:
		return failure
	}
}

func (s *sender) cutter() cutter { return cutter{*s.size, s.tab.Packer(), s.tab.Size} }

// cut sends no rows with the making of a tab, which no marker can guard.
func (s *sender) cut(plan grid.Plan) piece {
	if s.tab.Missing && !plan.Starts(grid.Head) {
		return s.cutter().cutAt(plan, 0)
	}
	return s.cutter().cut(plan)
}

// checksAhead returns what the reply to a batch can check for the next, or for the plan's end.
// What is typed in a deleted row cannot be brought back, so a delete is checked last thing.
func (s *sender) checksAhead(batch, next grid.Plan) checks {
	switch {
	case next.IsEmpty() && needsLastLook(batch):
		return checks{everyKey(batch, s.content.Snapshot)}.inGridData()
	case next.IsEmpty() || next.Starts(grid.Delete):
		return nil
	default:
		return checksBefore(next)
	}
}

func (s *sender) prepare(ctx context.Context, batch sink.Packed, inReply checks) sink.Batch {
	return sink.Batch{Packed: batch, Reply: inReply.inGridData().areas(), Ready: func(waited bool) error {
		defer func() { s.sent = time.Now() }()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !s.tab.Missing && (!s.verified || waited) {
			if err := checksBefore(batch.Plan).verify(ctx, s.tab, s.content.Snapshot); err != nil {
				return err
			}
		}
		if _, resizes := batch.TableAfter(); resizes && s.tab.Table(batch.Table.ID).Area != batch.Table.Area {
			return sink.ErrMoved
		}
		return nil
	}}
}

// confirm makes sure that a batch which has applied went where it was meant to. Only then does content keep it.
// Where the reply does not serve, it reads in its place, and returns what it saw.
func (s *sender) confirm(
	ctx context.Context, batch grid.Plan, after, ahead checks, reply grid.View,
) (_ grid.View, err error) {
	before, properties, extras := s.content.Size, s.content.Properties, s.content.Extras
	s.content.Apply(batch)
	s.mustReread = s.content.Accept(batch, reply) || s.mustReread
	direct := after.inGridData()
	if reply == nil || s.mayBeCut(reply, before) && !direct.pass(s.content.Snapshot, reply) {
		reply, err = s.tab.Read(ctx, sink.Reading{Areas: slices.Concat(direct, ahead).areas()})
	}
	if err == nil && !direct.pass(s.content.Snapshot, reply) {
		err = sink.ErrMoved
	}
	if err == nil {
		err = after.verifyValues(ctx, s.tab, s.content.Snapshot)
	}
	// A row that goes by its place, or a total, looks right wherever it was written.
	goesByPlace := batch.Ordered || batch.Count(grid.Stretch) > 0
	if wasResized := s.tab.WasResized(); err == nil && wasResized && goesByPlace {
		err = sink.ErrMoved
	}
	if err != nil {
		s.content.Revert(batch)
		s.content.Properties, s.content.Extras = properties, extras
		return nil, err
	}
	s.mustReread = s.mustReread || s.tab.Size.Rows < s.content.Size.Rows
	s.content.Size = s.tab.Size
	return reply, nil
}

// mayBeCut reports whether a reply may end where the grid did before the batch, though the tab now goes further.
func (s *sender) mayBeCut(reply grid.View, before grid.Size) bool {
	return len(s.content.Rows) > before.Rows && reply.Bottom() <= before.Rows ||
		s.tab.Size.Columns > before.Columns
}

// madeBy stands in for the reply to a batch that has made its tab, and so had nothing to hit.
func madeBy(batch grid.Plan) grid.View {
	var made grid.Snapshot
	made.Apply(batch)
	return grid.View{{Rows: made.Rows}}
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

// sendAlone sends a plan of one batch that changes no value, each time just after a check has passed.
func sendAlone(ctx context.Context, tab *sink.Tab, plan grid.Plan, check func() error) error {
	waits := tab.Session().Backoff()
	batch := sink.Batch{Packed: tab.Packer().Pack(plan), Ready: func(bool) error { return check() }}
	for {
		_, err := tab.Send(ctx, batch)
		if !sink.IsTransient(err) {
			return err
		}
		if err := waits.Retry(ctx, err); err != nil {
			return err
		}
	}
}
