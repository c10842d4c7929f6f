package integration

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"sheetsync/integration/seeded"
	"sheetsync/integration/testdb"
	"sheetsync/internal/sheetsim"
)

// onEachTarget runs a test against each warehouse that imports can load.
func onEachTarget(t *testing.T, test func(t *testing.T, s *stage)) {
	t.Parallel()
	for name, open := range map[string]func(testing.TB) testdb.Database{"postgres": postgres.Database, "mariadb": mariaDB.Database, "sqlite": testdb.SQLite} {
		t.Run(name, func(t *testing.T) { test(t, newStage(t, open(t))) })
	}
}

func (s *stage) configureImport(keys string) {
	s.configure("imports: {targets: {spreadsheet: book, tab: Data, table: targets, " + keys + "}}")
}

func TestImportReplaceKeepsViewsAndColumnTypes(t *testing.T) {
	onEachTarget(t, func(t *testing.T, s *stage) {
		s.addTab("Data", []any{"Targets 2027"}, []any{}, []any{"Region", "Goal €", "Code"}, []any{"North", 7.1249, "007"}, []any{}, []any{"South", "", "x"})
		s.configureImport("")
		want(t, "rows added", s.now(0).Added, 2)
		s.db.Run("create view regions as select region from targets")
		want(t, "table", s.db.Dump("select region, goal, code from targets order by 1"), "North|7.1249|007\nSouth|NULL|x")
		want(t, "scopes", fmt.Sprint(s.sheets.Scopes()), "[spreadsheets.readonly]")

		s.edit(func(tab *sheetsim.Tab) {
			tab.Set(2, 3, "Owner")
			tab.Set(3, 3, "sales")
			tab.MoveColumn(0, 2)
		})
		want(t, "rows that a dry run would add", s.now(0, "--dry-run").Added, 2)
		s.now(0)
		want(t, "table", s.db.Dump("select region, owner from targets join regions using (region) order by 1"), "North|sales\nSouth|NULL")

		s.edit(func(tab *sheetsim.Tab) { tab.Set(5, 0, "ask") })
		const fix = `columns: {"Goal €": {type: text}}`
		wantText(t, s.now(1).Error, "A6", fix)
		want(t, "table after a misfit", s.db.Dump("select count(goal) from targets"), "1")
		s.configureImport(fix)
		s.now(0)
		want(t, "table after the fix", s.db.Dump("select goal from targets order by region"), "7.1249\nask")

		s.edit(func(tab *sheetsim.Tab) { tab.Set(2, 3, "Team") })
		wantText(t, s.now(1).Error, `"owner"`, "--adopt")
		s.now(0, "--adopt", "targets")
		s.now(0)
		want(t, "table after adopting", s.db.Dump("select owner, team from targets where region = 'North'"), "NULL|sales")
	})
}

func TestImportProtectsTables(t *testing.T) {
	onEachTarget(t, func(t *testing.T, s *stage) {
		s.db.Run("create table targets (region varchar(9) check (region <> 'Bad')); insert into targets values ('a'), ('b'), ('c')")
		s.addTab("Data", []any{"Region"}, []any{"x"})
		s.configureImport("")
		wantText(t, s.now(1).Error, "did not create", "--adopt")
		wantText(t, s.now(1, "--adopt", "targets").Error, "2 of 3 rows", "max_delete")
		s.configureImport("max_delete: 2")
		s.now(0, "--adopt", "targets")
		s.now(0)

		for says, spoil := range map[string]func(*sheetsim.Tab){
			"has its old rows": func(tab *sheetsim.Tab) { tab.Set(1, 0, "Bad") },
			"Loading...": func(tab *sheetsim.Tab) {
				tab.Set(1, 0, sheetsim.Cell{Formula: "=IMPORTRANGE()", Value: sheetsim.ErrorValue("Loading...")})
			},
			"is empty": func(tab *sheetsim.Tab) { tab.DeleteRows(0, 2) },
		} {
			s.edit(spoil)
			wantText(t, s.now(1).Error, says)
			want(t, "table", s.db.Dump("select * from targets"), "x")
			s.edit(func(tab *sheetsim.Tab) { tab.Set(0, 0, "Region") })
		}
		s.edit(func(tab *sheetsim.Tab) { tab.Title = "Dates" })
		wantText(t, s.now(1).Error, `no tab "Data"`, `"Dates"`)
	})
}

