package reconcile

import (
	"context"
	"fmt"
	"time"

	"sheetsync/mapping"
	"sheetsync/mapping/problem"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// Stamp is a cell that keeps the time of a sync's last good run.
type Stamp struct {
	Tab string // empty for the sync's own
	At  grid.Address
}

// Stamp writes the time now in a cell, and makes its tab if that is missing.
func (t *Target) Stamp(ctx context.Context, stamp Stamp) (problems problem.List, err error) {
	err = t.untilStill(ctx, func() error {
		tab := t.stampTab(stamp)
		if tab == nil {
			tab = t.book.NewTab(stamp.Tab, grid.Size{Rows: stamp.At.Row + 100, Columns: stamp.At.Column + 10})
		}
		old, err := readCell(ctx, tab, stamp.At)
		if err != nil {
			return err
		}
		cell, mayWrite := mapping.StampOver(old, time.Now().In(t.Zone()))
		if !mayWrite {
			problems.Add(problem.StampTaken(stamp.At, old))
			return nil
		}
		return tab.Stamp(ctx, stamp.At, cell)
	})
	if err != nil {
		return nil, fmt.Errorf("the rows are in step, but the stamp could not be written: %w", err)
	}
	return problems, nil
}

func readCell(ctx context.Context, tab *sink.Tab, at grid.Address) (grid.Cell, error) {
	if tab.Missing {
		return grid.Cell{}, nil
	}
	view, err := tab.Read(ctx, sink.Reading{Areas: []grid.Area{at.Area()}})
	return view.Cells(at.Row, nil, at.Column+1)[at.Column], err
}

func (t *Target) stampTab(stamp Stamp) *sink.Tab {
	if stamp.Tab != "" && !sink.SameTitle(stamp.Tab, t.Spec.Tab) {
		return t.book.ByTitle(stamp.Tab)
	}
	return t.tab
}
