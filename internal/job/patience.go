package job

import (
	"context"
	"errors"
	"math"

	"sheetsync/sink"
)

// How many rounds in a row may end without progress. A rival is at least getting somewhere.
const (
	mostMoves  = 10
	mostRivals = 60
)

var (
	errRestless = errors.New("gave up, because the tab keeps changing under the run; run again when people have stopped moving its rows and columns")
	errCrowded  = errors.New("gave up, because other runs never stop writing to the tab; space out their schedules")
)

// patience decides whether to start another round, and when.
type patience struct {
	session       *sink.Session
	waits         *sink.Backoff
	least         int // the least work that has been left so far
	moves, rivals int
}

func (r *run) newPatience() *patience {
	return &patience{session: r.session, waits: r.session.Backoff(), least: math.MaxInt}
}

// endure takes a round that a change to the tab cut short, with some work left. Progress is less
// work left than ever before, so it cannot go on for ever. A repair is urgent, and does not wait.
func (p *patience) endure(ctx context.Context, surprise error, left int, urgent bool) error {
	if left < p.least {
		p.least, p.moves, p.rivals, p.waits = left, 0, 0, p.session.Backoff()
	}
	if errors.Is(surprise, sink.ErrRival) {
		p.rivals++
	} else {
		p.moves++
	}
	const roundsToRepair = 4
	switch {
	case urgent && p.moves <= mostMoves+roundsToRepair && p.rivals <= 2:
		return nil
	case p.moves > mostMoves:
		return errRestless
	case p.rivals > mostRivals:
		return errCrowded
	case p.moves+p.rivals <= 2:
		return nil
	default:
		return p.waits.Wait(ctx, "waiting, because "+surprise.Error())
	}
}

// untilStill repeats a step, and reopen before it, for as long as a change to the tab cuts it short.
func (r *run) untilStill(ctx context.Context, step, reopen func() error) error {
	patience := r.newPatience()
	for {
		err := step()
		if !errors.Is(err, sink.ErrMoved) {
			return err
		}
		if err := patience.endure(ctx, err, 0, false); err != nil {
			return err
		}
		if err := reopen(); err != nil {
			return err
		}
	}
}
