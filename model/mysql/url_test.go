package mysql

import (
	"net/url"
	"testing"

	"sheetsync/integration/testdb"
)

func TestTLSIsTheDefaultOffLoopback(t *testing.T) {
	testdb.WantTLSOffLoopback(t, func(u *url.URL) bool {
		config, err := configOf(u, "")
		return err == nil && config.TLS != nil && !config.TLS.InsecureSkipVerify
	})
}
