package mapping

import (
	"cmp"
	"fmt"
	"slices"

	"sheetsync/internal/phrase"
	"sheetsync/sink/grid"
)

// stand reports whether inserted rows are still where and as they were written.
func (u *undoer) stand(inserts []grid.Change) bool {
	for _, insert := range inserts {
		have := u.Now.Row(insert.Row).Cells(nil, 0)
		want := insert.New.Cells(nil, len(have))
		have = append(have, make([]grid.Cell, len(want)-len(have))...)
		// A new row can inherit a checkbox.
		if !slices.EqualFunc(want, have, func(w, h grid.Cell) bool { return w.Resembles(h) || w.IsBlank() && h.IsUnticked() }) {
			return false
		}
	}
	return len(inserts) > 0
}

// takeOut deletes inserted rows that do not stand right, so that the next diff inserts them again.
func (u *undoer) takeOut(inserts []grid.Change) {
	if !u.columnsMoved(u.table) && (inserts[0].Record == grid.NoRecord || u.endsTable(inserts[0].Row)) {
		return
	}
	for _, insert := range slices.Backward(inserts) {
		u.changes = append(u.changes, grid.Change{Op: grid.Delete, Row: insert.Row, Record: insert.Record, Old: u.Now.Row(insert.Row)})
	}
	u.problems = append(u.problems, fmt.Sprintf("someone moved rows or columns during a write, which was undone by taking out %s at row %d",
		phrase.Count(len(inserts), "new row"), inserts[0].Row+1))
}

// endsTable reports whether rows inserted at a row stand under the last record, with the right formulas.
func (u *undoer) endsTable(row int) bool {
	was := func(row int) int {
		if row < 0 || row >= len(u.rows.from) {
			return fresh
		}
		return u.rows.from[row]
	}
	shifted := func(row int) bool { return was(row) >= 0 && was(row) != row }
	switch above := row - 1; {
	case above < u.header || above > u.header && u.records.isFooter(u.now.Snapshot, u.relocate(u.table), above) && was(above) != above:
		return false
	case len(u.Batch.Fills) > 0 && slices.ContainsFunc(grid.Span(0, row), shifted):
		return false // their formulas name rows by the old numbers
	default:
		return u.records.spec.Mode == Overwrite || was(row) <= u.table.header || was(row) >= u.table.end
	}
}

// lookFor finds inserted rows that have moved since. Under moved columns or outside the table, they are debris.
func (u *undoer) lookFor(inserts []grid.Change) {
	if len(inserts) == 0 {
		return
	}
	hashOf := func(row grid.Row, column func(int) int) (hash uint64) {
		for _, was := range inserts[0].Values {
			if u.columns.to[was] != absent {
				hash = row.At(column(was)).Mix(hash)
			}
		}
		return hash
	}
	rows := map[uint64]int{}
	for row, cells := range u.now.Rows {
		if u.rows.from[row] == fresh {
			rows[hashOf(cells, func(was int) int { return u.columns.to[was] })] = row
		}
	}
	moved, footer := u.columnsMoved(u.table), u.footer()
	for _, insert := range inserts {
		row, found := rows[hashOf(insert.New, func(was int) int { return was })]
		isAstray := found && (row < u.header || row > footer) && insert.Record != grid.NoRecord && insert.New.Width() > 0
		// A rival may have mended the synced cells of debris, and left the rest.
		if isAstray || moved && (!found || u.Rival) {
			u.doubts.Add("the row that was added as row %d (%s)", insert.Row+1, spellRow(insert.New))
		}
	}
}

// footer returns where the total under the table stands now, or grid.End.
func (u *undoer) footer() int {
	for was := u.table.end; was < len(u.Before.Rows); was++ {
		if u.rows.to[was] != absent && isTotal(u.Before.Row(was).Cells(nil, 0), was) {
			return u.rows.to[was]
		}
	}
	return grid.End
}

// putBack undoes a batch of deletes: it inserts every missing row that was not meant to go.
func (u *undoer) putBack() {
	u.alignment = u.align(u.Before, u.Now, nil)
	meant, survivors := map[int]bool{}, 0
	for _, change := range u.Batch.Changes {
		meant[change.Row] = true
		if change.Row < len(u.rows.to) && u.rows.to[change.Row] != absent {
			survivors++
			if change.Record != grid.NoRecord {
				u.doubts.Add("row %d (added in the wrong place, and not taken out)", u.rows.to[change.Row]+1)
			}
		}
	}
	var named phrase.Sample
	for _, was := range u.lost(&u.rows, &u.columns) {
		if !meant[was] && !u.isDispensable(was) {
			u.changes = append(u.changes, grid.Change{Op: grid.Insert, Row: u.placeFor(was), Record: was, Old: u.Before.Row(was)})
		}
	}
	slices.SortStableFunc(u.changes, func(a, b grid.Change) int { return cmp.Compare(a.Row, b.Row) })
	for i, lost := range u.changes {
		u.changes[i] = u.reinsert(lost.Record, lost.Row+i)
		named.Add("row %d (%s)", lost.Row+i+1, spellRow(lost.Old))
	}
	if named.Count > 0 {
		u.problems = append(u.problems, fmt.Sprintf("someone moved or deleted rows during a delete, so these were put back, "+
			"without their comments and styles; delete any that were meant to go: %s", named))
	}
	if survivors > named.Count && u.Batch.Identified {
		u.problems = append(u.problems, "someone moved rows during a delete, which may have hit a row that they had just inserted")
	}
	if u.Rival {
		u.auditNotes()
	}
}

// isDispensable reports whether the sync would delete or rewrite an earlier row anyway.
func (u *undoer) isDispensable(was int) bool {
	r, row := u.records, u.Before.Row(was)
	key := r.tabKey(row, u.table.columns)
	_, known := r.index[key]
	return was > u.table.header && was < u.table.end && r.mayDelete(u.table, row, was) && (r.spec.Mode == Overwrite || key != "" && !known)
}

// placeFor returns where a lost row belongs: under the row that was above it or, for a title or the header, over the one below.
func (u *undoer) placeFor(was int) int {
	for above := was - 1; above >= max(0, u.table.header) && was > u.table.header; above-- {
		if u.rows.to[above] != absent {
			return u.rows.to[above] + 1
		}
	}
	for _, below := range u.rows.to[was:] {
		if below != absent {
			return below
		}
	}
	return len(u.Now.Rows)
}

func (u *undoer) reinsert(was, row int) grid.Change {
	change := grid.Change{Op: grid.Insert, Row: row, Record: grid.NoRecord}
	cells := make([]grid.Cell, len(u.columns.from))
	for column, from := range u.columns.from {
		if from < 0 {
			continue
		}
		old := u.before.at(grid.Address{Row: was, Column: from})
		cells[column] = reentered(old, row-was)
		if !cells[column].IsBlank() {
			change.Values, change.Formats = append(change.Values, column), append(change.Formats, column)
		}
		if old.Formula != "" || old.Noted {
			u.doubt(grid.Address{Row: row, Column: column}, old)
		}
	}
	change.New = grid.NewRow(cells...)
	return change
}

// spellRow lists what a row holds.
func spellRow(row grid.Row) string {
	var values []string
	for _, cell := range row.Cells(nil, 0) {
		if !cell.IsBlank() {
			values = append(values, cell.Entered())
		}
	}
	return phrase.Names(values)
}
