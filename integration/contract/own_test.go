package contract

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"

	"sheetsync/integration/standin"
	"sheetsync/integration/testdb"
	"sheetsync/model"
)

// runInScratch runs the suite in a schema of its own, which it drops again.
func runInScratch(t *testing.T, settings model.Settings) {
	s, w := Portable(settings), Open(t, settings)
	if scheme, _, _ := strings.Cut(settings.URL, ":"); scheme == "sqlite" {
		t.Fatal("SQLite has no schemas to work in, and is built in: make test has tried it")
	} else if s.Schema = "sheetsync_test_" + strings.ToLower(rand.Text()[:8]) + "."; w.Engine.CanLoad() {
		schema, cascade := strings.TrimSuffix(s.Schema, "."), " cascade"
		if scheme == "mysql" || scheme == "mariadb" {
			cascade = ""
		}
		Exec(t, w, "create schema "+schema)
		t.Cleanup(func() { Exec(t, w, "drop schema "+schema+cascade) })
	}
	s.Run(t)
}

func TestTheSuiteLeavesNothingOfItsScratchSchema(t *testing.T) {
	server := testdb.Start(t, testdb.Postgres)
	for name, address := range map[string]func(testdb.Database) string{
		"postgres":  func(db testdb.Database) string { return db.URL },
		"snowflake": func(db testdb.Database) string { return standin.NewSnowflake(t, db).Address(testdb.Password) },
		"bigquery":  func(db testdb.Database) string { return standin.NewBigQuery(t, db).Address() },
	} {
		db := server.Database(t)
		settings := model.Settings{URL: address(db),
			Google: func() (*http.Client, error) { return &http.Client{}, nil }}
		t.Run(name, func(t *testing.T) { runInScratch(t, settings) })
		const left = "select nspname from pg_namespace where nspname like 'sheetsync%' " +
			"union select tablename from pg_tables where schemaname = 'public'"
		if got := db.Dump(left); got != "" {
			t.Errorf("%s is left with %s", name, got)
		}
	}
}
