package run_test

import (
	"context"
	"fmt"
	"testing"

	. "sheetsync/integration/world"
	"sheetsync/internal/run"
	"sheetsync/model"
)

func start(w *World) *run.Run {
	runner, jobs := w.Runner(map[string]string{"main": ""})
	w.T.Cleanup(runner.Close)
	return runner.Env.Start(w.T.Context(), jobs[0])
}

func TestARunIsInTheHistoryBeforeItEnds(t *testing.T) {
	w := NewWorld(t)
	defer w.Remember()()
	r := start(w)
	status := func() string {
		stored, err := w.Options.History.Show(t.Context(), r.Report.Run)
		return fmt.Sprint(stored.Status, stored.Rows, err)
	}
	r.Do(t.Context(), func() error {
		Want(t, "while it runs", status(), "unfinished0 <nil>")
		r.Report.Rows = 3
		return nil
	})
	Want(t, "afterwards", status(), "ok3 <nil>")
}

func TestARunThatIsToldToStopSaysSo(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	report := start(NewWorld(t)).Do(ctx, func() error {
		stop()
		return fmt.Errorf("reading: %w", ctx.Err())
	})
	Want(t, "the run", fmt.Sprint(report.Status, report.Interrupted), "failedtrue")
}

func TestAWarehouseThatIsDownIsNamedOnceAtItsOwnLine(t *testing.T) {
	r, list := start(NewWorld(t)), run.NewChecklist()
	list.Add(r, nil, "table")
	Want(t, "before", list.MayTryWarehouse(r), true)
	list.Add(r, model.ConnectError{Cause: context.DeadlineExceeded}, "table")
	Want(t, "after", list.MayTryWarehouse(r), false)
	Want(t, "the problems", fmt.Sprintln(len(list.Problems), list.Problems[0].Key), "1 warehouses.main\n")
}
