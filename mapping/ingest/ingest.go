// Package ingest turns a snapshot of a tab into a table: it finds the header, names
// the columns, and gives them types. It does no I/O.
//
// Read takes a Spec, and returns a Table.
package ingest

import (
	"slices"
	"strings"
	"time"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// Spec says how one import reads its tabs.
type Spec struct {
	SkipRows    *int // the rows above the header; nil to find it
	Exclude     []string
	Rules       []Rule
	Identifier  []string
	Naming      Naming
	AllText     bool
	LongestName int  // in bytes
	Several     bool // it reads several tabs, so a rule need not find its header in each
	Adopt       bool
}

// Rule renames or retypes the column under a header.
type Rule struct {
	Header string
	Name   string
	Type   Type
}

// Table is what a tab would load as.
type Table struct {
	Columns    []value.Column
	Identifier []int
	Read       int // the rows that are not blank
	Problems   problem.List
	Misfit     error // a value that its column cannot hold, so that nothing may be loaded

	tab     *grid.Snapshot
	zone    *time.Location
	columns []column
	rows    []int
	cells   []grid.Cell
}

// column is a column of the tab, on its way into the table.
type column struct {
	value.Column
	at      grid.Address // of its header
	header  string
	aliases []string // what rules may call it
	renamed bool
	forced  bool // the file gave its type
}

// Read makes a table of a tab. If the warehouse has the table already, its columns keep their types.
func Read(tab *grid.Snapshot, spec Spec, existing *value.Table, zone *time.Location) (*Table, error) {
	if err := checkLoaded(tab); err != nil {
		return nil, err
	}
	header, err := findHeader(tab, spec, existing)
	if err != nil {
		return nil, err
	}
	t := &Table{tab: tab, zone: zone}
	if t.columns, err = spec.columns(tab, header); err != nil {
		return nil, err
	}
	if err := checkVanished(t.columns, spec, existing); err != nil {
		return nil, err
	}
	if err := t.findIdentifier(spec.Identifier); err != nil {
		return nil, err
	}
	t.findRows(header)
	t.chooseTypes(spec, existing)
	t.keepLast()
	t.checkCells(existing == nil || existing.Owned || spec.Adopt)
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

func checkVanished(columns []column, spec Spec, existing *value.Table) error {
	if existing == nil || spec.Adopt {
		return nil
	}
	for _, old := range existing.Columns {
		if old.Imported &&
			!slices.ContainsFunc(columns, func(c column) bool { return strings.EqualFold(c.Name, old.Name) }) {
			return problem.HeaderVanished(old.Name)
		}
	}
	return nil
}

func (t *Table) findIdentifier(names []string) error {
	for _, name := range names {
		i := slices.IndexFunc(t.columns, func(c column) bool { return c.answersTo(name) })
		if i < 0 {
			return noSuchHeader("identifier", name, t.columns)
		}
		t.Identifier = append(t.Identifier, i)
	}
	return nil
}

// Len is the number of rows to load.
func (t *Table) Len() int { return len(t.rows) }

// Row gives the values of one of them.
func (t *Table) Row(i int, into []value.Value) {
	for column, cell := range t.cellsOf(t.rows[i]) {
		into[column], _ = t.convert(column, cell)
	}
}

// Shown spells a row for a preview, and says which cells are bad.
func (t *Table) Shown(i int) (texts []string, bad []bool) {
	for column, cell := range t.cellsOf(t.rows[i]) {
		v, fits := t.convert(column, cell)
		text, isBad := v.String(), !fits || cell.Kind == grid.Error
		if isBad {
			text = layout.Displayed(cell)
		}
		texts, bad = append(texts, text), append(bad, isBad)
	}
	return texts, bad
}
