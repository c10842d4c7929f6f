package model

import (
	"maps"
	"net/url"
	"strings"
	"testing"

	"sheetsync/integration/testdb"
)

func postgresSubject(db testdb.Database, scheme string) subject {
	db.Run(`create table t as select 1 as id; create type mood as enum ('ok'); create type pair as (n int, s text);
		create function wipe() returns int language sql as 'delete from t returning 1'`)
	address := strings.Replace(db.URL, "postgres", scheme, 1)
	return subject{
		settings: Settings{URL: address},
		stranger: withWrongPassword(address),
		values: map[string]string{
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
		echo:   "select {{text}}::text, {{ n }}::int, case when date '2025-03-04' = {{day}} then 'yes' end",
		many:   "select n from generate_series(5000, 1, -1) n order by n",
		midway: "select 1 / (5000 - n) from generate_series(1, 6000) n",
		slow:   "select pg_sleep(600)",
		running: func() bool {
			return db.Dump("select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'") != "0"
		},
		writes: []string{"select wipe()", "with gone as (delete from t returning 1) select * from gone", "select 1 into u"},
		intact: func() bool { return db.Dump("select count(*) from t") == "1" },
	}
}

func TestPostgres(t *testing.T) {
	s := postgresSubject(postgresServer.Database(t), "postgres")
	maps.Copy(s.values, map[string]string{
		"select array['x', 'y \"z\"', null]":      `text ["x","y \"z\"",null]`,
		"select '{{1,2},{3,4}}'::int[]":           "text [[1,2],[3,4]]",
		"select array['ok'::mood]":                `text ["ok"]`,
		"select null::int[]":                      "null",
		"select (1, 'a')::pair":                   `text {"n":1,"s":"a"}`,
		"select r from (select 1 as a, true b) r": `text {"a":1,"b":true}`,
	})
	s.many = "select n, array[n] from generate_series(5000, 1, -1) n order by n"
	s.run(t)
}

func TestRedshiftOnPostgres(t *testing.T) {
	postgresSubject(postgresServer.Database(t), "redshift").run(t)
}

func TestTablesAreQuotedAndFolded(t *testing.T) {
	db := postgresServer.Database(t)
	db.Run(`create schema "My Schema"; create table "My Schema"."user" as select 'mine' as who; create table "user" as select 'plain' as who`)
	w := open(t, Settings{URL: db.URL})
	for table, want := range map[string]string{"USER": "plain", `"My Schema".user`: "mine", "My Schema.User": "mine"} {
		if got := query(t, w, Query{Table: table}).rows[0][0].Text; got != want {
			t.Errorf("table %s gives %q, want %q", table, got, want)
		}
	}
}

func TestPasswordApartFromTheURL(t *testing.T) {
	db := postgresServer.Database(t)
	const password = "p@ss/w#rd?%zz '"
	db.Run("create role awkward login password 'p@ss/w#rd?%zz '''")
	address := strings.Replace(db.URL, "tester:"+testdb.Password, "awkward", 1)
	if got := query(t, open(t, Settings{URL: address, Password: password}), Query{SQL: "select current_user"}).rows[0][0].Text; got != "awkward" {
		t.Errorf("connected as %q", got)
	}
}

func TestPoolSurvivesARestart(t *testing.T) {
	w := open(t, Settings{URL: postgresServer.Database(t).URL})
	query(t, w, Query{SQL: "select 1"})
	postgresServer.Stop()
	if err := postgresServer.Start(); err != nil {
		t.Fatal(err)
	}
	if got := query(t, w, Query{SQL: "select 2"}).rows[0][0].Text; got != "2" {
		t.Errorf("got %q", got)
	}
}

func TestTLSIsTheDefaultOffLoopback(t *testing.T) {
	t.Setenv("PGSSLMODE", "")
	parse := func(address string) *url.URL {
		_, u, err := Parse(address)
		if err != nil {
			t.Fatal(err)
		}
		return u
	}
	usesTLS := map[string]func(*url.URL) bool{
		"postgres": func(u *url.URL) bool { return strings.Contains(postgresDSN(u), "sslmode=verify-full") },
		"trino":    func(u *url.URL) bool { return strings.HasPrefix(trinoDSN(u), "https:") },
		"mysql": func(u *url.URL) bool {
			config, err := mysqlConfig(u)
			return err == nil && config.TLS != nil && !config.TLS.InsecureSkipVerify
		},
		"snowflake": func(u *url.URL) bool {
			config, err := snowflakeConfig(u, Settings{})
			return err == nil && config.Protocol == "https"
		},
	}
	for scheme, uses := range usesTLS {
		for host, want := range map[string]bool{"db.invalid:443": true, "127.0.0.1:1": false, "localhost:1": false} {
			if got := uses(parse(scheme + "://me@" + host + "/db?account=a")); got != want {
				t.Errorf("%s at %s uses TLS: %t, want %t", scheme, host, got, want)
			}
		}
	}
}
