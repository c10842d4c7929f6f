package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sheetsync/internal/config"
	"sheetsync/internal/job"
	"sheetsync/internal/run"
	"sheetsync/mapping/problem"
	"sheetsync/model/engines"
)

//go:embed starter.yaml
var starter []byte

const warehouseVariable = "WAREHOUSE_URL"

func initCommand(a *app) *cobra.Command {
	var draft config.Draft
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a first file, which syncs one table",
		Long: "Write a first file, which syncs one table, and its JSON Schema beside it.\n\n" +
			"It reads some rows of the table, to propose an identifier. In a terminal, it asks for what the flags\n" +
			"do not say. Without any, it writes a starter to fill in. It never overwrites a file.",
		Example: "  sheetsync init --warehouse postgres://me@localhost/shop --table customers \\\n" +
			"    --spreadsheet https://docs.google.com/spreadsheets/d/…/edit --credentials key.json",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runInit(cmd.Context(), a, draft) },
	}
	flags := cmd.Flags()
	flags.StringVar(&draft.Warehouse, "warehouse", "", "the warehouse's `URL`; also "+warehouseVariable)
	flags.StringVar(&draft.Table, "table", "", "the `TABLE` or view to sync")
	flags.StringVar(&draft.Spreadsheet, "spreadsheet", "", "the spreadsheet's `LINK`")
	flags.StringVar(&draft.Credentials, "credentials", "", "a service account's key `FILE`; also GOOGLE_CREDENTIALS")
	flags.StringSliceVar(&draft.Identifier, "identifier", nil, "the `COLUMNS` that tell one row from another")
	return cmd
}

func runInit(ctx context.Context, a *app, draft config.Draft) error {
	if _, err := os.Stat(a.config); err == nil {
		return fmt.Errorf("%s exists already, and was left as it is; name another file with --config", a.config)
	}
	ask := newAsker(a.err)
	if err := ask.complete(ctx, &draft); err != nil {
		return err
	}
	if draft.Warehouse+draft.Table+draft.Spreadsheet == "" {
		return writeStarter(a)
	}
	address := cmp.Or(draft.Warehouse, os.Getenv(warehouseVariable))
	if address == "" || draft.Table == "" || draft.Spreadsheet == "" {
		return errors.New("init needs --warehouse, --table and --spreadsheet, or none of them for a starter file")
	}
	file, err := loadDraft(a.config, &draft, address)
	if err != nil {
		return err
	}
	if err := chooseIdentifier(ctx, a, ask, file, &draft); err != nil {
		return err
	}
	if err := writeConfig(a.config, draft.Text()); err != nil {
		return err
	}
	printSteps(a, stepsAfter(draft, file, address)...)
	return nil
}

// loadDraft leaves the draft's secrets to variables, and loads it as if those were set.
func loadDraft(path string, draft *config.Draft, address string) (*config.File, error) {
	if _, _, err := engines.Parse(address); err != nil {
		return nil, fmt.Errorf("--warehouse: %w", err)
	}
	if database, isFile := strings.CutPrefix(address, "sqlite:"); isFile {
		draft.Warehouse = "sqlite:" + spellFor(path, strings.TrimPrefix(database, "//"))
	} else if draft.Warehouse == "" || config.SecretsIn(address) != nil {
		draft.Warehouse = "${" + warehouseVariable + "}"
	}
	switch {
	case strings.HasPrefix(strings.TrimSpace(draft.Credentials), "{"):
		return nil, errors.New("--credentials takes the path of a key, since the file is to hold no secret")
	case draft.Credentials == "":
		draft.Credentials = "${GOOGLE_CREDENTIALS}"
	case draft.Credentials != "default":
		draft.Credentials = spellFor(path, draft.Credentials)
	}
	env := func(name string) (string, bool) {
		if name == warehouseVariable {
			return address, true
		}
		return os.LookupEnv(name)
	}
	file, err := config.Load(path, config.Options{Env: env, Offline: true, Text: draft.Text()})
	if problems, ok := errors.AsType[config.Problems](err); ok {
		return nil, fmt.Errorf("%s: %s", problems[0].Key, problems[0].Text) // its line is in no file yet
	}
	return file, err
}

