package reconcile

import (
	"cmp"
	"context"
	"errors"
	"math"

	"sheetsync/mapping/problem"
	"sheetsync/sink"
)

// How many rounds in a row may end without progress.
const (
	maxMoves       = 10
	maxRivals      = 60 // a rival is at least getting somewhere
	promptRounds   = 2  // that start without a wait
	roundsToRepair = 4  // that a repair gets on top of maxMoves
)

var errNotSettling = errors.New("the tab has taken several rounds already")

// rounds decides whether to start another round after a change to the tab, and when.
type rounds struct {
	session       *sink.Session
	waits         *sink.Backoff
	least         int // the least work that has been left so far
	moves, rivals int
}

func newRounds(session *sink.Session) *rounds {
	return &rounds{session: session, waits: session.Backoff(), least: math.MaxInt}
}

// count takes a round that has ended with some work left. The cause is nil if the round only took one step of several.
// Progress is less work left than ever before, so it cannot go on for ever.
func (r *rounds) count(cause error, left int) {
	if left < r.least {
		*r = *newRounds(r.session)
		r.least = left
	}
	if errors.Is(cause, sink.ErrConcurrentWrite) {
		r.rivals++
	} else {
		r.moves++
	}
}

// pause waits for the next round, or fails if there is to be none. A repair does not wait.
func (r *rounds) pause(ctx context.Context, cause error, mustRepair bool) error {
	mayHurry := r.moves <= maxMoves+roundsToRepair && r.rivals <= promptRounds
	switch {
	case mustRepair && mayHurry:
		return nil
	case r.moves > maxMoves:
		return problem.KeepsChanging()
	case r.rivals > maxRivals:
		return problem.Crowded()
	case r.moves+r.rivals <= promptRounds:
		return nil
	default:
		return r.waits.Wait(ctx, "waiting, because "+cmp.Or(cause, errNotSettling).Error())
	}
}

// UntilStill repeats a step, and reopen before it, for as long as a change to the tab cuts it short.
func UntilStill(
	ctx context.Context, session *sink.Session, step func() error, reopen func(context.Context) error,
) error {
	rounds := newRounds(session)
	for {
		err := step()
		if !errors.Is(err, sink.ErrMoved) {
			return err
		}
		rounds.count(err, 0)
		if err := rounds.pause(ctx, err, false); err != nil {
			return err
		}
		if err := reopen(ctx); err != nil {
			return err
		}
	}
}
