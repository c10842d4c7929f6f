package sink

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// PageCells is about the most cells that one request should read.
const PageCells = 1 << 20

// Reading says what to read of a tab.
type Reading struct {
	Detail Detail
	Areas  []grid.Area
	// PageCells is how many cells of the grid one request covers, blank ones included; 0 for the usual number.
	PageCells int
}

// Detail is which parts of each cell a Reading is after.
type Detail uint8

const (
	// Entered is what a sync needs: what was entered, to tell formulas from values, notes and comments.
	Entered Detail = iota
	// Styled is that, with each cell's style, and whether it has a control.
	Styled
	// Formats is only the number formats, notes and comments.
	Formats
	// Values is only the plain values and the formulas, in an eighth of the bytes. See grid.Cell.MayBe.
	Values
	// Shown is what an import needs: what each cell displays.
	Shown
	// Annotated is that, with notes, links and chips.
	Annotated
)

const (
	formatFields = "userEnteredFormat(numberFormat,textFormat(link)),note"
	shownFields  = "userEnteredValue(formulaValue),effectiveValue,formattedValue,effectiveFormat(numberFormat)"
)

var cellFields = map[Detail]string{
	Entered:   "userEnteredValue,effectiveValue," + formatFields,
	Styled:    "userEnteredValue,effectiveValue,userEnteredFormat,note,dataValidation(condition(type))",
	Formats:   formatFields,
	Shown:     shownFields,
	Annotated: shownFields + ",note,hyperlink,textFormatRuns(format(link)),chipRuns(chip)",
}

func (d Detail) fields() string {
	return propertyFields + "," + tableFields + ",data(startRow,startColumn,rowData(values(" + cellFields[d] + ")))"
}

// isForWriting reports whether a read is one on which a sync's write may rest.
func (d Detail) isForWriting() bool { return d <= Formats }

// Read fails with ErrMoved if the tab has lost or gained columns since t last saw it. Reading for a write,
// it fails with ErrConcurrentWrite if a batch that t does not know of has applied. Plain values can show neither.
func (t *Tab) Read(ctx context.Context, reading Reading) (view grid.View, err error) {
	_, err = t.ReadPages(ctx, reading, func(page grid.View) { view = append(view, page...) })
	return view, err
}

// ReadPages is Read in as many requests as it takes, which it counts. One that is too much is retried smaller.
func (t *Tab) ReadPages(ctx context.Context, reading Reading, take func(grid.View)) (pages int, err error) {
	s := t.book.session
	for rest := reading.Areas; pages == 0 || len(rest) > 0; pages++ {
		err := s.retry(ctx, func() error {
			page, after := cutPage(rest, t.Size, min(cmp.Or(reading.PageCells, 2*PageCells), int(s.pageSize)))
			view, err := t.readPage(ctx, reading.Detail, page)
			switch {
			case err == nil:
				s.pageSize.grow()
				take(view)
				rest = after
			case IsTooMuch(err):
				s.pageSize.shrink(cellsIn(page, t.Size))
			}
			return err
		})
		if hasOutcome(err, invalid) {
			return 0, t.diagnose(ctx, err)
		}
		if err != nil {
			return 0, err
		}
	}
	return pages, nil
}

func (t *Tab) readPage(ctx context.Context, detail Detail, areas []grid.Area) (grid.View, error) {
	areas = within(areas, t.Size)
	if detail == Values {
		return t.book.readValues(ctx, t.ranges(areas), areas)
	}
	s := t.book.session
	var seen reply
	err := s.once(ctx, t.book.ID, s.client.reads, exchange{decode: seen.decode}, t.get(detail, areas))
	if detail.isForWriting() && !t.book.hidesComments && Status(err) == http.StatusForbidden {
		t.book.hidesComments = true // as from a viewer, who can make a dry run
		return t.readPage(ctx, detail, areas)
	}
	if err != nil {
		return nil, err
	}
	return t.take(&seen, areas)
}

// take returns the tab's part of a reply to a read.
func (t *Tab) take(seen *reply, areas []grid.Area) (grid.View, error) {
	sheet, found := seen.sheet(t.ID)
	switch {
	case !found || int(sheet.Properties.GridProperties.ColumnCount) != t.Size.Columns:
		return nil, ErrMoved
	case parseMetadata(t.ID, sheet.Metadata).sequence() > t.Sequence():
		return nil, ErrConcurrentWrite
	}
	t.observe(sheet)
	return withNotes(sheet.view(), seen.openComments(sheet), areas), nil
}

