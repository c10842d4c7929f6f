package sink

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// Drive makes a spreadsheet in this zone, with one tab of this size.
const freshZone = "Etc/GMT"

var freshSize = grid.Size{Rows: 1000, Columns: 26}

// stubSize is that of a tab which has been made ahead of its first batch, since a spreadsheet must have one.
var stubSize = grid.Size{Rows: 1, Columns: 1}

// Furnish gives a spreadsheet that is still as Drive made it a time zone, and a tab of the given name
// in place of its first. It returns the spreadsheet as it then is. Any other it leaves alone.
func (b *Book) Furnish(ctx context.Context, zone *time.Location, title string) (*Book, error) {
	if isFresh, err := b.isFresh(ctx); err != nil || !isFresh {
		return b, err
	}
	// A late copy of this, or a rival's, finds the first tab gone, and is refused.
	spare, stub := b.Tabs[0], b.NewTab(title, stubSize)
	settings := &sheets.SpreadsheetProperties{TimeZone: zoneName(zone)}
	rename := &sheets.SheetProperties{Title: fmt.Sprint(stub.ID)} // since it may have the name that is wanted
	rename.ForceSendFields = []string{"SheetId"}
	err := b.rewrite(ctx,
		&sheets.Request{UpdateSpreadsheetProperties: &sheets.UpdateSpreadsheetPropertiesRequest{
			Properties: settings, Fields: "timeZone",
		}},
		&sheets.Request{UpdateSheetProperties: &sheets.UpdateSheetPropertiesRequest{Properties: rename,
			Fields: "title"}},
		stub.create()[0],
		&sheets.Request{DeleteSheet: &sheets.DeleteSheetRequest{SheetId: spare.ID,
			ForceSendFields: []string{"SheetId"}}})
	later, openErr := b.session.Open(ctx, b.ID)
	if err != nil && (openErr != nil || later.ByID(spare.ID) != nil) {
		return nil, err
	}
	return later, openErr
}

// zoneName is the reverse of parseZone.
func zoneName(zone *time.Location) string {
	switch zone {
	case time.UTC:
		return freshZone
	case time.Local:
		return time.Now().Format("GMT-07:00")
	default:
		return zone.String()
	}
}

// isFresh also knows a spreadsheet whose maker was killed before it could furnish it.
func (b *Book) isFresh(ctx context.Context) (bool, error) {
	isNew := b.ID == b.session.made || b.Zone.String() == freshZone
	if !isNew || len(b.Tabs) != 1 || len(b.usedIDs) > 0 || b.Tabs[0].ID != 0 || b.Tabs[0].Size != freshSize {
		return false, nil
	}
	view, err := b.Tabs[0].Read(ctx, Reading{Detail: Styled, Areas: []grid.Area{grid.WholeRows(0, grid.End)}})
	var content grid.Snapshot
	content.Merge(view)
	return content.Width() == 0 && len(content.Extras) == 0, err
}

// CheckAccess fails unless the account may edit the spreadsheet. It deletes metadata that is not there.
func (b *Book) CheckAccess(ctx context.Context) error {
	unused := newID()
	for b.usedIDs[unused] {
		unused = newID()
	}
	return b.rewrite(ctx, forget(unused))
}

func newID() int64 { return 1 + rand.Int64N(math.MaxInt32) }

func (b *Book) rewrite(ctx context.Context, requests ...*sheets.Request) error {
	body, err := sheets.BatchUpdateSpreadsheetRequest{Requests: requests}.MarshalJSON()
	if err != nil {
		return err
	}
	return b.session.rewrite(ctx, b.ID, body)
}
