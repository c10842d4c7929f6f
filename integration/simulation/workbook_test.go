package simulation_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	. "sheetsync/integration/world"
	"sheetsync/internal/sheetsim"
)

// measure is a column of formulas that people keep beside the records, whose amounts are in B.
type measure struct {
	header         string
	first, formula string // in which # is its row, ^ the row above, @ its column, and < and > the records' ends
	want           func(amounts []float64, i int) float64
}

func sum(amounts []float64) (total float64) {
	for _, amount := range amounts {
		total += amount
	}
	return total
}

func soFar(amounts []float64, i int) float64 { return sum(amounts[:i+1]) }

var measures = []measure{
	{"Twice", "", "=B#*2", func(a []float64, i int) float64 { return 2 * a[i] }},
	{"Thrice", "", "=Data!B#*3", func(a []float64, i int) float64 { return 3 * a[i] }},
	{"Share", "", "=B#/SUM($B$<:$B$>)", func(a []float64, i int) float64 { return a[i] / sum(a) }},
	{"So far", "", "=SUM($B$<:B#)", soFar},
	{"To come", "", "=SUM(B#:$B$>)", func(a []float64, i int) float64 { return sum(a[i:]) }},
	{"Balance", "=B#", "=@^+B#", soFar},
}

// workbook is a spreadsheet whose tab Data feeds formulas of every kind, in itself and in the tab Other.
type workbook struct {
	*World
	measures []measure
	header   int
	hasTotal bool
	split    int // the records with a lower identifier start in a section of their own; 0 for none
	teams    int // with sections, the column of the records' teams. People's notes stand right of that.
}

func newWorkbook(w *World, random *rand.Rand, records Rows) *workbook {
	b := &workbook{World: w, header: pick(random, 0, 2), hasTotal: random.IntN(3) > 0}
	kinds := measures
	if random.IntN(4) == 0 {
		b.split, b.hasTotal, kinds = 3, true, measures[:2] // the others would take in the subtotal
	}
	for _, m := range kinds {
		if random.IntN(2) == 0 {
			b.measures = append(b.measures, m)
		}
	}
	b.teams = 2 + len(b.measures)
	w.Book(func(book *sheetsim.Book) {
		tab := book.AddTab("Data")
		tab.SortsLeaveNamedTabs, tab.ShortensRanges = random.IntN(2) == 0, random.IntN(2) == 0
		b.draw(tab, book.Tab("Other"), records[1:])
	})
	return b
}

func (b *workbook) draw(tab, other *sheetsim.Tab, records Rows) {
	first, last := b.header+2, b.header+1+len(records)+min(1, b.split) // as Sheets numbers rows
	spell := func(formula string, row, column int) sheetsim.Cell {
		return Formula(strings.NewReplacer("#", fmt.Sprint(row+1), "^", fmt.Sprint(row), "@", string(rune('A'+column)),
			"<", fmt.Sprint(first), ">", fmt.Sprint(last)).Replace(formula), 1)
	}
	tab.Set(b.header, 0, "id", "amount")
	row, total := b.header+1, "SUM(%sB<:B>)"
	for _, record := range records {
		if record[0] == b.split {
			tab.Set(row, 0, "First", spell("=SUBTOTAL(9,B<:B^)", row, 1))
			row, total = row+1, "SUM(%sB<:B>)-%[1]sB"+fmt.Sprint(row+1)
		}
		if tab.Set(row, 0, record[:2]...); b.split > 0 {
			tab.Set(b.header, b.teams, "team", "Notes")
			tab.Set(row, b.teams, record[2], map[any]any{1: "of 1", 4: "of 4"}[record[0]])
		}
		for i, m := range b.measures {
			tab.Set(b.header, 2+i, m.header)
			if tab.Set(row, 2+i, spell(m.formula, row, 2+i)); m.first != "" && row == b.header+1 {
				tab.Set(row, 2+i, spell(m.first, row, 2+i))
			}
		}
		row++
	}
	if b.hasTotal {
		tab.Set(row, 0, "Total", spell("="+fmt.Sprintf(total, ""), row, 1))
	}
	if b.header > 0 {
		tab.Set(0, 0, "All", spell("="+fmt.Sprintf(total, ""), 0, 1))
	}
	if b.split > 0 {
		other.Set(1, 0, "First", spell(fmt.Sprintf("=SUM(Data!B<:B%d)", first+b.split-2), 1, 1))
	}
	other.Set(0, 0, "All", spell("="+fmt.Sprintf(total, "Data!"), 0, 1))
	if b.split == 0 {
		area := sheetsim.Area{Top: first - 1, Bottom: last, Left: 1, Right: 2}
		tab.Ranges = []sheetsim.Named{{Name: "Amounts", Area: area}}
		other.Set(1, 0, "All", spell("=SUM(Amounts)", 1, 1))
		tab.Views = []sheetsim.View{{Kind: "filterViews", Area: area}}
		text := func(formula string) string { return spell(formula, 0, 0).Formula }
		tab.Formats = []sheetsim.ConditionalFormat{{Areas: []sheetsim.Area{area}, Formula: text(firstShare)}}
		dropdown := &sheetsim.Validation{Type: "ONE_OF_RANGE", Choices: []string{text("='Data'!$B$<:$B$>")}}
		other.Set(0, 5, sheetsim.Cell{Pivot: &sheetsim.PivotTable{Source: text("'Data'!B<:B>")}},
			sheetsim.Cell{Validation: dropdown})
	}
	if b.split == 0 && !b.hasTotal {
		other.Set(2, 0, "All", spell("=SUM('Data'!$B$<:$B)", 2, 1))
	}
}

