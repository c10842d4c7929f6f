package trino

import (
	"net/url"
	"strings"
	"testing"

	"sheetsync/integration/testdb"
)

func TestTLSIsTheDefaultOffLoopback(t *testing.T) {
	testdb.WantTLSOffLoopback(t, func(u *url.URL) bool {
		return strings.HasPrefix(dsn(u), "https:")
	})
}
