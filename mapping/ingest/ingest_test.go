package ingest

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"sheetsync/integration/sketch"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// load is one import of a tab, and perhaps of an earlier state of it before that.
type load struct {
	earlier, tab string
	merges       []string
	frozen       int
	native       string
	spec         Spec
	existing     *value.Table
	want         string // the columns and the rows, or a part of the refusal
	problems     string
}

func area(a1 string) grid.Area {
	ref, _ := grid.ParseRange(a1)
	return ref.Area()
}

func (l load) read(text string) (*Table, error) {
	tab := sketch.Tab(text)
	var merges []grid.Area
	for _, merge := range l.merges {
		merges = append(merges, area(merge))
	}
	tab.Merges, tab.Frozen = grid.NewMerges(merges...), l.frozen
	if l.native != "" {
		tab.Tables = []grid.NativeTable{{Area: area(l.native)}}
	}
	l.spec.LongestName = 63
	table, err := Read(tab, l.spec, l.existing, time.UTC)
	if err != nil {
		return nil, err
	}
	return table, table.Refusal
}

func (l load) check(t *testing.T) {
	t.Helper()
	if l.earlier != "" {
		first, err := l.read(l.earlier)
		if err != nil {
			t.Fatal(err)
		}
		l.existing = &value.Table{Columns: first.Columns, Owned: true}
	}
	table, err := l.read(l.tab)
	if err != nil {
		if strings.Contains(l.want, ":text") || !strings.Contains(err.Error(), l.want) {
			t.Errorf("%s\ngives %s\nwant  %s", l.tab, err, l.want)
		}
		return
	}
	var parts []string
	for _, column := range table.Columns {
		parts = append(parts, column.Name+":"+column.Kind.String())
	}
	row := make([]value.Value, len(table.Columns))
	for i := range table.Len() {
		table.Row(i, row)
		parts = append(parts, fmt.Sprint(row))
	}
	if got := strings.Join(parts, " "); got != l.want {
		t.Errorf("%s\ngives %s\nwant  %s", l.tab, got, l.want)
	}
	if got := sketch.Problems(table.Problems...); got != l.problems {
		t.Errorf("%s\nhas the problems %q, want %q", l.tab, got, l.problems)
	}
}

func checkAll(t *testing.T, loads []load) {
	t.Helper()
	for _, l := range loads {
		l.check(t)
	}
}

const (
	body  = "A|B / x|1 / y|2"
	clean = "a:text b:number [x 1] [y 2]"
)

func TestTheHeaderIsFound(t *testing.T) {
	const wide = "a:text b:number c:number [x 1 2]"
	const tiers = "team:text plan_q1:number plan_q2:number actual_q1:number actual_q2:number [x 1 2 3 4]"
	checkAll(t, []load{
		{tab: body, want: clean},
		{tab: " /  / |A|B / |x|1 / | / |y|2", want: clean},
		{tab: "Title / " + body, want: clean},
		{tab: "Title / Subtitle /  / " + body, want: clean},
		{tab: "Title /  / Subtitle /  / A|B /  / x|1 / y|2", want: clean},
		{tab: "Budget|2026 /  / " + body, want: clean},
		{tab: "Budget|Draft /  / " + body, want: clean},
		{tab: "As of|45000{d} / " + body, want: clean},
		{
			tab:    "Team|Plan / |Old||New / |Q1|Q2|Q1|Q2 / x|1|2|3|4",
			merges: []string{"A1:A3", "B1:E1", "B2:C2", "D2:E2"},
			want:   "team:text plan_old_q1:number plan_old_q2:number plan_new_q1:number plan_new_q2:number [x 1 2 3 4]",
		},
		{tab: "Owner:|Finance / Status:|Draft /  / " + body, want: clean},
		{tab: "Owner|Finance / Status|Draft / " + body, frozen: 3, want: clean},
		{tab: "Owner|Finance / Status|Draft / " + body, native: "A3:B5", want: clean},
		{tab: "Owner|Finance / Year|2027 / " + body, spec: Spec{SkipRows: new(2)}, want: clean},
		{tab: "Owner|Finance / Year|2027 / " + body, spec: Spec{Identifier: []string{"a"}}, want: clean},
		{tab: "Owner|Finance / Year|2027 /  / A|B|C / x|1|2", want: wide},
		{tab: "Updated|45000{d} /  / A|B|C / x|1|2", want: wide},
		{tab: "Name / x / y", want: "name:text [x] [y]"},
		{tab: "A|B|C / x|y|z|stray", want: "a:text b:text c:text column_d:text [x y z stray]"},
		{tab: "Title /  / Name|2026|2027 / x|1|2", want: "name:text _2026:number _2027:number [x 1 2]"},
		{tab: "Name|45658{my}~Jan 25 / x|1", want: "name:text jan_25:number [x 1]"},
		{tab: "Team|Plan||Actual / |Q1|Q2|Q1|Q2 / x|1|2|3|4", merges: []string{"A1:A2", "B1:C1", "D1:E1"}, want: tiers},
		{tab: "|Plan||Actual / Team|Q1|Q2|Q1|Q2 / x|1|2|3|4", want: tiers},
		{tab: "Report / A|B|C / x|1|2", merges: []string{"A1:C1"}, want: wide},
		{
			tab:  "Net|Gross / cost|cost / 1|2",
			spec: Spec{HeaderRows: 2},
			want: "net_cost:number gross_cost:number [1 2]",
		},
		{tab: "x|1", spec: Spec{NoHeader: true}, want: "column_a:text column_b:number [x 1]"},
		{tab: "Two / C|D||A|B / 1|2||x|1 / 3|4||y|2 / 5|6", spec: Spec{Area: area("D2:E")}, want: clean},
	})
}

