package story

import (
	"fmt"
	"slices"
	"strings"

	"sheetsync/internal/sheetsim"
)

// habits are the deeds by which people make a tab their own, and that type no value to look for later.
var habits = []func(*story, table) string{
	(*story).addTitle, (*story).addRemark, (*story).addHeading, (*story).insertBlank, (*story).insertColumn,
	(*story).emptyRow, (*story).emptyCell, (*story).dragRow, (*story).reformat,
	(*story).renameTab, (*story).copyTab, (*story).convertToTable, (*story).highlight,
	(*story).annotate, (*story).hideRow, (*story).respell, (*story).mergeTitle, (*story).unfreeze,
}

func (s *story) keepHouse() { s.do(pick(s.random, habits...)) }

func (s *story) addTitle(t table) string {
	t.book.InsertRow(t.tab, 0)
	t.tab.Set(0, 0, "A title")
	return "adds a title"
}

func (s *story) addRemark(t table) string {
	if t.has(remark) {
		return ""
	}
	t.tab.Set(t.height+1, 0, remark)
	return "adds a remark"
}

// innerRow returns the row of a record that stands between two others.
func (s *story) innerRow(t table) (row int, isFound bool) {
	rows := t.records()
	row = pick(s.random, rows...)
	return row, slices.Contains(rows, row-1) && slices.Contains(rows, row+1)
}

func (s *story) addHeading(t table) string {
	row, isFound := s.innerRow(t)
	if !isFound || s.file.has("section_by") || s.file.has("added_rows") || s.file.says("writeback", "new_rows") {
		return "" // the last two would rightly take it for an added row
	}
	t.book.InsertRow(t.tab, row)
	t.tab.Set(row, 0, heading)
	s.hasGap = true
	return "adds a heading above " + t.key(row+1)
}

func (s *story) insertBlank(t table) string {
	row := pick(s.random, t.records()...)
	if !slices.Contains(t.records(), row-1) {
		return ""
	}
	t.book.InsertRow(t.tab, row)
	s.hasGap = true
	return "inserts a blank row above " + t.key(row+1)
}

// insertColumn puts one of people's own among the synced ones.
func (s *story) insertColumn(t table) string {
	if t.column("mine") >= 0 {
		return ""
	}
	t.book.MoveColumn(t.tab, t.ownColumn("Mine"), 1+s.random.IntN(len(t.headers)-1))
	return "inserts a column"
}

func (s *story) empty(t table, row, column int) {
	s.letGo(t.tab.At(row, column).Value)
	t.tab.Set(row, column, nil)
}

func (s *story) emptyRow(t table) string {
	row, isFound := s.innerRow(t)
	if !isFound {
		return ""
	}
	key := t.key(row)
	for column := range t.headers {
		s.empty(t, row, column)
	}
	s.hasGap = true
	return "empties the row of " + key
}

func (s *story) emptyCell(t table) string {
	row := pick(s.random, t.records()...)
	if t.text(row, "tag") == "" {
		return "" // its identifier alone would pass for a heading
	}
	s.empty(t, row, t.column("name"))
	return "empties the name of " + t.key(row)
}

func (s *story) dragRow(t table) string {
	from, isInner := s.innerRow(t)
	to, isFound := s.innerRow(t)
	if !isInner || !isFound || from == to || s.file.has("section_by") {
		return ""
	}
	t.tab.MoveRow(from, to)
	return "drags the row of " + t.key(to)
}

func (s *story) reformat(t table) string {
	header := pick(s.random, append(t.amounts(), "id")...)
	for _, row := range t.records() {
		cell := t.tab.At(row, t.column(header))
		cell.Format = &sheetsim.Format{Type: "NUMBER", Pattern: "#,##0.00"}
		t.tab.Set(row, t.column(header), cell)
	}
	return "formats " + header
}

func (s *story) renameTab(t table) string {
	if t.book.Tab("Summary") != nil || strings.HasSuffix(t.tab.Title, ")") { // whose formulas would have to follow
		return ""
	}
	t.tab.Title += " (ours)"
	return "renames the tab"
}

func (s *story) copyTab(t table) string {
	title := fmt.Sprint("Copy ", len(s.copies))
	copied := t.book.Duplicate(t.tab, title)
	s.copies = append(s.copies, tabCopy{t.book, title, fmt.Sprint(copied.Values())})
	return "copies the tab"
}

// tabCopy is people's own, though it has a sync's claim.
type tabCopy struct {
	book          *sheetsim.Book
	title, values string
}

func (s *story) judgeCopies() {
	for _, c := range s.copies {
		tab := c.book.Tab(c.title)
		s.hold(nothingIsLost, tab != nil && fmt.Sprint(tab.Values()) == c.values, "%s has been changed", c.title)
	}
}

func (s *story) convertToTable(t table) string {
	if t.tab.Tables != nil || s.file.has("section_by") {
		return ""
	}
	area := sheetsim.Area{Top: t.top, Bottom: 1 + slices.Max(t.records()), Right: len(t.headers)}
	t.tab.Tables = []sheetsim.Table{{Name: fmt.Sprint("Table", t.tab.ID), Area: area}}
	return "converts it to a Table"
}

func (s *story) highlight(t table) string {
	row := pick(s.random, t.records()...)
	cell := t.tab.At(row, t.column("id"))
	cell.Highlight = sheetsim.Colour{Red: 1}
	t.tab.Set(row, t.column("id"), cell)
	return "highlights " + t.key(row)
}

// annotate leaves a note or a comment, which keeps its row.
func (s *story) annotate(t table) string {
	if s.file.isMode("overwrite") {
		return "" // where it could not follow its record
	}
	row, column := pick(s.random, t.records()...), t.column(pick(s.random, "id", "name"))
	cell := t.tab.At(row, column)
	if s.random.IntN(2) == 0 {
		cell.Note = "A note"
	} else {
		cell.Comment = sheetsim.OpenComment
	}
	t.tab.Set(row, column, cell)
	return "annotates " + t.key(row)
}

func (s *story) hideRow(t table) string {
	row := pick(s.random, t.records()...)
	t.tab.HiddenRows = []int{row}
	return "hides " + t.key(row)
}

func (s *story) respell(t table) string {
	column := t.column(pick(s.random, "name", "tag", "team"))
	if column < 0 {
		return ""
	}
	cell := t.tab.At(t.top, column)
	cell.Value = strings.ToUpper(fmt.Sprint(cell.Value))
	t.tab.Set(t.top, column, cell)
	return "writes a header in capitals"
}

func (s *story) mergeTitle(t table) string {
	if t.top == 0 || t.tab.Merges != nil {
		return ""
	}
	t.tab.Merges = []sheetsim.Area{{Bottom: 1, Right: len(t.headers)}}
	return "merges the first row"
}

func (s *story) unfreeze(t table) string {
	t.tab.Frozen = 0
	return "unfreezes the header"
}
