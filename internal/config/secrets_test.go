package config

import (
	"strings"
	"testing"
)

func TestNoProblemShowsTheURLThatStandsWhereSomethingElseBelongs(t *testing.T) {
	const job = "syncs:\n  s: {table: t, spreadsheet: x, identifier: id, "
	for _, secret := range []string{
		"postgres://app:hunter2@db/prod", "postgres://app:hun ter2@db/prod", "databricks://db/x?token=hunter2",
	} {
		for _, text := range []string{
			job + "warehouse: '${URL}'}",
			job + "inputs: {Note: {}}, writeback: {table: n, warehouse: '${URL}'}}",
			job + "mode: '${URL}', timezone: '${URL}', batch_rows: '${URL}', start: '${URL}'}",
			job + "}\nhistory: {warehouse: '${URL}'}",
			job + "}\ndefault_target: ${URL}",
		} {
			_, err := Load("config.yaml", Options{
				Text: []byte("google: {credentials: default}\nwarehouses: {main: 'sqlite:x'}\n" + text),
				Env:  func(name string) (string, bool) { return map[string]string{"URL": secret}[name], name == "URL" },
			})
			if err == nil || strings.Contains(err.Error(), "ter2") {
				t.Errorf("%s gives %v", text, err)
			}
		}
	}
}
