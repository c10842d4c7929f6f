package story

import (
	"fmt"
	"slices"
	"strings"

	"sheetsync/integration/world"
	"sheetsync/internal/sheetsim"
)

// typed is a value that a person has typed, which is like no other.
type typed struct {
	text, key     string // the key is its row's identifier
	mayGo         bool   // a person has replaced it, or it fell in a documented race
	isOver        bool   // it stands in a synced cell
	isInFilledTab bool
	isInNewRow    bool
	isInput       bool
}

func (s *story) newValue(key string) *typed {
	s.typed = append(s.typed, &typed{text: fmt.Sprintf("typed%03d", len(s.typed)), key: key})
	return s.typed[len(s.typed)-1]
}

func (s *story) letGo(cells ...any) {
	for _, value := range s.typed {
		value.mayGo = value.mayGo || slices.Contains(cells, any(value.text))
	}
}

// drawWorkbook makes the templates, and a tab that people have kept by hand.
func (s *story) drawWorkbook() {
	f := s.file
	s.Sheets.Folders = map[string]sheetsim.Role{"folder": sheetsim.Manager}
	samples := []*deal{{number: 91, amount: 1}, {number: 92, amount: 2}, {number: 93, amount: 3}}
	switch {
	case f.has("template"):
		s.Sheets.Edit("template", func(book *sheetsim.Book) { s.drawTable(book, "Deals", samples) })
	case f.has("template_tab"):
		s.Book(func(book *sheetsim.Book) { s.drawTable(book, "Template", samples) })
	case f.isMode("update") || f.has("section_by") || f.hasOneTab() && !f.says("tab", "today") && s.has("kept", 2):
		s.Book(func(book *sheetsim.Book) { s.drawTable(book, "Deals", s.data.deals[:lasting]) })
	}
}

func (s *story) drawTable(book *sheetsim.Book, title string, deals []*deal) {
	tab, row := book.AddTab(title), 0
	if s.file.has("start") {
		tab.Set(0, 0, "Our deals")
		row = 2
	}
	headers := slices.DeleteFunc([]any{"id", "kind", "name", "amount"}, func(header any) bool {
		return header == "kind" && !s.file.says("identifier", "kind") || header == "amount" && s.file.has("pivot")
	})
	tab.Set(row, 0, headers...)
	if s.file.has("fields") {
		tab.Set(row, slices.Index(headers, "name"), "Client")
	}
	first, start := row+1, row+1
	total := func(label string, from int) {
		row++
		formula := fmt.Sprintf("=SUBTOTAL(9,%s:%s)", nameOf(from, len(headers)-1), nameOf(row-1, len(headers)-1))
		tab.Set(row, 0, label)
		tab.Set(row, len(headers)-1, world.Formula(formula, 1))
	}
	for i, d := range deals {
		row++
		for column, header := range headers {
			tab.Set(row, column, s.valuesOf(d)[fmt.Sprint(header)])
		}
		if s.file.has("section_by") && i%3 == 2 {
			total("Subtotal", start)
			start = row + 1
		}
	}
	if !s.file.has("pivot") && s.has("total", 2) {
		total("Total", first)
	}
}

// deeds are what people do to a table that has a few records. Each says what it has done, if anything.
var deeds = []func(*story, table) string{
	(*story).typeNote, (*story).typeNote, (*story).typeInput, (*story).typeInput, (*story).typeOver, (*story).addRow,
	(*story).deleteRow, (*story).sortRows, (*story).moveColumn,
	(*story).addTotals, (*story).addTotals, (*story).addSummary, (*story).addSums,
}

func (s *story) work() {
	for range 1 + s.random.IntN(2) {
		s.do(pick(s.random, deeds...))
	}
}

func (s *story) do(deed func(*story, table) string) {
	tables := slices.DeleteFunc(s.todaysTables(), func(t table) bool { return len(t.records()) < 3 })
	if len(tables) == 0 {
		return
	}
	t, did := pick(s.random, tables...), ""
	if s.Sheets.Edit(t.book.ID, func(*sheetsim.Book) { did = deed(s, t) }); did != "" {
		s.tell("in %s, a person %s", t, did)
	}
}

func (s *story) typeIn(t table, row, column int) *typed {
	value := s.newValue(t.key(row))
	value.isInFilledTab = !t.isUnfilled()
	s.letGo(t.tab.At(row, column).Value)
	t.tab.Set(row, column, value.text)
	return value
}

// ownColumn returns one of people's, which they first make if it is missing.
func (t table) ownColumn(header string) int {
	if column := t.column(strings.ToLower(header)); column >= 0 {
		return column
	}
	t.tab.Set(t.top, len(t.headers), header)
	return len(t.headers)
}

func (s *story) typeNote(t table) string { return s.noteIn(t, pick(s.random, t.records()...)) }

