package ingest

import (
	"slices"
	"strings"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// place is where a row of the table comes from: a record and, with unpivot, one of the spread columns.
type place struct{ row, spread int32 }

// rowReader holds the last row that was unpacked.
type rowReader struct {
	row        grid.Row
	all, cells []grid.Cell
}

// placeRows makes rows of the records. A record with nothing to load makes none.
func (t *Table) placeRows(records []int) {
	isFilled := func(cell grid.Cell) bool { return !layout.IsEmpty(cell) }
	t.rows = make([]place, 0, len(records))
	for _, record := range records {
		for spread := range max(1, len(t.spread)) {
			row := place{int32(record), int32(spread)}
			cells := t.cellsOf(row)
			if t.spec.Unpivot != nil {
				cells = cells[len(cells)-1:]
			}
			if slices.ContainsFunc(cells, isFilled) {
				t.rows = append(t.rows, row)
			}
		}
	}
}

// addressOf returns where the cell for one of a row's columns stands in the tab.
func (t *Table) addressOf(row place, column int) grid.Address {
	switch c := t.columns[column]; {
	case c.part == kept:
		return grid.Address{Row: int(row.row), Column: c.at.Column}
	case len(t.spread) == 0:
		return grid.Address{Row: int(row.row), Column: grid.MaxColumns}
	case c.part == spreadName:
		return t.spread[row.spread].at
	default:
		return grid.Address{Row: int(row.row), Column: t.spread[row.spread].at.Column}
	}
}

// cellsOf returns a row's cells in the order of the columns. They are valid until the next call.
func (t *Table) cellsOf(row place) []grid.Cell {
	r := &t.reader
	if record := t.tab.Row(int(row.row)); record != r.row {
		r.row, r.all = record, record.Cells(r.all, 0)
	}
	r.cells = r.cells[:0]
	for i := range t.columns {
		var cell grid.Cell
		switch at := t.addressOf(row, i); {
		case t.columns[i].part == spreadName && len(t.spread) > 0:
			cell = t.spread[row.spread].headerCell
		case t.columns[i].rule.Link && t.tab.Extras[at].Link != "":
			cell = grid.TextCell(t.tab.Extras[at].Link)
		case at.Column < len(r.all) && !t.meansNull(r.all[at.Column]):
			cell = r.all[at.Column]
		}
		r.cells = append(r.cells, cell)
	}
	return r.cells
}

func (t *Table) meansNull(cell grid.Cell) bool {
	return slices.ContainsFunc(t.spec.NullValues, func(null string) bool {
		return strings.EqualFold(layout.Trim(null), layout.Trim(cell.String()))
	})
}

// keepLast leaves one row for each identifier.
func (t *Table) keepLast() {
	if t.Identifier == nil {
		return
	}
	var missing, repeated problem.Sample
	indexes, kept := make(map[string]int, len(t.rows)), t.rows[:0]
	for _, row := range t.rows {
		key := t.key(row)
		switch i, seen := indexes[key]; {
		case key == "":
			missing.Add(problem.RowNumber(int(row.row)))
		case seen:
			repeated.Add(problem.RowNumber(int(kept[i].row)))
			kept[i] = row
		default:
			indexes[key], kept = len(kept), append(kept, row)
		}
	}
	t.rows = kept
	t.Skipped += missing.Count + repeated.Count
	t.Problems.AddFor(missing, problem.RowsWithoutIdentifier)
	t.Problems.AddFor(repeated, problem.RowsRepeated)
}

func (t *Table) key(row place) (key string) {
	cells := t.cellsOf(row)
	for _, i := range t.Identifier {
		v, _ := t.convert(i, cells[i])
		if v.String() == "" {
			return ""
		}
		key += t.columns[i].Key(v) + "\x1f"
	}
	return key
}

// lacksIdentifier reports whether a row will be skipped for that, whatever else it holds.
func (t *Table) lacksIdentifier(cells []grid.Cell) bool {
	return slices.ContainsFunc(t.Identifier, func(i int) bool { return layout.IsEmpty(cells[i]) })
}
