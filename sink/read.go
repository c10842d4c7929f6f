package sink

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// TabRead is a reading of one tab.
type TabRead struct {
	Tab *Tab
	Reading
	OnPage func(grid.View) // if set, it takes each page in place of the result's view
}

// Seen is what came of a TabRead.
//
// Err is ErrMoved if the tab has lost or gained columns since it was last seen. In a read for a write, it is
// ErrConcurrentWrite if a batch has applied that the Tab does not know of. Plain values can show neither.
type Seen struct {
	View  grid.View
	Pages int // the requests that it took
	Err   error
}

// Read reads some of the spreadsheet's tabs. Small readings share a request, and a large one takes several.
func (b *Book) Read(ctx context.Context, reads ...TabRead) (seen []Seen) {
	for len(reads) > 0 {
		count := countSharing(reads)
		if count > 1 {
			// A shared request is tried once. Whatever went wrong, the tab's own request meets again and explains.
			if pages, err := fetch(ctx, b, reads[:count]); err == nil {
				seen, reads = append(seen, pages...), reads[count:]
				continue
			}
		}
		for _, read := range reads[:count] {
			seen = append(seen, readPages(ctx, b, read))
		}
		reads = reads[count:]
	}
	return seen
}

// SharedCells is the most cells that a request for several tabs reads.
const SharedCells = 300_000

// maxAreasInURL is how many areas of a tab a URL names. More go in the body, which takes the scope to write.
const maxAreasInURL = 12

// countSharing returns how many of the first readings fit one request. That is at least one.
func countSharing(reads []TabRead) int {
	const longestURL, perRange = 6000, 32
	cells, length, most := 0, 0, SharedCells
	if reads[0].Detail == Formulas {
		most = 2 * PageCells // nearly all of which take three bytes
	}
	for i, read := range reads {
		cells += cellsIn(read.Areas, read.Tab.Size)
		length += len(read.Areas) * (perRange + len(url.QueryEscape(read.Tab.Title)))
		isRepeated := slices.ContainsFunc(reads[:i], func(other TabRead) bool { return other.Tab.ID == read.Tab.ID })
		isTooMuch := cells > most || length > longestURL || len(read.Areas) > maxAreasInURL
		if isTooMuch || isRepeated || read.Detail != reads[0].Detail {
			return max(1, i)
		}
	}
	return len(reads)
}

// readPages reads one tab in as many requests as it takes. A page that is too much is retried smaller.
func readPages(ctx context.Context, b *Book, read TabRead) (seen Seen) {
	s, size := b.session, &read.Tab.Size
	for rest := read.Areas; seen.Pages == 0 || len(rest) > 0; seen.Pages++ {
		err := s.retry(ctx, func() error {
			var after []grid.Area
			read.Areas, after = cutPage(rest, *size, min(cmp.Or(read.PageCells, 2*PageCells), int(s.pageSize)))
			pages, err := fetch(ctx, b, []TabRead{read})
			if IsTooMuch(err) {
				s.pageSize.shrink(cellsIn(read.Areas, *size))
			}
			if err != nil {
				return err
			}
			s.pageSize.grow()
			seen.View, rest = append(seen.View, pages[0].View...), after
			return pages[0].Err
		})
		if hasOutcome(err, invalid) {
			err = diagnose(ctx, read.Tab, err)
		}
		if err != nil {
			return Seen{Err: err}
		}
	}
	return seen
}

// fetch makes one request for some readings, which have one detail.
func fetch(ctx context.Context, b *Book, reads []TabRead) (pages []Seen, err error) {
	reads = slices.Clone(reads)
	var ranges []string
	for i, read := range reads {
		reads[i].Areas = within(read.Areas, read.Tab.Size)
		ranges = append(ranges, a1Ranges(read.Tab, reads[i].Areas)...)
	}
	if reads[0].Detail == Values {
		pages, err = fetchValues(ctx, b, reads, ranges)
	} else {
		pages, err = fetchGridData(ctx, b, reads, ranges)
	}
	for i, page := range pages {
		if take := reads[i].OnPage; take != nil && page.Err == nil {
			take(page.View)
			pages[i].View = nil
		}
	}
	return pages, err
}

