package integration

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"sheetsync/integration/stage"
	"sheetsync/internal/sheetsim"
)

func TestValuesFromPostgres(t *testing.T) {
	t.Parallel()
	s := stage.New(t, stage.Postgres.Database(t))
	s.Book(func(book *sheetsim.Book) { book.Zone = "America/New_York" })
	cases := []struct {
		sql   string
		value any
		shown string
	}{
		{"null::text", nil, ""},
		{"'1/2'", "1/2", "1/2"},
		{"'=HYPERLINK(\"x\")'", `=HYPERLINK("x")`, `=HYPERLINK("x")`},
		{"0", 0.0, "0"},
		{"false", false, "FALSE"},
		{"2/3.0", 0.666666666666667, "0.666666666666667"},
		{"1.1::real", 1.1, "1.1"},
		{"999999999999999", 999999999999999.0, "999999999999999"},
		{"-1234567890123456.00", "-1234567890123456", "-1234567890123456"},
		{"'Infinity'::float8", "Infinity", "Infinity"},
		{"date '2024-02-29'", 45351.0, "2024-02-29"},
		{"time '06:00'", 0.25, "06:00:00"},
		{"timestamp '2024-03-10 12:00'", 45361.5, "2024-03-10 12:00:00"},
		{"timestamptz '2024-07-01 16:00+00'", 45474.5, "2024-07-01 12:00:00"},
		{"date '1899-12-31'", "1899-12-31", "1899-12-31"},
		{"'-infinity'::date", "-infinity", "-infinity"},
		{`'{"k": [true, null]}'::json`, `{"k":[true,null]}`, `{"k":[true,null]}`},
		{"array[1.5, 2]", "[1.5,2]", "[1.5,2]"},
		{"interval '1 day'", "1 day", "1 day"},
		{`'\x00ff'::bytea`, "00ff", "00ff"},
	}
	query := "select 1 as id"
	for i, c := range cases {
		query += fmt.Sprintf(", %s as c%02d", c.sql, i)
	}
	s.Write("model.sql", query)
	s.Configure("syncs: {values: {query_file: model.sql}}")
	s.Now(0)
	s.Edit(func(tab *sheetsim.Tab) {
		for i, c := range cases {
			if cell := tab.At(1, i+1); cell.Value != c.value || cell.Shown() != c.shown || cell.Formula != "" {
				t.Errorf("%s lands as %#v, shown as %q", c.sql, cell.Value, cell.Shown())
			}
		}
	})
	stage.Want(t, "writes of a second run", s.Now(0).Writes, 0)
}

func TestFiftyThousandRowsWithinTheirBudget(t *testing.T) {
	t.Parallel()
	s := stage.New(t, stage.Postgres.Database(t))
	s.DB.Run("create table customers as " + stage.SampleQuery(50_000))
	s.Configure("syncs: {customers: {query: select * from customers order by id}}")

	stage.Want(t, "rows added", s.Now(0).Added, 50_000)
	if usage := s.Sheets.TakeUsage(); usage.Reads+usage.Writes > 8 || usage.BytesOnWire > 3_000_000 {
		t.Errorf("the backfill took %+v; want at most 8 requests, and 3 MB on the wire", usage)
	}
	s.Now(0)
	if usage := s.Sheets.TakeUsage(); usage.Reads != 2 || usage.Writes != 0 || usage.BytesOut > 8_000_000 {
		t.Errorf("an unchanged run took %+v; want 2 reads of 8 MB, and no write", usage)
	}
	s.DB.Run("update customers set seats = seats + 1 where id % 100 = 0")
	s.Now(0)
	usage := s.Sheets.TakeUsage()
	if usage.Reads > 4 || usage.BytesOut > 20_000_000 || usage.Writes != 1 || usage.Cells != 500 {
		t.Errorf("a change to 1%% of the rows took %+v; want 500 cells in 1 write, and 4 reads of 20 MB", usage)
	}
}

