package repair

import (
	"slices"

	"sheetsync/sink/grid"
)

// What a line of the tab can be, other than a line that it had before.
const (
	fresh  = -1 // it is new, and was blank
	unsure = -2
)

// absent is where a line stands that has not been found.
const absent = -1

// axis is the alignment of the rows, or of the columns.
type axis struct {
	from       []int         // for each line now, the line that it was, or fresh, or unsure
	to         []int         // for each line before, the line that it is now, or absent
	holed      map[int]bool  // the lines that have holes
	candidates map[int][]int // for each unsure line, the lines that it may have been
	address    func(line, across int) grid.Address
}

func newAxis(lines int, holed map[int]bool, address func(line, across int) grid.Address) axis {
	for line := range holed {
		lines = max(lines, line+1)
	}
	return axis{
		from:       slices.Repeat([]int{fresh}, lines),
		to:         slices.Repeat([]int{absent}, lines),
		holed:      holed,
		candidates: map[int][]int{},
		address:    address,
	}
}

func (x *axis) match(now, before int) { x.from[now], x.to[before] = before, now }

// was is from, for a line that may lie outside the content.
func (x *axis) was(line int) int {
	if line < 0 || line >= len(x.from) {
		return fresh
	}
	return x.from[line]
}

// mayHaveBeen returns the one line that a line was, or the candidates if that is unsure.
func (x *axis) mayHaveBeen(line int) []int {
	if x.from[line] == unsure {
		return x.candidates[line]
	}
	return []int{x.from[line]}
}

func (x *axis) isFree(before int) bool {
	return before >= 0 && before < len(x.to) && x.to[before] == absent
}

// hasMoved reports whether any matched line from first on has shifted by other than offset.
func (x *axis) hasMoved(first, offset int) bool {
	for line := max(0, first); line < len(x.from); line++ {
		if x.from[line] >= 0 && line-x.from[line] != offset {
			return true
		}
	}
	return false
}