func (s *story) typeInput(t table) string { return s.enterIn(t, pick(s.random, t.records()...)) }

func (s *story) noteIn(t table, row int) string {
	if s.file.isMode("overwrite") {
		return "" // which would rightly stop it
	}
	return "notes " + s.typeIn(t, row, t.ownColumn("Notes")).text
}

func (s *story) enterIn(t table, row int) string {
	column := t.column(pick(s.random, "status", "status", "owner"))
	if column < 0 {
		return ""
	}
	value := s.typeIn(t, row, column)
	value.isInput = true
	return "enters " + value.text
}

// keepCannotTell reports whether the sync keeps no digests of its values, by which keep would spare an edited tab.
func (s *story) keepCannotTell() bool {
	return s.file.has("keep") && (s.file.isMode("append") || s.file.isMode("add") && s.SmallTab > 0)
}

func (s *story) typeOver(t table) string {
	value := s.typeIn(t, pick(s.random, t.records()...), t.column("name"))
	value.isOver, value.mayGo = true, s.keepCannotTell()
	return "types over a name with " + value.text
}

func (s *story) addRow(t table) string {
	row, hasID := 1+slices.Max(t.records()), !s.file.says("writeback", "new_rows") || t.column("kind") >= 0
	// Among the records, a name alone would be a heading. An overwrite that is to delete it may fill it instead.
	if hasID && (!s.file.isMode("overwrite") || !s.file.has("added_rows")) && s.random.IntN(2) == 0 {
		row = 1 + pick(s.random, t.records()...)
	}
	t.book.InsertRow(t.tab, row)
	if column := t.column("kind"); column >= 0 {
		t.tab.Set(row, column, "lead")
	}
	if hasID {
		t.tab.Set(row, t.column("id"), s.data.idOf(900+len(s.typed)))
	}
	value := s.typeIn(t, row, t.column("name"))
	value.mayGo = s.file.has("added_rows") || s.file.has("keep") && s.file.isMode("append")
	s.hasAddedRow, value.isInNewRow = true, true
	return "adds a row with " + value.text
}

func (s *story) deleteRow(t table) string {
	row := pick(s.random, t.records()...)
	if !slices.Contains(t.records(), row-1) && !slices.Contains(t.records(), row+1) {
		return "" // the last of its section, whose subtotal would break
	}
	s.letGo(t.tab.Values()[row]...)
	defer t.book.DeleteRow(t.tab, row)
	return "deletes the row of " + t.key(row)
}

func (s *story) sortRows(t table) string {
	// A blank row would sink to the end of people's ranges, where they might later put a total.
	if rows := t.records(); !s.file.has("section_by") && !s.hasGap {
		t.tab.Sort(rows[0], 1+slices.Max(rows), t.column("id"), s.random.IntN(2) == 0)
		return "sorts"
	}
	return ""
}

func (s *story) moveColumn(t table) string {
	t.book.MoveColumn(t.tab, t.column("name"), pick(s.random, 0, 1, len(t.headers)-1))
	return "moves the names"
}

// across returns the range of some rows in some columns.
func (t table) across(rows []int, headers []string) string {
	return nameOf(rows[0], t.column(headers[0])) + ":" + nameOf(slices.Max(rows), t.column(headers[len(headers)-1]))
}

func (s *story) addTotals(t table) string {
	mayBeSummed := s.hasGap && t.book.Tab("Summary") != nil // whose range may end in the blank row under the records
	if t.totals() != nil || len(t.amounts()) == 0 || t.has(remark) || mayBeSummed {
		return ""
	}
	t.tab.Set(t.height, t.column("id"), "Total")
	for _, header := range t.amounts() {
		t.tab.Set(t.height, t.column(header), world.Formula("=SUM("+t.across(t.records(), []string{header})+")", 1))
	}
	return "adds totals"
}

// addSummary sums a table in another tab, beside the table's id.
func (s *story) addSummary(t table) string {
	if len(t.amounts()) == 0 {
		return ""
	}
	summary := t.book.Tab("Summary")
	if summary == nil {
		summary = t.book.AddTab("Summary")
	}
	formula := fmt.Sprintf("=SUBTOTAL(9,'%s'!%s)", t.tab.Title, t.across(t.records(), t.amounts()))
	summary.Set(len(summary.Values()), 0, fmt.Sprint("tab ", t.tab.ID), world.Formula(formula, 1))
	return "adds a summary"
}

// addSums gives each record the sum of its own amounts.
func (s *story) addSums(t table) string {
	if t.column("sum") >= 0 || len(t.amounts()) == 0 {
		return ""
	}
	column := t.ownColumn("Sum")
	for _, row := range t.records() {
		t.tab.Set(row, column, world.Formula("=SUM("+t.across([]int{row}, t.amounts())+")", 1))
	}
	return "adds a column of sums"
}
