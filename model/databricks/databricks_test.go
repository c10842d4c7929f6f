package databricks_test

import (
	"testing"

	"sheetsync/integration/contract"
	"sheetsync/integration/standin"
	"sheetsync/integration/testdb"
	"sheetsync/model"
)

func TestDatabricksOnAStandIn(t *testing.T) {
	db := testdb.Start(t, testdb.Postgres).Database(t)
	server := standin.NewDatabricks(t, db)
	s := contract.OnPostgres(db, model.Settings{URL: server.Address(testdb.Password)})
	s.Stranger = &model.Settings{URL: server.Address(contract.WrongPassword)}
	for wire, spelt := range map[string]string{
		"'1 tinyint' '-7'":                        "number -7",
		"'15 decimal' '812.40'":                   "number 812.40",
		"'17 date' '2025-03-03'":                  "date 2025-03-03",
		"'8 timestamp' '2025-03-03 18:00:00.5'":   "instant 2025-03-03T18:00:00.5",
		"'8 timestamp_ntz' '2025-03-03 18:00:00'": "datetime 2025-03-03T18:00:00",
		`'12 struct' '{"a": [1, 2]}'`:             `text {"a":[1,2]}`,
	} {
		s.Values["select wire "+wire] = spelt
	}
	s.Writes = []string{"with x as (select 1) delete from t", "with x as (select 2) insert into t select * from x"}
	s.Run(t)
}
