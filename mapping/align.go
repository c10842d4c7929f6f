package mapping

import (
	"slices"

	"sheetsync/sink/grid"
)

// What a line of the tab can be, other than a line that it had before.
const (
	fresh  = -1 // it is new, and was blank
	unsure = -2
)

// alignment lines a tab up with an earlier snapshot of it. A line is a row or a column.
// A hole is a cell that we may have overwritten, and that is therefore no evidence.
type alignment struct {
	before, now   reader
	holes         map[grid.Address]bool
	rows, columns axis
	header        int // where the header stands now
}

// axis is the alignment of the rows, or of the columns.
type axis struct {
	from       []int         // for each line now, the line that it was, or fresh, or unsure
	to         []int         // for each line before, the line that it is now, or absent
	holed      map[int]bool  // the lines that have holes
	candidates map[int][]int // for each unsure line, the lines that it may have been
	address    func(line, across int) grid.Address
}

func newAxis(before, now int, holed map[int]bool, address func(line, across int) grid.Address) axis {
	for line := range holed {
		now = max(now, line+1)
	}
	lines := max(before, now)
	return axis{slices.Repeat([]int{fresh}, lines), slices.Repeat([]int{absent}, lines), holed, map[int][]int{}, address}
}

func (x *axis) match(now, before int) { x.from[now], x.to[before] = before, now }

func (x *axis) isFree(before int) bool {
	return before >= 0 && before < len(x.to) && x.to[before] == absent
}

// hasMoved reports whether any matched line from first on has shifted by other than offset.
func (x *axis) hasMoved(first, offset int) bool {
	for line := max(0, first); line < len(x.from); line++ {
		if x.from[line] >= 0 && line-x.from[line] != offset {
			return true
		}
	}
	return false
}

// reader reads single cells of a snapshot, and unpacks each row once if they come in order.
type reader struct {
	*grid.Snapshot
	row   grid.Row
	cells []grid.Cell
}

func (r *reader) at(at grid.Address) grid.Cell {
	if row := r.Row(at.Row); row != r.row {
		r.row, r.cells = row, row.Cells(r.cells, 0)
	}
	if at.Column >= len(r.cells) {
		return grid.Cell{}
	}
	return r.cells[at.Column]
}

// align matches columns by header and rows by identifier, and then what is left by its other cells.
func (d Draft) align(before, now *grid.Snapshot, holes map[grid.Address]bool) *alignment {
	holedRows, holedColumns := map[int]bool{}, map[int]bool{}
	for at := range holes {
		holedRows[at.Row], holedColumns[at.Column] = true, true
	}
	a := &alignment{
		before: reader{Snapshot: before}, now: reader{Snapshot: now}, holes: holes,
		rows: newAxis(max(len(before.Rows), d.table.header+1), len(now.Rows), holedRows,
			func(line, across int) grid.Address { return grid.Address{Row: line, Column: across} }),
		columns: newAxis(max(before.Width(), slices.Max(d.table.columns)+1), now.Width(), holedColumns,
			func(line, across int) grid.Address { return grid.Address{Row: across, Column: line} }),
	}
	a.matchHeaders(d.table.header, d.records.spec.NoHeader)
	if d.records.spec.Mode.HasIdentifier() {
		a.matchIdentifiers(d.records, d.table)
	}
	offset := a.header - d.table.header
	a.matchWhole(&a.rows, &a.columns, offset)
	if now.Size.Rows-before.Size.Rows == offset {
		a.matchInPlace(offset)
	}
	a.matchHoled(&a.rows, &a.columns)
	a.matchWhole(&a.columns, &a.rows, 0)
	a.matchHoled(&a.columns, &a.rows)
	a.matchWhole(&a.rows, &a.columns, offset) // those whose only content is in the columns just matched
	return a
}

