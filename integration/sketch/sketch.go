// Package sketch lets a test draw a small tab in one line: "id|v / 1|a / 2|b" has three rows of two cells.
//
//	7  TRUE  abc    a number, a boolean and a text
//	'7              the text 7
//	#N/A            an error
//	=B2*2→4         a formula, and its result
//	7{0.00}         a number with a format, which is a date's if it has a d or a y, and a time's if it has an h
//	7{0.00}~7.00    and what it displays
//	abc^            a cell with a note
package sketch

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sheetsync/mapping"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// Tab reads a sketch. Its grid is just as large as what is drawn.
func Tab(text string) *grid.Snapshot {
	tab := &grid.Snapshot{}
	if text == "" {
		return tab
	}
	for line := range strings.SplitSeq(text, " / ") {
		var cells []grid.Cell
		for cell := range strings.SplitSeq(line, "|") {
			cells = append(cells, Cell(cell))
		}
		tab.Rows = append(tab.Rows, grid.NewRow(cells...))
		tab.Size = grid.Size{Rows: len(tab.Rows), Columns: max(tab.Size.Columns, len(cells))}
	}
	return tab
}

// Cell reads one cell of a sketch.
func Cell(text string) grid.Cell {
	text, isNoted := strings.CutSuffix(text, "^")
	text, shown, _ := strings.Cut(text, "~")
	text, pattern, _ := strings.Cut(strings.TrimSuffix(text, "}"), "{")
	var formula string
	if strings.HasPrefix(text, "=") {
		formula, text, _ = strings.Cut(text, "→")
	}
	cell := plain(text)
	cell.Text = cmp.Or(cell.Text, shown)
	cell.Formula = formula
	cell.Format = format(pattern)
	cell.Noted = isNoted
	return cell
}

func plain(text string) grid.Cell {
	switch number, err := strconv.ParseFloat(text, 64); {
	case err == nil:
		return grid.NumberCell(number)
	case text == "TRUE" || text == "FALSE":
		return grid.BoolCell(text == "TRUE")
	case len(text) > 1 && text[0] == '#':
		return grid.Cell{Kind: grid.Error, Text: text}
	default:
		return grid.TextCell(strings.TrimPrefix(text, "'"))
	}
}

func format(pattern string) grid.Format {
	switch {
	case pattern == "":
		return grid.Format{}
	case strings.ContainsAny(pattern, "dy"):
		return grid.Format{Type: "DATE", Pattern: pattern}
	case strings.Contains(pattern, "h"):
		return grid.Format{Type: "TIME", Pattern: pattern}
	default:
		return grid.Format{Type: "NUMBER", Pattern: pattern}
	}
}

// Of draws what is entered in a tab, without formats or results.
func Of(tab *grid.Snapshot) string {
	lines := make([]string, len(tab.Rows))
	for i, row := range tab.Rows {
		var texts []string
		for _, cell := range row.Cells(nil, 0)[:row.Width()] {
			texts = append(texts, cell.Entered())
		}
		lines[i] = strings.Join(texts, "|")
	}
	return strings.Join(lines, " / ")
}

// Records returns the records of a query whose result is drawn as a tab. The prior claim may be nil.
func Records(t testing.TB, spec mapping.Spec, result string, prior *claim.Claim) *record.Set {
	t.Helper()
	tab := Tab(result)
	var names []string
	for _, cell := range tab.Rows[0].Cells(nil, 0) {
		names = append(names, cell.String())
	}
	records := record.NewBuilder(spec, record.Options{Zone: time.UTC, PriorClaim: prior})
	if err := records.Columns(names); err != nil {
		t.Fatal(err)
	}
	values := make([]value.Value, len(names))
	for _, row := range tab.Rows[1:] {
		for i, cell := range row.Cells(nil, len(names)) {
			values[i] = valueOf(cell)
		}
		if err := records.Row(values); err != nil {
			t.Fatal(err)
		}
	}
	return records.Set()
}

func valueOf(cell grid.Cell) value.Value {
	switch {
	case cell.Kind == grid.Number && cell.Format.IsTemporal():
		return value.OfTime(value.Date, grid.WallClock(cell.Number))
	case cell.Kind == grid.Number:
		return value.OfFloat(cell.Number)
	case cell.Kind == grid.Bool:
		return value.OfBool(!cell.IsUnticked())
	default:
		return value.OfText(cell.Entered())
	}
}

// Problems draws a list as each problem's code and cells: "repair_in_doubt B2 5:5, total_short B9".
func Problems(problems ...problem.Problem) string {
	var texts []string
	for _, p := range problems {
		texts = append(texts, strings.TrimSpace(string(p.Code)+" "+strings.Trim(fmt.Sprint(p.Cells), "[]")))
	}
	return strings.Join(texts, ", ")
}

// WantEveryField expects each field of a struct to be set, but for some. A stored format's test then covers new fields.
func WantEveryField[T any](t testing.TB, sample T, but ...string) {
	t.Helper()
	for field, value := range reflect.ValueOf(sample).Fields() {
		if value.IsZero() && !slices.Contains(but, field.Name) {
			t.Errorf("the sample of a %T has no %s", sample, field.Name)
		}
	}
}
