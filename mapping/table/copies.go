package table

import (
	"slices"

	"sheetsync/mapping/base"
	"sheetsync/sink/grid"
)

// findCopies returns the rows of the blocks that people have copied from the table. Such a block follows a blank row,
// has none of the sync's own rows, and repeats more identifiers from above than it has others that the query returns.
func findCopies(t *Table, isReturned func(row int) bool) map[int]bool {
	o := &t.ownership
	blocks := blocksWithoutOwnRows(t)
	if blocks == nil {
		return nil
	}
	firstRows := map[base.Digest]int{} // of the keys in those blocks
	for _, row := range slices.Concat(blocks...) {
		firstRows[o.key(row)] = row
	}
	for row, digest := range o.digests {
		if first, isWanted := firstRows[digest.Key]; isWanted && row < first {
			firstRows[digest.Key] = row
		}
	}
	isCopy := map[int]bool{}
	for _, block := range blocks {
		repeats, others := 0, 0
		for _, row := range block {
			switch key := o.key(row); {
			case key != base.None && firstRows[key] < block[0] && (isReturned(row) || !isHeadingAgain(t, row)):
				repeats++
			case isReturned(row):
				others++
			}
		}
		for _, row := range block {
			isCopy[row] = repeats > others
		}
	}
	return isCopy
}

// isHeadingAgain reports whether a row that has a key from above may be one more header, heading or total.
func isHeadingAgain(t *Table, row int) bool {
	key := t.ownership.key(row)
	return key == t.ownership.digester.Of(t.Titles.Cells(nil, 0)).Key || t.Tab.Row(row).HasFormula() ||
		t.ownership.digests[row].Values == base.None
}

// blocksWithoutOwnRows returns the runs of rows that follow a blank one, and of which the base knows none.
func blocksWithoutOwnRows(t *Table) (blocks [][]int) {
	o := &t.ownership
	isBlank := func(row int) bool { return o.digests[row] == base.Row{} }
	top := t.HeaderRow + 1
	for isFirst := true; top < len(o.digests); top++ {
		bottom := top
		for bottom < len(o.digests) && !isBlank(bottom) {
			bottom++
		}
		if bottom == top {
			continue
		}
		if !isFirst {
			if block := grid.Span(top, bottom); !slices.ContainsFunc(block, o.owns) {
				blocks = append(blocks, block)
			}
		}
		top, isFirst = bottom, false
	}
	return blocks
}
