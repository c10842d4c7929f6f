package job

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sheetsync/internal/history"
	"sheetsync/internal/sheetsim"
)

// remember gives the world a history. It returns what closes that.
func (w *world) remember() func() {
	w.t.Helper()
	limits := history.Limits{Keep: 1000 * time.Hour, MaxBytes: 1 << 30}
	store, err := history.OpenFile(w.t.Context(), filepath.Join(w.t.TempDir(), "history.db"), limits)
	if err != nil {
		w.t.Fatal(err)
	}
	w.options.History = store
	return func() { store.Close() }
}

func (w *world) undo(run Report, keys ...string) Report {
	w.t.Helper()
	runner, _ := w.runner(map[string]string{"main": strings.Join(append(keys, "batch_rows: 2"), ", ")})
	defer runner.Close()
	report, err := runner.Undo(w.t.Context(), run.Run)
	if err != nil {
		w.t.Fatal(err)
	}
	return report
}

func TestAnUndoRestoresTheTabAndCanBeUndone(t *testing.T) {
	before := rows{
		{"id", "v", "Twice"},
		{1, "a", formula("=2*A2", 2)},
		{2, formula("=1+1", 2), formula("=2*A3", 4)},
		{3, "c", formula("=2*A4", 6)},
		{4, "d", formula("=2*A5", 8)},
		{"Total", formula("=COUNTA(B2:B5)", 4)},
	}
	modes := []string{"mode: upsert", "mode: mirror", "mode: add", "missing: clear", "mode: append", "mode: overwrite"}
	for _, keys := range modes {
		t.Run(keys, func(t *testing.T) {
			w := newWorld(t, before...)
			defer w.remember()()
			w.options.Adopt = true
			run := w.sync(keys+", max_delete: 9", []any{"id", "v", "w"}, []any{2, "x", 1}, []any{3, nil, 2},
				[]any{5, "y", 3})
			var after rows
			w.edit(func(tab *sheetsim.Tab) { after = tab.Values() })

			undo := w.undo(run)
			want(t, "the undo", fmt.Sprint(undo.Status, undo.Problems, undo.Error), "ok[]")
			w.wantTab(before...)
			want(t, "the undo of the undo", w.undo(undo).Status, OK)
			w.wantTab(after...)
		})
	}
}

func TestAnUndoLeavesWhatPeopleHaveTouched(t *testing.T) {
	w := newWorld(t, []any{"id", "v", "Notes"}, []any{1, "a"}, []any{2, "b"}, []any{3, "c"})
	defer w.remember()()
	run := w.settle("mode: mirror", []any{"id", "v"}, []any{1, "x"}, []any{2, "x"}, []any{4, "x"}, []any{5, "x"})
	w.edit(func(tab *sheetsim.Tab) {
		tab.Set(2, 1, "typed")
		tab.Set(4, 2, "note")
		tab.Sort(1, 5, 0, true)
		tab.MoveColumn(1, 2)
	})
	undo := w.undo(run)
	w.wantTab([]any{"id", "Notes", "v"}, []any{5, "note", "x"}, []any{2, "", "typed"}, []any{3, "", "c"},
		[]any{1, "", "a"})
	want(t, "status", undo.Status, Partial)
	wantText(t, strings.Join(undo.Problems, ""), "row 2 (it has been typed in", `C3 (was "b")`)
}

func TestAnUndoPausesItsSync(t *testing.T) {
	w, result := newWorld(t), rows{{"id"}, {1}}
	defer w.remember()()
	undo := w.undo(w.settle("", result...))
	w.wantTab([]any{"id"})
	w.options.History = nil // the pause is in the tab
	w.refuse("", result, "paused by the undo "+undo.Run, "--now --force main")
	w.options.Force = true
	w.settle("", result...)
	w.options.Force = false
	w.settle("", []any{"id"}, []any{2})
}

func TestRowsWithoutAnIdentifierMustBeAsTheRunLeftThem(t *testing.T) {
	for _, mode := range []string{"append", "overwrite"} {
		w := newWorld(t, []any{"k"}, []any{"b"})
		defer w.remember()()
		run := w.settle("mode: "+mode, []any{"k"}, []any{"c"}, []any{"a"})
		w.edit(func(tab *sheetsim.Tab) { tab.Sort(1, 4, 0, false) })
		undo := w.undo(run)
		wantText(t, undo.Error, "not as the run left them")
		want(t, "writes", undo.Writes, 0)
	}
}

func TestARunDoesNotDependOnTheHistory(t *testing.T) {
	w := newWorld(t)
	w.remember()()
	want(t, "its id", w.settle("", []any{"id"}, []any{1}).Run, "")
	w.wantTab([]any{"id"}, []any{1})
}

func TestARowPutBackOnTopIsInsideATotalThatReachesPastTheRecords(t *testing.T) {
	for _, sum := range []string{"=SUM(B3:B)", "=SUM(B3:B100)"} {
		before := rows{{"Total", formula(sum, 6)}, {"id", "v"}, {1, 1}, {2, 2}, {3, 3}}
		w := newWorld(t, before...)
		closeHistory := w.remember()
		w.undo(w.sync("mode: mirror", []any{"id", "v"}, []any{2, 2}, []any{3, 3}))
		w.wantTab(before...)
		closeHistory()
	}
}

func TestAnUndoKeepsARowTypedAfterAnOverwriteThatRaced(t *testing.T) {
	w := newWorld(t, []any{"id", "v"}, []any{"a", 1}, []any{"b", 2}, []any{"c", 3}, []any{"d", 4})
	defer w.remember()()
	w.options.Adopt = true
	w.once(sheetsim.Fault{Before: w.person(func(tab *sheetsim.Tab) { tab.InsertRows(0, 1) })})
	run := w.sync("mode: overwrite, batch_rows: 2", []any{"id", "v"}, []any{"e", 5}, []any{"f", 6}, []any{"g", 7},
		[]any{"h", 8})
	w.edit(func(tab *sheetsim.Tab) { tab.Set(6, 0, "typed", 9) })

	want(t, "the undo", w.undo(run).ErrorDetails.Code, "rows_not_as_left")
	want(t, "the typed cell", w.cell(6, 0).Value, any("typed"))
}
