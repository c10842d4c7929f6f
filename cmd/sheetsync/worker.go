package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"sheetsync/internal/config"
	"sheetsync/internal/worker"
)

// runWorker runs jobs on their schedules until the program is told to stop.
func (a *app) runWorker(ctx context.Context, names []string) error {
	reload := make(chan os.Signal, 1)
	signal.Notify(reload, syscall.SIGHUP)
	load := func() (*config.File, []*config.Job, error) { return a.loadScheduled(names) }
	file, jobs, err := load()
	if err != nil {
		return err
	}
	options, watcher, stop, err := a.setUp(ctx, file)
	if err != nil {
		return err
	}
	defer stop()
	w := worker.Worker{Load: load, Options: options, Observer: watcher}
	w.Run(ctx, file, jobs, reload)
	return nil
}

func (a *app) loadScheduled(names []string) (*config.File, []*config.Job, error) {
	file, jobs, err := a.load(names, false)
	jobs = worker.Runnable(jobs)
	if err == nil && len(jobs) == 0 && a.shard == (config.Shard{}) {
		err = fmt.Errorf(
			"%s: no selected job is enabled and has a schedule; give one a schedule, or run once with --now", a.config)
	}
	return file, jobs, err
}
