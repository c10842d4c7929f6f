package testdb

import (
	"net/url"
	"testing"
)

// WantTLSOffLoopback checks an engine's reading of URLs, without connecting: it must verify TLS for other machines.
func WantTLSOffLoopback(t *testing.T, usesTLS func(*url.URL) bool) {
	t.Helper()
	for host, want := range map[string]bool{"db.invalid:443": true, "127.0.0.1:1": false, "localhost:1": false} {
		if got := usesTLS(&url.URL{User: url.User("me"), Host: host, Path: "/db", RawQuery: "account=a"}); got != want {
			t.Errorf("%s uses TLS: %t, want %t", host, got, want)
		}
	}
}
