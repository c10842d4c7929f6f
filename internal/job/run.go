package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"sheetsync/internal/config"
	"sheetsync/sink"
)

// run is what a sync and an import share while they run.
type run struct {
	*Runner
	job      *config.Job
	to       config.Destination
	session  *sink.Session
	book     *sink.Book
	report   Report
	progress Progress
}

func (r *Runner) start(ctx context.Context, job *config.Job) *run {
	now, scope := time.Now(), sink.WriteSheets
	if job.Import != nil {
		scope = sink.ReadSheets
	}
	run := &run{
		Runner: r, job: job, to: job.Destination(now), session: r.google.Session(ctx.Done(), scope),
		report: Report{Name: job.Name, Status: OK, Started: now, Problems: []string{}}, progress: Progress{Job: job.Name},
	}
	run.session.OnWait = func(reason string, wait time.Duration) {
		if wait > 0 {
			r.options.Log.Warn(reason, "job", job.Name, "wait", wait.Round(time.Millisecond).String())
		}
		waiting := run.progress
		waiting.Waiting = reason
		r.options.Progress(waiting)
	}
	return run
}

func (r *run) guarded(ctx context.Context) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v; please report it, with the stack from the log", fault)
			r.options.Log.Error("panic", "job", r.job.Name, "stack", string(debug.Stack()))
		}
	}()
	r.advance()
	if r.job.Import != nil {
		return r.importTabs(ctx)
	}
	return (&syncRun{run: r, sync: r.job.Sync}).do(ctx)
}

// open reads the spreadsheet's properties, after finding it if it goes by name.
func (r *run) open(ctx context.Context, create bool) (err error) {
	if r.to.ID == "" {
		find := r.session.Find
		if create {
			find = r.session.FindOrCreate
		}
		if r.to.ID, err = find(ctx, sink.File{Name: r.to.Name, Folder: r.to.Folder}); err != nil {
			return err
		}
	}
	book, err := r.session.Open(ctx, r.to.ID)
	if errors.Is(err, sink.ErrSignIn) {
		return err
	}
	if err != nil {
		return fmt.Errorf("spreadsheet %s: %w", r.to.ID, err)
	}
	r.book, r.report.URL = book, cmp.Or(r.report.URL, book.URL())
	return nil
}

func (r *run) advance() { r.options.Progress(r.progress) }

// note adds problems that leave the job ok.
func (r *run) note(problems ...string) {
	for _, problem := range problems {
		if problem != "" && !slices.Contains(r.report.Problems, problem) {
			r.report.Problems = append(r.report.Problems, problem)
		}
	}
}

// fault adds problems that make the job partial.
func (r *run) fault(problems ...string) {
	r.note(problems...)
	if cmp.Or(problems...) != "" {
		r.report.Status = Partial
	}
}

func (r *run) finish(err error) Report {
	report := r.report
	report.Reads, report.Writes, report.Retries = r.session.Reads, r.session.Writes, r.session.Retries
	report.Seconds = float64(time.Since(report.Started).Milliseconds()) / 1000
	if err != nil {
		report.Status, report.Error = Failed, r.job.Name+": "+r.file.Redact(err.Error())
	}
	r.progress.Done = true
	r.advance()
	return report
}
