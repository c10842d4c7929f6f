package job

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"sheetsync/internal/config"
	"sheetsync/internal/report"
	"sheetsync/internal/run"
	"sheetsync/internal/sheetsim"
	"sheetsync/model"
	"sheetsync/model/value"
)

// rows is a query's result or a tab's content. The first row is the header.
type rows = [][]any

// Every test here speaks of reports, and most name one report.
type Report = report.Report

const (
	OK      = report.OK
	Partial = report.Partial
	Failed  = report.Failed
)

// memory is a warehouse that answers each query, by its text, with fixed rows.
type memory struct {
	run.Warehouse
	results map[string]rows
}

func (memory) Close() error { return nil }

func (m memory) Describe(ctx context.Context, q model.Query, into model.Consumer) error {
	return m.Query(ctx, q, into)
}

func (m memory) Query(_ context.Context, q model.Query, into model.Consumer) error {
	result := m.results[q.Table]
	var names []string
	for _, name := range result[0] {
		names = append(names, fmt.Sprint(name))
	}
	if err := into.Columns(names); err != nil {
		return err
	}
	values := make([]value.Value, len(names))
	for _, row := range result[1:] {
		for i, v := range row {
			values[i] = valueOf(v)
		}
		if err := into.Row(values); err != nil {
			return err
		}
	}
	return nil
}

func valueOf(v any) value.Value {
	switch v := v.(type) {
	case nil:
		return value.Value{}
	case int:
		return value.OfInt(int64(v))
	case float64:
		return value.OfFloat(v)
	case bool:
		return value.OfBool(v)
	case value.Value:
		return v
	default:
		return value.OfText(fmt.Sprint(v))
	}
}

func date(text string) value.Value {
	v, _ := value.ParseISO(text)
	return v
}

// world is a spreadsheet named book, with a tab named Data or without, and a warehouse, all in this process.
type world struct {
	t                    *testing.T
	sheets               *sheetsim.Server
	results              map[string]rows
	google               string // more keys for the file's google section
	login                string // likewise for the saved login, each with a comma after it
	notes                string // the file of a second warehouse, which is real
	options              run.Options
	smallTab, countAfter int

	mu     sync.Mutex
	inject func(sheetsim.Call) sheetsim.Fault
}

func newWorld(t *testing.T, tab ...[]any) *world {
	w := &world{t: t, sheets: sheetsim.New(), results: map[string]rows{}}
	w.sheets.Edit("book", func(book *sheetsim.Book) {
		book.AddTab("Other")
		if tab != nil {
			book.AddTab("Data", tab...)
		}
	})
	return w
}

// runner loads a file whose syncs each read the table of their own name, and write the tab Data.
func (w *world) runner(syncs map[string]string) (*Runner, []*config.Job) {
	w.t.Helper()
	const server = "http://127.0.0.1"
	text := fmt.Sprintf("google: {endpoint: %q, credentials: '%s', %s}\n", server,
		"{"+w.login+sheetsim.Login(server)[1:], w.google) +
		fmt.Sprintf("warehouses: {main: 'sqlite:none', notes: 'sqlite:%s'}\n", cmp.Or(w.notes, "none")) +
		"defaults: {warehouse: main, spreadsheet: book, tab: Data, identifier: id}\nsyncs:\n"
	for name, keys := range syncs {
		text += fmt.Sprintf("  %s: {table: %[1]s, %s}\n", name, keys)
	}
	path := filepath.Join(w.t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		w.t.Fatal(err)
	}
	file, err := config.Load(path, config.Options{Env: os.LookupEnv})
	if err != nil {
		w.t.Fatal(err)
	}
	options := w.options
	options.Log = slog.New(slog.DiscardHandler)
	if options.Transport == nil {
		options.Transport = sheetsim.Transport{Handler: w.sheets.Faulty(w.fault)}
	}
	runner := NewRunner(file, options)
	runner.env.Google.Jitter = 0 // so that a seed replays
	runner.env.SmallTab, runner.env.CountAfter = w.smallTab, w.countAfter
	runner.warehouses["main"] = memory{results: w.results}
	return runner, file.Jobs()
}

func (w *world) fault(call sheetsim.Call) sheetsim.Fault {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.inject == nil {
		return sheetsim.Fault{}
	}
	return w.inject(call)
}

// sync runs one sync of a result, with the given keys.
func (w *world) sync(keys string, result ...[]any) Report {
	w.t.Helper()
	return w.syncUntil(w.t.Context(), keys, result...)
}

func (w *world) syncUntil(ctx context.Context, keys string, result ...[]any) Report {
	w.t.Helper()
	w.results["main"] = result
	runner, jobs := w.runner(map[string]string{"main": keys})
	defer runner.Close()
	return runner.Run(ctx, jobs[0])
}

// settle syncs, expects success, and then expects that a second run has nothing to write.
func (w *world) settle(keys string, result ...[]any) Report {
	w.t.Helper()
	report := w.sync(keys, result...)
	if report.Status != OK {
		w.t.Fatalf("the run is %s: %s %q", report.Status, report.Error, report.Problems)
	}
	w.inject = nil
	if !strings.Contains(keys, "append") && !strings.Contains(keys, "stamp") {
		if again := w.sync(keys, result...); again.Writes > 0 || again.Status != OK {
			w.t.Errorf("a second run is %s, with %d writes: %s", again.Status, again.Writes, again.Error)
		}
	}
	return report
}

// refuse syncs, and expects a failure that says all of the phrases and has written nothing.
func (w *world) refuse(keys string, result rows, phrases ...string) {
	w.t.Helper()
	w.sheets.TakeUsage()
	report := w.sync(keys, result...)
	if report.Status != Failed || w.sheets.TakeUsage().Cells > 0 {
		w.t.Errorf("the run is %s and wrote %d cells; want a failure that writes none", report.Status,
			report.CellsWritten)
	}
	wantText(w.t, report.Error, phrases...)
}

// once makes one fault befall the first write of cells.
func (w *world) once(fault sheetsim.Fault) {
	w.inject = func(call sheetsim.Call) sheetsim.Fault {
		if !call.Changes() {
			return sheetsim.Fault{}
		}
		w.inject = nil
		return fault
	}
}

func (w *world) book(change func(*sheetsim.Book)) { w.sheets.Edit("book", change) }

func (w *world) edit(change func(*sheetsim.Tab)) {
	w.book(func(book *sheetsim.Book) { change(book.Tab("Data")) })
}

// person returns an edit for a fault to make.
func (w *world) person(change func(*sheetsim.Tab)) func() { return func() { w.edit(change) } }

func (w *world) cell(row, column int) (cell sheetsim.Cell) {
	w.edit(func(tab *sheetsim.Tab) { cell = tab.At(row, column) })
	return cell
}

func (w *world) wantTab(want ...[]any) {
	w.t.Helper()
	var got rows
	w.edit(func(tab *sheetsim.Tab) { got = tab.Values() })
	if expected := new(sheetsim.Book).AddTab("", want...).Values(); !reflect.DeepEqual(got, expected) {
		w.t.Errorf("the tab is\n%#v, want\n%#v", got, expected)
	}
}

func wantText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q does not say %q", text, phrase)
		}
	}
}

func want[T comparable](t *testing.T, what string, got, expected T) {
	t.Helper()
	if got != expected {
		t.Errorf("%s: got %v, want %v", what, got, expected)
	}
}
