package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"sheetsync/internal/job"
	"sheetsync/internal/monitor"
)

// runNow runs jobs once, and prints their reports.
func (a *app) runNow(ctx context.Context, names []string) error {
	if a.adopt && len(names) == 0 {
		return errors.New("--adopt overrides a safeguard, so name the jobs that it is for")
	}
	file, jobs, err := a.load(names, false)
	if err != nil {
		return err
	}
	log, progress := a.narrate()
	watcher := monitor.New(log)
	defer flush(ctx, watcher)
	stop, err := a.serve(ctx, watcher, log)
	if err != nil {
		return err
	}
	defer stop()
	observer{watcher}.Scheduled(file, jobs, nil)

	runner := job.NewRunner(file, job.Options{DryRun: a.dryRun, Adopt: a.adopt, Log: log, Progress: progress})
	defer runner.Close()
	reports := runner.RunAll(ctx, jobs)
	for _, report := range reports {
		if !a.dryRun {
			watcher.Finished(report)
		}
		// Results may go to a file or a pipe, and a failure belongs in the log as well.
		if report.Status != job.OK && (a.json || !a.out.isTerminal && !a.err.isTerminal) {
			report.Log(log)
		}
		if !a.json {
			a.out.printReport(report, a.dryRun)
		}
	}
	if a.json {
		a.out.printJSON(map[string][]job.Report{"jobs": reports})
	}
	if slices.ContainsFunc(reports, func(report job.Report) bool { return report.Status != job.OK }) {
		return errReported
	}
	return nil
}

// flush gives alerts some time to go out, and less once the program has been told to stop.
func flush(ctx context.Context, watcher *monitor.Monitor) {
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(3*time.Second, cancel) })()
	watcher.Close(limited)
}
