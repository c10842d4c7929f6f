package job

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"sheetsync/internal/sheetsim"
)

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// entry is a row, by header. The column without a header is "?".
type entry map[string]any

func (e entry) String() string {
	var parts []string
	for _, header := range sortedKeys(e) {
		if text := fmt.Sprint(e[header]); text != "" {
			parts = append(parts, header+"="+text)
		}
	}
	return strings.Join(parts, " ")
}

var synced = []string{"a", "b", "c"}

// oracle makes a random tab and query, plays the people, and knows what the tab must hold in the end.
// It thinks in rows by header, and shares nothing with the product. Synced values are few, so that they
// collide; people's values are unique, so that each can be traced.
type oracle struct {
	random *rand.Rand
	mode   string
	clears bool
	query  []entry

	exists  bool
	messy   bool // it has formulas, or rows without an identifier
	titles  int
	columns []string
	table   []entry
	footer  bool

	serial   int
	edited   bool
	reshaped bool // people added or removed records
	shuffled bool
	gone     map[string]bool // identifiers and headers that people deleted
	late     []entry         // rows that people typed
	appends  int
	prefix   bool // a run that was killed may have appended some of the rows
	hard     bool
}

func newOracle(random *rand.Rand, mode string, mayBeMissing bool) *oracle {
	o := &oracle{random: random, mode: mode, gone: map[string]bool{}, exists: !mayBeMissing || mode == "update" || random.IntN(4) > 0}
	o.clears = (mode == "upsert" || mode == "update") && random.IntN(4) == 0
	for _, id := range random.Perm(14)[:2+random.IntN(10)] {
		o.query = append(o.query, o.record(fmt.Sprint("k", id)))
	}
	if !o.exists {
		return o
	}
	o.messy = random.IntN(3) == 0
	o.titles, o.footer = pick(random, 0, 0, 1, 2), o.messy && random.IntN(2) == 0
	o.columns = []string{"id", "a", "b", "c"}[:pick(random, 3, 4, 4, 4)]
	if mode != "overwrite" {
		o.columns = append(o.columns, []string{"Notes", "Owner", "?"}[:random.IntN(4)]...)
	}
	if o.messy {
		o.columns = append(o.columns, "Sum")
	}
	random.Shuffle(len(o.columns), func(i, j int) { o.columns[i], o.columns[j] = o.columns[j], o.columns[i] })
	for _, id := range random.Perm(14)[:2+random.IntN(10)] {
		row := o.record(fmt.Sprint("k", id))
		if i := o.find(row["id"]); i >= 0 && random.IntN(3) == 0 {
			row = maps.Clone(o.query[i])
		}
		if o.messy && mode != "overwrite" && random.IntN(6) == 0 {
			o.table = append(o.table, o.annotate(entry{"b": o.unique("loose")}))
		}
		o.table = append(o.table, o.annotate(row))
	}
	return o
}

func (o *oracle) record(id string) entry {
	row := entry{"id": id}
	for _, header := range synced {
		row[header] = pick[any](o.random, "", "x", "y", 1.0, 2.0, true, "k1")
	}
	return row
}

func (o *oracle) unique(kind string) string {
	o.serial++
	return fmt.Sprintf("%s-%03d", kind, o.serial)
}

// annotate fills people's columns of a row, and drops the columns that the tab lacks.
func (o *oracle) annotate(row entry) entry {
	for _, header := range o.columns {
		if header == "Sum" {
			row[header] = "="
		} else if header != "id" && !slices.Contains(synced, header) && o.random.IntN(3) == 0 {
			row[header] = o.unique("note")
		}
	}
	maps.DeleteFunc(row, func(header string, _ any) bool { return !slices.Contains(o.columns, header) })
	return row
}

func (o *oracle) find(id any) int {
	return slices.IndexFunc(o.query, func(e entry) bool { return e["id"] == id })
}

func (o *oracle) result(columns ...string) rows {
	result := rows{{}}
	for _, column := range columns {
		result[0] = append(result[0], column)
	}
	for _, record := range o.query {
		var row []any
		for _, column := range columns {
			row = append(row, record[column])
		}
		result = append(result, row)
	}
	return result
}