func TestImportUpsertAndAppend(t *testing.T) {
	onEachTarget(t, func(t *testing.T, s *stage) {
		day := sheetsim.Cell{Value: 45351.5, Format: &sheetsim.Format{Type: "DATE_TIME", Pattern: "dd.mm.yyyy hh:mm"}}
		s.addTab("Data", []any{"ID", "Note", "Due", "Done", "Sum"}, []any{"a", "first", day, true, 1.5}, []any{"A", "other", day, false, 2}, []any{"", "stray"}, []any{"a ", "last", day, true, 1.5})
		s.configureImport("mode: upsert, identifier: ID, create_clause: primary key (id)")
		report := s.now(0)
		want(t, "added and skipped", [2]int{report.Added, report.Skipped}, [2]int{2, 2})
		wantText(t, strings.Join(report.Problems, "\n"), "without an identifier were skipped: 4")

		s.db.Run("alter table targets add ours varchar(9); update targets set ours = 'kept'")
		s.edit(func(tab *sheetsim.Tab) {
			tab.Set(2, 1, "changed")
			tab.Set(3, 0, "b")
		})
		report = s.now(0)
		want(t, "added, updated and unchanged", [3]int{report.Added, report.Updated, report.Unchanged}, [3]int{1, 1, 1})
		want(t, "table", s.db.Dump("select id, note, ours from targets order by note"), "A|changed|kept\na|last|kept\nb|stray|NULL")

		s.configure("imports: {log: {spreadsheet: book, tab: Data, mode: append}}")
		s.now(0)
		s.now(0)
		want(t, "appended rows", s.db.Dump("select count(*) from data"), "8")
	})
}

func TestImportOfEveryTab(t *testing.T) {
	onEachTarget(t, func(t *testing.T, s *stage) {
		const hostile = "x\"`); drop table q1; --"
		s.addTab("Q1", []any{"n", hostile}, []any{1, sheetsim.Cell{Formula: "=1/0", Value: sheetsim.ErrorValue("#DIV/0!")}})
		s.addTab("Café 2022", []any{"select"}, []any{2})
		s.book(func(book *sheetsim.Book) { book.AddTab("Chart").Chart = true })
		s.configure("imports: {all: {spreadsheet: book, names: as_is}}")
		report := s.now(1)
		want(t, "status", report.Status, "partial")
		wantText(t, strings.Join(report.Problems, "\n"), `"Sheet1" was skipped`, `"Chart" was skipped`, "B2 (#DIV/0!)")
		want(t, "tables", s.db.Dump("select * from q1, cafe_2022"), "1|NULL|2")

		s.configure("imports: {some: {spreadsheet: book, tabs: {café 2022: other}}}")
		s.now(0)
		want(t, "table", s.db.Dump("select * from other"), "2")
	})
}

func TestImportReadsEachRowOnceWhileRowsMove(t *testing.T) {
	t.Parallel()
	s := newStage(t, postgres.Database(t))
	content := rows{{"team", "n"}}
	for n := range 100 {
		content = append(content, []any{"same", n})
	}
	s.addTab("Data", content...)
	s.edit(func(tab *sheetsim.Tab) { tab.Rows = 101 })
	s.configureImport("batch_rows: 20")
	reads := 0
	s.injectFaults(func(call sheetsim.Call) sheetsim.Fault {
		if call.ReadsCells() {
			reads++
		}
		switch {
		case reads == 4:
			return sheetsim.Fault{Before: func() { s.edit(func(tab *sheetsim.Tab) { tab.Sort(25, 101, 1, true) }) }}
		case reads%3 == 0 && call.ReadsCells():
			return sheetsim.Fault{Status: 429}
		}
		return sheetsim.Fault{}
	})
	s.now(0)
	want(t, "rows and distinct rows", s.db.Dump("select count(*), count(distinct n) from targets"), "100|100")
}

func TestReadersAndRivalsSeeWholeLoads(t *testing.T) {
	onEachTarget(t, func(t *testing.T, s *stage) {
		content := rows{{"n"}}
		for n := range 5000 {
			content = append(content, []any{n})
		}
		s.addTab("Data", content...)
		s.configureImport("")
		for _, p := range []*process{s.start("--now"), s.start("--now"), s.start("--now")} {
			p.wantExit(0)
		}
		want(t, "rows", s.db.Dump("select count(*) from targets"), "5000")

		for again := s.start("--now"); again.said() == ""; time.Sleep(2 * time.Millisecond) {
			want(t, "rows that a reader sees during a load", s.db.Dump("select count(*) from targets"), "5000")
		}
	})
}

