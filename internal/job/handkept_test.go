package job

import (
	"fmt"
	"strings"
	"testing"

	"sheetsync/internal/run"
	"sheetsync/internal/sheetsim"
	"sheetsync/mapping"
)

func TestATotalFollowsEveryBatch(t *testing.T) {
	w := newWorld(t,
		[]any{"Mean", formula("=AVERAGE($B$3:$B$4)", 1)},
		[]any{"id", "v"}, []any{1, 1}, []any{2, 2},
		[]any{"Total", formula(`=IF(A1="B3:B4", 0, SUM(B3:B4))`, 3)})
	w.settle("batch_rows: 2", []any{"id", "v"}, []any{3, 3}, []any{4, 4}, []any{5, 5})
	want(t, "above", w.cell(0, 1).Formula, "=AVERAGE($B$3:$B$7)")
	want(t, "below", w.cell(7, 1).Formula, `=IF(A1="B3:B4", 0, SUM(B3:B7))`)
}

func TestATotalOutlastsAllOfItsRecords(t *testing.T) {
	w := newWorld(t, []any{"id", "v"}, []any{1, 1}, []any{2, 2}, []any{"Total", formula("=SUM(B2:B3)", 3)})
	const keys = "mode: mirror, max_delete: 100%"
	w.settle(keys, []any{"id", "v"})
	w.settle(keys, []any{"id", "v"}, []any{3, 3})
	w.wantTab([]any{"id", "v"}, []any{3, 3}, []any{}, []any{"Total", "=SUM(B2:B3)"})
}

func TestATotalThatIsEditedBeforeTheWriteIsNotWrittenOver(t *testing.T) {
	w := newWorld(t, []any{"id", "v"}, []any{1, 1}, []any{"Total", formula("=SUM(B2:B2)", 1)})
	w.once(sheetsim.Fault{Status: 429, Before: w.person(func(tab *sheetsim.Tab) {
		tab.Set(2, 1, formula("=2*SUM(B2:B2)", 2))
	})})
	w.settle("", []any{"id", "v"}, []any{2, 2})
	want(t, "the total", w.cell(3, 1).Formula, "=2*SUM(B2:B3)")
}

func TestOverwriteSurvivesAnEditBetweenBatches(t *testing.T) {
	edits := map[string]func(*sheetsim.Tab){
		"blank rows": func(tab *sheetsim.Tab) { tab.InsertRows(2, 2) },
		"a sort":     func(tab *sheetsim.Tab) { tab.Sort(1, 3, 0, true) },
	}
	for name, edit := range edits {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, []any{"k", "v"}, []any{"k1", 1}, []any{"k2", 2})
			writes := 0
			w.inject = func(call sheetsim.Call) (fault sheetsim.Fault) {
				if call.Changes() {
					if writes++; writes == 2 {
						fault.Before = w.person(edit)
					}
				}
				return fault
			}
			result := rows{{"k", "v"}, {"k1", 10}, {"n2", 20}}
			w.settle("mode: overwrite, batch_rows: 1", result...)
			w.wantTab(result...)
		})
	}
}

func TestDisplaysAreReadOnlyWhereTheyMayMatch(t *testing.T) {
	w := newWorld(t, []any{"id", "v"}, []any{formatted(45717, "DATE", "yyyy-mm"), 1})
	w.settle("", []any{"id", "v"}, []any{"2025-03", 2})
	w.wantTab([]any{"id", "v"}, []any{45717, 2})
	want(t, "reads for dates", w.sync("", []any{"id", "v"}, []any{date("2025-03-01"), 2}).Reads, 2)
}

func TestATabWithTheNameWinsOverARenamedOne(t *testing.T) {
	w := newWorld(t)
	w.settle("", []any{"id", "v"}, []any{1, "old"})
	w.book(func(book *sheetsim.Book) {
		book.Tab("Data").Title = "Archive"
		book.AddTab("Data")
	})
	w.settle("", []any{"id", "v"}, []any{1, "new"})
	w.wantTab([]any{"id", "v"}, []any{1, "new"})
	w.book(func(book *sheetsim.Book) { want(t, "the archive", book.Tab("Archive").At(1, 1).Value, "old") })
}