// get is the call that reads grid data. More areas than a URL holds go in the body, which takes the scope to write.
func (t *Tab) get(detail Detail, areas []grid.Area) sheetsCall {
	const maxInURL = 12
	fields, mode := t.book.fieldsFor(detail)
	return func(ctx context.Context, api *sheets.SpreadsheetsService) (err error) {
		if len(areas) <= maxInURL {
			call := api.Get(t.book.ID).Ranges(t.ranges(areas)...).CommentsViewMode(mode)
			_, err = call.Fields(fields).Context(ctx).Do()
			return err
		}
		request := &sheets.GetSpreadsheetByDataFilterRequest{CommentsViewMode: mode}
		for _, area := range areas {
			request.DataFilters = append(request.DataFilters, &sheets.DataFilter{GridRange: gridRange(t.ID, area)})
		}
		_, err = api.GetByDataFilter(t.book.ID, request).Fields(fields).Context(ctx).Do()
		return err
	}
}

// fieldsFor returns what a read asks for, and whether that includes comments.
func (b *Book) fieldsFor(detail Detail) (fields googleapi.Field, commentsMode string) {
	tab := detail.fields()
	if detail.isForWriting() {
		tab += "," + metadataFields
	}
	if !detail.isForWriting() || b.hidesComments {
		return googleapi.Field("sheets(" + tab + ")"), "COMMENTS_VIEW_MODE_OMITTED"
	}
	fields = googleapi.Field("sheets(" + tab + ",commentAnchors(anchorId,range)),comments(anchorId,status)")
	return fields, "COMMENTS_VIEW_MODE_INCLUDED"
}

// withNotes marks some cells as noted, as far as they lie in the areas of a view.
func withNotes(view grid.View, cells []grid.Address, areas []grid.Area) grid.View {
	for _, at := range cells {
		if slices.ContainsFunc(areas, func(area grid.Area) bool { return area.Contains(at) }) {
			view = view.WithNote(at)
		}
	}
	return view
}

func (b *Book) readValues(ctx context.Context, ranges []string, areas []grid.Area) (grid.View, error) {
	s := b.session
	var seen valuesReply
	get := func(ctx context.Context, api *sheets.SpreadsheetsService) error {
		call := api.Values.BatchGet(b.ID).Ranges(ranges...).ValueRenderOption("FORMULA")
		_, err := call.DateTimeRenderOption("SERIAL_NUMBER").Context(ctx).Do()
		return err
	}
	if err := s.once(ctx, b.ID, s.client.reads, exchange{decode: seen.decode}, get); err != nil {
		return nil, err
	}
	return seen.view(areas), nil
}

// FirstHidden returns the first of some rows that a person or a filter has hidden.
func (t *Tab) FirstHidden(ctx context.Context, rows grid.Area) (row int, found bool, err error) {
	const fields = "sheets(data(rowMetadata(hiddenByUser,hiddenByFilter)))"
	rows.Right = 1
	var seen *sheets.Spreadsheet
	err = t.book.session.read(ctx, t.book.ID, func(ctx context.Context, api *sheets.SpreadsheetsService) (err error) {
		seen, err = api.Get(t.book.ID).Ranges(t.ranges([]grid.Area{rows})...).Fields(fields).Context(ctx).Do()
		return err
	})
	switch {
	case hasOutcome(err, invalid):
		return 0, false, t.diagnose(ctx, err)
	case err != nil || len(seen.Sheets) == 0 || len(seen.Sheets[0].Data) == 0:
		return 0, false, err
	}
	i := slices.IndexFunc(seen.Sheets[0].Data[0].RowMetadata,
		func(row *sheets.DimensionProperties) bool { return row.HiddenByUser || row.HiddenByFilter })
	return rows.Top + i, i >= 0, nil
}

// diagnose returns ErrMoved if a change to the tab explains why a request was invalid, and else the refusal.
func (t *Tab) diagnose(ctx context.Context, refusal error) error {
	later, err := t.book.session.Open(ctx, t.book.ID)
	if err == nil && t.differs(later) {
		return ErrMoved
	}
	return refusal
}

// within drops the areas that start outside a grid: they are blank, and Google would refuse them.
// One cell stands in for none, which would mean the whole spreadsheet.
func within(areas []grid.Area, size grid.Size) (inside []grid.Area) {
	for _, area := range areas {
		if area.Within(size).Cells() > 0 {
			area.Right = min(area.Right, size.Columns)
			inside = append(inside, area)
		}
	}
	if inside == nil {
		return []grid.Area{grid.Address{}.Area()}
	}
	return inside
}

// ranges spells areas in A1 form.
func (t *Tab) ranges(areas []grid.Area) (ranges []string) {
	title := "'" + strings.ReplaceAll(t.Title, "'", "''") + "'!"
	for _, area := range areas {
		end := grid.ColumnName(area.Right - 1)
		if area.Bottom != grid.End {
			end += strconv.Itoa(area.Bottom)
		}
		ranges = append(ranges, title+area.Corner().String()+":"+end)
	}
	return ranges
}
