package ingest

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// tabOf reads rows with / between them and | between cells.
func tabOf(text string) *grid.Snapshot {
	tab := &grid.Snapshot{}
	for line := range strings.SplitSeq(text, "/") {
		var cells []grid.Cell
		for cell := range strings.SplitSeq(line, "|") {
			switch number, err := strconv.ParseFloat(cell, 64); {
			case err == nil:
				cells = append(cells, grid.NumberCell(number))
			case cell == "TRUE" || cell == "FALSE":
				cells = append(cells, grid.BoolCell(cell == "TRUE"))
			default:
				cells = append(cells, grid.TextCell(cell))
			}
		}
		tab.Rows = append(tab.Rows, grid.NewRow(cells...))
	}
	return tab
}

// spell gives a table's columns and rows, or why it cannot be loaded.
func spell(tab *grid.Snapshot, spec Spec, existing *value.Table) string {
	spec.LongestName = 63
	table, err := Read(tab, spec, existing, time.UTC)
	if err == nil {
		err = table.Misfit
	}
	if err != nil {
		return err.Error()
	}
	var columns []string
	for _, column := range table.Columns {
		columns = append(columns, column.Name+":"+column.Kind.String())
	}
	text, row := strings.Join(columns, " "), make([]value.Value, len(columns))
	for i := range table.Len() {
		table.Row(i, row)
		text += fmt.Sprint(" ", row)
	}
	return text
}

func TestTabsAsPeopleKeepThem(t *testing.T) {
	const clean = "a:text b:number [x 1] [y 2]"
	for _, c := range []struct {
		tab  string
		spec Spec
		want string
	}{
		{"A|B/x|1/y|2", Spec{}, clean},
		{"//|A|B/|x|1/| /|y|2/", Spec{}, clean},
		{"Title/A|B/x|1/y|2", Spec{}, clean},
		{"Title/Subtitle//A|B/x|1/y|2", Spec{}, clean},
		{"Title//Subtitle//A|B//x|1/y|2", Spec{}, clean},
		{"A|B|Secret/x|1|s/y|2/||only", Spec{Exclude: []string{"secret "}}, clean},
		{"Owner|Finance/Year|2027/A|B/x|1/y|2", Spec{SkipRows: new(2)}, clean},
		{"Owner|Finance/Year|2027/A|B/x|1/y|2", Spec{Identifier: []string{"a"}}, clean},
		{"Updated|45000//A|B|C/x|y|z", Spec{}, "a:text b:text c:text [x y z]"},
		{"Owner|Finance/Year|2027//A|B|C/x|1|2", Spec{}, "a:text b:number c:number [x 1 2]"},
		{"Title//Name|2026|2027/x|1|2", Spec{}, "name:text _2026:number _2027:number [x 1 2]"},
		{"A|Done/x|FALSE/|FALSE/|FALSE", Spec{}, "a:text done:boolean [x false]"},
		{"A|B|C/x|y|z|stray", Spec{}, "a:text b:text c:text column_d:text [x y z stray]"},
		{"Stats|#|stats/1|2|3", Spec{}, "stats_a1:number column_b:number stats_c1:number [1 2 3]"},
		{"Stats||stats/1|2|3", Spec{Naming: Naming{AsIs: true}}, "Stats_A1:number column_B:number stats_C1:number " +
			"[1 2 3]"},
		{"A|B/x|1/y|2", Spec{AllText: true, Rules: []Rule{{Header: "b", Name: "n", Type: "integer"}}},
			"a:text n:integer [x 1] [y 2]"},
		{"Name/x/y", Spec{}, "name:text [x] [y]"},
		{"Q1||Q2/Plan|Actual|Plan|Actual/1|2|3|4", Spec{}, "the header is ambiguous: it may be row 1 or row 2; " +
			"set skip_rows: 0 or skip_rows: 1"},
		{"Owner|Finance//A|B/x|1", Spec{}, "the header is ambiguous: it may be row 1 or row 3"},
		{"Title//Name/x", Spec{}, "the header is ambiguous"},
		{"1|2/3|4", Spec{}, "row 1 holds no text"},
		{"A|B/x|1", Spec{Exclude: []string{"Salary"}}, `exclude: the tab has no header "Salary"`},
		{" /", Spec{}, "the tab is empty"},
	} {
		if got := spell(tabOf(c.tab), c.spec, nil); got != c.want &&
			(strings.Contains(c.want, "]") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s\ngives %s\nwant  %s", c.tab, got, c.want)
		}
	}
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
	if got, want := spell(tabOf(long+"a|"+long+"b"), Spec{},
		nil), long[:60]+"_a1:text "+long[:60]+"_b1:text"; got != want {
		t.Errorf("long names are %s, want %s", got, want)
	}
}

func TestTypes(t *testing.T) {
	shown := func(number float64, kind, text string) grid.Cell {
		return grid.Cell{Kind: grid.Number, Number: number, Text: text, Format: grid.Format{Type: kind}}
	}
	money, day, moment := shown(7.1249, "CURRENCY", "$7.12"), shown(
		45720,
		"DATE",
		"04.03.25",
	), shown(45720.75, "DATE", "04.03.25")
	for _, c := range []struct {
		cells    []grid.Cell
		existing value.Kind
		want     string
	}{
		{[]grid.Cell{money}, value.Null, "v:number [7.1249]"},
		{[]grid.Cell{day}, value.Null, "v:date [2025-03-04]"},
		{[]grid.Cell{day, moment}, value.Null, "v:datetime [2025-03-04T00:00:00] [2025-03-04T18:00:00]"},
		{[]grid.Cell{shown(0.5, "TIME", "12:00")}, value.Null, "v:time [12:00:00]"},
		{[]grid.Cell{money, day, grid.TextCell("007")}, value.Null, "v:text [$7.12] [04.03.25] [007]"},
		{[]grid.Cell{money}, value.Text, "v:text [$7.12]"},
		{[]grid.Cell{grid.TextCell("42")}, value.Decimal, "v:number [42]"},
		{[]grid.Cell{grid.TextCell("007")}, value.Decimal, `the column "v" is of type number, which does not fit A2`},
		{[]grid.Cell{money}, value.Integer, `the column "v" is of type integer, which does not fit A2`},
		{[]grid.Cell{day, moment}, value.Date, `the column "v" is of type date, which does not fit A3`},
	} {
		tab := tabOf("V")
		for _, cell := range c.cells {
			tab.Rows = append(tab.Rows, grid.NewRow(cell))
		}
		var existing *value.Table
		if c.existing != value.Null {
			existing = &value.Table{Columns: []value.Column{{Name: "v", Kind: c.existing}}}
		}
		if got := spell(tab, Spec{}, existing); !strings.HasPrefix(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
