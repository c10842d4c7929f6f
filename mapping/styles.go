package mapping

import (
	"sheetsync/sink/grid"
)

// Sheets gives a new row the style of its neighbour, highlight and all. It should have what the records share.

// Samples returns the rows whose styles ShareStyles needs, or nil if the plan adds no row to any record.
func (d *Diff) Samples() []grid.Area {
	return areasOf(d.sampledRows())
}

// sampledRows returns the first records and the last, ascending.
func (d *Diff) sampledRows() (rows []int) {
	t := d.table
	if d.Plan.Count(grid.Insert) == 0 {
		return nil
	}
	for row := t.layout.First; row < t.layout.End && len(rows) < sampledRecords; row++ {
		if t.layout.Label(row).IsRecord() {
			rows = append(rows, row)
		}
	}
	return grid.Distinct(rows, t.lastRecords())
}

// ShareStyles gives the plan's new rows the style that a column's records share, wherever the last one has another.
// They get the inputs' controls too.
func (d *Diff) ShareStyles(extras map[grid.Address]grid.Extra) {
	d.giveControls(extras)
	rows := d.sampledRows()
	if rows == nil {
		return
	}
	for column := range d.table.tab.Size.Columns {
		var styles []grid.Style
		for _, row := range rows {
			styles = append(styles, extras[grid.Address{Row: row, Column: column}].Style)
		}
		shared := sharedStyle(styles)
		last := grid.Address{Row: rows[len(rows)-1], Column: column}
		if shared == styles[len(styles)-1] || d.table.tab.IsProtected(last) {
			continue
		}
		if d.Plan.Styles == nil {
			d.Plan.Styles = map[int]grid.Style{}
		}
		d.Plan.Styles[column] = shared
	}
}

// sharedStyle has the properties that two in three of some styles have.
func sharedStyle(styles []grid.Style) grid.Style {
	var all, shared []string
	for _, style := range styles {
		all = append(all, style.Properties()...)
	}
	for property, count := range countEach(all) {
		if 3*count >= 2*len(styles) {
			shared = append(shared, property)
		}
	}
	return grid.NewStyle(shared)
}

// areasOf returns areas that cover some ascending rows, and few others.
func areasOf(rows []int) (areas []grid.Area) {
	const widestGap = 3
	for _, run := range grid.Runs(rows, widestGap) {
		areas = append(areas, grid.WholeRows(run[0], grid.Reach(run)))
	}
	return areas
}
