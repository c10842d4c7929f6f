package job

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"sheetsync/internal/config"
	"sheetsync/sink"
)

// RunAll runs the imports side by side, and then the syncs, so that no sync puts back what people
// have just changed. An import whose tab one of the syncs has yet to make comes last.
func (r *Runner) RunAll(ctx context.Context, jobs []*config.Job) []Report {
	var imports, syncs, waiting []int
	for i, job := range jobs {
		switch {
		case job.Sync != nil:
			syncs = append(syncs, i)
		case slices.ContainsFunc(jobs, func(other *config.Job) bool { return r.waitsFor(ctx, job, other) }):
			waiting = append(waiting, i)
		default:
			imports = append(imports, i)
		}
	}
	reports := make([]Report, len(jobs))
	for _, phase := range [][]int{imports, syncs, waiting} {
		var running sync.WaitGroup
		for _, i := range phase {
			release := r.acquire(ctx) // here, so that jobs start in the file's order
			running.Go(func() {
				defer release()
				reports[i] = r.run(ctx, jobs[i])
			})
		}
		running.Wait()
	}
	return reports
}

// waitsFor reports whether an import reads a tab that another job, a sync, has yet to make or fill.
func (r *Runner) waitsFor(ctx context.Context, imported, other *config.Job) bool {
	own, theirs := r.start(ctx, imported), r.start(ctx, other)
	if other.Sync == nil || !own.to.IsSameBook(theirs.to) {
		return false
	}
	target := theirs.target()
	target.OpenBook = func(ctx context.Context) (*sink.Book, error) { return own.open(ctx, false) }
	if err := target.Open(ctx); err != nil {
		return other.Sync.Create && errors.Is(err, sink.ErrNoSpreadsheet) // any other, the runs will report
	}
	title := theirs.to.Tab
	if tab := target.Tab(); tab != nil {
		title = tab.Title
	}
	return own.mayRead(title) && target.IsUnmade(ctx)
}

// mayRead reports whether an import names a tab, or names none.
func (r *run) mayRead(title string) bool {
	named := slices.Collect(maps.Keys(r.job.Import.Tabs))
	if r.to.Tab != "" {
		named = append(named, r.to.Tab)
	}
	return named == nil || slices.ContainsFunc(named, func(name string) bool { return sink.SameTitle(name, title) })
}
