package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const projectHead = "google: {endpoint: 'http://127.0.0.1'}\nwarehouses: {main: 'sqlite:w.db'}\n" +
	"defaults: {spreadsheet: book, identifier: id, table: t}\n"

// loadProject writes files, of which config.yaml gets a head, and loads that.
func loadProject(t *testing.T, target string, files map[string]string) (*File, string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if name == "config.yaml" && !strings.Contains(text, "warehouses") {
			text = projectHead + text
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700),
			os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	file, err := Load("config.yaml", Options{Env: func(string) (string, bool) { return "", false }, Target: target})
	if err != nil {
		return file, err.Error()
	}
	return file, ""
}

func TestAnIncludedFileHasItsOwnDefaultsAndPaths(t *testing.T) {
	file, problems := loadProject(t, "", map[string]string{
		"config.yaml": "include: ['*.yaml', team/*.yaml]\nsyncs: {a: }",
		"team/b.yaml": "defaults: {spreadsheet: theirs}\nsyncs: {b: {query_file: b.sql}}",
		"team/b.sql":  "select 1",
	})
	a, b := file.Syncs["a"], file.Syncs["b"]
	if got := fmt.Sprint(problems, a.Spreadsheet, " ", b.Spreadsheet, b.Identifier,
		b.Query); got != "book theirs[id]select 1" {
		t.Error(got)
	}
}

func TestATargetOverridesAndOnlyItsVariablesMustBeSet(t *testing.T) {
	files := map[string]string{
		"config.yaml": `google: {endpoint: 'http://127.0.0.1', timeout: 1s}
warehouses: {main: "${PROD_URL}"}
defaults: {table: t, identifier: id, vars: {since: 1, other: 2}}
include: more.yaml
default_target: dev
targets:
  dev: {google: {timeout: 2s}, warehouses: {main: "sqlite:dev.db"}, defaults: {tab: Dev}, vars: {since: 3}}
  prod: {alerts: {webhook: "${HOOK}"}}`,
		"more.yaml": "defaults: {tab: More}\nsyncs: {s: {spreadsheet: book}}",
	}
	file, problems := loadProject(t, "", files)
	s := file.Syncs["s"]
	got := fmt.Sprintln(problems, file.Google.Endpoint, time.Duration(file.Google.Timeout), s.Tab, s.Vars["since"].Text,
		s.Vars["other"].Text)
	if got != " http://127.0.0.1 2s Dev 3 2\n" {
		t.Error(got)
	}
	if _, problems = loadProject(t, "prod", files); !strings.Contains(problems, "PROD_URL") ||
		!strings.Contains(problems, "HOOK") {
		t.Error(problems)
	}
}

func TestMistakesInAProject(t *testing.T) {
	bomb := "x-0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for text, want := range map[string]string{
		"include: team.yaml\nsyncs: {b: }": "team.yaml:1: syncs.b: " +
			"the job at config.yaml:5 has this name too",
		"include: [nope/*.yaml]":                            `config.yaml:4: include: "nope/*.yaml" matches no file`,
		"targets: {dev: {}}\nsyncs: {a: }":                  "choose a target",
		"targets: {dev: {}}\ndefault_target: dv":            `did you mean "dev"`,
		"targets: {a: {}, b: {gogle: }}\ndefault_target: a": `targets.b: unknown key "gogle"`,
		"syncs: {a: {after: b}, b: {after: a}}":             "would wait for each other: a → b → a",
		"syncs: {a: {after: bb}, b: }":                      `there is no job "bb"`,
		"syncs: {a: {tab: '{{ today | upper }}'}}":          "is no var",
		"syncs: {a: {tab: '{{today:YYYY}}'}}":               "has no format such as",
		"syncs: {a: {tab: '{{n - 1}}', vars: {n: 5}}}":      "needs a date",
		"syncs: {a: {query: 'select {{today:%Y}}'}}":        "has a format",
		"syncs: {a: {query: '{{ config() }} select 1'}}":    "the query has Jinja ({{ config() }})",
		"syncs: {a: {query: 'select {% if x %} 1'}}":        "the query has Jinja",
		"syncs: {a: {query: 'select 1 /* a /* b'}}": "the comment that starts in line 1 of the query is " +
			"never closed",
		"syncs: {a: {query: \"table {{ ref('x') }}\"}}": "cannot read dbt's manifest",
		"syncs: {a: {describe: true}}":                  "needs dbt_model",
		bomb:                                            "with its aliases written out",
	} {
		_, problems := loadProject(t, "", map[string]string{"config.yaml": text, "team.yaml": "syncs: {b: }"})
		if !strings.Contains(problems, want) {
			t.Errorf("%.60s\ngives %s\nwant  %s", text, problems, want)
		}
	}
}

func TestDatesInNamesAndQueries(t *testing.T) {
	file, problems := loadProject(t, "", map[string]string{
		"config.yaml": "syncs: {a: {tab: '{{today - 7}} {{ today:%b %Y }} {{today+1:%d}}', query: " +
			"'select {{today - 1}}'}}",
	})
	now := time.Date(2027, 1, 3, 12, 0, 0, 0, time.UTC)
	statement, err := file.Warehouses["main"].Engine.Syntax.Compile(file.Syncs["a"].Model(now))
	got := fmt.Sprint(problems, file.Syncs["a"].Destination(now).Tab, statement.Args, err)
	if got != "2026-12-27 Jan 2027 04[2027-01-02] <nil>" {
		t.Error(got)
	}
}

func TestShardsPartTheJobsAndKeepGroupsTogether(t *testing.T) {
	text := "syncs:\n  same: {spreadsheet: b0}\n  later: {spreadsheet: own, after: s1}\n"
	for i := range 40 {
		text += fmt.Sprintf("  s%d: {spreadsheet: b%[1]d}\n", i)
	}
	file, _ := loadProject(t, "", map[string]string{"config.yaml": text})
	shardOf, count := map[string]int{}, 0
	for index := 1; index <= 5; index++ {
		jobs := file.InShard(file.Jobs(), Shard{index, 5})
		for _, job := range jobs {
			shardOf[job.Name] = index
		}
		if count += len(jobs); len(jobs) == 0 {
			t.Errorf("shard %d is empty", index)
		}
	}
	if count != 42 || len(shardOf) != 42 || shardOf["same"] != shardOf["s0"] || shardOf["later"] != shardOf["s1"] {
		t.Error(count, shardOf)
	}
}