// firstShare is the condition of a format, as it reads for the first record.
const firstShare = "=B</SUM($B$<:$B$>)"

// heldAsTotals returns a row with a total for each range that is in no cell's formula.
func heldAsTotals(book *sheetsim.Book) (totals Rows) {
	data, other := book.Tab("Data"), book.Tab("Other")
	if data.Views == nil {
		return nil
	}
	spell := func(a sheetsim.Area) string { return fmt.Sprintf("Data!B%d:B%d", a.Top+1, a.Bottom) }
	format := data.Formats[0]
	first, all, _ := strings.Cut(format.Formula[1:], "/SUM(")
	for _, cells := range []string{
		spell(data.Views[0].Area), spell(format.Areas[0]), "Data!" + strings.TrimSuffix(all, ")"),
		fmt.Sprintf("Data!%s:B%d", first, format.Areas[0].Bottom),
		other.At(0, 5).Pivot.Source, other.At(0, 6).Validation.Choices[0][1:],
	} {
		totals = append(totals, []any{"All", "=SUM(" + cells + ")"})
	}
	return totals
}

var openRange = regexp.MustCompile(`:\$B\)`)

// calculator returns a copy of the spreadsheet that can calculate, and the rows of its tabs.
func (b *workbook) calculator() (file *excelize.File, tabs map[string]Rows) {
	file, tabs = excelize.NewFile(), map[string]Rows{}
	must := func(err error) {
		if err != nil {
			b.T.Fatal(err)
		}
	}
	b.Book(func(book *sheetsim.Book) {
		for _, tab := range book.Tabs {
			_, err := file.NewSheet(tab.Title)
			must(err)
			tabs[tab.Title] = tab.Values()
			for _, r := range tab.Ranges {
				refersTo := fmt.Sprintf("%s!$B$%d:$B$%d", tab.Title, r.Top+1, r.Bottom)
				must(file.SetDefinedName(&excelize.DefinedName{Name: r.Name, RefersTo: refersTo}))
			}
		}
		tabs["Other"] = append(tabs["Other"], heldAsTotals(book)...)
	})
	for title, rows := range tabs {
		for row, cells := range rows {
			for column, cell := range cells {
				if text, _ := cell.(string); strings.HasPrefix(text, "=") {
					must(file.SetCellFormula(title, nameOf(row, column), openRange.ReplaceAllString(text, ":$$B$$99)")))
				} else if cell != "" {
					must(file.SetCellValue(title, nameOf(row, column), cell))
				}
			}
		}
	}
	return file, tabs
}

func nameOf(row, column int) string { return fmt.Sprintf("%c%d", 'A'+column, row+1) }

// strays returns the records that stand in another team's section, and the notes that have left their records.
func (b *workbook) strays(result Rows) (faults []string) {
	teams, section, notes := map[string]any{}, "a", 0
	for _, record := range result[1:] {
		teams[fmt.Sprint(record[0])] = record[2]
	}
	b.Edit(func(tab *sheetsim.Tab) {
		for row := b.header + 1; row < len(tab.Values()); row++ {
			id, note := fmt.Sprint(tab.At(row, 0).Value), tab.At(row, b.teams+1).Value
			if id == "First" {
				section = "b"
			}
			if team, isReturned := teams[id]; isReturned && team != section {
				faults = append(faults, fmt.Sprintf("%s stands in the section %s, in\n%v", id, section, tab.Values()))
			}
			if note == "of "+id {
				notes++
			}
		}
	})
	if notes != 2 {
		faults = append(faults, fmt.Sprint(notes, " of 2 notes stand beside their records"))
	}
	return faults
}

// faults calculates each formula, and compares it with the same figure worked out from the records.
func (b *workbook) faults() (faults []string) {
	file, tabs := b.calculator()
	defer file.Close()
	expect := func(title string, row, column int, want float64) {
		shown, err := file.CalcCellValue(title, nameOf(row, column), excelize.Options{RawCellValue: true})
		if got, notNumber := strconv.ParseFloat(shown, 64); notNumber != nil || math.Abs(got-want) > 1e-6 {
			faults = append(faults, fmt.Sprintf("%s!%s is %q, %v; want %v, in\n%v", title, nameOf(row, column), shown,
				err, want, tabs))
		}
	}
	var rows []int
	var amounts []float64
	for row, cells := range tabs["Data"] {
		if cells := append(slices.Clone(cells), "", ""); cells[0] == "First" {
			expect("Data", row, 1, sum(amounts))
			expect("Other", 1, 1, sum(amounts))
		} else if amount, isRecord := cells[1].(float64); isRecord {
			rows, amounts = append(rows, row), append(amounts, amount)
		}
	}
	for i, row := range rows {
		for n, m := range b.measures {
			expect("Data", row, 2+n, m.want(amounts, i))
		}
	}
	for title, content := range tabs {
		for row, cells := range content {
			if len(cells) > 0 && (cells[0] == "All" || cells[0] == "Total") {
				expect(title, row, 1, sum(amounts))
			}
		}
	}
	return faults
}
