// Package style keeps a table's looks and order: notes on its headers, widths, warnings, the style of new rows,
// and sort. Whatever people have changed of those stays as they have it.
//
// Sheets gives a new row the style of its neighbour, highlight and all. Share gives it what the records share:
//
//	2   7   Acme   italic
//	3   9   Bolt   italic
//	4   4   Core   italic, on yellow
//	5   12  Dyne   italic               the new row
package style

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Samples returns the rows whose styles Share and ShareAcross need, which for most plans are none.
func Samples(d *diff.Diff) []grid.Area {
	rows := sampledRows(d)
	if rows != nil {
		rows = append(rows, d.Neighbours()...)
	}
	for _, band := range pivotBands(d.Table) {
		rows = append(rows, sampleOf(band)...)
	}
	return grid.AreasOf(grid.Distinct(rows))
}

// sampledRows returns the first records and the last, ascending.
func sampledRows(d *diff.Diff) (rows []int) {
	t := d.Table
	if d.Plan.Count(grid.Insert) == 0 {
		return nil
	}
	for row := t.Layout.First; row < t.Layout.End && len(rows) < table.SampleSize; row++ {
		if t.IsRecord(row) {
			rows = append(rows, row)
		}
	}
	return grid.Distinct(rows, t.LastRecords())
}

// Share gives a plan's new rows the style that a column's records share, wherever a neighbour has another.
func Share(d *diff.Diff, extras map[grid.Address]grid.Extra) {
	tab, rows, neighbours := d.Table.Tab, sampledRows(d), d.Neighbours()
	if rows == nil {
		return
	}
	for column := range tab.Size.Columns {
		var styles []grid.Style
		for _, row := range rows {
			styles = append(styles, extras[grid.Address{Row: row, Column: column}].Style)
		}
		shared, last := sharedStyle(styles), grid.Address{Row: rows[len(rows)-1], Column: column}
		differs := func(row int) bool { return extras[grid.Address{Row: row, Column: column}].Style != shared }
		if !slices.ContainsFunc(neighbours, differs) || tab.IsProtected(last) {
			continue
		}
		if d.Plan.Styles == nil {
			d.Plan.Styles = map[int]grid.Style{}
		}
		d.Plan.Styles[column] = shared
	}
}

// isShared reports whether so many of some cells are two in three.
func isShared(count, of int) bool { return 3*count >= 2*of }

// sharedStyle has the properties that some styles share.
func sharedStyle(styles []grid.Style) grid.Style {
	var all, shared []string
	for _, style := range styles {
		all = append(all, style.Properties()...)
	}
	for property, count := range grid.CountEach(all) {
		if isShared(count, len(styles)) {
			shared = append(shared, property)
		}
	}
	return grid.NewStyle(shared)
}
