package reconcile

import (
	"cmp"

	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// batchSize is how large a batch may be. It shrinks when Google struggles, and grows back.
type batchSize struct{ rows, bytes int }

func newBatchSize(rows int) batchSize { return batchSize{cmp.Or(rows, grid.End), sink.MaxBatchBytes} }

func (s *batchSize) shrink() { s.bytes = max(s.bytes*3/4, sink.MaxBatchBytes/8) }

func (s *batchSize) grow() { s.bytes = min(s.bytes*9/8, sink.MaxBatchBytes) }

// cut returns the next batch of a plan, and the rest.
func (s *batchSize) cut(tab *sink.Tab, plan grid.Plan) (batch, rest grid.Plan) {
	// No change takes fewer bytes than this, which bounds the search in a long plan.
	const leastBytes = 16
	most := min(len(plan.Changes), s.rows, s.bytes/leastBytes)
	joined := min(1, most)
	for joined < most && canJoin(plan, joined, tab.Size) {
		joined++
	}
	candidate := plan
	candidate.Changes = plan.Changes[:joined]
	batch, rest = cutAt(plan, tab.Fit(candidate, s.bytes))
	followInserts(&batch, &rest, tab.Title)
	return batch, rest
}

// canJoin reports whether the change at i may share a batch with those before it. New headers
// and deletes go in batches of their own, and a batch spans no more rows than one read can check.
func canJoin(plan grid.Plan, i int, size grid.Size) bool {
	first, next := plan.Changes[0], plan.Changes[i]
	mixesDeletes := (first.Op == grid.Delete) != (next.Op == grid.Delete)
	switch {
	case first.Op == grid.Head || mixesDeletes:
		return false
	case next.Op == grid.Delete:
		return (first.Row-next.Row)*size.Columns < pageCells
	case next.Op == grid.Insert:
		return plan.Changes[i-1].Row < next.Row // or it would move rows that the batch has updated
	default:
		keyWidth := grid.Reach(plan.Keys) - plan.Keys[0]
		return (next.Row-first.Row)*keyWidth < pageCells
	}
}

// cutAt returns the first n changes as a batch, and the rest. Claims and notes never go with
// new headers, which may yet turn out to be misplaced, but with the batch after them.
func cutAt(plan grid.Plan, n int) (batch, rest grid.Plan) {
	batch, rest = plan, plan
	batch.Changes, rest.Changes = plan.Changes[:n], plan.Changes[n:]
	if plan.Starts(grid.Head) {
		batch.Claims, batch.Notes = nil, nil
	} else {
		rest.Claims, rest.Notes = nil, nil
	}
	return batch, rest
}