var footer = entry{"id": "Total", "a": "="}

func (o *oracle) build(book *sheetsim.Book) {
	if !o.exists {
		return
	}
	tab := book.AddTab("Data")
	tab.Rows, tab.Columns = o.titles+1+len(o.table)+pick(o.random, 0, 1, 30), len(o.columns)+pick(o.random, 0, 3)
	if o.titles > 0 {
		tab.Set(0, o.random.IntN(len(o.columns)), "title-000")
	}
	table := o.table
	if o.footer {
		table = append(slices.Clip(table), footer)
	}
	for column, header := range o.columns {
		tab.Set(o.titles, column, strings.Trim(header, "?"))
		for i, row := range table {
			tab.Set(o.titles+1+i, column, row[header])
			if row[header] == "=" {
				tab.Set(o.titles+1+i, column, sheetsim.Cell{Formula: map[string]string{"Sum": "=NOW()", "a": "=SUM(A1:A1)"}[header], Value: 7.0})
			}
		}
	}
}

// act makes one random edit, as a person would who looks at the tab, and says what it was.
func (o *oracle) act(book *sheetsim.Book) string {
	tab := book.Tab("Data")
	values := tab.Values()
	header := slices.IndexFunc(values, func(row []any) bool { return slices.Contains(row, "id") })
	if header < 0 {
		return "does nothing"
	}
	o.edited = true
	ids, end := slices.Index(values[header], "id"), len(values)
	if total := slices.IndexFunc(values, func(row []any) bool { return slices.Contains(row, "Total") }); total > header {
		end = total
	}
	first, width := header+1, len(values[header])
	row, other := first+o.random.IntN(max(1, end-first)), first+o.random.IntN(max(1, end-first))
	column, count := o.random.IntN(width), 1+o.random.IntN(2)
	switch kind := o.random.IntN(11); {
	case kind <= 1:
		o.shuffled = true
		tab.Sort(first, end, column, o.random.IntN(2) == 0)
		return fmt.Sprint("sorts by column ", column)
	case kind == 2 && end > first:
		o.shuffled = true
		tab.MoveRow(row, other)
		return fmt.Sprintf("drags row %d to %d", row, other)
	case kind == 3:
		at := o.random.IntN(end + 1)
		tab.InsertRows(at, count)
		return fmt.Sprintf("inserts %d rows at %d", count, at)
	case kind == 4 && header > 0 && len(values[header-1]) == 0:
		tab.DeleteRows(header-1, 1)
		return "deletes a blank row above the header"
	case kind <= 5 && end-first > 1 && o.isWhole(values, row, ids):
		o.gone[fmt.Sprint(tab.At(row, ids).Value)], o.reshaped = true, true
		tab.DeleteRows(row, 1)
		return fmt.Sprint("deletes row ", row)
	case kind == 6:
		tab.InsertColumns(column, count)
		return fmt.Sprintf("inserts %d columns at %d", count, column)
	case kind == 7:
		to := o.random.IntN(width)
		tab.MoveColumn(column, to)
		return fmt.Sprintf("drags column %d to %d", column, to)
	case kind == 8 && slices.Contains(values[header], "Owner") && o.titles == 0:
		o.gone["Owner"], o.reshaped = true, true
		tab.DeleteColumns(slices.Index(values[header], "Owner"), 1)
		return "deletes the column Owner"
	case kind == 9 && book.Tab("Backup") == nil:
		book.Duplicate(tab, "Backup")
		return "duplicates the tab"
	default:
		typed := entry{"id": o.unique("typed"), "a": o.unique("typed"), "Notes": o.unique("typed")}
		if end < len(values) {
			tab.InsertRows(end, 1)
		}
		maps.DeleteFunc(typed, func(name string, _ any) bool { return !slices.Contains(values[header], any(name)) })
		for name, v := range typed {
			tab.Set(end, slices.Index(values[header], any(name)), v)
		}
		o.late, o.reshaped = append(o.late, typed), true
		return fmt.Sprint("types in row ", end)
	}
}

