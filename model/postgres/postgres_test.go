package postgres_test

import (
	"log"
	"maps"
	"strings"
	"testing"

	"sheetsync/integration/contract"
	"sheetsync/integration/testdb"
	"sheetsync/model"
	"sheetsync/model/value"
)

var server *testdb.Server

func TestMain(m *testing.M) {
	var err error
	if server, err = testdb.Postgres(); err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	m.Run()
}

func postgresSubject(db testdb.Database, scheme string) contract.Subject {
	db.Run(`create table t as select 1 as id; create type mood as enum ('ok'); create type pair as (n int, s text);
		create function wipe() returns int language sql as 'delete from t returning 1'`)
	address := strings.Replace(db.URL, "postgres", scheme, 1)
	return contract.Subject{
		Settings: model.Settings{URL: address},
		Stranger: contract.WithWrongPassword(address),
		Values: map[string]string{
			"select null":                                   "null",
			"select 'Zoë 007'":                              "text Zoë 007",
			"select 900000000000000001":                     "number 900000000000000001",
			"select 812.40::numeric(9,2)":                   "number 812.40",
			"select 0.1::real":                              "number 0.1",
			"select 0.1::float8 + 0.2":                      "number 0.30000000000000004",
			"select 'NaN'::numeric":                         "text NaN",
			"select '-Infinity'::float8":                    "number -Infinity",
			"select false":                                  "boolean false",
			"select date '2025-03-03'":                      "date 2025-03-03",
			"select time '18:30:00.5'":                      "time 18:30:00.5",
			"select timestamp '2025-03-03 18:00'":           "datetime 2025-03-03T18:00:00",
			"select timestamptz '2025-03-03 21:00+09'":      "instant 2025-03-03T12:00:00",
			"select 'infinity'::timestamp":                  "text infinity",
			"select interval '36 hours'":                    "text 36:00:00",
			`select '\xcafe'::bytea`:                        "text cafe",
			`select '{"a": [1, 2.50]}'::jsonb`:              `text {"a":[1,2.50]}`,
			"select 'ok'::mood":                             "text ok",
			"select md5('')::uuid":                          "text d41d8cd9-8f00-b204-e980-0998ecf8427e",
			`select '{"a":1}'::jsonb ? 'a' and $$?$$ = '?'`: "boolean true",
		},
		Echo:   "select {{text}}::text, {{ n }}::int, case when date '2025-03-04' = {{day}} then 'yes' end",
		Many:   "select n from generate_series(5000, 1, -1) n order by n",
		Midway: "select 1 / (5000 - n) from generate_series(1, 6000) n",
		Slow:   "select pg_sleep(600)",
		Running: func() bool {
			return db.Dump(
				"select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'",
			) != "0"
		},
		Writes: []string{
			"select wipe()",
			"with gone as (delete from t returning 1) select * from gone",
			"select 1 into u",
		},
		Intact: func() bool { return db.Dump("select count(*) from t") == "1" },
	}
}

func TestPostgres(t *testing.T) {
	s := postgresSubject(server.Database(t), "postgres")
	maps.Copy(s.Values, map[string]string{
		"select array['x', 'y \"z\"', null]":      `text ["x","y \"z\"",null]`,
		"select '{{1,2},{3,4}}'::int[]":           "text [[1,2],[3,4]]",
		"select array['ok'::mood]":                `text ["ok"]`,
		"select null::int[]":                      "null",
		"select (1, 'a')::pair":                   `text {"n":1,"s":"a"}`,
		"select r from (select 1 as a, true b) r": `text {"a":1,"b":true}`,
	})
	s.Many = "select n, array[n] from generate_series(5000, 1, -1) n order by n"
	s.Run(t)
}

func TestRedshiftOnPostgres(t *testing.T) {
	postgresSubject(server.Database(t), "redshift").Run(t)
}

func TestTablesAreQuotedAndFolded(t *testing.T) {
	db := server.Database(t)
	db.Run(
		`create schema "My Schema"; create table "My Schema"."user" as select 'mine' as who; ` +
			`create table "user" as select 'plain' as who`,
	)
	w := contract.Open(t, model.Settings{URL: db.URL})
	for table, want := range map[string]string{"USER": "plain", `"My Schema".user`: "mine", "My Schema.User": "mine"} {
		if got := contract.Query(t, w, model.Query{Table: table}).Rows[0][0].Text; got != want {
			t.Errorf("table %s gives %q, want %q", table, got, want)
		}
	}
}

func TestPasswordApartFromTheURL(t *testing.T) {
	db := server.Database(t)
	const password = "p@ss/w#rd?%zz '"
	db.Run("create role awkward login password 'p@ss/w#rd?%zz '''")
	address := strings.Replace(db.URL, "tester:"+testdb.Password, "awkward", 1)
	w := contract.Open(t, model.Settings{URL: address, Password: password})
	if got := contract.Query(t, w, model.Query{SQL: "select current_user"}).Rows[0][0].Text; got != "awkward" {
		t.Errorf("connected as %q", got)
	}
}

func TestPoolSurvivesARestart(t *testing.T) {
	w := contract.Open(t, model.Settings{URL: server.Database(t).URL})
	contract.Query(t, w, model.Query{SQL: "select 1"})
	server.Stop()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	if got := contract.Query(t, w, model.Query{SQL: "select 2"}).Rows[0][0].Text; got != "2" {
		t.Errorf("got %q", got)
	}
}

// The mark is stored in users' tables, so this text must always be understood.
func TestStoredMark(t *testing.T) {
	db := server.Database(t)
	db.Run(`create table t (id numeric, ours text);
		comment on table t is E'Kept by finance.\nImported by sheetsync, columns:[pWFF]'`)
	load := model.Load{Mode: model.Replace, Columns: []value.Column{{Name: "v", Kind: value.Text, Imported: true}}}
	_, table := contract.Load(t, contract.Open(t, model.Settings{URL: db.URL}), "t", load)
	if !table.Owned || !table.Columns[0].Imported || table.Columns[1].Imported {
		t.Errorf("the table is %+v", table)
	}
	const want = "Kept by finance.\nImported by sheetsync, columns:[TJRI] v2:[TJRI]"
	if got := db.Dump("select obj_description('t'::regclass)"); got != want {
		t.Errorf("the comment is %q", got)
	}
}
