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

// RunAll runs the imports side by side, and then the syncs, so that no sync puts back what people have just changed.
// A job waits for those that it comes after, and an import for a sync that has yet to make its tab.
func (r *Runner) RunAll(ctx context.Context, jobs []*config.Job) []Report {
	tasks := r.plan(ctx, jobs)
	for phase, left := 0, len(tasks); left > 0; phase++ {
		var running sync.WaitGroup
		for _, t := range tasks {
			if t.phase == phase {
				r.launch(ctx, t, &running)
				left--
			}
		}
		running.Wait()
	}
	reports := make([]Report, len(tasks))
	for i, t := range tasks {
		reports[i] = t.report
	}
	return reports
}

// task is one job of a RunAll. Imports run in the even phases, and syncs in the odd ones.
type task struct {
	job     *config.Job
	phase   int
	leaders []*task
	done    chan struct{}
	report  Report
}

func (r *Runner) plan(ctx context.Context, jobs []*config.Job) []*task {
	tasks := make([]*task, len(jobs))
	for i, job := range jobs {
		tasks[i] = &task{job: job, done: make(chan struct{})}
		if job.Sync != nil {
			tasks[i].phase = 1
		} else if slices.ContainsFunc(jobs, func(other *config.Job) bool { return r.waitsFor(ctx, job, other) }) {
			tasks[i].phase = 2
		}
	}
	for _, t := range tasks {
		isOther := func(other *task) bool { return !slices.Contains(t.job.After, other.job.Name) }
		t.leaders = slices.DeleteFunc(slices.Clone(tasks), isOther)
	}
	for isSettled := false; !isSettled; {
		isSettled = true
		for _, t := range tasks {
			if slices.ContainsFunc(t.leaders, func(leader *task) bool { return leader.phase > t.phase }) {
				t.phase += 2
				isSettled = false
			}
		}
	}
	return tasks
}

func (r *Runner) launch(ctx context.Context, t *task, running *sync.WaitGroup) {
	if len(t.leaders) == 0 {
		release := r.acquire(ctx) // here, so that jobs start in the file's order
		running.Go(func() {
			defer close(t.done)
			defer release()
			t.report = r.run(ctx, t.job)
		})
		return
	}
	running.Go(func() {
		defer close(t.done)
		for _, leader := range t.leaders {
			if <-leader.done; leader.report.Status == Failed {
				t.report = r.Skip(ctx, t.job, leader.job.Name)
				return
			}
		}
		t.report = r.Run(ctx, t.job)
	})
}

// waitsFor reports whether an import reads a tab that another job, a sync, has yet to make or fill.
func (r *Runner) waitsFor(ctx context.Context, imported, other *config.Job) bool {
	own, theirs := r.start(ctx, imported), r.start(ctx, other)
	if other.Sync == nil || !own.to.IsSameBook(theirs.to) {
		return false
	}
	target := theirs.target()
	target.OpenBook = own.open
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
