package model

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"sheetsync/integration/testdb"
	"sheetsync/model/value"
)

var postgresServer, mariaServer *testdb.Server

func TestMain(m *testing.M) {
	// Set here as well as by the product, so that no test can let Snowflake's driver probe metadata servers.
	if err := errors.Join(os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"), os.Setenv("SF_DISABLE_MINICORE", "true")); err != nil {
		log.Fatal(err)
	}
	var err error
	if postgresServer, err = testdb.Postgres(); err != nil {
		log.Fatal(err)
	}
	defer postgresServer.Close()
	if mariaServer, err = testdb.MariaDB(); err != nil {
		postgresServer.Close()
		log.Panic(err)
	}
	defer mariaServer.Close()
	m.Run()
}

// subject is a warehouse, and what the shared suite needs to ask of it in its own SQL.
type subject struct {
	settings Settings
	values   map[string]string // a query for one value, and that value as spell gives it
	echo     string            // gives back the vars text and n, and whether the var day is 2025-03-04
	many     string            // gives at least 5,000 rows in order, from 1 up
	midway   string            // fails after some rows
	slow     string            // takes minutes
	running  func() bool       // whether the server is still at work on slow
	writes   []string          // must each fail
	intact   func() bool       // whether they have all left the data alone
	stranger *Settings         // with a wrong password
}

const wrongPassword = "wrong-but-secret"

func withWrongPassword(address string) *Settings {
	return &Settings{URL: strings.Replace(address, testdb.Password, wrongPassword, 1)}
}

// result collects what a query gives.
type result struct {
	names []string
	rows  [][]value.Value
	limit int
}

var errLimit = errors.New("enough rows")

func (r *result) Columns(names []string) error {
	r.names = names
	return nil
}

func (r *result) Row(values []value.Value) error {
	r.rows = append(r.rows, slices.Clone(values))
	if len(r.rows) == r.limit {
		return errLimit
	}
	return nil
}

// spell gives a value with its kind. An instant is in UTC, and all numbers are alike.
func spell(v value.Value) string {
	if v.Kind == value.Instant {
		return "instant " + v.Time.UTC().Format("2006-01-02T15:04:05.999999")
	}
	return strings.TrimSpace(strings.Replace(v.Kind.String(), "integer", "number", 1) + " " + v.String())
}

func open(t *testing.T, settings Settings) *Warehouse {
	t.Helper()
	w, err := Open(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	return w
}

func query(t *testing.T, w *Warehouse, q Query) result {
	t.Helper()
	var r result
	if err := w.Query(t.Context(), q, &r); err != nil {
		t.Fatalf("%s: %v", q.SQL, err)
	}
	return r
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

// run is the suite that every warehouse passes.
func (s subject) run(t *testing.T) {
	w := open(t, s.settings)
	t.Run("values", func(t *testing.T) {
		for sql, want := range s.values {
			if got := spell(query(t, w, Query{SQL: sql}).rows[0][0]); got != want {
				t.Errorf("%s gives %q, want %q", sql, got, want)
			}
		}
	})
	t.Run("vars are bound", func(t *testing.T) {
		const text = `it's'); drop table t; -- \`
		day, _ := value.ParseISO("2025-03-04")
		r := query(t, w, Query{SQL: s.echo, Vars: map[string]value.Value{"text": value.OfText(text), "n": value.OfInt(42), "day": day}})
		if got, want := fmt.Sprint(r.rows[0]), fmt.Sprint([]string{text, "42", "yes"}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
	t.Run("rows keep their order", func(t *testing.T) {
		r := query(t, w, Query{SQL: s.many + ";\n-- the end"})
		for i := range 5000 {
			if got := r.rows[i][0].String(); got != fmt.Sprint(i+1) {
				t.Fatalf("row %d is %s", i+1, got)
			}
		}
	})
	t.Run("describing reads no rows", func(t *testing.T) {
		var r result
		if err := w.Describe(t.Context(), Query{SQL: s.many}, &r); err != nil || len(r.rows) > 0 || !strings.EqualFold(r.names[0], "n") {
			t.Errorf("got columns %q, %d rows and %v", r.names, len(r.rows), err)
		}
	})
	t.Run("a consumer can stop it", func(t *testing.T) {
		r := result{limit: 3}
		if err := w.Query(t.Context(), Query{SQL: s.many}, &r); !errors.Is(err, errLimit) || len(r.rows) != 3 {
			t.Errorf("got %d rows and %v", len(r.rows), err)
		}
	})
	t.Run("a failure midway is an error", func(t *testing.T) {
		if err := w.Query(t.Context(), Query{SQL: s.midway}, &result{}); err == nil || !strings.Contains(err.Error(), "the query failed") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("a query is cancelled on the server", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		ended := make(chan error, 1)
		go func() { ended <- w.Query(ctx, Query{SQL: s.slow}, &result{}) }()
		eventually(t, "the query runs", s.running)
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		eventually(t, "the query has ended on the server", func() bool { return !s.running() })
	})
	t.Run("a model cannot write", func(t *testing.T) {
		for _, sql := range append(s.writes, "delete from t", "select 1; delete from t", "commit; drop table t") {
			if err := w.Query(t.Context(), Query{SQL: sql}, &result{}); err == nil || !s.intact() {
				t.Errorf("%s: got %v, and the data is intact: %t", sql, err, s.intact())
			}
		}
	})
	if s.stranger != nil {
		t.Run("a wrong password is not repeated", func(t *testing.T) {
			err := open(t, *s.stranger).Query(t.Context(), Query{SQL: s.many}, &result{})
			if !errors.As(err, new(ConnectError)) || strings.Contains(err.Error(), wrongPassword) {
				t.Errorf("got %v", err)
			}
		})
	}
}
