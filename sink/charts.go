package sink

import (
	"encoding/json"
	"maps"
	"slices"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// chartRanges returns the ranges that a tab's charts show. Their specs are never written, since the API
// drops whatever it does not model.
func chartRanges(title string, charts []*sheets.EmbeddedChart) (ranges []NamedRange) {
	for _, chart := range charts {
		spec, _ := json.Marshal(chart.Spec) // it has just been decoded
		for _, source := range sourcesIn(spec) {
			ranges = append(ranges,
				NamedRange{Name: "a chart in " + grid.QuoteTitle(title), TabID: source.SheetId, Area: areaOf(source)})
		}
	}
	return ranges
}

// sourcesIn finds the ranges in a part of a chart's spec. Each kind of chart has them in other places.
func sourcesIn(part json.RawMessage) (sources []*sheets.GridRange) {
	var items []json.RawMessage
	var fields map[string]json.RawMessage
	if json.Unmarshal(part, &items) != nil && json.Unmarshal(part, &fields) != nil {
		return nil
	}
	if list, isSource := fields["sources"]; isSource && json.Unmarshal(list, &sources) == nil {
		return sources
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		items = append(items, fields[name])
	}
	for _, item := range items {
		sources = append(sources, sourcesIn(item)...)
	}
	return sources
}
