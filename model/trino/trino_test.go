//go:build trino

package trino_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sheetsync/integration/contract"
	"sheetsync/integration/testdb"
	"sheetsync/model"
	"sheetsync/model/sqldb"
)

// startTrino starts the Trino that make test-trino has installed, with the tpch and memory catalogues.
func startTrino(t *testing.T) string {
	prefix, dir := os.Getenv("TRINO_PREFIX"), t.TempDir()
	home := filepath.Join(prefix, "opt", "trino-server")
	port, err := testdb.FreePort()
	if err != nil || prefix == "" {
		t.Fatal("run this with make test-trino: ", err)
	}
	for name, text := range map[string]string{
		"etc/config.properties": fmt.Sprintf("coordinator=true\nhttp-server.http.port=%d\n"+
			"discovery.uri=http://127.0.0.1:%[1]d\n", port),
		"etc/catalog/tpch.properties":   "connector.name=tpch\n",
		"etc/catalog/memory.properties": "connector.name=memory\n",
	} {
		if err := os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o755); err != nil ||
			os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644) != nil {
			t.Fatal("cannot write ", name)
		}
	}
	// Only these two plugins, since loading them all takes minutes.
	for _, plugin := range []string{"tpch", "memory"} {
		if err := errors.Join(os.MkdirAll(filepath.Join(dir, "plugin"), 0o755),
			os.Symlink(filepath.Join(home, "plugin", plugin), filepath.Join(dir, "plugin", plugin))); err != nil {
			t.Fatal(err)
		}
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	server := exec.Command(filepath.Join(prefix, "bin", "java"), "-Xmx2G", "-Djdk.attach.allowAttachSelf=true",
		"-Dconfig=etc/config.properties", "-Dnode.environment=test", "-Dnode.bind-ip=127.0.0.1",
		"-Dnode.internal-address=127.0.0.1", "-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer")
	server.Dir, server.Stdout, server.Stderr, server.SysProcAttr = dir, log, log, testdb.Tethered()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })

	address := fmt.Sprintf("trino://tester@127.0.0.1:%d/tpch/tiny", port)
	w := contract.Open(t, model.Settings{URL: address})
	answers := func() bool { return w.Query(t.Context(), model.Query{Table: "region"}, &contract.Result{}) == nil }
	for deadline := time.Now().Add(5 * time.Minute); !answers(); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			text, _ := os.ReadFile(log.Name())
			t.Fatalf("Trino did not start:\n%s", text)
		}
	}
	return address
}

func TestTrino(t *testing.T) {
	address := startTrino(t)
	w := contract.Open(t, model.Settings{URL: address})
	admin := w.Source.(*sqldb.Source).Pool
	admin.MustExec("create table memory.default.t as select 1 as id")
	// Trino takes passwords only over TLS, so a server that refuses all comers stands in for that one check.
	refuser := httptest.NewTLSServer(
		http.HandlerFunc(
			func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Unauthorized", http.StatusUnauthorized) }),
	)
	defer refuser.Close()

	contract.Subject{
		Settings: model.Settings{URL: address},
		Stranger: &model.Settings{
			URL: "trino://tester:" + contract.WrongPassword + "@" + strings.TrimPrefix(refuser.URL,
				"https://") + "?SSLVerification=NONE",
		},
		Values: map[string]string{
			"select null": "null",
			"select name from nation where nationkey = 7":                  "text GERMANY",
			"select 900000000000000001":                                    "number 900000000000000001",
			"select decimal '812.40'":                                      "number 812.40",
			"select real '0.1'":                                            "number 0.1",
			"select nan()":                                                 "number NaN",
			"select false":                                                 "boolean false",
			"select x'cafe'":                                               "text cafe",
			"select date '2025-03-03'":                                     "date 2025-03-03",
			"select time '18:30:00.5'":                                     "time 18:30:00.5",
			"select timestamp '2025-03-30 02:30:00'":                       "datetime 2025-03-30T02:30:00",
			"select timestamp '2025-03-03 21:00:00 Asia/Tokyo'":            "instant 2025-03-03T12:00:00",
			`select json '{"a": 1}'`:                                       `text {"a":1}`,
			"select array[1, null]":                                        "text [1,null]",
			"select array['1', 'b']":                                       `text ["1","b"]`,
			"select array[1.50]":                                           "text [1.50]",
			"select map(array['k'], array[true])":                          `text {"k":true}`,
			"select cast(row(1.5, 'x') as row(z decimal(2,1), a varchar))": `text {"z":1.5,"a":"x"}`,
			"select cast(row(date '2025-03-03') as row(d date))":           `text {"d":"2025-03-03"}`,
			"select uuid 'd41d8cd9-8f00-b204-e980-0998ecf8427e'":           "text d41d8cd9-8f00-b204-e980-0998ecf8427e",
		},
		Echo:   "select {{text}}, {{n}} + 0, if(date '2025-03-04' = {{day}}, 'yes')",
		Many:   "select n from unnest(sequence(5000, 1, -1)) t(n) order by n",
		Midway: "select comment, 1 / (orderkey - 1000000) from tpch.sf1.orders",
		Slow:   "select count(distinct comment) as slow from tpch.sf100000.lineitem",
		Running: func() bool {
			const active = "select count(*) from system.runtime.queries where state not in ('FAILED', " +
				"'FINISHED') and query like '%as sl' || 'ow from%'"
			return contract.Query(t, w, model.Query{SQL: active}).Rows[0][0].Text != "0"
		},
		Writes: []string{"insert into memory.default.t values (2)"},
		Intact: func() bool { return len(contract.Query(t, w, model.Query{Table: "memory.default.t"}).Rows) == 1 },
	}.Run(t)

	t.Run("the transaction itself is read-only", func(t *testing.T) {
		err := w.Source.Query(t.Context(), model.Statement{SQL: "insert into memory.default.t values (2)"},
			&contract.Result{})
		if err == nil || len(contract.Query(t, w, model.Query{Table: "memory.default.t"}).Rows) != 1 {
			t.Errorf("got %v", err)
		}
	})
}
