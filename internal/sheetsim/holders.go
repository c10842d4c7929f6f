package sheetsim

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
)

// What is here has ranges, which are taken to follow rows and columns as those of formulas do.

// View is a filter, a filter view or a slicer over cells of its own tab. It hides no row.
type View struct {
	Kind string // basicFilter, filterViews or slicers
	Area
	Hides string // a value of its first column
}

// ConditionalFormat makes cells bold while a formula holds.
type ConditionalFormat struct {
	Areas   []Area
	Formula string
}

// PivotTable sums the second column of a range by its first. It shows nothing.
type PivotTable struct{ Source string }

type holderRequests struct {
	SetFilter *struct {
		Filter struct {
			Range gridRange    `json:"range"`
			Specs []filterSpec `json:"filterSpecs"`
		} `json:"filter"`
	} `json:"setBasicFilter"`
	UpdateView *struct {
		Filter struct {
			ID    int       `json:"filterViewId"`
			Range gridRange `json:"range"`
		} `json:"filter"`
		Fields string `json:"fields"`
	} `json:"updateFilterView"`
	UpdateSlicer *struct {
		ID   int `json:"slicerId"`
		Spec struct {
			Range gridRange `json:"dataRange"`
		} `json:"spec"`
		Fields string `json:"fields"`
	} `json:"updateSlicerSpec"`
	AddFormat    *formatRequest `json:"addConditionalFormatRule"`
	UpdateFormat *formatRequest `json:"updateConditionalFormatRule"`
	AddNamed     *struct {
		Named struct {
			ID    string    `json:"namedRangeId"`
			Name  string    `json:"name"`
			Range gridRange `json:"range"`
		} `json:"namedRange"`
	} `json:"addNamedRange"`
	DeleteNamed *struct {
		ID string `json:"namedRangeId"`
	} `json:"deleteNamedRange"`
}

type filterSpec struct {
	Column   *int `json:"columnIndex"`
	Criteria struct {
		Hidden []string `json:"hiddenValues"`
	} `json:"filterCriteria"`
}

type formatRequest struct {
	Index int `json:"index"`
	Rule  struct {
		Ranges  []gridRange `json:"ranges"`
		Boolean struct {
			Condition condition  `json:"condition"`
			Format    cellFormat `json:"format"`
		} `json:"booleanRule"`
	} `json:"rule"`
}

type pivotData struct {
	Source gridRange     `json:"source"`
	Rows   []pivotColumn `json:"rows"`
	Values []pivotColumn `json:"values"`
}

type pivotColumn struct {
	Offset *int `json:"sourceColumnOffset"`
}

func (r gridRange) area() Area { return Area{r.Top, r.Bottom, r.Left, r.Right} }

func (b *batch) applyToHolder(r holderRequests) error {
	switch {
	case r.SetFilter != nil:
		filter := r.SetFilter.Filter
		return b.with(filter.Range.ID, func(t *Tab) error { return setFilter(t, filter.Range, filter.Specs) })
	case r.UpdateView != nil && r.UpdateView.Fields == "range":
		return b.moveView("filterViews", r.UpdateView.Filter.ID, r.UpdateView.Filter.Range)
	case r.UpdateSlicer != nil && r.UpdateSlicer.Fields == "dataRange":
		return b.moveView("slicers", r.UpdateSlicer.ID, r.UpdateSlicer.Spec.Range)
	case r.AddFormat != nil || r.UpdateFormat != nil:
		return b.setFormat(cmp.Or(r.AddFormat, r.UpdateFormat), r.AddFormat != nil)
	case r.AddNamed != nil:
		named := r.AddNamed.Named
		return b.with(named.Range.ID, func(t *Tab) error {
			t.Ranges = append(slices.Clip(t.Ranges), Named{named.Name, named.Range.area()})
			return nil
		})
	case r.DeleteNamed != nil:
		return b.deleteNamed(r.DeleteNamed.ID)
	default:
		return invalid("No request set.")
	}
}

