package mapping

import (
	"math"
	"time"

	"sheetsync/mapping/layout"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// StampOver returns the cell that shows a moment, without a format if the old cell has one of its own. It reports
// false unless that is blank or an earlier stamp: an inserted row or column can bring anything to the stamp's address.
func StampOver(old grid.Cell, now time.Time) (_ grid.Cell, mayWrite bool) {
	const year = 366
	stamp := timeCell(value.OfTime(value.Instant, now))
	isMoment := old.Kind == grid.Number && (old.Format.IsTemporal() || math.Abs(old.Number-stamp.Number) < year)
	if old.Format != (grid.Format{}) {
		stamp.Format = grid.Format{}
	}
	return stamp, !old.IsComputed() && (layout.IsEmpty(old) || isMoment)
}
