package repair

import (
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Sort is an order that has applied, and whose check then failed. If someone moved rows before it,
// it may have taken in the header or a total. Its reverse, on the same addresses, takes it back exactly.
type Sort struct {
	Before *grid.Snapshot
	Roles  table.RowRoles // of Before
	Order  grid.Order
}

// Repair returns the order to send, or nil if the tab is better as it is.
// It reports whether the records then stand among their surroundings as they did.
func (s Sort) Repair(now *grid.Snapshot) (back *grid.Order, isMended bool) {
	reverse := s.Order.Reverse()
	misplaced, gaps := s.disorder(now)
	if reverse.Rows().Bottom > now.Size.Rows {
		return nil, misplaced == 0
	}
	if m, g := s.disorder(now.After(grid.Plan{Order: &reverse})); m < misplaced || m == misplaced && g < gaps {
		return &reverse, m == 0
	}
	return nil, misplaced == 0
}

// disorder counts the rows that stand on the wrong side of a neighbour, and the blank or new ones between two records.
func (s Sort) disorder(tab *grid.Snapshot) (misplaced, gaps int) {
	columns := grid.Span(0, s.Before.Size.Columns)
	// Each row that is no record has a level of its own, and the records between two such rows share one.
	levels, level := map[uint64]int{}, 0
	for row, cells := range s.Before.Rows {
		switch {
		case cells.Width() == 0:
		case s.Roles.Role(row) >= table.Kept:
			levels[cells.Hash(columns)] = level
		default:
			levels[cells.Hash(columns)] = level + 1
			level += 2
		}
	}
	last, isAfterGap := -1, false
	for _, cells := range tab.Rows {
		level, isKnown := levels[cells.Hash(columns)]
		switch {
		case !isKnown:
			isAfterGap = true
			continue
		case level < last:
			misplaced++
		case level == last && isAfterGap:
			gaps++
		}
		last, isAfterGap = level, false
	}
	return misplaced, gaps
}