func TestADatedTabGoesByTheLatest(t *testing.T) {
	w := newWorld(t)
	w.settle("tab: Staff 2025-03-01", []any{"id"}, []any{1})
	report := w.sync("tab: Staff 2025-03-02", []any{"id", "salary"}, []any{1, 9})
	want(t, "status", report.Status, Partial)
	w.book(func(book *sheetsim.Book) {
		want(t, "the new tab", fmt.Sprint(book.Tab("Staff 2025-03-02").Values()), "[[id] [1]]")
	})
	w.settle("tab: Staff 2025-03-02, new_columns: add", []any{"id", "salary"}, []any{1, 9})
}

func TestSyncsDoNotFight(t *testing.T) {
	w := newWorld(t, []any{"id"})
	w.results["first"] = rows{{"id", "v"}, {1, "a"}}
	w.results["second"] = rows{{"id", "V"}, {1, "b"}}
	run := func(syncs map[string]string) []Report {
		runner, jobs := w.runner(syncs)
		return runner.RunAll(t.Context(), jobs)
	}
	var link string
	w.edit(func(tab *sheetsim.Tab) {
		link = fmt.Sprint("https://docs.google.com/spreadsheets/d/book/edit#gid=", tab.ID)
	})
	both := map[string]string{"first": "tab: DATA", "second": "tab: null, spreadsheet: '" + link + "'"}
	for _, report := range run(both) {
		wantText(t, report.Error, "also writes the column")
	}
	w.wantTab([]any{"id"})

	want(t, "the first alone", run(map[string]string{"first": ""})[0].Status, OK)
	wantText(t, run(map[string]string{"second": ""})[0].Error, "the sync first writes", "--adopt")
	w.options.Adopt = true
	want(t, "the second with --adopt", run(map[string]string{"second": ""})[0].Status, OK)
	w.wantTab([]any{"id", "v"}, []any{1, "b"})
	w.edit(func(tab *sheetsim.Tab) {
		want(t, "claims of the first", strings.Count(fmt.Sprint(tab.Metadata), `"sync":"first"`), 0)
	})
}

func TestADryRunShowsThePlanThatAGuardStops(t *testing.T) {
	w := newWorld(t, []any{"id"}, []any{1}, []any{2}, []any{3})
	w.options.DryRun = true
	report := w.sync("mode: mirror", []any{"id"})
	want(t, "deletes in the plan", len(report.Plan.Rows), 3)
	wantText(t, report.Error, "max_delete")
	w.options = run.Options{Flags: mapping.Flags{Force: true}}
	want(t, "deleted with --force", w.settle("mode: mirror", []any{"id"}).Deleted, 3)
}

func TestACellThatAMisplacedWriteEmptiesInANewRowIsNamed(t *testing.T) {
	w := newWorld(t, []any{"id", "a", "b"}, []any{1, "x", "x"})
	w.once(sheetsim.Fault{Before: w.person(func(tab *sheetsim.Tab) {
		tab.InsertRows(1, 1)
		tab.Set(1, 0, 9, "typed", "typed")
	})})
	report := w.sync("", []any{"id", "a", "b"}, []any{1, nil, "y"})
	wantText(t, strings.Join(report.Problems, "\n"), "B2, C2 lay in a new or blank row")
}

func TestARowDeletedAfterTheSkimDoesNotFailTheInsert(t *testing.T) {
	w := newWorld(t, resultWith(1, 2, 3)...)
	w.smallTab = 1
	w.settle("", resultWith(1, 2, 3)...)
	w.edit(func(tab *sheetsim.Tab) { tab.Rows = 4 })
	w.inject = func(call sheetsim.Call) (fault sheetsim.Fault) {
		if isOfStyles := strings.Contains(call.Query, "dataValidation"); isOfStyles {
			w.inject, fault.Before = nil, w.person(func(tab *sheetsim.Tab) { tab.DeleteRows(2, 1) })
		}
		return fault
	}
	w.settle("", resultWith(1, 2, 3, 4)...)
	w.wantTab(resultWith(1, 3, 2, 4)...)
}

func TestOverwriteSeesARowThatItHasPushedPastTheGrid(t *testing.T) {
	eitherWay(t, resultWith(1, 2), func(_ *testing.T, w *world) {
		w.edit(func(tab *sheetsim.Tab) { tab.Rows = 4 })
		w.once(sheetsim.Fault{Before: w.person(func(tab *sheetsim.Tab) { tab.Set(3, 0, 9, 9) })})
		w.settle("mode: overwrite", resultWith(1, 2, 3)...)
	})
}
