package reconcile_test

import (
	"fmt"
	"strings"
	"testing"

	. "sheetsync/integration/world"

	"sheetsync/internal/run"
	"sheetsync/internal/sheetsim"
	"sheetsync/mapping"
)

func TestATotalFollowsEveryBatch(t *testing.T) {
	w := NewWorld(t,
		[]any{"Mean", Formula("=AVERAGE($B$3:$B$4)", 1)},
		[]any{"id", "v"}, []any{1, 1}, []any{2, 2},
		[]any{"Total", Formula(`=IF(A1="B3:B4", 0, SUM(B3:B4))`, 3)})
	w.Settle("batch_rows: 2", []any{"id", "v"}, []any{3, 3}, []any{4, 4}, []any{5, 5})
	Want(t, "above", w.Cell(0, 1).Formula, "=AVERAGE($B$3:$B$7)")
	Want(t, "below", w.Cell(7, 1).Formula, `=IF(A1="B3:B4", 0, SUM(B3:B7))`)
}

func TestATotalOutlastsAllOfItsRecords(t *testing.T) {
	w := NewWorld(t, []any{"id", "v"}, []any{1, 1}, []any{2, 2}, []any{"Total", Formula("=SUM(B2:B3)", 3)})
	const keys = "mode: mirror, max_delete: 100%"
	w.Settle(keys, []any{"id", "v"})
	w.Settle(keys, []any{"id", "v"}, []any{3, 3})
	w.WantTab([]any{"id", "v"}, []any{3, 3}, []any{"Total", "=SUM(B2:B2)"})
}

func TestATotalThatIsEditedBeforeTheWriteIsNotWrittenOver(t *testing.T) {
	w := NewWorld(t, []any{"id", "v"}, []any{1, 1}, []any{"Total", Formula("=SUM(B2:B2)", 1)})
	w.Once(sheetsim.Fault{Status: 429, Before: w.Person(func(tab *sheetsim.Tab) {
		tab.Set(2, 1, Formula("=2*SUM(B2:B2)", 2))
	})})
	w.Settle("", []any{"id", "v"}, []any{2, 2})
	Want(t, "the total", w.Cell(3, 1).Formula, "=2*SUM(B2:B3)")
}

func TestOverwriteSurvivesAnEditBetweenBatches(t *testing.T) {
	edits := map[string]func(*sheetsim.Tab){
		"blank rows": func(tab *sheetsim.Tab) { tab.InsertRows(2, 2) },
		"a sort":     func(tab *sheetsim.Tab) { tab.Sort(1, 3, 0, true) },
	}
	for name, edit := range edits {
		t.Run(name, func(t *testing.T) {
			w := NewWorld(t, []any{"k", "v"}, []any{"k1", 1}, []any{"k2", 2})
			writes := 0
			w.Inject = func(call sheetsim.Call) (fault sheetsim.Fault) {
				if call.Changes() {
					if writes++; writes == 2 {
						fault.Before = w.Person(edit)
					}
				}
				return fault
			}
			result := Rows{{"k", "v"}, {"k1", 10}, {"n2", 20}}
			w.Settle("mode: overwrite, batch_rows: 1", result...)
			w.WantTab(result...)
		})
	}
}

func TestDisplaysAreReadOnlyWhereTheyMayMatch(t *testing.T) {
	w := NewWorld(t, []any{"id", "v"}, []any{Formatted(45717, "DATE", "yyyy-mm"), 1})
	w.Settle("", []any{"id", "v"}, []any{"2025-03", 2})
	w.WantTab([]any{"id", "v"}, []any{45717, 2})
	Want(t, "reads for dates", w.Sync("", []any{"id", "v"}, []any{Date("2025-03-01"), 2}).Reads, 2)
}

func TestATabWithTheNameWinsOverARenamedOne(t *testing.T) {
	w := NewWorld(t)
	w.Settle("", []any{"id", "v"}, []any{1, "old"})
	w.Book(func(book *sheetsim.Book) {
		book.Tab("Data").Title = "Archive"
		book.AddTab("Data")
	})
	w.Settle("", []any{"id", "v"}, []any{1, "new"})
	w.WantTab([]any{"id", "v"}, []any{1, "new"})
	w.Book(func(book *sheetsim.Book) { Want(t, "the archive", book.Tab("Archive").At(1, 1).Value, "old") })
}