// isWhole reports whether a row's identifier can be trusted to say which row a person deletes.
func (o *oracle) isWhole(values rows, row, ids int) bool {
	id := append(slices.Clip(values[row]), make([]any, ids+1)...)[ids]
	text, _ := id.(string)
	return strings.HasPrefix(text, "k") && text != "k1"
}

func hasNotes(row entry) bool {
	return slices.ContainsFunc([]string{"Notes", "Owner", "?"}, func(header string) bool { return row[header] != nil })
}

// outcome returns what a run makes of a row that the tab had, or nil if it deletes the row.
func (o *oracle) outcome(row entry) entry {
	row = maps.Clone(row)
	switch i := o.find(row["id"]); {
	case row["id"] == nil || o.mode == "add" || o.mode == "append":
	case i >= 0:
		maps.Copy(row, o.query[i])
	case o.mode == "mirror" && !hasNotes(row):
		return nil
	case o.mode == "mirror" || o.clears:
		maps.DeleteFunc(row, func(header string, _ any) bool { return slices.Contains(synced, header) })
	}
	return row
}

// slot is one row of the final tab, in any of its forms. A nil form is no row.
type slot []entry

// expect returns the rows that the tab must hold, in order if people have not changed that.
func (o *oracle) expect() (slots []slot) {
	had := map[any]bool{}
	for _, row := range o.table {
		had[row["id"]] = true
		forms := slot{o.outcome(row)}
		if o.gone["Owner"] { // which may have been all that kept the row
			without := maps.Clone(row)
			delete(without, "Owner")
			forms = append(forms, o.outcome(without))
		}
		if o.mode != "overwrite" {
			slots = append(slots, forms)
		}
	}
	for range max(1, o.appends) {
		for _, record := range o.query {
			if o.mode == "overwrite" || o.mode == "append" || !had[record["id"]] && o.mode != "update" {
				slots = append(slots, slot{record})
			}
			if o.mode == "append" && o.prefix {
				slots = append(slots, slot{record, nil})
			}
		}
	}
	for i, forms := range slots {
		// A row that a person deleted may stay away, come back as it was, or be added anew.
		if forms[0] != nil && o.mode != "overwrite" && o.gone[fmt.Sprint(forms[0]["id"])] {
			slots[i] = append(forms, nil)
			if o.find(forms[0]["id"]) >= 0 {
				slots[i] = append(slots[i], o.query[o.find(forms[0]["id"])])
			}
		}
	}
	for _, row := range o.late {
		if o.mode != "overwrite" {
			slots = append(slots, slot{row, o.outcome(row)})
		}
	}
	if o.footer {
		slots = append(slots, slot{footer})
	}
	return slots
}

// spell leaves out what a row may or may not have: a filled-down formula, and a deleted column.
func (o *oracle) spell(row entry) string {
	row = maps.Clone(row)
	delete(row, "Sum")
	if o.gone["Owner"] {
		delete(row, "Owner")
	}
	return row.String()
}

// compare returns how a tab differs from what is expected.
func (o *oracle) compare(values rows) (faults []string) {
	header := slices.IndexFunc(values, func(row []any) bool { return slices.Contains(row, "id") })
	if header < 0 {
		return []string{"the header is gone"}
	}
	wantHeaders := slices.DeleteFunc(slices.Concat(o.columns, synced, []string{"id"}), func(h string) bool { return h == "?" || o.gone[h] })
	slices.Sort(wantHeaders)
	if got := filled(values[header]); !slices.Equal(got, slices.Compact(wantHeaders)) {
		faults = append(faults, fmt.Sprintf("the header is %q", got))
	}
	if got := filled(slices.Concat(values[:header]...)); !slices.Equal(got, []string{"title-000"}[:min(1, o.titles)]) {
		faults = append(faults, fmt.Sprintf("above the header stands %q", got))
	}
	var found []string
	for _, cells := range values[header+1:] {
		row := readRow(values[header], cells)
		if sum := row["Sum"]; sum != nil && sum != "=" {
			faults = append(faults, fmt.Sprint("a formula became ", sum))
		}
		if text := o.spell(row); text != "" {
			found = append(found, text)
		}
	}
	return append(faults, o.match(found)...)
}

