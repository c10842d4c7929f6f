package mapping

import (
	"cmp"

	"sheetsync/mapping/layout"
)

// landmarks are what a deleted row stood under, so that an undo can put it back there.
type landmarks struct {
	record  string // the key of the nearest record above that stays
	heading string // the words of the nearest heading or total between the two, if there is one
}

// noteLandmarks notes those of the rows that are deleted. It needs them down the tab.
func (p *planner) noteLandmarks() {
	if !p.records.spec.Mode.Keyed {
		return
	}
	p.diff.above = make(map[int]landmarks, len(p.deletes))
	for _, change := range p.deletes {
		p.diff.above[change.Row] = p.landmarksOf(change.Row)
	}
}

func (p *planner) landmarksOf(row int) (marks landmarks) {
	for row--; row > p.Header && !p.layout.Label(row).IsRecord(); row-- {
		if marks.heading == "" && p.layout.Label(row).Role != layout.Blank {
			marks.heading = p.wordsOf(row)
		}
	}
	if theirs, isDeleted := p.diff.above[row]; isDeleted {
		return landmarks{theirs.record, cmp.Or(marks.heading, theirs.heading)}
	}
	if row > p.Header {
		marks.record = identifier{parts: make([]field, p.parts())}.ofRow(p.tab.Row(row), p.Columns)
	}
	return marks
}

// placeUnder returns where a row belongs, given the rows of the records by key. Without its landmarks, that is last.
func (t *table) placeUnder(marks landmarks, rows map[string]int) int {
	above, isThere := rows[marks.record]
	usual := above + 1
	switch {
	case marks.record == "":
		above, usual = t.Header, t.layout.First
	case !isThere:
		return t.layout.End
	}
	for row := above + 1; marks.heading != "" && row < t.layout.Second && !t.layout.Label(row).IsRecord(); row++ {
		if t.layout.Label(row).Role != layout.Blank && t.wordsOf(row) == marks.heading {
			return t.startOfSection(row + 1)
		}
	}
	return usual
}

// startOfSection passes over blank rows, if a record follows them.
func (t *table) startOfSection(top int) int {
	row := top
	for row < t.layout.End && t.layout.Label(row).Role == layout.Blank {
		row++
	}
	if t.layout.Label(row).IsRecord() {
		return row
	}
	return top
}
