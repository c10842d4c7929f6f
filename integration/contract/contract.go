// Package contract is the one suite that every engine passes. Each engine's test describes a Subject, and runs it.
package contract

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"sheetsync/integration/testdb"
	"sheetsync/model"
	"sheetsync/model/engines"
	"sheetsync/model/value"
)

// Subject is a warehouse, and what the suite needs to ask of it in its own SQL.
type Subject struct {
	Settings model.Settings
	Values   map[string]string // a query for one value, and that value as spell gives it
	Echo     string            // gives back the vars text and n, and whether the var day is 2025-03-04
	Many     string            // gives at least 5,000 rows in order, from 1 up
	Midway   string            // fails after some rows
	Slow     string            // takes minutes
	Running  func() bool       // whether the server is still at work on Slow; nil if that cannot be seen
	Writes   []string          // must each fail
	Intact   func() bool       // whether they have all left the data alone; likewise
	Schema   string            // for the tables of the suite, with a dot after it; empty for the default one
	Stranger *model.Settings   // with WrongPassword; nil if the engine has none
}

// WrongPassword is one that no error may repeat.
const WrongPassword = "wrong-but-secret"

// WithWrongPassword returns the settings for a test database, with WrongPassword.
func WithWrongPassword(address string) *model.Settings {
	return &model.Settings{URL: strings.Replace(address, testdb.Password, WrongPassword, 1)}
}

// Result collects what a query gives.
type Result struct {
	Names []string
	Rows  [][]value.Value
	limit int
}

var errLimit = errors.New("enough rows")

// Columns implements model.Consumer.
func (r *Result) Columns(names []string) error {
	r.Names = names
	return nil
}

// Row implements model.Consumer.
func (r *Result) Row(values []value.Value) error {
	r.Rows = append(r.Rows, slices.Clone(values))
	if len(r.Rows) == r.limit {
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

// Open opens a warehouse for the length of a test.
func Open(t *testing.T, settings model.Settings) *model.Warehouse {
	t.Helper()
	w, err := engines.Open(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	return w
}

// Query runs a query that must succeed.
func Query(t *testing.T, w *model.Warehouse, q model.Query) Result {
	t.Helper()
	var r Result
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
