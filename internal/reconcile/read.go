package reconcile

import (
	"context"

	"sheetsync/mapping"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// smallTab is the size up to which one read of everything beats several reads of little.
const smallTab = 200_000

// readEnough reads as much of the tab as the sync needs.
func (t *Target) readEnough(ctx context.Context, records *mapping.Records) (Content, error) {
	size := t.tab.Size
	// If the rows may not fit, the advice on blank columns needs all of the tab.
	mayOverflow := (size.Rows+records.Size().Rows)*size.Columns > t.Room().Cells()
	if t.Spec.Mode.Updates || size.Cells() <= smallTab || mayOverflow {
		return t.readAll(ctx, records)
	}
	top, err := t.readTop(ctx, records)
	if err != nil {
		return Content{}, err
	}
	outline, isEnough := mapping.NewOutline(records, t.holding(top))
	if !isEnough {
		return t.readAll(ctx, records)
	}
	return Content{top, true}, t.readOutline(ctx, top, outline, mapping.TopRows(records))
}

func (t *Target) readAll(ctx context.Context, records *mapping.Records) (Content, error) {
	// A tab made by hand has 26 columns, mostly blank, so the fields are the better guess at its width.
	width := min(t.tab.Size.Columns, max(records.Size().Columns, t.tab.Size.Columns/4))
	identifier := func(content *grid.Snapshot) []int { return mapping.KeyColumns(records, t.holding(content)) }
	return Pages{Tab: t.tab, Rows: PageRows(width), Identifier: identifier}.Read(ctx)
}

// readTop reads the rows among which the header is looked for.
func (t *Target) readTop(ctx context.Context, records *mapping.Records) (*grid.Snapshot, error) {
	top := &grid.Snapshot{}
	err := t.readInto(ctx, top, nil, grid.WholeRows(0, mapping.TopRows(records)))
	top.Size = t.tab.Size
	return top, err
}

// readOutline reads the outline's columns, and then the rows at the end.
// Each read overlaps the one before, which shows that nothing moved between them.
func (t *Target) readOutline(ctx context.Context, content *grid.Snapshot, outline mapping.Outline, topRows int) error {
	overlap := checks{columnCheck(outline.Columns, 0, topRows)}
	if err := t.readInto(ctx, content, overlap, columnCheck(outline.Columns, 0, grid.End).area); err != nil {
		return err
	}
	header := rowCheck(outline.Header)
	tail := outline.Tail(content)
	overlap = checks{header, columnCheck(outline.Columns, tail, grid.End)}
	return t.readInto(ctx, content, overlap, header.area, grid.WholeRows(tail, grid.End))
}

// readInto adds areas to what is known of the tab, if the overlap with that is unchanged.
func (t *Target) readInto(ctx context.Context, content *grid.Snapshot, overlap checks, areas ...grid.Area) error {
	view, err := t.tab.Read(ctx, sink.Reading{Areas: areas})
	if err != nil {
		return err
	}
	if !overlap.pass(content, view) {
		return sink.ErrMoved
	}
	content.Merge(view)
	return nil
}
