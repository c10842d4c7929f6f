package mapping

import (
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// Bounds are what a plan must keep within, apart from its sync's own limits.
type Bounds struct {
	Stamp   *grid.Address // a cell of this tab that the sync stamps
	Account string        // whom the tab's locks hold against
	Room    grid.Room
	IsNew   bool // the tab has yet to be made
	// HasBegun says that the run has written before, so that this plan is what is left of one that passed.
	HasBegun bool
}

// guard judges a plan before its first write. It knows nothing of how the plan is sent.
type guard func(*Diff, Bounds) error

// Guard returns the problem of the first guard that stops the plan, or nil.
func (d *Diff) Guard(bounds Bounds) error {
	spec := d.table.records.spec
	guards := []guard{guardClaim}
	if !bounds.HasBegun && !spec.Adopt {
		guards = append(guards, guardFirstRun)
	}
	switch {
	case spec.Force || spec.Part != "": // a part's figures have been judged with those of the others
	case bounds.HasBegun:
		guards = append(guards, guardDeletes)
	default:
		guards = append(guards, guardMistakes)
	}
	for _, guard := range append(guards, guardStamp, guardLocks, guardRoom) {
		if err := guard(d, bounds); err != nil {
			return err
		}
	}
	return nil
}

// Size is the largest that the tab's grid becomes under the plan.
func (d *Diff) Size() grid.Size {
	size := d.table.tab.Size
	size.Rows += d.Plan.Count(grid.Insert)
	for _, change := range d.Plan.Changes {
		size.Columns = max(size.Columns, grid.Reach(change.Values))
	}
	return size
}

func guardClaim(d *Diff, _ Bounds) error { return d.table.records.spec.CheckClaim(d.table.claim) }

func guardDeletes(d *Diff, _ Bounds) error {
	return d.table.records.spec.MaxDelete.Check(d.removed, d.live)
}

func guardStamp(d *Diff, bounds Bounds) error {
	at := bounds.Stamp
	if at == nil || at.Row < d.Place.Header {
		return nil
	}
	if at.Row > d.Place.Header || slices.Contains(d.Place.Columns, at.Column) {
		return problem.StampInTable(*at)
	}
	return nil
}

func guardLocks(d *Diff, bounds Bounds) error {
	tab := d.table.tab
	if len(tab.Protections) == 0 {
		return nil
	}
	isLocked := func(row, column int) bool { return tab.IsProtected(grid.Address{Row: row, Column: column}) }
	inserted := 0
	for _, change := range d.Plan.Changes {
		columns := slices.Concat(change.Values, change.Formats)
		above, below := change.Row, change.Row
		switch change.Op {
		case grid.Insert: // a new row is protected if it opens up inside a protected range
			below -= inserted
			above = max(0, below-1)
			inserted++
		case grid.Delete:
			columns = grid.Span(0, d.table.tab.Size.Columns)
		default:
		}
		for _, column := range columns {
			if isLocked(above, column) && isLocked(below, column) {
				return problem.Protected(grid.Address{Row: change.Row, Column: column}, bounds.Account)
			}
		}
	}
	return nil
}

func guardRoom(d *Diff, bounds Bounds) error {
	size := d.Size()
	grows := bounds.IsNew || size != d.table.tab.Size
	if grows && size.Cells() > bounds.Room.Cells() {
		return d.Overflow(bounds.Room)
	}
	return nil
}

// Overflow is the problem of a plan that does not fit.
func (d *Diff) Overflow(room grid.Room) error {
	return problem.NoRoom(d.Size(), room, max(d.table.width(), d.table.tab.Width()))
}
