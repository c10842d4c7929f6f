package table

import (
	"sheetsync/mapping/base"
	"sheetsync/sink/grid"
)

// findUnidentified finds the records that have no row, because someone has emptied its identifier.
// Such a row has the values that the sync left there, or those of its record.
func findUnidentified(t *Table) {
	o, edits := &t.ownership, &t.Edits
	byValues := map[base.Digest][]int{}
	for row, digest := range o.digests {
		if digest.Key == base.None && digest.Values != base.None {
			byValues[digest.Values] = append(byValues[digest.Values], row)
		}
	}
	if len(byValues) == 0 || len(o.missing) == 0 && !o.isUnsure {
		return
	}
	edits.Unidentified = map[int]int{}
	for n, hasRow := range t.matches.hasRow() {
		if hasRow {
			continue
		}
		digest := digestOfRecord(t, n)
		if !o.isUnsure && o.missing[digest.Key] == 0 {
			continue
		}
		values := formerValues(digest, byValues, edits.former)
		if rows := byValues[values]; len(rows) > 0 {
			edits.Unidentified[n], byValues[values] = rows[0], rows[1:]
		}
	}
	edits.HoldsBack = o.isUnsure && len(edits.Unidentified) > 0
}

// formerValues returns those of some values that a record's row was left with, or else the record's own.
func formerValues(record base.Row, candidates map[base.Digest][]int, former base.Counts) base.Digest {
	if len(former) == 0 {
		return record.Values
	}
	for values := range candidates {
		if former[base.Row{Key: record.Key, Values: values}.Pair()] > 0 {
			return values
		}
	}
	return record.Values
}

// inColumns returns a record's cells as its row would have them.
func inColumns(t *Table, n int) []grid.Cell {
	cells := make([]grid.Cell, t.Width())
	for field, cell := range t.Records.Cells(n) {
		cells[t.Columns[field]] = cell
	}
	return cells
}

func digestOfRecord(t *Table, n int) base.Row { return t.ownership.digester.Of(inColumns(t, n)) }
