package reconcile

import (
	"cmp"
	"slices"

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
	return cutAt(plan, tab.Fit(candidate, s.bytes))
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
		return true
	default:
		keyWidth := grid.Reach(plan.Keys) - plan.Keys[0]
		return (next.Row-first.Row)*keyWidth < pageCells
	}
}

// cutAt returns the first n changes as a batch, and the rest. The claim never goes with
// new headers, which may yet turn out to be misplaced, but with the batch after them.
func cutAt(plan grid.Plan, n int) (batch, rest grid.Plan) {
	batch, rest = plan, plan
	batch.Changes, rest.Changes = plan.Changes[:n], plan.Changes[n:]
	if plan.Starts(grid.Head) {
		batch.Claim = nil
	} else {
		rest.Claim = nil
	}
	if inserts := batch.Count(grid.Insert); inserts > 0 && len(plan.Fills) > 0 {
		batch.Changes = slices.Clone(batch.Changes)
		rest.Fills = fillDown(batch.Changes[n-inserts:], plan.Fills)
	}
	return batch, rest
}

// fillDown gives the inserts their formulas, and returns the fills as Sheets will have
// rewritten them. That depends on the rows inserted so far, so it is done batch by batch.
func fillDown(inserts []grid.Change, fills []grid.Fill) []grid.Fill {
	fills = slices.Clone(fills)
	values := slices.Clone(inserts[0].Values)
	for i, fill := range fills {
		fills[i].Formula = grid.AfterInsert(fill.Formula, inserts[0].Row, len(inserts))
		values = append(values, fill.From.Column)
	}
	slices.Sort(values)
	var cells []grid.Cell
	for i, insert := range inserts {
		cells = insert.New.Cells(cells, grid.Reach(values))
		for _, fill := range fills {
			cells[fill.From.Column].Formula = grid.Drag(fill.Formula, insert.Row-fill.From.Row)
		}
		inserts[i].New = grid.NewRow(cells...)
		inserts[i].Values = values
	}
	return fills
}