// column is a type of column: how to declare it, and its values as SQL takes them and as they must come back.
type column struct {
	declared string
	values   *rapid.Generator[string]
}

func moments(layout string) *rapid.Generator[string] {
	return rapid.Map(rapid.Int64Range(-2208988800000, 253402300799000), func(ms int64) string { return time.UnixMilli(ms).UTC().Format(layout) })
}

var columnTypes = []column{
	{"text", rapid.OneOf(rapid.SampledFrom([]string{"007", "=1+1", "TRUE", "1/2", "'q", " padded ", "2025-01-01", "a\nb"}), rapid.StringMatching(`[a-zé東🙂"\\,]{1,8}`))},
	{"bigint", rapid.Map(rapid.Int64Range(-999999999999999, 999999999999999), func(n int64) string { return strconv.FormatInt(n, 10) })},
	{"bigint", rapid.Map(rapid.Int64Min(1e15), func(n int64) string { return strconv.FormatInt(n, 10) })},
	{"decimal(14, 4)", rapid.StringMatching(`-?[1-9][0-9]{0,8}\.[0-9]{3}[1-9]`)},
	{"boolean", rapid.SampledFrom([]string{"0", "1"})},
	{"date", moments(time.DateOnly)},
	{"time", moments(time.TimeOnly)},
	{"timestamp", moments("2006-01-02 15:04:05.999")},
}

func TestTablesSurviveTheRoundTrip(t *testing.T) {
	onEachTarget(t, func(t *testing.T, s *stage) {
		round := 0
		seeded.Check(t, 12, func(r *rapid.T) {
			round++
			columns := rapid.SliceOfN(rapid.SampledFrom(columnTypes), 1, 6).Draw(r, "columns")
			definitions, same := "id integer", "a.id = b.id"
			for i, c := range columns {
				declared := c.declared
				if declared == "timestamp" && strings.HasPrefix(s.db.URL, "mysql") {
					declared = "datetime(3)"
				}
				if declared == "text" && strings.HasPrefix(s.db.URL, "mysql") {
					declared = "text collate utf8mb4_bin"
				}
				definitions += fmt.Sprintf(", c%d %s", i, declared)
				same += fmt.Sprintf(" and (%s or a.c%[2]d is null and b.c%[2]d is null)", sameValue(c, i), i)
			}
			s.db.Run(fmt.Sprintf("create table source%d (%s)", round, definitions))
			count := rapid.IntRange(1, 8).Draw(r, "rows")
			for id := range count {
				s.insert(r, round, id, columns)
			}
			s.configure(fmt.Sprintf("syncs: {out: {table: source%d, tab: T%[1]d}}\nimports: {back: {spreadsheet: book, tab: T%[1]d}}", round))
			s.start("--now").wantExit(0)
			if got := s.db.Dump(fmt.Sprintf("select count(*) from source%d a join t%[1]d b on %s", round, same)); got != strconv.Itoa(count) {
				r.Fatalf("%s of %d rows came back:\n%s\nas\n%s", got, count, s.db.Dump(fmt.Sprint("select * from source", round)), s.db.Dump(fmt.Sprint("select * from t", round)))
			}
		})
	})
}

// sameValue compares a column before and after. A long integer comes back as text, digit for digit.
func sameValue(c column, i int) string {
	if c.values == columnTypes[2].values {
		return fmt.Sprintf("cast(a.c%d as char(19)) = cast(b.c%[1]d as char(19))", i)
	}
	return fmt.Sprintf("a.c%d = b.c%[1]d", i)
}

// insert adds a random row. The first has no NULL, since a column of nothing has no type.
func (s *stage) insert(r *rapid.T, round, id int, columns []column) {
	args, marks := []any{}, strconv.Itoa(id)
	for i, c := range columns {
		args = append(args, nil)
		if id == 0 || rapid.IntRange(0, 4).Draw(r, "filled") > 0 {
			args[i] = c.values.Draw(r, c.declared)
		}
		if strings.HasPrefix(s.db.URL, "postgres") {
			marks += fmt.Sprint(", $", i+1)
		} else {
			marks += ", ?"
		}
	}
	if _, err := s.db.Exec(fmt.Sprintf("insert into source%d values (%s)", round, marks), args...); err != nil {
		r.Fatal(err)
	}
}
