package sink

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// A sync needs what was entered, to tell formulas from values; an import needs what is shown.
const (
	enteredFields = "data(startRow,startColumn,rowData(values(userEnteredValue,effectiveValue,userEnteredFormat(numberFormat),note)))"
	shownFields   = "data(startRow,startColumn,rowData(values(userEnteredValue(formulaValue),effectiveValue,formattedValue,effectiveFormat(numberFormat))))"
)

// Look reads some areas of the tab in one request. For a session that writes, it
// fails with ErrRival if a batch that t does not know of has applied.
func (t *Tab) Look(ctx context.Context, areas ...grid.Area) (grid.View, error) {
	s := t.book.session
	isImport, fields := s.scope == ReadSheets, metadataFields+","+enteredFields
	if isImport {
		fields = shownFields
	}
	var seen reply
	err := s.read(ctx, exchange{decode: seen.decode}, func(ctx context.Context, api *sheets.SpreadsheetsService) error {
		_, err := api.Get(t.book.ID).Ranges(t.ranges(areas, t.Size)...).
			Fields(googleapi.Field("sheets(" + propertyFields + "," + fields + ")")).Context(ctx).Do()
		return err
	})
	if hasFate(err, invalid) {
		return nil, t.blame(ctx, err)
	}
	if err != nil {
		return nil, err
	}
	sheet, ok := seen.sheet(t.ID)
	switch {
	case !ok || int(sheet.Properties.GridProperties.ColumnCount) != t.Size.Columns:
		return nil, ErrMoved
	case !isImport && parseMetadata(t.ID, sheet.Metadata).sequence() > t.Sequence():
		return nil, ErrRival
	}
	t.update(sheet.Properties)
	return sheet.view(), nil
}

// blame returns ErrMoved if a change to the tab explains why a request was invalid, and else the refusal.
func (t *Tab) blame(ctx context.Context, refusal error) error {
	later, err := t.book.session.Open(ctx, t.book.ID)
	if err == nil && t.differs(later) {
		return ErrMoved
	}
	return refusal
}

// ranges spells areas in A1 form. One that starts outside the grid is blank, and Google would refuse it.
func (t *Tab) ranges(areas []grid.Area, size grid.Size) []string {
	title := "'" + strings.ReplaceAll(t.Title, "'", "''") + "'!"
	var ranges []string
	for _, area := range areas {
		if area.Within(size).Cells() == 0 {
			continue
		}
		bottom := ""
		if area.Bottom != grid.End {
			bottom = fmt.Sprint(area.Bottom)
		}
		ranges = append(ranges, title+grid.Address{Row: area.Top, Column: area.Left}.String()+":"+grid.ColumnName(min(area.Right, size.Columns)-1)+bottom)
	}
	if ranges == nil {
		return []string{title + "A1"} // no range at all would mean the whole spreadsheet
	}
	return ranges
}

// Pages reads an area that runs to the bottom of the tab, at most pageRows rows a request.
func (t *Tab) Pages(ctx context.Context, area grid.Area, pageRows int) (view grid.View, pages int, err error) {
	for page := area; ; page.Top = page.Bottom {
		page.Bottom = page.Top + pageRows
		if page.Bottom >= t.Size.Rows {
			page.Bottom = grid.End
		}
		seen, err := t.Look(ctx, page)
		if err != nil {
			return nil, 0, err
		}
		view, pages = append(view, seen...), pages+1
		if page.Bottom == grid.End {
			return view, pages, nil
		}
	}
}

// PageRows is how many rows of the given width make a page.
func PageRows(width int) int { return max(1, grid.PageCells/max(1, width)) }

// Read reads the whole tab, and reports whether one request did it. After several, it reads the
// rows' keys and one whole row again, and fails with ErrMoved unless they show that nothing moved in between.
// If keys gives none, it uses columns that tell the rows apart.
func (t *Tab) Read(ctx context.Context, pageRows int, keys func(*grid.Snapshot) []int) (snapshot *grid.Snapshot, atOnce bool, err error) {
	if t.Missing {
		return &grid.Snapshot{Size: t.Size}, true, nil
	}
	view, pages, err := t.Pages(ctx, grid.WholeRows(0, grid.End), pageRows)
	if err != nil {
		return nil, false, err
	}
	snapshot = &grid.Snapshot{Size: t.Size}
	snapshot.Merge(view)
	if pages == 1 {
		return snapshot, true, nil
	}

	columns := keys(snapshot)
	identified := columns != nil
	if !identified {
		columns = snapshot.Witnesses()
	}
	roll := grid.ColumnCheck(columns, 0, grid.End)
	roll.Strict = identified
	if view, _, err = t.Pages(ctx, roll.Area, PageRows(roll.Area.Right-roll.Area.Left)); err != nil {
		return nil, false, err
	}
	if !(grid.Checks{roll}).Pass(snapshot, view) {
		return nil, false, ErrMoved
	}
	// The widest row near the top, which is usually the header, shows whether columns have moved.
	widest := slices.MaxFunc(grid.Span(0, min(grid.HeaderRows, pageRows)), func(a, b int) int { return snapshot.Row(a).Width() - snapshot.Row(b).Width() })
	return snapshot, false, t.Verify(ctx, snapshot, grid.Checks{{Area: grid.WholeRows(widest, widest+1)}})
}

// Verify fails with ErrMoved unless the live tab passes the checks.
func (t *Tab) Verify(ctx context.Context, want *grid.Snapshot, checks grid.Checks) error {
	view, err := t.Look(ctx, checks.Areas()...)
	if err == nil && !checks.Pass(want, view) {
		return ErrMoved
	}
	return err
}
