package reconcile

import (
	"context"
	"errors"
	"maps"
	"slices"

	"sheetsync/mapping/inputs"
	"sheetsync/mapping/plan"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/repair"
	"sheetsync/mapping/table"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// maxUnchecked bounds repairing a repair: on a tab that moves under every write, each repair does new harm.
const maxUnchecked = 3

// uncheckedWrite is a batch that applied and failed its check. It is kept until its repair has applied.
type uncheckedWrite struct {
	before   *grid.Snapshot
	table    *table.Table // as the latest plan before it had that
	place    table.Place
	batch    grid.Plan
	sequence int // of its marker

	isExamined bool
	unsent     problem.List // what its last repair would have put right
}

// mayHaveHit reports whether a batch that failed its check can have done any harm to a tab.
func mayHaveHit(batch grid.Plan, tab *grid.Snapshot) bool {
	return batch.Order != nil || len(batch.Changes) > 0 && (!batch.Starts(grid.Head) || tab.Width() > 0)
}

func insertsOnlySpares(batch grid.Plan) bool {
	rows := batch.Only(grid.Head, grid.Update, grid.Clear, grid.Insert, grid.Delete)
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(change grid.Change) bool {
		return change.Op != grid.Insert || !change.IsSpare
	})
}

// problems says what a person must know, if the run ends with this write unrepaired.
func (w *uncheckedWrite) problems() problem.List {
	switch {
	case len(w.batch.Changes) == 0:
		return nil
	case w.isExamined:
		return w.unsent
	default:
		return problem.List{problem.WriteUnchecked(w.batch.Rows())}
	}
}

// dropTakenOut drops the inserts that a batch of the repair has taken out.
// The same rows may come to stand there again, as a rival's.
func (w *uncheckedWrite) dropTakenOut(repairBatch grid.Plan) {
	if repairBatch.Starts(grid.Delete) {
		changes := w.batch.Only(grid.Update, grid.Clear, grid.Insert)
		w.batch.Changes = changes[:len(changes)-len(repairBatch.Changes)]
	}
}

// repair takes back the unchecked writes, the latest first, since that one may be the repair of the one before.
func (r *reconciler) repair(ctx, grace context.Context, s *sender) error {
	hit := map[int]bool{} // the rows that any of them has written in
	for len(r.unchecked) > 0 {
		last := len(r.unchecked) - 1
		if err := r.repairOne(ctx, grace, s, r.unchecked[last], hit); err != nil {
			return err
		}
		r.unchecked = r.unchecked[:last]
	}
	return nil
}

func (r *reconciler) repairOne(ctx, grace context.Context, s *sender, write *uncheckedWrite, hit map[int]bool) error {
	if insertsOnlySpares(write.batch) && s.tab.WrittenSince(write.sequence) {
		return nil // a blank row has hit nothing, and after a rival's work it cannot be told from any other
	}
	before := write.table.In(write.before, write.place)
	planned := repair.Plan(repair.Write{
		Before: write.before,
		Roles:  table.RolesOf(before),
		Batch:  write.batch,
		Now:    s.content.Snapshot,
		Rival:  s.tab.WrittenSince(write.sequence),
	})
	maps.Copy(hit, planned.Hit)
	found := planned.Doubts
	defer func() { r.result.Problems.Add(found...) }() // once the repair no longer moves their rows
	write.isExamined = true
	write.unsent = planned.IfUnsent()
	// A rival may have gone on with an append, and then only this run can add again what it takes out.
	takenOut := planned.Plan.Count(grid.Delete)
	rewinds := len(r.unchecked) == 1 && !s.tab.WrittenSince(write.sequence) && takenOut > 0
	if len(r.unchecked) == 1 {
		var err error
		written := table.Written{Before: before, Batch: write.batch, Hit: hit, TakenOut: takenOut}
		misplaced := plan.Misplaced{Written: written, Planned: write.table, Rewinds: rewinds}
		if planned.Plan.Metadata, err = r.mendBase(ctx, s, s.content.After(planned.Plan), misplaced); err != nil {
			return err
		}
	}
	if err := repairElsewhere(ctx, grace, s, planned.Elsewhere); err != nil {
		return err
	}
	if planned.Plan.IsEmpty() {
		found.Add(planned.Mends...)
		return nil
	}
	if len(r.unchecked) >= maxUnchecked {
		return problem.KeepsChanging()
	}
	hooks := batchHooks{applied: func(batch grid.Plan) {
		if found.Add(planned.Mends...); batch.Starts(grid.Delete) {
			found.Add(planned.TakenOut...)
		}
		if records := r.tally.takeBack(batch); !rewinds {
			r.takenOut = grid.Distinct(r.takenOut, records)
		}
		if write.dropTakenOut(batch); batch.Count(grid.Insert)+batch.Count(grid.Delete) > 0 {
			clear(hit) // they stand elsewhere now
		}
	}}
	for _, step := range planned.Steps() {
		if err := r.send(ctx, grace, s, step, planned.Place, hooks); err != nil {
			return err
		}
	}
	return nil
}

// repairElsewhere corrects some formulas in other tabs, unless they have changed since the write that bent them.
func repairElsewhere(ctx, grace context.Context, s *sender, formulas []grid.Rewritten) error {
	isGone := func(f grid.Rewritten) bool { return s.tab.Book().ByID(f.Old.Tab.ID) == nil }
	if formulas = slices.DeleteFunc(formulas, isGone); len(formulas) == 0 {
		return nil
	}
	_, err := s.send(ctx, grace, grid.Plan{Rewrites: grid.Rewrites{Elsewhere: formulas}}, batchHooks{})
	if errors.Is(err, sink.ErrMoved) && !errors.Is(err, sink.ErrConcurrentWrite) {
		return nil // the next plan names any that falls short
	}
	return err
}

// mendBase returns the metadata with which a repaired tab's claim is true again, also of what its inputs show.
func (r *reconciler) mendBase(
	ctx context.Context, s *sender, repaired *grid.Snapshot, write plan.Misplaced,
) ([]grid.Metadata, error) {
	t := plan.Repaired(r.Target.Request, r.Records, r.Target.tabIn(repaired), write.Written)
	if t == nil {
		return nil, nil
	}
	update := plan.MendBase(t, write)
	if store := r.Target.Inputs; store != nil {
		astray := inputs.Unwritten(write.Before, t, write.Batch)
		shown, hasStored, err := store.Commit(ctx, s.tab, update.Next, astray)
		if err != nil {
			return nil, err
		}
		update.Next.Shown, s.isVerified = &shown, s.isVerified && !hasStored
	}
	return update.Changes(repaired.Properties), nil
}
