package job

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sheetsync/internal/reconcile"
	"sheetsync/mapping"
	"sheetsync/mapping/problem"
)

// staleAfter is how old the spreadsheet's properties may be when the tab is read.
const staleAfter = time.Minute

// sync makes one run of a sync.
func (r *run) sync(ctx context.Context) (err error) {
	if r.openLedger(); r.job.Sync.SplitBy != "" {
		err = r.split(ctx)
	} else {
		err = r.syncTab(ctx)
	}
	if r.awaitsLedger(err) {
		r.report.Details.Add(problem.WritebackUnmade(r.ledger.Table))
		return nil
	}
	return r.explainJoin(err)
}

// syncTab opens, stores the inputs, queries, reconciles and reports.
func (r *run) syncTab(ctx context.Context) error {
	target := r.target()
	defer r.link(target)
	// A wrong link fails here, before the query costs money.
	if err := target.Open(ctx); err != nil {
		return err
	}
	opened := time.Now()
	if err := r.storeAlone(ctx, target); err != nil {
		return err
	}
	if err := target.Spec.CheckClaim(nil); err != nil && !r.options.DryRun {
		return err
	}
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
	// A result that a guard distrusts takes away nobody's access.
	trust := func() error { return r.judgeAlone(ctx, target, records) }
	return r.whileShared(ctx, target.Book(), records.Audience(), trust, func() error {
		if err := r.reconcile(ctx, target, records); err != nil {
			return err
		}
		return r.tidyUp(ctx, target)
	})
}

func (r *run) target() *reconcile.Target {
	spec := r.job.Sync.Spec(r.to.Tab)
	spec.Adopt = r.options.Adopt
	spec.Force = r.options.Force
	spec.Target = r.file.Target
	if r.ledger != nil {
		spec.Stored = r.ledger
	}
	return &reconcile.Target{
		Session:  r.session,
		OpenBook: r.openOrCreate,
		Spec:     spec,
		GID:      r.to.GID,
		IsDated:  r.job.HasDatedTab(),
		SmallTab: r.smallTab,
	}
}

// reconcile brings the tab in step, after making it from its template if it has one.
func (r *run) reconcile(ctx context.Context, target *reconcile.Target, records *mapping.Records) error {
	if template := r.job.Sync.TemplateTab; template != "" {
		if err := target.CopyTemplate(ctx, template, r.options.DryRun); err != nil {
			return err
		}
	}
	result, err := reconcile.New(records, target, r.reconcileOptions()).Run(ctx)
	r.report.take(result)
	return err
}

// survey makes a dry run that is not reported.
func (r *run) survey(
	ctx context.Context, target *reconcile.Target, records *mapping.Records,
) (reconcile.Result, error) {
	options := reconcile.Options{DryRun: true, IsSurvey: !r.options.DryRun, Stamp: r.stamp()}
	return reconcile.New(records, target, options).Run(ctx)
}

// judgeAlone returns the problem of a guard that finds a mistake in the result. Any other, the run itself will meet.
func (r *run) judgeAlone(ctx context.Context, target *reconcile.Target, records *mapping.Records) error {
	result, err := r.survey(ctx, target, records)
	if mistake := result.Figures.Guard(target.Spec); errors.Is(err, mistake) {
		return err
	}
	return nil
}

// tidyUp follows a run that has brought its tab in step: it deletes old snapshots, and stamps the time.
func (r *run) tidyUp(ctx context.Context, target *reconcile.Target) error {
	if count := r.job.Sync.Keep; count > 0 && r.job.HasDatedTab() {
		earlier := r.job.EarlierTabs(r.report.Started, r.report.Part)
		keep := reconcile.Keep{Count: count, Earlier: earlier, Stamp: r.stamp(), DryRun: r.options.DryRun}
		keep.IsEmpty = r.report.Rows == r.report.Rejected
		problems, err := target.Prune(ctx, keep)
		if r.report.Details.Add(problems...); err != nil {
			return fmt.Errorf("the rows are in step, but older tabs could not be deleted: %w", err)
		}
	}
	if r.stamp() == nil || r.options.DryRun || r.report.Details.Has(problem.Warning) {
		return nil
	}
	return r.writeStamp(ctx, target)
}

func (r *run) writeStamp(ctx context.Context, target *reconcile.Target) error {
	problems, err := target.Stamp(ctx, *r.stamp())
	r.report.Details.Add(problems...)
	return err
}

// stamp returns nil if the run has none of its own. In a split into tabs, one in another tab is the whole run's.
func (r *run) stamp() *reconcile.Stamp {
	if r.job.Sync == nil || !r.job.Sync.Stamp.IsSet {
		return nil
	}
	stamp := r.job.Sync.Stamp
	isOfWhole := r.job.Sync.SplitBy != "" && !r.job.SplitsFiles() && stamp.Tab != ""
	if isOfWhole != (r.job.Sync.SplitBy != "" && r.report.Part == "") {
		return nil
	}
	return &reconcile.Stamp{Tab: stamp.Tab, At: stamp.Address}
}

func (r *run) reconcileOptions() reconcile.Options {
	options := reconcile.Options{DryRun: r.options.DryRun, BatchRows: r.job.BatchRows, Stamp: r.stamp()}
	options.Progress = func(progress reconcile.Progress) { r.track(func(p *Progress) { p.Progress = progress }) }
	if r.recorder != nil && r.options.History.IsLasting() {
		options.Journal = r.recorder
	}
	if r.ledger != nil && !r.options.DryRun {
		options.Recall = r.recall
	}
	return options
}

func (r *run) link(target *reconcile.Target) {
	if tab := target.Tab(); tab != nil {
		r.report.URL = tab.URL()
	}
}
