package bigquery_test

import (
	"net/http"
	"strings"
	"testing"

	"sheetsync/integration/contract"
	"sheetsync/integration/standin"
	"sheetsync/integration/testdb"
	"sheetsync/model"
	"sheetsync/model/value"
)

func TestBigQueryOnAStandIn(t *testing.T) {
	db := testdb.Start(t, testdb.Postgres).Database(t)
	server := standin.NewBigQuery(t, db)
	settings := model.Settings{URL: server.Address(),
		Google: func() (*http.Client, error) { return server.Client(), nil }}
	s := contract.OnPostgres(db, settings)
	const record = `{"type":"RECORD","fields":[{"name":"z","type":"NUMERIC"},{"name":"a","type":"DATE",` +
		`"mode":"REPEATED"},{"name":"j","type":"JSON"}]}`
	for _, c := range [][3]string{
		{`{"type":"INTEGER"}`, `"900000000000000001"`, "number 900000000000000001"},
		{`{"type":"NUMERIC"}`, `"812.4"`, "number 812.4"},
		{`{"type":"FLOAT"}`, `"1.0E-5"`, "number 0.00001"},
		{`{"type":"FLOAT"}`, `"NaN"`, "number NaN"},
		{`{"type":"BOOLEAN"}`, `"false"`, "boolean false"},
		{`{"type":"BYTES"}`, `"yv4="`, "text cafe"},
		{`{"type":"DATE"}`, `"2025-03-03"`, "date 2025-03-03"},
		{`{"type":"TIME"}`, `"18:30:00.500000"`, "time 18:30:00.5"},
		{`{"type":"DATETIME"}`, `"2025-03-03T18:00:00"`, "datetime 2025-03-03T18:00:00"},
		{`{"type":"TIMESTAMP"}`, `"1741024800000001"`, "instant 2025-03-03T18:00:00.000001"},
		{`{"type":"STRING","mode":"REPEATED"}`, `[{"v":"<a>"},{"v":null}]`, `text ["<a>",null]`},
		{
			record, `{"f":[{"v":"1.5"},{"v":[{"v":"2025-03-03"}]},{"v":"{\"k\": 1}"}]}`,
			`text {"z":1.5,"a":["2025-03-03"],"j":{"k":1}}`,
		},
	} {
		s.Values["select wire '"+c[0]+"' '"+c[1]+"'"] = c[2]
	}
	s.Writes = []string{"merge t using u on true when matched then delete", "begin delete from t; end"}
	s.Run(t)
	w := contract.Open(t, settings)

	t.Run("no stage is left", func(t *testing.T) {
		if left := db.Dump("select tablename from pg_tables where tablename like 'sheetsync%'"); left != "" {
			t.Error(left)
		}
	})
	t.Run("a job that fails in passing runs again, once", func(t *testing.T) {
		contract.Load(t, w, "retried", contract.LoadOf(model.Append, value.Text))
		for _, fault := range []string{"lost", "jobBackendError", "rateLimitExceeded"} {
			server.Fail(fault)
			contract.Load(t, w, "retried", contract.LoadOf(model.Append, value.Text, fault))
		}
		server.Fail("jobInternalError", "lost")
		if got := len(contract.Query(t, w, model.Query{Table: "retried"}).Rows); got != 3 {
			t.Errorf("the table has %d rows", got)
		}
	})
	t.Run("a load that changes nothing is skipped", func(t *testing.T) {
		for _, identifier := range [][]int{nil, {0}} {
			load := contract.LoadOf(model.Replace, value.Text, "a", "b")
			load.Identifier = identifier
			contract.Load(t, w, "same", load)
			before := server.Writes()
			if loaded, _ := contract.Load(t, w, "same", load); loaded.Unchanged != 2 || server.Writes() > before {
				t.Errorf("it counts %+v, in %d writes", loaded, server.Writes()-before)
			}
		}
	})
	unbilled := settings
	unbilled.URL += "&max_bytes_billed=1"
	t.Run("the bill has a limit", func(t *testing.T) {
		err := contract.Open(t, unbilled).Query(t.Context(), model.Query{Table: "t"}, &contract.Result{})
		if err == nil || !strings.Contains(err.Error(), "raise max_bytes_billed") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("appending no rows is not billed", func(t *testing.T) {
		contract.Load(t, contract.Open(t, unbilled), "retried", contract.LoadOf(model.Append, value.Text))
	})
}
