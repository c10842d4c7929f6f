package sink

import (
	"context"
	"net/url"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// FitTogether reports whether ReadTogether can take some tabs.
func FitTogether(tabs []*Tab) bool {
	const maxCells, longestURL, perRange = 300_000, 6000, 32
	cells, length := 0, 0
	for _, tab := range tabs {
		cells += tab.Size.Cells()
		length += perRange + len(url.QueryEscape(tab.Title))
	}
	return cells <= maxCells && length <= longestURL
}

// ReadTogether reads some whole tabs in one request, and tries only once.
// It leaves out a tab that has changed as Read would not accept.
func (b *Book) ReadTogether(ctx context.Context, tabs []*Tab, detail Detail) (map[*Tab]grid.View, error) {
	var ranges []string
	var areas []grid.Area
	for _, tab := range tabs {
		areas = append(areas, grid.Area{Bottom: grid.End, Right: tab.Size.Columns})
		ranges = append(ranges, tab.ranges(areas[len(areas)-1:])...)
	}
	views := map[*Tab]grid.View{}
	if detail == Values {
		view, err := b.readValues(ctx, ranges, areas)
		for i := range view {
			views[tabs[i]] = view[i : i+1]
		}
		return views, err
	}
	var seen reply
	fields, mode := b.fieldsFor(detail)
	get := func(ctx context.Context, api *sheets.SpreadsheetsService) error {
		_, err := api.Get(b.ID).Ranges(ranges...).CommentsViewMode(mode).Fields(fields).Context(ctx).Do()
		return err
	}
	if err := b.session.once(ctx, b.ID, b.session.client.reads, exchange{decode: seen.decode}, get); err != nil {
		return nil, err
	}
	for i, tab := range tabs {
		if view, err := tab.take(&seen, areas[i:i+1]); err == nil {
			views[tab] = view
		}
	}
	return views, nil
}
