package repair

import (
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// doubts are what a repair names for a person to check.
type doubts struct {
	problem.Sample
	cells        map[grid.Address]bool
	hasFreshRows bool
}

func newDoubts() *doubts { return &doubts{cells: map[grid.Address]bool{}} }

// addCell names a cell once, with what may have stood there.
func (d *doubts) addCell(at grid.Address, olds ...grid.Cell) {
	if !d.cells[at] {
		d.cells[at] = true
		d.Add(problem.Cell(at).Was(olds...))
	}
}

// auditor looks for damage that cannot be mended. It changes nothing, and only raises doubts.
type auditor struct {
	race
	doubts *doubts
}

// audit looks for damage that the addresses did not lead to, as when the tab moved twice: cells that
// have changed to something that we sent. Value alone proves nothing, so it only raises doubts.
// If wary, it also doubts such cells in new rows and columns, and rows that have vanished.
func (a auditor) audit(repaired *grid.Snapshot, wary bool) {
	a.alignment = align(a.Roles, a.Before, repaired, nil)

	columnsMoved := a.columnsMoved()
	sent := tracesOf(a.updates, columnsMoved)
	lostColumns := a.lost(&a.columns, &a.rows)
	width := len(a.columns.from)
	var cells []grid.Cell
	for row := range repaired.Rows {
		cells = repaired.Rows[row].Cells(cells, width)
		for column, cell := range cells[:width] {
			if sent.has(column, cell) {
				a.suspect(address(row, column), cell, wary, lostColumns)
			}
		}
	}
	// A write that only empties cells leaves no trace, but rows do not vanish from a tab that has lost none.
	if wary || a.rowsGained() >= 0 {
		a.auditRows(columnsMoved)
	}
	if a.Rival && columnsMoved {
		a.auditNotes()
		a.auditOrphans()
		// The rival has gone by cells that stood in the wrong columns, so no trace of them need be left.
		a.doubts.Add(problem.Cells(a.Batch.Rows()).Because("columns moved, and another worker wrote before the check"))
	}
}

// traces are the values that a batch sent, each with its column unless it can have landed in any.
type traces struct {
	anyColumn bool
	sent      map[trace]bool
}

type trace struct {
	column  int
	hash    uint64
	formula string
}

func tracesOf(updates []grid.Change, anyColumn bool) traces {
	t := traces{anyColumn, map[trace]bool{}}
	var cells []grid.Cell
	for _, update := range updates {
		cells = update.New.Cells(cells, grid.Reach(update.Values))
		for _, column := range update.Values {
			t.sent[t.of(column, cells[column])] = true
		}
	}
	return t
}

func (t traces) of(column int, cell grid.Cell) trace {
	if t.anyColumn {
		column = absent
	}
	return trace{column, cell.Mix(0), cell.Formula}
}

func (t traces) has(column int, cell grid.Cell) bool { return t.sent[t.of(column, cell)] }

// suspect doubts a cell that holds something we sent, unless there is an innocent reason.
func (a auditor) suspect(at grid.Address, cell grid.Cell, wary bool, lostColumns []int) {
	olds, _ := a.earlier(at)
	isInnocent := olds[0].Resembles(cell) || a.nextDiffHeals(at) || a.isMeant(at)
	switch {
	case isInnocent:
	case !a.isFresh(at):
		a.doubts.addCell(at, olds...)
	case wary:
		// A column without a header is not recognised once it has been written in.
		var candidates []grid.Cell
		for _, column := range lostColumns {
			if was := a.rows.from[at.Row]; was >= 0 {
				candidates = append(candidates, a.before.at(address(was, column)))
			}
		}
		a.doubts.addCell(at, candidates...)
	}
}

// isMeant reports whether the batch set out to write the cell that now stands at an address.
func (r *race) isMeant(at grid.Address) bool {
	column := r.columns.from[at.Column]
	if r.Batch.Starts(grid.Head) {
		isNewColumn := column == fresh || slices.Contains(r.Batch.Changes[0].Values, column)
		isOverContent := !r.Rival && r.hasContentUnder(at)
		return at.Row == r.header && isNewColumn && !isOverContent
	}
	update, found := r.updateOf(r.rows.from[at.Row])
	return found && slices.Contains(update.Values, column)
}

func (r *race) hasContentUnder(at grid.Address) bool {
	under := r.now.Rows[min(at.Row+1, len(r.now.Rows)):]
	return slices.ContainsFunc(under, func(row grid.Row) bool { return !row.At(at.Column).IsBlank() })
}

// updateOf returns the batch's update of an earlier row.
func (r *race) updateOf(was int) (grid.Change, bool) {
	i, found := slices.BinarySearchFunc(r.updates, was, byRow)
	if !found {
		return grid.Change{}, false
	}
	return r.updates[i], true
}

// auditRows doubts the rows that can no longer be found, and that the next diff will not bring back whole.
func (a auditor) auditRows(columnsMoved bool) {
	for _, was := range a.lost(&a.rows, &a.columns) {
		row := a.Before.Row(was)
		_, wasRewritten := a.updateOf(was)
		isExplained := !columnsMoved && (wasRewritten || a.Roles.Decides(a.Roles.Key(row, a.Roles.Columns)))
		if !isExplained && a.Roles.Role(was) != table.Deletable {
			a.doubts.Add(problem.FormerRow(was, row))
			a.doubtFreshRows()
		}
	}
}

// doubtFreshRows names the rows that match nothing, any of which may be a row that cannot be found.
func (a auditor) doubtFreshRows() {
	if a.doubts.hasFreshRows {
		return
	}
	a.doubts.hasFreshRows = true
	for row, cells := range a.now.Rows {
		if a.rows.from[row] < 0 && cells.Width() > 0 {
			a.doubts.Add(problem.Unrecognised(row))
		}
	}
}

// auditNotes doubts people's cells that have gone blank.
// If we took a record's identifier, a rival adds the record again, without them.
func (a auditor) auditNotes() {
	for row, wasRow := range a.rows.from {
		for column, wasColumn := range a.columns.from {
			if wasRow < 0 || wasColumn < 0 || slices.Contains(a.Roles.Columns, wasColumn) {
				continue
			}
			at := address(row, column)
			if old := a.before.at(address(wasRow, wasColumn)); old.IsTyped() && a.now.at(at).IsBlank() {
				a.doubts.addCell(at, old)
			}
		}
	}
}

// auditOrphans doubts new rows without an identifier: what is left of a record that a rival has added again.
func (a auditor) auditOrphans() {
	if !a.Batch.Identified {
		return
	}
	for row := a.header + 1; row < len(a.now.Rows); row++ {
		if a.rows.from[row] == fresh && a.now.Row(row).Width() > 0 && !a.isRecord(row) {
			a.doubts.Add(problem.Orphan(row))
		}
	}
}
