package reconcile

import (
	"context"
	"slices"

	"sheetsync/mapping"
	"sheetsync/mapping/layout"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// PageRows is how many rows of the given width make a page.
func PageRows(width int) int { return max(1, sink.PageCells/max(1, width)) }

// Content is a tab as it was read.
type Content struct {
	*grid.Snapshot
	isWhole  bool          // the last request saw all that a first batch depends on
	isStyled bool          // it has the styles of the cells
	skim     *mapping.Skim // nil unless most of it was read as plain values
}

// Pages reads a whole tab, a page at a time, and makes sure that nothing moved between the pages.
type Pages struct {
	Tab    *sink.Tab
	Detail sink.Detail
	Rows   int // of one page, unless Google finds that too much

	// The rest is optional.
	Identifier func(*grid.Snapshot) []int // returns the columns of the rows' identifier, or none
	AfterPage  func(*grid.Snapshot)       // is shown what has been read so far
}

// readWhole reads a tab in pages of the usual size.
func readWhole(ctx context.Context, tab *sink.Tab, detail sink.Detail) (Content, error) {
	return Pages{Tab: tab, Detail: detail, Rows: PageRows(tab.Size.Columns)}.Read(ctx)
}

// Read fails with sink.ErrMoved if it needed several requests, and the tab changed between them.
func (p Pages) Read(ctx context.Context) (Content, error) {
	snapshot := p.Tab.Blank()
	if p.Tab.Missing {
		return Content{Snapshot: snapshot, isWhole: true}, nil
	}
	pages, err := p.Tab.ReadPages(ctx, p.reading(), func(page grid.View) {
		snapshot.Merge(page)
		snapshot.Size, snapshot.Properties = p.Tab.Size, p.Tab.Properties // which the read has brought up to date
		if p.AfterPage != nil {
			p.AfterPage(snapshot)
		}
	})
	content := Content{Snapshot: snapshot, isWhole: pages == 1, isStyled: p.Detail == sink.Styled}
	if err != nil || pages == 1 {
		return content, err
	}
	return content, checks{p.rowsCheck(snapshot), p.columnsCheck(snapshot)}.read(ctx, p.Tab, p.Detail, snapshot)
}

func (p Pages) reading() sink.Reading {
	all := []grid.Area{grid.WholeRows(0, grid.End)}
	return sink.Reading{Detail: p.Detail, Areas: all, PageCells: p.Rows * p.Tab.Size.Columns}
}

// rowsCheck is of the columns that tell the rows apart.
func (p Pages) rowsCheck(snapshot *grid.Snapshot) check {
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
	return keys
}

// columnsCheck is of the widest row near the top, which is usually the header.
func (p Pages) columnsCheck(snapshot *grid.Snapshot) check {
	byWidth := func(a, b int) int { return snapshot.Row(a).Width() - snapshot.Row(b).Width() }
	return rowCheck(slices.MaxFunc(grid.Span(0, min(layout.HeaderRows, p.Rows)), byWidth))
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
