package main

import (
	"strings"
	"testing"

	"sheetsync/mapping/journal"
	"sheetsync/sink/grid"
)

func printed(plan journal.Description) string {
	var text strings.Builder
	(&terminal{Writer: &text}).printPlan(plan)
	return text.String()
}

func TestManyUpdatesHideNoDeleteAndNoAside(t *testing.T) {
	plan := journal.Description{Asides: []journal.Aside{
		{Action: "sort", Cells: grid.WholeRows(1, 9)},
		{Action: "note", Cells: grid.Address{}.Area(), New: "The key"},
	}}
	for row := range 1000 {
		plan.Rows = append(plan.Rows, journal.RowChange{Action: "update", Row: row + 2})
	}
	plan.Rows = append(plan.Rows, journal.RowChange{Action: "delete", Row: 1002, ID: "7"})
	const end = "    … and 990 more to update; --json has them all\n  - delete row 1002 [7]\n" +
		"  ~ sort 2:9\n  ~ note A1  (empty) → The key\n"
	if got := printed(plan); !strings.HasSuffix(got, end) {
		t.Errorf("the plan is printed as\n%s", got)
	}
}

func TestACellCannotSteerTheTerminal(t *testing.T) {
	cell := journal.CellChange{Column: "v", New: "a\x1b[2J\u202e\nb"}
	got := printed(journal.Description{Rows: []journal.RowChange{{Action: "add", Cells: []journal.CellChange{cell}}}})
	if !strings.HasSuffix(got, `a\x1b[2J\u202e\nb`+"\n") {
		t.Errorf("the cell is printed as %q", got)
	}
}
