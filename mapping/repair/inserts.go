package repair

import (
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// insertsStand reports whether every inserted row is still where and as it was written.
func (r *race) insertsStand(inserts []grid.Change) bool {
	// A new row can inherit a checkbox.
	stands := func(want, have grid.Cell) bool { return want.Resembles(have) || want.IsBlank() && have.IsUnticked() }
	for _, insert := range inserts {
		now := r.Now.Row(insert.Row)
		width := max(now.Width(), insert.New.Width())
		if !slices.EqualFunc(insert.New.Cells(nil, width)[:width], now.Cells(nil, width)[:width], stands) {
			return false
		}
	}
	return true
}

// takeOutIfMisplaced deletes inserted rows that do not stand right, so that the next diff inserts them again.
func (r *repairer) takeOutIfMisplaced(inserts []grid.Change) {
	first := inserts[0]
	werePutBack := first.Record == grid.NoRecord // by a repair, and so not meant for the table's end
	isLeftOut := r.isLeftOutOfATotal(first.Row, first.Row)
	if r.Rival && (isLeftOut || r.isLeftOutOfATotal(first.Row, r.lastNewRow(inserts))) {
		r.auditor().doubtTotals() // the rival has taken them for totals of some records, and left its own rows out too
	}
	haveFollowed := r.totalsFollowed() && r.elsewhere == nil
	if !r.columnsMoved() && haveFollowed && !isLeftOut && (werePutBack || r.endsTable(first.Row)) {
		r.kept.Changes = inserts
		return
	}
	for _, insert := range slices.Backward(inserts) {
		change := grid.Change{Op: grid.Delete, Row: insert.Row, Record: insert.Record, Old: r.Now.Row(insert.Row)}
		r.changes = append(r.changes, change)
	}
	r.takenOut.Add(problem.RowsTakenOut(first.Row, len(inserts)))
}

// lastNewRow returns where some inserted rows end, with the records that have since come directly under them.
func (r *race) lastNewRow(inserts []grid.Change) int {
	row := inserts[0].Row
	for r.rows.was(row) == fresh && r.isRecord(row) {
		row++
	}
	return row + len(inserts) - 1
}

// endsTable reports whether rows inserted at a row stand under the last record, with the right formulas.
func (r *race) endsTable(row int) bool {
	above := row - 1
	isUnderSurroundings := above > r.header && !r.isRecord(above) && r.rows.was(above) != above
	if above < r.header || isUnderSurroundings {
		return false
	}
	hasShifted := func(row int) bool { return r.rows.was(row) >= 0 && r.rows.was(row) != row }
	if r.Batch.FillsDown && slices.ContainsFunc(grid.Span(0, row), hasShifted) {
		return false // their formulas name rows by the old numbers
	}
	below := r.rows.was(row)
	isAboveRecords := below > r.Roles.HeaderRow && below < r.Roles.End
	return !isAboveRecords || r.Roles.Mode.Positional()
}

// isRecord reports whether a row of the tab now is a record.
func (r *race) isRecord(row int) bool {
	if was := r.rows.was(row); was >= 0 {
		return r.Roles.Role(was) >= table.Kept
	}
	columns := r.place().Columns
	if r.Roles.Mode.Keyed {
		return r.Roles.Key(r.now.Row(row), columns) != ""
	}
	return slices.ContainsFunc(columns, func(column int) bool { return !r.now.at(address(row, column)).IsBlank() })
}

// traceInserts finds inserted rows that have moved since. Under moved columns or outside the table, they are debris.
func (a auditor) traceInserts(inserts []grid.Change) {
	var sent, now []int // the written columns that the tab still has, and where
	for _, column := range inserts[0].Values {
		if a.columns.to[column] != absent {
			sent = append(sent, column)
			now = append(now, a.columns.to[column])
		}
	}
	freshRows := map[uint64]int{}
	for row, cells := range a.now.Rows {
		if a.rows.from[row] == fresh {
			freshRows[cells.Hash(now)] = row
		}
	}
	columnsMoved := a.columnsMoved()
	below := a.rowBelow()
	for _, insert := range inserts {
		row, found := freshRows[insert.New.Hash(sent)]
		isRecord := insert.Record != grid.NoRecord && insert.New.Width() > 0
		isOutside := found && isRecord && (row < a.header || row > below)
		// A rival may have mended the synced cells of debris, and left the rest.
		mayBeDebris := columnsMoved && (!found || a.Rival)
		switch {
		case isOutside:
			a.doubts.Add(problem.Misplaced(row))
		case mayBeDebris:
			a.doubts.Add(problem.AddedAs(insert.Row, insert.New))
			a.doubtFreshRows()
			a.doubtTotals()
		}
	}
}

// doubtTotals names the totals that were to take in the inserted rows, and may have missed them.
func (a auditor) doubtTotals() {
	for _, total := range a.Batch.Replaced {
		if at := address(a.rows.to[total.At.Row], a.columns.to[total.At.Column]); at.Row != absent &&
			at.Column != absent {
			a.doubts.addCell(at)
		}
	}
}

// rowBelow returns where the first row under the table stands now, or grid.End.
func (r *race) rowBelow() int {
	for was := r.Roles.End; was < len(r.Before.Rows); was++ {
		if r.rows.to[was] != absent && r.Roles.Role(was) == table.Below {
			return r.rows.to[was]
		}
	}
	return grid.End
}
