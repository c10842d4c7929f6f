package mapping

import (
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// insert plans the new rows, under the last record.
func (p *planner) insert() {
	if len(p.inserts) == 0 {
		return
	}
	// A new row takes its formats from the record above it or, under the header, from the row below.
	neighbour := p.end - 1
	if neighbour == p.Header {
		neighbour = p.end
	}
	inherited := p.synced(p.tab.Row(neighbour))
	values := slices.Sorted(slices.Values(p.Columns))
	formats := p.columnsToFormat(inherited)

	p.diff.Plan.Changes = slices.Grow(p.diff.Plan.Changes, len(p.inserts)+len(p.deletes))
	cells := make([]grid.Cell, p.width())
	for n, record := range p.inserts {
		p.want = p.records.rows[record].Cells(p.want, len(p.Columns))
		for i, want := range p.want {
			// A blank cell carries on the format above it, so that a column's formats stay one range.
			if column := p.Columns[i]; want.IsBlank() && n > 0 {
				cells[column] = grid.Cell{Format: cells[column].Format}
			} else {
				want.Format = reformat(inherited[i].Format, want, p.patterns[i])
				cells[column] = want
			}
		}
		row := p.share(grid.NewRow(cells...), record)
		p.plan(grid.Change{Op: grid.Insert, Row: p.end + n, Record: record, New: row, Values: values, Formats: formats})
	}
	p.findFills()
	p.diff.Problems.AddFor(p.shortTotals(), problem.TotalShort)
}

// columnsToFormat returns the columns in which some new cell needs another format than it inherits.
// There every new cell gets its format set, since a later batch inherits from an earlier one.
func (p *planner) columnsToFormat(inherited []grid.Cell) []int {
	needed := make([]bool, len(p.Columns))
	for _, record := range p.inserts {
		p.want = p.records.rows[record].Cells(p.want, len(p.Columns))
		for i, want := range p.want {
			needed[i] = needed[i] || reformat(inherited[i].Format, want, p.patterns[i]) != inherited[i].Format
		}
	}
	var columns []int
	for _, i := range p.byColumn {
		if needed[i] {
			columns = append(columns, p.Columns[i])
		}
	}
	return columns
}

// findFills finds the formulas that people have filled down to the last two records.
// An array formula stands in one row only, and is so left to spill.
func (p *planner) findFills() {
	last := p.end - 1
	previous := last - 1
	for previous > p.Header && p.records.spec.Mode.Keyed && p.key(previous) == "" {
		previous--
	}
	if previous <= p.Header {
		return
	}
	for column, cell := range p.tab.Row(last).Cells(nil, 0) {
		isPeoples := column >= p.Left && !slices.Contains(p.Columns, column)
		if isPeoples && cell.Formula != "" && p.tab.Row(previous).At(column).Formula != "" {
			fill := grid.Fill{From: grid.Address{Row: last, Column: column}, Formula: cell.Formula}
			p.diff.Plan.Fills = append(p.diff.Plan.Fills, fill)
		}
	}
}

// shortTotals finds the footer's ranges that end at the last record: Sheets does not stretch them.
func (p *planner) shortTotals() (short problem.Sample) {
	moved := len(p.inserts) - len(p.deletes)
	for row := p.end; row < len(p.tab.Rows); row++ {
		for column, cell := range p.tab.Row(row).Cells(p.have, 0) {
			if end, ok := grid.RangeEnd(cell.Formula); ok && end > p.Header && end < p.end {
				short.Add(problem.Cell(grid.Address{Row: row + moved, Column: column}))
			}
		}
	}
	return short
}
