package story

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sheetsync/internal/sheetsim"
)

// table is a synced tab, as a person reads it.
type table struct {
	book    *sheetsim.Book
	tab     *sheetsim.Tab
	top     int      // the header's row
	headers []string // in lower case, under the names of the query's columns
	height  int
}

func (s *story) books() (books []*sheetsim.Book) {
	for _, id := range s.Sheets.Books() {
		s.Sheets.Edit(id, func(book *sheetsim.Book) { books = append(books, book) })
	}
	return books
}

// tables returns those of all spreadsheets, but for the templates. No run may be under way, unless it waits for a call.
func (s *story) tables() (tables []table) {
	for _, book := range s.books() {
		for _, tab := range book.Tabs {
			if t := tableIn(book, tab); t.headers != nil && book.ID != "template" &&
				strings.HasPrefix(tab.Title, "Deals") {
				tables = append(tables, t)
			}
		}
	}
	return tables
}

func tableIn(book *sheetsim.Book, tab *sheetsim.Tab) table {
	values := tab.Values()
	t := table{book: book, tab: tab, height: len(values)}
	if t.top = slices.IndexFunc(values, func(row []any) bool { return slices.Contains(row, "id") }); t.top >= 0 {
		for _, header := range values[t.top] {
			t.headers = append(t.headers, strings.Replace(strings.ToLower(fmt.Sprint(header)), "client", "name", 1))
		}
	}
	return t
}

func (t table) String() string { return t.book.Title + "/" + t.tab.Title }

var (
	regionForm = regexp.MustCompile(strings.Join(regions, "|"))
	dateForm   = regexp.MustCompile(`\d{4}-\d\d-\d\d`)
)

func (t table) part() string { return regionForm.FindString(t.String()) }

func isOfToday(name string) bool {
	date := dateForm.FindString(name)
	return date == "" || date == time.Now().UTC().Format(time.DateOnly)
}

func (s *story) todaysTables() []table {
	return slices.DeleteFunc(s.tables(), func(t table) bool { return !isOfToday(t.String()) })
}

func (t table) column(header string) int { return slices.Index(t.headers, header) }

// text returns a cell's value, or its formula.
func (t table) text(row int, header string) string {
	if t.column(header) < 0 {
		return ""
	}
	switch cell := t.tab.At(row, t.column(header)); {
	case cell.Formula != "":
		return cell.Formula
	case cell.Value == nil:
		return ""
	default:
		return fmt.Sprint(cell.Value)
	}
}

var (
	dealForm   = regexp.MustCompile(`^k?\d\d?$`)
	sampleForm = regexp.MustCompile(`^k?9\d$`) // of a template's
)

// key returns the identifier in a row. One that the sync has made up for an added row is none.
func (t table) key(row int) string {
	if key := strings.ToLower(t.text(row, "id")); !strings.HasPrefix(key, "new-") {
		return key
	}
	return ""
}

func (t table) rows(keep func(row int) bool) (rows []int) {
	for row := t.top + 1; row < t.height; row++ {
		if keep(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// records returns the rows of deals.
func (t table) records() []int {
	return t.rows(func(row int) bool { return dealForm.MatchString(t.key(row)) })
}

// isUnfilled reports whether the table is a template, or a copy of one that no run has written.
func (t table) isUnfilled() bool {
	isSample := func(row int) bool { return sampleForm.MatchString(t.key(row)) }
	isFilled := func(row int) bool { return t.text(row, "tag") != "" }
	return !slices.ContainsFunc(t.records(), isFilled) && slices.ContainsFunc(t.records(), isSample)
}

func (t table) totals() []int {
	return t.rows(func(row int) bool { return strings.HasSuffix(t.key(row), "total") })
}

const remark, heading = "These figures exclude tax.", "Further deals"

func (t table) has(text any) bool { return slices.Contains(slices.Concat(t.tab.Values()...), text) }

// amounts returns the headers of the columns that are added up.
func (t table) amounts() []string {
	return slices.DeleteFunc(slices.Clone(t.headers), func(header string) bool {
		return header != "amount" && !slices.Contains(months, header)
	})
}

func (t table) sum(rows []int, headers ...string) (sum float64) {
	for _, row := range rows {
		for _, header := range headers {
			amount, _ := strconv.ParseFloat(t.text(row, header), 64) // a blank is 0
			sum += amount
		}
	}
	return sum
}

var sumForm = regexp.MustCompile(
	`^=(?:SUM\(|SUBTOTAL\(9,)(?:'?([^'!]+)'?!)?\$?([A-Z])\$?(\d+)(?::\$?([A-Z])\$?(\d+))?\)$`)

// calculate works out the one kind of formula that people write here: a sum, which leaves out other formulas.
func calculate(book *sheetsim.Book, tab *sheetsim.Tab, formula string) (sum float64, isSound bool) {
	parts := sumForm.FindStringSubmatch(formula)
	if parts == nil {
		return 0, false
	}
	if parts[1] != "" {
		tab = book.Tab(parts[1])
	}
	if parts[4] == "" {
		parts[4], parts[5] = parts[2], parts[3]
	}
	top, _ := strconv.Atoi(parts[3]) // they are digits
	bottom, _ := strconv.Atoi(parts[5])
	for row := top - 1; tab != nil && row < bottom; row++ {
		for column := parts[2][0]; column <= parts[4][0]; column++ {
			cell := tab.At(row, int(column-'A'))
			if amount, isNumber := cell.Value.(float64); isNumber && cell.Formula == "" {
				sum += amount
			} else if strings.HasPrefix(cell.Formula, "=SUM") {
				return 0, false // it would count twice, or be circular
			}
		}
	}
	return sum, tab != nil
}

func nameOf(row, column int) string { return fmt.Sprintf("%c%d", 'A'+column, row+1) }

// spell returns all that people see of a tab, a line for each row.
func spell(tab *sheetsim.Tab) (lines []string) {
	for row, values := range tab.Values() {
		var line string
		for column, value := range values {
			if value == false {
				value = "" // an unticked box looks the same, whether it holds that or nothing
			}
			if line += fmt.Sprint(value); tab.At(row, column).Highlight != (sheetsim.Colour{}) {
				line += "*"
			}
			line += "|"
		}
		lines = append(lines, strings.TrimRight(line, "|"))
	}
	return lines
}

func (s *story) picture() (text string) {
	for _, book := range s.books() {
		for _, tab := range book.Tabs {
			if lines := spell(tab); lines != nil {
				text += fmt.Sprintf("    %s/%s %v\n      %s\n", book.Title, tab.Title, readersOf(book),
					strings.Join(lines, "\n      "))
			}
		}
	}
	return strings.TrimSuffix(text, "\n")
}

func readersOf(book *sheetsim.Book) (addresses []string) {
	for _, permission := range book.Permissions {
		if permission.Role != "owner" {
			addresses = append(addresses, permission.Address)
		}
	}
	return addresses
}
