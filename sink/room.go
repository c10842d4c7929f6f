package sink

import (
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
