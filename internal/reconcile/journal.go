package reconcile

import (
	"context"

	"sheetsync/mapping"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// Journal keeps what each batch overwrites. It cannot fail, since no run depends on it.
type Journal interface {
	// Store is called before a batch is sent, so that a run which is killed has left all that it did.
	Store(ctx context.Context, tab *sink.Tab, entry mapping.Entry)
	// Retract says that the last batch has not applied, and never will.
	Retract(ctx context.Context)
}

// witness is told what becomes of each batch of a plan.
type witness struct {
	journal    Journal // nil for a repair, which only puts back what a batch hit by mistake
	journalist *mapping.Journalist
	applied    func(batch grid.Plan)
}

// send sends a batch between the calls to the journal.
func (w witness) send(ctx context.Context, tab *sink.Tab, batch sink.Batch) (grid.View, error) {
	if w.journal == nil || len(batch.Changes) == 0 {
		return tab.Send(ctx, batch)
	}
	w.journal.Store(ctx, tab, w.journalist.Entry(batch.Plan))
	view, err := tab.Send(ctx, batch)
	switch {
	case err == nil:
		w.journalist.Applied()
	case !sink.IsUnsettled(err):
		w.journal.Retract(ctx)
	}
	return view, err
}
