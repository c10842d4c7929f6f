package mapping

import (
	"fmt"
	"slices"

	"sheetsync/internal/phrase"
	"sheetsync/sink/grid"
)

// holesOf returns the addresses that still hold what the updates sent there, and whether all do.
func (u *undoer) holesOf(updates []grid.Change) (holes map[grid.Address]bool, all bool) {
	holes, all = map[grid.Address]bool{}, true
	sent, now := reader{Snapshot: &grid.Snapshot{Rows: make([]grid.Row, 1)}}, reader{Snapshot: u.Now}
	for _, change := range updates {
		sent.Rows[0] = change.New
		for _, column := range slices.Concat(change.Values, change.Formats) {
			at := grid.Address{Row: change.Row, Column: column}
			want, have := sent.at(grid.Address{Column: column}), now.at(at)
			if slices.Contains(change.Values, column) && have.Holds(want) ||
				!slices.Contains(change.Values, column) && have.Format.Pattern == want.Format.Pattern {
				holes[at] = true
			} else {
				all = false
			}
		}
	}
	return holes, all
}

// landed reports whether every update is on the row that it was meant for. Each of those cells
// differed before, so each was hit by one of our writes, and no write is left over to do harm.
func (u *undoer) landed(updates []grid.Change, allStand bool) bool {
	// The argument fails if someone else wrote too, or if a line is known only by what we wrote in it.
	if len(updates) == 0 || u.Rival || u.Batch.Starts(grid.Head) || allStand && !u.Batch.Identified {
		return false
	}
	after := u.Before.Clone()
	after.Apply(grid.Plan{Changes: updates})
	a := u.align(after, u.Now, nil)
	for _, change := range updates {
		for _, column := range slices.Concat(change.Values, change.Formats) {
			at := grid.Address{Row: a.rows.to[change.Row], Column: a.columns.to[column]}
			if at.Row == absent || at.Column == absent {
				return false
			}
			want, have := a.before.at(grid.Address{Row: change.Row, Column: column}), a.now.at(at)
			if !want.Resembles(have) || slices.Contains(change.Formats, column) && want.Format.Pattern != have.Format.Pattern {
				return false
			}
		}
	}
	return true
}

// fill gives each hole what stood there before.
func (u *undoer) fill(updates []grid.Change, allStand bool) {
	var mended, emptied phrase.Sample
	for _, update := range updates {
		change := grid.Change{Op: grid.Update, Row: update.Row, Record: grid.NoRecord, Old: u.now.Row(update.Row)}
		cells := change.Old.Cells(nil, len(u.columns.from))
		for column := range cells {
			at := grid.Address{Row: update.Row, Column: column}
			old, ok := u.restorable(at, update, allStand)
			if !ok {
				continue
			}
			if slices.Contains(update.Formats, column) && cells[column].Format != old.Format {
				cells[column].Format, change.Formats = old.Format, append(change.Formats, column)
			}
			if slices.Contains(update.Values, column) && !cells[column].Holds(old) {
				old.Format, old.Noted = cells[column].Format, cells[column].Noted
				cells[column], change.Values = old, append(change.Values, column)
				mended.Add("%s", at)
				if u.isFresh(at) {
					emptied.Add("%s", at)
				}
			}
		}
		if change.Values != nil || change.Formats != nil {
			change.New = grid.NewRow(cells...)
			u.changes = append(u.changes, change)
		}
	}
	if mended.Count > 0 {
		u.problems = append(u.problems, fmt.Sprintf("someone moved rows or columns during a write, which was undone in %s", mended))
	}
	if emptied.Count > 0 {
		u.problems = append(u.problems, fmt.Sprintf("%s lay in a new or blank row or column; "+
			"anything typed there in the moment before the write is lost", emptied))
	}
}

// restorable returns what to put back at an address that an update wrote, if it should be put back.
func (u *undoer) restorable(at grid.Address, update grid.Change, allStand bool) (grid.Cell, bool) {
	if !u.holes[at] {
		return grid.Cell{}, false
	}
	olds, sure := u.earlier(at)
	asMeant := sure && u.rows.from[at.Row] == at.Row && u.columns.from[at.Column] == at.Column
	if update.Op == grid.Head {
		// What stands under a new header is a person's, unless a rival has been filling the column.
		asMeant = sure && u.Rival && u.isMeant(at)
		if u.Now.Size.Columns < u.Before.Size.Columns {
			olds, sure = []grid.Cell{{}}, true // with columns deleted, it landed further right of everything
		}
	}
	// Beside a rival, a line that matches nothing may be a record that the rival has since added again.
	sure = sure && (!u.Rival || !u.isFresh(at))
	switch {
	case asMeant || u.heals(at) && (!sure || u.Rival || u.records.spec.Mode == Overwrite):
		return grid.Cell{}, false
	case !sure:
		if allStand && slices.Contains(update.Values, at.Column) {
			u.doubt(at, olds...)
		}
		return grid.Cell{}, false
	case olds[0].Formula != "" && slices.Contains(update.Values, at.Column):
		u.doubt(at, olds[0]) // the move may have changed what it refers to
	}
	return reentered(olds[0], at.Row-u.rows.from[at.Row]), true
}

// reentered returns the cell to write so as to bring back an old one, some rows further down.
func reentered(old grid.Cell, rows int) grid.Cell {
	switch {
	case old.Formula != "":
		return grid.Cell{Formula: grid.Drag(old.Formula, rows), Format: old.Format}
	case old.Spilled:
		return grid.Cell{Format: old.Format}
	case old.Kind == grid.Error:
		old.Kind = grid.Text
	}
	old.Noted = false
	return old
}

func (u *undoer) isFresh(at grid.Address) bool {
	return u.rows.from[at.Row] == fresh || u.columns.from[at.Column] == fresh
}

// heals reports whether the next diff will put a cell right, whatever it holds.
func (u *undoer) heals(at grid.Address) bool {
	r, was := u.records, u.rows.from[at.Row]
	field := slices.Index(u.table.columns, u.columns.from[at.Column])
	switch {
	case field < 0 || at.Row <= u.header || r.spec.Mode.OnlyAdds() || u.Batch.Starts(grid.Head):
		return false
	case r.spec.Mode == Overwrite && was >= 0:
		return was > u.table.header && was < u.table.end
	case r.spec.Mode == Overwrite:
		return !slices.ContainsFunc(u.rows.candidates[at.Row], func(row int) bool { return row >= u.table.end })
	case was >= 0:
		return !r.fields[field].identity && r.owns(r.tabKey(u.Before.Row(was), u.table.columns))
	}
	columns := u.relocate(u.table).columns[:len(r.spec.Identifier)]
	return r.owns(r.tabKey(u.now.Row(at.Row), columns)) &&
		!slices.ContainsFunc(columns, func(column int) bool { return u.holes[grid.Address{Row: at.Row, Column: column}] })
}

// owns reports whether the sync decides what the synced cells of the record with this identifier hold.
func (r *Records) owns(key string) bool {
	record, known := r.index[key]
	return known && record != rejected || !known && key != "" && r.dropsLeavers()
}
