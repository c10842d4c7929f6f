package sink

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// stubSize is that of a tab which has been made ahead of its first batch, since a spreadsheet must have one.
var stubSize = grid.Size{Rows: 1, Columns: 1}

// IsMade reports whether a sync has made this very spreadsheet. Unlike Drive's properties, any credentials see that.
func (b *Book) IsMade() bool { return b.usedIDs[metadataID(b.ID)] }

// initialize gives a new spreadsheet its time zone, and a tab of the right name in place of its first.
// From a copy it takes the template's markers, claims and records of grants. A marker lets all this apply once.
func (b *Book) initialize(ctx context.Context, plan CreateOptions) error {
	once := metadataID(b.ID)
	if b.IsMade() {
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
	if copied := b.ByTitle(plan.Tab); plan.Template != "" && copied != nil {
		requests = append(requests, markAsCopy(b, copied.ID))
	}
	if plan.Template == "" && len(b.Tabs) == 1 {
		swap, err := replaceTab(ctx, b.Tabs[0], plan.Tab)
		if err != nil {
			return err
		}
		requests = append(requests, swap...)
	}
	return b.rewriteUntil(ctx, func(later *Book) bool { return later.usedIDs[once] }, requests...)
}

// replaceTab returns the requests that put a new tab in place of t, or none if someone has typed in it.
func replaceTab(ctx context.Context, t *Tab, title string) ([]*sheets.Request, error) {
	seen := t.book.Read(ctx, TabRead{Tab: t, Reading: Reading{Areas: []grid.Area{grid.WholeRows(0, grid.End)}}})[0]
	var content grid.Snapshot
	content.Merge(seen.View)
	if seen.Err != nil || slices.ContainsFunc(content.Rows, func(row grid.Row) bool { return row != grid.Row{} }) {
		return nil, seen.Err
	}
	stub := t.book.NewTab(title, stubSize)
	makeWay := updateTab(&sheets.SheetProperties{SheetId: t.ID, Title: fmt.Sprint(stub.ID)}, "title")
	return []*sheets.Request{makeWay, addTab(stub)[0], deleteTab(t)}, nil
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
