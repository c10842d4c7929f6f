package story

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sheetsync/integration/world"
)

// ask returns the rows of a query of the writeback's tables, each split at its colons. There may be none yet.
func (s *story) ask(query string) (rows [][]string) {
	if !s.file.has("writeback") || s.Ask("select count(*) from sqlite_schema where name = 'notes_changes'") == "0" {
		return nil
	}
	for row := range strings.SplitSeq(s.Ask(query), "; ") {
		rows = append(rows, strings.Split(strings.ToLower(row)+":", ":"))
	}
	return rows
}

// judgeTyped looks for each value that people have typed, in the tabs and in the warehouse.
func (s *story) judgeTyped() {
	keys := map[string][]string{}
	for _, t := range s.tables() {
		for row, cells := range t.tab.Values() {
			for _, cell := range cells {
				keys[fmt.Sprint(cell)] = append(keys[fmt.Sprint(cell)], t.key(row))
			}
		}
	}
	for _, row := range s.ask("select concat(new_value, ':', iif(id like 'new-%', '', id)) from notes_changes") {
		keys[row[0]] = append(keys[row[0]], row[1])
	}
	for _, value := range s.typed {
		value.mayGo = value.mayGo || (value.isOver || keys[value.text] == nil) && s.isNamed(value)
		s.hold(nothingIsLost, keys[value.text] != nil || value.mayGo, "%s, of %q, is lost", value.text, value.key)
		for _, key := range keys[value.text] {
			s.hold(nothingIsLost, key == value.key, "%s, of %q, stands under %q", value.text, value.key, key)
		}
	}
	s.reports = nil
}

// isNamed reports whether a problem since the last look has quoted a value, or told of its row.
func (s *story) isNamed(value *typed) bool {
	for _, r := range s.reports {
		for _, found := range r.Details {
			if strings.Contains(found.Text, value.text) || value.isOver &&
				strings.HasPrefix(string(found.Code), "edits_") {
				return true
			}
		}
	}
	return false
}

func (s *story) allReaders() map[[2]string]bool {
	readers := map[[2]string]bool{}
	for _, book := range s.books() {
		for _, address := range readersOf(book) {
			readers[[2]string{book.ID, address}] = true
		}
	}
	return readers
}

// judgePrivacy holds at any time, whatever has failed.
func (s *story) judgePrivacy() {
	for _, t := range s.tables() {
		for _, address := range readersOf(t.book) {
			s.hold(accessIsRight, s.given[grant{t.part(), address}], "no result has given %s to %s", t, address)
		}
		for _, cell := range slices.Concat(t.tab.Values()...) {
			text := fmt.Sprint(cell)
			isAnothers := strings.HasPrefix(text, "of ") && !strings.Contains(text, t.part())
			isHidden := text == "secret" || strings.Contains(text, "@")
			s.hold(accessIsRight, !isAnothers && !isHidden, "%s shows %q", t, text)
		}
	}
}

// judgeOK holds after a run that is ok.
func (s *story) judgeOK() {
	deals, grants := map[string][]*deal{}, s.grants()
	for _, d := range s.data.deals {
		deals[s.partOf(d)] = append(deals[s.partOf(d)], d)
	}
	for _, t := range s.tables() {
		for _, address := range readersOf(t.book) {
			s.hold(accessIsRight, s.grants()[grant{t.part(), address}], "%s is still open to %s", t, address)
			if isOfToday(t.String()) {
				delete(grants, grant{t.part(), address})
			}
		}
		if s.judgeTotals(t); isOfToday(t.String()) && !t.isUnfilled() && !s.isLeftOver(t) {
			s.judgeRecords(t, deals[t.part()])
			s.judgeInputs(t, deals[t.part()])
			delete(deals, t.part())
		}
	}
	s.hold(okIsRight, len(deals) == 0, "the parts %q have no tab", slices.Collect(maps.Keys(deals)))
	s.hold(okIsRight, len(grants) == 0, "%v is not granted", grants)
}

// isLeftOver reports whether a run has made the tab and was killed, and its part has another name by now.
func (s *story) isLeftOver(t table) bool {
	isInItsPlace := func(other table) bool {
		return other.part() == t.part() && strings.Count(other.String(), "_x") > strings.Count(t.String(), "_x")
	}
	return t.records() == nil && slices.ContainsFunc(s.todaysTables(), isInItsPlace)
}

// differs returns the first of a deal's synced cells that a row has wrong, or "".
func (s *story) differs(t table, row int, d *deal) string {
	shown := s.shownOf(d)
	for _, header := range slices.Sorted(maps.Keys(shown)) {
		if t.text(row, header) != shown[header] {
			return fmt.Sprintf("%s of %s is %q, want %q", header, t.key(row), t.text(row, header), shown[header])
		}
	}
	return ""
}