func fetchValues(ctx context.Context, b *Book, reads []TabRead, ranges []string) (pages []Seen, err error) {
	var answer valuesReply
	get := func(ctx context.Context, api *sheets.SpreadsheetsService) error {
		call := api.Values.BatchGet(b.ID).Ranges(ranges...).ValueRenderOption("FORMULA")
		_, err := call.DateTimeRenderOption("SERIAL_NUMBER").Context(ctx).Do()
		return err
	}
	if err := b.session.once(ctx, b.ID, b.session.client.reads, exchange{decode: answer.decode}, get); err != nil {
		return nil, err
	}
	for _, read := range reads {
		pages = append(pages, Seen{View: answer.next(read.Areas), Pages: 1})
	}
	return pages, nil
}

func fetchGridData(ctx context.Context, b *Book, reads []TabRead, ranges []string) (pages []Seen, err error) {
	var answer reply
	first := reads[0]
	fields, mode := b.fieldsFor(first.Detail)
	get := func(ctx context.Context, api *sheets.SpreadsheetsService) (err error) {
		if len(first.Areas) <= maxAreasInURL {
			_, err = api.Get(b.ID).Ranges(ranges...).CommentsViewMode(mode).Fields(fields).Context(ctx).Do()
			return err
		}
		request := &sheets.GetSpreadsheetByDataFilterRequest{CommentsViewMode: mode}
		for _, area := range first.Areas {
			filter := &sheets.DataFilter{GridRange: gridRange(first.Tab.ID, area)}
			request.DataFilters = append(request.DataFilters, filter)
		}
		_, err = api.GetByDataFilter(b.ID, request).Fields(fields).Context(ctx).Do()
		return err
	}
	err = b.session.once(ctx, b.ID, b.session.client.reads, exchange{decode: answer.decode}, get)
	if first.Detail.isForWriting() && !b.hidesComments && Status(err) == http.StatusForbidden {
		b.hidesComments = true // as from a viewer, who can make a dry run
		return fetchGridData(ctx, b, reads, ranges)
	}
	if err != nil {
		return nil, err
	}
	for _, read := range reads {
		view, err := partOf(&answer, read)
		pages = append(pages, Seen{view, 1, err})
	}
	return pages, nil
}

// partOf returns one tab's part of a reply, and brings the tab's properties up to date.
func partOf(answer *reply, read TabRead) (grid.View, error) {
	t := read.Tab
	sheet, found := answer.sheet(t.ID)
	switch {
	case !found || int(sheet.Properties.GridProperties.ColumnCount) != t.Size.Columns:
		return nil, ErrMoved
	case read.IsFirst && read.Detail.isForWriting():
		takeMetadata(t, sheet.Metadata)
	case sequenceOf(markersIn(t.ID, sheet.Metadata)) > t.Sequence():
		return nil, ErrConcurrentWrite
	}
	t.observe(sheet)
	return withNotes(sheet.view(), answer.openComments(sheet), read.Areas), nil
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

// FirstHidden returns the first of some of a tab's rows that a person or a filter has hidden.
func (b *Book) FirstHidden(ctx context.Context, t *Tab, rows grid.Area) (row int, found bool, err error) {
	const fields = "sheets(data(rowMetadata(hiddenByUser,hiddenByFilter)))"
	rows.Right = 1
	var seen *sheets.Spreadsheet
	err = b.session.read(ctx, b.ID, func(ctx context.Context, api *sheets.SpreadsheetsService) (err error) {
		seen, err = api.Get(b.ID).Ranges(a1Ranges(t, []grid.Area{rows})...).Fields(fields).Context(ctx).Do()
		return err
	})
	switch {
	case hasOutcome(err, invalid):
		return 0, false, diagnose(ctx, t, err)
	case err != nil || len(seen.Sheets) == 0 || len(seen.Sheets[0].Data) == 0:
		return 0, false, err
	}
	i := slices.IndexFunc(seen.Sheets[0].Data[0].RowMetadata,
		func(row *sheets.DimensionProperties) bool { return row.HiddenByUser || row.HiddenByFilter })
	return rows.Top + i, i >= 0, nil
}

// diagnose returns ErrMoved if a change to the tab explains why a request was invalid, and else the refusal.
func diagnose(ctx context.Context, t *Tab, refusal error) error {
	later, err := t.book.session.Open(ctx, t.book.ID)
	if err == nil && t.differs(later) {
		return ErrMoved
	}
	return refusal
}
