package reconcile

import (
	"cmp"
	"context"
	"errors"

	"sheetsync/mapping/inputs"
	"sheetsync/mapping/problem"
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
		read.Typed, err = inputs.Find(t.Spec, t.tabIn(content.Snapshot), t.book.Zone, options, t.Flags.Force)
		read.Content, read.Part = content.Snapshot, t.Origin.Part
		if errors.Is(err, problem.IdentifiersSorted(problem.Sample{})) {
			return cmp.Or(checkUnwritten(ctx, t), err)
		}
		return err
	})
	return read, err
}

// checkUnwritten fails if a batch has changed a tab since it was opened, so that its claim is not that of its cells.
func checkUnwritten(ctx context.Context, t *Target) error {
	sequence := t.tab.Sequence()
	if err := t.Open(ctx); err != nil || t.Tab() != nil && !t.tab.WrittenSince(sequence) {
		return err
	}
	return sink.ErrConcurrentWrite
}
