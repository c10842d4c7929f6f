package sink

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// Dropdowns and pivot tables lie in cells, and each has one range as its source.

// rangeDropdown is the type of the condition of a dropdown whose choices stand in a range.
const rangeDropdown = "ONE_OF_RANGE"

// holder returns the dropdown from a range, or the pivot table, that a cell has.
func (w *wireCell) holder() (kind grid.HolderKind, spec string) {
	switch rule := w.Validation; {
	case w.Pivot != nil:
		return grid.PivotTable, string(w.Pivot)
	case rule != nil && rule.Condition != nil && rule.Condition.Type == rangeDropdown:
		text, _ := rule.MarshalJSON() // it has just been decoded
		return grid.RangeDropdown, string(text)
	default:
		return "", ""
	}
}

// sourcesOf returns the dropdowns and pivot tables among some extras.
func sourcesOf(b *Book, extras map[grid.Address]grid.Extra) (all []grid.Remote) {
	for at, extra := range extras {
		holder := grid.Holder{Kind: extra.Holder, Spec: extra.Spec}
		if holder.Kind == grid.RangeDropdown {
			holder.Cells = at.Area()
		}
		if holder.Kind != "" {
			all = append(all, grid.Remote{Formula: grid.Formula{At: at}, Holder: holder})
		}
	}
	all = joinDropdowns(all)
	for i := range all {
		all[i].Text = sourceIn(b, all[i].Holder.Spec)
	}
	return all
}

// joinDropdowns makes one dropdown of the same in cells under each other.
func joinDropdowns(all []grid.Remote) (joined []grid.Remote) {
	slices.SortFunc(all, func(a, b grid.Remote) int { return cmp.Or(a.At.Column-b.At.Column, a.At.Row-b.At.Row) })
	for _, next := range all {
		if len(joined) > 0 && next.Holder.Kind == grid.RangeDropdown {
			last := &joined[len(joined)-1].Holder
			if last.Spec == next.Holder.Spec && last.Cells.Bottom == next.At.Row && last.Cells.Left == next.At.Column {
				last.Cells.Bottom = next.Holder.Cells.Bottom
				continue
			}
		}
		joined = append(joined, next)
	}
	return joined
}

// sourceIn returns the source in the JSON of a dropdown or a pivot table, as a formula, or "" if it has none.
func sourceIn(b *Book, spec string) string {
	var either struct {
		Condition sheets.BooleanCondition `json:"condition"`
		Source    *sheets.GridRange       `json:"source"`
	}
	switch err := json.Unmarshal([]byte(spec), &either); {
	case err == nil && len(either.Condition.Values) == 1:
		return asRange(either.Condition.Values[0].UserEnteredValue)
	case err == nil && either.Source != nil && b.ByID(either.Source.SheetId) != nil:
		return referenceTo(b.ByID(either.Source.SheetId), either.Source)
	default:
		return ""
	}
}

// asRange spells a source as a range, also if it has shrunk to one cell.
func asRange(source string) string {
	if refs := grid.References(source); len(refs) != 1 || refs[0].IsRange {
		return source
	}
	return source + ":" + source[strings.LastIndexAny(source, "=!")+1:]
}

// appendSources adds the requests for the dropdowns and pivot tables that a batch of a tab rewrites.
func appendSources(body []byte, t *Tab, rewritten []grid.Rewritten) (_ []byte, err error) {
	for _, r := range rewritten {
		switch r.New.Holder.Kind {
		case grid.RangeDropdown:
			body, err = appendDropdown(body, *r.New)
		case grid.PivotTable:
			body, err = appendPivotTable(body, t, r)
		default:
		}
		if err != nil {
			return nil, err
		}
	}
	return body, nil
}

func appendDropdown(body []byte, dropdown grid.Remote) ([]byte, error) {
	var rule sheets.DataValidationRule
	if err := json.Unmarshal([]byte(dropdown.Holder.Spec), &rule); err != nil {
		return nil, err
	}
	rule.Condition.Values[0].UserEnteredValue = dropdown.Text
	request, err := marshalEach([]*sheets.Request{{SetDataValidation: &sheets.SetDataValidationRequest{
		Range: gridRange(dropdown.Tab.ID, dropdown.Holder.Cells), Rule: &rule, FilteredRowsIncluded: true,
	}}})
	return append(body, request...), err
}

// appendPivotTable sends the rest of a pivot table back as it came: Google's own types would drop each offset of 0.
func appendPivotTable(body []byte, t *Tab, r grid.Rewritten) ([]byte, error) {
	var table map[string]jsontext.Value
	err := json.Unmarshal([]byte(r.New.Holder.Spec), &table)
	if err != nil {
		return nil, err
	}
	source := grid.References(r.New.Text)[0].Area()
	source.Left = grid.References(r.Old.Text)[0].Area().Left // its groups and values count their columns from there
	if table["source"], err = gridRange(t.ID, source).MarshalJSON(); err != nil {
		return nil, err
	}
	spec, err := json.Marshal(table)
	const request = `{"updateCells":{"start":{"sheetId":%d,"rowIndex":%d,"columnIndex":%d},"fields":"pivotTable",` +
		`"rows":[{"values":[{"pivotTable":%s}]}]}},`
	return fmt.Appendf(body, request, r.New.Tab.ID, r.New.At.Row, r.New.At.Column, spec), err
}
