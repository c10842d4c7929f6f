package repair

import (
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// audit looks for damage that the addresses did not lead to, as when the tab moved twice: cells that
// have changed to something that we sent. Value alone proves nothing, so it only raises doubts.
// If wary, it also doubts such cells in new rows and columns, and rows that have vanished.
func (r *repairer) audit(repaired *grid.Snapshot, wary bool) {
	withHoles := r.alignment
	defer func() { r.alignment = withHoles }()
	r.alignment = align(r.Roles, r.Before, repaired, nil)

	columnsMoved := r.columnsMoved()
	sent := tracesOf(r.updates, columnsMoved)
	lostColumns := r.lost(&r.columns, &r.rows)
	width := len(r.columns.from)
	var cells []grid.Cell
	for row := range repaired.Rows {
		cells = repaired.Rows[row].Cells(cells, width)
		for column, cell := range cells[:width] {
			if sent.has(column, cell) {
				r.suspect(address(row, column), cell, wary, lostColumns)
			}
		}
	}
	// A write that only empties cells leaves no trace, but rows do not vanish from a tab that has lost none.
	if wary || r.rowsGained() >= 0 {
		r.auditRows(columnsMoved)
	}
	if r.Rival && columnsMoved {
		r.auditNotes()
		r.auditOrphans()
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
func (r *repairer) suspect(at grid.Address, cell grid.Cell, wary bool, lostColumns []int) {
	olds, _ := r.earlier(at)
	isInnocent := olds[0].Resembles(cell) || r.nextDiffHeals(at) || r.isMeant(at)
	switch {
	case isInnocent:
	case !r.isFresh(at):
		r.doubt(at, olds...)
	case wary:
		// A column without a header is not recognised once it has been written in.
		var candidates []grid.Cell
		for _, column := range lostColumns {
			if was := r.rows.from[at.Row]; was >= 0 {
				candidates = append(candidates, r.before.at(address(was, column)))
			}
		}
		r.doubt(at, candidates...)
	}
}

// isMeant reports whether the batch set out to write the cell that now stands at an address.
func (r *repairer) isMeant(at grid.Address) bool {
	column := r.columns.from[at.Column]
	if r.Batch.Starts(grid.Head) {
		isNewColumn := column == fresh || slices.Contains(r.Batch.Changes[0].Values, column)
		isOverContent := !r.Rival && r.hasContentUnder(at)
		return at.Row == r.header && isNewColumn && !isOverContent
	}
	update, found := r.updateOf(r.rows.from[at.Row])
	return found && slices.Contains(update.Values, column)
}

func (r *repairer) hasContentUnder(at grid.Address) bool {
	under := r.now.Rows[min(at.Row+1, len(r.now.Rows)):]
	return slices.ContainsFunc(under, func(row grid.Row) bool { return !row.At(at.Column).IsBlank() })
}

// updateOf returns the batch's update of an earlier row.
func (r *repairer) updateOf(was int) (grid.Change, bool) {
	i, found := slices.BinarySearchFunc(r.updates, was, byRow)
	if !found {
		return grid.Change{}, false
	}
	return r.updates[i], true
}

// auditRows doubts the rows that can no longer be found, and that the next diff will not bring back whole.
func (r *repairer) auditRows(columnsMoved bool) {
	for _, was := range r.lost(&r.rows, &r.columns) {
		row := r.Before.Row(was)
		_, wasRewritten := r.updateOf(was)
		isExplained := !columnsMoved && (wasRewritten || r.Roles.Decides(r.Roles.Key(row, r.Roles.Columns)))
		if !isExplained && r.Roles.Role(was) != table.Deletable {
			r.doubts.Add(problem.FormerRow(was, row))
			r.doubtFreshRows()
		}
	}
}

// doubtFreshRows names the rows that match nothing, any of which may be a row that cannot be found.
func (r *repairer) doubtFreshRows() {
	if r.hasDoubtedFreshRows {
		return
	}
	r.hasDoubtedFreshRows = true
	for row, cells := range r.now.Rows {
		if r.rows.from[row] < 0 && cells.Width() > 0 {
			r.doubts.Add(problem.Unrecognised(row))
		}
	}
}

// auditNotes doubts people's cells that have gone blank.
// If we took a record's identifier, a rival adds the record again, without them.
func (r *repairer) auditNotes() {
	for row, wasRow := range r.rows.from {
		for column, wasColumn := range r.columns.from {
			if wasRow < 0 || wasColumn < 0 || slices.Contains(r.Roles.Columns, wasColumn) {
				continue
			}
			at := address(row, column)
			if old := r.before.at(address(wasRow, wasColumn)); old.IsTyped() && r.now.at(at).IsBlank() {
				r.doubt(at, old)
			}
		}
	}
}

// auditOrphans doubts new rows without an identifier: what is left of a record that a rival has added again.
func (r *repairer) auditOrphans() {
	if !r.Batch.Identified {
		return
	}
	for row := r.header + 1; row < len(r.now.Rows); row++ {
		if r.rows.from[row] == fresh && r.now.Row(row).Width() > 0 && !r.isRecord(row) {
			r.doubts.Add(problem.Orphan(row))
		}
	}
}
