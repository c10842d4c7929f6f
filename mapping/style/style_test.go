package style_test

import (
	"fmt"
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/mapping"
	"sheetsync/mapping/diff"
	"sheetsync/mapping/style"
	"sheetsync/sink/grid"
)

func TestRecordsAreOrderedWithinTheirSections(t *testing.T) {
	table := scene.Scene{
		Spec:   mapping.Spec{Look: mapping.Look{Sort: []mapping.SortKey{{Name: "v", Descending: true}}}},
		Query:  "id|v / 1|5 / 2|6 / 3|7 / 4|8",
		Before: "id|v|Notes / 1|5|one / 2|6 / North|=SUM(B2:B3) / 3|7 / 4|8|four",
	}.Table(t)
	sorting := &diff.Diff{Sort: style.Sort}
	order, obstacles := style.Order(sorting, table)
	if order == nil {
		t.Fatalf("there is no order: %q", obstacles.Texts())
	}
	sorted := table.Tab.After(grid.Plan{Order: order})
	scene.Want(t, sorted, "id|v|Notes / 2|6 / 1|5|one / North|=SUM(B2:B3) / 4|8|four / 3|7")
	if again, _ := style.Order(sorting, table.In(sorted, table.Place)); again != nil {
		t.Errorf("sorted records get the order %v", again)
	}
}

func TestAWidthIsSetOnlyWhenTheFileGivesOrChangesIt(t *testing.T) {
	wide := func(pixels int) mapping.Spec {
		fields := []mapping.Field{{Header: "v", From: "v", Width: pixels}}
		return mapping.Spec{Selection: mapping.Selection{Fields: fields}}
	}
	const rows = "id|v / 1|a"
	first := scene.Scene{Spec: wide(50), Query: rows, Before: rows}.Rows(t)
	later := scene.Scene{Spec: wide(50), Earlier: rows, Query: rows, Before: rows}.Rows(t)
	style.SetWidths(first)
	if style.SetWidths(later); first.Plan.IsEmpty() || !later.Plan.IsEmpty() {
		t.Errorf("the first run sets %v, and a later run %v", first.Plan.Widths, later.Plan.Widths)
	}
}

func TestADescriptionReplacesNoNoteOfPeoples(t *testing.T) {
	spec := mapping.Spec{Look: mapping.Look{Descriptions: map[string]string{"id": "The key", "v": "The value"}}}
	d := scene.Scene{Spec: spec, Query: "id|v / 1|a", Before: "id|v^ / 1|a"}.Rows(t)
	d.Table.Tab.Extras = map[grid.Address]grid.Extra{{Column: 1}: {Note: "Ask finance"}}
	if style.Describe(d); fmt.Sprint(d.Plan.Notes) != "[{A1 The key}]" {
		t.Errorf("the notes are %v", d.Plan.Notes)
	}
}
