package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"sheetsync/model/value"
)

var environment = map[string]string{
	"GOOGLE_CREDENTIALS": "default",
	"WAREHOUSE_URL":      "sqlite:x.db",
	"TRICKY":             "a: b #c ${TRICKY}\n",
	"EMPTY":              "",
	"SEVEN":              "7",
}

func lookUp(name string) (string, bool) {
	text, ok := environment[name]
	return text, ok
}

const head = "google: {credentials: default}\nwarehouses: {main: 'sqlite:x.db'}\n"

func load(t *testing.T, text string, others ...string) (*File, error) {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(append(others, "config.yaml", text), 2) {
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(dir, "config.yaml"), Options{Env: lookUp})
}

func mustLoad(t *testing.T, text string, others ...string) *File {
	t.Helper()
	file, err := load(t, text, others...)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func want[T comparable](t *testing.T, what string, got, expected T) {
	t.Helper()
	if got != expected {
		t.Errorf("%s: got %v, want %v", what, got, expected)
	}
}

func TestTheExampleLoadsHoweverItIsSaved(t *testing.T) {
	example, err := os.ReadFile("../../config.example.yaml")
	if err != nil {
		t.Fatal(err)
	}
	text := string(example)
	for _, saved := range []string{
		text,
		"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"---\n" + strings.Replace(text, "# mode: upsert ", "mode: Upsert ", 1),
	} {
		file := mustLoad(t, saved)
		sync := file.Syncs["customers"]
		want(t, "mode", sync.Mode, "upsert")
		want(t, "fields", fmt.Sprint(sync.Spec().Selection.Fields),
			"[{Name name   0 } {MRR mrr $#,##0.00  0 } {Signed up signed_up   0 }]")
		want(t, "the var's kind", sync.Model(time.Now()).Vars["since"].Kind, value.Date)
		want(t, "the import's zone", file.Imports["targets"].Zone.String(), "Europe/Berlin")
	}
}

func TestTextStaysAsTyped(t *testing.T) {
	sync := mustLoad(t, head+`syncs:
  2024:
    table: ${TRICKY}$1 $$ $${SEVEN} ${EMPTY:-a}${UNSET:-b}
    spreadsheet: https://docs.google.com/spreadsheets/u/0/d/abc-_1/edit?gid=5#gid=5
    tab: 1.10
    batch_rows: ${SEVEN}
    identifier: 007
    vars: {code: "42", n: 42}
    fields: {No: true, 2024: , null: 1e3}`).Syncs["2024"]
	want(t, "table", sync.Table, "a: b #c ${TRICKY}\n$1 $$ $${SEVEN} ab")
	want(t, "destination", sync.Destination(time.Now()), Destination{Link: Link{ID: "abc-_1"}, Tab: "1.10"})
	want(t, "the rest", fmt.Sprint(sync.BatchRows, sync.Identifier, sync.Spec().Selection.Fields),
		"7 [007] [{No true   0 } {2024 2024   0 } {null 1e3   0 }]")
	vars := sync.Model(time.Now()).Vars
	want(t, "kinds of vars", [2]value.Kind{vars["code"].Kind, vars["n"].Kind}, [2]value.Kind{value.Text, value.Integer})
}

func TestDefaultsAnchorsAndMerges(t *testing.T) {
	file := mustLoad(t, head+`x-shared: &shared {mode: add, tab: Shared}
defaults: {table: t, spreadsheet: "x/d/id#gid=9", identifier: id, schedule: "@daily",
  vars: {a: 1, b: 2}, timezone: Pacific/Kiritimati}
syncs:
  merged: {<<: *shared, tab: "{{today}} {{a}}{{b}}", vars: {b: 3}}
  log: {mode: append, query_file: q.sql, schedule: null}
  named: {spreadsheet_name: Plan}`, "q.sql", "\ufeffselect 1\r\n")
	merged, log, now := file.Syncs["merged"], file.Syncs["log"], time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)
	want(t, "merged", string(merged.Mode)+" "+merged.Destination(now).Tab, "add 2025-01-02 13")
	want(t, "overridden",
		fmt.Sprint(log.Query, log.Table, log.Cron, log.Spec().Identifier.Columns, *log.Destination(now).GID),
		"select 1\r\n<nil> [] 9")
	want(t, "named", file.Syncs["named"].Destination(now), Destination{Name: "Plan", Tab: "named"})
}

