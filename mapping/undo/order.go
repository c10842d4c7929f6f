package undo

import (
	"cmp"
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/journal"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// A run drags records to other sections once their rows are right, and then sorts. An undo drags them back first,
// since they may be what a deleted row stood under, and takes back the sort last.

// dragBack returns the drags that take records back to the sections from which the run has moved them.
func dragBack(c *comparison) (drags []grid.RowDrag) {
	if c.run.moves == nil {
		return nil
	}
	rows, sections := c.rowsByKey(), c.Blocks()
	for _, move := range c.run.moves {
		row, isThere := rows[move.Record]
		drag := grid.RowDrag{Row: row, Above: c.placeUnder(move.Anchors, rows)}
		isHome := func(section grid.Area) bool {
			return section.Top <= min(drag.Row, drag.Above) && max(drag.Row+1, drag.Above) <= section.Bottom
		}
		_, hasAnchor := rows[move.Above]
		switch {
		case !isThere || slices.ContainsFunc(sections, isHome):
		case !hasAnchor && move.Above != "" || !diff.CanDrag(c.Table, drag):
			c.left.Add(problem.Row(row).Because("it cannot go back to its section"))
		default:
			drags = append(drags, drag)
		}
	}
	return drags
}

// sorting is the last sort of a run.
type sorting struct {
	order grid.Order
	keys  []record.Key // of its rows, before it
}

// unit is a record that the run has sorted, with those under it that the undo has put back.
type unit struct {
	rank int // before the sort
	rows []int
}

// unsort says where a table's rows come from, to stand as they did before the run's sort.
func (r *run) unsort(t *table.Table) ([]int, problem.List) {
	units, from := r.unitsIn(t), grid.Span(0, t.Layout.End)
	byRank, after := func(a, b unit) int { return a.rank - b.rank }, r.sorting.order.Reverse().From
	bySort := func(a, b unit) int { return cmp.Compare(after[a.rank], after[b.rank]) }
	switch {
	case slices.IsSortedFunc(units, byRank):
		return from, nil
	case !slices.IsSortedFunc(units, bySort):
		return from, problem.List{problem.OrderNotUndone()}
	}
	places := rowsOf(units)
	slices.SortFunc(units, byRank)
	for i, row := range rowsOf(units) {
		from[places[i]] = row
	}
	return from, nil
}

func rowsOf(units []unit) (rows []int) {
	for _, u := range units {
		rows = append(rows, u.rows...)
	}
	return rows
}

func (r *run) unitsIn(t *table.Table) (units []unit) {
	ranks := map[record.Key][]int{}
	top, keys := t.Layout.First, r.sorting.keys
	if !r.mode.Keyed && len(r.traces) > 0 {
		// Rows may be alike, so only those count that stood among the sorted ones, above what was appended.
		old := min(len(keys), max(0, r.traces[0].row-r.sorting.order.Top))
		top, keys = r.sorting.order.Top+t.HeaderRow-r.headerRow, keys[:old]
	}
	for _, rank := range r.sorting.order.From {
		if rank < len(keys) {
			ranks[keys[rank]] = append(ranks[keys[rank]], rank)
		}
	}
	isPutBack := map[record.Key]bool{}
	for _, move := range r.moves {
		isPutBack[move.Record] = true
	}
	for _, trace := range r.traces {
		isPutBack[trace.key] = isPutBack[trace.key] || trace.op == grid.Delete
	}
	for row := top; row < t.Layout.End; row++ {
		key, last := journal.KeyOf(t.Tab.Row(row), t.Columns, t.Parts), len(units)-1
		switch {
		case !t.IsRecord(row):
		case isPutBack[key]:
			if last >= 0 && grid.Reach(units[last].rows) == row {
				units[last].rows = append(units[last].rows, row)
			}
		case len(ranks[key]) > 0:
			units, ranks[key] = append(units, unit{ranks[key][0], []int{row}}), ranks[key][1:]
		}
	}
	return units
}