func filled(cells []any) []string {
	texts := slices.DeleteFunc(strings.Split(joined(cells), "|"), func(text string) bool { return text == "" })
	slices.Sort(texts)
	return texts
}

func readRow(header, cells []any) entry {
	row := entry{}
	for column, v := range cells {
		name := "?"
		if column < len(header) && header[column] != "" {
			name = fmt.Sprint(header[column])
		}
		if text, _ := v.(string); strings.HasPrefix(text, "=") {
			v = "="
		}
		if _, twice := row[name]; twice && v != "" {
			name += "?"
		}
		if v != "" {
			row[name] = v
		}
	}
	return row
}

func (o *oracle) match(found []string) (faults []string) {
	slots, left := o.expect(), slices.Clone(found)
	var order []string
	// Rows that must be there choose first.
	for _, optional := range []bool{false, true} {
		for _, forms := range slots {
			if slices.ContainsFunc(forms, func(e entry) bool { return e == nil }) != optional {
				continue
			}
			i := slices.IndexFunc(left, func(text string) bool {
				return slices.ContainsFunc(forms, func(e entry) bool { return e != nil && o.spell(e) == text })
			})
			if i >= 0 {
				order, left = append(order, left[i]), slices.Delete(left, i, i+1)
			} else if !optional {
				faults = append(faults, fmt.Sprintf("the row {%s} is missing", forms[0]))
			}
		}
	}
	for _, extra := range left {
		faults = append(faults, fmt.Sprintf("the row {%s} should not be there", extra))
	}
	ordered := o.mode == "overwrite" || !o.shuffled && !o.reshaped && !o.hard && o.appends <= 1 && !o.prefix
	if faults == nil && ordered && !slices.Equal(order, found) {
		faults = append(faults, fmt.Sprintf("the rows are out of order: %q", found))
	}
	return faults
}

// lostValues returns the values of people's that should be in the tab and are nowhere in it.
func (o *oracle) lostValues(values rows) (lost []string) {
	all := joined(slices.Concat(values...))
	for _, row := range o.table {
		for header, v := range row {
			if text := fmt.Sprint(v); strings.Contains(text, "-") && !strings.Contains(all, text) && !o.gone[header] && !o.gone[fmt.Sprint(row["id"])] {
				lost = append(lost, text)
			}
		}
	}
	slices.Sort(lost)
	return lost
}

// judgeCounts compares the reports' counts, summed, with the work that there was to do.
func (o *oracle) judgeCounts(reports []Report, p plot) []string {
	if o.reshaped || p.kill || p.split || p.isHard() || o.mode == "overwrite" && o.edited {
		return nil
	}
	var want, got [4]int // added, updated, deleted, cleared
	for _, report := range reports {
		got = [4]int{got[0] + report.Added, got[1] + report.Updated, got[2] + report.Deleted, got[3] + report.Cleared}
		if sum := report.Added + report.Updated + report.Unchanged + report.Skipped; sum != len(o.query) || report.Rows != sum {
			return []string{fmt.Sprintf("the counts do not add up: %+v", report)}
		}
	}
	switch o.mode {
	case "append":
		want[0] = len(o.query) * len(reports)
	case "overwrite":
		want[0], want[2] = max(0, len(o.query)-len(o.table)), max(0, len(o.table)-len(o.query))
		for i := range min(len(o.query), len(o.table)) {
			if o.spell(o.query[i]) != o.spell(o.table[i]) {
				want[1]++
			}
		}
	default:
		want = o.work()
	}
	if got != want {
		return []string{fmt.Sprintf("added, updated, deleted and cleared are %v, want %v", got, want)}
	}
	return nil
}

func (o *oracle) work() (counts [4]int) {
	if o.mode != "update" {
		counts[0] = len(o.query)
	}
	for _, row := range o.table {
		known, after := o.find(row["id"]) >= 0, o.outcome(row)
		if known && o.mode != "update" {
			counts[0]--
		}
		switch {
		case after == nil:
			counts[2]++
		case after.String() == row.String():
		case known:
			counts[1]++
		default:
			counts[3]++
		}
	}
	return counts
}
