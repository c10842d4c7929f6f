package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"sheetsync/internal/config"
	"sheetsync/internal/job"
	"sheetsync/internal/report"
	"sheetsync/internal/run"
	"sheetsync/mapping"
)

// runNow runs jobs once, and prints their reports.
func runNow(ctx context.Context, a *app, flags runFlags, names []string) error {
	file, jobs, err := a.load(names, false)
	if err != nil {
		return err
	}
	if flags.adopt && len(names) == 0 && len(file.Jobs()) > 1 {
		return errors.New("--adopt overrides a safeguard, so name the jobs that it is for")
	}
	if flags.force && len(names) == 0 {
		return errors.New("--force passes every guard, so name the jobs that it is for")
	}
	if flags.part != "" && (len(jobs) != 1 || jobs[0].Sync == nil || jobs[0].Sync.SplitBy == "") {
		return errors.New("--part is for one sync that has split_by; name it")
	}
	file.History.Enabled = file.History.Enabled && !flags.dryRun
	options, watcher, stop, err := setUp(ctx, a, file, flags.listen)
	if err != nil {
		return err
	}
	defer stop()
	watcher.Scheduled(ctx, file, jobs, nil)

	options.DryRun, options.Part = flags.dryRun, flags.part
	options.Flags = mapping.Flags{Force: flags.force, Adopt: flags.adopt, Resume: flags.resume}
	runner := job.NewRunner(file, options)
	defer runner.Close()
	reports := runner.RunAll(ctx, jobs)
	for _, r := range reports {
		if !flags.dryRun {
			watcher.Finished(r)
		}
	}
	return a.printReports(options.Log, reports, flags.dryRun)
}

// setUp opens what runs need around them: the log, the history and the monitor.
func setUp(
	ctx context.Context, a *app, file *config.File, listen string,
) (_ run.Options, _ observer, stop func(), _ error) {
	log, progress := a.narrate()
	store, err := openHistory(ctx, file, log)
	if err != nil {
		return run.Options{}, observer{}, nil, err
	}
	watcher, stopWatching, err := watch(ctx, log, store, listen)
	if err != nil {
		store.Close()
		return run.Options{}, observer{}, nil, err
	}
	return run.Options{History: store, Log: log, Progress: progress}, watcher, func() {
		stopWatching()
		store.Close()
	}, nil
}

// printReports fails unless all of the reports are ok.
func (c *console) printReports(log *slog.Logger, reports []report.Report, dryRun bool) error {
	for _, r := range reports {
		// Results may go to a file or a pipe, and a failure belongs in the log as well.
		if r.Status != report.OK && (c.json || !c.out.isTerminal && !c.err.isTerminal) {
			r.Log(log)
		}
		if !c.json {
			c.out.printReport(r, dryRun)
		}
	}
	if c.json {
		c.out.printJSON(map[string][]report.Report{"jobs": reports})
	}
	if slices.ContainsFunc(reports, func(r report.Report) bool { return r.Status != report.OK }) {
		return failure{errPrinted}
	}
	return nil
}
