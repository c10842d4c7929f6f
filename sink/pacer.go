package sink

import (
	"context"
	"time"
)

// pacer keeps requests under a limit for each sliding minute, so that a run which fits the
// quota never waits. Waiters are served in order, so a long run takes turns with short ones.
type pacer struct{ taken chan struct{} }

func newPacer(perMinute int) *pacer { return &pacer{make(chan struct{}, perMinute)} }

// turn is the right to make one request.
type turn struct {
	pacer  *pacer
	waited bool
}

func (s *Session) await(ctx context.Context, p *pacer) (turn, error) {
	if ctx.Err() != nil {
		return turn{}, context.Cause(ctx)
	}
	select {
	case p.taken <- struct{}{}:
		return turn{pacer: p}, nil
	default:
	}
	s.OnWait("waiting for quota", 0)
	select {
	case p.taken <- struct{}{}:
		return turn{pacer: p, waited: true}, nil
	case <-s.stop:
	case <-ctx.Done():
	}
	return turn{waited: true}, context.Cause(ctx)
}

// spend frees the turn a minute after its request ended, whenever Google may have counted it.
func (t turn) spend() { time.AfterFunc(time.Minute, t.release) }

func (t turn) release() {
	if t.pacer != nil {
		<-t.pacer.taken
	}
}