func TestNoRecordIsTakenForTheHeader(t *testing.T) {
	checkAll(t, []load{
		{tab: "x|1 / y|2", want: `row 1 ("x", "1") may be a record and no header`},
		{tab: "Title /  / 1|2 / 3|4", want: "header: false and skip_rows: 2"},
		{tab: "Ann|2024|2025 / Bo|2023|2024", want: "may be a record"},
		{tab: "Ann|ann@example.com / Bo|bo@example.com", want: "may be a record"},
		{tab: "Name|Score /  / Ann|absent / Bo|5", want: "set skip_rows: 0 or skip_rows: 2"},
		{tab: "Name|Score / Ann|absent|ill / Bo|5", want: "set skip_rows: 0 or skip_rows: 1"},
		{tab: "Title /  / Name / x", want: "the header is ambiguous"},
		{tab: "A|B / x|n/a / y|2", want: "a:text b:text [x n/a] [y 2]"},
		{tab: " / ", want: "the tab is empty"},
	})
}

func TestOnlyRecordsAreLoaded(t *testing.T) {
	checkAll(t, []load{
		{tab: body + " / Total|=SUM(B2:B3)→3 /  / Source: the ledger", want: clean, problems: "rows_left_out 4:4 6:6"},
		{tab: "A|B / |EUR / x|1 / A|B / y|2", want: clean, problems: "rows_left_out 2:2 4:4"},
		{tab: body + " /  / Rate|Value|Since / USD|2", want: clean, problems: "rows_left_out 5:6"},
		{tab: "A|B / x|1 /  / A|B / y|2", want: clean, problems: "rows_left_out 4:4"},
		{tab: "A|B / x|1 /  / Cy|absent / y|2", want: "a:text b:text [x 1] [Cy absent] [y 2]"},
		{tab: body + " / Figures exclude tax", want: clean, problems: "rows_left_out 4:4"},
		{tab: body + " / Legal", want: clean + " [Legal ]", problems: "rows_in_doubt 4:4"},
		{tab: body + " / All|=B2+B3→3", spec: Spec{KeepsAll: true}, want: clean + " [All 3]"},
		{tab: "A|B / x|=LEN(A2)→1 / y|=LEN(A3)→2 / |=LEN(A4)→0", want: clean, problems: "rows_left_out 4:4"},
		{tab: "A|Done / x|FALSE / |FALSE / |FALSE", want: "a:text done:boolean [x false]"},
		{tab: "A|B|Secret / x|1|s / y|2", spec: Spec{Exclude: []string{"secret "}}, want: clean},
		{tab: body, spec: Spec{Exclude: []string{"Salary"}}, want: `exclude: the tab has no header "Salary"`},
		{
			tab:      "Year|Team|Budget / 2025|x|7 / |y",
			merges:   []string{"A2:A3", "C2:C3"},
			want:     "year:number team:text budget:number [2025 x 7] [2025 y ]",
			problems: "amounts_merged C2:C3",
		},
	})
}

func TestValues(t *testing.T) {
	const money, day, moment = "7.1249{$0.00}~$7.12", "45720{d}~4", "45720.75{d}~4"
	table := func(kind value.Kind) *value.Table {
		return &value.Table{Columns: []value.Column{{Name: "v", Kind: kind}}}
	}
	pinned := &value.Table{Columns: []value.Column{{Name: "v", Kind: value.Text, IsUntyped: true, IsPinned: true}}}
	checkAll(t, []load{
		{tab: "V / " + money, want: "v:number [7.1249]"},
		{tab: "V / " + day + " / " + moment, want: "v:datetime [2025-03-04T00:00:00] [2025-03-04T18:00:00]"},
		{tab: "V / 0.5{h}", want: "v:time [12:00:00]"},
		{tab: "V / 1.25{[h]} / 0.5{h}", want: "v:duration [108000] [43200]"},
		{
			tab:  "V / " + money + " / " + day + " / 1.25{[h]} / '007",
			want: "v:text [7.1249] [2025-03-04] [30:00:00] [007]",
		},
		{tab: "V / 2134{00000}~02134 / 90210{00000}~90210", want: "v:text [02134] [90210]"},
		{tab: "V / 2134{00000}~02134", existing: table(value.Decimal), want: "v:number [2134]"},
		{tab: "V / '42", existing: table(value.Decimal), want: "v:number [42]"},
		{tab: "V / '007", existing: table(value.Decimal), want: `A2 ("v" does not fit the type number)`},
		{tab: "V / " + money, existing: table(value.Integer), want: `exclude: ["V"]`},
		{tab: "V / " + day + " / " + moment, existing: table(value.Date), want: "1 bad cell: A3"},
		{earlier: "K|V / 1", tab: "K|V / 1|" + money, want: "k:number v:number [1 7.1249]"},
		{tab: "V / " + money, existing: pinned, want: "v:text [7.1249]"},
		{tab: "A|B / x|1 / y| - ", spec: Spec{NullValues: []string{"-"}}, want: "a:text b:number [x 1] [y ]"},
		{
			tab:  body,
			spec: Spec{AllText: true, Rules: []Rule{{Header: "b", Name: "n", Type: "integer"}}},
			want: "a:text n:integer [x 1] [y 2]",
		},
		{
			tab:  "Team|45658{my}~Jan|45689{my}~Feb / x|1|2 / y||3",
			spec: Spec{Unpivot: &Unpivot{Keep: []string{"team"}, Name: "month", Value: "n"}},
			want: "team:text month:date n:number [x 2025-01-01 1] [x 2025-02-01 2] [y 2025-02-01 3]",
		},
	})
}

