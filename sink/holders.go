package sink

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// A spreadsheet is opened with the holders' ranges alone. Their other settings are read just before they are written.
const (
	namedRangeFields = "namedRanges(namedRangeId,name,range)"
	viewFields       = "filterViews(filterViewId,range,namedRangeId,tableId),slicers(slicerId,spec(dataRange))"
	holderFields     = viewFields + ",charts(chartId,spec),basicFilter(range,tableId)," +
		"conditionalFormats(ranges,booleanRule(condition),gradientRule)"
	wholeHolderFields = namedRangeFields + ",sheets(properties(sheetId)," + viewFields +
		",basicFilter,conditionalFormats)"
)

// holder is something among a spreadsheet's properties that has ranges of one tab.
type holder struct {
	grid.Holder
	home int64 // the tab in which it stands

	// These point into the request, which writes the holder as they then are.
	ranges     []*sheets.GridRange
	conditions []*string
	request    *sheets.Request // nil if it must not be written
}

// holdersOf returns a spreadsheet's holders, by the tab of their ranges.
func holdersOf(found *sheets.Spreadsheet) map[int64][]holder {
	var all []holder
	for _, named := range found.NamedRanges {
		update := &sheets.UpdateNamedRangeRequest{
			NamedRange: &sheets.NamedRange{NamedRangeId: named.NamedRangeId, Range: named.Range}, Fields: "range",
		}
		request := &sheets.Request{UpdateNamedRange: update}
		all = append(all, newHolder(grid.NamedRange, named.Name, request, named.Range))
	}
	for _, sheet := range found.Sheets {
		for _, h := range slices.Concat(chartsOf(sheet), filtersOf(sheet), conditionalFormatsOf(sheet)) {
			h.home = sheet.Properties.SheetId
			all = append(all, h)
		}
	}
	byTab := map[int64][]holder{}
	for _, h := range all {
		if len(h.ranges) > 0 && h.ranges[0] != nil {
			byTab[h.ranges[0].SheetId] = append(byTab[h.ranges[0].SheetId], h)
		}
	}
	return byTab
}

func newHolder(kind grid.HolderKind, id string, request *sheets.Request, ranges ...*sheets.GridRange) holder {
	return holder{Holder: grid.Holder{Kind: kind, ID: id}, request: request, ranges: ranges}
}

func decimal(id int64) string { return strconv.FormatInt(id, 10) }

