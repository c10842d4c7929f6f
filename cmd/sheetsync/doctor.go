package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"sheetsync/internal/config"
	"sheetsync/internal/doctor"
	"sheetsync/internal/job"
	"sheetsync/mapping/problem"
)

func doctorCommand(a *app) *cobra.Command {
	var credentials string
	cmd := &cobra.Command{
		Use:   "doctor SPREADSHEET",
		Short: "Try on a spreadsheet what sheetsync assumes of Google",
		Long: "Try on a spreadsheet, given by its link or ID, what sheetsync assumes of Google.\n\n" +
			"It works in hidden tabs of its own, which it removes, and takes about two minutes.\n" +
			"With --json, the result holds nothing of yours, and can go in a bug report.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runDoctor(cmd.Context(), a, args[0], credentials)
		},
	}
	cmd.Flags().StringVar(&credentials, "credentials", "",
		"sign in with this key or login `FILE`, and read no --config")
	return cmd
}

func runDoctor(ctx context.Context, a *app, spreadsheet, credentials string) error {
	link, err := config.ParseLink(spreadsheet)
	if err != nil {
		return err
	}
	file, err := a.loadGoogle(credentials)
	if err != nil {
		return err
	}
	client := job.NewClient(file, nil)
	defer client.Close()

	findings, missed := []doctor.Finding{}, 0
	err = doctor.Examine(ctx, client, link.ID, func(found doctor.Finding) {
		findings = append(findings, found)
		if found.Outcome != doctor.Held {
			missed++
		}
		if !a.json {
			printFinding(a.out, file, found)
		}
	})
	if a.json {
		a.out.printJSON(struct {
			Version string           `json:"version"`
			Checks  []doctor.Finding `json:"checks"`
		}{buildVersion(), findings})
	}
	switch {
	case err != nil:
		return failure{errors.New(file.Redact(err.Error()))}
	case missed > 0:
		return failure{fmt.Errorf("%d of %s failed or did not finish; "+
			"please report what sheetsync doctor --json prints", missed, problem.Count(len(findings), "check"))}
	case !a.json:
		a.out.println(green, fmt.Sprintf("All %d assumptions held, and the scratch tabs are gone.", len(findings)))
	}
	return nil
}

// loadGoogle returns a file whose google section can be used, whatever is wrong with the rest.
func (p *project) loadGoogle(credentials string) (*config.File, error) {
	if credentials != "" {
		return config.OnlyGoogle(credentials)
	}
	file, _, err := p.load(nil, false)
	if file == nil || !file.HasGoogle() {
		return nil, err
	}
	_, err = file.Credentials(file.Google.Credentials)
	return file, err
}

func printFinding(out *terminal, file *config.File, found doctor.Finding) {
	colours := map[doctor.Outcome]style{doctor.Held: green, doctor.Failed: red, doctor.Unfinished: yellow}
	out.printLine(styled{colours[found.Outcome], fmt.Sprintf("%-11s", found.Outcome)}, styled{plain, found.Assumes})
	detail := func(s style, text string) { out.printLine(styled{plain, fmt.Sprintf("%11s", "")}, styled{s, text}) }
	for _, timing := range found.Timings {
		detail(faint, fmt.Sprintf("%s of %s took %.1f s", timing.Of, problem.Count(timing.Cells, "cell"),
			timing.Seconds))
	}
	switch {
	case found.Err != nil:
		detail(plain, "Seen: "+file.Redact(found.Err.Error()))
	case found.Seen != "":
		detail(plain, "Seen: "+found.Seen)
	}
	if found.Means != "" {
		detail(bold, found.Means)
	}
}
