package engines

import (
	"strings"
	"testing"

	"sheetsync/model"
	"sheetsync/model/value"
)

func TestCompile(t *testing.T) {
	vars := map[string]value.Value{"v": value.OfInt(1)}
	for _, c := range []struct {
		engine   string
		sql, out string // how it starts, or how the error does
	}{
		{"postgres", "select {{v}}::int, {{ v }}, '{{1,2}}', '{{other}}' ;",
			"select cast($1 as integer)::int, cast($1 as integer), '{{1,2}}', '{{other}}'"},
		{"postgres", "/* {{v}}; */ select $a$ ; $$ $a$, E'\\';', a$b$ -- {{v}}", "/* {{v}}; */ select $a$ ; $$ $a$, " +
			"E'\\';', a$b$ -- {{v}}"},
		{"postgres", `select '\', {{v}}`, `select '\', cast($1 as integer)`},
		{"postgres", "select /* a /* b */ ; {{w}} */ 1", "select /* a /* b */ ; {{w}} */ 1"},
		{"postgres", "select /* /* */ 1", "the comment that starts in line 1"},
		{"postgres", "select 1 -- \r; drop table t", "the query has more than one statement"},
		{"mysql", "select 1 --\n; drop table t", "the query has more than one statement"},
		{"mysql", "select 5--{{v}}", "select 5--1"},
		{"snowflake", "select 1 ->> delete from t", `the query has "->>"`},
		{"snowflake", "select '->>', {{v}}", "select '->>', :1"},
		{"snowflake", "with p as procedure() returns int as $$ $$ call p()", `the query has "procedure"`},
		{"redshift", "with x as (select 1) insert into t select 1", `the query has "into"`},
		{"databricks", "from t insert overwrite u select *", `the query has "insert"`},
		{"databricks", `select r'\', count(*) merge, {{v}}`, `select r'\', count(*) merge, cast(:p1 as int)`},
		{"sqlserver", "select 1 delete from t", `the query has "delete"`},
		{"sqlserver", "select 1delete from t", `the query has "delete"`},
		{"sqlserver", "select 1.e1DROP table t", `the query has "drop"`},
		{"sqlserver", "select 1 /* /* */ ' */ exec wipe --'", `the query has "exec"`},
		{"sqlserver", "select 1 --\rcommit", `the query has "commit"`},
		{"sqlserver", "select 1 as [a]]'] truncate table t --'", `the query has "truncate"`},
		{"sqlserver", "select next value for s", `the query has "next value for"`},
		{"sqlserver", "select * from openrowset(N'x', 'y', 'z')", `the query has "openrowset"`},
		{"sqlserver", "select [delete], 'drop', updated, iif(a, 1, 0) from t", "select [delete], 'drop', updated"},
		{"mysql", "SELECT `a;`, '\\'', {{v}} # ;x", "SELECT `a;`, '\\'', 1 # ;x"},
		{"bigquery", `(select """ " ; """, {{v}})`, `(select """ " ; """, @p1)`},
		{"postgres", "select 'a {{v}}'", "{{v}} stands inside quotes"},
		{"postgres", "select $${{v}}$$", "{{v}} stands inside quotes"},
		{"postgres", "select {{w}}", "the query uses {{w}}"},
		{"sqlite", "select 1; select 2", "the query has more than one statement"},
		{"snowflake", "// select\nupdate t set a = 1", `the query starts with "update"`},
		{"trino", "-- nothing", "the query is empty"},
	} {
		compiled, err := byScheme[c.engine].Syntax.Compile(model.Query{SQL: c.sql, Vars: vars})
		if err == nil && !strings.HasPrefix(compiled.SQL, c.out) || err != nil &&
			!strings.HasPrefix(err.Error(), c.out) {
			t.Errorf("%s gives %q and %v, want %q", c.sql, compiled.SQL, err, c.out)
		}
	}
}

func TestNoNameIsSQL(t *testing.T) {
	for _, c := range [][3]string{
		{"bigquery", "a\\` b", "`a\\\\\\` b`"}, {"sqlserver", "a] b", "[a]] b]"}, {"postgres", `a" b`, `"a"" b"`},
	} {
		if got := byScheme[c[0]].Syntax.Name(c[1]); got != c[2] {
			t.Errorf("%s quotes %s as %s", c[0], c[1], got)
		}
	}
}

func TestAnOptionThatCannotBeHonouredIsNamed(t *testing.T) {
	for address, phrase := range map[string]string{
		"sqlserver://me:secret@127.0.0.1?fedauth=ActiveDirectoryDefault": `"fedauth"`,
		"databricks://token:secret@127.0.0.1/sql?enableTelemetry=true":   `"enableTelemetry"`,
		"databricks://127.0.0.1/sql?authType=OauthU2M":                   "authType=OauthM2M",
		"bigquery://project/dataset?region=EU":                           `"region"`,
	} {
		if _, err := Open(model.Settings{URL: address}); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestEachSpellingOfASchemaIsKnown(t *testing.T) {
	for options, want := range map[string]string{
		"": "public", "schema=a": "a", "currentSchema=a": "a", "search_path=a,b": "a", "schema=a&search_path=b": "b",
	} {
		engine, u, err := Parse("postgres://127.0.0.1/db?" + options)
		if err != nil {
			t.Fatal(err)
		}
		if got := engine.Schema(u); got != want {
			t.Errorf("with %q, the schema is %s, want %s", options, got, want)
		}
	}
}
