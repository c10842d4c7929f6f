package databricks

import (
	"net/url"
	"strings"
	"testing"

	"sheetsync/integration/testdb"
)

func TestTLSIsTheDefaultOffLoopback(t *testing.T) {
	testdb.WantTLSOffLoopback(t, func(u *url.URL) bool {
		u.User, u.RawQuery = url.UserPassword("token", "secret"), ""
		address, err := dsn(u)
		return err == nil && strings.HasPrefix(address, "https://")
	})
}
