package reconcile

import (
	"slices"

	"sheetsync/sink/grid"
)

// checksBefore returns what must hold for a batch to land where it is meant to: the header, the keys
// of the rows that it updates and of those around an insert, and all of each row that it deletes.
func checksBefore(batch grid.Plan) checks {
	all := anchors(batch)
	deleted := rowsWith(batch, grid.Delete)
	slices.Reverse(deleted)
	for _, rows := range clusters(deleted) {
		all = append(all, check{area: grid.WholeRows(rows[0], grid.Reach(rows)), rows: rows})
	}
	if inserted := rowsWith(batch, grid.Insert); inserted != nil {
		all = append(all, around(batch, inserted[0]))
	}
	return all
}

// checksAfter returns what holds once a batch has landed where it was meant to.
func checksAfter(batch grid.Plan) checks {
	all := anchors(batch)
	switch inserted := rowsWith(batch, grid.Insert); {
	case inserted != nil:
		return append(all, around(batch, inserted[0]), around(batch, grid.Reach(inserted)))
	case batch.Starts(grid.Delete):
		// A sort can put any row under a delete and leave its neighbours as they were.
		everyKey := columnCheck(batch.Keys, 0, grid.End)
		everyKey.strict = batch.Identified
		return append(all, everyKey)
	case batch.Starts(grid.Head):
		// Whatever stands under a new header is someone else's, and about to be overwritten.
		return append(all, columnCheck(batch.Changes[0].Values, batch.Header, grid.End))
	}
	return all
}

// around checks the keys of a row, and of the row above it.
func around(batch grid.Plan, row int) check { return columnCheck(batch.Keys, max(0, row-1), row+1) }

// anchors are the checks that are the same before and after.
func anchors(batch grid.Plan) checks {
	all := checks{rowCheck(max(0, batch.Header))}
	updated := rowsWith(batch, grid.Update, grid.Clear)
	if !batch.Identified {
		updated = withNeighbours(updated) // a row that was written whole looks right wherever it landed
	}
	for _, rows := range clusters(updated) {
		keys := columnCheck(batch.Keys, rows[0], grid.Reach(rows))
		keys.rows = rows
		keys.strict = batch.Identified
		all = append(all, keys)
	}
	return all
}

func rowsWith(batch grid.Plan, ops ...grid.Op) (rows []int) {
	for _, change := range batch.Changes {
		if slices.Contains(ops, change.Op) {
			rows = append(rows, change.Row)
		}
	}
	return rows
}

func withNeighbours(rows []int) []int {
	var all []int
	for _, row := range rows {
		all = append(all, max(0, row-1), row, row+1)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// clusters splits ascending rows at their widest gaps, into few enough ranges for a URL.
func clusters(rows []int) (found [][]int) {
	if len(rows) == 0 {
		return nil
	}
	const most, narrowest = 8, 100
	gap := max(narrowest, (rows[len(rows)-1]-rows[0])/most)
	start := 0
	for i := range rows {
		if i+1 == len(rows) || rows[i+1]-rows[i] > gap {
			found = append(found, rows[start:i+1])
			start = i + 1
		}
	}
	return found
}