func TestColumnsKeepTheirNames(t *testing.T) {
	checkAll(t, []load{
		{tab: "Stats|#|stats / 1|2|3", want: "stats_a1:number column_b:number stats_c1:number [1 2 3]"},
		{
			tab:  "S||s / 1|2|3",
			spec: Spec{Naming: Naming{AsIs: true}},
			want: "S_A1:number column_B:number s_C1:number [1 2 3]",
		},
		{earlier: "M $|M % / 1|2", tab: "M %|M $ / 3|4", want: "m_b1:number m_a1:number [3 4]"},
		{earlier: "M $ / 1", tab: "M %|M $ / 3|4", want: "m_a1:number m:number [3 4]"},
		{earlier: "S|S / 1|2", tab: "N|S|S / 3|4|5", want: "n:number s_a1:number s_b1:number [3 4 5]"},
		{earlier: "S|S / 1|2", tab: "S|S / 2|1", want: "s_b1:number s_a1:number [2 1]"},
		{
			earlier: "A|S|B|S / 1|2|3|4",
			tab:     "B|S|A|S / 5|6|7|8",
			want:    "b:number s_d1:number a:number s_b1:number [5 6 7 8]",
		},
		{earlier: "S|S / 1|2", tab: "S|S|S / 3|4|5", want: "nothing tells which is which"},
		{
			earlier: "A||B / 1|2|3",
			tab:     "N|A||B / 4|5|6|7",
			want:    "n:number a:number column_b:number b:number [4 5 6 7]",
		},
		{earlier: body, tab: "A|C / x|1", want: `no header gives the column "b"`},
	})
}

func TestRules(t *testing.T) {
	var least Bound
	var code Pattern
	if err := errors.Join(least.UnmarshalText([]byte("0")), code.UnmarshalText([]byte("[a-z]"))); err != nil {
		t.Fatal(err)
	}
	rules := []Rule{
		{Header: "A", Unique: true, Pattern: &code},
		{Header: "b", Required: true, Min: &least},
		{Header: "C", OneOf: []string{"open"}},
	}
	const tab = "A|B|C / x|1|open / x|2|open / yy|3|open / z||open / v|-1|wno / w|many|open"
	checkAll(t, []load{
		{
			tab:  tab,
			spec: Spec{Rules: rules},
			want: `6 bad cells: A3 ("a" is in A2 already), A4 ("a" must match the pattern`,
		},
		{
			tab:      tab,
			spec:     Spec{Rules: rules, SkipsBad: true},
			want:     "a:text b:number c:text [x 1 open]",
			problems: "rows_in_doubt 7:7, bad_cells A3 A4 B5 B6 C6 B7",
		},
	})
}

func TestNames(t *testing.T) {
	for header, want := range map[string][2]string{
		"Café Earnings 2022": {"cafe_earnings_2022", "cafe_earnings_2022"},
		" EXAMPLE Domain ":   {"example_domain", "example_domain"},
		"Example ID*":        {"example_id", "example_id"},
		"Q3 2023":            {"q3_2023", "q_3_2023"},
		"50th Percentile":    {"_50th_percentile", "50_th_percentile"},
		"signedUp\nGröße":    {"signed_up_grosse", "signed_up_grosse"},
		"Новый データ हिंदी":    {"новый_データ_हिंदी", "новый_データ_हिंदी"},
	} {
		if got := [2]string{
			Naming{}.Name(header),
			Naming{SplitNumbers: true, LeadingNumbers: true}.Name(header),
		}; got != want {
			t.Errorf("%q gives %q, want %q", header, got, want)
		}
	}
	long := strings.Repeat("я", 40)
	load{tab: long + "a|" + long + "b", want: long[:60] + "_a1:text " + long[:60] + "_b1:text"}.check(t)
}
