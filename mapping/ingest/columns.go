package ingest

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// column is a column of the tab, on its way into the table.
type column struct {
	value.Column
	at         grid.Address // of its header's last row
	header     string
	headerCell grid.Cell // as a value, for unpivot
	aliases    []string  // what the file may call it
	part       part
	rule       Rule

	isIdentifier bool
	isForced     bool // the file gave its type
}

// part is where a column of the table gets its cells.
type part uint8

const (
	kept        part = iota // from one column of the tab
	spreadName              // from the headers of those that unpivot spreads,
	spreadValue             // and from their cells
)

// usedColumns returns the tab's columns that have a header or data.
func (t *Table) usedColumns() (columns []column) {
	titles := layout.Titles(t.tab, t.Header)
	var isUsed []bool
	var cells []grid.Cell
	for _, row := range t.tab.Rows[t.Header.Top:] {
		cells = row.Cells(cells, 0)
		for i, cell := range cells {
			if i == len(isUsed) {
				isUsed = append(isUsed, false)
			}
			isUsed[i] = isUsed[i] || !layout.IsEmpty(cell)
		}
	}
	for i := range isUsed {
		c := column{at: grid.Address{Row: max(t.Header.Top, t.Header.Bottom-1), Column: i}}
		if i < len(titles) {
			c.header = titles[i]
		}
		if c.headerCell = t.tab.Row(c.at.Row).At(i); layout.Displayed(c.headerCell) != c.header || c.header == "" {
			c.headerCell = grid.TextCell(cmp.Or(c.header, "column "+grid.ColumnName(i)))
		}
		if isUsed[i] {
			columns = append(columns, c)
		}
	}
	return columns
}

// withoutStrays drops the columns that have no header, and hold something only outside the records.
func (t *Table) withoutStrays(columns []column, records []int) []column {
	return slices.DeleteFunc(columns, func(c column) bool {
		isFilled := func(row int) bool { return !layout.IsEmpty(t.tab.Row(row).At(c.at.Column)) }
		return c.header == "" && !slices.ContainsFunc(records, isFilled)
	})
}

// chooseColumns names the columns, and does with them what the file says.
func (t *Table) chooseColumns(all []column, records []int) error {
	t.spec.name(all)
	if err := t.recall(all, records); err != nil {
		return err
	}
	// A header that is excluded must be found, or renaming it would leak the column.
	err := t.require("exclude", t.spec.Exclude, all)
	t.columns = slices.DeleteFunc(slices.Clone(all), t.isExcluded)
	if t.spec.Unpivot != nil {
		err = errors.Join(err, t.unpivot(*t.spec.Unpivot))
	}
	for _, rule := range t.spec.Rules {
		excluded := slices.DeleteFunc(slices.Clone(all), func(c column) bool { return !t.isExcluded(c) })
		err = errors.Join(err, t.require("columns", []string{rule.Header}, append(excluded, t.applyRule(rule)...)))
	}
	if len(t.columns) == 0 {
		err = errors.Join(err, problem.AllExcluded())
	}
	return errors.Join(err, t.checkNamesDiffer())
}

func (t *Table) isExcluded(c column) bool { return slices.ContainsFunc(t.spec.Exclude, c.answersTo) }

func (c column) answersTo(name string) bool {
	key := layout.HeaderKey(name)
	return slices.ContainsFunc(c.aliases, func(alias string) bool { return layout.HeaderKey(alias) == key })
}

func (t *Table) require(key string, names []string, among []column) (err error) {
	for _, name := range names {
		if !t.spec.Several && !slices.ContainsFunc(among, func(c column) bool { return c.answersTo(name) }) {
			err = errors.Join(err, noSuchHeader(key, name, among))
		}
	}
	return err
}

func noSuchHeader(key, name string, columns []column) error {
	var headers []string
	for _, c := range columns {
		headers = append(headers, c.aliases[0])
	}
	return problem.NoSuchHeader(key, name, headers)
}

// unpivot puts two columns in the place of those that are not kept.
func (t *Table) unpivot(u Unpivot) error {
	err := t.require("unpivot.keep", u.Keep, t.columns)
	isKept := func(c column) bool { return slices.ContainsFunc(u.Keep, c.answersTo) }
	t.spread = slices.DeleteFunc(slices.Clone(t.columns), isKept)
	t.columns = slices.DeleteFunc(t.columns, func(c column) bool { return !isKept(c) })
	for i, name := range []string{u.Name, u.Value} {
		made := column{at: t.Header.Corner(), aliases: []string{name}, part: spreadName + part(i)}
		made.Name, made.Imported = Fit(name, "", t.spec.LongestName), true
		t.columns = append(t.columns, made)
	}
	return err
}

// applyRule gives a rule to each column that answers to it and has none yet. It returns all the columns.
func (t *Table) applyRule(rule Rule) []column {
	for i := range t.columns {
		if c := &t.columns[i]; c.answersTo(rule.Header) && c.rule.Header == "" {
			c.rule = rule
			c.Name = Fit(cmp.Or(rule.Name, c.Name), "", t.spec.LongestName)
			c.Kind, c.isForced = kinds[rule.Type], rule.Type != ""
			c.aliases = append(c.aliases, c.Name)
		}
	}
	return t.columns
}

func (t *Table) checkNamesDiffer() (err error) {
	names := map[string]grid.Address{}
	for _, c := range t.columns {
		if other, isTaken := names[strings.ToLower(c.Name)]; isTaken {
			err = errors.Join(err, problem.NameTwice(other, c.at, c.Name))
		}
		names[strings.ToLower(c.Name)] = c.at
	}
	return err
}
