package main

import (
	"errors"

	"github.com/spf13/cobra"

	"sheetsync/internal/config"
	"sheetsync/internal/history"
	"sheetsync/internal/report"
)

func oneRun(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New("give the id of one run; sheetsync runs lists them")
	}
	return nil
}

func showCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "show RUN",
		Short: "Print a run's report, and what it changed",
		Args:  oneRun,
		RunE: func(cmd *cobra.Command, ids []string) error {
			return a.withPast(cmd.Context(), true, func(_ *config.File, store *history.Store) error {
				r, err := store.Show(cmd.Context(), ids[0])
				switch {
				case err != nil:
					return err
				case a.json:
					a.out.printJSON(map[string][]report.Report{"jobs": {r}})
				default:
					a.out.println(faint, "started "+clock(r.Started))
					a.out.printReport(r, false)
				}
				return nil
			})
		},
	}
}
