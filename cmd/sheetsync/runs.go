package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"sheetsync/internal/config"
	"sheetsync/internal/history"
	"sheetsync/internal/report"
	"sheetsync/mapping/problem"
)

func runsCommand(a *app) *cobra.Command {
	var record string
	var limit int
	cmd := &cobra.Command{
		Use:   "runs [NAME...]",
		Short: "List runs, newest first",
		RunE: func(cmd *cobra.Command, names []string) error {
			if record != "" && len(names) != 1 || limit < 1 {
				return errors.New("--record takes the name of one sync, and --limit 1 or more")
			}
			ctx := cmd.Context()
			return a.withPast(ctx, true, func(file *config.File, store *history.Store) error {
				past := store
				jobs, err := selectPast(ctx, file, past, names)
				switch {
				case err != nil:
					return err
				case record != "":
					return listChanges(ctx, a, past, names[0], record)
				default:
					return listRuns(ctx, a, past, jobs, limit)
				}
			})
		},
	}
	cmd.Flags().StringVar(&record, "record", "", "list the changes to the record with this `ID`")
	cmd.Flags().IntVar(&limit, "limit", 100, "how many runs to list")
	return cmd
}

// selectPast returns the jobs that names or globs mean, also those that have left the file.
func selectPast(ctx context.Context, file *config.File, past *history.Store, patterns []string) ([]string, error) {
	known, err := past.Jobs(ctx)
	if err != nil || len(patterns) == 0 {
		return known, err
	}
	for _, j := range file.Jobs() {
		known = append(known, j.Name)
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	var selected []string
	for _, pattern := range patterns {
		before := len(selected)
		inFile, _ := file.Select([]string{pattern}) // for its tags
		for _, j := range inFile {
			selected = append(selected, j.Name)
		}
		for _, name := range known {
			if matched, _ := path.Match(pattern, name); matched || name == pattern || report.IsOfPart(name, pattern) {
				selected = append(selected, name)
			}
		}
		if len(selected) == before {
			return nil, fmt.Errorf("there is no job %q; %s", pattern, problem.Suggest(pattern, known))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(selected))), nil
}

const clockLayout = "2006-01-02 15:04:05 MST"

func clock(t time.Time) string { return t.Local().Format(clockLayout) }

func listRuns(ctx context.Context, a *app, past *history.Store, jobs []string, limit int) error {
	reports, err := past.Reports(ctx, jobs, limit)
	switch {
	case err != nil:
		return failure{err}
	case a.json:
		a.out.printJSON(map[string][]report.Report{"runs": reports})
	case len(reports) == 0:
		a.out.println(faint, "no runs yet")
	default:
		rows := [][]styled{styleAll(bold, []string{"run", "job", "started", "status", ""})}
		for _, r := range reports {
			row := styleAll(plain,
				[]string{r.Run, r.Label(), clock(r.Started), string(r.Status), r.Outcome()})
			row[3].style = statusStyles[r.Status]
			rows = append(rows, row)
		}
		a.out.printTable(rows, 80)
	}
	return nil
}

func listChanges(ctx context.Context, a *app, past *history.Store, name, record string) error {
	changes, err := past.Record(ctx, name, record)
	switch {
	case err != nil:
		return failure{err}
	case a.json:
		a.out.printJSON(map[string][]history.RecordChange{"changes": changes})
	case len(changes) == 0:
		a.out.println(faint, fmt.Sprintf("no run of %s in the history has changed the record %q", name, record))
	default:
		for _, change := range changes {
			a.out.printLine(styled{bold, change.Run}, styled{plain, "  " + clock(change.Started)})
			a.out.printRowChange(change.RowChange)
		}
	}
	return nil
}