func (s *story) judgeRecords(t table, deals []*deal) {
	f, rows := s.file, t.records()
	if f.isMode("overwrite") {
		// An edited row that a blank one parts from the rest, and that has left the query, passes for an added one.
		rows = slices.DeleteFunc(rows, func(row int) bool {
			return s.hasGap && strings.HasPrefix(t.text(row, "name"), "typed")
		})
		s.hold(okIsRight, len(rows) == len(deals), "%s has %d records of %d", t, len(rows), len(deals))
	}
	for i, d := range deals {
		own := t.rows(func(row int) bool { return t.key(row) == s.keyOf(d) })
		isRight := func(row int) bool { return s.differs(t, row, d) == "" }
		switch {
		case f.isMode("update") && own == nil:
		case own == nil || f.isKeyed() && len(own) > 1:
			s.hold(okIsRight, false, "%s has %s %d times", t, s.keyOf(d), len(own))
		case f.isMode("overwrite") && i < len(rows) && rows[i] != own[0]:
			s.hold(okIsRight, false, "%s has %s out of order", t, s.keyOf(d))
		case !f.isMode("add"):
			s.hold(okIsRight, slices.ContainsFunc(own, isRight), "in %s, %s", t, s.differs(t, own[0], d))
			s.judgeSection(t, own[0], d)
		}
	}
	for _, row := range rows {
		hasLeft := !slices.ContainsFunc(deals, func(d *deal) bool { return s.keyOf(d) == t.key(row) })
		hasMoved := slices.ContainsFunc(s.data.deals, func(d *deal) bool { return s.keyOf(d) == t.key(row) })
		if hasLeft && (f.isMode("mirror") || f.has("missing") || hasMoved && f.isMode("upsert")) {
			s.hold(okIsRight, t.text(row, "tag") == "", "%s still has the values of %s", t, t.key(row))
		}
	}
	// A killed run may leave a blank column for a month that then never comes. A note says that it stops the sort.
	if f.keys["sort"] == "-id" && !f.has("section_by") && t.column("") < 0 && t.tab.HiddenRows == nil {
		s.judgeOrder(t)
	}
}

func (s *story) judgeOrder(t table) {
	// Without an identifier, a row without a tag may be people's.
	isBare := func(row int) bool { return s.file.isMode("append") && t.text(row, "tag") == "" }
	rows := slices.DeleteFunc(t.records(), isBare)
	for i := 1; i < len(rows); i++ {
		mayPartSections := s.hasGap && rows[i] > rows[i-1]+1
		descends := fmt.Sprintf("%3s", t.key(rows[i-1])) >= fmt.Sprintf("%3s", t.key(rows[i]))
		s.hold(okIsRight, descends || mayPartSections, "%s is not sorted", t)
	}
}

func (s *story) judgeSection(t table, row int, d *deal) {
	if s.file.has("section_by") {
		s.hold(okIsRight, (row < t.totals()[0]) == (d.team == teams[0]), "%s is in the wrong section", t.key(row))
	}
}

// judgeInputs expects each record to show what the warehouse has for it.
func (s *story) judgeInputs(t table, deals []*deal) {
	stored := map[string]string{}
	for _, row := range s.ask("select concat(id, ':', status) from notes") {
		stored[row[0]] = row[1]
	}
	for _, row := range t.records() {
		if slices.ContainsFunc(deals, func(d *deal) bool { return s.keyOf(d) == t.key(row) }) {
			s.hold(okIsRight, t.text(row, "status") == stored[t.key(row)],
				"%s has the status %q for %s, and the table %q",
				t, t.text(row, "status"), t.key(row), stored[t.key(row)])
		}
	}
}

func (s *story) judgeTotals(t table) {
	expect := func(what, formula string, want float64) {
		got, isSound := calculate(t.book, t.tab, formula)
		isRight := isSound && (got == want || s.isTotalShort)
		s.hold(okIsRight, isRight, "%s of %s is %q, which gives %v, want %v", what, t, formula, got, want)
	}
	records, last := t.records(), t.top
	for _, total := range t.totals() {
		rows := records
		if t.key(total) == "subtotal" {
			rows, last = slices.DeleteFunc(slices.Clone(rows),
				func(row int) bool { return row < last || row > total }), total
		}
		for _, header := range t.amounts() {
			expect("the "+t.key(total)+" under "+header, t.text(total, header), t.sum(rows, header))
		}
	}
	for _, row := range records {
		if t.column("sum") >= 0 {
			expect("the sum for "+t.key(row), t.text(row, "sum"), t.sum([]int{row}, t.amounts()...))
		}
	}
	if summary := t.book.Tab("Summary"); summary != nil {
		for _, cells := range summary.Values() {
			if cells[0] == fmt.Sprint("tab ", t.tab.ID) {
				expect("the summary", fmt.Sprint(cells[1]), t.sum(records, t.amounts()...))
			}
		}
	}
}

