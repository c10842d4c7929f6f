package formula_test

import (
	"fmt"
	"strings"
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/mapping/formula"
	"sheetsync/sink/grid"
)

// written returns the formulas that the batches of a mirror write: its inserts, and then its deletes.
func written(t *testing.T, before, query string) string {
	d := scene.Scene{Mode: "mirror", Before: before, Query: query}.Rows(t)
	d.Table.Tab.Title = "Data"
	formula.Follow(d, false)
	var cells []string
	rest := d.Plan
	for _, op := range []grid.Op{grid.Insert, grid.Delete} {
		batch := rest
		batch.Changes = d.Plan.Only(op)
		formula.ForBatch(&batch, &rest, "Data")
		for _, change := range batch.Only(grid.Insert, grid.Stretch) {
			for _, column := range change.Values {
				if cell := change.New.At(column); cell.Formula != "" || change.Op == grid.Stretch {
					cells = append(cells, fmt.Sprint(grid.Address{Row: change.Row, Column: column}, cell.Formula))
				}
			}
		}
	}
	return strings.Join(cells, " ")
}

func TestOnlyARangeOverAllTheRecordsIsStretched(t *testing.T) {
	for total, want := range map[string]string{
		"=SUM(B2:B4)":                       "B7=SUM(B2:B6)",
		`=sumif($A$1:$A$4; "B2:B4"; c2:c4)`: `B7=sumif($A$1:$A$6; "B2:B4"; c2:c6)`,
		"=SUM(Data!B2:Data!B4)/B9":          "B7=SUM(Data!B2:Data!B6)/B11",
		"=SUM(Other!B2:B4)+SUM(B3:B4)+B4":   "",
		"=SUM(B2:INDEX(B:B,ROW()-1))":       "",
	} {
		const records = "id|v / 1|1 / 2|2 / 3|3"
		if got := written(t, records+" / Total|"+total, records+" / 4|4 / 5|5"); got != want {
			t.Errorf("for %s it writes %q, want %q", total, got, want)
		}
	}
}

func TestWhatIsWrittenAgain(t *testing.T) {
	const balance = "id|v|Balance / 1|1|=B2 / 2|2|=C2+B3 / 3|3|=C3+B4 / 4|4|=C4+B5"
	for name, c := range map[string]struct{ before, ids, want string }{
		"a column that reads its own row needs nothing": {"id|v|W / 1|1|=B2*2 / 2|2|=B3*2 / 3|3|=B4*2", "13", ""},
		"a balance past a row that leaves":              {balance, "134", "C3=C2+B3"},
		"and past its first row":                        {balance, "234", "C2=B2"},
		"a share, in every row": {
			"id|v|W / 1|1|=B2/SUM(B$2:B$3) / 2|2|=B3/SUM(B$2:B$3)", "123",
			"C4=B4/SUM(B$2:B$4) C2=B2/SUM(B$2:B$4) C3=B3/SUM(B$2:B$4)",
		},
		"the column's formula, and not the last row's": {
			"id|v|W / 1|1|=B2*2 / 2|2|=B3*2 / 3|3|=B4*3", "1234", "C5=B5*2",
		},
		"a lone record's formula":             {"id|v|W / 1|1|=B2*2", "12", "C3=B3*2"},
		"but not a sum that someone typed":    {"id|v|W / 1|1|=1200+350", "12", ""},
		"a range that Sheets has made a cell": {"id|v / 1|1 / Total|=SUM(B2)", "12", "B4=SUM(B2:B3)"},
		"an array formula stays first": {
			"id|v|W / 1|1|=ARRAYFORMULA(B2:B*2) / 2|2", "2", "C2=ARRAYFORMULA(B2:B*2)",
		},
		"beyond a blank column, only what reads its own row": {
			"id|v||Twice|Sum / 1|1||=B2*2|=SUMIF(A:A,F2,B:B) / 2|2||=B3*2|=SUMIF(A:A,F3,B:B)", "123", "D4=B4*2",
		},
	} {
		query := "id|v"
		for _, id := range c.ids {
			query += fmt.Sprintf(" / %c|%[1]c", id)
		}
		if got := written(t, c.before, query); got != c.want {
			t.Errorf("%s: it writes %q, want %q", name, got, c.want)
		}
	}
}

func TestARowStaysForAFormulaThatWouldBeLost(t *testing.T) {
	scenes := map[string]scene.Scene{
		"a typed sum": {
			Before: "id|v|W / 1|1 / 2|2|=1200+350 / 3|3|900", After: "id|v|W / 1|1 / 2||=1200+350 / 3|3|900",
		},
		"a cell that points at it": {
			Before: "Key|=B5 /  / id|v / 1|1 / 2|2 / 3|3", After: "Key|=B5 /  / id|v / 1|1 / 2 / 3|3",
		},
		"a base that every row reads": {
			Before: "id|v|W / 1|1|=B2/B$3 / 2|2|=B3/B$3 / 3|3|=B4/B$3",
			After:  "id|v|W / 1|1|=B2/B$3 / 2||=B3/B$3 / 3|3|=B4/B$3",
		},
		"but not for the column's own": {
			Before: "id|v|W / 1|1|=NOW() / 2|2|=NOW() / 3|3|=NOW()", After: "id|v|W / 1|1|=NOW() / 3|3|=NOW()",
		},
	}
	for name, s := range scenes {
		s.Mode, s.Query = "mirror", "id|v / 1|1 / 3|3"
		t.Run(name, s.Check)
	}
}
