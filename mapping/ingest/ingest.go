// Package ingest turns the table in a tab into rows for a warehouse: it names the columns,
// gives them types, and checks their values. It does no I/O.
//
// Read takes a Spec, and returns a Table.
package ingest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// Table is what a tab would load as.
type Table struct {
	Columns    []value.Column
	Identifier []int
	Header     grid.Area // its rows, of which there may be none
	LeftOut    []LeftOut
	Skipped    int // the rows that are no records, or that a later one replaces
	Problems   problem.List
	Refusal    error // for bad cells, if they mean that nothing may be loaded

	spec     Spec
	tab      *grid.Snapshot
	existing *value.Table
	zone     *time.Location
	columns  []column // of the table
	spread   []column // those of the tab that unpivot turns into rows
	rows     []place
	rejected []place
	faults   []fault
	reader   rowReader
}

// Read makes a table of a tab. If the warehouse has the table already, its columns keep their names and types.
func Read(tab *grid.Snapshot, spec Spec, existing *value.Table, zone *time.Location) (*Table, error) {
	t := &Table{spec: spec, tab: crop(tab, spec.Area), existing: existing, zone: zone}
	if err := checkLoaded(t.tab); err != nil {
		return nil, err
	}
	if err := t.findHeader(); err != nil {
		return nil, err
	}
	all := t.usedColumns()
	t.fillMerges(all)
	records := t.findRecords(all)
	if err := t.chooseColumns(t.withoutStrays(all, records), records); err != nil {
		return nil, err
	}
	if err := t.checkVanished(); err != nil {
		return nil, err
	}
	if err := t.findIdentifier(); err != nil {
		return nil, err
	}
	t.placeRows(records)
	t.checkRules()
	t.chooseTypes()
	t.checkTypes()
	t.rejectFaults()
	t.keepLast()
	for _, c := range t.columns {
		t.Columns = append(t.Columns, c.Column)
	}
	return t, nil
}

func checkLoaded(tab *grid.Snapshot) error {
	var cells []grid.Cell
	for row := range tab.Rows {
		cells = tab.Rows[row].Cells(cells, 0)
		for column, cell := range cells {
			if cell.Text == grid.Loading && (cell.Kind == grid.Error || cell.Formula != "") {
				return problem.StillLoading(grid.Address{Row: row, Column: column})
			}
		}
	}
	return nil
}

func (t *Table) findHeader() (err error) {
	spec := t.spec
	hints := layout.Hints{Origin: spec.Area.Top, Skip: spec.SkipRows, Rows: spec.HeaderRows, Known: t.countKnown}
	if spec.NoHeader {
		hints.Skip, hints.Rows = cmp.Or(hints.Skip, new(0)), 1
	}
	t.Header, err = layout.FindHeader(t.tab, hints)
	if spec.NoHeader {
		t.Header.Bottom = t.Header.Top
	}
	return err
}

// countKnown counts the headers that the file names, or that fill a column of the table.
func (t *Table) countKnown(headers []string) (count int) {
	named := slices.Concat(t.spec.Identifier, t.spec.Exclude)
	for _, rule := range t.spec.Rules {
		named = append(named, rule.Header)
	}
	if t.spec.Unpivot != nil {
		named = append(named, t.spec.Unpivot.Keep...)
	}
	seen := map[string]bool{"": true}
	for _, header := range headers {
		key := layout.HeaderKey(header)
		isNamed := slices.ContainsFunc(named, func(name string) bool { return layout.HeaderKey(name) == key })
		old, _ := t.existing.Column(t.spec.Naming.Name(header))
		if !seen[key] && (isNamed || old.Imported || len(t.filledBy(header)) > 0) {
			count++
		}
		seen[key] = true
	}
	return count
}

func (t *Table) checkVanished() error {
	if t.existing == nil || t.spec.Adopt {
		return nil
	}
	for _, old := range t.existing.Columns {
		isFilled := slices.ContainsFunc(t.columns, func(c column) bool { return strings.EqualFold(c.Name, old.Name) })
		if old.Imported && !isFilled {
			return problem.HeaderVanished(old.Name)
		}
	}
	return nil
}

func (t *Table) findIdentifier() error {
	for _, name := range t.spec.Identifier {
		i := slices.IndexFunc(t.columns, func(c column) bool { return c.answersTo(name) })
		if i < 0 {
			return noSuchHeader("identifier", name, t.columns)
		}
		t.columns[i].isIdentifier = true
		t.Identifier = append(t.Identifier, i)
	}
	return nil
}

// Len is the number of rows to load.
func (t *Table) Len() int { return len(t.rows) }

// Rejected is the number of rows that have a bad cell.
func (t *Table) Rejected() int { return len(t.rejected) }

// place returns the ith row. The rejected ones come after those to load.
func (t *Table) place(i int) place {
	if i < len(t.rows) {
		return t.rows[i]
	}
	return t.rejected[i-len(t.rows)]
}

// Row gives the values of one row.
func (t *Table) Row(i int, into []value.Value) {
	for column, cell := range t.cellsOf(t.place(i)) {
		into[column], _ = t.convert(column, cell)
	}
}

// RowAsDisplayed gives a row as version 1 loaded it, with its text columns as they display.
func (t *Table) RowAsDisplayed(i int, into []value.Value) {
	t.Row(i, into)
	for column, cell := range t.cellsOf(t.place(i)) {
		if into[column].Kind == value.Text {
			into[column].Text = layout.Displayed(cell)
		}
	}
}

// Shown spells a row for a preview, and says which cells are bad.
func (t *Table) Shown(i int) (texts []string, bad []bool) {
	row := t.place(i)
	for column, cell := range t.cellsOf(row) {
		v, _ := t.convert(column, cell)
		text, isBad := v.String(), cell.Kind == grid.Error || t.isFaulty(t.addressOf(row, column))
		if isBad {
			text = layout.Displayed(cell)
		}
		texts, bad = append(texts, text), append(bad, isBad)
	}
	return texts, bad
}
