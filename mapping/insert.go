package mapping

import (
	"fmt"
	"slices"

	"sheetsync/internal/phrase"
	"sheetsync/sink/grid"
)

// insert plans the new rows, under the last record.
func (d *differ) insert() {
	if len(d.inserts) == 0 {
		return
	}
	t := d.table
	// A new row takes its formats from the record above it or, under the header, from the row below.
	neighbour := t.end - 1
	if neighbour == t.header {
		neighbour = t.end
	}
	inherited := t.synced(d.tab.Row(neighbour), nil)
	values, formats := slices.Sorted(slices.Values(t.columns)), d.columnsToFormat(inherited)

	d.Plan.Changes = slices.Grow(d.Plan.Changes, len(d.inserts)+len(d.leavers))
	cells := make([]grid.Cell, d.width())
	for n, record := range d.inserts {
		d.want = d.rows[record].Cells(d.want, len(d.fields))
		for i, want := range d.want {
			// A blank cell carries on the format above it, so that a column's formats stay one range.
			if column := t.columns[i]; want.IsBlank() && n > 0 {
				cells[column] = grid.Cell{Format: cells[column].Format}
			} else {
				want.Format = reformat(inherited[i].Format, want, d.patterns[i])
				cells[column] = want
			}
		}
		row := d.share(grid.NewRow(cells...), record)
		d.Plan.Changes = append(d.Plan.Changes,
			grid.Change{Op: grid.Insert, Row: t.end + n, Record: record, New: row, Values: values, Formats: formats})
	}
	d.findFills()
	d.warnOfShortFooter()
}

// columnsToFormat returns the columns in which some new cell needs another format than it inherits.
// There every new cell gets its format set, since a later batch inherits from an earlier one.
func (d *differ) columnsToFormat(inherited []grid.Cell) []int {
	needed := make([]bool, len(d.fields))
	for _, record := range d.inserts {
		d.want = d.rows[record].Cells(d.want, len(d.fields))
		for i, want := range d.want {
			needed[i] = needed[i] || reformat(inherited[i].Format, want, d.patterns[i]) != inherited[i].Format
		}
	}
	var columns []int
	for _, i := range d.byColumn {
		if needed[i] {
			columns = append(columns, d.table.columns[i])
		}
	}
	return columns
}

// findFills finds the formulas that people have filled down to the last two records.
// An array formula stands in one row only, and is so left to spill.
func (d *differ) findFills() {
	t := d.table
	last, previous := t.end-1, t.end-2
	for previous > t.header && d.spec.Mode.HasIdentifier() && d.tabKey(d.tab.Row(previous), t.columns) == "" {
		previous--
	}
	if previous <= t.header {
		return
	}
	for column, cell := range d.tab.Row(last).Cells(nil, 0) {
		if cell.Formula != "" && d.tab.Row(previous).At(column).Formula != "" && column >= t.left && !slices.Contains(t.columns, column) {
			d.Plan.Fills = append(d.Plan.Fills, grid.Fill{From: grid.Address{Row: last, Column: column}, Formula: cell.Formula})
		}
	}
}

// warnOfShortFooter names the footer's ranges that end at the last record: Sheets does not stretch them.
func (d *differ) warnOfShortFooter() {
	var short phrase.Sample
	moved := len(d.inserts)
	for _, change := range d.leavers {
		if change.Op == grid.Delete {
			moved--
		}
	}
	for row := d.table.end; row < len(d.tab.Rows); row++ {
		for column, cell := range d.tab.Row(row).Cells(d.have, 0) {
			if end, ok := grid.RangeEnd(cell.Formula); ok && end > d.table.header && end < d.table.end {
				short.Add("%s", grid.Address{Row: row + moved, Column: column})
			}
		}
	}
	if short.Count > 0 {
		d.Problems = append(d.Problems, fmt.Sprintf("the footer's formula in %s stops short of the new rows; "+
			"end its range with INDEX, as in =SUM(B2:INDEX(B:B,ROW()-1)), and it will follow", short))
	}
}
