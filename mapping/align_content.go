package mapping

import (
	"slices"

	"sheetsync/sink/grid"
)

// hash hashes a line over the lines across it that are matched, leaving out holes.
func (a *alignment) hash(own, across *axis, line int, earlier bool) (hash uint64, blank bool) {
	blank = true
	for now, before := range across.from {
		var cell grid.Cell
		switch {
		case before < 0:
			continue
		case earlier:
			cell = a.before.at(own.address(line, before))
		case !a.holes[own.address(line, now)]:
			cell = a.now.at(own.address(line, now))
		}
		hash, blank = cell.Mix(hash), blank && (cell.IsBlank() || cell.Spilled)
	}
	return hash, blank
}

// lost returns the lines that held something and have not been found.
func (a *alignment) lost(own, across *axis) []int {
	var lines []int
	for line, now := range own.to {
		if now == absent {
			if _, blank := a.hash(own, across, line, true); !blank {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// matchWhole matches the lines without holes that are as they were, those that kept their place first.
func (a *alignment) matchWhole(own, across *axis, offset int) {
	prints, alike := map[int]uint64{}, map[uint64][]int{}
	for _, line := range a.lost(own, across) {
		prints[line], _ = a.hash(own, across, line, true)
		alike[prints[line]] = append(alike[prints[line]], line)
	}
	for _, inPlace := range []bool{true, false} {
		for line, from := range own.from {
			if from != fresh || own.holed[line] {
				continue
			}
			hash, _ := a.hash(own, across, line, false)
			for len(alike[hash]) > 0 && !own.isFree(alike[hash][0]) {
				alike[hash] = alike[hash][1:]
			}
			switch was, known := prints[line-offset]; {
			case inPlace && known && was == hash:
				own.match(line, line-offset)
			case !inPlace && len(alike[hash]) > 0:
				own.match(line, alike[hash][0])
			}
		}
	}
}

// matchInPlace matches the rows with holes by their place, if no row under the header has moved.
func (a *alignment) matchInPlace(offset int) {
	if a.rows.hasMoved(a.header, offset) {
		return
	}
	var rows []int
	for row := range a.rows.holed {
		if row <= a.header || a.rows.from[row] != fresh {
			continue
		}
		if !a.rows.isFree(row-offset) || !a.fits(&a.rows, &a.columns, row, row-offset) {
			return
		}
		rows = append(rows, row)
	}
	for _, row := range rows {
		a.rows.match(row, row-offset)
	}
}

// fits reports whether a line, holes aside, is what an earlier line was.
func (a *alignment) fits(own, across *axis, line, was int) bool {
	for now, before := range across.from {
		if at := own.address(line, now); before >= 0 && !a.holes[at] && !a.before.at(own.address(was, before)).Resembles(a.now.at(at)) {
			return false
		}
	}
	return true
}

// matchHoled matches each remaining line with holes to the lost lines that it fits.
// It is sure only if they agree on what stood in the holes, and there are enough of them to go round.
func (a *alignment) matchHoled(own, across *axis) {
	const mostComparisons = 4 << 20
	var lines []int
	for line, from := range own.from {
		if from == fresh && own.holed[line] {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return
	}
	lost, suitors := a.lost(own, across), map[int]int{}
	for _, line := range lines {
		if len(lines)*len(lost) > mostComparisons {
			own.from[line] = unsure
			continue
		}
		for _, was := range lost {
			if a.fits(own, across, line, was) {
				own.candidates[line] = append(own.candidates[line], was)
				suitors[was]++
			}
		}
	}
	for _, line := range lines {
		candidates := own.candidates[line]
		if candidates == nil {
			continue
		}
		own.from[line] = unsure
		free := slices.IndexFunc(candidates, own.isFree)
		if free >= 0 && !slices.ContainsFunc(candidates, func(was int) bool {
			return suitors[was] > len(candidates) || !a.alike(own, across, was, candidates[0])
		}) {
			own.match(line, candidates[free])
		}
	}
	// A line with content that fits nothing is new, unless it can be a lost line that someone edited.
	if slices.ContainsFunc(lost, own.isFree) {
		for _, line := range lines {
			if _, blank := a.hash(own, across, line, false); own.from[line] == fresh && !blank {
				own.from[line] = unsure
			}
		}
	}
}

func (a *alignment) alike(own, across *axis, one, other int) bool {
	first, _ := a.hash(own, across, one, true)
	second, _ := a.hash(own, across, other, true)
	return first == second
}
