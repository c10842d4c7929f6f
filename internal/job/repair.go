package job

import (
	"cmp"
	"fmt"

	"sheetsync/mapping"
	"sheetsync/sink/grid"
)

// mostMishaps bounds undoing an undo: on a tab that moves under every write, each one does new harm.
const mostMishaps = 3

// mishap is a batch that applied and failed its check. It is kept until its undo has applied.
type mishap struct {
	draft    mapping.Draft
	before   *grid.Snapshot
	batch    grid.Plan
	sequence int
	pending  string // what its last repair would have put right
}

// forget drops the inserts that a batch of the undo has taken out. The same rows may come to stand there again, as a rival's.
func (m *mishap) forget(undo grid.Plan) {
	if undo.Starts(grid.Delete) {
		m.batch.Changes = m.batch.Changes[:len(m.batch.Changes)-len(undo.Changes)]
	}
}

// repair undoes the mishaps, the latest first, since that one may be the undo of the one before.
func (s *syncRun) repair(tab *grid.Snapshot) error {
	for len(s.mishaps) > 0 {
		m := s.mishaps[len(s.mishaps)-1]
		repair := m.draft.Undo(mapping.Mishap{Before: m.before, Batch: m.batch, Now: tab, Rival: s.tab.WrittenSince(m.sequence)})
		s.fault(repair.Doubt)
		m.pending = repair.Unapplied()
		if len(s.mishaps) >= mostMishaps && !repair.Plan.IsEmpty() {
			return errRestless
		}
		sent := s.progress.Batches
		err := s.apply(repair.Draft, tab)
		if err == nil || s.progress.Batches > sent {
			s.note(repair.Problems...)
		}
		if err != nil {
			return err
		}
		s.mishaps, s.verified = s.mishaps[:len(s.mishaps)-1], s.verified && repair.Plan.IsEmpty()
	}
	return nil
}

// confess names what a run leaves unrepaired as it ends.
func (s *syncRun) confess() {
	for _, m := range s.mishaps {
		if len(m.batch.Changes) == 0 {
			continue
		}
		first, last := m.batch.Changes[0].Row+1, m.batch.Changes[len(m.batch.Changes)-1].Row+1
		s.fault(cmp.Or(m.pending, fmt.Sprintf("the write to rows %d to %d could not be checked, and the tab may have moved under it; "+
			"compare them with the tab's version history", min(first, last), max(first, last))))
	}
}
