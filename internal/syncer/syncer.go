// Package syncer makes one run of a sync, and checks, previews and undoes one.
//
// A run reads top to bottom in syncTab:
//
//	open the spreadsheet → store people's inputs → query → take away access → reconcile → tidy up → give access
//
// A split runs its query once, and takes the steps after that for each of its parts.
package syncer

import (
	"cmp"
	"context"
	"errors"
	"time"

	"sheetsync/internal/config"
	"sheetsync/internal/reconcile"
	"sheetsync/internal/run"
	"sheetsync/internal/writeback"
	"sheetsync/mapping"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/sink"
)

// staleAfter is how old the spreadsheet's properties may be when the tab is read.
const staleAfter = time.Minute

// Sync makes one run of a sync.
func Sync(ctx context.Context, r *run.Run) (err error) {
	whole := newTab(r, writeback.Open(r))
	if r.Job.Sync.SplitBy != "" {
		err = syncSplit(ctx, whole)
	} else {
		err = syncTab(ctx, whole)
	}
	switch store := whole.store; {
	case store == nil:
		return err
	case store.IsAwaitedBy(err):
		r.Report.Details.Add(problem.WritebackUnmade(store.Table))
		return nil
	default:
		return store.ExplainJoin(err)
	}
}

func syncTab(ctx context.Context, t *tab) error {
	defer t.link()
	// A wrong link fails here, before the query costs money.
	if err := t.target.Open(ctx); err != nil {
		return err
	}
	opened := time.Now()
	if err := collectInputs(ctx, t); err != nil {
		return err
	}
	if err := t.checkOrigin(); err != nil && !t.DryRun {
		return err
	}
	records, err := query(ctx, t)
	if err != nil {
		return err
	}
	if err := checkConflicts(ctx, t, records); err != nil {
		return err
	}
	if err := checkSnapshot(ctx, t, records); err != nil {
		return err
	}
	if time.Since(opened) > staleAfter {
		if err := t.target.Open(ctx); err != nil {
			return err
		}
	}
	access, err := t.revoke(ctx, records.Recipients, func() error { return checkMistakes(ctx, t, records) })
	if err != nil {
		return err
	}
	if err := t.copyTemplate(ctx); err != nil {
		return err
	}
	if err := t.take(reconcileAll(ctx, t.DryRun, t.task(records))[0]); err != nil {
		return err
	}
	if err := t.tidyUp(ctx); err != nil {
		return err
	}
	return access.Grant(ctx)
}

func reconcileAll(ctx context.Context, isDryRun bool, tasks ...reconcile.Task) []reconcile.Result {
	if isDryRun {
		return reconcile.Plan(ctx, tasks...)
	}
	return reconcile.Apply(ctx, tasks...)
}

// collectInputs stores the inputs of a sync that has one tab.
func collectInputs(ctx context.Context, t *tab) error {
	if t.store == nil {
		return nil
	}
	form := &writeback.Form{Target: t.target}
	err := t.store.Collect(ctx, form)
	t.Report.Details.Add(form.Problems...)
	return cmp.Or(form.Err, err)
}

// checkMistakes returns the problem of a guard that finds a mistake in the result, which must then take away
// nobody's access. Any other problem, the run itself will meet.
func checkMistakes(ctx context.Context, t *tab, records *record.Set) error {
	result := reconcile.Plan(ctx, t.task(records))[0]
	if mistake := result.Stats.Check(t.target.Spec.Limits, t.Flags); errors.Is(result.Err, mistake) {
		return result.Err
	}
	return nil
}

// checkConflicts fails if another sync of the file would write one of the same columns. The file has been
// checked for that already, but some cases show only once a spreadsheet is open, or a query has run.
func checkConflicts(ctx context.Context, t *tab, records *record.Set) error {
	written := func(records *record.Set) []string { return records.Headers()[record.Parts(records.Fields):] }
	for _, other := range config.InOrder(t.File.Syncs) {
		if other.Broken || !t.Job.Sync.MayConflict(other, t.Report.Started) {
			continue
		}
		peer := newTab(t.Start(ctx, &other.Job), nil)
		if !t.target.SharesTab(peer.target) {
			continue
		}
		headers := peer.target.Spec.Listed()
		if peer.target.Spec.Selection.TakesAllColumns() {
			// A query that fails writes nothing, and its own run says why.
			if described, _, err := sample(ctx, peer, run.Warehouse.Describe, 0); err == nil {
				headers = written(described)
			}
		}
		if header, isShared := mapping.SharedHeader(written(records), headers); isShared {
			return problem.ColumnShared(other.Name, header)
		}
	}
	return nil
}

// HasYetToFill reports whether a sync has yet to make or fill its tab, if that is a tab that matters.
func HasYetToFill(
	ctx context.Context, r *run.Run, open func(context.Context) (*sink.Book, error), matters func(title string) bool,
) bool {
	target := newTab(r, nil).target
	target.OpenBook = open
	if err := target.Open(ctx); err != nil {
		return r.Job.Sync.Create && errors.Is(err, sink.ErrNoSpreadsheet) // any other error, the runs will report
	}
	title := r.To.Tab
	if tab := target.Tab(); tab != nil {
		title = tab.Title
	}
	return matters(title) && reconcile.IsUnmade(ctx, target)
}
