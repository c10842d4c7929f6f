package sink

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/api/sheets/v4"

	"sheetsync/internal/phrase"
	"sheetsync/sink/grid"
)

// surelyFits is the lowest cell limit that Google is known to apply. Past it, Google itself is asked.
const surelyFits = 10_000_000

// Room returns how many cells the other tabs leave for t, which may be nil for a new tab.
func (b *Book) Room(t *Tab) int {
	room := b.session.client.CellLimit
	for _, other := range b.Tabs {
		if other != t && other.IsGrid {
			room -= other.Size.Cells()
		}
	}
	return room
}

// Overflow describes a tab of a size that does not fit the room.
func (b *Book) Overflow(size grid.Size, room int) string {
	limit := b.session.client.CellLimit
	text := fmt.Sprintf("%s × %s = %s", phrase.Count(size.Rows, "row"), phrase.Count(size.Columns, "column"), phrase.Count(size.Cells(), "cell"))
	if room < limit {
		text += fmt.Sprintf(", the other tabs take %s", phrase.Number(limit-room))
	}
	return text + ", and a spreadsheet holds " + phrase.Number(limit)
}

// Admit refuses a plan, before its first write, that would not fit or would meet a protected cell.
func (t *Tab) Admit(plan grid.Plan, content *grid.Snapshot) error {
	if err := t.checkLocks(plan); err != nil {
		return err
	}
	used := 0
	for _, change := range plan.Changes {
		used = max(used, grid.Reach(change.Values))
	}
	inserts, room := plan.Count(grid.Insert), t.book.Room(t)
	size := grid.Size{Rows: t.Size.Rows + inserts, Columns: max(t.Size.Columns, used)}
	if size.Cells() <= room || size == t.Size && !t.Missing {
		if t.book.session.client.CellLimit-room+size.Cells() > surelyFits {
			t.probe = inserts
		}
		return nil
	}
	advice := "sync fewer rows or fields, or use a spreadsheet of its own"
	used = max(used, content.Width())
	if used < size.Columns && size.Rows*used <= room {
		advice = fmt.Sprintf("delete the tab's blank columns %s to %s, and it will fit", grid.ColumnName(used), grid.ColumnName(size.Columns-1))
	}
	return errors.New("the tab would not fit, so nothing was written: " + t.book.Overflow(size, room) + "; " + advice)
}

func (t *Tab) checkLocks(plan grid.Plan) error {
	if len(t.locks) == 0 {
		return nil
	}
	inserted := 0
	for _, change := range plan.Changes {
		columns, rows := slices.Concat(change.Values, change.Formats), []int{change.Row}
		switch change.Op {
		case grid.Insert: // a new row is protected if it opens up inside a protected range
			rows = []int{max(0, change.Row-inserted-1), change.Row - inserted}
			inserted++
		case grid.Delete:
			columns = grid.Span(0, t.Size.Columns)
		default:
		}
		for _, column := range columns {
			if !slices.ContainsFunc(rows, func(row int) bool { return !t.isLocked(grid.Address{Row: row, Column: column}) }) {
				return fmt.Errorf("%s is in a protected range, so nothing was written; %s",
					grid.Address{Row: change.Row, Column: column}, unprotect(t.book.session.client.Credentials.account()))
			}
		}
	}
	return nil
}

func (t *Tab) isLocked(at grid.Address) bool {
	covers := func(r *sheets.GridRange) bool {
		end := func(index int64) int {
			if index == 0 {
				return grid.End
			}
			return int(index)
		}
		return r != nil && grid.Area{
			Top: int(r.StartRowIndex), Bottom: end(r.EndRowIndex), Left: int(r.StartColumnIndex), Right: end(r.EndColumnIndex),
		}.Contains(at)
	}
	return slices.ContainsFunc(t.locks, func(lock *sheets.ProtectedRange) bool {
		return covers(lock.Range) && !slices.ContainsFunc(lock.UnprotectedRanges, covers)
	})
}