func (a *alignment) matchHeaders(was int, none bool) {
	a.header = was
	if !none {
		headers := headersOf(a.before.Row(was), 0)
		pairs := a.findHeader(headers, was)
		for _, pair := range pairs {
			a.columns.match(pair[0], pair[1])
		}
		// Rows inserted above can bring the whole header under a write.
		if pushed := was + a.now.Size.Rows - a.before.Size.Rows; pairs == nil && pushed > was && a.rows.holed[pushed] {
			a.header = pushed
		}
		if pairs != nil || a.rows.holed[a.header] {
			a.rows.match(a.header, was)
		}
	}
	if a.now.Size.Columns == a.before.Size.Columns && !a.columns.hasMoved(0, 0) {
		for column := range a.columns.from {
			a.columns.match(column, column)
		}
	}
}

// findHeader finds the row with the most of the old headers, and pairs their columns now and before.
func (a *alignment) findHeader(headers map[string][]int, was int) (best [][2]int) {
	for row := range min(len(a.now.Rows), was+grid.HeaderRows+max(0, a.now.Size.Rows-a.before.Size.Rows)) {
		var pairs [][2]int
		for key, columns := range headersOf(a.now.Row(row), 0) {
			columns = slices.DeleteFunc(columns, func(column int) bool { return a.holes[grid.Address{Row: row, Column: column}] })
			if len(columns) == 1 && len(headers[key]) == 1 {
				pairs = append(pairs, [2]int{columns[0], headers[key][0]})
			}
		}
		if len(pairs) > len(best) {
			a.header, best = row, pairs
		}
	}
	return best
}

func (a *alignment) matchIdentifiers(r *Records, t table) {
	columns := make([]int, len(r.spec.Identifier))
	for part := range columns {
		columns[part] = a.columns.to[t.columns[part]]
		if columns[part] == absent {
			return
		}
	}
	const doubled = -1
	index := func(tab *grid.Snapshot, columns []int, skip func(row int) bool) map[string]int {
		rows := make(map[string]int, len(tab.Rows))
		for row := range tab.Rows {
			if key := r.tabKey(tab.Rows[row], columns); key != "" && !skip(row) {
				if _, seen := rows[key]; seen {
					row = doubled
				}
				rows[key] = row
			}
		}
		return rows
	}
	before := index(a.before.Snapshot, t.columns, func(row int) bool { return row <= t.header })
	for key, row := range index(a.now.Snapshot, columns, func(row int) bool {
		return a.rows.from[row] != fresh || slices.ContainsFunc(columns, func(c int) bool { return a.holes[grid.Address{Row: row, Column: c}] })
	}) {
		if was, ok := before[key]; ok && was != doubled && row != doubled {
			a.rows.match(row, was)
		}
	}
}

// earlier returns what may have stood at an address: one cell if sure, and otherwise the candidates.
func (a *alignment) earlier(at grid.Address) (cells []grid.Cell, sure bool) {
	row, column := a.rows.from[at.Row], a.columns.from[at.Column]
	if row == fresh || column == fresh {
		return []grid.Cell{{}}, row != unsure && column != unsure
	}
	rows, columns := []int{row}, []int{column}
	if row == unsure {
		rows = a.rows.candidates[at.Row]
	}
	if column == unsure {
		columns = a.columns.candidates[at.Column]
	}
	for _, row := range rows {
		for _, column := range columns {
			cells = append(cells, a.before.at(grid.Address{Row: row, Column: column}))
		}
	}
	return cells, row != unsure && column != unsure
}

// relocate returns the table as it stands now. A field whose column is gone gets a blank one.
func (a *alignment) relocate(t table) table {
	moved := table{header: a.header, left: t.left, columns: make([]int, len(t.columns))}
	for i, column := range t.columns {
		moved.columns[i] = a.columns.to[column]
		if moved.columns[i] == absent {
			moved.columns[i] = len(a.columns.from) + i
		}
	}
	return moved
}

// columnsMoved reports whether any column has shifted, or one of the table's is gone.
func (a *alignment) columnsMoved(t table) bool {
	return a.columns.hasMoved(0, 0) || slices.ContainsFunc(t.columns, func(column int) bool {
		return a.columns.to[column] == absent && (t.header < 0 || !a.before.at(grid.Address{Row: t.header, Column: column}).IsBlank())
	})
}
