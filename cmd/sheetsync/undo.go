package main

import (
	"context"

	"github.com/spf13/cobra"

	"sheetsync/internal/config"
	"sheetsync/internal/history"
	"sheetsync/internal/job"
	"sheetsync/internal/report"
	"sheetsync/internal/run"
)

func (a *app) undoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo RUN",
		Short: "Take back what a run of a sync changed, and pause the sync",
		Args:  oneRun,
		RunE: func(cmd *cobra.Command, ids []string) error {
			return a.withPast(cmd.Context(), false, func(file *config.File, store *history.Store) error {
				return a.undo(cmd.Context(), file, store, ids[0])
			})
		},
	}
	cmd.Flags().BoolVar(&a.dryRun, "dry-run", false, "show what would change, and write nothing")
	return cmd
}

func (a *app) undo(ctx context.Context, file *config.File, store *history.Store, id string) error {
	log, progress := a.narrate()
	runner := job.NewRunner(file, run.Options{DryRun: a.dryRun, History: store, Log: log, Progress: progress})
	defer runner.Close()
	r, err := runner.Undo(ctx, id)
	if err != nil {
		return err
	}
	return a.printReports(log, []report.Report{r})
}
