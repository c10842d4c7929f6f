// Package scan says how little of a large tab may be read.
//
// Values judges a tab that was read as plain values. Those show that a row is in step, and little else: they have
// no formats or notes, text that starts with = looks like a formula, and an array formula's results may look typed.
//
//	   A      B      C
//	1  id     seats  Notes
//	2  7      1                  in step: the values are enough
//	3  9      20     call        the query has 25, so the row is read in full
//	4  4      3      =B4*2       in step, but the column is read before any write, which may have to be repaired
//	5  Total  =SUM(B2:B4)        no record, so the row is read in full
//
// Edges is what a mode needs that only adds rows. Undisplayed finds the few cells whose display must be read too.
package scan

import (
	"slices"

	"sheetsync/mapping"
	"sheetsync/mapping/record"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Undisplayed returns a part of a tab whose display could show a look-alike, and has not been read.
func Undisplayed(spec mapping.Spec, records *record.Set, tab table.Tab) (grid.Area, bool) {
	anyRow := func(int) bool { return true }
	h, err := table.FindHeader(spec, records.Fields, tab)
	if err != nil {
		top := grid.WholeRows(0, table.TopRows(spec))
		return top, lacksDisplay(tab.Snapshot, top, anyRow)
	}
	header := grid.WholeRows(h.HeaderRow, h.HeaderRow+1)
	if slices.Contains(h.Columns, table.Absent) && lacksDisplay(tab.Snapshot, header, anyRow) {
		return header, true
	}
	// A formatted number that is unmatched may be a code, a month or the like. A query's dates match as they are.
	isUnmatched := func(row int) bool { return records.Find(h.KeyOf(row, records.Keys)) == record.Unmatched }
	for part, column := range h.Columns[:h.Parts] {
		under := grid.Area{Top: h.HeaderRow + 1, Bottom: grid.End, Left: column, Right: column + 1}
		if h.Fields[part].Has.Text && lacksDisplay(tab.Snapshot, under, isUnmatched) {
			return under, true
		}
	}
	return grid.Area{}, false
}

// lacksDisplay reports whether any of an area's rows that count has a number whose display has not been read.
func lacksDisplay(tab *grid.Snapshot, area grid.Area, counts func(row int) bool) bool {
	var cells []grid.Cell
	for row := max(0, area.Top); row < min(area.Bottom, len(tab.Rows)); row++ {
		cells = tab.Rows[row].Cells(cells, area.Left)
		if slices.ContainsFunc(cells[area.Left:min(area.Right, len(cells))], grid.Cell.LacksDisplay) && counts(row) {
			return true
		}
	}
	return false
}
