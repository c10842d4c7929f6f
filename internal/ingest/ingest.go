// Package ingest turns a snapshot of a tab into a table: it finds the header, names
// the columns, and gives them types. It does no I/O.
package ingest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sheetsync/internal/grid"
	"sheetsync/internal/phrase"
	"sheetsync/internal/value"
)

// ErrEmpty means that a tab holds nothing at all.
var ErrEmpty = errors.New("the tab is empty, so the table was left as it is; fill the tab, or take it out of the import")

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
	Read       int      // the rows that are not blank
	Faults     []string // what makes the job partial
	Problems   []string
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
				return fmt.Errorf("the formula in %s still shows %s, so the table was left as it is; run again when it has its result",
					grid.Address{Row: row, Column: column}, grid.Loading)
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
		if old.Imported && !slices.ContainsFunc(columns, func(c column) bool { return strings.EqualFold(c.Name, old.Name) }) {
			return fmt.Errorf("no header gives the column %q any more, so the table was left as it is; rename the header back, "+
				"set the new header's name to %[1]q under columns, or run once with --adopt to stop filling it", old.Name)
		}
	}
	return nil
}

func (t *Table) findIdentifier(names []string) error {
	for _, name := range names {
		i := slices.IndexFunc(t.columns, func(c column) bool { return c.answersTo(name) })
		if i < 0 {
			return fmt.Errorf("identifier: %w", noSuchHeader(name, t.columns))
		}
		t.Identifier = append(t.Identifier, i)
	}
	return nil
}

// findRows drops blank rows, and the unticked boxes that people lay out under a table.
func (t *Table) findRows(header int) {
	end := 0
	for row := header + 1; row < len(t.tab.Rows); row++ {
		cells := t.cellsOf(row)
		if slices.ContainsFunc(cells, func(c grid.Cell) bool { return !isBlank(c) }) {
			t.rows = append(t.rows, row)
		}
		if slices.ContainsFunc(cells, func(c grid.Cell) bool { return !c.IsUnticked() && !isBlank(c) }) || !slices.ContainsFunc(cells, isBlank) {
			end = len(t.rows)
		}
	}
	t.rows, t.Read = t.rows[:end], end
}

// cellsOf returns a row's cells in the order of the columns. They are valid until the next call.
func (t *Table) cellsOf(row int) []grid.Cell {
	t.cells = t.tab.Row(row).Cells(t.cells, t.columns[len(t.columns)-1].at.Column+1)
	for i, c := range t.columns {
		t.cells[i] = t.cells[c.at.Column]
	}
	return t.cells[:len(t.columns)]
}

func isBlank(cell grid.Cell) bool {
	return cell.Kind == grid.Empty || cell.Kind == grid.Text && grid.Trim(cell.Text) == ""
}

// keepLast leaves one row for each identifier.
func (t *Table) keepLast() {
	if t.Identifier == nil {
		return
	}
	var missing, repeated phrase.Sample
	places, kept := make(map[string]int, len(t.rows)), t.rows[:0]
	for _, row := range t.rows {
		key := t.key(row)
		place, seen := places[key]
		switch {
		case key == "":
			missing.Add("%d", row+1)
		case seen:
			repeated.Add("%d", kept[place]+1)
			kept[place] = row
		default:
			places[key], kept = len(kept), append(kept, row)
		}
	}
	t.rows = kept
	if missing.Count > 0 {
		t.Problems = append(t.Problems, fmt.Sprintf("rows without an identifier were skipped: %s", missing))
	}
	if repeated.Count > 0 {
		t.Problems = append(t.Problems, fmt.Sprintf("rows whose identifier comes again further down were skipped: %s", repeated))
	}
}

func (t *Table) key(row int) string {
	key, cells := "", t.cellsOf(row)
	for _, i := range t.Identifier {
		v, fits := t.convert(i, cells[i])
		if !fits {
			v = value.OfText(cells[i].String()) // it is reported later
		}
		if v.String() == "" {
			return ""
		}
		key += v.String() + "\x1f"
	}
	return key
}

func (t *Table) checkCells(mayRetype bool) {
	var errorCells, misfits phrase.Sample
	var first column
	for _, row := range t.rows {
		for i, cell := range t.cellsOf(row) {
			at := grid.Address{Row: row, Column: t.columns[i].at.Column}
			if cell.Kind == grid.Error {
				errorCells.Add("%s (%s)", at, cell.Text)
			}
			if _, fits := t.convert(i, cell); !fits {
				if misfits.Count == 0 {
					first = t.columns[i]
				}
				if first.at == t.columns[i].at {
					misfits.Add("%s", at)
				}
			}
		}
	}
	if errorCells.Count > 0 {
		t.Faults = append(t.Faults, fmt.Sprintf("cells that show an error are loaded as NULL: %s", errorCells))
	}
	if misfits.Count == 0 {
		return
	}
	fix := fmt.Sprintf("columns: {%q: {type: text}}", first.aliases[0])
	if first.renamed {
		fix = fmt.Sprintf("columns: {%q: {name: %q, type: text}}", first.aliases[0], first.Name)
	}
	if !mayRetype {
		fix = fmt.Sprintf("exclude: [%q]", first.aliases[0])
	}
	t.Misfit = fmt.Errorf("the column %q is of type %s, which does not fit %s, so the table was left as it is; correct the sheet, or add to the import: %s",
		first.Name, first.Kind, misfits, fix)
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
			text = displayed(cell)
		}
		texts, bad = append(texts, text), append(bad, isBad)
	}
	return texts, bad
}
