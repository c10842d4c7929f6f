package job

import (
	"context"
	"slices"
	"sync"

	"sheetsync/internal/config"
	"sheetsync/internal/importer"
	"sheetsync/internal/report"
	"sheetsync/internal/spreadsheet"
	"sheetsync/internal/syncer"
)

// RunAll runs the imports side by side, and then the syncs, so that no sync puts back what people have just changed.
// A job waits for those that it comes after, and an import for a sync that has yet to make its tab.
func (r *Runner) RunAll(ctx context.Context, jobs []*config.Job) []report.Report {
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
	reports := make([]report.Report, len(tasks))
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
	report  report.Report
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
			if <-leader.done; leader.report.Status == report.Failed {
				t.report = r.Skip(ctx, t.job, leader.job.Name)
				return
			}
		}
		t.report = r.Run(ctx, t.job)
	})
}

// waitsFor reports whether an import reads a tab that another job, a sync, has yet to make or fill.
func (r *Runner) waitsFor(ctx context.Context, imported, other *config.Job) bool {
	own, theirs := r.Env.Start(ctx, imported), r.Env.Start(ctx, other)
	if other.Sync == nil || !own.To.IsSameBook(theirs.To) {
		return false
	}
	mayRead := func(title string) bool { return importer.MayRead(own, title) }
	return syncer.HasYetToFill(ctx, theirs, spreadsheet.Of(own).Open, mayRead)
}
