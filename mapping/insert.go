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
	shared := p.sharedFormats()
	values := slices.Sorted(slices.Values(p.Columns))
	formats := p.columnsToFormat(shared)

	p.diff.Plan.Changes = slices.Grow(p.diff.Plan.Changes, len(p.inserts)+len(p.deletes))
	cells := make([]grid.Cell, p.width())
	for n, record := range p.inserts {
		p.want = p.records.rows[record].Cells(p.want, len(p.Columns))
		for i, want := range p.want {
			// A blank cell carries on the format above it, so that a column's formats stay one range.
			if column := p.Columns[i]; want.IsBlank() && n > 0 {
				cells[column] = grid.Cell{Format: cells[column].Format}
			} else {
				want.Format = p.formatters[i].forNew(shared[i], want)
				cells[column] = want
			}
		}
		row := p.share(grid.NewRow(cells...), record)
		p.plan(grid.Change{Op: grid.Insert, Row: p.end + n, Record: record, New: row, Values: values, Formats: formats})
	}
	p.findFills()
	p.diff.Problems.AddFor(p.shortTotals(), problem.TotalShort)
}

// neighbour is the row whose formats Sheets gives new rows: the record above or, under the header, the row below.
func (p *planner) neighbour() int {
	if p.end-1 == p.Header {
		return p.end
	}
	return p.end - 1
}

// sharedFormats returns, for each field, the format that most numbers among the last records have.
// Without any number, it is the neighbour's.
func (p *planner) sharedFormats() []grid.Format {
	const sampled = 20
	shared := make([]grid.Format, len(p.Columns))
	for i, column := range p.Columns {
		shared[i] = p.tab.Row(p.neighbour()).At(column).Format
		counts := map[grid.Format]int{}
		most := 0
		for row := max(p.Header+1, p.end-sampled); row < p.end; row++ {
			cell := p.tab.Row(row).At(column)
			if !isNumeric(cell) {
				continue
			}
			if counts[cell.Format]++; counts[cell.Format] >= most {
				shared[i], most = cell.Format, counts[cell.Format]
			}
		}
	}
	return shared
}

// columnsToFormat returns the columns in which any new cell has a format, or would inherit one.
// There every new cell gets its format set: by the time that it lands, it may have another neighbour.
func (p *planner) columnsToFormat(shared []grid.Format) []int {
	needed := make([]bool, len(p.Columns))
	for _, record := range p.inserts {
		p.want = p.records.rows[record].Cells(p.want, len(p.Columns))
		for i, want := range p.want {
			needed[i] = needed[i] || p.formatters[i].forNew(shared[i], want) != grid.Format{}
		}
	}
	inherited := p.synced(p.tab.Row(p.neighbour()))
	var columns []int
	for _, i := range p.byColumn {
		if needed[i] || inherited[i].Format != (grid.Format{}) {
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
	for row := p.end; row < len(p.tab.Rows); row++ {
		for column, cell := range p.tab.Row(row).Cells(p.have, 0) {
			if end, ok := grid.RangeEnd(cell.Formula); ok && end > p.Header && end < p.end {
				short.Add(problem.Cell(grid.Address{Row: row, Column: column}))
			}
		}
	}
	return short
}
