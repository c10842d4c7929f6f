// Package integration drives the built binary against real databases and sheetsim.
package integration

import (
	"log"
	"testing"

	"sheetsync/integration/stage"
	"sheetsync/integration/testdb"
)

var mariaDB *testdb.Server

func TestMain(m *testing.M) {
	var err error
	if mariaDB, err = testdb.MariaDB(); err != nil {
		log.Panic(err)
	}
	defer mariaDB.Close()
	stage.Main(m)
}

type rows = stage.Rows
