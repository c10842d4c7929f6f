package formula

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// follows returns a formula outside the tab's cells as it must stand and read after a move.
func (m move) follows(remote grid.Remote) grid.Remote {
	after, holder := remote, remote.Holder
	after.Text = m.each(remote.Text, remote.Home(), func(ref grid.Reference) (grid.Reference, bool) {
		return m.meant(m.widened(ref, grid.Unbounded))
	})
	if remote.Home() != m.title {
		return after
	}
	after.At.Row = m.below(remote.At.Row)
	if holder.Cells != (grid.Area{}) {
		cells, _ := m.meant(m.widened(holder.Cells.Reference(m.title), grid.Unbounded))
		after.Holder.Cells, after.At = cells.Area(), cells.Area().Corner()
	}
	// A condition is written for the first of its cells, and dragged over the others as a column's formula is.
	if records := m.sections.All(); holder.Kind == grid.ConditionalFormat && holder.Cells != (grid.Area{}) &&
		holder.Cells.Top <= records.Bottom && holder.Cells.Bottom > records.Top {
		after.Text = dragAcross(m.copied(remote.Formula, after.At.Row, m.inColumn), after.At.Column)
	}
	return after
}

// bends reports whether Sheets would leave a remote formula otherwise than it must read. Sheets is right about
// a holder's ranges in a delete, and may drop a conditional format, after which another has its number.
func (m move) bends(remote grid.Remote) bool {
	if remote.Holder.Kind == grid.ConditionalFormat && m.deleted != nil && m.dragged == nil {
		return false
	}
	meant := m.follows(remote).Text
	return meant != lostText &&
		(meant != m.each(remote.Text, remote.Home(), m.bySheets) || m.dragsAnEnd(remote.Text, remote.Home()))
}

// withWholeFormats returns those of some formulas that pass a test. A conditional format is written whole,
// so all of its ranges and conditions come if one does.
func withWholeFormats(all []grid.Remote, passes func(grid.Remote) bool) (chosen []grid.Remote) {
	var formats []grid.Remote
	isChosen := map[string]bool{}
	for _, remote := range all {
		switch hasPassed := passes(remote); {
		case remote.Holder.Kind == grid.ConditionalFormat:
			formats, isChosen[remote.Holder.ID] = append(formats, remote), hasPassed || isChosen[remote.Holder.ID]
		case hasPassed:
			chosen = append(chosen, remote)
		}
	}
	isLeft := func(part grid.Remote) bool { return !isChosen[part.Holder.ID] }
	return append(chosen, slices.DeleteFunc(formats, isLeft)...)
}

// chooseRemote returns the formulas outside the tab's cells that a move would bend, and that can be written.
func chooseRemote(t *table.Table, m move, room *int, outcome *Outcome) []grid.Remote {
	// The inserts come in earlier batches, and after the deletes a formula may happen to read right again.
	inserts := m
	inserts.deleted = nil
	return withWholeFormats(t.Remote, func(remote grid.Remote) bool {
		isLost := m.follows(remote).Text == lostText && !remote.Holder.Kind.OnlyShows()
		switch {
		case !isLost && !m.bends(remote) && (m.deleted == nil || !inserts.bends(remote)):
			return false
		case isLost || *room == 0 || remote.IsProtected || !canSpell(t.Tab.Properties, remote.Text):
			outcome.Stuck = append(outcome.Stuck, remote)
			return false
		}
		*room--
		return true
	})
}

// followRemote has a batch write the formulas outside the tab's cells that it bends.
// It returns them all as it leaves them.
func (f *follower) followRemote(before []grid.Remote) (after []grid.Remote) {
	for _, remote := range withWholeFormats(before, f.bends) {
		f.batch.Elsewhere = append(f.batch.Elsewhere, grid.Rewritten{Old: &remote, New: new(f.follows(remote))})
	}
	for _, remote := range before {
		if moved := f.follows(remote); moved.Text != lostText {
			after = append(after, moved)
		}
	}
	return after
}

// nameDropdowns names the dropdowns that a plan sets again, since that costs their colours.
func nameDropdowns(d *diff.Diff) {
	var places problem.Sample
	for _, remote := range d.Plan.Dependants.Remote {
		if remote.Holder.Kind == grid.RangeDropdown {
			places.Add(problem.Place(remote.Place()))
		}
	}
	d.Problems.AddFor(places, problem.DropdownRewritten)
}
