package postgres

import (
	"net/url"
	"strings"
	"testing"

	"sheetsync/integration/testdb"
)

func TestTLSIsTheDefaultOffLoopback(t *testing.T) {
	t.Setenv("PGSSLMODE", "")
	testdb.WantTLSOffLoopback(t, func(u *url.URL) bool {
		return strings.Contains(dsn(u), "sslmode=verify-full")
	})
}
