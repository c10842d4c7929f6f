package reconcile

import (
	"context"
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// pageCells is about the most cells that one read should ask for.
const pageCells = 1 << 20

// PageRows is how many rows of the given width make a page.
func PageRows(width int) int { return max(1, pageCells/max(1, width)) }

// Content is a tab as it was read.
type Content struct {
	*grid.Snapshot
	isWhole bool // the last request saw all that a first batch depends on
}

// Pages reads a whole tab, a page at a time, and makes sure that nothing moved between the pages.
type Pages struct {
	Tab    *sink.Tab
	Detail sink.Detail
	Rows   int // of one page
	// Identifier returns the columns of the rows' identifier. It may be nil, or find none.
	Identifier func(*grid.Snapshot) []int
}

// Read fails with sink.ErrMoved if it needed several requests, and the tab changed between them.
func (p Pages) Read(ctx context.Context) (Content, error) {
	if p.Tab.Missing {
		return Content{p.Tab.Blank(), true}, nil
	}
	view, pages, err := p.readDown(ctx, grid.WholeRows(0, grid.End), p.Rows)
	if err != nil {
		return Content{}, err
	}
	snapshot := p.Tab.Blank()
	snapshot.Merge(view)
	if pages == 1 {
		return Content{snapshot, true}, nil
	}
	if err := p.verifyRows(ctx, snapshot); err != nil {
		return Content{}, err
	}
	return Content{Snapshot: snapshot}, p.verifyColumns(ctx, snapshot)
}

// readDown reads an area from its top down.
func (p Pages) readDown(ctx context.Context, area grid.Area, pageRows int) (view grid.View, pages int, err error) {
	for page := area; page.Top != area.Bottom; page.Top = page.Bottom {
		page.Bottom = page.Top + pageRows
		if page.Bottom >= min(area.Bottom, p.Tab.Size.Rows) {
			page.Bottom = area.Bottom
		}
		seen, err := p.Tab.Read(ctx, sink.Reading{Detail: p.Detail, Areas: []grid.Area{page}})
		if err != nil {
			return nil, 0, err
		}
		view = append(view, seen...)
		pages++
	}
	return view, pages, nil
}

// verifyRows reads again the columns that tell the rows apart.
func (p Pages) verifyRows(ctx context.Context, snapshot *grid.Snapshot) error {
	var columns []int
	if p.Identifier != nil {
		columns = p.Identifier(snapshot)
	}
	isIdentified := columns != nil
	if !isIdentified {
		columns = tellingColumns(snapshot)
	}
	keys := columnCheck(columns, 0, grid.End)
	keys.strict = isIdentified
	return p.verify(ctx, keys, snapshot)
}

// verify makes a check that may take several pages.
func (p Pages) verify(ctx context.Context, keys check, snapshot *grid.Snapshot) error {
	view, _, err := p.readDown(ctx, keys.area, PageRows(keys.area.Right-keys.area.Left))
	if err == nil && !keys.pass(snapshot, view) {
		return sink.ErrMoved
	}
	return err
}

// verifyColumns reads again the widest row near the top, which is usually the header.
func (p Pages) verifyColumns(ctx context.Context, snapshot *grid.Snapshot) error {
	byWidth := func(a, b int) int { return snapshot.Row(a).Width() - snapshot.Row(b).Width() }
	widest := slices.MaxFunc(grid.Span(0, min(layout.HeaderRows, p.Rows)), byWidth)
	return checks{rowCheck(widest)}.verify(ctx, p.Tab, p.Detail, snapshot)
}

// tellingColumns returns columns, from the left, that tell the rows apart as well as all columns do.
func tellingColumns(tab *grid.Snapshot) []int {
	width := tab.Width()
	hashes := make([]uint64, len(tab.Rows))
	var cells []grid.Cell
	for i, row := range tab.Rows {
		cells = row.Cells(cells, width)
		for _, cell := range cells[:width] {
			hashes[i] = cell.Mix(hashes[i])
		}
	}
	all := countDistinct(hashes)

	clear(hashes)
	columns := []int{0}
	for column, told := 0, 0; column < width && told < all; column++ {
		for i, row := range tab.Rows {
			hashes[i] = row.At(column).Mix(hashes[i])
		}
		now := countDistinct(hashes)
		if now > told && column > 0 {
			columns = append(columns, column)
		}
		told = now
	}
	return columns
}

func countDistinct(hashes []uint64) int {
	return len(slices.Compact(slices.Sorted(slices.Values(hashes))))
}
