package integration

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"sheetsync/integration/stage"
	"sheetsync/integration/testdb"
	"sheetsync/internal/sheetsim"
)

func TestABrokenEditLeavesTheOldScheduleRunning(t *testing.T) {
	t.Parallel()
	s := stage.New(t, testdb.SQLite(t))
	messages := s.Webhook()
	const sync = stage.Alerts + "syncs: {s: {query: select %d as id, %s: '@every 1s'}}"
	s.Configure(fmt.Sprintf(sync, 1, "schedule"))
	worker, address := s.Listen()

	s.Configure(fmt.Sprintf(sync, 2, "shedule"))
	worker.Signal(syscall.SIGHUP)
	stage.Eventually(t, "an alert names the edit",
		func() bool { return strings.Contains(messages.String(), `did you mean "schedule"`) })
	stage.WantText(t, stage.Get(t, "http://"+address), "was not reloaded")
	runs := strings.Count(worker.Said(), "run finished")
	stage.Eventually(t, "the old job runs again",
		func() bool { return strings.Count(worker.Said(), "run finished") > runs })
	s.WantTab([]any{"id"}, []any{1})

	s.Configure(fmt.Sprintf(sync, 3, "schedule"))
	worker.Signal(syscall.SIGHUP)
	stage.Eventually(t, "the new job runs",
		func() bool { return len(s.Values()) == 3 && strings.Contains(messages.String(), "loads again") })
}

func TestAlertsOfOneRun(t *testing.T) {
	t.Parallel()
	s := stage.New(t, stage.Postgres.Database(t))
	messages := s.Webhook()
	s.Configure(
		stage.Alerts + `syncs: {a: {table: "<!channel>"}, b: {query: select nope}, good: {query: select 1 as id}}`)
	s.Start("--now").WantExit(1)
	stage.Want(t, "alerts, and calls to everyone",
		[2]int{strings.Count(messages.String(), "is failing"), strings.Count(messages.String(), "<!")}, [2]int{2, 0})

	port, err := testdb.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	s.Env = append(s.Env, fmt.Sprint("WEBHOOK=http://127.0.0.1:", port, stage.WebhookPath))
	s.Start("--now", "good").WantExit(0)
	s.Configure(stage.Alerts + `syncs: {b: {query: select 1 / 0}}`)
	said := s.Start("--now", "b").WantExit(1).Said()
	stage.WantText(t, said, "the webhook cannot be reached")
	stage.WantNoSecrets(t, said)
}

func TestNoOutputHoldsASecret(t *testing.T) {
	t.Parallel()
	db := stage.Postgres.Database(t)
	key := sheetsim.ServiceAccount("http://127.0.0.1:1")
	for _, setting := range []string{
		"WAREHOUSE_URL=" + strings.Replace(db.URL, "tester", "stranger", 1),
		"WAREHOUSE_URL=" + strings.Replace(db.URL, "postgres", "oracle", 1),
		"WAREHOUSE_URL=" + strings.Replace(db.URL, "tester:", "tester:%zz", 1),
		"WAREHOUSE_URL=" + strings.Replace(db.URL, "tester:", "tester:12/", 1),
		"WAREHOUSE_URL=" + db.URL + "?sslmode=" + testdb.Password,
		"GOOGLE_CREDENTIALS=" + key[:len(key)/2],
		"GOOGLE_CREDENTIALS=" + key[1:],
		"WEBHOOK=no-scheme" + stage.WebhookPath,
	} {
		s := stage.New(t, db)
		messages := s.Webhook()
		s.Env = append(s.Env, setting)
		s.Configure(stage.Alerts + "syncs: {s: {query: select 1 as id}}")
		for _, args := range [][]string{{"--now"}, {"--now", "--json"}, {"check"}} {
			p := s.Start(args...)
			stage.Want(t, "it fails", p.Wait() != nil, true)
			stage.WantNoSecrets(t, p.Said()+messages.String())
		}
	}
}
