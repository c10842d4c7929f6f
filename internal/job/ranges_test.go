package job

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sheetsync/internal/sheetsim"
	"sheetsync/mapping/claim"
)

// sumElsewhere gives the tab Other a total of the tab Data, and returns a look at its text.
func (w *world) sumElsewhere(text string) func() string {
	w.book(func(book *sheetsim.Book) { book.Tab("Other").Set(0, 0, formula(text, 0)) })
	return func() (now string) {
		w.book(func(book *sheetsim.Book) { now = book.Tab("Other").At(0, 0).Formula })
		return now
	}
}

func TestARangeInAnotherTabTakesInTheFirstRecords(t *testing.T) {
	header := func(tab *sheetsim.Tab) { tab.Set(0, 0, "id", "c01") }
	for name, prepare := range map[string][]func(*sheetsim.Tab){
		"an empty tab":       nil,
		"only a header":      {header},
		"a filter":           {header, func(tab *sheetsim.Tab) { tab.Filtered = true }},
		"a hidden row":       {header, func(tab *sheetsim.Tab) { tab.HiddenRows = []int{1} }},
		"a row of boxes":     {header, func(tab *sheetsim.Tab) { tab.Set(1, 3, false) }},
		"a label beside it":  {header, func(tab *sheetsim.Tab) { tab.Set(1, 5, "Rate", 1.2) }},
		"a grid of two rows": {header, func(tab *sheetsim.Tab) { tab.Rows = 2 }},
		"a protected header": {header, func(tab *sheetsim.Tab) { tab.Protected = []sheetsim.Protection{{Bottom: 1}} }},
	} {
		for _, mode := range []string{"upsert", "append", "overwrite"} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				w := newWorld(t, []any{})
				for _, step := range prepare {
					w.edit(step)
				}
				total := w.sumElsewhere("=SUM(Data!B2:B)")
				report := w.settle("batch_rows: 2, mode: "+mode, numbered(5, 2)...)
				want(t, "the total", total(), "=SUM(Data!B2:B)")
				want(t, "the run", fmt.Sprint(report.Added, report.Problems), "5 []")
				want(t, "the first and the last", fmt.Sprint(w.cell(1, 0).Value, w.cell(5, 0).Value), "1 5")
			})
		}
	}
}

func TestARangeInAnotherTabOutlastsAnEmptyRun(t *testing.T) {
	w := newWorld(t, numbered(3, 2)...)
	w.edit(func(tab *sheetsim.Tab) { tab.Rows = 4 })
	total := w.sumElsewhere("=SUM(Data!B2:B)")
	const keys = "mode: mirror, max_delete: 100%"
	w.settle(keys, numbered(0, 2)...)
	w.settle(keys, numbered(2, 2)...)
	w.wantTab(numbered(2, 2)...)
	want(t, "the total", total(), "=SUM(Data!B2:B)")
}

func TestARangeInAnotherTabTakesInAFirstRecordThatIsPutBack(t *testing.T) {
	before := rows{{"id", "v", "Share"}, {1, 1, formula("=B2/Rates!A1", 1)}, {2, 2, formula("=B3/F1", 1)},
		{3, 3, formula("=C3+B4", 1)}, {4, 4}}
	w := newWorld(t, before...)
	defer w.remember()()
	total := w.sumElsewhere("=SUM(Data!B2:B)")
	run := w.settle("mode: mirror", []any{"id", "v"}, []any{2, 2}, []any{3, 3}, []any{4, 4})
	want(t, "the undo", fmt.Sprint(w.undo(run).Problems), "[]")
	w.wantTab(before...)
	want(t, "the total", total(), "=SUM(Data!B2:B)")
}

func TestAHiddenFirstRecordIsNotWrittenOverByOneThatIsPutBack(t *testing.T) {
	w := newWorld(t, numbered(3, 2)...)
	defer w.remember()()
	run := w.settle("mode: mirror", slices.Delete(numbered(3, 2), 1, 2)...)
	w.edit(func(tab *sheetsim.Tab) { tab.HiddenRows = []int{1} })
	wantText(t, strings.Join(w.undo(run).Problems, ""), "went above row 2")
	w.wantTab(numbered(3, 2)...)
}

func TestWhatIsTypedJustBeforeTheFirstRecordsIsKept(t *testing.T) {
	w := newWorld(t, []any{"id", "v"})
	w.once(sheetsim.Fault{Before: w.person(func(tab *sheetsim.Tab) { tab.Set(1, 0, 9, "typed") })})
	w.settle("", []any{"id", "v"}, []any{1, "a"})
	w.wantTab([]any{"id", "v"}, []any{1, "a"}, []any{9, "typed"})
}

func TestNothingLeftOfTheStartIsEverTheSyncs(t *testing.T) {
	sideBySide := func(jan, feb int) rows {
		return rows{
			{"month", "target", "", "month", "actual"}, {"Jan", 100, "", "Jan", jan}, {"Feb", 110, "", "Feb", feb},
		}
	}
	const keys = "mode: overwrite, start: D1"
	// 152c030 took the month at the left for a column that it had once written.
	const claimOfBoth = `{"tab_id":7,"sync":"main","tab":"Data","headers":["MONTH","ACTUAL"],"version":2,` +
		`"former":["MONTH"],"rows":2}`
	for _, stored := range []string{"", claimOfBoth} {
		w := newWorld(t, sideBySide(90, 120)...)
		defer w.remember()()
		if stored != "" {
			digests := strings.NewReplacer("MONTH", claim.Digest("month"), "ACTUAL", claim.Digest("actual"))
			w.store(digests.Replace(stored))
		}
		w.settle(keys, []any{"month", "actual"}, []any{"Jan", 90}, []any{"Feb", 120})
		run := w.settle(keys, []any{"month", "actual"}, []any{"Jan", 91}, []any{"Feb", 121})
		w.wantTab(sideBySide(91, 121)...)
		want(t, "the undo", w.undo(run).Status, OK)
		w.wantTab(sideBySide(90, 120)...)

		w.edit(func(tab *sheetsim.Tab) { tab.Set(0, 3, "period") })
		w.options.Force = true
		w.refuse(keys, rows{{"month", "actual"}, {"Jan", 1}}, `"month" is gone`)
	}
}