func TestADatedTabGoesByTheLatest(t *testing.T) {
	w := NewWorld(t)
	w.Settle("tab: Staff 2025-03-01", []any{"id"}, []any{1})
	report := w.Sync("tab: Staff 2025-03-02", []any{"id", "salary"}, []any{1, 9})
	Want(t, "status", report.Status, Partial)
	w.Book(func(book *sheetsim.Book) {
		Want(t, "the new tab", fmt.Sprint(book.Tab("Staff 2025-03-02").Values()), "[[id] [1]]")
	})
	w.Settle("tab: Staff 2025-03-02, new_columns: add", []any{"id", "salary"}, []any{1, 9})
}

func TestSyncsDoNotFight(t *testing.T) {
	w := NewWorld(t, []any{"id"})
	w.Results["first"] = Rows{{"id", "v"}, {1, "a"}}
	w.Results["second"] = Rows{{"id", "V"}, {1, "b"}}
	run := func(syncs map[string]string) []Report {
		runner, jobs := w.Runner(syncs)
		return runner.RunAll(t.Context(), jobs)
	}
	var link string
	w.Edit(func(tab *sheetsim.Tab) {
		link = fmt.Sprint("https://docs.google.com/spreadsheets/d/book/edit#gid=", tab.ID)
	})
	both := map[string]string{"first": "tab: DATA", "second": "tab: null, spreadsheet: '" + link + "'"}
	for _, report := range run(both) {
		WantText(t, report.Error, "also writes the column")
	}
	w.WantTab([]any{"id"})

	Want(t, "the first alone", run(map[string]string{"first": ""})[0].Status, OK)
	WantText(t, run(map[string]string{"second": ""})[0].Error, "the sync first writes", "--adopt")
	w.Options.Adopt = true
	Want(t, "the second with --adopt", run(map[string]string{"second": ""})[0].Status, OK)
	w.WantTab([]any{"id", "v"}, []any{1, "b"})
	w.Edit(func(tab *sheetsim.Tab) {
		Want(t, "claims of the first", strings.Count(fmt.Sprint(tab.Metadata), `"sync":"first"`), 0)
	})
}

func TestADryRunShowsThePlanThatAGuardStops(t *testing.T) {
	w := NewWorld(t, []any{"id"}, []any{1}, []any{2}, []any{3})
	w.Options.DryRun = true
	report := w.Sync("mode: mirror", []any{"id"})
	Want(t, "deletes in the plan", len(report.Plan.Rows), 3)
	WantText(t, report.Error, "max_delete")
	w.Options = run.Options{Flags: mapping.Flags{Force: true}}
	Want(t, "deleted with --force", w.Settle("mode: mirror", []any{"id"}).Deleted, 3)
}

func TestACellThatAMisplacedWriteEmptiesInANewRowIsNamed(t *testing.T) {
	w := NewWorld(t, []any{"id", "a", "b"}, []any{1, "x", "x"})
	w.Once(sheetsim.Fault{Before: w.Person(func(tab *sheetsim.Tab) {
		tab.InsertRows(1, 1)
		tab.Set(1, 0, 9, "typed", "typed")
	})})
	report := w.Sync("", []any{"id", "a", "b"}, []any{1, nil, "y"})
	WantText(t, strings.Join(report.Problems, "\n"), "B2, C2 lay in a new or blank row")
}

func TestARowDeletedAfterTheScanDoesNotFailTheInsert(t *testing.T) {
	w := NewWorld(t, resultWith(1, 2, 3)...)
	w.SmallTab = 1
	w.Settle("", resultWith(1, 2, 3)...)
	w.Edit(func(tab *sheetsim.Tab) { tab.Rows = 4 })
	w.Inject = func(call sheetsim.Call) (fault sheetsim.Fault) {
		if isOfStyles := strings.Contains(call.Query, "dataValidation"); isOfStyles {
			w.Inject, fault.Before = nil, w.Person(func(tab *sheetsim.Tab) { tab.DeleteRows(2, 1) })
		}
		return fault
	}
	w.Settle("", resultWith(1, 2, 3, 4)...)
	w.WantTab(resultWith(1, 3, 2, 4)...)
}

func TestOverwriteSeesARowThatItHasPushedPastTheGrid(t *testing.T) {
	EitherWay(t, resultWith(1, 2), func(_ *testing.T, w *World) {
		w.Edit(func(tab *sheetsim.Tab) { tab.Rows = 4 })
		w.Once(sheetsim.Fault{Before: w.Person(func(tab *sheetsim.Tab) { tab.Set(3, 0, 9, 9) })})
		w.Settle("mode: overwrite", resultWith(1, 2, 3)...)
	})
}