// chartsOf returns a holder for each range that a tab's charts show. Their specs are never written,
// since the API drops whatever it does not model.
func chartsOf(sheet *sheets.Sheet) (all []holder) {
	for _, chart := range sheet.Charts {
		spec, _ := json.Marshal(chart.Spec) // it has just been decoded
		for _, source := range sourcesIn(spec) {
			all = append(all, newHolder(grid.Chart, decimal(chart.ChartId), nil, source))
		}
	}
	return all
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

// filtersOf leaves out a filter that is bound to a native Table or a named range, and so follows that.
func filtersOf(sheet *sheets.Sheet) (all []holder) {
	if filter := sheet.BasicFilter; filter != nil && filter.TableId == "" {
		// Its sort would be carried out again, and its criteria are an older spelling of its specs.
		filter = &sheets.BasicFilter{Range: filter.Range, FilterSpecs: filter.FilterSpecs}
		for _, spec := range filter.FilterSpecs {
			spec.ForceSendFields = []string{"ColumnIndex"}
		}
		request := &sheets.Request{SetBasicFilter: &sheets.SetBasicFilterRequest{Filter: filter}}
		all = append(all, newHolder(grid.Filter, "", request, filter.Range))
	}
	for _, view := range sheet.FilterViews {
		if view.TableId+view.NamedRangeId == "" {
			request := &sheets.Request{UpdateFilterView: &sheets.UpdateFilterViewRequest{Filter: view, Fields: "range"}}
			all = append(all, newHolder(grid.FilterView, decimal(view.FilterViewId), request, view.Range))
		}
	}
	for _, slicer := range sheet.Slicers {
		if slicer.Spec != nil {
			update := &sheets.UpdateSlicerSpecRequest{SlicerId: slicer.SlicerId, Spec: slicer.Spec, Fields: "dataRange"}
			request := &sheets.Request{UpdateSlicerSpec: update}
			all = append(all, newHolder(grid.Slicer, decimal(slicer.SlicerId), request, slicer.Spec.DataRange))
		}
	}
	return all
}

func conditionalFormatsOf(sheet *sheets.Sheet) (all []holder) {
	for i, rule := range sheet.ConditionalFormats {
		request := &sheets.Request{UpdateConditionalFormatRule: &sheets.UpdateConditionalFormatRuleRequest{
			Index: int64(i), Rule: rule, ForceSendFields: []string{"Index"},
		}}
		h := newHolder(grid.ConditionalFormat, strconv.Itoa(i), request, rule.Ranges...)
		if rule.BooleanRule != nil && rule.BooleanRule.Condition != nil {
			for _, value := range rule.BooleanRule.Condition.Values {
				h.conditions = append(h.conditions, &value.UserEnteredValue)
			}
		}
		if scale := rule.GradientRule; scale != nil {
			for _, point := range []*sheets.InterpolationPoint{scale.Minpoint, scale.Midpoint, scale.Maxpoint} {
				if point != nil {
					h.conditions = append(h.conditions, &point.Value)
				}
			}
		}
		isConstant := func(text *string) bool { return !strings.HasPrefix(*text, "=") }
		h.conditions = slices.DeleteFunc(h.conditions, isConstant)
		all = append(all, h)
	}
	return all
}

// Held returns the tab's ranges that something outside any cell held, when the spreadsheet was opened.
func (t *Tab) Held() (all []grid.Remote) {
	for _, h := range t.holders {
		all = append(all, h.remotes(t)...)
	}
	return all
}

// remotes returns a holder's ranges of a tab, and then its conditions.
func (h holder) remotes(t *Tab) (all []grid.Remote) {
	remote := grid.Remote{Holder: h.Holder, IsProtected: h.request == nil}
	if h.Kind != grid.NamedRange {
		remote.Tab = &t.book.ByID(h.home).Properties
		remote.IsProtected = remote.IsProtected || slices.ContainsFunc(h.ranges, func(r *sheets.GridRange) bool {
			return remote.Tab.HasProtected(areaOf(r)) && h.home == t.ID
		})
	}
	for _, r := range h.ranges {
		remote.Text = referenceTo(t, r)
		all = append(all, remote)
	}
	for _, condition := range h.conditions {
		remote.Holder.Cells = areaOf(h.ranges[0])
		remote.Formula = grid.Formula{At: remote.Holder.Cells.Corner(), Text: *condition}
		all = append(all, remote)
	}
	return all
}

func referenceTo(t *Tab, r *sheets.GridRange) string {
	return "=" + a1Ranges(t, within([]grid.Area{areaOf(r)}, t.Size))[0]
}

// rewrittenOf returns what a batch makes of each of a holder's ranges and conditions, or nil.
func (h holder) rewrittenOf(all []grid.Rewritten) []grid.Rewritten {
	return slices.DeleteFunc(slices.Clone(all), func(r grid.Rewritten) bool {
		return r.Old.Holder.Kind != h.Kind || r.Old.Holder.ID != h.ID
	})
}

// heldOutsideCells returns those of some rewritten formulas that a holder of this file has.
func heldOutsideCells(all []grid.Rewritten) []grid.Rewritten {
	return slices.DeleteFunc(slices.Clone(all), func(r grid.Rewritten) bool { return r.Old.Holder.Kind.IsInCells() })
}

// checkHolders reads a tab's holders whole, if a batch rewrites any. It fails unless those still read as they did.
func checkHolders(ctx context.Context, t *Tab, rewritten []grid.Rewritten) error {
	if rewritten = heldOutsideCells(rewritten); len(rewritten) == 0 {
		return nil
	}
	found, err := t.book.session.get(ctx, t.book.ID, wholeHolderFields)
	if err != nil {
		return err
	}
	t.toRewrite = nil
	unchanged := 0
	for _, h := range holdersOf(found)[t.ID] {
		parts := h.rewrittenOf(rewritten)
		readsAsBefore := func(now grid.Remote, r grid.Rewritten) bool { return grid.SameFormula(now.Text, r.Old.Text) }
		if len(parts) > 0 && slices.EqualFunc(h.remotes(t), parts, readsAsBefore) {
			t.toRewrite, unchanged = append(t.toRewrite, h), unchanged+len(parts)
		}
	}
	if unchanged < len(rewritten) {
		return ErrMoved
	}
	return nil
}

// rewriteHolders returns the requests for the holders that checkHolders has read.
func rewriteHolders(t *Tab, rewritten []grid.Rewritten) (requests []*sheets.Request) {
	rewritten = heldOutsideCells(rewritten)
	for _, h := range t.toRewrite {
		parts := h.rewrittenOf(rewritten)
		if len(parts) == 0 {
			continue
		}
		for i, r := range h.ranges {
			*r = *gridRange(t.ID, grid.References(parts[i].New.Text)[0].Area())
		}
		for i, condition := range h.conditions {
			*condition = spelt(parts[len(h.ranges)+i].New.Text, t.DecimalComma)
		}
		requests = append(requests, h.request)
	}
	return requests
}
