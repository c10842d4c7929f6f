package reconcile

import (
	"context"

	"sheetsync/mapping"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// Reading is the inputs of a tab at one moment.
type Reading struct {
	mapping.Typed
	Content *grid.Snapshot // as it was read
}

// ReadInputs reads what people have typed. A tab that is missing has nothing.
func (t *Target) ReadInputs(ctx context.Context) (reading Reading, err error) {
	err = t.untilStill(ctx, func() error {
		reading = Reading{mapping.Typed{Tab: &grid.Snapshot{}}, &grid.Snapshot{}}
		if t.Tab() == nil {
			return nil
		}
		content, err := readWhole(ctx, t.tab, sink.Annotated)
		if err != nil {
			return err
		}
		reading.Content = content.Snapshot
		reading.Typed, err = mapping.FindTyped(t.Spec, t.holding(content.Snapshot), t.Zone())
		return err
	})
	return reading, err
}
