package sink

import (
	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// surelyFits is the lowest cell limit that Google is known to apply. Past it, Google itself is asked.
const surelyFits = 10_000_000

// Room returns what the other tabs leave for t, which may be nil for a new tab.
func (b *Book) Room(t *Tab) grid.Room {
	room := grid.Room{Limit: b.session.client.CellLimit}
	for _, other := range b.Tabs {
		if other != t && other.IsGrid {
			room.Taken += other.Size.Cells()
		}
	}
	return room
}

// Reserve has the next batch prove that the tab can grow to a size,
// so that Google refuses at the start what it would refuse halfway.
func (t *Tab) Reserve(size grid.Size) {
	if t.book.Room(t).Taken+size.Cells() > surelyFits {
		t.reserved = size.Rows - t.Size.Rows
	}
}

// locksOf returns the protections that hold against the account.
func locksOf(protections []*sheets.ProtectedRange) []grid.Lock {
	var locks []grid.Lock
	for _, protection := range protections {
		if protection.WarningOnly || protection.RequestingUserCanEdit || protection.Range == nil {
			continue
		}
		lock := grid.Lock{Area: areaOf(protection.Range)}
		for _, exception := range protection.UnprotectedRanges {
			lock.Except = append(lock.Except, areaOf(exception))
		}
		locks = append(locks, lock)
	}
	return locks
}

func areaOf(r *sheets.GridRange) grid.Area {
	end := func(index int64) int {
		if index == 0 {
			return grid.End
		}
		return int(index)
	}
	return grid.Area{
		Top: int(r.StartRowIndex), Bottom: end(r.EndRowIndex),
		Left: int(r.StartColumnIndex), Right: end(r.EndColumnIndex),
	}
}

func mergesOf(ranges []*sheets.GridRange, size grid.Size) grid.Merges {
	areas := make([]grid.Area, len(ranges))
	for i, r := range ranges {
		areas[i] = areaOf(r)
		areas[i].Bottom = min(areas[i].Bottom, size.Rows)
		areas[i].Right = min(areas[i].Right, size.Columns)
	}
	return grid.NewMerges(areas...)
}
