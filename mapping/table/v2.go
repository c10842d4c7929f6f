package table

import (
	"bytes"
	"slices"

	"sheetsync/mapping/claim"
	"sheetsync/sink/grid"
)

// A claim of version 2 has no base. It has a label for each of the sync's records that does not look like a record,
// which serves for the one run that gives the tab its base.

// labelledRecords returns a test for the rows that such a claim vouches for.
func labelledRecords(t *Table) func(row int) bool {
	own := t.Tab.Claim
	if own == nil || own.Records == nil {
		return func(int) bool { return false }
	}
	if t.Spec.Mode.Keyed {
		return func(row int) bool { return slices.Contains(own.Records, claim.Digest(string(t.Key(row)))) }
	}
	// Each label vouches for one row, from the top.
	left, isOwn := grid.CountEach(own.Records), map[int]bool{}
	for row := t.HeaderRow + 1; row < len(t.Tab.Rows); row++ {
		if label := labelOf(t.Synced(row)); left[label] > 0 {
			left[label]--
			isOwn[row] = true
		}
	}
	return func(row int) bool { return isOwn[row] }
}

// labelOf stands for a row without an identifier, by its first text and by which of its cells are filled.
func labelOf(cells []grid.Cell) string {
	var text string
	filled := make([]byte, len(cells))
	for i, cell := range cells {
		if !cell.Holds(grid.Cell{}) {
			filled[i] = 1
		}
		if text == "" && cell.Kind == grid.Text && cell.Formula == "" {
			text = grid.WithoutControls(cell.Text)
		}
	}
	return claim.Digest(text + string(bytes.TrimRight(filled, "\x00")))
}