func (b *batch) deleteNamed(id string) error {
	isIt := func(named Named) bool { return named.id() == id }
	tab := b.find(func(t *Tab) bool { return slices.ContainsFunc(t.Ranges, isIt) })
	if tab == nil {
		return invalid("No named range with id: %s", id)
	}
	return b.with(tab.ID, func(t *Tab) error {
		t.Ranges = slices.DeleteFunc(slices.Clone(t.Ranges), isIt)
		return nil
	})
}

func setFilter(t *Tab, r gridRange, specs []filterSpec) error {
	filter := View{Kind: "basicFilter", Area: r.area()}
	for _, spec := range specs {
		if spec.Column == nil || len(spec.Criteria.Hidden) != 1 {
			return invalid("A filter's spec needs a column, and only one hidden value is modelled.")
		}
		filter.Hides = spec.Criteria.Hidden[0]
	}
	t.Views = slices.Clone(t.Views)
	if i := slices.IndexFunc(t.Views, func(view View) bool { return view.Kind == filter.Kind }); i >= 0 {
		t.Views[i] = filter
	} else {
		t.Views = append(t.Views, filter)
	}
	return t.checkHeld(r)
}

// checkHeld refuses a range outside the grid, or over protected cells.
func (t *Tab) checkHeld(r gridRange) error {
	a, err := t.clip(r)
	return cmp.Or(err, t.checkUnprotected(a))
}

func (b *batch) moveView(kind string, id int, r gridRange) error {
	return b.with(r.ID, func(t *Tab) error {
		if id < 1 || id > len(t.Views) || t.Views[id-1].Kind != kind {
			return invalid("None of the %s has the id %d.", kind, id)
		}
		t.Views = slices.Clone(t.Views)
		t.Views[id-1].Area = r.area()
		return t.checkHeld(r)
	})
}

func (b *batch) setFormat(r *formatRequest, isNew bool) error {
	rule := r.Rule.Boolean
	if r.Rule.Ranges == nil || len(rule.Condition.Values) != 1 || !rule.Format.Text.Bold {
		return invalid("Only a rule with ranges and one value, which makes cells bold, is modelled.")
	}
	return b.with(r.Rule.Ranges[0].ID, func(t *Tab) (err error) {
		format := ConditionalFormat{Formula: rule.Condition.Values[0].Text}
		for _, covered := range r.Rule.Ranges {
			format.Areas, err = append(format.Areas, covered.area()), cmp.Or(err, t.checkHeld(covered))
		}
		switch t.Formats = slices.Clone(t.Formats); {
		case isNew && r.Index <= len(t.Formats):
			t.Formats = slices.Insert(t.Formats, r.Index, format)
		case r.Index < len(t.Formats):
			t.Formats[r.Index] = format
		default:
			return invalid("No conditional format on sheet: %d at index: %d", t.ID, r.Index)
		}
		return err
	})
}

func (b *batch) setPivot(t *Tab, r *updateCells) error {
	if len(r.Rows) != 1 || len(r.Rows[0].Values) != 1 || r.Rows[0].Values[0].Pivot == nil {
		return invalid("Only setting one pivot table is modelled.")
	}
	data := r.Rows[0].Values[0].Pivot
	source := b.find(func(t *Tab) bool { return t.ID == data.Source.ID })
	lacksOffset := func(column pivotColumn) bool { return column.Offset == nil }
	if source == nil || data.Rows == nil || slices.ContainsFunc(slices.Concat(data.Rows, data.Values), lacksOffset) {
		return invalid("A pivot table needs a source, and groups and values that each have an offset.")
	}
	from := corner{row: data.Source.Top, column: data.Source.Left}
	to := corner{row: data.Source.Bottom - 1, column: data.Source.Right - 1}
	row, column := r.Start.Row, r.Start.Column
	t.edit(row, column, 1, func(_ int, cell *Cell) {
		cell.Pivot = &PivotTable{fmt.Sprintf("'%s'!%s:%s", source.Title, from, to)}
	})
	return t.checkUnprotected(area{row, row + 1, column, column + 1})
}

// renderPivot gives a pivot table whose source is gone none.
func (b *Book) renderPivot(pivot *PivotTable) []byte {
	data := pivotData{Rows: []pivotColumn{{new(0)}}, Values: []pivotColumn{{new(1)}}}
	if tab, a, err := b.locate(pivot.Source); err == nil {
		data.Source = gridRange{tab.ID, a.top, a.bottom, a.left, a.right}
	}
	text, _ := json.Marshal(&data) // it holds only numbers
	return text
}

