package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"sheetsync/internal/config"
	"sheetsync/internal/phrase"
	"sheetsync/mapping/ingest"
	"sheetsync/model"
	"sheetsync/model/value"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// route takes one tab to one table.
type route struct {
	tab      *sink.Tab
	table    string
	optional bool // nobody named the tab, so it may be empty
	several  bool // the import has other tabs
}

// importTabs loads each tab on its own, so one that fails does not hold up the others.
func (r *run) importTabs(ctx context.Context) error {
	return r.eachRoute(ctx, func(route route) error {
		var table *ingest.Table
		loaded, err := r.load(ctx, route, r.options.DryRun, func(read *ingest.Table, existing *value.Table) error {
			table = read
			return r.permit(route, table, existing)
		})
		if err != nil {
			return err
		}
		r.fault(route.label(table.Faults)...)
		r.note(route.label(table.Problems)...)
		report := &r.report
		report.Rows, report.Skipped = report.Rows+table.Read, report.Skipped+table.Read-table.Len()
		report.Added, report.Updated = report.Added+loaded.Added, report.Updated+loaded.Updated
		report.Unchanged, report.Deleted = report.Unchanged+loaded.Unchanged, report.Deleted+loaded.Deleted
		return nil
	})
}

func (r *run) eachRoute(ctx context.Context, use func(route) error) error {
	if err := r.open(ctx, false); err != nil {
		return err
	}
	routes, err := r.routes()
	if err != nil {
		return err
	}
	var failures []error
	for _, route := range routes {
		switch err := use(route); {
		case errors.Is(err, ingest.ErrEmpty) && route.optional:
			r.note(fmt.Sprintf("the tab %q was skipped: it is empty", route.tab.Title))
		case err != nil:
			failures = append(failures, fmt.Errorf("tab %q into table %s: %w", route.tab.Title, route.table, err))
		}
	}
	return errors.Join(failures...)
}

func (route route) label(problems []string) []string {
	labelled := make([]string, len(problems))
	for i, problem := range problems {
		labelled[i] = fmt.Sprintf("tab %q: %s", route.tab.Title, problem)
	}
	return labelled
}

func (r *run) routes() ([]route, error) {
	routes, err := r.namedRoutes()
	if err != nil {
		return nil, err
	}
	if routes == nil {
		for _, tab := range r.book.Tabs {
			if tab.IsGrid {
				routes = append(routes, route{tab: tab, table: r.job.Import.Table, optional: r.job.Import.Table == ""})
			} else {
				r.note(fmt.Sprintf("the tab %q was skipped: it is a chart or a connected sheet", tab.Title))
			}
		}
	}
	naming := r.job.Import.Spec().Naming
	naming.AsIs = false
	sources := map[string]string{}
	for i := range routes {
		route := &routes[i]
		fallback := fmt.Sprintf("tab_%d", route.tab.ID)
		route.table = cmp.Or(route.table, ingest.Fit(cmp.Or(naming.Name(route.tab.Title), fallback), "", r.longestName()))
		route.several = len(routes) > 1
		if other, taken := sources[strings.ToLower(route.table)]; taken && (route.optional || r.job.Import.Mode == model.Replace || r.job.Import.Table != "") {
			return nil, fmt.Errorf("the tabs %q and %q would both load into the table %s; "+
				"name one in tab, or give each a table in tabs", other, route.tab.Title, route.table)
		}
		sources[strings.ToLower(route.table)] = route.tab.Title
	}
	if len(routes) == 1 {
		r.report.URL = routes[0].tab.URL()
	}
	return routes, nil
}

func (r *run) namedRoutes() (routes []route, err error) {
	add := func(tab *sink.Tab, title, table string) {
		switch {
		case tab == nil:
			err = errors.Join(err, fmt.Errorf("the spreadsheet has no tab %q, so nothing was loaded; %s", title, phrase.Suggest(title, r.book.Titles())))
		case !tab.IsGrid:
			err = errors.Join(err, fmt.Errorf("the tab %q is a chart or a connected sheet, which cannot be imported; name another", title))
		}
		routes = append(routes, route{tab: tab, table: table})
	}
	switch table := r.job.Import.Table; {
	case r.to.Tab != "":
		add(r.book.ByTitle(r.to.Tab), r.to.Tab, table)
	case r.to.GID != nil && table != "":
		add(r.book.ByID(*r.to.GID), fmt.Sprintf("gid=%d", *r.to.GID), table)
	}
	for _, target := range config.InOrder(r.job.Import.Tabs) {
		add(r.book.ByTitle(target.Name), target.Name, target.Table)
	}
	return routes, err
}

func (r *run) longestName() int { return r.file.Warehouses[r.job.Warehouse].Engine.LongestName }

// load reads a tab, and loads it if approve lets it.
func (r *run) load(ctx context.Context, route route, dryRun bool, approve func(*ingest.Table, *value.Table) error) (model.Loaded, error) {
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
	spec.LongestName, spec.Several, spec.Adopt = r.longestName(), route.several, r.options.Adopt
	return w.Load(ctx, route.table, dryRun, func(existing *value.Table) (model.Load, error) {
		table, err := ingest.Read(tab, spec, existing, r.book.Zone)
		if err != nil {
			return model.Load{}, err
		}
		return model.Load{
			Mode: r.job.Import.Mode, Columns: table.Columns, Identifier: table.Identifier, Rows: table.Len(), Row: table.Row,
			CreateClause: r.job.Import.CreateClause, Adopt: r.options.Adopt,
		}, approve(table, existing)
	})
}

func (r *run) readForImport(ctx context.Context, tab *sink.Tab) (snapshot *grid.Snapshot, err error) {
	err = r.untilStill(ctx, func() (err error) {
		pageRows := cmp.Or(r.job.BatchRows, sink.PageRows(tab.Size.Columns))
		snapshot, _, err = tab.Read(ctx, pageRows, func(*grid.Snapshot) []int { return nil })
		return err
	}, func() error {
		if err := r.open(ctx, false); err != nil {
			return err
		}
		tab = r.book.ByID(tab.ID)
		if tab == nil {
			return errors.New("someone deleted the tab while it was being read")
		}
		return nil
	})
	return snapshot, err
}

// permit keeps a load from emptying a table that is not ours, or most of one that is.
func (r *run) permit(route route, table *ingest.Table, existing *value.Table) error {
	if r.job.Import.Mode != model.Replace || existing == nil {
		return table.Misfit
	}
	if !existing.Owned && !r.options.Adopt {
		return fmt.Errorf("sheetsync did not create %s, so it will not replace its rows; "+
			"name another table, or run once with --adopt to take it over", route.table)
	}
	return cmp.Or(table.Misfit, r.job.MaxDelete.Check(existing.Rows-table.Len(), existing.Rows))
}
