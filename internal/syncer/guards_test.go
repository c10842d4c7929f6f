package syncer_test

import (
	"context"
	"fmt"
	"testing"

	. "sheetsync/integration/world"

	"sheetsync/internal/sheetsim"
)

// ids returns a result of the identifiers from one number up to another.
func ids(from, to int) Rows {
	rows := Rows{{"id", "v"}}
	for id := from; id < to; id++ {
		rows = append(rows, []any{id, id * 10})
	}
	return rows
}

// syncCutShort stops a run once so many of its batches have been sent.
func syncCutShort(w *World, batches int, keys string, result Rows) Report {
	ctx, stop := context.WithCancel(w.T.Context())
	defer stop()
	w.Inject = func(call sheetsim.Call) sheetsim.Fault {
		if call.Changes() {
			if batches--; batches == 0 {
				stop()
			}
		}
		return sheetsim.Fault{}
	}
	report := w.SyncUntil(ctx, keys, result...)
	w.Inject = nil
	Want(w.T, "the run was cut short", report.Status, Failed)
	return report
}

func TestATurnoverThatIsCutShortGoesOn(t *testing.T) {
	w := NewWorld(t)
	w.Settle("mode: mirror", ids(0, 100)...)
	syncCutShort(w, 1, "mode: mirror", ids(100, 160))
	w.Refuse("mode: mirror", ids(100, 140), "from 100 rows to 40")
	w.Settle("mode: mirror", ids(100, 160)...)
	w.WantTab(ids(100, 160)...)
}

func TestAVarMayEmptyATableOnce(t *testing.T) {
	w := NewWorld(t)
	run := func(region string, result Rows) Report {
		w.Results[""] = result
		runner, jobs := w.Load(fmt.Sprintf("syncs: {main: {warehouse: main, spreadsheet: book, tab: Data, "+
			"identifier: id, mode: mirror, query: 'select * from t where region = {{region}}', "+
			"vars: {region: %s, unused: %d}}}", region, len(result)))
		defer runner.Close()
		return runner.Run(t.Context(), jobs[0])
	}
	Want(t, "the first run", run("north", ids(0, 100)).Status, OK)
	Want(t, "with the same var", run("north", ids(0, 40)).Status, Failed)
	Want(t, "with another", run("south", ids(0, 40)).Status, OK)
	Want(t, "with that one again", run("south", ids(0, 1)).Status, Failed)
}

func TestAColumnThatHasBeenEmptyMayBeAgain(t *testing.T) {
	w, empty := NewWorld(t), ids(0, 20)
	for _, row := range empty[1:] {
		row[1] = nil
	}
	w.Settle("", ids(0, 20)...)
	w.Refuse("", empty, "emptying")
	w.Options.Force = true
	w.Settle("", empty...)
	w.Options.Force = false
	w.Settle("", ids(0, 20)...)
	w.Settle("", empty...)
}

func TestAPivotsColumnsAreJudgedTogether(t *testing.T) {
	const keys = "mode: mirror, pivot: {columns: status, values: n}"
	byStatus := func(statuses ...string) Rows {
		rows := Rows{{"id", "status", "n"}}
		for id := range 20 {
			for _, status := range statuses {
				rows = append(rows, []any{id, status, 1})
			}
		}
		return rows
	}
	w := NewWorld(t)
	w.Settle(keys, byStatus("a", "b", "c", "d", "e", "f", "g")...)
	w.Settle(keys, append(byStatus("a", "b", "c", "d", "e", "f"), []any{0, "g", 1})...)
	w.Refuse(keys, byStatus("f"), "the pivot with 20 of its 121 values")
}

