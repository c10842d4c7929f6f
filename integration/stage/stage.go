// Package stage is what tests need to drive the built binary: a Stage to run it on, and its Process.
package stage

import (
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"sync"
	"testing"

	"sheetsync/integration/testdb"
	"sheetsync/internal/sheetsim"
)

// What Main provides.
var (
	Binary   string
	Postgres *testdb.Server
)

// Main builds the binary and starts PostgreSQL, for as long as a package's tests run.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "sheetsync-bin-")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	Binary = filepath.Join(dir, "sheetsync")
	_, source, _, _ := runtime.Caller(0)
	build := exec.Command("go", "build", "-ldflags", "-s -w -X main.version=test", "-o", Binary, "./cmd/sheetsync")
	build.Dir = filepath.Join(source, "..", "..", "..")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, output)
	}
	if Postgres, err = testdb.Postgres(); err != nil {
		log.Panic(err)
	}
	defer Postgres.Close()
	m.Run()
}

// Rows is a tab's content.
type Rows = [][]any

// Stage is a folder with a config file, a warehouse, and a Sheets server with one spreadsheet, named book.
type Stage struct {
	T       testing.TB
	Program string
	Dir     string
	DB      testdb.Database
	Sheets  *sheetsim.Server
	URL     string
	Env     []string
	Google  string // more keys for the file's google section

	mu     sync.Mutex
	inject func(sheetsim.Call) sheetsim.Fault
}

// New sets a stage for one test.
func New(t testing.TB, db testdb.Database) *Stage {
	s := &Stage{T: t, Program: Binary, Dir: t.TempDir(), DB: db, Sheets: sheetsim.New()}
	s.Sheets.PerMinute = 0 // pacing is tested on virtual time
	s.Book(func(book *sheetsim.Book) { book.AddTab("Sheet1") })
	server := httptest.NewServer(s.Sheets.Faulty(func(call sheetsim.Call) sheetsim.Fault {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.inject == nil {
			return sheetsim.Fault{}
		}
		return s.inject(call)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	s.Write("key.json", sheetsim.ServiceAccount(s.URL))
	// Nothing of the developer's own environment, such as credentials or a proxy, reaches the binary.
	s.Env = []string{
		"HOME=" + s.Dir,
		"TMPDIR=" + s.Dir,
		"SHEETS=" + s.URL,
		"WAREHOUSE_URL=" + db.URL,
		"GOOGLE_CREDENTIALS=key.json",
	}
	return s
}

// InjectFaults says what befalls each call to the Sheets server.
func (s *Stage) InjectFaults(inject func(sheetsim.Call) sheetsim.Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inject = inject
}

// Write writes a file in the stage's folder.
func (s *Stage) Write(name, text string) {
	s.T.Helper()
	if err := os.WriteFile(filepath.Join(s.Dir, name), []byte(text), 0o600); err != nil {
		s.T.Fatal(err)
	}
}

// Configure writes config.yaml, with the given jobs under the stage's own Google and warehouse.
func (s *Stage) Configure(jobs string) {
	s.Write(
		"config.yaml",
		`google: {credentials: "${GOOGLE_CREDENTIALS}", endpoint: "${SHEETS}", requests_per_minute: 100000, retry: `+
			`{wait: 10ms}, `+s.Google+"}\n"+
			"warehouses:\n  main: ${WAREHOUSE_URL}\ndefaults: {spreadsheet: book, tab: Data, "+
			"identifier: id}\n"+jobs+"\n",
	)
}

// Book reads or changes the spreadsheet.
func (s *Stage) Book(change func(*sheetsim.Book)) { s.Sheets.Edit("book", change) }

// Edit reads or changes the tab Data.
func (s *Stage) Edit(change func(*sheetsim.Tab)) {
	s.Book(func(book *sheetsim.Book) { change(book.Tab("Data")) })
}

// AddTab adds a tab to the spreadsheet.
func (s *Stage) AddTab(title string, content ...[]any) {
	s.Book(func(book *sheetsim.Book) { book.AddTab(title, content...) })
}

// Values returns what the tab Data holds.
func (s *Stage) Values() (values Rows) {
	s.Edit(func(tab *sheetsim.Tab) {
		if tab != nil {
			values = tab.Values()
		}
	})
	return values
}

// WantTab expects the tab Data to hold these rows.
func (s *Stage) WantTab(want ...[]any) {
	s.T.Helper()
	if got, expected := s.Values(), new(sheetsim.Book).AddTab("", want...).Values(); !reflect.DeepEqual(got, expected) {
		s.T.Errorf("the tab is\n%#v, want\n%#v", got, expected)
	}
}

// SampleQuery selects ten columns of mixed types, with dates, decimals, NULLs and text that is not ASCII.
func SampleQuery(count int) string {
	return fmt.Sprintf(`select n as id, 'Kunde Müller 東京 ' || n as name, 'user' || n || '@example.com' as email,
		(array['free', 'team', 'enterprise'])[1 + n %% 3] as plan,
		(n %% 9973 * 1.37)::numeric(10, 2) as mrr, n %% 250 as seats, n %% 2 = 0 as active,
		date '2020-01-01' + n %% 2000 as signed_up,
		timestamptz '2025-01-01 00:00+00' + n * interval '61 seconds' as last_seen,
		nullif(n %% 7, 0) / 7.0::float8 as score from generate_series(1, %d) n`, count)
}
