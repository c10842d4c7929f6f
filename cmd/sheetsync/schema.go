package main

import (
	"github.com/spf13/cobra"

	"sheetsync/internal/config"
)

func schemaCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the file's JSON Schema",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			schema, err := config.Schema()
			if err == nil {
				a.out.println(plain, string(schema))
			}
			return err
		},
	}
}
