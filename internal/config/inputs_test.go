package config

import (
	"strings"
	"testing"
)

func TestInputsThatCannotWorkAreRefused(t *testing.T) {
	const sound = "identifier: id, inputs: {Notes: {}}"
	for keys, phrase := range map[string]string{
		"mode: overwrite, inputs: {Notes: {}}":                            "use mode: mirror",
		"mode: append, inputs: {Notes: {}}, writeback: n":                 "mode append has none",
		"identifier: id, writeback: n":                                    "there is none",
		"identifier: id, inputs: {ID: {}}":                                "a column that the sync writes",
		"identifier: id, fields: {Next_call: x}, inputs: {Next call: {}}": "a column that the sync writes",
		"identifier: id, inputs: {a b: {}, AB: {}}":                       "another input",
		"identifier: id, inputs: {Updated at: {}}, writeback: n":          `another column called "updated_at"`,
		"identifier: id, inputs: {'?': {}}, writeback: n":                 "set name",
		"identifier: input, inputs: {Notes: {}}, writeback: n":            `another column called "input"`,
		sound + ", writeback: {warehouse: main}":                          "set table",
		sound + ", writeback: {table: n, warehouse: mian}":                `no warehouse "mian"`,
		sound + ", writeback: n, tab: 'Day {{today}}'":                    "earlier day's tab",
		sound + ", writeback: loaded":                                     "other writes the table loaded",
		sound + ", protect: lock":                                         "warn",
	} {
		_, err := load(t, head+"imports: {other: {spreadsheet: b, tab: t, table: loaded}}\n"+
			"syncs: {s: {table: t, spreadsheet: b, "+keys+"}}")
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v, want %q", keys, err, phrase)
		}
	}
}

func TestTheLogIsNamedAfterItsTable(t *testing.T) {
	for table, expected := range map[string]string{"a.notes": "a.notes_changes",
		`a."My notes"`: `a."My notes_changes"`} {
		_, log := (&Writeback{Table: table}).tables()
		want(t, table, log, expected)
	}
}
