package sqlite_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"sheetsync/integration/contract"
	"sheetsync/integration/testdb"
	"sheetsync/model"
	"sheetsync/model/value"
)

func TestSQLite(t *testing.T) {
	db := testdb.SQLite(t)
	db.Run(
		`create table t (anything, day date, wall datetime, at timestamp, zulu datetime,
			junk date, yes boolean, doc json, raw blob, code text);
		insert into t values ('007', '2025-03-03', '2025-03-03 21:00:00', '2025-03-03T21:00:00+09:00',
			'2025-03-03T21:00:00Z', 'soon', 1, '{"a": 1}', x'cafe', '2025-03-03')`,
	)
	const count = "with recursive s(n) as (select 1 union all select n + 1 from s where n < 5000) "
	contract.Subject{
		Settings: model.Settings{URL: db.URL},
		Values: map[string]string{
			"select null":               "null",
			"select anything from t":    "text 007",
			"select 1 + 0.5":            "number 1.5",
			"select 900000000000000001": "number 900000000000000001",
			"select day from t":         "date 2025-03-03",
			"select wall from t":        "datetime 2025-03-03T21:00:00",
			"select at from t":          "instant 2025-03-03T12:00:00",
			"select zulu from t":        "instant 2025-03-03T21:00:00",
			"select junk from t":        "text soon",
			"select code from t":        "text 2025-03-03",
			"select yes from t":         "boolean true",
			"select doc from t":         `text {"a":1}`,
			"select raw from t":         "text cafe",
		},
		Echo:   "select {{text}}, {{n}}, iif(date('2025-03-04') = {{day}} and 100 > {{n}}, 'yes', 'no')",
		Many:   count + "select n, day from (select 5001 - n as n from s), t order by n",
		Midway: count + "select json(iif(n < 4000, '1', '{')) from s",
		Slow:   "with recursive s(n) as (select 1 union all select n + 1 from s) select count(*) from s, t",
		Running: func() bool { // a reader keeps others from locking the file
			_, err := db.Exec("pragma busy_timeout = 0; begin exclusive; commit")
			return err != nil
		},
		Writes: []string{"with x as (select 1) delete from t", "pragma user_version = 1", "vacuum into 'copy.db'"},
		Intact: func() bool { return db.Dump("select count(*) from t") == "1" },
	}.Run(t)
}

func TestSQLiteModelDoesNotCreateAMissingFile(t *testing.T) {
	dir := t.TempDir()
	err := contract.Open(t, model.Settings{URL: "sqlite:my data?.db", Dir: dir}).
		Query(t.Context(), model.Query{SQL: "select 1"}, &contract.Result{})
	if _, statErr := os.Stat(filepath.Join(dir, "my data?.db")); !errors.Is(err, os.ErrNotExist) || statErr == nil {
		t.Errorf("got %v, and the file: %v", err, statErr)
	}
}

// Version 1 kept the mark inside the CREATE TABLE. It is still read there, and that text is never edited.
func TestStoredMarkInSQLite(t *testing.T) {
	db := testdb.SQLite(t)
	const definition = "CREATE TABLE t (/* Imported by sheetsync, columns:[pWFF] */ id INTEGER, v TEXT)"
	db.Run(definition)
	w := contract.Open(t, model.Settings{URL: db.URL})
	for _, wasImported := range []bool{false, true} {
		_, table := contract.Load(t, w, "t", contract.LoadOf(model.Replace, value.Text, "a"))
		if !table.Owned || !table.Columns[0].Imported || table.Columns[1].Imported != wasImported {
			t.Errorf("the table is %+v", table)
		}
	}
	got := db.Dump("select replace(sql, substr(name, 16), '') from sqlite_schema order by type desc")
	const index = "CREATE INDEX sheetsync_mark_ on `t` (0) " +
		"where 'Imported by sheetsync, columns:[TJRIpWFF] v2:[TJRI,pWFF]' is null"
	if got != definition+"\n"+index {
		t.Errorf("the schema is\n%s", got)
	}

	db.Run("drop table t; create table t (id, v)")
	if _, table := contract.Load(t, w, "t", contract.LoadOf(model.Append, value.Null)); table.Owned {
		t.Error("the mark outlived its table")
	}
}
