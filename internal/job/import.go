package job

import (
	"cmp"
	"context"

	"sheetsync/internal/reconcile"
	"sheetsync/mapping/ingest"
	"sheetsync/mapping/problem"
	"sheetsync/model"
	"sheetsync/model/value"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// importTabs makes one run of an import.
func (r *run) importTabs(ctx context.Context) error {
	return r.eachRoute(ctx, func(route route) error {
		if err := r.claimTable(route.table); err != nil {
			return err
		}
		var table *ingest.Table
		loaded, err := r.load(ctx, route, r.options.DryRun, func(read *ingest.Table, existing *value.Table) error {
			table = read
			return r.permit(route, table, existing)
		})
		if err != nil {
			return err
		}
		r.addProblems(route, table.Problems)
		r.report.Rows += table.Read
		r.report.Skipped += table.Read - table.Len()
		r.report.Added += loaded.Added
		r.report.Updated += loaded.Updated
		r.report.Unchanged += loaded.Unchanged
		r.report.Deleted += loaded.Deleted
		return nil
	})
}

// load reads a tab, and loads it if approve lets it.
func (r *run) load(
	ctx context.Context, route route, dryRun bool, approve func(*ingest.Table, *value.Table) error,
) (model.Loaded, error) {
	w, err := r.warehouse(r.job.Warehouse)
	if err != nil {
		return model.Loaded{}, err
	}
	tab, err := r.readForImport(ctx, route.tab)
	if err != nil {
		return model.Loaded{}, err
	}
	r.progress.Rows += len(tab.Rows)
	r.advance()
	spec := r.job.Import.Spec()
	spec.LongestName = r.longestName()
	spec.Several = route.several
	spec.Adopt = r.options.Adopt
	return w.Load(ctx, route.table, dryRun, func(existing *value.Table) (model.Load, error) {
		table, err := ingest.Read(tab, spec, existing, route.tab.Zone())
		if err != nil {
			return model.Load{}, err
		}
		return model.Load{
			Mode:         r.job.Import.Mode,
			Columns:      table.Columns,
			Identifier:   table.Identifier,
			Rows:         table.Len(),
			Row:          table.Row,
			CreateClause: r.job.Import.CreateClause,
			Adopt:        r.options.Adopt,
		}, approve(table, existing)
	})
}

func (r *run) readForImport(ctx context.Context, tab *sink.Tab) (*grid.Snapshot, error) {
	var content reconcile.Content
	read := func() (err error) {
		pageRows := cmp.Or(r.job.BatchRows, reconcile.PageRows(tab.Size.Columns))
		content, err = reconcile.Pages{Tab: tab, Detail: sink.Shown, Rows: pageRows}.Read(ctx)
		return err
	}
	reopen := func(ctx context.Context) error {
		book, err := r.open(ctx, false)
		if err != nil {
			return err
		}
		if tab = book.ByID(tab.ID); tab == nil {
			return problem.TabDeleted()
		}
		return nil
	}
	err := reconcile.UntilStill(ctx, r.session, read, reopen)
	return content.Snapshot, err
}

func (r *run) addProblems(route route, problems problem.List) {
	for _, found := range problems {
		r.report.Details.Add(found.InTab(route.tab.Title))
	}
}

// permit keeps a load from emptying a table that is not ours, or most of one that is.
func (r *run) permit(route route, table *ingest.Table, existing *value.Table) error {
	if r.job.Import.Mode != model.Replace || existing == nil {
		return table.Misfit
	}
	if !existing.Owned && !r.options.Adopt {
		return problem.TableNotOurs(route.table)
	}
	if r.options.Force {
		return table.Misfit
	}
	return cmp.Or(table.Misfit, r.job.MaxDelete.Check(existing.Rows-table.Len(), existing.Rows))
}
