package repair

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/record"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// alignment lines a tab up with an earlier snapshot of it.
type alignment struct {
	roles         table.RowRoles
	before, now   reader
	holes         holes
	rows, columns axis
	header        int // where the header stands now
}

// reader reads single cells of a snapshot, and unpacks each row once if they come in order.
type reader struct {
	*grid.Snapshot
	row   grid.Row
	cells []grid.Cell
}

func (r *reader) at(at grid.Address) grid.Cell {
	if row := r.Row(at.Row); row != r.row {
		r.row = row
		r.cells = row.Cells(r.cells, 0)
	}
	if at.Column >= len(r.cells) {
		return grid.Cell{}
	}
	return r.cells[at.Column]
}

// align matches columns by header and rows by identifier, and then what is left by its other cells.
func align(roles table.RowRoles, before, now *grid.Snapshot, holes holes) *alignment {
	holedRows := map[int]bool{}
	holedColumns := map[int]bool{}
	for at := range holes {
		holedRows[at.Row] = true
		holedColumns[at.Column] = true
	}
	transposed := func(column, row int) grid.Address { return address(row, column) }
	a := &alignment{
		roles:   roles,
		before:  reader{Snapshot: before},
		now:     reader{Snapshot: now},
		holes:   holes,
		rows:    newAxis(max(len(before.Rows), len(now.Rows), roles.HeaderRow+1), holedRows, address),
		columns: newAxis(max(before.Width(), now.Width(), slices.Max(roles.Columns)+1), holedColumns, transposed),
		header:  roles.HeaderRow,
	}
	if !roles.NoHeader {
		a.matchHeaders()
	}
	if now.Size.Columns == before.Size.Columns && !a.columns.hasMoved(0, 0) {
		for column := range a.columns.from {
			a.columns.match(column, column)
		}
	}
	if roles.Mode.Keyed {
		a.matchIdentifiers()
		a.matchSurroundings()
	}
	offset := a.header - roles.HeaderRow
	a.matchWhole(&a.rows, &a.columns, offset)
	if roles.Mode.Keyed {
		a.matchIdentifiers() // those whose twins have just been told by their content
	}
	if a.rowsGained() == offset {
		a.matchInPlace(offset)
	}
	a.matchHoled(&a.rows, &a.columns)
	a.matchWhole(&a.columns, &a.rows, 0)
	a.matchHoled(&a.columns, &a.rows)
	a.matchWhole(&a.rows, &a.columns, offset) // those whose only content is in the columns just matched
	return a
}

func (a *alignment) rowsGained() int { return a.now.Size.Rows - a.before.Size.Rows }

// matchHeaders takes the row with the most of the old headers for the header, and matches their columns.
func (a *alignment) matchHeaders() {
	was := a.roles.HeaderRow
	headers := layout.Headers(a.before.Row(was), 0)
	var best map[int]int
	for row := range min(len(a.now.Rows), was+layout.HeaderRows+max(0, a.rowsGained())) {
		if pairs := a.pairHeaders(row, headers); len(pairs) > len(best) {
			a.header = row
			best = pairs
		}
	}
	for now, before := range best {
		a.columns.match(now, before)
	}
	// Rows inserted above can bring the whole header under a write.
	if pushed := was + a.rowsGained(); best == nil && pushed > was && a.rows.holed[pushed] {
		a.header = pushed
	}
	if best != nil || a.rows.holed[a.header] {
		a.rows.match(a.header, was)
	}
}

// pairHeaders returns, for each column in which a row has one of the headers, the column that had it.
func (a *alignment) pairHeaders(row int, headers map[string][]int) map[int]int {
	pairs := map[int]int{}
	for key, columns := range layout.Headers(a.now.Row(row), 0) {
		columns = slices.DeleteFunc(columns, func(column int) bool { return a.holes[address(row, column)] })
		if len(columns) == 1 && len(headers[key]) == 1 {
			pairs[columns[0]] = headers[key][0]
		}
	}
	return pairs
}

func (a *alignment) matchIdentifiers() {
	columns := make([]int, a.roles.Parts)
	for part := range columns {
		columns[part] = a.columns.to[a.roles.Columns[part]]
	}
	if slices.Contains(columns, absent) {
		return
	}
	before := a.rowsByKey(a.before.Snapshot, a.roles.Columns, func(row int) bool {
		return row > a.roles.HeaderRow && a.rows.isFree(row)
	})
	now := a.rowsByKey(a.now.Snapshot, columns, func(row int) bool {
		isHit := slices.ContainsFunc(columns, func(column int) bool { return a.holes[address(row, column)] })
		return a.rows.from[row] == fresh && !isHit
	})
	for key, row := range now {
		if was, found := before[key]; found && was != unsure && row != unsure {
			a.rows.match(row, was)
		}
	}
}

// matchSurroundings matches each row that is no record, and still stands under the same row. Subtotals read alike,
// so nothing else tells them apart.
func (a *alignment) matchSurroundings() {
	for row := a.header + 1; row < len(a.rows.from); row++ {
		was := a.rows.was(row-1) + 1
		isCandidate := was > 0 && a.rows.from[row] == fresh && a.rows.isFree(was) && a.roles.Role(was) < table.Kept
		if isCandidate && !a.printNow(&a.rows, &a.columns, row).isBlank && a.fits(&a.rows, &a.columns, row, was) {
			a.rows.match(row, was)
		}
	}
}

// rowsByKey returns the row that has each key, or unsure if several do.
func (a *alignment) rowsByKey(tab *grid.Snapshot, columns []int, counts func(row int) bool) map[record.Key]int {
	rows := make(map[record.Key]int, len(tab.Rows))
	for row := range tab.Rows {
		if !counts(row) {
			continue
		}
		key := a.roles.Key(tab.Rows[row], columns)
		if key == "" {
			continue
		}
		if _, seen := rows[key]; seen {
			row = unsure
		}
		rows[key] = row
	}
	return rows
}

func (a *alignment) isFresh(at grid.Address) bool {
	return a.rows.from[at.Row] == fresh || a.columns.from[at.Column] == fresh
}

// earlier returns what may have stood at an address: one cell if that is sure, and otherwise the candidates.
func (a *alignment) earlier(at grid.Address) (cells []grid.Cell, isSure bool) {
	isSure = a.rows.from[at.Row] != unsure && a.columns.from[at.Column] != unsure
	if a.isFresh(at) {
		return []grid.Cell{{}}, isSure
	}
	for _, row := range a.rows.mayHaveBeen(at.Row) {
		for _, column := range a.columns.mayHaveBeen(at.Column) {
			cells = append(cells, a.before.at(address(row, column)))
		}
	}
	return cells, isSure
}

// place returns where the table stands now. A field whose column is gone gets a blank one.
func (a *alignment) place() table.Place {
	place := a.roles.Place
	place.HeaderRow = a.header
	place.Columns = make([]int, len(a.roles.Columns))
	for i, column := range a.roles.Columns {
		place.Columns[i] = a.columns.to[column]
		if place.Columns[i] == absent {
			place.Columns[i] = len(a.columns.from) + i
		}
	}
	return place
}

// columnsMoved reports whether any column has shifted, or one of the table's is gone.
func (a *alignment) columnsMoved() bool {
	isGone := func(column int) bool {
		existed := a.roles.HeaderRow < 0 || !a.before.at(address(a.roles.HeaderRow, column)).IsBlank()
		return existed && a.columns.to[column] == absent
	}
	return a.columns.hasMoved(0, 0) || slices.ContainsFunc(a.roles.Columns, isGone)
}
