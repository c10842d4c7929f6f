package job

import (
	"fmt"
	"slices"
	"testing"

	"sheetsync/internal/sheetsim"
)

var subtotalled = rows{
	{"id", "v"},
	{"North"}, {1, 1}, {2, 2}, {3, 3}, {"Subtotal", formula("=SUM(B3:B5)", 6)}, {},
	{"South"}, {4, 4}, {5, 5}, {"Subtotal", formula("=SUM(B9:B10)", 9)},
	{"Total", formula("=B6+B11", 15)},
}

// resultWith returns a result with a record for each number.
func resultWith(ids ...int) rows {
	result := rows{{"id", "v"}}
	for _, id := range ids {
		result = append(result, []any{id, id})
	}
	return result
}

func TestTheLastSectionsSubtotalTakesInNewRecords(t *testing.T) {
	w := newWorld(t, subtotalled...)
	report := w.settle("batch_rows: 2", resultWith(1, 2, 3, 4, 5, 6, 7, 8)...)
	want(t, "problems", fmt.Sprint(report.Problems), "[]")
	w.wantTab(slices.Concat(subtotalled[:10],
		rows{{6, 6}, {7, 7}, {8, 8}, {"Subtotal", "=SUM(B9:B13)"}, {"Total", "=B6+B14"}})...)
}

func TestASubtotalFollowsThoughRowsMoveUnderTheWrite(t *testing.T) {
	for name, c := range map[string]struct {
		edit  func(*sheetsim.Tab)
		shift int
	}{
		"a row above the header":     {func(tab *sheetsim.Tab) { tab.InsertRows(0, 1) }, 1},
		"a row in the first section": {func(tab *sheetsim.Tab) { tab.InsertRows(3, 1) }, 1},
		"the gap is deleted":         {func(tab *sheetsim.Tab) { tab.DeleteRows(6, 1) }, -1},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, subtotalled...)
			w.once(sheetsim.Fault{Before: w.person(c.edit)})
			report := w.sync("", resultWith(1, 2, 3, 4, 5, 6)...)
			want(t, "added", report.Added, 1)
			want(t, "the subtotal", w.cell(11+c.shift, 1).Formula, fmt.Sprintf("=SUM(B%d:B%d)", 9+c.shift, 11+c.shift))
			want(t, "the total", w.cell(12+c.shift, 1).Formula,
				fmt.Sprintf("=B%d+B%d", 6+max(0, c.shift), 12+c.shift))
		})
	}
}

func TestNewRecordsGoWhereATotalWaitsForThem(t *testing.T) {
	for _, gap := range [][]any{{"North"}, {}} {
		w := newWorld(t, []any{"id", "v"}, gap, []any{}, []any{"Total", formula("=SUM(B3:B3)", 0)})
		w.settle("", resultWith(1, 2)...)
		w.wantTab([]any{"id", "v"}, gap, []any{1, 1}, []any{2, 2}, []any{}, []any{"Total", "=SUM(B3:B5)"})
	}
}

func TestAnUndoPutsEachRowBackInItsSection(t *testing.T) {
	headed := rows{
		{"id", "v"}, {"North"}, {1, 1}, {2, 2}, {3, 3}, {"South"}, {4, 4}, {5, 5},
		{"Total", formula("=SUM(B3:B8)", 15)},
	}
	eachHasOne := [][]int{{2, 3, 5}, {1, 2, 4}, {2, 5}, {3, 4}, {1, 3, 4, 5}}
	for name, c := range map[string]struct {
		tab     rows
		results [][]int
	}{
		"subtotals": {subtotalled, eachHasOne},
		"headings":  {headed, append(eachHasOne, []int{4, 5}, []int{1, 2, 3}, []int{5})},
	} {
		for _, ids := range c.results {
			t.Run(fmt.Sprint(name, ids), func(t *testing.T) {
				w := newWorld(t, c.tab...)
				defer w.remember()()
				run := w.sync("mode: mirror, max_delete: 100%", resultWith(ids...)...)
				want(t, "deleted", run.Deleted, 5-len(ids))
				want(t, "problems", fmt.Sprint(w.undo(run).Problems), "[]")
				w.wantTab(c.tab...)
			})
		}
	}
}

func TestAnUndoThatIsCutShortKeepsTheRowsInOrder(t *testing.T) {
	before := resultWith(1, 2, 3, 4, 5, 6)
	w := newWorld(t, before...)
	defer w.remember()()
	run := w.sync("mode: mirror, max_delete: 100%", resultWith(1, 6)...)
	w.once(sheetsim.Fault{After: func() { w.once(sheetsim.Fault{Status: 403}) }})
	want(t, "rows put back at first", w.undo(run).Added, 2)
	want(t, "and then", w.undo(run).Added, 2)
	w.wantTab(before...)
}
