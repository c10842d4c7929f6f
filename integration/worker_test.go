package integration

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"sheetsync/integration/testdb"
	"sheetsync/internal/sheetsim"
)

var screenshot = flag.String("screenshot", "", "save the status page as this PNG file")

const webhookPath = "/services/T000/secret-part-of-the-address"

// webhook takes only what Slack and Google Chat both do, and returns the texts, one a line.
func (s *stage) webhook() *output {
	var texts output
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message map[string]string
		if err := json.NewDecoder(r.Body).Decode(&message); err != nil || len(message) != 1 || message["text"] == "" || r.URL.Path != webhookPath {
			s.t.Errorf("the webhook got %v: %v", message, err)
		}
		fmt.Fprintln(&texts, strings.ReplaceAll(message["text"], "\n", " "))
	}))
	s.t.Cleanup(server.Close)
	s.env = append(s.env, "WEBHOOK="+server.URL+webhookPath)
	return &texts
}

const alerts = "alerts: {webhook: '${WEBHOOK}'}\n"

// listen starts a worker, and returns it with the address of its pages.
func (s *stage) listen() (*process, string) {
	worker := s.start("--listen", "127.0.0.1:0")
	var address []string
	eventually(s.t, "the worker listens", func() bool {
		address = regexp.MustCompile(`"address":"(.*?)"`).FindStringSubmatch(worker.said())
		return address != nil && strings.Contains(worker.said(), "scheduled")
	})
	return worker, address[1]
}

func get(t testing.TB, address string) string {
	t.Helper()
	response, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s, %v", address, response.Status, err)
	}
	return string(body)
}

func browser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.WindowSize(1100, 400), chromedp.WSURLReadTimeout(2*time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, closeBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
	})
	return tab
}

// look opens a page, and returns what a script makes of it.
func look(tab context.Context, t *testing.T, address, script string) string {
	t.Helper()
	opened := chromedp.Do(tab, chromedp.Navigate(address))
	seen, err := chromedp.Run(tab, chromedp.Evaluate[string](script))
	if err = errors.Join(opened, err); err != nil {
		t.Fatal(err)
	}
	return seen
}

func TestAnOutageIsSeenAndSoIsTheRecovery(t *testing.T) {
	t.Parallel()
	server, err := testdb.Postgres()
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	s, tab := newStage(t, server.Database(t)), browser(t)
	messages := s.webhook()
	s.configure(alerts + "syncs: {customers: {query: select 1 as id, schedule: '@every 1s'}}")
	worker, address := s.listen()
	status := func(want string) func() bool {
		return func() bool {
			return look(tab, t, "http://"+address, `document.querySelector("header strong").innerText`) == want
		}
	}
	metric := func(name string) string {
		return regexp.MustCompile(regexp.QuoteMeta(name) + ` (\S+)`).FindStringSubmatch(get(t, "http://"+address+"/metrics"))[1]
	}
	const failures, lastSuccess = `sheetsync_runs_total{job="customers",status="failed"}`, `sheetsync_last_success_timestamp_seconds{job="customers"}`

	eventually(t, "the page says ok", status("ok"))
	want(t, "failures", metric(failures), "0")
	server.Stop()
	eventually(t, "three runs have failed", func() bool { return !slices.Contains([]string{"0", "1", "2"}, metric(failures)) })
	eventually(t, "the page says failed", status("failed"))
	stale, page := metric(lastSuccess), get(t, "http://"+address)
	wantText(t, page, "cannot connect to the warehouse")
	s.start("--probe", address).wantExit(0)

	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the page says ok again", status("ok"))
	want(t, "the last success has moved on", metric(lastSuccess) != stale, true)
	everything := page + get(t, "http://"+address+"/metrics")
	worker.signal(syscall.SIGTERM)
	everything += worker.wantExit(0).said() + messages.String()
	s.start("--probe", address).wantExit(1)

	if !regexp.MustCompile(`^sheetsync: customers is failing .*\nsheetsync: customers has recovered\n$`).MatchString(messages.String()) {
		t.Errorf("the alerts were:\n%s", messages)
	}
	for line := range strings.Lines(worker.said()) {
		want(t, line+" is JSON", json.Valid([]byte(line)), true)
	}
	wantNoSecrets(t, everything)
}

func wantNoSecrets(t *testing.T, text string) {
	t.Helper()
	for _, secret := range []string{testdb.Password, "secret-part", "PRIVATE KEY", "MII", "sim-"} {
		if strings.Contains(text, secret) {
			t.Errorf("%q is in the output:\n%s", secret, text)
		}
	}
}

