package job

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"sheetsync/internal/config"
	"sheetsync/mapping/ingest"
	"sheetsync/mapping/problem"
	"sheetsync/sink"
	"sheetsync/sink/auth"
)

// run is what a sync and an import share while they run.
type run struct {
	*Runner
	job      *config.Job
	to       config.Destination
	session  *sink.Session
	report   Report
	found    sink.File      // the spreadsheet, if it goes by name
	isPart   bool           // it shares its session and its progress
	keeps    bool           // it belongs in the history, as a part with nothing to write does not
	ledger   *ingest.Ledger // nil unless its sync stores inputs
	recorder *recorder      // nil if the run is not kept
	*tracker
}

// tracker holds a run's progress, which its parts share.
type tracker struct {
	tracking sync.Mutex // a read can wait for quota while the query goes on
	progress Progress
}

func (r *Runner) start(ctx context.Context, job *config.Job) *run {
	now := time.Now()
	scope := auth.WriteSheets
	if job.Import != nil && (!job.Import.Feedback || r.options.DryRun) {
		scope = auth.ReadSheets
	}
	run := &run{
		Runner:  r,
		job:     job,
		to:      job.Destination(now),
		session: r.google.Session(ctx.Done(), scope),
		report:  Report{Name: job.Name, Target: r.file.Target, Started: now, Details: problem.List{}},
		keeps:   true,
		tracker: &tracker{progress: Progress{Job: job.Name}},
	}
	run.session.OnWait = func(reason string, wait time.Duration) {
		if wait > 0 {
			r.options.Log.Warn(reason, "job", job.Name, "wait", wait.Round(time.Millisecond).String())
		}
		run.tracking.Lock()
		defer run.tracking.Unlock()
		waiting := run.progress
		waiting.Waiting = reason
		r.options.Progress(waiting)
	}
	return run
}

// do does a run's work, and keeps its report in the history.
func (r *run) do(ctx context.Context, work func(context.Context) error) Report {
	r.recorder = r.record(ctx)
	err := r.guarded(ctx, work)
	wasStopped := ctx.Err() != nil && (errors.Is(err, context.Cause(ctx)) || errors.Is(err, sink.ErrStopped))
	if wasStopped {
		err = sink.ErrStopped
		r.report.Interrupted = !r.report.Details.Has(problem.Warning)
	}
	report := r.finish(err)
	if r.recorder != nil {
		r.recorder.finish(ctx, report)
	}
	return report
}

func (r *run) guarded(ctx context.Context, work func(context.Context) error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v; please report it, with the stack from the log", fault)
			r.options.Log.Error("panic", "job", r.job.Name, "stack", string(debug.Stack()))
		}
	}()
	r.track(func(*Progress) {})
	return work(ctx)
}

// track changes the run's progress, and tells of it.
func (r *run) track(change func(*Progress)) {
	r.tracking.Lock()
	defer r.tracking.Unlock()
	change(&r.progress)
	r.options.Progress(r.progress)
}

// finish completes the report. Its status follows from the problems, and from the error that stopped the run.
func (r *run) finish(err error) Report {
	report := r.report
	if !r.isPart {
		report.Reads = r.session.Reads
		report.Writes = r.session.Writes
		report.Retries = r.session.Retries
		defer r.track(func(p *Progress) { p.Done = true })
	}
	report.Seconds = float64(time.Since(report.Started).Milliseconds()) / 1000
	for i, found := range report.Details {
		report.Details[i].Text = r.file.Redact(found.Text)
	}
	report.Problems = report.Details.Texts()
	switch {
	case err != nil:
		report.Status = Failed
		report.Error = r.job.Name + ": " + r.file.Redact(err.Error())
		report.ErrorDetails = new(diagnose(err))
	case report.Details.Has(problem.Warning):
		report.Status = Partial
	default:
		report.Status = OK
	}
	return report
}
