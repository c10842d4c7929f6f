package job

import (
	"sheetsync/mapping"
	"sheetsync/sink/grid"
)

// fate is what a run has done with a record.
type fate uint8

const (
	unchanged fate = iota
	pending
	skipped
	updated
	added
)

// tally counts by record, so that one which takes several rounds counts once.
type tally struct {
	fates     []fate
	left      int // changes that the latest plan has yet to send
	unmatched int
	lostRows  bool // people deleted rows since the latest plan

	deletes, clears removals
}

// removals counts rows that have no record to be counted by.
type removals struct{ done, last, left int }

// plan takes back from the last batch what a new plan shows that it missed.
func (r *removals) plan(planned int) {
	r.done -= min(r.last, max(0, planned-r.left))
	r.last, r.left = 0, planned
}

func (r *removals) count(sent int) { r.done, r.last, r.left = r.done+sent, sent, r.left-sent }

func (t *tally) plan(diff mapping.Diff, records int) {
	if t.fates == nil {
		t.fates = make([]fate, records)
	}
	for record, f := range t.fates {
		if f < updated {
			t.fates[record] = unchanged
		}
	}
	for _, record := range diff.Skipped {
		t.fates[record] = max(t.fates[record], skipped)
	}
	for _, change := range diff.Plan.Changes {
		if change.Record != grid.NoRecord {
			t.fates[change.Record] = max(t.fates[change.Record], pending)
		}
	}
	t.deletes.plan(diff.Plan.Count(grid.Delete))
	t.clears.plan(diff.Plan.Count(grid.Clear))
	t.left, t.lostRows = len(diff.Plan.Changes), false
	t.unmatched = diff.Unmatched
	if diff.Plan.Identified {
		t.unmatched += t.deletes.done
	}
}

func (t *tally) count(batch grid.Plan) {
	for _, change := range batch.Changes {
		switch change.Op {
		case grid.Update:
			t.fates[change.Record] = max(t.fates[change.Record], updated)
		case grid.Insert:
			t.fates[change.Record] = added
		default:
		}
	}
	t.deletes.count(batch.Count(grid.Delete))
	t.clears.count(batch.Count(grid.Clear))
	t.left -= len(batch.Changes)
}

// takeBack counts a batch of an undo.
func (t *tally) takeBack(batch grid.Plan) {
	for _, change := range batch.Changes {
		if change.Op == grid.Delete && change.Record != grid.NoRecord {
			t.fates[change.Record] = pending
		}
	}
}

func (t *tally) isAdded(record int) bool { return t.fates != nil && t.fates[record] == added }

func (t *tally) report(into *Report, records *mapping.Records) {
	var counts [added + 1]int
	for _, f := range t.fates {
		counts[f]++
	}
	into.Rows, into.Rejected, into.Unmatched = records.Read(), records.Rejected(), t.unmatched
	into.Added, into.Updated, into.Unchanged = counts[added], counts[updated], counts[unchanged]
	into.Deleted, into.Cleared = t.deletes.done, t.clears.done
	// Rows that a later one of the same identifier replaced, or that match nothing in update mode, became no record.
	into.Skipped = counts[skipped] + records.Read() - records.Rejected() - records.Size().Rows
}