// spellFor spells a path as a config file must, whose paths are relative to itself.
func spellFor(file, path string) string {
	if whole, err := filepath.Abs(path); err == nil && filepath.Dir(file) != "." {
		return whole
	}
	return path
}

func chooseIdentifier(ctx context.Context, a *app, ask asker, file *config.File, draft *config.Draft) error {
	log, _ := a.narrate()
	runner := job.NewRunner(file, run.Options{DryRun: true, Log: log})
	defer runner.Close()
	table, err := runner.Candidates(ctx, file.Jobs()[0])
	if err != nil {
		return failure{fmt.Errorf("%w\nNo file was written", err)}
	}
	if draft.Identifier == nil {
		draft.Identifier = table.Identifier()
		a.out.println(plain, describeProposal(draft.Identifier, table.Rows()))
		answer, err := ask.line(ctx, "Identifier", strings.Join(draft.Identifier, ", "))
		if err != nil {
			return err
		}
		draft.Identifier = slices.DeleteFunc(strings.Split(answer, ","), func(name string) bool { return name == "" })
	}
	for i, name := range draft.Identifier {
		name = strings.TrimSpace(name)
		if !slices.ContainsFunc(table.Names(), func(column string) bool { return strings.EqualFold(column, name) }) {
			return fmt.Errorf("identifier: %w", problem.NoSuchColumn(name, table.Names()))
		}
		draft.Identifier[i] = name
	}
	return nil
}

func describeProposal(identifier []string, rows int) string {
	if identifier == nil {
		return "No column tells the rows apart, so without an identifier each run will overwrite the tab's rows."
	}
	return fmt.Sprintf("The identifier will be %s, which differs in each of the %s that were read.",
		strings.Join(identifier, " with "), problem.Count(rows, "row"))
}

func stepsAfter(draft config.Draft, file *config.File, address string) (steps []string) {
	if strings.HasPrefix(draft.Warehouse, "$") && os.Getenv(warehouseVariable) != address {
		steps = append(steps,
			"Set "+warehouseVariable+" to the warehouse's URL, which holds a secret and so is not in the file.")
	}
	switch credentials, err := file.Credentials(file.Google.Credentials); {
	case err == nil && !credentials.IsLogin():
		steps = append(steps, "Share the spreadsheet with "+credentials.Account()+", as an editor.")
	case err != nil:
		where := "Save a service account's key as " + draft.Credentials
		if strings.HasPrefix(draft.Credentials, "$") {
			where = "Set GOOGLE_CREDENTIALS to a service account's key file"
		}
		steps = append(steps, where+", and share the spreadsheet with its client_email, as an editor.")
	}
	return append(steps, "sheetsync check", "sheetsync --now --dry-run, and then without --dry-run")
}

func writeStarter(a *app) error {
	if err := writeConfig(a.config, starter); err != nil {
		return err
	}
	printSteps(a, "Put in your query and your spreadsheet's link, and set "+warehouseVariable+".",
		"sheetsync preview customers",
		"Set GOOGLE_CREDENTIALS to a service account's key file, and share the spreadsheet with that account.",
		"sheetsync check", "sheetsync --now --dry-run, and then without --dry-run")
	return nil
}

func writeConfig(path string, text []byte) error {
	dir := filepath.Dir(path)
	schema, err := config.Schema()
	if err = errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close(),
		os.WriteFile(filepath.Join(dir, config.SchemaFile), append(schema, '\n'), 0o644))
}

func printSteps(a *app, steps ...string) {
	a.out.println(plain, fmt.Sprintf("Wrote %s, and %s for your editor. Next:", a.config, config.SchemaFile))
	for i, step := range steps {
		a.out.println(plain, fmt.Sprintf("  %d. %s", i+1, step))
	}
}
