package simulation_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sheetsync/internal/sheetsim"
)

// sight is a tab as a person sees it.
type sight struct {
	rows   [][]string
	header int // -1 if there is none
	tab    *sheetsim.Tab
}

func look(tab *sheetsim.Tab) sight {
	s := sight{tab: tab}
	for row, values := range tab.Values() {
		texts := make([]string, len(values))
		for column := range texts {
			texts[column] = tab.At(row, column).Shown()
			if tab.At(row, column).Formula != "" {
				texts[column] = "="
			}
		}
		s.rows = append(s.rows, texts)
	}
	s.header = s.rowWith("id")
	return s
}

// hasSections reports whether a sync has found sections, as it may by chance between people's remarks.
func (s sight) hasSections() bool {
	return strings.Contains(fmt.Sprint(s.tab.Metadata), `"sections"`)
}

func (s sight) rowWith(text string) int {
	return slices.IndexFunc(s.rows, func(row []string) bool { return slices.Contains(row, text) })
}

func (s sight) column(header string) int { return slices.Index(s.rows[s.header], header) }

// entry returns a row by header, and the column of each of its cells.
func (s sight) entry(row int) (entry, map[string]int) {
	texts, columns := entry{}, map[string]int{}
	headers := s.rows[s.header]
	for column, header := range headers {
		columns[cmp.Or(header, "?")] = column
	}
	for column, text := range s.rows[row] {
		name := "?"
		if column < len(headers) {
			name = cmp.Or(headers[column], name)
		}
		for texts[name] != "" {
			name += "?"
		}
		if text != "" {
			texts[name], columns[name] = text, column
		}
	}
	return texts, columns
}

// person is about to make an edit, and has picked some rows and a column for it.
type person struct {
	*oracle
	sight
	book          *sheetsim.Book
	first, end    int // of the table's rows
	row, otherRow int
	at, count     int
}

// act makes one random edit, as a person would who looks at the tab, and says what it was.
func (o *oracle) act(book *sheetsim.Book) string {
	p := person{oracle: o, book: book, sight: look(book.Tab("Data"))}
	if p.header < 0 {
		return "does nothing"
	}
	o.edited = true
	p.first, p.end = p.header+1, len(p.rows)
	if gap := slices.IndexFunc(o.below, func(row entry) bool { return len(row) > 0 }); gap >= 0 {
		if row := p.rowWith(o.below[gap]["id"]); row-gap > p.header {
			p.end = row - gap
		}
	}
	p.row = p.first + o.random.IntN(max(1, p.end-p.first))
	p.otherRow = p.first + o.random.IntN(max(1, p.end-p.first))
	p.at = o.random.IntN(len(p.rows[p.header]))
	p.count = 1 + o.random.IntN(2)
	edit := pick(o.random, p.sorts, p.sorts, p.dragsRow, p.insertsRows, p.deletesBlankRow, p.deletesRow,
		p.insertsColumns, p.dragsColumn, p.deletesColumn, p.duplicates, p.types)
	if did := edit(); did != "" {
		return did
	}
	return p.types()
}

func (p person) sorts() string {
	p.shuffled = true
	p.tab.Sort(p.first, p.end, p.at, p.random.IntN(2) == 0)
	return fmt.Sprint("sorts by column ", p.at)
}

func (p person) dragsRow() string {
	if p.end == p.first {
		return ""
	}
	p.shuffled = true
	p.dragged = true
	p.tab.MoveRow(p.row, p.otherRow)
	return fmt.Sprintf("drags row %d to %d", p.row, p.otherRow)
}

func (p person) insertsRows() string {
	at := p.random.IntN(p.end + 1)
	p.tab.InsertRows(at, p.count)
	return fmt.Sprintf("inserts %d rows at %d", p.count, at)
}

func (p person) deletesBlankRow() string {
	if p.header == 0 || len(p.rows[p.header-1]) > 0 {
		return p.deletesRow()
	}
	p.tab.DeleteRows(p.header-1, 1)
	return "deletes a blank row above the header"
}

func (p person) deletesRow() string {
	if p.end-p.first < 2 {
		return ""
	}
	// The identifier must say which row it is, and k1 is also a value that a misplaced write can leave.
	row, _ := p.entry(p.row)
	if !strings.HasPrefix(row["id"], "k") || row["id"] == "k1" {
		return ""
	}
	p.gone[keyOf(row)] = true
	p.reshaped = true
	p.tab.DeleteRows(p.row, 1)
	return fmt.Sprint("deletes row ", p.row)
}

func (p person) insertsColumns() string {
	p.tab.InsertColumns(p.at, p.count)
	return fmt.Sprintf("inserts %d columns at %d", p.count, p.at)
}

func (p person) dragsColumn() string {
	to := p.random.IntN(len(p.rows[p.header]))
	p.tab.MoveColumn(p.at, to)
	return fmt.Sprintf("drags column %d to %d", p.at, to)
}

func (p person) deletesColumn() string {
	if p.column("Owner") < 0 || p.titles > 0 {
		return ""
	}
	p.gone["Owner"] = true
	p.reshaped = true
	p.tab.DeleteColumns(p.column("Owner"), 1)
	return "deletes the column Owner"
}

func (p person) duplicates() string {
	if p.book.Tab("Backup") != nil {
		return ""
	}
	p.book.Duplicate(p.tab, "Backup")
	return "duplicates the tab"
}

func (p person) types() string {
	row := entry{
		"id":    p.unique("typed"),
		"day":   "2025-03-09",
		"a":     p.unique("typed"),
		"b":     "2",
		"Notes": p.unique("typed"),
	}
	maps.DeleteFunc(row, func(header, _ string) bool { return p.column(header) < 0 })
	at := p.end
	if p.hasTotal {
		at = max(p.first, p.end-1) // so that the total takes it in
		p.dragged = p.dragged || at == p.first
	}
	if at < len(p.rows) {
		p.tab.InsertRows(at, 1)
	}
	for header, text := range row {
		_, cell := typed(text)
		p.tab.Set(at, p.column(header), cell)
	}
	p.late = append(p.late, row)
	p.reshaped = true
	return fmt.Sprint("types in row ", at)
}
