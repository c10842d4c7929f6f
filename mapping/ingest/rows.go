package ingest

import (
	"fmt"
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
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
		if slices.ContainsFunc(cells, func(c grid.Cell) bool { return !c.IsUnticked() && !isBlank(c) }) ||
			!slices.ContainsFunc(cells, isBlank) {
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
	return cell.Kind == grid.Empty || cell.Kind == grid.Text && layout.Trim(cell.Text) == ""
}

// keepLast leaves one row for each identifier.
func (t *Table) keepLast() {
	if t.Identifier == nil {
		return
	}
	var missing, repeated problem.Sample
	places, kept := make(map[string]int, len(t.rows)), t.rows[:0]
	for _, row := range t.rows {
		key := t.key(row)
		place, seen := places[key]
		switch {
		case key == "":
			missing.Add(problem.RowNumber(row))
		case seen:
			repeated.Add(problem.RowNumber(kept[place]))
			kept[place] = row
		default:
			places[key], kept = len(kept), append(kept, row)
		}
	}
	t.rows = kept
	t.Problems.AddFor(missing, problem.RowsWithoutIdentifier)
	t.Problems.AddFor(repeated, problem.RowsRepeated)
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
	var errorCells, misfits problem.Sample
	var first column
	for _, row := range t.rows {
		for i, cell := range t.cellsOf(row) {
			at := grid.Address{Row: row, Column: t.columns[i].at.Column}
			if cell.Kind == grid.Error {
				errorCells.Add(problem.Cell(at).Because(cell.Text))
			}
			if _, fits := t.convert(i, cell); !fits {
				if misfits.Count == 0 {
					first = t.columns[i]
				}
				if first.at == t.columns[i].at {
					misfits.Add(problem.Cell(at))
				}
			}
		}
	}
	t.Problems.AddFor(errorCells, problem.ErrorCells)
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
	t.Misfit = problem.Misfit(first.Name, first.Kind, misfits, fix)
}
