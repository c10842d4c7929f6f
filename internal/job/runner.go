// Package job makes one run of a sync or an import, and its report.
//
// A Runner runs the jobs of one file, which share its quota and its warehouses. It also checks and previews them.
package job

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"sheetsync/internal/config"
	"sheetsync/internal/history"
	"sheetsync/internal/reconcile"
	"sheetsync/mapping/problem"
	"sheetsync/model"
	"sheetsync/model/engines"
	"sheetsync/sink"
	"sheetsync/sink/auth"
)

// Options are what the command line adds to the file.
type Options struct {
	DryRun    bool
	Adopt     bool
	Force     bool
	Part      string         // the only one of a split to run
	History   *history.Store // nil to keep no runs
	Log       *slog.Logger
	Progress  func(Progress)    // may be nil
	Transport http.RoundTripper // to Google; nil for the network
}

// Progress is how far a run has come.
type Progress struct {
	reconcile.Progress
	Job     string
	Rows    int    // read from the source
	Waiting string // why, if it is
	Done    bool
}

// warehouse is what a run needs of a model.Warehouse.
type warehouse interface {
	Query(context.Context, model.Query, model.Consumer) error
	Describe(context.Context, model.Query, model.Consumer) error
	model.Loader
	Close() error
}

// Runner runs the jobs of one file. They share its quota, its connections and its bound on concurrency.
type Runner struct {
	file    *config.File
	options Options
	google  *sink.Client
	slots   chan struct{}

	// Tests lower these sizes, so that small tables take the paths of large ones.
	smallTab, countAfter int

	mu         sync.Mutex
	warehouses map[string]warehouse
	replacers  map[config.TableID]string // the import that has replaced each table
}

// NewRunner returns a runner. It connects to nothing until a job needs it.
func NewRunner(file *config.File, options Options) *Runner {
	if options.Progress == nil {
		options.Progress = func(Progress) {}
	}
	return &Runner{
		file:       file,
		options:    options,
		slots:      make(chan struct{}, file.Concurrency),
		warehouses: map[string]warehouse{},
		replacers:  map[config.TableID]string{},
		google:     NewClient(file, options.Transport),
	}
}

// NewClient returns a file's way to Google. The transport is nil for the network.
func NewClient(file *config.File, transport http.RoundTripper) *sink.Client {
	g := file.Google
	credentials, _ := file.Credentials(g.Credentials) // Load has reported any problem
	return sink.NewClient(sink.Options{
		Credentials: credentials, Endpoint: g.Endpoint, PerMinute: g.PerMinute, CellLimit: g.CellLimit,
		Timeout: time.Duration(g.Timeout), ConnectTimeout: time.Duration(g.ConnectTimeout),
		Attempts: g.Retry.Attempts, Wait: time.Duration(g.Retry.Wait), Jitter: 0.25, Transport: transport,
	})
}

// Successor returns a runner for a reloaded file, which goes on sharing r's quota and slots.
func (r *Runner) Successor(file *config.File) *Runner {
	next := NewRunner(file, r.options)
	next.google.ShareQuota(r.google)
	if cap(next.slots) == cap(r.slots) {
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
		return r.google.SignedIn(credentials, auth.BigQuery), err
	}
	w, err := engines.Open(settings)
	if err != nil {
		return nil, fmt.Errorf("warehouse %s: %w", name, err)
	}
	r.warehouses[name] = w
	return w, nil
}

// Run runs one job. Whatever goes wrong, even a panic, ends up in the report.
func (r *Runner) Run(ctx context.Context, job *config.Job) Report {
	defer r.acquire(ctx)()
	return r.run(ctx, job)
}

// Skip reports that a job does not run, because one that it comes after has failed.
func (r *Runner) Skip(ctx context.Context, job *config.Job, leader string) Report {
	return r.start(ctx, job).do(ctx, func(context.Context) error { return problem.LeaderFailed(leader) })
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
	if job.Import != nil {
		return run.do(ctx, run.importTabs)
	}
	return run.do(ctx, run.sync)
}
