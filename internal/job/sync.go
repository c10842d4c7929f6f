package job

import (
	"context"
	"errors"
	"time"

	"sheetsync/internal/reconcile"
	"sheetsync/mapping/problem"
	"sheetsync/sink"
)

// staleAfter is how old the spreadsheet's properties may be when the tab is read.
const staleAfter = time.Minute

// sync makes one run of a sync: it opens, queries, reconciles and reports.
func (r *run) sync(ctx context.Context) error {
	target := r.target()
	defer r.link(target)
	// A wrong link fails here, before the query costs money.
	if err := target.Open(ctx); err != nil {
		return err
	}
	if err := target.Spec.CheckClaim(nil); err != nil && !r.options.DryRun {
		return err
	}
	opened := time.Now()
	records, err := r.query(ctx, target)
	if err != nil {
		return err
	}
	if err := r.checkPeers(ctx, target, records); err != nil {
		return err
	}
	if time.Since(opened) > staleAfter {
		if err := target.Open(ctx); err != nil {
			return err
		}
	}

	options := r.reconcileOptions()
	if stamp := r.job.Sync.Stamp; stamp.IsSet {
		options.Stamp = &reconcile.Stamp{Tab: stamp.Tab, At: stamp.Address}
	}
	result, err := reconcile.New(records, target, options).Run(ctx)
	r.report.take(result)
	if err != nil || options.Stamp == nil || options.DryRun || r.report.Details.Has(problem.Warning) {
		return err
	}
	return target.Stamp(ctx, *options.Stamp)
}

func (r *run) target() *reconcile.Target {
	spec := r.job.Sync.Spec(r.to.Tab)
	spec.Adopt = r.options.Adopt
	spec.Force = r.options.Force
	spec.Target = r.file.Target
	return &reconcile.Target{
		Session:  r.session,
		OpenBook: r.openOrCreate,
		Spec:     spec,
		GID:      r.to.GID,
		IsDated:  r.job.HasDatedTab(),
		SmallTab: r.smallTab,
	}
}

// openOrCreate opens a sync's spreadsheet. In a dry run, a blank one stands in for one that would be made.
func (r *run) openOrCreate(ctx context.Context) (*sink.Book, error) {
	create := r.job.Sync.Create
	book, err := r.open(ctx, create && !r.options.DryRun)
	if create && errors.Is(err, sink.ErrNoSpreadsheet) {
		r.report.Details.Add(problem.SpreadsheetToMake(r.to.Name))
		return r.session.Unmade(r.job.Zone), nil
	}
	if err != nil || !create || r.options.DryRun {
		return book, err
	}
	return book.Furnish(ctx, r.job.Zone, r.to.Tab)
}

func (r *run) reconcileOptions() reconcile.Options {
	options := reconcile.Options{DryRun: r.options.DryRun, BatchRows: r.job.BatchRows}
	options.Progress = func(progress reconcile.Progress) { r.track(func(p *Progress) { p.Progress = progress }) }
	if r.recorder != nil && r.options.History.IsLasting() {
		options.Journal = r.recorder
	}
	return options
}

func (r *run) link(target *reconcile.Target) {
	if tab := target.Tab(); tab != nil {
		r.report.URL = tab.URL()
	}
}
