// Package repair plans how to take back a write that landed in the wrong place. It does no I/O.
//
// Say that a run reads the tab on the left, and sends "new" to B2, for record 1. Someone sorts first:
//
//	   before         now            repaired
//	   A   B          A   B          A   B
//	1  id  v          id  v          id  v
//	2  1   a          2   new        2   b
//	3  2   b          1   a          1   a
//
// B2 still holds what we sent, so it is a hole: a cell that is no evidence of what its row is. Lining
// up the rest of the two tabs shows that row 2 was row 3, so the hole gets "b" back. The next diff
// then finds record 1 in row 3, and writes it there.
//
// A repair goes by address and not by value, since a write can hit a header, an identifier or a note.
// It guesses nothing: what is not certain is a doubt, which it names for a person to check.
//
// Plan takes a Write and returns a Repair. A line, in this package, is a row or a column.
package repair

import (
	"maps"
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Write is a batch that applied, and whose check then failed: someone
// moved rows or columns, either before the write or after it.
type Write struct {
	Before *grid.Snapshot // the tab as our earlier batches left it
	Roles  table.RowRoles // of Before
	Batch  grid.Plan
	Now    *grid.Snapshot
	Rival  bool // another batch has applied since, and may have mended or moved things
}

// Repair is the plan that takes back what a batch wrote in the wrong places.
// Its problems name cells by where they stand once it has applied.
type Repair struct {
	Plan     grid.Plan
	Place    table.Place  // of the table now
	Hit      map[int]bool // the rows that the batch has written in, and that the tab had before
	Mends    problem.List // what the plan's first batch puts right
	TakenOut problem.List // what its deletes do
	Doubts   problem.List // what it cannot, for a person to check

	Elsewhere []grid.Rewritten // formulas in other tabs, which are to be written before the plan
}

// race is a write, and how the tab now lines up with the tab before it. It answers questions, and decides nothing.
type race struct {
	Write
	*alignment
	updates   []grid.Change    // those of the batch that may have gone astray, down the tab
	inserted  []grid.Insertion // the batch's new rows, if they stand where they were written
	stretched map[grid.Address]bool
	replaced  map[grid.Address]string // the formulas that the stretches were for, as they stood before
}

// repairer makes the changes of one Repair.
type repairer struct {
	race
	changes []grid.Change
	kept    grid.Plan // the inserts that stand right, and were left out of the lining up
	doubts  *doubts

	elsewhere []grid.Rewritten

	mends, takenOut problem.List
}

func (r *repairer) auditor() auditor { return auditor{r.race, r.doubts} }

// Plan works out what a write damaged.
func Plan(write Write) Repair {
	r := repairer{race: race{Write: write, stretched: map[grid.Address]bool{}}, doubts: newDoubts()}
	r.replaced = map[grid.Address]string{}
	for _, formula := range write.Batch.Replaced {
		r.replaced[formula.At] = formula.Text
	}
	switch {
	case write.Batch.Order != nil:
		r.doubtDrags()
	case write.Batch.Starts(grid.Delete):
		r.repairDeletes()
	default:
		r.repairWrites()
	}
	repair := Repair{Place: r.place(), Hit: r.hitRows(), Elsewhere: r.elsewhere, Mends: r.mends, TakenOut: r.takenOut}
	// These rows may have no identifier, so all of their cells tell them apart.
	repair.Plan = grid.Plan{Changes: r.changes, Header: r.header, Keys: grid.Span(0, len(r.columns.from))}
	repair.Plan.Linked = grid.LinkedIn(r.changes)
	repair.Doubts.AddFor(r.doubts.Sample, problem.RepairInDoubt)
	if order := write.Batch.Order; order != nil {
		repair.Doubts.Add(problem.MoveAstray(order.Rows()))
	}
	if native, isAstray := r.strayTable(); isAstray {
		repair.Doubts.Add(problem.TableAstray(native))
	}
	repair.Mends.Shift(r.kept.Shift())
	repair.Doubts.Shift(r.kept.Shift())
	return repair
}

// strayTable returns a native Table that the batch gave a range which no longer was its own.
func (r *race) strayTable() (_ grid.NativeTable, isAstray bool) {
	if _, wasResized := r.Batch.TableAfter(); !wasResized {
		return grid.NativeTable{}, false
	}
	was, now := r.Batch.Table, r.Now.Table(r.Batch.Table.ID)
	isInPlace := now.Top == r.header && now.Left < len(r.columns.from) && r.columns.from[now.Left] == was.Left
	return now, now.ID != "" && !isInPlace
}

// Steps returns the plan in the order of sending. Its metadata goes with its deletes, since an append that is rewound
// while its rows still stand would add them twice.
func (r Repair) Steps() []grid.Plan {
	first := slices.IndexFunc(r.Plan.Changes, func(change grid.Change) bool { return change.Op == grid.Delete })
	if first <= 0 {
		return []grid.Plan{r.Plan}
	}
	mends, deletes := r.Plan, r.Plan
	mends.Changes, mends.Metadata = r.Plan.Changes[:first], nil
	deletes.Changes = r.Plan.Changes[first:]
	return []grid.Plan{mends, deletes}
}

// IfUnsent says what a person must do if the repair cannot be sent.
func (r Repair) IfUnsent() (problems problem.List) {
	var left problem.Sample
	for _, change := range r.Plan.Changes {
		switch change.Op {
		case grid.Insert:
			left.Add(problem.DeletedRow(change.New))
		case grid.Stretch:
		case grid.Delete:
			left.Add(problem.Misplaced(change.Row))
		default:
			for _, column := range change.Values {
				left.Add(problem.Cell(address(change.Row, column)).Was(change.New.At(column)))
			}
		}
	}
	problems.AddFor(left, problem.RepairNotSent)
	return problems
}

// repairWrites takes back a batch of updates, inserts and stretches.
func (r *repairer) repairWrites() {
	updates, inserts := r.Batch.Only(grid.Head, grid.Update, grid.Clear), r.Batch.Only(grid.Insert)

	// New rows that stand where they were written are left out of the lining up.
	rest := r.Now.Clone()
	insertsStand := r.insertsStand(inserts)
	var stretches []grid.Change
	if insertsStand {
		rest.Revert(grid.Plan{Changes: inserts})
		r.inserted = r.Batch.Insertions(r.Now.Title)
		stretches = r.Batch.Only(grid.Stretch)
	}
	r.updates = r.withStretches(updates, stretches)
	holes, updatesStand := findHoles(rest, r.updates)
	allStand := updatesStand && insertsStand
	if r.allLanded(updates, allStand) {
		r.updates = r.withStretches(nil, stretches)
		holes, _ = findHoles(rest, r.updates)
	}
	if !allStand && !r.Rival {
		holes = nil // the tab moved after the write, so the addresses mean nothing
	}
	if r.Rival && rest.Size.Rows < r.Before.Size.Rows {
		// A rival's deletes have brought blank rows to where cells were emptied.
		maps.DeleteFunc(holes, func(at grid.Address, _ bool) bool { return at.Row >= len(rest.Rows) })
	}

	r.alignment = align(r.Roles, r.Before, rest, holes)
	fills := r.fillHoles(allStand)
	rest.Apply(grid.Plan{Changes: fills})
	for _, fill := range fills {
		r.changes = append(r.changes, r.amongInserts(fill))
	}
	switch {
	case len(inserts) == 0:
	case insertsStand:
		r.followElsewhere()
		r.takeOutIfMisplaced(inserts)
	default:
		r.auditor().traceInserts(inserts)
	}
	if r.Batch.Dependants.Added != nil && !r.totalsFollowed() {
		r.auditor().doubtTotals() // no later plan gives a pivot's new column its totals
	}
	if len(r.updates) > 0 {
		r.auditor().audit(rest, !allStand || r.Rival)
	}
	r.auditor().auditStretches(rest)
}

func address(row, column int) grid.Address { return grid.Address{Row: row, Column: column} }
