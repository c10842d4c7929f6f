// Package integration drives the built binary against real databases and sheetsim.
package integration

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"sheetsync/integration/testdb"
	"sheetsync/internal/sheetsim"
)

var (
	binary            string
	postgres, mariaDB *testdb.Server
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "sheetsync-bin-")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "sheetsync")
	build := exec.Command("go", "build", "-ldflags", "-s -w -X main.version=test", "-o", binary, "../cmd/sheetsync")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, output)
	}
	if postgres, err = testdb.Postgres(); err != nil {
		log.Panic(err)
	}
	defer postgres.Close()
	if mariaDB, err = testdb.MariaDB(); err != nil {
		log.Panic(err)
	}
	defer mariaDB.Close()
	m.Run()
}

type rows = [][]any

// stage is a folder with a config file, a warehouse, and a Sheets server with one spreadsheet, named book.
type stage struct {
	t       testing.TB
	program string
	dir     string
	db      testdb.Database
	sheets  *sheetsim.Server
	url     string
	env     []string
	google  string // more keys for the file's google section

	mu     sync.Mutex
	inject func(sheetsim.Call) sheetsim.Fault
}

func newStage(t testing.TB, db testdb.Database) *stage {
	s := &stage{t: t, program: binary, dir: t.TempDir(), db: db, sheets: sheetsim.New()}
	s.sheets.PerMinute = 0 // pacing is tested on virtual time
	s.book(func(book *sheetsim.Book) { book.AddTab("Sheet1") })
	server := httptest.NewServer(s.sheets.Faulty(func(call sheetsim.Call) sheetsim.Fault {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.inject == nil {
			return sheetsim.Fault{}
		}
		return s.inject(call)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	s.write("key.json", sheetsim.ServiceAccount(s.url))
	// Nothing of the developer's own environment, such as credentials or a proxy, reaches the binary.
	s.env = []string{"HOME=" + s.dir, "TMPDIR=" + s.dir, "SHEETS=" + s.url, "WAREHOUSE_URL=" + db.URL, "GOOGLE_CREDENTIALS=key.json"}
	return s
}

func (s *stage) injectFaults(inject func(sheetsim.Call) sheetsim.Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inject = inject
}

func (s *stage) write(name, text string) {
	s.t.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

// configure writes config.yaml, with the given jobs under the stage's own Google and warehouse.
func (s *stage) configure(jobs string) {
	s.write("config.yaml", `google: {credentials: "${GOOGLE_CREDENTIALS}", endpoint: "${SHEETS}", requests_per_minute: 100000, retry: {wait: 10ms}, `+s.google+"}\n"+
		"warehouses:\n  main: ${WAREHOUSE_URL}\ndefaults: {spreadsheet: book, tab: Data, identifier: id}\n"+jobs+"\n")
}

func (s *stage) book(change func(*sheetsim.Book)) { s.sheets.Edit("book", change) }

func (s *stage) edit(change func(*sheetsim.Tab)) {
	s.book(func(book *sheetsim.Book) { change(book.Tab("Data")) })
}

func (s *stage) addTab(title string, content ...[]any) {
	s.book(func(book *sheetsim.Book) { book.AddTab(title, content...) })
}

func (s *stage) values() (values rows) {
	s.edit(func(tab *sheetsim.Tab) {
		if tab != nil {
			values = tab.Values()
		}
	})
	return values
}

func (s *stage) wantTab(want ...[]any) {
	s.t.Helper()
	if got, expected := s.values(), new(sheetsim.Book).AddTab("", want...).Values(); !reflect.DeepEqual(got, expected) {
		s.t.Errorf("the tab is\n%#v, want\n%#v", got, expected)
	}
}

// output is safe to read while a process writes it.
type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

// process is a run of the binary.
type process struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr output
}

func (s *stage) start(args ...string) *process {
	s.t.Helper()
	p := &process{Cmd: exec.Command(s.program, args...), t: s.t}
	p.Dir, p.Env, p.Stdout, p.Stderr, p.SysProcAttr = s.dir, s.env, &p.stdout, &p.stderr, testdb.Tethered()
	if err := p.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = p.Process.Kill() })
	return p
}

// wantExit waits for the process to end with a status.
func (p *process) wantExit(status int) *process {
	p.t.Helper()
	if err := p.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) || p.ProcessState.ExitCode() != status {
		p.t.Fatalf("%q ended with %v, want status %d:\n%s", p.Args[1:], err, status, p.said())
	}
	return p
}

func (p *process) said() string { return p.stdout.String() + p.stderr.String() }

func (p *process) signal(signal os.Signal) {
	p.t.Helper()
	if err := p.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

// report is a job in the JSON that the contract promises.
type report struct {
	Name, Status, Error, URL                                               string
	Rows, Added, Updated, Unchanged, Skipped, Deleted, Rejected, Unmatched int
	Cells                                                                  int `json:"cells_written"`
	Reads, Writes, Retries                                                 int
	Problems                                                               []string
}

func (p *process) reports() []report {
	p.t.Helper()
	var result struct{ Jobs []report }
	if err := json.Unmarshal([]byte(p.stdout.String()), &result); err != nil {
		p.t.Fatalf("%v:\n%s", err, p.said())
	}
	return result.Jobs
}

// now runs --now, expects an exit status, and returns the first job's report.
func (s *stage) now(status int, args ...string) report {
	s.t.Helper()
	return s.start(append([]string{"--now", "--json"}, args...)...).wantExit(status).reports()[0]
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

func want[T comparable](t testing.TB, what string, got, expected T) {
	t.Helper()
	if got != expected {
		t.Errorf("%s: got %v, want %v", what, got, expected)
	}
}

func wantText(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q does not say %q", text, phrase)
		}
	}
}

// sampleQuery selects ten columns of mixed types, with dates, decimals, NULLs and text that is not ASCII.
func sampleQuery(count int) string {
	return fmt.Sprintf(`select n as id, 'Kunde Müller 東京 ' || n as name, 'user' || n || '@example.com' as email,
		(array['free', 'team', 'enterprise'])[1 + n %% 3] as plan, (n %% 9973 * 1.37)::numeric(10, 2) as mrr, n %% 250 as seats,
		n %% 2 = 0 as active, date '2020-01-01' + n %% 2000 as signed_up, timestamptz '2025-01-01 00:00+00' + n * interval '61 seconds' as last_seen,
		nullif(n %% 7, 0) / 7.0::float8 as score from generate_series(1, %d) n`, count)
}
