package mapping

import (
	"maps"
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// Rows without an identifier can only be found by their place, so they must be as the run left them.

// undoByPlace works out what the table held, once. From then on the undo is an overwrite with those rows.
func (p *undoPlanner) undoByPlace() error {
	if !p.isChecked {
		earlier, err := p.earlierRows()
		if err != nil {
			return err
		}
		p.records.rows, p.records.read, p.isChecked = earlier, len(earlier), true
	}
	return p.matchByPlace()
}

func (p *undoPlanner) earlierRows() ([]grid.Row, error) {
	slots := p.slots()
	earlier := make([]grid.Row, max(len(slots), p.slotsBefore))
	isExplained := make([]bool, len(earlier))
	for slot, row := range slots {
		earlier[slot] = grid.NewRow(p.synced(p.tab.Row(row))...)
		isExplained[slot] = slot < p.slotsBefore
	}
	lastRound := 0
	for _, t := range p.traces {
		lastRound = max(lastRound, t.round)
	}
	for n, t := range p.traces {
		if p.earlier != nil && t.round < lastRound {
			continue // the tab has moved since
		}
		mayBeUnsent := n >= len(p.traces)-p.lastEntry
		if !p.isAsLeft(t, slots, mayBeUnsent) {
			return nil, problem.RowsNotAsLeft(p.layout.First + t.slot)
		}
		if t.slot >= 0 && t.slot < len(earlier) {
			earlier[t.slot], isExplained[t.slot] = t.old, true
		}
	}
	if p.earlier != nil {
		return p.earlier, p.checkAllKnown(slots)
	}
	if slot := slices.Index(isExplained, false); slot >= 0 {
		return nil, problem.RowsNotAsLeft(p.layout.First + slot)
	}
	return reenteredRows(earlier[:p.slotsBefore]), nil
}

// checkAllKnown refuses a row that the run neither found nor wrote. After a move, its place cannot tell.
func (p *undoPlanner) checkAllKnown(slots []int) error {
	isKnown := map[uint64]bool{}
	for _, row := range slices.Concat(p.earlier, p.wrote, []grid.Row{grid.NewRow()}) {
		isKnown[p.hashOfRecord(row)] = true
	}
	for _, row := range slots {
		if !isKnown[p.hashOfRow(row)] {
			return problem.RowsNotAsLeft(row)
		}
	}
	return nil
}

func (p *undoPlanner) isAsLeft(t *trace, slots []int, mayBeUnsent bool) bool {
	if t.slot < 0 || t.slot >= len(slots) {
		return t.op == grid.Delete || t.op == grid.Insert && mayBeUnsent || t.slot < 0
	}
	row := slots[t.slot]
	return t.op != grid.Delete && p.holds(row, t.new) || mayBeUnsent && t.op != grid.Insert && p.holds(row, t.old)
}

func reenteredRows(rows []grid.Row) []grid.Row {
	for i, row := range rows {
		cells := row.Cells(nil, 0)
		for n := range cells {
			cells[n] = cells[n].Reentered()
		}
		rows[i] = grid.NewRow(cells...)
	}
	return rows
}

// undoAppend removes the rows that the run added. If the run was itself an undo, it appends those that it removed.
func (p *undoPlanner) undoAppend() error {
	if len(p.traces) == 0 {
		return nil
	}
	now := map[uint64][]int{}
	for row := p.layout.First; row < p.layout.End; row++ {
		hash := p.hashOfRow(row)
		now[hash] = append(now[hash], row)
	}
	if p.traces[0].op == grid.Delete {
		p.appendAgain(now)
		return nil
	}
	if !p.isChecked {
		return p.removeBlock(now)
	}
	// The tab has moved under the undo. Of rows that are alike, it matters little which go.
	surplus := map[int]*trace{}
	for _, t := range p.traces {
		hash := p.hashOfRecord(t.new)
		if rows := now[hash]; len(rows) > p.others[hash] {
			surplus[rows[len(rows)-1]], now[hash] = t, rows[:len(rows)-1]
		}
	}
	for _, row := range slices.Sorted(maps.Keys(surplus)) {
		p.remove(row, surplus[row])
	}
	return nil
}

func countRows(byHash map[uint64][]int) map[uint64]int {
	counts := map[uint64]int{}
	for hash, rows := range byHash {
		counts[hash] = len(rows)
	}
	return counts
}

// hashOfRow hashes a row's synced cells, as hashOfRecord does the record that it holds.
func (t *table) hashOfRow(row int) uint64 { return hashOfCells(t.synced(t.tab.Row(row))) }

func (t *table) hashOfRecord(record grid.Row) uint64 {
	return hashOfCells(record.Cells(nil, len(t.Columns)))
}

func hashOfCells(cells []grid.Cell) (hash uint64) {
	for _, cell := range cells {
		hash = cell.Mix(hash)
	}
	return hash
}

// removeBlock finds the run's rows where it left them, one under the other.
func (p *undoPlanner) removeBlock(now map[uint64][]int) error {
	var misplaced int
	for _, traces := range [][]*trace{p.traces, p.traces[:len(p.traces)-p.lastEntry]} {
		if len(traces) == 0 && p.layout.End <= misplaced {
			return nil // its only batch never applied
		}
		if len(traces) == 0 {
			break
		}
		first := traces[len(traces)-1].row + p.Header - p.header - len(traces) + 1
		i := 0
		for i < len(traces) && p.holds(first+i, traces[i].new) {
			i++
		}
		if misplaced = first + i; i < len(traces) {
			if p.layout.End > misplaced {
				break
			}
			continue
		}
		p.isChecked, p.traces, p.others = true, traces, countRows(now)
		for i, t := range traces {
			p.others[p.hashOfRecord(t.new)]--
			p.remove(first+i, t)
		}
		return nil
	}
	return problem.RowsNotAsLeft(misplaced)
}

func (p *undoPlanner) appendAgain(now map[uint64][]int) {
	if !p.isChecked {
		p.isChecked, p.others = true, countRows(now)
	}
	for _, t := range p.traces {
		hash := p.hashOfRecord(t.old)
		if len(now[hash]) > p.others[hash] {
			now[hash] = now[hash][1:]
		} else {
			p.back = append(p.back, t)
		}
	}
}
