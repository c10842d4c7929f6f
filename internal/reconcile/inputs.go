package reconcile

import (
	"context"

	"sheetsync/mapping/inputs"
	"sheetsync/mapping/table"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// Inputs are what people had typed in a tab at one moment.
type Inputs struct {
	inputs.Typed
	Content *grid.Snapshot // as it was read
}

// ReadInputs reads what people have typed. A tab that is missing has nothing.
func ReadInputs(ctx context.Context, t *Target) (read Inputs, err error) {
	err = t.untilStill(ctx, func() error {
		read = Inputs{inputs.Typed{Tab: &grid.Snapshot{}}, &grid.Snapshot{}}
		if t.Tab() == nil {
			return nil
		}
		content, err := readWhole(ctx, t.tab, sink.Annotated)
		if err != nil {
			return err
		}
		options := table.Options{Adopt: t.Flags.Adopt, Store: t.Store}
		read.Typed, err = inputs.Find(t.Spec, t.tabIn(content.Snapshot), t.book.Zone, options)
		read.Content, read.Part = content.Snapshot, t.Origin.Part
		return err
	})
	return read, err
}
