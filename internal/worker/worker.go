// Package worker runs jobs on their schedules, reloads them, and stops them in good order.
package worker

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"sheetsync/internal/config"
	"sheetsync/internal/job"
	"sheetsync/internal/reconcile"
)

// Observer learns what a worker does.
type Observer interface {
	// Scheduled announces a file that has taken effect, and when each of its jobs runs next.
	Scheduled(file *config.File, jobs []*config.Job, next func(name string) time.Time)
	ReloadFailed(err error)
	Finished(report job.Report)
}

// Worker runs jobs on their schedules.
type Worker struct {
	Load     func() (*config.File, []*config.Job, error) // the file, and the scheduled jobs that are this worker's
	Options  job.Options
	Observer Observer

	running  sync.Map // the names of the jobs under way, whichever file started them
	retiring sync.WaitGroup
}

// shift is the jobs of one version of the file.
type shift struct {
	cron   *cron.Cron
	runner *job.Runner
}

// Run works until ctx ends, and then gives the runs under way a while to finish their writes.
// It loads the file again on each signal from reload. It fails only if the first load does.
func (w *Worker) Run(ctx context.Context, reload <-chan os.Signal) error {
	file, jobs, err := w.Load()
	if err != nil {
		return err
	}
	current := w.start(ctx, file, jobs, job.NewRunner(file, w.Options))
	for {
		select {
		case <-ctx.Done():
			w.Options.Log.Info("stopping")
			w.retire(current)
			w.wait()
			return nil
		case <-reload:
			file, jobs, err := w.Load()
			if err != nil {
				w.Options.Log.Error("the file was not reloaded, and the old schedule goes on", "error", err.Error())
				w.Observer.ReloadFailed(err)
				continue
			}
			w.Options.Log.Info("reloaded the file")
			previous := current
			current = w.start(ctx, file, jobs, previous.runner.Successor(file))
			w.retire(previous)
		}
	}
}

func (w *Worker) start(ctx context.Context, file *config.File, jobs []*config.Job, runner *job.Runner) shift {
	scheduler, entries := cron.New(), map[string]cron.EntryID{}
	for _, j := range jobs {
		entries[j.Name] = scheduler.Schedule(j.Cron, cron.FuncJob(func() { w.run(ctx, runner, j) }))
		w.Options.Log.Info("scheduled", "job", j.Name, "schedule", j.Schedule, "next",
			j.Cron.Next(time.Now()).In(j.Zone).Format(time.RFC3339))
	}
	w.Observer.Scheduled(file, jobs, func(name string) time.Time { return scheduler.Entry(entries[name]).Next })
	scheduler.Start()
	return shift{scheduler, runner}
}

func (w *Worker) run(ctx context.Context, runner *job.Runner, j *config.Job) {
	if _, busy := w.running.LoadOrStore(j.Name, true); busy {
		w.Options.Log.Warn("skipped a run, because the last one is still going", "job", j.Name)
		return
	}
	defer w.running.Delete(j.Name)
	report := runner.Run(ctx, j)
	if report.Interrupted {
		log := w.Options.Log.With("job", j.Name)
		if len(report.Problems) > 0 {
			log = log.With("problems", report.Problems)
		}
		log.Info("run stopped; the next one will finish the work")
		return
	}
	report.Log(w.Options.Log)
	w.Observer.Finished(report)
}

// retire starts no more of a shift's runs, and closes its connections once those under way have ended.
func (w *Worker) retire(s shift) {
	idle := s.cron.Stop()
	w.retiring.Go(func() {
		<-idle.Done()
		s.runner.Close()
	})
}

func (w *Worker) wait() {
	done := make(chan struct{})
	go func() {
		w.retiring.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(reconcile.Grace + time.Second):
		w.Options.Log.Warn("gave up waiting for a run to end")
	}
}
