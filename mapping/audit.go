package mapping

import (
	"slices"

	"sheetsync/sink/grid"
)

// audit looks for damage that the addresses did not lead to, as when the tab moved twice: cells that
// have changed to something that we sent. Value alone proves nothing, so it only raises doubts.
// If wary, it also doubts such cells in new rows and columns, and rows that have vanished.
func (u *undoer) audit(updates []grid.Change, repaired *grid.Snapshot, wary bool) {
	defer func(withHoles *alignment) { u.alignment = withHoles }(u.alignment)
	u.alignment = u.align(u.Before, repaired, nil)
	moved := u.columnsMoved(u.table)

	type trace struct {
		column  int
		hash    uint64
		formula string
	}
	traceOf := func(column int, cell grid.Cell) trace {
		if moved {
			column = absent // then a value can have landed in any column
		}
		return trace{column, cell.Mix(0), cell.Formula}
	}
	sent := map[trace]bool{}
	var cells []grid.Cell
	for _, change := range updates {
		cells = change.New.Cells(cells, grid.Reach(change.Values))
		for _, column := range change.Values {
			sent[traceOf(column, cells[column])] = true
		}
	}

	lostColumns := u.lost(&u.columns, &u.rows)
	for row := range repaired.Rows {
		cells = repaired.Rows[row].Cells(cells, len(u.columns.from))
		for column, cell := range cells[:len(u.columns.from)] {
			if at := (grid.Address{Row: row, Column: column}); sent[traceOf(column, cell)] {
				u.suspect(at, cell, wary, lostColumns)
			}
		}
	}
	if wary {
		u.auditRows(moved)
	}
	if u.Rival && moved {
		u.auditNotes()
		u.auditOrphans()
	}
}

// auditOrphans doubts new rows without an identifier: what is left of a record that a rival has added again.
func (u *undoer) auditOrphans() {
	columns := u.relocate(u.table).columns
	for row := u.header + 1; row < len(u.now.Rows) && u.Batch.Identified; row++ {
		if cells := u.now.Row(row); u.rows.from[row] == fresh && cells.Width() > 0 && u.records.tabKey(cells, columns) == "" {
			u.doubts.Add("row %d (it may have lost its identifier)", row+1)
		}
	}
}

// suspect doubts a cell that holds something we sent, unless there is an innocent reason.
func (u *undoer) suspect(at grid.Address, cell grid.Cell, wary bool, lostColumns []int) {
	olds, _ := u.earlier(at)
	switch {
	case olds[0].Resembles(cell) || u.heals(at) || u.isMeant(at):
	case !u.isFresh(at):
		u.doubt(at, olds...)
	case wary:
		var candidates []grid.Cell // a column without a header is not recognised once it has been written in
		for _, column := range lostColumns {
			if row := u.rows.from[at.Row]; row >= 0 {
				candidates = append(candidates, u.before.at(grid.Address{Row: row, Column: column}))
			}
		}
		u.doubt(at, candidates...)
	}
}

// isMeant reports whether the batch set out to write the cell that now stands at an address.
func (u *undoer) isMeant(at grid.Address) bool {
	if u.Batch.Starts(grid.Head) {
		return at.Row == u.header && (u.columns.from[at.Column] == fresh || slices.Contains(u.Batch.Changes[0].Values, u.columns.from[at.Column]))
	}
	update, found := u.updateOf(u.rows.from[at.Row])
	return found && slices.Contains(update.Values, u.columns.from[at.Column])
}

// updateOf returns the batch's update of an earlier row.
func (u *undoer) updateOf(was int) (grid.Change, bool) {
	i, found := slices.BinarySearchFunc(u.Batch.Changes, was, func(c grid.Change, row int) int { return c.Row - row })
	if !found || u.Batch.Changes[i].Op == grid.Insert {
		return grid.Change{}, false
	}
	return u.Batch.Changes[i], true
}

// auditRows doubts the rows that can no longer be found and that the next diff will not bring back whole.
func (u *undoer) auditRows(columnsMoved bool) {
	r := u.records
	for _, was := range u.lost(&u.rows, &u.columns) {
		row := u.Before.Row(was)
		_, rewritten := u.updateOf(was)
		if !u.isDispensable(was) && (columnsMoved || !rewritten && !r.owns(r.tabKey(row, u.table.columns))) {
			u.doubts.Add("what was row %d (%s)", was+1, spellRow(row))
		}
	}
}

// auditNotes doubts people's cells that have gone blank: a rival adds a record again, without them, if we took its identifier.
func (u *undoer) auditNotes() {
	for row, wasRow := range u.rows.from {
		for column, wasColumn := range u.columns.from {
			if wasRow < 0 || wasColumn < 0 || slices.Contains(u.table.columns, wasColumn) {
				continue
			}
			at, old := grid.Address{Row: row, Column: column}, u.before.at(grid.Address{Row: wasRow, Column: wasColumn})
			if old.IsTyped() && u.now.at(at).IsBlank() {
				u.doubt(at, old)
			}
		}
	}
}
