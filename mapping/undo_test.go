package mapping

import (
	"strings"
	"testing"
	"time"

	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// tabOf reads rows with / between them and | between cells. Its grid is just as large.
func tabOf(text string) *grid.Snapshot {
	tab := &grid.Snapshot{}
	for line := range strings.SplitSeq(text, "/") {
		var cells []grid.Cell
		for cell := range strings.SplitSeq(line, "|") {
			cells = append(cells, grid.TextCell(cell))
		}
		tab.Rows = append(tab.Rows, grid.NewRow(cells...))
		tab.Size = grid.Size{Rows: len(tab.Rows), Columns: max(tab.Size.Columns, len(cells))}
	}
	return tab
}

func textOf(tab *grid.Snapshot) string {
	var lines []string
	for _, row := range tab.Rows {
		var texts []string
		for _, cell := range row.Cells(nil, 0) {
			texts = append(texts, cell.Entered())
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	return strings.Join(lines, "/")
}

// In each case, the plan is to write "new" into column v of record 1. Now is the tab after that write and some edit.
func TestUndo(t *testing.T) {
	const usual = "id|v|Notes/1|a|one/2|b|two"
	cases := map[string]struct{ before, now, repaired, doubt string }{
		"a sort after the write":            {usual, "id|v|Notes/2|b|two/1|new|one", "id|v|Notes/2|b|two/1|new|one", ""},
		"a sort before it":                  {usual, "id|v|Notes/2|new|two/1|a|one", "id|v|Notes/2|b|two/1|a|one", ""},
		"a row inserted where it landed":    {usual, "id|v|Notes/|new/1|a|one/2|b|two", "id|v|Notes//1|a|one/2|b|two", ""},
		"it hit the header":                 {usual, "/id|new|Notes/1|a|one/2|b|two", "/" + usual, ""},
		"it hit the identifier":             {usual, "|id|v|Notes/|new|a|one/|2|b|two", "|id|v|Notes/|1|a|one/|2|b|two", ""},
		"it hit a note":                     {usual, "id|Notes|v/1|new|a/2|two|b", "id|Notes|v/1|one|a/2|two|b", ""},
		"it hit a column with no header":    {"id|v|/1|a|one/2|b|two", "id||v/1|new|a/2|two|b", "id||v/1|one|a/2|two|b", ""},
		"it hit a row with no identifier":   {"id|v|Notes/1|a/|x|loose", "id|v|Notes/|new|loose/1|a", "id|v|Notes/|x|loose/1|a", ""},
		"it hit one of two such rows":       {"id|v|Notes/1|a/|x|same/|y|same", "id|v|Notes/|new|same/|y|same/1|a", "id|v|Notes/|x|same/|y|same/1|a", ""},
		"the other of the two is gone":      {"id|v|Notes/1|a/|x|same/|y|same", "id|v|Notes/|new|same/1|a", "id|v|Notes/|new|same/1|a", `B2 (was one of "x", "y")`},
		"the tab moved before it and after": {usual, "id|v|Notes/1|a|one/2|new|two", "id|v|Notes/1|a|one/2|new|two", `B3 (was "b")`},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			records := NewRecords(Spec{Mode: Upsert, Identifier: []string{"id"}}, time.UTC)
			if err := records.Columns([]string{"id", "v"}); err != nil {
				t.Fatal(err)
			}
			records.Add([]value.Value{value.OfInt(1), value.OfText("new")})
			before, now := tabOf(c.before), tabOf(c.now)
			diff, err := records.Diff(before, nil, nil)
			if err != nil {
				t.Fatal(err)
			}
			repair := diff.Undo(Mishap{Before: before, Batch: diff.Plan, Now: now})
			now.Apply(repair.Plan)
			if got := textOf(now); got != c.repaired || !strings.Contains(repair.Doubt, c.doubt) || (repair.Doubt == "") != (c.doubt == "") {
				t.Errorf("got %s with the doubt %q, want %s with %q", got, repair.Doubt, c.repaired, c.doubt)
			}
		})
	}
}
