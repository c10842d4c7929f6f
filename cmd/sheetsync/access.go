package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"sheetsync/internal/config"
	"sheetsync/internal/job"
	"sheetsync/internal/spreadsheet"
	"sheetsync/sink/auth"
)

func accessCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "access [NAME...]",
		Short: "List the spreadsheets that the syncs have made, and who can open each",
		RunE: func(cmd *cobra.Command, names []string) error {
			a.mayBeEmpty = true
			file, _, err := a.load(nil, false)
			if err != nil {
				return err
			}
			client := job.NewClient(file, nil)
			defer client.Close()
			session := client.Session(cmd.Context().Done(), auth.ReadSheets)
			listed, err := spreadsheet.Survey(cmd.Context(), session, file, makers(file, names))
			switch {
			case err != nil:
				return failure{errors.New(file.Redact(err.Error()))}
			case a.json:
				a.out.printJSON(map[string][]spreadsheet.Listed{"files": listed})
			default:
				printAccess(a.out, listed)
			}
			if slices.ContainsFunc(listed, func(l spreadsheet.Listed) bool { return l.Error != "" }) {
				return failure{errPrinted}
			}
			return nil
		},
	}
}

// makers returns the names that some selectors stand for. One that selects nothing is that of a sync which has left.
func makers(file *config.File, selectors []string) (names []string) {
	for _, selector := range selectors {
		jobs, _ := file.Select([]string{selector})
		for _, selected := range jobs {
			names = append(names, selected.Names()...)
		}
		names = append(names, selector)
	}
	return names
}

func printAccess(t *terminal, files []spreadsheet.Listed) {
	if len(files) == 0 {
		t.println(plain, "Drive shows no spreadsheet that such a sync has made.")
	}
	for _, file := range files {
		sync := cmp.Or(file.Job, "an unknown sync")
		heading := []styled{{bold, sync}, {plain, "  " + file.Name}, {faint, "  " + file.URL}}
		if file.IsTrashed {
			heading = append(heading, styled{yellow, "  in the bin"})
		}
		if file.IsOrphaned {
			heading = append(heading, styled{yellow, "  its sync is no longer in the file"})
		}
		t.printLine(heading...)
		for _, reader := range file.Access {
			by := styled{faint, "  not by sheetsync"}
			if reader.IsOurs {
				by = styled{green, "  by sheetsync"}
			}
			t.printLine(styled{plain, "  " + reader.Address + "  " + reader.Role}, by)
		}
		if file.Error != "" {
			t.println(red, "  error: "+file.Error)
		}
	}
}