func TestAPivotGroupsOnlyByWhatItWrites(t *testing.T) {
	const keys = "pivot: {columns: month, values: n}"
	clean := Rows{{"id", "region", "month", "n"}, {1, "Data", "a", 1}, {1, "Data", "b", 2}}
	loaded := Rows{{"id", "region", "at", "month", "n"}, {1, "Data", 8, "a", 3}, {1, "Data", 9, "b", 4}}
	for _, more := range []string{
		"", ", exclude: [at]", ", fields: {region: }", ", mode: overwrite", ", split_by: region, tab: '{{region}}'",
	} {
		w := NewWorld(t)
		if more != ", exclude: [at]" {
			w.Settle(keys+more, clean...)
		}
		w.Sync(keys+more, loaded...)
		w.WantTab([]any{"id", "region", "a", "b"}, []any{1, "Data", 3, 4})
	}
}

func TestANewSnapshotIsJudgedAgainstTheLatest(t *testing.T) {
	blank := ids(0, 60)
	for _, row := range blank[1:] {
		row[1] = nil
	}
	for _, mode := range []string{"mirror", "upsert", "add", "append", "overwrite"} {
		on := func(day int) string {
			return fmt.Sprintf("mode: %s, keep: 1, tab: 'S {{today}}', vars: {today: 2025-03-0%d}", mode, day)
		}
		w := NewWorld(t)
		w.Settle(on(1), ids(100, 160)...)
		w.Settle(on(1), ids(200, 260)...) // most modes keep what the day's earlier runs have written
		w.Settle(on(1), ids(0, 60)...)
		w.Refuse(on(2), ids(0, 20), "from 60 rows to 20")
		w.Refuse(on(2), blank, "emptying")
		w.Settle(on(2), ids(60, 110)...)
		w.Book(func(book *sheetsim.Book) {
			Want(t, mode+" has replaced the snapshot", book.Tab("S 2025-03-01") == nil, true)
		})
	}
}

func TestAnAppendThatIsCutShortGoesOn(t *testing.T) {
	const keys = "mode: append, batch_rows: 2"
	w := NewWorld(t, ids(0, 0)...)
	defer w.Remember()()
	first := syncCutShort(w, 2, keys, ids(0, 7))
	syncCutShort(w, 1, keys, ids(0, 7))
	rest := w.Settle(keys, ids(0, 7)...)
	w.WantTab(ids(0, 7)...)
	Want(t, "added", rest.Added, 1)
	WantText(t, rest.Problems[0], first.Run, "adds the rest")

	second := syncCutShort(w, 1, keys, ids(0, 7))
	other := w.Settle(keys, ids(7, 9)...)
	w.WantTab(append(append(ids(0, 7), ids(0, 2)[1:]...), ids(7, 9)[1:]...)...)
	WantText(t, other.Problems[0], second.Run, "only 2 of its 7 rows")
}

func TestAPartThatIsNotWrittenCountsNothingAsDone(t *testing.T) {
	w := NewWorld(t)
	w.Settle(IntoTabs, Deals("a", "b")...)
	w.Book(func(book *sheetsim.Book) { book.Tab("a").Set(0, 2, Formula("=1", 1)) })
	w.Google = "cell_limit: 8"
	report := w.Sync(IntoTabs, Deals("a", "b", "a", "a")...)
	Want(t, "status and added", fmt.Sprint(report.Parts[0].Status, report.Added), fmt.Sprint(Failed, 0))
}

func TestAPivotWhoseValuesAreAllNewGrowsInsideItsSum(t *testing.T) {
	const keys = "pivot: {columns: month, values: v}"
	w := NewWorld(t, []any{"id", "a", "b", "Sum"}, []any{1, 1, 2, Formula("=SUM(B2:C2)", 3)})
	w.Settle(keys, []any{"id", "month", "v"}, []any{1, "a", 1}, []any{1, "b", 2})
	w.Settle(keys, []any{"id", "month", "v"}, []any{1, "c", 3})
	w.WantTab([]any{"id", "a", "b", "c", "Sum"}, []any{1, 1, 2, 3, "=SUM(B2:D2)"})
}
