package mapping

import (
	"fmt"
	"slices"

	"sheetsync/internal/phrase"
	"sheetsync/sink/grid"
)

// Mishap is a batch that applied, and whose check then failed: someone
// moved rows or columns, either before the write or after it.
type Mishap struct {
	Before *grid.Snapshot // the tab as our earlier batches left it
	Batch  grid.Plan
	Now    *grid.Snapshot
	Rival  bool // another batch has applied since, and may have mended or moved things
}

// Repair is the plan that takes back what a batch wrote in the wrong places.
type Repair struct {
	Draft
	Problems []string // what the plan mends
	Doubt    string   // what it cannot, for a person to check
}

// undoer makes one Repair.
type undoer struct {
	Draft
	Mishap
	*alignment
	changes  []grid.Change
	problems []string
	doubts   phrase.Sample
	doubted  map[grid.Address]bool
}

// Undo works out what a batch of this draft damaged. It goes by address, not by value, since a write can
// hit a header, an identifier or a note; and it guesses nothing: what is not certain is a doubt.
func (d Draft) Undo(mishap Mishap) Repair {
	u := undoer{Draft: d, Mishap: mishap, doubted: map[grid.Address]bool{}}
	u.table.end = d.records.findEnd(mishap.Before, d.table)
	if mishap.Batch.Starts(grid.Delete) {
		u.putBack()
	} else {
		u.takeBack()
	}
	repair := Repair{Draft: Draft{records: d.records, table: u.relocate(u.table)}, Problems: u.problems}
	// These rows may have no identifier, so all of their cells tell them apart.
	repair.Plan = grid.Plan{Changes: u.changes, Header: repair.table.header, Keys: grid.Span(0, len(u.columns.from))}
	if u.doubts.Count > 0 {
		repair.Doubt = fmt.Sprintf("the tab was changed during a write, and not all of it could be put right; please check %s "+
			"(the tab's version history has the rest)", u.doubts)
	}
	return repair
}

// Unapplied says what a person must do if the repair could not be sent.
func (r Repair) Unapplied() string {
	var left phrase.Sample
	for _, change := range r.Plan.Changes {
		switch change.Op {
		case grid.Insert:
			left.Add("a deleted row (%s)", spellRow(change.New))
		case grid.Delete:
			left.Add("row %d (added in the wrong place)", change.Row+1)
		default:
			for _, column := range change.Values {
				left.Add("%s (was %s)", grid.Address{Row: change.Row, Column: column}, phrase.Quote(change.New.At(column).Entered()))
			}
		}
	}
	if left.Count == 0 {
		return ""
	}
	return fmt.Sprintf("a misplaced write could not be undone; please put right %s", left)
}

// takeBack undoes a batch of updates and inserts. Say that we wrote "new" in B2, for record 1, just after a sort:
//
//	before       now           B2 still holds what we sent, so it is a hole. By its
//	id  v        id  v         identifier, row 2 was row 3, so the hole gets "b" back.
//	1   a        2   new       The next diff then finds record 1 in row 3.
//	2   b        1   a
func (u *undoer) takeBack() {
	split := len(u.Batch.Changes) - u.Batch.Count(grid.Insert)
	updates, inserts := u.Batch.Changes[:split], u.Batch.Changes[split:]

	rest := u.Now.Clone()
	insertsStand := u.stand(inserts)
	if insertsStand {
		rest.Revert(grid.Plan{Changes: inserts})
	}
	holes, allStand := u.holesOf(updates)
	allStand = allStand && (insertsStand || len(inserts) == 0)
	if !allStand && !u.Rival {
		holes = nil // the tab moved after the write, so the addresses mean nothing
	}
	if u.landed(updates, allStand) {
		updates, holes = nil, nil
	}

	u.alignment = u.align(u.Before, rest, holes)
	u.fill(updates, allStand)
	rest.Apply(grid.Plan{Changes: u.changes})
	if insertsStand {
		u.takeOut(inserts)
	} else {
		u.lookFor(inserts)
	}
	if len(updates) > 0 {
		u.audit(updates, rest, !allStand || u.Rival)
	}
}

// doubt names a cell for a person to check, with what may have stood there.
func (u *undoer) doubt(at grid.Address, olds ...grid.Cell) {
	if u.doubted[at] {
		return
	}
	u.doubted[at] = true
	var values []string
	for _, old := range olds {
		if !slices.Contains(values, old.Entered()) {
			values = append(values, old.Entered())
		}
	}
	switch len(values) {
	case 0:
		u.doubts.Add("%s (its old value is not known)", at)
	case 1:
		u.doubts.Add("%s (was %s)", at, phrase.Names(values))
	default:
		u.doubts.Add("%s (was one of %s)", at, phrase.Names(values))
	}
}
