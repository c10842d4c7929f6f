package undo

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Rows without an identifier can only be found by their place, so they must be as the run left them.

// byPlace works out what the table held, once. From then on the undo is an overwrite with those rows.
func (u *Undo) byPlace(c *comparison, tab table.Tab, options table.Options) (*diff.Diff, error) {
	if !u.isChecked {
		earlier, err := earlierRows(c)
		if err != nil {
			return nil, err
		}
		u.Records, u.isChecked = record.SetOf(u.run.fields, earlier, nil), true
		if c, err = u.compare(tab, options); err != nil {
			return nil, err
		}
	}
	return diff.Rows(c.Table, diff.Options{Omitted: c.gone})
}

// earlierRows returns the table's rows as the run found them. It fails unless they are as the run left them.
func earlierRows(c *comparison) ([]grid.Row, error) {
	r, slots := c.run, table.Slots(c.Table)
	earlier := make([]grid.Row, max(len(slots), r.slotsBefore))
	isExplained := make([]bool, len(earlier))
	for slot, row := range slots {
		earlier[slot], isExplained[slot] = grid.NewRow(c.Synced(row)...), slot < r.slotsBefore
	}
	lastRound := 0
	for _, t := range r.traces {
		lastRound = max(lastRound, t.round)
	}
	for n, t := range r.traces {
		if r.earlier != nil && t.round < lastRound {
			continue // the tab has moved since
		}
		if mayBeUnsent := n >= len(r.traces)-r.lastEntry; !isAsLeft(c, t, slots, mayBeUnsent) {
			return nil, problem.RowsNotAsLeft(c.Layout.First + t.slot)
		}
		if t.slot >= 0 && t.slot < len(earlier) {
			earlier[t.slot], isExplained[t.slot] = t.old, true
		}
	}
	if r.earlier != nil {
		return r.earlier, checkAllKnown(c, slots)
	}
	if slot := slices.Index(isExplained, false); slot >= 0 {
		return nil, problem.RowsNotAsLeft(c.Layout.First + slot)
	}
	return reenteredRows(earlier[:r.slotsBefore]), nil
}

func isAsLeft(c *comparison, t *trace, slots []int, mayBeUnsent bool) bool {
	if t.slot < 0 || t.slot >= len(slots) {
		return t.op == grid.Delete || t.op == grid.Insert && mayBeUnsent || t.slot < 0
	}
	row := slots[t.slot]
	return t.op != grid.Delete && c.holds(row, t.new) || mayBeUnsent && t.op != grid.Insert && c.holds(row, t.old)
}

// checkAllKnown refuses a row that the run neither found nor wrote. After a move, its place cannot tell.
func checkAllKnown(c *comparison, slots []int) error {
	isKnown := map[uint64]bool{}
	for _, row := range slices.Concat(c.run.earlier, c.run.wrote, []grid.Row{grid.NewRow()}) {
		isKnown[c.hashOfRecord(row)] = true
	}
	for _, row := range slots {
		if !isKnown[c.hashOfRow(row)] {
			return problem.RowsNotAsLeft(row)
		}
	}
	return nil
}

func reenteredRows(rows []grid.Row) []grid.Row {
	for i, row := range rows {
		rows[i] = reenteredRow(row)
	}
	return rows
}

func reenteredRow(row grid.Row) grid.Row {
	cells := row.Cells(nil, 0)
	for n := range cells {
		cells[n] = cells[n].Reentered()
	}
	return grid.NewRow(cells...)
}

// hashOfRow hashes a row's synced cells, as hashOfRecord does the record that the row holds.
func (c *comparison) hashOfRow(row int) uint64 { return grid.HashOf(c.Synced(row)) }

func (c *comparison) hashOfRecord(record grid.Row) uint64 {
	return grid.HashOf(record.Cells(nil, len(c.Columns)))
}
