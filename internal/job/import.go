package job

import (
	"cmp"
	"context"
	"errors"
	"time"

	"sheetsync/internal/reconcile"
	"sheetsync/mapping/ingest"
	"sheetsync/mapping/problem"
	"sheetsync/model"
	"sheetsync/model/value"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// transfer is one tab on its way into one table.
type transfer struct {
	*run
	route
	content  *grid.Snapshot
	existing *value.Table
	rows     *ingest.Table // nil until the tab has been understood
}

// importTabs makes one run of an import.
func (r *run) importTabs(ctx context.Context) error {
	if !r.file.MayLoad(r.job.Warehouse) {
		r.report.Details.Add(problem.NotInSandbox(r.file.Target, r.job.Warehouse))
		return nil
	}
	limit := time.Duration(r.job.Import.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, problem.ImportTimeout(limit))
	defer cancel()
	return r.eachRoute(ctx, func(route route) error {
		if err := r.claimTable(route.table); err != nil {
			return err
		}
		t := &transfer{run: r, route: route}
		loaded, err := t.load(ctx, r.options.DryRun, t.permit)
		if err == nil {
			t.count(loaded)
		}
		if t.rows != nil && r.job.Import.Feedback && !r.options.DryRun && ctx.Err() == nil {
			t.giveFeedback(ctx)
		}
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	})
}

func (t *transfer) count(loaded model.Loaded) {
	t.addProblems(t.rows.Problems)
	t.report.Rows += t.rows.Len() + t.rows.Skipped + t.rows.Rejected()
	t.report.Skipped += t.rows.Skipped
	t.report.Rejected += t.rows.Rejected()
	t.report.Added += loaded.Added
	t.report.Updated += loaded.Updated
	t.report.Unchanged += loaded.Unchanged
	t.report.Deleted += loaded.Deleted
}

// load reads the tab, and loads it if approve lets it. Google is not called while the table is locked.
func (t *transfer) load(ctx context.Context, dryRun bool, approve func() error) (model.Loaded, error) {
	w, err := t.warehouse(t.job.Warehouse)
	if err != nil {
		return model.Loaded{}, err
	}
	if err := t.untilStill(ctx, func() error { return t.read(ctx) }); err != nil {
		return model.Loaded{}, err
	}
	t.track(func(p *Progress) { p.Rows += len(t.content.Rows) })
	return w.Load(ctx, t.table, dryRun, func(existing *value.Table) (model.Load, error) {
		t.existing = existing
		if err := t.ingest(); err != nil {
			return model.Load{}, err
		}
		return t.plan(), approve()
	})
}

func (t *transfer) read(ctx context.Context) error {
	pages := reconcile.Pages{Tab: t.tab, Detail: sink.Shown}
	pages.Rows = cmp.Or(t.job.BatchRows, reconcile.PageRows(t.tab.Size.Columns))
	if t.job.Import.ReadsExtras() {
		pages.Detail = sink.Annotated
	}
	content, err := pages.Read(ctx)
	t.content = content.Snapshot
	return err
}

func (t *transfer) untilStill(ctx context.Context, step func() error) error {
	return reconcile.UntilStill(ctx, t.session, step, func(ctx context.Context) error {
		book, err := t.open(ctx)
		if err != nil {
			return err
		}
		tab := book.ByID(t.tab.ID)
		if tab == nil {
			return problem.TabDeleted()
		}
		t.tab = tab
		return t.findArea(&t.route, book)
	})
}

func (t *transfer) ingest() (err error) {
	spec := t.job.Import.Spec()
	spec.Area = t.area
	spec.LongestName = t.longestName()
	spec.Several = t.several
	spec.Adopt = t.options.Adopt
	t.rows, err = ingest.Read(t.content, spec, t.existing, t.tab.Zone())
	return err
}

func (t *transfer) plan() model.Load {
	load := model.Load{
		Mode:         t.job.Import.Mode,
		Columns:      t.rows.Columns,
		Identifier:   t.rows.Identifier,
		Rows:         t.rows.Len(),
		Spared:       t.rows.Rejected(),
		Row:          t.rows.Row,
		CreateClause: t.job.Import.CreateClause,
		Adopt:        t.options.Adopt,
	}
	if t.existing != nil && !t.existing.HasOrigins {
		load.FormerRow = t.rows.RowAsDisplayed
	}
	return load
}

func (t *transfer) addProblems(problems problem.List) {
	for _, found := range problems {
		t.report.Details.Add(found.InTab(t.tab.Title))
	}
}

// permit keeps a load from emptying a table that is not ours, most of one that is, or others that refer to it.
func (t *transfer) permit() error {
	switch old := t.existing; {
	case t.job.Import.Mode != model.Replace || old == nil:
		return t.rows.Refusal
	case !old.Owned && !t.options.Adopt:
		return problem.TableNotOurs(t.table)
	case old.Dependents != nil && t.rows.Identifier == nil:
		return problem.DeletesCascade(t.table, old.Dependents)
	case t.rows.Refusal != nil || t.options.Force:
		return t.rows.Refusal
	case t.rows.Identifier != nil:
		return t.job.MaxDelete.Check(old.Rows-t.rows.Len()-t.rows.Rejected(), old.Rows)
	default:
		return t.job.MaxDelete.Check(old.Rows-t.rows.Len(), old.Rows)
	}
}

// giveFeedback tells the people in the sheet which cells are bad. If it cannot, the load still stands.
func (t *transfer) giveFeedback(ctx context.Context) {
	isStale := false
	err := t.untilStill(ctx, func() error {
		if isStale {
			if err := t.read(ctx); err != nil {
				return err
			}
			if err := t.ingest(); err != nil {
				return err
			}
		}
		isStale = true
		problems, err := reconcile.Annotate(ctx, t.tab, t.content, t.rows.Notes(t.job.Name))
		t.addProblems(problems)
		return err
	})
	if err != nil && !errors.Is(err, sink.ErrStopped) {
		t.addProblems(problem.List{problem.NoFeedback(err.Error())})
	}
}
