// Package job makes one run of a sync or an import, and its report.
package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"sheetsync/internal/config"
	"sheetsync/internal/value"
	"sheetsync/model"
	"sheetsync/sink"
)

// Grace is how long a write in flight, and its check, may go on after the program is told to stop.
const Grace = 20 * time.Second

// Options are what the command line adds to the file.
type Options struct {
	DryRun    bool
	Adopt     bool
	Log       *slog.Logger
	Progress  func(Progress)    // may be nil
	Transport http.RoundTripper // to Google; nil for the network
}

// Progress is how far a run has come.
type Progress struct {
	Job         string
	Rows        int // read from the source
	Batches     int
	Sent, Total int    // changes to rows
	Waiting     string // why, if it is
	Done        bool
}

// warehouse is what a run needs of a model.Warehouse.
type warehouse interface {
	Query(context.Context, model.Query, model.Consumer) error
	Describe(context.Context, model.Query, model.Consumer) error
	Load(ctx context.Context, table string, dryRun bool, plan func(*value.Table) (model.Load, error)) (model.Loaded, error)
	Close() error
}

// Runner runs the jobs of one file. They share its quota, its connections and its bound on concurrency.
type Runner struct {
	file    *config.File
	options Options
	google  *sink.Client
	slots   chan struct{}

	mu         sync.Mutex
	warehouses map[string]warehouse
}

// NewRunner returns a runner. It connects to nothing until a job needs it.
func NewRunner(file *config.File, options Options) *Runner {
	g := file.Google
	credentials, _ := file.Credentials(g.Credentials) // Load has reported any problem
	if options.Progress == nil {
		options.Progress = func(Progress) {}
	}
	return &Runner{
		file: file, options: options, slots: make(chan struct{}, file.Concurrency), warehouses: map[string]warehouse{},
		google: sink.NewClient(sink.Options{
			Credentials: credentials, Endpoint: g.Endpoint, PerMinute: g.PerMinute, CellLimit: g.CellLimit,
			Timeout: time.Duration(g.Timeout), ConnectTimeout: time.Duration(g.ConnectTimeout),
			Attempts: g.Retry.Attempts, Wait: time.Duration(g.Retry.Wait), Jitter: 0.25, Transport: options.Transport,
		}),
	}
}

// Successor returns a runner for a reloaded file, which goes on sharing r's quota and slots.
func (r *Runner) Successor(file *config.File) *Runner {
	next := NewRunner(file, r.options)
	if next.google.ShareQuota(r.google); cap(next.slots) == cap(r.slots) {
		next.slots = r.slots
	}
	return next
}

// Close ends the runner's connections. No run may be under way.
func (r *Runner) Close() {
	r.google.Close()
	for name, w := range r.warehouses {
		if err := w.Close(); err != nil {
			r.options.Log.Warn("closing a warehouse failed", "warehouse", name, "error", r.file.Redact(err.Error()))
		}
	}
}

func (r *Runner) warehouse(name string) (warehouse, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if w, ok := r.warehouses[name]; ok {
		return w, nil
	}
	declared := r.file.Warehouses[name]
	settings, err := r.file.Settings(declared)
	if err != nil {
		return nil, err
	}
	settings.Google = func() (*http.Client, error) {
		credentials, err := r.file.Credentials(cmp.Or(declared.Credentials, r.file.Google.Credentials))
		return r.google.SignedIn(credentials, sink.BigQuery), err
	}
	w, err := model.Open(settings)
	if err != nil {
		return nil, fmt.Errorf("warehouse %s: %w", name, err)
	}
	r.warehouses[name] = w
	return w, nil
}

// RunAll runs the syncs side by side, and then the imports, which may read what the syncs wrote.
func (r *Runner) RunAll(ctx context.Context, jobs []*config.Job) []Report {
	reports := make([]Report, len(jobs))
	for _, imports := range []bool{false, true} {
		var running sync.WaitGroup
		for i, job := range jobs {
			if (job.Import != nil) == imports {
				release := r.acquire(ctx) // here, so that jobs start in the file's order
				running.Go(func() {
					defer release()
					reports[i] = r.run(ctx, job)
				})
			}
		}
		running.Wait()
	}
	return reports
}

// Run runs one job. Whatever goes wrong, even a panic, ends up in the report.
func (r *Runner) Run(ctx context.Context, job *config.Job) Report {
	defer r.acquire(ctx)()
	return r.run(ctx, job)
}

func (r *Runner) acquire(ctx context.Context) (release func()) {
	select {
	case r.slots <- struct{}{}:
		return func() { <-r.slots }
	case <-ctx.Done():
		return func() {} // the run ends at its first step
	}
}

func (r *Runner) run(ctx context.Context, job *config.Job) Report {
	run := r.start(ctx, job)
	err := run.guarded(ctx)
	if ctx.Err() != nil && (errors.Is(err, context.Cause(ctx)) || errors.Is(err, sink.ErrStopped)) {
		err, run.report.Interrupted = sink.ErrStopped, run.report.Status == OK
	}
	return run.finish(err)
}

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
	if r.advance(); r.job.Import != nil {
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
	if r.note(problems...); cmp.Or(problems...) != "" {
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