func TestWorkerKeepsATableInStep(t *testing.T) {
	t.Parallel()
	s := stage.New(t, stage.Postgres.Database(t))
	s.DB.Run("create table customers as " + stage.SampleQuery(10_000))
	s.Configure("syncs: {customers: {table: customers, schedule: '@every 1s'}}")
	worker := s.Start()
	logs := func(line string) func() bool {
		return func() bool { return strings.Contains(worker.Err.String(), line) }
	}

	stage.Eventually(
		t,
		"a run finds nothing to do",
		logs(
			`"unchanged":10000,"skipped":0,"deleted":0,"cleared":0,"rejected":0,"unmatched":0,"cells_written":0,`+
				`"reads":2,"writes":0`,
		),
	)
	s.DB.Run("update customers set mrr = 0.5 where id = 7")
	stage.Eventually(t, "a run writes one cell", logs(`"cells_written":1,"reads":3,"writes":1`))
	worker.Signal(syscall.SIGTERM)
	worker.WantExit(0)

	values := s.Values()
	stage.Want(t, "rows", len(values), 10_001)
	stage.Want(t, "header", fmt.Sprint(values[0]), "[id active email last_seen mrr name plan score seats signed_up]")
	stage.Want(t, "row 7", fmt.Sprint(values[7]),
		"[7 false user7@example.com 45658.00494212963 0.5 Kunde Müller 東京 7 team  7 43838]")
}

func TestFailuresNameTheCauseAndLeaveTheTab(t *testing.T) {
	t.Parallel()
	const sync = "syncs: {s: {query: \"select 1 as id, 'new' as v\"}}"
	cases := map[string]struct {
		jobs    string
		prepare func(*stage.Stage, *sheetsim.Book)
		says    []string
	}{
		"a failing query": {
			"syncs: {s: {query: select nope}}",
			nil,
			[]string{"s: the query failed", `column "nope" does not exist`},
		},
		"a late failure": {
			`syncs: {s: {query: "select n as id, 1 / (n - 9000) as v from generate_series(1, 9000) n"}}`,
			nil,
			[]string{"division by zero"},
		},
		"a doubled column": {
			`syncs: {s: {query: "select 1 as id, 2 as v, 3 as v"}}`,
			nil,
			[]string{`two columns the name "v"`, "AS"},
		},
		"a slow query": {
			"syncs: {s: {query: select pg_sleep(600) as id, query_timeout: 1s}}",
			nil,
			[]string{"query_timeout (1s)"},
		},
		"a missing book": {
			"syncs: {s: {query: select 1 as id, spreadsheet: nope}}",
			nil,
			[]string{"not found", "check its link", sheetsim.Account},
		},
		"an unshared book": {
			sync,
			func(_ *stage.Stage, b *sheetsim.Book) { b.Access = sheetsim.Unshared },
			[]string{"403", "share it with " + sheetsim.Account},
		},
		"a view-only book": {
			sync,
			func(_ *stage.Stage, b *sheetsim.Book) { b.Access = sheetsim.Viewer },
			[]string{sheetsim.Account + " as an editor"},
		},
		"an Excel file": {
			sync,
			func(_ *stage.Stage, b *sheetsim.Book) { b.Excel = true },
			[]string{"Excel", "Save as Google Sheets"},
		},
		"a disabled API": {
			sync,
			func(s *stage.Stage, _ *sheetsim.Book) { s.Sheets.Disabled = true },
			[]string{"disabled", "enable it"},
		},
		"a protected range": {sync, func(_ *stage.Stage, b *sheetsim.Book) {
			b.Tab("Data").Protected = []sheetsim.Protection{{Left: 1, Right: 2}}
		}, []string{"B2", "protected", "let " + sheetsim.Account}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			s := stage.New(t, stage.Postgres.Database(t))
			s.AddTab("Data", []any{"id", "v"}, []any{1, "old"})
			s.Configure(c.jobs)
			if c.prepare != nil {
				s.Book(func(book *sheetsim.Book) { c.prepare(s, book) })
			}
			report := s.Now(1)
			stage.WantText(t, report.Error, c.says...)
			stage.Want(t, "retries", report.Retries, 0)
			s.WantTab([]any{"id", "v"}, []any{1, "old"})
		})
	}
}

func TestARunLeavesNothingOnDisk(t *testing.T) {
	t.Parallel()
	s, home := stage.New(t, stage.Postgres.Database(t)), t.TempDir()
	s.Env = append(s.Env, "HOME="+home, "TMPDIR="+home)
	s.Configure(numbers)
	s.Now(0)
	s.Start("demo").WantExit(0)
	if left, err := os.ReadDir(home); err != nil || len(left) > 0 {
		t.Errorf("the home folder holds %v: %v", left, err)
	}
}

func TestOneFailingJobDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	s := stage.New(t, stage.Postgres.Database(t))
	s.Configure("syncs: {bad: {query: select nope, tab: Bad}, good: {query: select 1 as id}}")
	reports := s.Start("--now", "--json").WantExit(1).Reports()
	stage.Want(t, "statuses", reports[0].Status+" "+reports[1].Status, "failed ok")
	s.WantTab([]any{"id"}, []any{1})
}

func TestAResultTooBigIsStoppedEarly(t *testing.T) {
	t.Parallel()
	s := stage.New(t, stage.Postgres.Database(t))
	s.Google = "cell_limit: 126000"
	s.Configure(`syncs: {huge: {query: "select generate_series(1, 1000000000000) as id, 'x' as v"}}`)
	report := s.Now(1)
	stage.WantText(t, report.Error, "50,001 rows × 2 columns = 100,002 cells", "other tabs take 26,000",
		"holds 126,000")
	stage.Want(t, "writes", report.Writes, 0)
}

const numbers = `syncs: {numbers: {query: "select n as id, n * 2 as v from generate_series(1, 60) n", batch_rows: 7}}`

func wantNumbers(s *stage.Stage) {
	s.T.Helper()
	expected := rows{{"id", "v"}}
	for n := 1; n <= 60; n++ {
		expected = append(expected, []any{n, n * 2})
	}
	s.WantTab(expected...)
}

func TestThreeProcessesShareOneSync(t *testing.T) {
	t.Parallel()
	s := stage.New(t, stage.Postgres.Database(t))
	s.Configure(numbers)
	s.InjectFaults(func(sheetsim.Call) sheetsim.Fault { return sheetsim.Fault{Delay: 20 * time.Millisecond} })
	added := 0
	start := func() *stage.Process { return s.Start("--now", "--json") }
	for _, p := range []*stage.Process{start(), start(), start()} {
		added += p.WantExit(0).Reports()[0].Added
	}
	stage.Want(t, "rows added by all", added, 60)
	wantNumbers(s)
}

// holdWrite holds the nth write of cells at the server. It returns a channel that closes when
// it arrives, and its release.
func holdWrite(s *stage.Stage, n int) (arrived chan struct{}, release func()) {
	arrived = make(chan struct{})
	released, applied := make(chan struct{}), make(chan struct{})
	s.InjectFaults(func(call sheetsim.Call) sheetsim.Fault {
		if call.Changes() {
			n--
		}
		if n != 0 || !call.Changes() {
			return sheetsim.Fault{}
		}
		close(arrived)
		return sheetsim.Fault{Before: func() { <-released }, After: func() { close(applied) }}
	})
	return arrived, sync.OnceFunc(func() {
		close(released)
		<-applied
	})
}

func TestKillWithAWriteInFlight(t *testing.T) {
	t.Parallel()
	for _, landsFirst := range []bool{true, false} {
		s := stage.New(t, stage.Postgres.Database(t))
		s.Configure(numbers)
		arrived, release := holdWrite(s, 3)
		doomed := s.Start("--now")
		<-arrived
		doomed.Signal(os.Kill)
		doomed.WantExit(-1)
		if landsFirst {
			release()
		}
		s.Now(0)
		release()
		wantNumbers(s)
	}
}

func TestSIGTERMLetsTheBatchInFlightFinish(t *testing.T) {
	t.Parallel()
	s := stage.New(t, stage.Postgres.Database(t))
	s.Configure(strings.Replace(numbers, "batch_rows", "schedule: '@every 1s', batch_rows", 1))
	arrived, release := holdWrite(s, 2)
	worker := s.Start()
	<-arrived
	worker.Signal(syscall.SIGTERM)
	stage.Eventually(t, "the worker is stopping", func() bool { return strings.Contains(worker.Said(), "stopping") })
	release()
	stage.WantText(t, worker.WantExit(0).Said(), "the next one will finish the work")
	stage.Want(t, "rows", len(s.Values()), 1+7)
}
