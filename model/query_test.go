package model

import (
	"strings"
	"testing"

	"sheetsync/model/value"
)

func TestCompile(t *testing.T) {
	vars := map[string]value.Value{"v": value.OfInt(1)}
	for _, c := range []struct {
		engine   engine
		sql, out string // or the start of the error
	}{
		{postgres, "select {{v}}::int, {{ v }}, '{{1,2}}', '{{other}}' ;", "select $1::int, $2, '{{1,2}}', '{{other}}'"},
		{postgres, "/* {{v}}; */ select $a$ ; $$ $a$, E'\\';', a$b$ -- {{v}}", "/* {{v}}; */ select $a$ ; $$ $a$, E'\\';', a$b$ -- {{v}}"},
		{postgres, `select '\', {{v}}`, `select '\', $1`},
		{mysqlEngine, "SELECT `a;`, '\\'', {{v}} # ;x", "SELECT `a;`, '\\'', ? # ;x"},
		{bigQuery, `(select """ " ; """, {{v}})`, `(select """ " ; """, ?)`},
		{postgres, "select 'a {{v}}'", "{{v}} stands inside quotes"},
		{postgres, "select $${{v}}$$", "{{v}} stands inside quotes"},
		{postgres, "select {{w}}", "the query uses {{w}}"},
		{sqliteEngine, "select 1; select 2", "the query has more than one statement"},
		{snowflake, "// select\nupdate t set a = 1", `the query starts with "update"`},
		{trinoEngine, "-- nothing", "the query is empty"},
	} {
		compiled, err := c.engine.syntax.compile(Query{SQL: c.sql, Vars: vars})
		if err == nil && compiled.sql != c.out || err != nil && !strings.HasPrefix(err.Error(), c.out) {
			t.Errorf("%s gives %q and %v, want %q", c.sql, compiled.sql, err, c.out)
		}
	}
}

// The mark is stored in users' tables, so this text must always be understood.
func TestStoredMark(t *testing.T) {
	db := postgresServer.Database(t)
	db.Run(`create table t (id numeric, ours text); comment on table t is E'Kept by finance.\nImported by sheetsync, columns:[pWFF]'`)
	_, err := open(t, Settings{URL: db.URL}).Load(t.Context(), "t", false, func(table *value.Table) (Load, error) {
		if !table.Owned || !table.Columns[0].Imported || table.Columns[1].Imported {
			t.Errorf("the table is %+v", table)
		}
		return Load{Mode: Replace, Columns: []value.Column{{Name: "v", Kind: value.Text, Imported: true}}}, nil
	})
	if got := db.Dump("select obj_description('t'::regclass)"); err != nil || got != "Kept by finance.\nImported by sheetsync, columns:[TJRI]" {
		t.Errorf("the comment is %q: %v", got, err)
	}
}
