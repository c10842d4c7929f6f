package job

import (
	"context"

	"sheetsync/mapping"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// smallTab is the size up to which one read of everything beats several reads of little.
const smallTab = 200_000

// read reads as much of the tab as the sync needs.
func (s *syncRun) read(ctx context.Context) (*grid.Snapshot, error) {
	// If the rows may not fit, the advice on blank columns needs all of the tab.
	fits := (s.tab.Size.Rows+s.records.Size().Rows)*s.tab.Size.Columns <= s.book.Room(s.tab)
	if !s.sync.Mode.OnlyAdds() || len(s.mishaps) > 0 || s.tab.Size.Cells() <= smallTab || !fits {
		return s.readAll(ctx)
	}
	tab, err := s.readTop(ctx)
	if err != nil {
		return nil, err
	}
	outline, enough := s.records.Outline(tab, s.claim())
	if !enough {
		return s.readAll(ctx)
	}
	return tab, s.readOutline(ctx, tab, outline)
}

// readTop reads the rows among which the header is looked for.
func (s *syncRun) readTop(ctx context.Context) (*grid.Snapshot, error) {
	view, err := s.tab.Look(ctx, grid.WholeRows(0, s.records.TopRows()))
	if err != nil {
		return nil, err
	}
	top := &grid.Snapshot{Size: s.tab.Size}
	top.Merge(view)
	return top, nil
}

func (s *syncRun) readAll(ctx context.Context) (tab *grid.Snapshot, err error) {
	// A tab made by hand has 26 columns, mostly blank, so the fields are the better guess at its width.
	width := min(s.tab.Size.Columns, max(s.records.Size().Columns, s.tab.Size.Columns/4))
	tab, s.verified, err = s.tab.Read(ctx, sink.PageRows(width), func(tab *grid.Snapshot) []int { return s.records.Keys(tab, s.claim()) })
	return tab, err
}

// readOutline reads the outline's columns, and then the rows at the end.
// Each read overlaps the one before, which shows that nothing moved between them.
func (s *syncRun) readOutline(ctx context.Context, tab *grid.Snapshot, outline mapping.Outline) error {
	columns := grid.ColumnCheck(outline.Columns, 0, grid.End).Area
	view, err := s.tab.Look(ctx, columns)
	if err != nil {
		return err
	}
	if !(grid.Checks{grid.ColumnCheck(outline.Columns, 0, s.records.TopRows())}).Pass(tab, view) {
		return sink.ErrMoved
	}
	tab.Merge(view)

	tail, header := outline.Tail(tab), grid.WholeRows(outline.Header, outline.Header+1)
	if view, err = s.tab.Look(ctx, header, grid.WholeRows(tail, grid.End)); err != nil {
		return err
	}
	s.verified = (grid.Checks{{Area: header}, grid.ColumnCheck(outline.Columns, tail, grid.End)}).Pass(tab, view)
	if !s.verified {
		return sink.ErrMoved
	}
	tab.Merge(view)
	return nil
}
