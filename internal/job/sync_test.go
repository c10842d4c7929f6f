package job

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"sheetsync/internal/report"
	"sheetsync/internal/sheetsim"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

func formula(text string, result any) sheetsim.Cell {
	return sheetsim.Cell{Formula: text, Value: result}
}

func formatted(v any, kind, pattern string) sheetsim.Cell {
	return sheetsim.Cell{Value: v, Format: &sheetsim.Format{Type: kind, Pattern: pattern}}
}

func TestSyncs(t *testing.T) {
	cases := map[string]struct {
		keys          string
		query         rows
		before, after rows
		says          string
	}{
		"a new tab has the identifier first, then the alphabet": {
			query: rows{{"Zone", "école", "id", "apple"}, {1, 2, 3, 4}},
			after: rows{{"id", "apple", "école", "Zone"}, {3, 4, 2, 1}},
		},
		"as listed, at a start, beside other content": {
			keys:   "order: as_listed, start: B3, fields: {Z: z, A: a}",
			query:  rows{{"id", "a", "z", "secret"}, {1, 2, 3, 4}},
			before: rows{{"Report", "id"}, {}, {"aside"}},
			after:  rows{{"Report", "id"}, {}, {"aside", "id", "Z", "A"}, {"", 1, 3, 2}},
		},
		"a warehouse's upper-case names are found": {
			keys: "fields: {Name: name}", query: rows{{"ID", "NAME"}, {1, "x"}},
			after: rows{{"ID", "Name"}, {1, "x"}},
		},
		"update adds nothing": {
			keys: "mode: update", query: rows{{"id", "v"}, {1, "new"}, {2, "new"}},
			before: rows{{"id", "v"}, {2, "old"}}, after: rows{{"id", "v"}, {2, "new"}},
		},
		"add changes nothing, not even in a new column": {
			keys: "mode: add", query: rows{{"id", "v", "w"}, {1, "new", 1}, {2, "new", 2}},
			before: rows{{"id", "v"}, {2, "old"}}, after: rows{{"id", "v", "w"}, {2, "old"}, {1, "new", 1}},
		},
		"null clears, and zero and false are values": {
			query: rows{{"id", "a", "b", "c"}, {0, nil, 0, false}},
			before: rows{
				{"id", "a", "b", "c"},
				{0, "x", "", ""},
			},
			after: rows{{"id", "a", "b", "c"}, {0, "", 0, false}},
		},
		"headers are found whatever their case, spacing and Unicode form": {
			query: rows{{"id", "Café size"}, {1, 2}},
			before: rows{
				{"CAFE\u0301\n\u00a0SIZE ", "Notes", "Ｉd"},
				{1, "keep", 1},
			},
			after: rows{{"CAFE\u0301\n\u00a0SIZE ", "Notes", "Ｉd"}, {2, "keep", 1}},
		},
		"a title that is the identifier's header is a title": {
			query:  rows{{"id", "v"}, {1, "b"}},
			before: rows{{"ID"}, {}, {"", "id", "v"}}, after: rows{{"ID"}, {}, {"", "id", "v"}, {"", 1, "b"}},
		},
		"a new field goes right of everything": {
			query:  rows{{"id", "v"}, {1, "b"}},
			before: rows{{"id"}, {1, "", "aside"}}, after: rows{{"id", "", "", "v"}, {1, "", "aside", "b"}},
		},
		"identifiers match as trimmed text, and are not rewritten": {
			query:  rows{{"id", "v"}, {value.OfDecimal("42.0"), 1}, {"43", 2}, {"007", 3}, {"Ann", 4}},
			before: rows{{"id", "v"}, {"\u00a042\u200b"}, {formatted(43, "DATE", "d mmm")}, {7}, {"ann", 0}},
			after:  rows{{"id", "v"}, {"\u00a042\u200b", 1}, {43, 2}, {7}, {"ann", 0}, {"007", 3}, {"Ann", 4}},
		},
		"ignore_case": {
			keys: "ignore_case: true", query: rows{{"id", "v"}, {"Ann@Acme.com", 1}},
			before: rows{{"id", "v"}, {"ann@acme.com"}}, after: rows{{"id", "v"}, {"ann@acme.com", 1}},
		},
		"a date matches its cell, formatted or not, and its ISO text": {
			keys:  "identifier: [day, shop]",
			query: rows{{"day", "shop", "v"}, {date("2025-03-04"), 1, "a"}, {date("2025-03-04"), 2, "b"}},
			before: rows{
				{"day", "shop", "v"},
				{45720, 1},
				{"2025-03-04", "2"},
			},
			after: rows{{"day", "shop", "v"}, {45720, 1, "a"}, {"2025-03-04", "2", "b"}},
		},
		"ISO text matches a date cell": {
			query:  rows{{"id", "v"}, {"2025-03-04", "a"}},
			before: rows{{"id", "v"}, {formatted(45720, "DATE", "d/m")}}, after: rows{{"id", "v"}, {45720, "a"}},
		},
		"an identifier twice in the tab": {
			query: rows{{"id", "v"}, {"k", "new"}},
			before: rows{
				{"id", "v"},
				{"k", 1},
				{"k", 2},
			},
			after: rows{{"id", "v"}, {"k", "new"}, {"k", "new"}},
			says:  `"k"`,
		},
		"duplicates: last": {
			keys: "duplicates: last", query: rows{{"id", "v"}, {1, "a"}, {2, "b"}, {1, "c"}},
			after: rows{{"id", "v"}, {1, "c"}, {2, "b"}},
		},
		"a formula in a synced cell is put right, even if its result is": {
			keys: "fields: {v: v}", says: `B2 (was "=1+1")`,
			query: rows{{"id", "v"}, {1, 2}, {2, "=1+1"}},
			before: rows{
				{"id", "v"},
				{1, formula("=1+1", 2)},
				{2, formula("=1+1", 2)},
			},
			after: rows{{"id", "v"}, {1, 2}, {2, "=1+1"}},
		},
		"new rows go under the last record, above gaps, boxes and totals": {
			query: rows{{"id", "v"}, {3, 30}},
			before: rows{
				{"id", "v", "Done"},
				{1, 10},
				{},
				{2, 20},
				{"", "", false},
				{"Total", formula("=SUM(B2:B4)", 30)},
			},
			after: rows{
				{"id", "v", "Done"},
				{1, 10},
				{},
				{2, 20},
				{3, 30},
				{"", "", false},
				{"Total", "=SUM(B2:B5)"},
			},
		},
		"a formula that is filled down goes on, and an array formula is left to spill": {
			query: rows{{"id"}, {3}, {4}},
			keys:  "batch_rows: 1",
			before: rows{
				{"id", "Share", "All"},
				{1, formula("=A2/A$4", 1), formula("=ARRAYFORMULA(A2:A)", 1)},
				{2, formula("=A3/A$4", 1), sheetsim.Cell{Value: 2, Spilled: true}},
			},
			after: rows{
				{"id", "Share", "All"},
				{1, "=A2/A$6", "=ARRAYFORMULA(A2:A)"},
				{2, "=A3/A$6", 2},
				{3, "=A4/A$6"},
				{4, "=A5/A$6"},
			},
		},
		"mirror deletes, but not what people typed": {
			keys:  "mode: mirror, max_delete: 100%, fields: {v: v}",
			query: rows{{"id", "v"}, {1, "a"}},
			before: rows{
				{"id", "v", "Notes"},
				{1, "a"},
				{2, "b", "keep"},
				{3, "c", false},
				{4, "d", formula("=B5", "d")},
				{5, "e", true},
				{6, sheetsim.Cell{Value: "f", Note: "ask"}},
				{7, "g", sheetsim.Cell{Value: 1, Spilled: true}},
				{"", "loose"},
				{"Total", formula("=COUNTA(B2:B8)", 7)},
			},
			after: rows{
				{"id", "v", "Notes"},
				{1, "a"},
				{2, "", "keep"},
				{5, "", true},
				{6},
				{"", "loose"},
				{"Total", "=COUNTA(B2:B5)"},
			},
		},
		"missing: clear": {
			keys: "missing: clear", query: rows{{"id", "v"}, {1, "a"}},
			before: rows{{"id", "v"}, {1, "a"}, {2, "b"}}, after: rows{{"id", "v"}, {1, "a"}, {2}},
		},
		"overwrite holds exactly the result, in its order": {
			keys: "mode: overwrite, order: as_listed", query: rows{{"v", "n"}, {"c", 3}, {nil, 1}, {nil, nil}},
			before: rows{{"v", "n"}, {"a", 1}, {"b", 2}, {"c", 3}, {"Total", formula("=SUM(B2:B4)", 6)}},
			after:  rows{{"v", "n"}, {"c", 3}, {"", 1}, {"Total", "=SUM(B2:B3)"}},
		},
		"append without a header": {
			keys: "mode: append, header: false, order: as_listed", query: rows{{"v", "n"}, {"a", 1}, {"a", 1}},
			before: rows{{"a", 1}}, after: rows{{"a", 1}, {"a", 1}, {"a", 1}},
		},
		"overwrite without a header makes its tab": {
			keys: "mode: overwrite, header: false, start: B2", query: rows{{"n"}, {1}},
			after: rows{{}, {"", 1}},
		},
		"types": {
			keys: "order: as_listed, fields: {t: {type: text}, n: {type: number}, d: {type: date}, b: {type: " +
				"boolean}, f: {type: formula}}",
			query: rows{{"id", "t", "n", "d", "b", "f"}, {1, 7, " 007", "2025-03-04T10:00:00", 1, "=A2"}},
			after: rows{{"id", "t", "n", "d", "b", "f"}, {1, "7", 7, 45720, true, "=A2"}},
		},
		"parse_text": {
			keys: "parse_text: true, order: as_listed",
			query: rows{
				{"id", "a", "b", "c", "d", "e", "f", "g", "h"},
				{"12%", "=1+2", "1,200", "$100.15", "12%", "true", "Mar 1 2016", "007", "1/2"},
			},
			after: rows{
				{"id", "a", "b", "c", "d", "e", "f", "g", "h"},
				{"12%", "=1+2", 1200, 100.15, 0.12, true, 42430, "007", "1/2"},
			},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.before...)
			problems := strings.Join(w.settle(c.keys, c.query...).Problems, "\n")
			w.wantTab(c.after...)
			wantText(t, problems, c.says)
			if c.says == "" && problems != "" {
				t.Errorf("unexpected problems: %s", problems)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	result := rows{{"id", "v"}, {1, "a"}}
	cases := map[string]struct {
		keys   string
		before rows
		says   string
	}{
		"somebody else's tab":     {"", rows{{"Budget"}, {100}}, `none of its top 50 rows holds the header "id"`},
		"a synced header twice":   {"", rows{{"id", "v", "V "}}, "in B1 and C1"},
		"update on a missing tab": {"mode: update", nil, "makes none"},
		"too many deletes":        {"mode: mirror", rows{{"id", "v"}, {1}, {2}, {3}}, "2 of 3 rows"},
		"too many clears": {
			"missing: clear, max_delete: 0",
			rows{{"id", "v"}, {1}, {2, "b"}},
			"max_delete (0)",
		},
		"too few rows":           {"mode: overwrite", rows{{"id", "v"}, {1}, {2}, {3}}, "2 of 3 rows"},
		"overwrite beside notes": {"mode: overwrite", rows{{"id", "v"}, {1, "a", "note"}}, "use mode: mirror"},
		"a stamp in the rows":    {"stamp: D5", rows{{"id", "v"}}, "D5 lies in the table's rows"},
		"a field without a column": {
			"fields: {V: w}",
			nil,
			`field "V": the query has no column "w"; did you mean "v"?`,
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { newWorld(t, c.before...).refuse(c.keys, result, c.says) })
	}
}

func TestBadRowsAreNamedAndTheRestLand(t *testing.T) {
	w := newWorld(t, []any{"id", "v"}, []any{"long", "kept"})
	report := w.sync("mode: mirror", []any{"id", "v"}, []any{" ", "a"}, []any{"long", strings.Repeat("🙂", 25_001)},
		[]any{"fits", strings.Repeat("é", 50_000)}, []any{"twice", 1}, []any{"twice", 2})
	want(t, "report", fmt.Sprint(report.Status, report.Rows, report.Rejected, report.Added, report.Skipped),
		"partial5 2 2 1")
	wantText(t, strings.Join(report.Problems, "\n"), "row 1 (its identifier is empty)",
		`"long" ("v" has 50,002 characters`, `"twice"`)
	w.wantTab([]any{"id", "v"}, []any{"long", "kept"}, []any{"fits", strings.Repeat("é", 50_000)}, []any{"twice", 2})
}

func TestANewTabIsMadeToSizeWithAPlainBody(t *testing.T) {
	w := newWorld(t)
	w.settle("", []any{"id", "v"}, []any{1, "a"})
	w.edit(func(tab *sheetsim.Tab) {
		want(t, "rows, columns and frozen rows", [3]int{tab.Rows, tab.Columns, tab.Frozen}, [3]int{3, 2, 1})
		want(t, "bold header and body", [2]bool{tab.At(0, 1).Bold, tab.At(1, 1).Bold}, [2]bool{true, false})
		tab.DeleteRows(1, 2)
		tab.Frozen = 0
	})
	w.settle("", []any{"id", "v"}, []any{1, "a"})
	want(t, "bold under a header that ends the grid", w.cell(1, 1).Bold, false)

	w.edit(func(tab *sheetsim.Tab) { tab.Frozen = 1 })
	w.settle("mode: mirror, max_delete: 1", []any{"id", "v"})
	w.wantTab([]any{"id", "v"})
}

func TestFormats(t *testing.T) {
	for _, filtered := range []bool{false, true} {
		w := newWorld(t, []any{"id", "day", "sum"},
			[]any{1, formatted(1, "DATE", "d mmm"), formatted(1, "NUMBER", "0.0")}, []any{2})
		w.edit(func(tab *sheetsim.Tab) { tab.Filtered = filtered })
		result := rows{
			{"id", "day", "sum"},
			{1, date("2025-03-04"), 5},
			{2, date("2025-03-05"), 6},
			{3, date("2025-03-06"), 7},
		}
		shown := func() (texts string) {
			for row := 1; row <= 3; row++ {
				texts += w.cell(row, 1).Shown() + " " + w.cell(row, 2).Shown() + "; "
			}
			return texts
		}
		w.settle(`fields: {day: day, sum: {format: "$0"}}`, result...)
		want(t, "first formats", shown(), "4 Mar 5.0; 2025-03-05 $6; 2025-03-06 $7; ")
		w.settle(`fields: {day: {format: dd.mm.yy}, sum: {format: "€0"}}`, result...)
		want(t, "changed formats", shown(), "4 Mar 5.0; 05.03.25 €6; 06.03.25 €7; ")
	}
}

func TestATabIsFollowedAndItsHeadersAreGuarded(t *testing.T) {
	w := newWorld(t, []any{"id", "v", "Notes"}, []any{1, "a", "call"})
	result := rows{{"id", "v"}, {1, "b"}}
	w.settle("tab: ' data '", []any{"id", "v"}, []any{1, "a"})

	w.book(func(book *sheetsim.Book) {
		book.Tab("Data").Title = "Bo's: Q1"
		book.Duplicate(book.Tab("Bo's: Q1"), "Backup")
	})
	w.settle("", result...)
	w.book(func(book *sheetsim.Book) {
		want(t, "tabs, and the backup's value", fmt.Sprint(len(book.Tabs), book.Tab("Backup").At(1, 1).Value), "3a")
		book.Tab("Bo's: Q1").Title = "Data"
	})
	w.wantTab([]any{"id", "v", "Notes"}, []any{1, "b", "call"})

	w.refuse("new_columns: add", rows{{"id", "v", "notes"}, {1, "b", nil}}, `"notes" would take over column C`,
		"--adopt")
	w.edit(func(tab *sheetsim.Tab) { tab.Set(0, 1, "Value") })
	w.refuse("", result, `"v" is gone`, "rename it back", "fields", "--adopt")
	w.options.Adopt = true
	w.settle("", result...)
	w.wantTab([]any{"id", "Value", "Notes", "v"}, []any{1, "b", "call", "b"})
}

func TestARenamedFirstHeaderIsNoticedInAppend(t *testing.T) {
	w, result := newWorld(t), rows{{"at", "event"}, {1, "a"}}
	w.settle("mode: append", result...)
	w.edit(func(tab *sheetsim.Tab) { tab.Set(0, 0, "When") })
	w.refuse("mode: append", result, `"at" is gone`, "--adopt")
}

func TestDryRunShowsThePlanAndWritesNothing(t *testing.T) {
	w := newWorld(t, []any{"id", "v"}, []any{1, "a"}, []any{2, "b"})
	w.options.DryRun = true
	report := w.sync("mode: mirror", []any{"id", "v", "w"}, []any{1, "z", nil}, []any{3, "c", 4})
	want(t, "writes", w.sheets.TakeUsage().Writes, 0)
	want(t, "counts", [3]int{report.Added, report.Updated, report.Deleted}, [3]int{1, 1, 1})
	want(t, "plan", fmt.Sprint(*report.Plan),
		"{false [w] [{update 2 1 [{v a z }]} {add 4 3 [{id  3 } {v  c } {w  4 }]} {delete 3 2 [{id 2  } {v b  }]}] []}")
}

func TestStamp(t *testing.T) {
	w := newWorld(t)
	w.settle("stamp: Summary!B1", []any{"id"}, []any{1})
	w.settle("stamp: A1, start: A3, tab: Second", []any{"id"}, []any{1})
	w.book(func(book *sheetsim.Book) {
		for _, cell := range []sheetsim.Cell{book.Tab("Summary").At(0, 1), book.Tab("Second").At(0, 0)} {
			if stamp, ok := value.ParseISO(cell.Shown()); !ok || stamp.Kind != value.DateTime ||
				stamp.Time.Year() < 2025 {
				t.Errorf("the stamp shows %q", cell.Shown())
			}
		}
	})
	report := w.sync("stamp: Summary!C1", []any{"id"}, []any{nil})
	w.book(func(book *sheetsim.Book) {
		want(t, "the stamp of a "+string(report.Status)+" run", book.Tab("Summary").At(0, 2).Value, nil)
	})
}

func TestAStampOverwritesOnlyAStamp(t *testing.T) {
	const keys = "stamp: B1"
	for name, c := range map[string]struct {
		held   any
		status report.Status
	}{
		"a title":                      {"Q1 targets", Partial},
		"a number":                     {1200, Partial},
		"a formula":                    {formula("=NOW()", grid.Serial(time.Now())), Partial},
		"a number that could be a day": {math.Floor(grid.Serial(time.Now())) - 1, Partial},
		"a budget":                     {46500, Partial},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, []any{"Updated", c.held}, []any{"id", "v"})
			before := w.cell(0, 1)
			want(t, "the status", w.sync(keys, []any{"id", "v"}, []any{1, 1}).Status, c.status)
			want(t, "the cell has stayed", w.cell(0, 1).Value == before.Value, c.status == Partial)
			want(t, "the next status", w.sync(keys, []any{"id", "v"}, []any{1, 1}).Status, c.status)
		})
	}
}

func TestSpreadsheetByName(t *testing.T) {
	w, result := newWorld(t), rows{{"id"}, {1}}
	const name = `spreadsheet_name: "Bo's \\ list"`
	w.refuse(name, result, "no spreadsheet named", "create: true")
	w.sheets.NoStorage = true
	w.refuse(name+", create: true", result, "may not create files", "shared drive")
	made := w.settle(name+", create: true, folder: "+sheetsim.SharedDrive+"1", result...)
	want(t, "the link when found again", w.settle(name, result...).URL, made.URL)

	w.book(func(book *sheetsim.Book) { book.Title, book.Folder = `Bo's \ list`, "mine" })
	w.refuse(name, result, "2 spreadsheets", "set folder")
	w.settle(name+", folder: https://drive.google.com/drive/folders/mine", result...)
	w.wantTab(result...)
}
