package syncer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "sheetsync/integration/world"

	"sheetsync/internal/sheetsim"
	"sheetsync/mapping/claim"
)

// sumElsewhere gives the tab Other a total of the tab Data, and returns a look at its text.
func sumElsewhere(w *World, text string) func() string {
	w.Book(func(book *sheetsim.Book) { book.Tab("Other").Set(0, 0, Formula(text, 0)) })
	return func() (now string) {
		w.Book(func(book *sheetsim.Book) { now = book.Tab("Other").At(0, 0).Formula })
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
				w := NewWorld(t, []any{})
				for _, step := range prepare {
					w.Edit(step)
				}
				total := sumElsewhere(w, "=SUM(Data!B2:B)")
				report := w.Settle("batch_rows: 2, mode: "+mode, Numbered(5, 2)...)
				Want(t, "the total", total(), "=SUM(Data!B2:B)")
				Want(t, "the run", fmt.Sprint(report.Added, report.Problems), "5 []")
				Want(t, "the first and the last", fmt.Sprint(w.Cell(1, 0).Value, w.Cell(5, 0).Value), "1 5")
			})
		}
	}
}

func TestARangeInAnotherTabOutlastsAnEmptyRun(t *testing.T) {
	w := NewWorld(t, Numbered(3, 2)...)
	w.Edit(func(tab *sheetsim.Tab) { tab.Rows = 4 })
	total := sumElsewhere(w, "=SUM(Data!B2:B)")
	const keys = "mode: mirror, max_delete: 100%"
	w.Settle(keys, Numbered(0, 2)...)
	w.Settle(keys, Numbered(2, 2)...)
	w.WantTab(Numbered(2, 2)...)
	Want(t, "the total", total(), "=SUM(Data!B2:B)")
}

func TestARangeInAnotherTabTakesInAFirstRecordThatIsPutBack(t *testing.T) {
	before := Rows{{"id", "v", "Share"}, {1, 1, Formula("=B2/Rates!A1", 1)}, {2, 2, Formula("=B3/F1", 1)},
		{3, 3, Formula("=C3+B4", 1)}, {4, 4}}
	w := NewWorld(t, before...)
	defer w.Remember()()
	total := sumElsewhere(w, "=SUM(Data!B2:B)")
	run := w.Settle("mode: mirror", []any{"id", "v"}, []any{2, 2}, []any{3, 3}, []any{4, 4})
	Want(t, "the undo", fmt.Sprint(w.Undo(run).Problems), "[]")
	w.WantTab(before...)
	Want(t, "the total", total(), "=SUM(Data!B2:B)")
}

func TestAHiddenFirstRecordIsNotWrittenOverByOneThatIsPutBack(t *testing.T) {
	w := NewWorld(t, Numbered(3, 2)...)
	defer w.Remember()()
	run := w.Settle("mode: mirror", slices.Delete(Numbered(3, 2), 1, 2)...)
	w.Edit(func(tab *sheetsim.Tab) { tab.HiddenRows = []int{1} })
	WantText(t, strings.Join(w.Undo(run).Problems, ""), "went above row 2")
	w.WantTab(Numbered(3, 2)...)
}

func TestWhatIsTypedJustBeforeTheFirstRecordsIsKept(t *testing.T) {
	w := NewWorld(t, []any{"id", "v"})
	w.Once(sheetsim.Fault{Before: w.Person(func(tab *sheetsim.Tab) { tab.Set(1, 0, 9, "typed") })})
	w.Settle("", []any{"id", "v"}, []any{1, "a"})
	w.WantTab([]any{"id", "v"}, []any{1, "a"}, []any{9, "typed"})
}

func TestNothingLeftOfTheStartIsEverTheSyncs(t *testing.T) {
	sideBySide := func(jan, feb int) Rows {
		return Rows{
			{"month", "target", "", "month", "actual"}, {"Jan", 100, "", "Jan", jan}, {"Feb", 110, "", "Feb", feb},
		}
	}
	const keys = "mode: overwrite, start: D1"
	// 152c030 took the month at the left for a column that it had once written.
	const claimOfBoth = `{"tab_id":7,"sync":"main","tab":"Data","headers":["MONTH","ACTUAL"],"version":2,` +
		`"former":["MONTH"],"rows":2}`
	for _, stored := range []string{"", claimOfBoth} {
		w := NewWorld(t, sideBySide(90, 120)...)
		defer w.Remember()()
		if stored != "" {
			digests := strings.NewReplacer("MONTH", claim.Digest("month"), "ACTUAL", claim.Digest("actual"))
			storeClaim(w, digests.Replace(stored))
		}
		w.Settle(keys, []any{"month", "actual"}, []any{"Jan", 90}, []any{"Feb", 120})
		run := w.Settle(keys, []any{"month", "actual"}, []any{"Jan", 91}, []any{"Feb", 121})
		w.WantTab(sideBySide(91, 121)...)
		Want(t, "the undo", w.Undo(run).Status, OK)
		w.WantTab(sideBySide(90, 120)...)

		w.Edit(func(tab *sheetsim.Tab) { tab.Set(0, 3, "period") })
		w.Options.Force = true
		w.Refuse(keys, Rows{{"month", "actual"}, {"Jan", 1}}, `"month" is gone`)
	}
}
