package layout_test

import (
	"strings"
	"testing"

	"sheetsync/integration/sketch"
	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// The labels are drawn a letter to a row, in lower case where they are in doubt.
var letters = map[layout.Role]string{
	layout.Above: "A", layout.Header: "H", layout.Units: "U", layout.Record: "R", layout.Heading: "S",
	layout.Total: "T", layout.Blank: "-", layout.Filler: "F", layout.Below: "B",
}

func TestLabels(t *testing.T) {
	cases := map[string]struct{ tab, want string }{
		"units":            {"item|cost / |EUR / a|1 / b|2", "HURR"},
		"numbered columns": {"year|name|sum / 1|2|3 / 2020|a|7 / 2021|b|8", "HURR"},
		"subtotals": {
			"k|v / a|1 / b|2 / N|=SUM(B2:B3) / c|4 / S|=SUM(B5:B5) / All|=B4+B6",
			"HRRTRTT",
		},
		"a total on top":              {"k|v / All|=SUM(B3:B) / a|1 / b|2", "HTRR"},
		"a total whose rows went":     {"k|v / a|1 / All|=SUM(#REF!)", "HRT"},
		"a typed total":               {"k|v / a|1 / b|2 / c|4 / |7", "HRRRT"},
		"too few to be sure of one":   {"k|v / a|1 / b|2 / c|3", "HRRR"},
		"zeros sum nothing":           {"k|v / a|0 / b|0 / c|0 / d|0", "HRRRR"},
		"a running total":             {"k|v|so far / a|1|=SUM(B$2:B2)→1 / b|2|=SUM(B$2:B3)→3", "HRR"},
		"a total across":              {"k|x|y|all / a|1|2|=SUM(B2:C2)→3", "HR"},
		"formulas dragged on":         {"k|v|twice / a|1|=B2*2→2 / b|2|=B3*2→4 / ||=B4*2→0", "HRRF"},
		"a footnote":                  {"k|v / a|1 / b|2 / Figures exclude tax.", "HRRB"},
		"a lone cell may be anything": {"k|v / a|1 / b|2 / Legal", "HRRr"},
		"sections":                    {"k|v / North / a|1 / b|2 /  / South / c|4", "HsRR-sR"},
		"a repeated header":           {"k|v / a|1 / K|V / b|2", "HRHR"},
		"a second table":              {"k|v / a|1 /  / Rates / Name|Value / USD|2", "HR-BBB"},
		"a record after a gap":        {"k|v / a|1 /  / b|n/a / c|3", "HR-RR"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			tab := sketch.Tab(c.tab)
			table := layout.Read(tab, layout.Evidence{Columns: grid.Span(0, tab.Width())})
			var got string
			for row := range tab.Rows {
				letter := letters[table.Label(row).Role]
				if table.Label(row).InDoubt {
					letter = strings.ToLower(letter)
				}
				got += letter
			}
			if got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
