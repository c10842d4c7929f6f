package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"sheetsync/integration/stage"
	"sheetsync/internal/sheetsim"
)

func TestRunsAreListedShownAndUndone(t *testing.T) {
	t.Parallel()
	for _, history := range []string{"", "history: {warehouse: main}\n"} {
		s := stage.New(t, stage.Postgres.Database(t))
		s.Configure(history + "syncs: {runs: {query: \"select 7 as id, 'old' as v\"}}")
		first := s.Now(0, "runs")
		s.Configure(history + "syncs: {runs: {query: \"select 7 as id, 'new' as v\"}}")
		stage.Want(t, "the id of a dry run", s.Now(0, "--dry-run").Run, "")
		second := regexp.MustCompile(`run (\w{8})\n`).FindStringSubmatch(s.Start("--now").WantExit(0).Said())[1]

		listed := strings.Split(s.Start("runs").WantExit(0).Said(), "\n")
		stage.Want(t, "the list", fmt.Sprint(len(listed), listed[1][:8], listed[2][:8]), "4"+second+first.Run)
		stage.WantText(t, s.Start("runs", "runs", "--record", "7").WantExit(0).Said(), "v: old → new",
			"+ add row 2 [7]")
		stage.WantText(t, s.Start("show", second).WantExit(0).Said(), "1 updated", "v: old → new")
		stage.WantText(t, s.Start("undo", second, "--dry-run").WantExit(0).Said(), "v: new → old")
		s.WantTab([]any{"id", "v"}, []any{7, "new"})

		undo := s.Start("undo", second, "--json").WantExit(0).Reports()[0]
		s.WantTab([]any{"id", "v"}, []any{7, "old"})
		paused := s.Now(1)
		stage.WantText(t, paused.Error, undo.Run)
		stage.WantText(t, s.Start("undo", paused.Run).WantExit(2).Said(), "changed no cell")
		s.Now(0, "--force", "runs")
	}
}

func TestAKilledRunCanBeUndone(t *testing.T) {
	t.Parallel()
	s := stage.New(t, stage.Postgres.Database(t))
	s.AddTab("Data", []any{"id", "v"}, []any{1, "a"}, []any{2, "b"})
	s.Configure("syncs: {s: {query: \"select g as id, 'x' as v from generate_series(1, 3) g\", batch_rows: 1}}")
	process, writes := make(chan *stage.Process, 1), 0
	s.InjectFaults(func(call sheetsim.Call) (fault sheetsim.Fault) {
		if call.Changes() {
			if writes++; writes == 2 {
				fault.After = func() { (<-process).Signal(syscall.SIGKILL) }
			}
		}
		return fault
	})
	killed := s.Start("--now")
	process <- killed
	killed.WantExit(-1)
	listed := strings.Split(s.Start("runs").WantExit(0).Said(), "\n")[1]
	stage.WantText(t, listed, "unfinished")
	s.Start("undo", listed[:8]).WantExit(0)
	s.WantTab([]any{"id", "v"}, []any{1, "a"}, []any{2, "b"})
}

func TestAHistoryThatCannotBeOpened(t *testing.T) {
	t.Parallel()
	s := stage.New(t, stage.Postgres.Database(t))
	const syncs = "syncs: {a: {query: select 1 as id}, b: {query: select 1 as id, tab: B}}"
	s.Configure("history: false\n" + syncs)
	s.Now(0)
	if _, err := os.Stat(filepath.Join(s.Dir, ".sheetsync")); err == nil {
		t.Error("history: false made a folder")
	}
	s.Write(".sheetsync", "a file, where the folder would be")
	s.Configure(syncs)
	stage.Want(t, "warnings", strings.Count(s.Start("--now").WantExit(0).Said(), "cannot be undone"), 1)
	s.Configure("history: {path: .sheetsync/runs.db}\n" + syncs)
	stage.WantText(t, s.Start("--now").WantExit(2).Said(), "cannot open the history")
}

func TestAlertsOfSingleRunsAreNewsAndHoldNoValue(t *testing.T) {
	t.Parallel()
	s := stage.New(t, stage.Postgres.Database(t))
	messages := s.Webhook()
	s.DB.Run(`create table t as select e'5" salary\u009b' as id`)
	var log string
	for _, query := range []string{"select id::int from t", "select id::int from t", "select nope from t", "table t"} {
		s.Configure(stage.Alerts + "syncs: {s: {query: '" + query + "'}}")
		process := s.Start("--now")
		_ = process.Wait() // the alerts say how it ended
		log += process.Said()
	}
	stage.Want(t, "alerts", strings.Count(messages.String(), "sheetsync: s "), 3)
	stage.WantText(t, messages.String(), "invalid_text_representation", "undefined_column", "has recovered", "/d/book/")
	stage.Want(t, "a value in the alerts", strings.Contains(messages.String(), "salary"), false)
	stage.Want(t, "the value in the log, escaped",
		strings.Contains(log, `salary\u009b`) && !strings.Contains(log, "\u009b"), true)
}
