package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"sheetsync/internal/config"
	"sheetsync/mapping/problem"
	"sheetsync/model"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// route takes one tab to one table.
type route struct {
	tab      *sink.Tab
	table    string
	area     grid.Area // of the tab; zero for all of it
	optional bool      // nobody named the tab, so it may be empty
	several  bool      // the import has other tabs
}

// eachRoute uses each of an import's tabs on its own, so one that fails does not hold up the others.
func (r *run) eachRoute(ctx context.Context, use func(route) error) error {
	book, err := r.open(ctx)
	if err != nil {
		return err
	}
	if _, _, err := r.resolveRange(book); err != nil {
		return err
	}
	routes, err := r.namedRoutes(book)
	if err != nil {
		return err
	}
	if routes == nil {
		routes = r.everyRoute(book)
	}
	if err := r.nameTables(routes); err != nil {
		return err
	}
	if len(routes) == 1 {
		r.report.URL = routes[0].tab.URL()
	}
	var failures []error
	for _, route := range routes {
		route.several = len(routes) > 1
		err := r.findArea(&route, book)
		if err == nil {
			err = use(route)
		}
		switch {
		case errors.Is(err, problem.TabEmpty()) && route.optional:
			r.report.Details.Add(problem.TabSkipped(route.tab.Title, "empty"))
		case err != nil:
			failures = append(failures, fmt.Errorf("tab %q into table %s: %w", route.tab.Title, route.table, err))
		}
	}
	return errors.Join(failures...)
}

func (r *run) namedRoutes(book *sink.Book) (routes []route, err error) {
	add := func(tab *sink.Tab, title, table string) {
		switch {
		case tab == nil:
			err = errors.Join(err, problem.NoTabToLoad(title, book.Titles()))
		case !tab.IsGrid:
			err = errors.Join(err, problem.NoCellsToLoad(title))
		}
		routes = append(routes, route{tab: tab, table: table})
	}
	rangeTab, _, _ := r.resolveRange(book)
	switch table := r.job.Import.Table; {
	case r.to.Tab != "":
		add(book.ByTitle(r.to.Tab), r.to.Tab, table)
	case rangeTab != "" && r.job.Import.Tabs == nil:
		add(book.ByTitle(rangeTab), rangeTab, table)
	case r.to.GID != nil && table != "":
		add(book.ByID(*r.to.GID), fmt.Sprintf("gid=%d", *r.to.GID), table)
	}
	for _, target := range config.InOrder(r.job.Import.Tabs) {
		add(book.ByTitle(target.Name), target.Name, target.Table)
	}
	return routes, err
}

func (r *run) everyRoute(book *sink.Book) (routes []route) {
	table := r.job.Import.Table
	for _, tab := range book.Tabs {
		switch {
		case !tab.IsGrid:
			r.report.Details.Add(problem.TabSkipped(tab.Title, "a chart or a connected sheet"))
		case tab.IsHidden:
			r.report.Details.Add(problem.TabSkipped(tab.Title, "hidden"))
		default:
			routes = append(routes, route{tab: tab, table: table, optional: table == ""})
		}
	}
	return routes
}

// nameTables names a table after its tab where the file does not, and keeps two tabs from replacing each other.
func (r *run) nameTables(routes []route) error {
	job := r.job.Import
	sources := map[string]string{}
	for i := range routes {
		route := &routes[i]
		if route.table == "" {
			route.table = cmp.Or(r.file.TableFor(r.job, route.tab.Title), fmt.Sprintf("tab_%d", route.tab.ID))
		}
		mayShare := !route.optional && job.Mode != model.Replace && job.Table == ""
		if other, taken := sources[strings.ToLower(route.table)]; taken && !mayShare {
			return problem.TabsShareTable(other, route.tab.Title, route.table)
		}
		sources[strings.ToLower(route.table)] = route.tab.Title
	}
	return nil
}

func (r *run) longestName() int { return r.file.Warehouses[r.job.Warehouse].Engine.LongestName }

// resolveRange returns the import's range, which is zero if it has none, and the tab that it names, if any.
func (r *run) resolveRange(book *sink.Book) (title string, _ grid.Area, _ error) {
	name := strings.TrimSpace(r.job.Import.Range)
	if name == "" {
		return "", grid.Area{}, nil
	}
	if ref, isA1 := grid.ParseRange(name); isA1 {
		return ref.Tab, ref.Area(), nil
	}
	var names []string
	for _, named := range book.Ranges {
		if tab := book.ByID(named.TabID); tab != nil && strings.EqualFold(named.Name, name) {
			return tab.Title, named.Area, nil
		}
		names = append(names, named.Name)
	}
	return "", grid.Area{}, problem.NoSuchRange(name, names)
}

func (r *run) findArea(route *route, book *sink.Book) error {
	title, area, err := r.resolveRange(book)
	if err == nil && title != "" && !sink.SameTitle(title, route.tab.Title) {
		return problem.RangeElsewhere(r.job.Import.Range, title)
	}
	route.area = area
	return err
}
