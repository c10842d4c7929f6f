package sqlserver

import (
	"net/url"
	"testing"

	"github.com/microsoft/go-mssqldb/msdsn"

	"sheetsync/integration/testdb"
)

func TestTLSIsTheDefaultOffLoopback(t *testing.T) {
	testdb.WantTLSOffLoopback(t, func(u *url.URL) bool {
		u.RawQuery = ""
		address, _ := dsn(u)
		config, err := msdsn.Parse(address)
		return err == nil && config.Encryption == msdsn.EncryptionRequired && !config.TLSConfig.InsecureSkipVerify
	})
}
