package formula

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// A spare row is a blank one that stands in for a section's records while there are none.

// keepEmptiedSections leaves one blank row of a section whose records all go or move, if a formula holds on to it.
// A range that loses all of its rows is lost for good, and so is the formula of the first position.
func keepEmptiedSections(d *diff.Diff) {
	t := d.Table
	rows := wholeMove(d)
	holdsFirst := len(rows.sections) == 1 && hasFirstFormula(t)
	for _, section := range slices.Backward(rows.sections) {
		needsSpare := func(m move) bool {
			isEmptied := section.Top < section.Bottom && m.above(section.Top) == m.below(section.Bottom)
			return isEmptied && (holdsFirst || savesARange(t, m, section.Bottom))
		}
		if needsSpare(rows) || d.Drags != nil && needsSpare(rows.withDrags(d.Drags)) { // the drags come later
			d.InsertSpare(section.Bottom)
		}
	}
}

// savesARange reports whether one more row would save a range that a move loses.
func savesARange(t *table.Table, m move, row int) bool {
	with := m
	with.inserted = slices.Sorted(slices.Values(append([]int{row}, m.inserted...)))
	isSaved := func(formula, home string) bool {
		return m.each(formula, home, m.meant) == lostText && with.each(formula, home, with.meant) != lostText
	}
	return slices.ContainsFunc(t.Formulas().Others, func(f grid.Formula) bool { return isSaved(f.Text, m.title) }) ||
		slices.ContainsFunc(t.Remote, func(f grid.Remote) bool { return isSaved(f.Text, f.Home()) })
}

// dropSpareRow deletes the blank row that an earlier run has left, once there are records again.
func dropSpareRow(d *diff.Diff) {
	t, row := d.Table, d.Table.Layout.First
	isSpare := t.Tab.Claim != nil && t.Tab.Claim.HasSpareRow && t.Layout.Label(row).IsVacant()
	if isSpare && d.Deleted == nil && slices.Contains(wholeMove(d).inserted, row) && !t.IsTypedIn(row) {
		d.DeleteSpare(row)
	}
}

// leavesSpareRow reports whether a plan leaves the table with no record, and with a blank row of ours in their place.
func leavesSpareRow(d *diff.Diff) bool {
	t := d.Table
	hasOne := t.Tab.Claim != nil && t.Tab.Claim.HasSpareRow ||
		slices.ContainsFunc(d.Plan.Changes, func(change grid.Change) bool { return change.IsSpare })
	return hasOne && recordsAfter(d) == 0 && !t.HasHeadings()
}
