package formula

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/sink/grid"
)

// To a range, a row that is dragged is as one that is deleted and inserted elsewhere. Nobody has verified that for
// the rows at a range's ends, so such a range is always written again.

// FollowDrags has a plan that changes no row drag the rows that are to move, and gives it their dependants.
// Any other plan leaves the drags to the next round.
func FollowDrags(d *diff.Diff, outcome *Outcome) {
	if d.Drags == nil {
		return
	}
	if d.IsFinal = false; len(d.Plan.Changes) > 0 {
		return
	}
	t := d.Table
	d.Plan.Order = grid.Dragging(d.Drags[:min(len(d.Drags), maxDragged)])
	d.Plan.Dependants = grid.Dependants{Sections: sectionsFor(d)}
	outcome.Stuck = choose(&d.Plan, t, moveOf(d.Plan, t.Tab.Title)).Stuck
}

// maxDragged is how many rows one batch drags, with a request for each.
const maxDragged = 5000

// withDrags returns a move that also takes some rows out of their places, and makes room for them in others.
func (m move) withDrags(drags []grid.RowDrag) move {
	m.inserted, m.deleted = slices.Clone(m.inserted), slices.Clone(m.deleted)
	for _, drag := range drags {
		m.inserted, m.deleted = append(m.inserted, drag.Above), append(m.deleted, drag.Row)
	}
	slices.Sort(m.inserted)
	slices.Sort(m.deleted)
	return m
}

func (m move) isDragged(row int) bool {
	_, isTakenOut := slices.BinarySearch(m.deleted, row)
	return m.dragged != nil && isTakenOut
}

// dragsAnEnd reports whether a formula has a range from whose end a row is dragged, or to whose end.
func (m move) dragsAnEnd(formula, home string) bool {
	isJoined := func(row int) bool {
		_, isJoined := slices.BinarySearch(m.inserted, row)
		return isJoined
	}
	return m.dragged != nil && slices.ContainsFunc(grid.References(formula), func(ref grid.Reference) bool {
		from, to := ref.From.Row, ref.To.Row
		return ref.Reaches(m.title, home) && from != to &&
			(m.isDragged(from) || m.isDragged(to) || isJoined(from) || isJoined(to+1))
	})
}
