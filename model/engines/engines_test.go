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
		sql, out string // or the start of the error
	}{
		{"postgres", "select {{v}}::int, {{ v }}, '{{1,2}}', '{{other}}' ;", "select $1::int, $2, '{{1,2}}', " +
			"'{{other}}'"},
		{"postgres", "/* {{v}}; */ select $a$ ; $$ $a$, E'\\';', a$b$ -- {{v}}", "/* {{v}}; */ select $a$ ; $$ $a$, " +
			"E'\\';', a$b$ -- {{v}}"},
		{"postgres", `select '\', {{v}}`, `select '\', $1`},
		{"mysql", "SELECT `a;`, '\\'', {{v}} # ;x", "SELECT `a;`, '\\'', ? # ;x"},
		{"bigquery", `(select """ " ; """, {{v}})`, `(select """ " ; """, ?)`},
		{"postgres", "select 'a {{v}}'", "{{v}} stands inside quotes"},
		{"postgres", "select $${{v}}$$", "{{v}} stands inside quotes"},
		{"postgres", "select {{w}}", "the query uses {{w}}"},
		{"sqlite", "select 1; select 2", "the query has more than one statement"},
		{"snowflake", "// select\nupdate t set a = 1", `the query starts with "update"`},
		{"trino", "-- nothing", "the query is empty"},
	} {
		compiled, err := byScheme[c.engine].Syntax.Compile(model.Query{SQL: c.sql, Vars: vars})
		if err == nil && compiled.SQL != c.out || err != nil && !strings.HasPrefix(err.Error(), c.out) {
			t.Errorf("%s gives %q and %v, want %q", c.sql, compiled.SQL, err, c.out)
		}
	}
}
