package reconcile

import (
	"context"

	"sheetsync/mapping/scan"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// ReadShown reads a tab as sink.Shown, but that a large one may lack the displays of numbers under its first rows.
// It reports whether those have been read too. Up to smallCells, a tab is not large; 0 is the usual number.
func ReadShown(ctx context.Context, tab *sink.Tab, top, smallCells int) (_ *grid.Snapshot, isExact bool, _ error) {
	if smallCells == 0 {
		smallCells = sink.SharedCells
	}
	if tab.Size.Cells() > smallCells && tab.Size.Rows > top {
		content, err := readPlainTab(ctx, tab, top)
		if content != nil || err != nil {
			return content, false, err
		}
	}
	content, err := readWhole(ctx, tab, sink.Shown)
	return content.Snapshot, true, err
}

// readPlainTab returns nil if values and formats do not tell what the tab shows.
func readPlainTab(ctx context.Context, tab *sink.Tab, top int) (*grid.Snapshot, error) {
	r := shownReader{tab: tab, detail: sink.Shown, topRows: top}
	r.Columns = grid.Span(0, tab.Size.Columns)
	if err := r.readTop(ctx); err != nil || !r.IsPlain(r.top) {
		return nil, err
	}
	values, err := pagesOf(tab, sink.Values, r.top.Width()).Read(ctx)
	if err != nil {
		return nil, err
	}
	if isSettled, err := r.complete(ctx, values.Snapshot); err != nil || !isSettled {
		return nil, err
	}
	return values.Snapshot, nil
}

// shownReader adds to a tab's plain values what some of its columns show.
type shownReader struct {
	scan.Shown
	tab     *sink.Tab
	detail  sink.Detail // of what is in doubt
	topRows int
	top     *grid.Snapshot // those rows, in that detail
}

func (r *shownReader) readTop(ctx context.Context) error {
	view, err := r.tab.Read(ctx, sink.Reading{Detail: r.detail, Areas: []grid.Area{grid.WholeRows(0, r.topRows)}})
	r.top = r.tab.Blank()
	r.top.Merge(view)
	return err
}

// complete reports false if the tab's readings disagree, as they do after a sort, or over an array formula's results.
func (r *shownReader) complete(ctx context.Context, content *grid.Snapshot) (isSettled bool, _ error) {
	doubt := r.topRows
	if r.IsPlain(r.top) {
		formats := sink.Reading{Detail: sink.ShownFormats, Areas: grid.ColumnsFrom(r.topRows, r.Columns)}
		if !r.NeedsFormats(content, r.topRows) {
			formats.Detail = sink.Notes
		}
		if err := readPages(ctx, r.tab, formats, content.AddFormats).Err; err != nil {
			return false, err
		}
		doubt = r.FirstDoubt(content, r.topRows)
	}
	top := grid.View{{Rows: r.top.Rows, Extras: r.top.Extras}}
	if !scan.Settle(content, []grid.Area{grid.WholeRows(0, r.topRows)}, top) {
		return false, nil
	}
	if doubt >= len(content.Rows) {
		return true, nil
	}
	// Columns that come in several requests may be sorted in between, and the values may not show that.
	if (len(content.Rows)-doubt)*len(r.Columns) > sink.PageCells {
		return false, nil
	}
	rest := grid.ColumnsFrom(doubt, r.Columns)
	seen := readPages(ctx, r.tab, sink.Reading{Detail: r.detail, Areas: rest}, nil)
	return seen.Err == nil && seen.Pages == 1 && scan.Settle(content, rest, seen.View), seen.Err
}