// shownByPart returns the synced values of each record in today's tabs, under its part and its key.
func (s *story) shownByPart() map[[2]string][]string {
	shown := map[[2]string][]string{}
	for _, t := range s.todaysTables() {
		for _, row := range t.records() {
			if at := [2]string{t.part(), t.key(row)}; !sampleForm.MatchString(t.key(row)) {
				shown[at] = append(shown[at], fmt.Sprint(t.text(row, "tag"), t.sum([]int{row}, t.amounts()...)))
				slices.Sort(shown[at]) // which a sort of the tab does not change
			}
		}
	}
	return shown
}

func (s *story) judgeCounts(r world.Report, before map[[2]string][]string) {
	if s.file.isMode("overwrite") {
		return // whose counts go by place
	}
	var added, changed, deleted int
	after := s.shownByPart()
	for at, values := range after {
		if added += len(values) - len(before[at]); len(before[at]) == len(values) && values[0] != before[at][0] {
			changed++
		}
	}
	for at := range before {
		if after[at] == nil {
			deleted++
		}
	}
	mayDeleteOthers := s.file.has("added_rows") || s.file.has("template") || s.file.has("template_tab")
	isTrue := r.Added == added && r.Updated+r.Cleared >= changed && (r.Deleted == deleted || mayDeleteOthers) &&
		r.Added+r.Updated+r.Unchanged+r.Skipped == r.Rows && r.Rows-r.Skipped <= len(s.data.deals)
	s.hold(healthIsQuiet, isTrue, "the run counts %s, and has added %d, changed %d and deleted %d", r.Outcome(),
		added, changed, deleted)
}

// madeUp finds what is no change of a table: the identifier that a run gives an added row, a tab's new name,
// and the header that a Table gives a blank column.
var madeUp = regexp.MustCompile(`(?m)\|*new-\w+$|new-\w+|_x|Column \d+`)

var rowNumbers = regexp.MustCompile(`\d+\)`)

// lookAtAll returns each tab that people work in, by its spreadsheet and its part and date.
func (s *story) lookAtAll() map[string][]string {
	all := map[string][]string{}
	for _, book := range s.books() {
		for _, tab := range book.Tabs {
			if lines := spell(tab); lines != nil && !tableIn(book, tab).isUnfilled() && tab.Title != "Status" &&
				tab.Title != "Stamps" {
				text := madeUp.ReplaceAllString(strings.Join(lines, "\n"), "")
				// where a range comes to take in a row that people have added
				if s.file.isMode("append") {
					text = rowNumbers.ReplaceAllString(text, ")")
				}
				name := book.ID + "/" + madeUp.ReplaceAllString(tab.Title, "")
				if all[name] != nil {
					name = book.ID + "/" + tab.Title // a killed run has left a tab under the old name
				}
				all[name] = strings.Split(text, "\n")
			}
		}
	}
	return all
}

var formulaForm = regexp.MustCompile(`\|*=[^|]*`)

func dropFormulas(tabs map[string][]string) {
	for _, lines := range tabs {
		for i, line := range lines {
			lines[i] = formulaForm.ReplaceAllString(line, "")
		}
	}
}

// dropOtherRows drops the rows that people have put among the records, and the formulas, which go by those.
func dropOtherRows(tabs map[string][]string) {
	dropFormulas(tabs)
	for name, lines := range tabs {
		tabs[name] = slices.DeleteFunc(lines, func(line string) bool {
			return line == "" || line == heading || strings.Contains(line, "typed") && !strings.Contains(line, "of ")
		})
	}
}

// judgeRestored lets a tab stay that a run has made, without records.
func (s *story) judgeRestored(promise int, before, after map[string][]string) {
	for _, name := range slices.Sorted(maps.Keys(before)) {
		s.hold(promise, slices.Equal(before[name], after[name]), "%s was\n%s\nand is\n%s", name,
			strings.Join(before[name], "\n"), strings.Join(after[name], "\n"))
	}
	for name, lines := range after {
		hasRecords := strings.Contains(fmt.Sprint(lines), "of ")
		s.hold(promise, before[name] != nil || !hasRecords, "%s has kept %q", name, lines)
	}
}
