// Package integration drives the built binary against real databases and sheetsim.
package integration

import (
	"log"
	"testing"

	"sheetsync/integration/stage"
	"sheetsync/integration/testdb"
)

var mySQL *testdb.Server

func TestMain(m *testing.M) {
	var err error
	if mySQL, err = testdb.MySQL(); err != nil {
		log.Panic(err)
	}
	defer mySQL.Close()
	stage.Main(m)
}

type rows = stage.Rows
