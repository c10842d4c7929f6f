package undo

import (
	"maps"
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// ofAppend removes the rows that the run appended. If the run was itself an undo, it appends the rows that it removed.
func (u *Undo) ofAppend(c *comparison) (*diff.Diff, error) {
	d := diff.New(c.Table)
	diff.Headers(d, c.gone)
	if len(c.run.traces) == 0 {
		return d, nil
	}
	now := map[uint64][]int{} // the table's rows, by their hashes
	for row := c.Layout.First; row < c.Layout.End; row++ {
		hash := c.hashOfRow(row)
		now[hash] = append(now[hash], row)
	}
	if c.run.traces[0].op == grid.Delete {
		for n, t := range u.missingRows(c, now) {
			d.Add(c.putBack(t, c.Layout.End+n))
		}
		return d, nil
	}
	appended, err := u.appendedRows(c, now)
	isChanged := func(row int) bool { return !c.mayRemove(row, appended[row]) }
	d.Delete(slices.DeleteFunc(slices.Sorted(maps.Keys(appended)), isChanged))
	return d, err
}

// appendedRows returns the traces of the run's rows that are still there, by where those stand.
func (u *Undo) appendedRows(c *comparison, now map[uint64][]int) (map[int]*trace, error) {
	appended := map[int]*trace{}
	if u.isChecked {
		// The tab has moved under the undo. Of rows that are alike, it matters little which go.
		for _, t := range c.run.traces {
			hash := c.hashOfRecord(t.new)
			if rows := now[hash]; len(rows) > u.others[hash] {
				appended[rows[len(rows)-1]], now[hash] = t, rows[:len(rows)-1]
			}
		}
		return appended, nil
	}
	first, traces, err := findBlock(c)
	if len(traces) == 0 {
		return nil, err
	}
	u.isChecked, c.run.traces, u.others = true, traces, countRows(now)
	sorted := sortShift(c)
	for i, t := range traces {
		u.others[c.hashOfRecord(t.new)]--
		appended[sorted(first+i)] = t
	}
	return appended, nil
}

// findBlock finds the run's rows where it left them, one under the other. The last batch's may never have landed.
func findBlock(c *comparison) (first int, landed []*trace, err error) {
	r, sorted := c.run, sortShift(c)
	var misplaced int
	for _, traces := range [][]*trace{r.traces, r.traces[:len(r.traces)-r.lastEntry]} {
		if len(traces) == 0 {
			return 0, nil, nil // its only batch never applied
		}
		first = traces[len(traces)-1].row + c.HeaderRow - r.headerRow - len(traces) + 1
		found := 0
		for found < len(traces) && c.holds(sorted(first+found), traces[found].new) {
			found++
		}
		if found == len(traces) {
			return first, traces, nil
		}
		if misplaced = sorted(first + found); misplaced < c.Layout.End {
			break
		}
	}
	return 0, nil, problem.RowsNotAsLeft(misplaced)
}

// sortShift returns where the run's sort has taken each row, in the tab as that stands now.
func sortShift(c *comparison) func(row int) int {
	order := c.run.sorting.order
	order.Top += c.HeaderRow - c.run.headerRow
	return order.Shift()
}

// missingRows returns the traces of the removed rows that are not back yet, down the tab.
func (u *Undo) missingRows(c *comparison, now map[uint64][]int) (missing []*trace) {
	if !u.isChecked {
		u.isChecked, u.others = true, countRows(now)
	}
	for _, t := range c.run.traces {
		if hash := c.hashOfRecord(t.old); len(now[hash]) > u.others[hash] {
			now[hash] = now[hash][1:]
		} else {
			missing = append(missing, t)
		}
	}
	slices.SortStableFunc(missing, func(a, b *trace) int { return a.row - b.row })
	return missing
}

func countRows(byHash map[uint64][]int) map[uint64]int {
	counts := map[uint64]int{}
	for hash, rows := range byHash {
		counts[hash] = len(rows)
	}
	return counts
}
