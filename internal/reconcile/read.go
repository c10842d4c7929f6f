package reconcile

import (
	"cmp"
	"context"
	"slices"

	"sheetsync/mapping"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// smallTab is how many synced cells a tab has up to which one read of everything beats several reads of little.
const smallTab = 25_000

func (t *Target) isSmall(records *mapping.Records) bool {
	return t.tab.Size.Rows*records.Size().Columns <= cmp.Or(t.SmallTab, smallTab)
}

// readEnough reads as much of the tab as the sync is likely to need.
func (t *Target) readEnough(ctx context.Context, records *mapping.Records) (Content, error) {
	switch known := t.known; {
	case known.Snapshot != nil:
		t.known = Content{}
		return known, nil
	case t.isSmall(records) || t.tab.Missing:
		return t.readAll(ctx, records)
	case records.OnlyAdds():
		return t.readForAdding(ctx, records)
	case t.maySkim(records):
		return t.skim(ctx, records)
	default:
		return t.readAll(ctx, records)
	}
}

func (t *Target) readForAdding(ctx context.Context, records *mapping.Records) (Content, error) {
	// If the rows may not fit, the advice on blank columns needs all of the tab.
	if size := t.tab.Size; (size.Rows+records.Size().Rows)*size.Columns > t.Room().Cells() {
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
	if err := t.readOutline(ctx, top, outline, mapping.TopRows(records)); err != nil {
		return Content{}, err
	}
	if _, lacksDisplay := mapping.Undisplayed(records, t.holding(top)); lacksDisplay ||
		!outline.Suffices(records, t.holding(top)) {
		return t.readAll(ctx, records)
	}
	return Content{Snapshot: top, isWhole: true}, nil
}

// pages returns the reader of the whole tab.
func (t *Target) pages(records *mapping.Records, detail sink.Detail) Pages {
	// A tab made by hand has 26 columns, mostly blank, so the fields are the better guess at its width.
	width := min(t.tab.Size.Columns, max(records.Size().Columns, t.tab.Size.Columns/4))
	identifier := func(content *grid.Snapshot) []int { return mapping.KeyColumns(records, t.holding(content)) }
	pages := Pages{Tab: t.tab, Detail: detail, Rows: PageRows(width), Identifier: identifier}
	if detail == sink.Values || detail == sink.Formats {
		pages.Rows *= 2 // they are far lighter
	}
	return pages
}

func (t *Target) readAll(ctx context.Context, records *mapping.Records) (Content, error) {
	detail := sink.Entered
	if t.isSmall(records) {
		detail = sink.Styled // which saves a read, should there be rows to add
	}
	content, err := t.pages(records, detail).Read(ctx)
	if err != nil {
		return Content{}, err
	}
	before := t.Session.Reads
	err = t.readDisplays(ctx, records, content.Snapshot)
	content.isWhole = content.isWhole && t.Session.Reads == before
	return content, err
}

// readDisplays adds what cells display, where that could make them a header or an identifier. Few tabs need it.
func (t *Target) readDisplays(ctx context.Context, records *mapping.Records, content *grid.Snapshot) error {
	var read []grid.Area
	for {
		area, isNeeded := mapping.Undisplayed(records, t.holding(content))
		if !isNeeded || slices.Contains(read, area) {
			return nil
		}
		read = append(read, area)
		view, err := t.tab.Read(ctx,
			sink.Reading{Detail: sink.Shown, Areas: []grid.Area{area}, PageCells: sink.PageCells})
		if err != nil {
			return err
		}
		if !content.AddDisplays(view) {
			return sink.ErrMoved
		}
	}
}

// readStyles gives a plan's new rows the styles that the records share.
func (t *Target) readStyles(ctx context.Context, content Content, diff *mapping.Diff) error {
	samples := diff.Samples()
	if samples == nil || content.isStyled {
		diff.ShareStyles(content.Extras)
		return nil
	}
	view, err := t.tab.Read(ctx, sink.Reading{Detail: sink.Styled, Areas: samples})
	if err == nil && t.tab.Size != content.Size {
		return sink.ErrMoved
	}
	diff.ShareStyles(view.Extras())
	return err
}

// readTop reads the rows among which the header is looked for.
func (t *Target) readTop(ctx context.Context, records *mapping.Records) (*grid.Snapshot, error) {
	top := t.tab.Blank()
	err := t.readInto(ctx, top, nil, grid.WholeRows(0, mapping.TopRows(records)))
	top.Size, top.Properties = t.tab.Size, t.tab.Properties // which the read has brought up to date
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
