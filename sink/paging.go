package sink

import (
	"math"

	"sheetsync/sink/grid"
)

// MaxAreas is how many areas one request names.
const MaxAreas = 1000

// pageSize is how many cells of a grid one request may ask for. It shrinks when Google struggles, and grows back.
type pageSize int

const (
	unlimited    pageSize = math.MaxInt32
	smallestPage pageSize = 5000
)

func (p *pageSize) shrink(failed int) { *p = max(smallestPage, min(*p, pageSize(failed))/2) }

func (p *pageSize) grow() { *p += min(*p/8, unlimited-*p) }

// cellsIn counts the cells of some areas that lie in a grid.
func cellsIn(areas []grid.Area, size grid.Size) (cells int) {
	for _, area := range areas {
		cells += area.Within(size).Cells()
	}
	return cells
}

// cutPage returns as much of some areas as makes one page, which is at least a row, and the rest.
func cutPage(areas []grid.Area, size grid.Size, cells int) (page, rest []grid.Area) {
	for i, area := range areas {
		within := area.Within(size)
		if i == MaxAreas {
			return areas[:i], areas[i:]
		}
		if within.Cells() <= cells || i == 0 && within.Rows == 1 {
			cells = max(0, cells-within.Cells())
			continue
		}
		upper, lower := area, area
		upper.Bottom = area.Top + max(1, cells/within.Columns)
		lower.Top = upper.Bottom
		if i > 0 && cells < within.Columns || within.Rows == 1 {
			return areas[:i], areas[i:]
		}
		return append(areas[:i:i], upper), append([]grid.Area{lower}, areas[i+1:]...)
	}
	return areas, nil
}