func TestProblemsHaveTheirLine(t *testing.T) {
	const sync = head + "syncs:\n  s:\n    table: t\n    spreadsheet: id\n    identifier: id\n    "
	const imported = head + "imports:\n  i:\n    spreadsheet: id\n    "
	for text, says := range map[string]string{
		sync + "idenitfer: x": `:8: syncs.s: unknown key "idenitfer"; ` +
			`did you mean "identifier"?`,
		sync + "mode: upsret": `:8: syncs.s.mode: "upsret" is not known; ` +
			`did you mean "upsert"?`,
		sync + "mode: append": ":7: syncs.s.identifier: append adds every row, " +
			"whatever its identifier; to add only new ones, use mode: add",
		sync + "table: u":        `:8: syncs.s: "table" is set twice; it also stands in line 5`,
		sync + "query: select 1": ":5: syncs.s.table: query is set too",
		sync + "tab: ${UNSET}":   ":8: syncs.s.tab: the variable UNSET is not set",
		sync + "tab: {{today}}": ":8: syncs.s.tab: one value belongs here; " +
			"if it starts with { or [, put it in quotes",
		sync + "tab: a {{b}}": ":8: syncs.s.tab: it uses {{b}}",
		sync + "header: false": ":8: syncs.s.header: mode upsert finds its columns " +
			"by header",
		sync + "split_by: region":    ":8: syncs.s.split_by: all parts would go to one tab",
		sync + "split_by: today":     ":8: syncs.s.split_by: a var is called",
		sync + "keep: 3":             ":8: syncs.s.keep: it needs a date",
		sync + "template: id":        ":8: syncs.s.template: it goes with create",
		sync + "share: {column: c}":  ":8: syncs.s.share: it needs google.share_domains",
		sync + "pivot: {columns: c}": ":8: syncs.s.pivot: set columns",
		sync + "batch_rows: 0":       ":8: syncs.s.batch_rows: it must be at least 1",
		sync + "max_delete: 150%":    `:8: syncs.s.max_delete: "150%" is neither`,
		sync + "query_timeout: 30":   `:8: syncs.s.query_timeout: "30" is not a length of time`,
		sync + "start: 3B":           `:8: syncs.s.start: "3B" is not a cell`,
		sync + "timezone: Berlin":    `:8: syncs.s.timezone: "Berlin" is not a time zone`,
		sync + "warehouse: mian": `:8: syncs.s.warehouse: there is no warehouse "mian"; ` +
			`did you mean "main"?`,
		sync + "fields: {Name: a, name: b}": `:8: syncs.s.fields.name: ` +
			`in a tab this is the same header as "Name"`,
		sync + "tab:\u00a0Data":               ":8: this line has a no-break space",
		sync + "schedule: */5 * * * *":        ":8: this is not valid YAML",
		sync + "mode: add\n---\nsyncs: {}":    ":9: a second YAML document",
		imported + "mode: upsert":             ":6: imports.i.mode: upsert needs an identifier",
		imported + "tab: a\n    tabs: {b: c}": ":7: imports.i.tabs: it takes the place of tab and table",
		head + "syncs: [a]":                   ":3: syncs: keys with values belong here",
		head + "x-a: &a {<<: *a}\nsyncs: {s: *a}": ":4: syncs.s: one of query, query_file, table, " +
			"dbt_model must be set",
		strings.Replace(sync, "default", "k.json", 1): ":1: google.credentials: open ",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), "config.yaml"+says) {
			t.Errorf("%s\ngives %v\nwant  %s", text, err, says)
		}
	}
}

