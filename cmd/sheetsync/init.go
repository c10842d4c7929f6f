package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"sheetsync/internal/config"
)

//go:embed starter.yaml
var starter []byte

// schemaFile is the name that the starter's first line gives.
const schemaFile = "sheetsync.schema.json"

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a starter file, and its JSON Schema beside it",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.writeStarter() },
	}
}

func (a *app) writeStarter() error {
	dir := filepath.Dir(a.config)
	schema, err := config.Schema()
	if err = errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	file, err := os.OpenFile(a.config, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already, and was left as it is; name another file with --config", a.config)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(starter)
	if err = errors.Join(err, file.Close(),
		os.WriteFile(filepath.Join(dir, schemaFile), append(schema, '\n'), 0o644)); err != nil {
		return err
	}
	a.out.println(plain, fmt.Sprintf(`Wrote %s, and %s for your editor. Next:
  1. Put in your query and your spreadsheet's link, and set WAREHOUSE_URL.
  2. sheetsync preview customers
  3. Set GOOGLE_CREDENTIALS to a service account's key file, and share the spreadsheet with that account.
  4. sheetsync check
  5. sheetsync --now --dry-run, and then without --dry-run`, a.config, schemaFile))
	return nil
}
