package snowflake

import (
	"fmt"
	"net/url"
	"testing"

	"sheetsync/integration/testdb"
	"sheetsync/model"
)

func TestTLSIsTheDefaultOffLoopback(t *testing.T) {
	testdb.WantTLSOffLoopback(t, func(u *url.URL) bool {
		config, err := configOf(u, model.Settings{})
		return err == nil && config.Protocol == "https"
	})
}

func TestAccountInTheURL(t *testing.T) {
	for _, host := range []string{"org-account", "org-account.snowflakecomputing.com"} {
		u, _ := url.Parse("snowflake://me:p%40ss@" + host + "/db/schema?role=reader")
		c, err := configOf(u, model.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint([]string{c.Host, c.Account, c.User, c.Password, c.Database, c.Schema, c.Role})
		if want := "[org-account.snowflakecomputing.com org-account me p@ss db schema reader]"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
