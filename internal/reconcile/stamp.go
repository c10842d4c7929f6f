package reconcile

import (
	"context"
	"fmt"
	"time"

	"sheetsync/mapping"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// Stamp is a cell that keeps the time of a sync's last good run.
type Stamp struct {
	Tab string // empty for the sync's own
	At  grid.Address
}

// Stamp writes the time now in a cell, and makes its tab if that is missing.
func (t *Target) Stamp(ctx context.Context, stamp Stamp) error {
	return t.untilStill(ctx, func() error {
		tab := t.stampTab(stamp)
		if tab == nil {
			tab = t.book.NewTab(stamp.Tab, grid.Size{Rows: stamp.At.Row + 100, Columns: stamp.At.Column + 10})
		}
		if err := tab.Stamp(ctx, stamp.At, mapping.TimeCell(time.Now(), t.Zone())); err != nil {
			return fmt.Errorf("the rows are in step, but the stamp could not be written: %w", err)
		}
		return nil
	})
}

func (t *Target) stampTab(stamp Stamp) *sink.Tab {
	if stamp.Tab != "" && !sink.SameTitle(stamp.Tab, t.Spec.Tab) {
		return t.book.ByTitle(stamp.Tab)
	}
	return t.tab
}
