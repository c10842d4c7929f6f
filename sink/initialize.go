package sink

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// stubSize is that of a tab which has been made ahead of its first batch, since a spreadsheet must have one.
var stubSize = grid.Size{Rows: 1, Columns: 1}

// initialize gives a new spreadsheet its time zone, and a tab of the right name in place of its first.
// From a copy it takes the template's markers, claims and records of grants. A marker lets all this apply once.
func (b *Book) initialize(ctx context.Context, plan CreateOptions) error {
	once := metadataID(b.ID)
	if b.usedIDs[once] {
		return nil
	}
	requests := []*sheets.Request{storeInBook(once, initializedKey, b.ID)}
	for _, id := range b.ownIDs {
		requests = append(requests, deleteMetadata(id))
	}
	if plan.Zone != nil {
		setZone := &sheets.UpdateSpreadsheetPropertiesRequest{
			Properties: &sheets.SpreadsheetProperties{TimeZone: zoneName(plan.Zone)}, Fields: "timeZone",
		}
		requests = append(requests, &sheets.Request{UpdateSpreadsheetProperties: setZone})
	}
	if plan.Template == "" && len(b.Tabs) == 1 {
		swap, err := b.Tabs[0].replace(ctx, plan.Tab)
		if err != nil {
			return err
		}
		requests = append(requests, swap...)
	}
	return b.rewriteUntil(ctx, func(later *Book) bool { return later.usedIDs[once] }, requests...)
}

// replace returns the requests that put a new tab in place of t, or none if someone has typed in it.
func (t *Tab) replace(ctx context.Context, title string) ([]*sheets.Request, error) {
	view, err := t.Read(ctx, Reading{Areas: []grid.Area{grid.WholeRows(0, grid.End)}})
	var content grid.Snapshot
	content.Merge(view)
	if err != nil || slices.ContainsFunc(content.Rows, func(row grid.Row) bool { return row != grid.Row{} }) {
		return nil, err
	}
	stub := t.book.NewTab(title, stubSize)
	makeWay := updateTab(&sheets.SheetProperties{SheetId: t.ID, Title: fmt.Sprint(stub.ID)}, "title")
	return []*sheets.Request{makeWay, stub.create()[0], t.deletion()}, nil
}

func updateTab(properties *sheets.SheetProperties, fields string) *sheets.Request {
	properties.ForceSendFields = []string{"SheetId"}
	return &sheets.Request{UpdateSheetProperties: &sheets.UpdateSheetPropertiesRequest{Properties: properties,
		Fields: fields}}
}

// zoneName is the reverse of parseZone.
func zoneName(zone *time.Location) string {
	switch zone {
	case time.UTC:
		return "Etc/GMT"
	case time.Local:
		return time.Now().Format("GMT-07:00")
	default:
		return zone.String()
	}
}

// Duplicate copies the tab under another name, as the spreadsheet's last.
// The copy's first batch prunes the markers that came along.
func (t *Tab) Duplicate(ctx context.Context, title string) error {
	id := newID()
	duplicate := &sheets.DuplicateSheetRequest{
		SourceSheetId: t.ID, NewSheetId: id, NewSheetName: strings.TrimSpace(title),
		InsertSheetIndex: int64(len(t.book.Tabs)), ForceSendFields: []string{"SourceSheetId"},
	}
	return t.book.rewriteUntil(ctx, func(later *Book) bool { return later.ByTitle(title) != nil },
		&sheets.Request{DuplicateSheet: duplicate}, updateTab(&sheets.SheetProperties{SheetId: id}, "hidden"))
}

// Delete deletes the tab, unless a batch has changed it that t does not know of.
func (t *Tab) Delete(ctx context.Context) error {
	isGone := func(later *Book) bool { return later.ByID(t.ID) == nil }
	return t.book.rewriteUntil(ctx, isGone, t.mark(t.nextMarker()), t.deletion())
}

func (t *Tab) deletion() *sheets.Request {
	return &sheets.Request{DeleteSheet: &sheets.DeleteSheetRequest{SheetId: t.ID, ForceSendFields: []string{"SheetId"}}}
}

// CheckAccess fails unless the account may edit the spreadsheet. It deletes metadata that is not there.
func (b *Book) CheckAccess(ctx context.Context) error {
	return b.rewrite(ctx, deleteMetadata(b.unusedID()))
}

func (b *Book) unusedID() int64 {
	id := newID()
	for b.usedIDs[id] {
		id = newID()
	}
	return id
}

func newID() int64 { return 1 + rand.Int64N(math.MaxInt32) }

func (b *Book) rewrite(ctx context.Context, requests ...*sheets.Request) error {
	body, err := sheets.BatchUpdateSpreadsheetRequest{Requests: requests}.MarshalJSON()
	if err != nil {
		return err
	}
	return b.session.rewrite(ctx, b.ID, body)
}

// rewriteUntil sends requests that Google refuses a second time. Being refused is no failure if the work is done.
func (b *Book) rewriteUntil(ctx context.Context, isDone func(later *Book) bool, requests ...*sheets.Request) error {
	err := b.rewrite(ctx, requests...)
	if !hasOutcome(err, invalid) {
		return err
	}
	if later, openErr := b.session.Open(ctx, b.ID); openErr != nil || isDone(later) {
		return openErr
	}
	return err
}