// renderHolders adds a tab's views and conditional formats to its description.
func renderHolders(t *Tab, into object) {
	var views, slicers, formats []object
	for i, view := range t.Views {
		switch covered := renderArea(t, view.Area); view.Kind {
		case "basicFilter":
			spec := object{"columnIndex": view.Left, "filterCriteria": object{"hiddenValues": []string{view.Hides}}}
			into[view.Kind] = object{"range": covered, "filterSpecs": []object{spec}, "sortSpecs": []object{{}}}
		case "filterViews":
			views = append(views, object{"filterViewId": i + 1, "range": covered})
		default:
			slicers = append(slicers, object{"slicerId": i + 1, "spec": object{"dataRange": covered}})
		}
	}
	for _, format := range t.Formats {
		var ranges []object
		for _, a := range format.Areas {
			ranges = append(ranges, renderArea(t, a))
		}
		formats = append(formats, object{"ranges": ranges, "booleanRule": object{
			"condition": object{"type": "CUSTOM_FORMULA", "values": []object{{"userEnteredValue": format.Formula}}},
			"format":    object{"textFormat": object{"bold": true}},
		}})
	}
	into["filterViews"], into["slicers"], into["conditionalFormats"] = views, slicers, formats
}

// followHolders drops a conditional format whose cells have all gone.
func (t *Tab) followHolders(adjust adjustment) {
	t.Views = slices.Clone(t.Views)
	for i := range t.Views {
		t.Views[i].follow(adjust)
	}
	var left []ConditionalFormat
	for _, format := range t.Formats {
		moved := ConditionalFormat{Formula: t.followInCondition(format, adjust)}
		for _, a := range format.Areas {
			if a.follow(adjust); a.Top < a.Bottom && a.Left < a.Right {
				moved.Areas = append(moved.Areas, a)
			}
		}
		if moved.Areas != nil {
			left = append(left, moved)
		}
	}
	t.Formats = left
}

// growFormats has the conditional formats that end at a row take in the rows inserted there.
func (t *Tab) growFormats(at, count int) {
	for _, format := range t.Formats {
		for i, a := range format.Areas {
			if a.Bottom == at {
				format.Areas[i].Bottom += count
			}
		}
	}
}

// followInCondition keeps a condition's relative rows at their distance from the format's first cell.
func (t *Tab) followInCondition(format ConditionalFormat, adjust adjustment) string {
	first := format.Areas[0]
	first.follow(adjust)
	return t.adjusted(format.Formula, t, func(from, to *corner) bool {
		if from.fixedRow != "" {
			return adjust(from, to)
		}
		row, last := from.row, to.row
		adjust(from, to)
		from.row, to.row = row, last
		return dragging(first.Top-format.Areas[0].Top)(from, to)
	})
}

// hasReferences reports whether a cell has anything that follows other cells.
func (c *Cell) hasReferences() bool {
	return c.Formula != "" || c.Pivot != nil || c.Validation != nil && c.Validation.Type == "ONE_OF_RANGE"
}

// adjustCell adjusts the references that a cell of t has to a target tab.
func (t *Tab) adjustCell(c *Cell, target *Tab, adjust adjustment) {
	c.Formula = t.adjusted(c.Formula, target, adjust)
	if c.Pivot != nil {
		c.Pivot = &PivotTable{t.adjusted(c.Pivot.Source, target, adjust)}
	}
	if rule := c.Validation; rule != nil && rule.Type == "ONE_OF_RANGE" {
		c.Validation = &Validation{rule.Type, []string{t.adjusted(rule.Choices[0], target, adjust)}, rule.Coloured}
	}
}

func moveNamed(t *Tab, id string, r gridRange, fields string) error {
	i := slices.IndexFunc(t.Ranges, func(named Named) bool { return named.id() == id })
	if i < 0 || fields != "range" {
		return invalid("No named range with id: %s", id)
	}
	a, err := t.clip(r)
	t.Ranges = slices.Clone(t.Ranges)
	t.Ranges[i].Area = Area{a.top, a.bottom, a.left, a.right}
	return err
}
