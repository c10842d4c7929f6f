package ingest

import (
	"fmt"
	"slices"

	"sheetsync/internal/phrase"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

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