func TestDBTModels(t *testing.T) {
	const manifest = `{"nodes": {
		"a": {"resource_type": "model", "name": "orders", "version": 1, "latest_version": "2",
			"relation_name": "orders_v1"},
		"b": {"resource_type": "model", "name": "orders", "version": 2, "latest_version": "2",
			"relation_name": "orders_v2"},
		"c": {"resource_type": "model", "name": "step", "relation_name": null}}}`
	text := head + "dbt: {manifest: m.json}\nsyncs: {s: {dbt_model: %s, spreadsheet: id, identifier: id}}"
	want(t, "relation", mustLoad(t, fmt.Sprintf(text, "orders"), "m.json", manifest).Syncs["s"].Table, "orders_v2")
	for name, says := range map[string]string{"step": "ephemeral", "order": `did you mean "orders"`} {
		if _, err := load(t, fmt.Sprintf(text, name), "m.json", manifest); err == nil ||
			!strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %s", name, err, says)
		}
	}
}

func TestSchemaChecksFiles(t *testing.T) {
	text, err := Schema()
	if err != nil {
		t.Fatal(err)
	}
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema")
	example, _ := os.ReadFile("../../config.example.yaml")
	starter, _ := os.ReadFile("../../cmd/sheetsync/starter.yaml")
	for file, valid := range map[string]bool{
		string(example): true, string(starter): true,
		"x-a: 1\nsyncs: {s: {identifier: [a, b], max_delete: 5, tab: 2024, batch_rows: '${N}'}}\nimports: {i: " +
			"{names: as_is, tabs: {a: b}}}": true,
		"syncs: {s: {idenitfer: id}}": false, "syncs: {s: {mode: merge}}": false, "syncs: {s: {fields: {A: " +
			"{form: a}}}}": false,
	} {
		var parsed any
		_ = yaml.Unmarshal([]byte(file), &parsed)
		converted, _ := json.Marshal(parsed)
		instance, _ := jsonschema.UnmarshalJSON(bytes.NewReader(converted))
		if err := schema.Validate(instance); (err == nil) != valid {
			t.Errorf("%s\ngives %v", file, err)
		}
	}
	want(t, "it has descriptions", bytes.Contains(text, []byte(`"description": "How rows are written.`)), true)
}

func TestEveryKeyIsInTheReference(t *testing.T) {
	reference, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	var about descriptions
	if err := yaml.Unmarshal(aboutText, &about); err != nil {
		t.Fatal(err)
	}
	sections := []any{
		File{}, Google{}, Retry{}, Warehouse{}, Alerts{}, DBT{}, Sync{}, Field{}, Import{}, Column{}, Naming{},
	}
	for _, section := range sections {
		fields, _ := fieldsOf(reflect.TypeOf(section))
		for key := range fields {
			if about[reflect.TypeOf(section).Name()][key] == "" && about["Job"][key] == "" {
				t.Errorf("about.yaml does not have %s", key)
			}
			if !regexp.MustCompile("[`.]" + key + "[`.]").Match(reference) {
				t.Errorf("docs/configuration.md does not have %s", key)
			}
		}
	}
}

func TestShareIsRefusedWhereItWouldShowTooMuch(t *testing.T) {
	const file = "google: {endpoint: 'http://127.0.0.1', share_domains: example.com}\nwarehouses: {main: " +
		"'sqlite:x'}\n" +
		"syncs: {s: {table: t, identifier: id, %s}}"
	for keys, says := range map[string]string{
		"spreadsheet: id, share: {column: c}": "only to spreadsheets " +
			"that the sync makes",
		"spreadsheet_name: N, create: true, split_by: r, tab: '{{r}}', share: {column: c}":  "everyone would see every",
		"spreadsheet_name: N, create: true, share: {emails: [a@example.com, b@other.test]}": `"b@other.test"`,
		"spreadsheet_name: N, create: true, share: {emails: a@example.com, role: owner}":    `"owner" is not known`,
		"spreadsheet: '{{r}}', split_by: r": "a value cannot choose " +
			"a link",
	} {
		if _, err := load(t, fmt.Sprintf(file, keys)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s gives %v, want %q", keys, err, says)
		}
	}
}
