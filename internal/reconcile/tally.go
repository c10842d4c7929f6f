package reconcile

import (
	"sheetsync/mapping/diff"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// Counts says what became of the query's rows, and of the tab's.
type Counts struct {
	Rows                                         int
	Added, Updated, Unchanged, Skipped, Rejected int
	Deleted, Cleared, Unmatched                  int
	CellsWritten                                 int
}

// outcome is what a run has done with a record. A later one outranks an earlier.
type outcome uint8

const (
	unchanged outcome = iota
	pending
	skipped
	updated
	added
)

// tally counts by record, so that one which takes several rounds counts once.
type tally struct {
	outcomes        []outcome
	deletes, clears removals
	unmatched       int
	cells           int
	left            int // changes that the latest plan has yet to send
}

// removals counts rows that have no record to be counted by.
type removals struct {
	done      int
	lastBatch int // of those done
	left      int
}

// plan takes back from the last batch what a new plan shows that it missed.
func (r *removals) plan(planned int) {
	missed := max(0, planned-r.left)
	r.done -= min(r.lastBatch, missed)
	r.lastBatch = 0
	r.left = planned
}

func (r *removals) count(sent int) {
	r.done += sent
	r.lastBatch = sent
	r.left -= sent
}

func (t *tally) raise(record int, to outcome) { t.outcomes[record] = max(t.outcomes[record], to) }

// plan takes a new plan. What has been written stays counted, and the rest is as the plan has it.
func (t *tally) plan(d *diff.Diff) {
	if t.outcomes == nil {
		t.outcomes = make([]outcome, d.Table.Records.Len())
	}
	for record, sofar := range t.outcomes {
		if sofar < updated {
			t.outcomes[record] = unchanged
		}
	}
	for _, record := range d.Skipped {
		t.raise(record, skipped)
	}
	for _, change := range d.Plan.Changes {
		if change.Record != grid.NoRecord {
			t.raise(change.Record, pending)
		}
	}
	t.deletes.plan(d.Plan.CountRecords(grid.Delete))
	t.clears.plan(d.Plan.Count(grid.Clear))
	t.left = len(d.Plan.Changes) + len(d.Drags)
	t.unmatched = d.Unmatched
	if d.Plan.Identified {
		t.unmatched += t.deletes.done
	}
}

// count takes a batch of the latest plan.
func (t *tally) count(batch grid.Plan) {
	for _, change := range batch.Changes {
		switch {
		case change.Record == grid.NoRecord:
		case change.Op == grid.Insert:
			t.raise(change.Record, added)
		default:
			t.raise(change.Record, updated)
		}
	}
	t.deletes.count(batch.CountRecords(grid.Delete))
	t.clears.count(batch.Count(grid.Clear))
	t.left -= len(batch.Changes) - batch.Count(grid.Stretch)
}

// takeBack takes a batch of a repair, and returns the records that it has taken out.
func (t *tally) takeBack(batch grid.Plan) (records []int) {
	for _, change := range batch.Changes {
		if change.Op == grid.Delete && change.Record != grid.NoRecord {
			t.outcomes[change.Record], records = pending, append(records, change.Record)
		}
	}
	return records
}

// countCells takes any batch that was sent.
func (t *tally) countCells(batch grid.Plan) {
	for _, change := range batch.Changes {
		t.cells += len(change.Values)
	}
}

func (t *tally) wasAdded(record int) bool { return t.outcomes != nil && t.outcomes[record] == added }

func (t *tally) counts(records *record.Set) Counts {
	var byOutcome [added + 1]int
	for _, outcome := range t.outcomes {
		byOutcome[outcome]++
	}
	// Rows that a later one of the same identifier replaced, or that were filtered out, became no record.
	dropped := records.Read - records.Rejected - records.Len()
	return Counts{
		Rows:         records.Read,
		Added:        byOutcome[added],
		Updated:      byOutcome[updated],
		Unchanged:    byOutcome[unchanged],
		Skipped:      byOutcome[skipped] + dropped,
		Rejected:     records.Rejected,
		Deleted:      t.deletes.done,
		Cleared:      t.clears.done,
		Unmatched:    t.unmatched,
		CellsWritten: t.cells,
	}
}