func TestStatusPageShowsNoValuesAndNoMarkup(t *testing.T) {
	t.Parallel()
	s, tab := newStage(t, postgres.Database(t)), browser(t)
	s.db.Run("create table customers as " + sampleQuery(1200))
	s.configure(`syncs:
  customers: {table: customers, schedule: "@every 2s", timezone: Europe/Berlin}
  invoices: {query: "select * from invoices", tab: Invoices, schedule: "@every 3s"}
  targets: {query: select 1 as id, tab: Targets, schedule: "0 6 * * 1"}`)
	worker, address := s.listen()
	eventually(t, "three runs are shown", func() bool { return strings.Count(get(t, "http://"+address), `<td class="ok"`) >= 3 })
	wantText(t, look(tab, t, "http://"+address, "document.body.innerText"), "1,200", `relation "invoices" does not exist`, "not run yet", "next run", "06:00:00 UTC")
	wantText(t, look(tab, t, "http://"+address, `document.querySelector("a").href`), "https://docs.google.com/spreadsheets/d/book/edit#gid=")
	if *screenshot != "" {
		if png, err := chromedp.Run(tab, chromedp.FullScreenshot(100)); err != nil || os.WriteFile(*screenshot, png, 0o644) != nil {
			t.Fatal("no screenshot: ", err)
		}
	}

	s.configure(`syncs:
  <i>markup</i>: {table: "<img src=x>", schedule: "@every 1s"}
  cast: {query: "select email::int as id from customers", schedule: "@every 1s"}
  doubled: {query: "select plan as id, email from customers", tab: Doubled, schedule: "@every 1s"}`)
	worker.signal(syscall.SIGHUP)
	eventually(t, "each new job has run", func() bool { return strings.Count(get(t, "http://"+address), `<p class="trouble`) == 3 })
	text := look(tab, t, "http://"+address, `document.querySelectorAll("i, img").length + " elements " + document.body.innerText`)
	wantText(t, text, "0 elements", "<i>markup</i>", "<img src=x>", "invalid input syntax", "partial")
	if page := get(t, "http://"+address); strings.Contains(page, "example.com") || strings.Contains(page, "enterprise") {
		t.Errorf("the page shows a cell's value:\n%s", page)
	}
}

func TestABrokenEditLeavesTheOldScheduleRunning(t *testing.T) {
	t.Parallel()
	s := newStage(t, testdb.SQLite(t))
	messages := s.webhook()
	const sync = alerts + "syncs: {s: {query: select %d as id, %s: '@every 1s'}}"
	s.configure(fmt.Sprintf(sync, 1, "schedule"))
	worker, address := s.listen()

	s.configure(fmt.Sprintf(sync, 2, "shedule"))
	worker.signal(syscall.SIGHUP)
	eventually(t, "an alert names the edit", func() bool { return strings.Contains(messages.String(), `did you mean "schedule"`) })
	wantText(t, get(t, "http://"+address), "was not reloaded")
	runs := strings.Count(worker.said(), "run finished")
	eventually(t, "the old job runs again", func() bool { return strings.Count(worker.said(), "run finished") > runs })
	s.wantTab([]any{"id"}, []any{1})

	s.configure(fmt.Sprintf(sync, 3, "schedule"))
	worker.signal(syscall.SIGHUP)
	eventually(t, "the new job runs", func() bool { return len(s.values()) == 3 && strings.Contains(messages.String(), "loads again") })
}

func TestAlertsOfOneRun(t *testing.T) {
	t.Parallel()
	s := newStage(t, postgres.Database(t))
	messages := s.webhook()
	s.configure(alerts + `syncs: {a: {table: "<!channel>"}, b: {query: select nope}, good: {query: select 1 as id}}`)
	s.start("--now").wantExit(1)
	want(t, "alerts, and calls to everyone", [2]int{strings.Count(messages.String(), "is failing"), strings.Count(messages.String(), "<!")}, [2]int{2, 0})

	port, err := testdb.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	s.env = append(s.env, fmt.Sprint("WEBHOOK=http://127.0.0.1:", port, webhookPath))
	s.start("--now", "good").wantExit(0)
	said := s.start("--now", "b").wantExit(1).said()
	wantText(t, said, "the webhook cannot be reached")
	wantNoSecrets(t, said)
}

func TestNoOutputHoldsASecret(t *testing.T) {
	t.Parallel()
	db := postgres.Database(t)
	key := sheetsim.ServiceAccount("http://127.0.0.1:1")
	for _, setting := range []string{
		"WAREHOUSE_URL=" + strings.Replace(db.URL, "tester", "stranger", 1),
		"WAREHOUSE_URL=" + strings.Replace(db.URL, "postgres", "oracle", 1),
		"WAREHOUSE_URL=" + strings.Replace(db.URL, "tester:", "tester:%zz", 1),
		"WAREHOUSE_URL=" + strings.Replace(db.URL, "tester:", "tester:12/", 1),
		"WAREHOUSE_URL=" + db.URL + "?sslmode=" + testdb.Password,
		"GOOGLE_CREDENTIALS=" + key[:len(key)/2],
		"GOOGLE_CREDENTIALS=" + key[1:],
		"WEBHOOK=no-scheme" + webhookPath,
	} {
		s := newStage(t, db)
		messages := s.webhook()
		s.env = append(s.env, setting)
		s.configure(alerts + "syncs: {s: {query: select 1 as id}}")
		for _, args := range [][]string{{"--now"}, {"--now", "--json"}, {"check"}} {
			p := s.start(args...)
			want(t, "it fails", p.Wait() != nil, true)
			wantNoSecrets(t, p.said()+messages.String())
		}
	}
}
