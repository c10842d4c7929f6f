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
	last := p.lastRecords()
	shared := p.sharedFormats(last)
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
		change := grid.Change{Op: grid.Insert, Row: p.layout.End + n, Record: record, Values: values, Formats: formats}
		change.New = p.share(grid.NewRow(cells...), record)
		p.plan(change)
	}
	p.findFills(last)
}

// sampledRecords is how many records, at an end of the table, show what new rows should look like.
const sampledRecords = 20

// lastRecords returns the rows of the last few records, from the bottom up.
func (t *table) lastRecords() (rows []int) {
	for row := t.layout.End - 1; row >= t.layout.First && len(rows) < sampledRecords; row-- {
		if t.layout.Label(row).IsRecord() {
			rows = append(rows, row)
		}
	}
	return rows
}

// neighbour is the row whose formats Sheets gives new rows: the one above or, under the header, the one below.
func (t *table) neighbour() int {
	if t.layout.End-1 == t.Header {
		return t.layout.End
	}
	return t.layout.End - 1
}

// updated returns a row as the plan's updates leave it.
func (p *planner) updated(row int) grid.Row {
	changes := p.diff.Plan.Changes
	if first := slices.IndexFunc(changes, func(c grid.Change) bool { return c.Op >= grid.Insert }); first >= 0 {
		changes = changes[:first]
	}
	byRow := func(c grid.Change, row int) int { return c.Row - row }
	if i, found := slices.BinarySearchFunc(changes, row, byRow); found {
		return changes[i].New
	}
	return p.tab.Row(row)
}

// sharedFormats returns, for each field, the format that most of the numbers in some records have.
// Of formats that are as common, the lowest wins. Without any number, it is the neighbour's.
func (p *planner) sharedFormats(records []int) []grid.Format {
	shared := make([]grid.Format, len(p.Columns))
	for i, cell := range p.synced(p.updated(p.neighbour())) {
		shared[i] = cell.Format
	}
	counts := make([]map[grid.Format]int, len(p.Columns))
	for _, row := range slices.Backward(records) {
		for i, cell := range p.synced(p.updated(row)) {
			if counts[i] == nil {
				counts[i] = map[grid.Format]int{}
			}
			if !isNumeric(cell) {
				continue
			}
			if counts[i][cell.Format]++; counts[i][cell.Format] >= counts[i][shared[i]] {
				shared[i] = cell.Format
			}
		}
	}
	return shared
}

// columnsToFormat returns the columns in which any new cell has a format, or would inherit one.
// There every new cell gets its format set: by the time that it lands, it may have another neighbour.
func (p *planner) columnsToFormat(shared []grid.Format) (columns []int) {
	needed := make([]bool, len(p.Columns))
	for _, record := range p.inserts {
		p.want = p.records.rows[record].Cells(p.want, len(p.Columns))
		for i, want := range p.want {
			needed[i] = needed[i] || p.formatters[i].forNew(shared[i], want) != grid.Format{}
		}
	}
	for i, inherited := range p.synced(p.updated(p.neighbour())) {
		if needed[i] || inherited.Format != (grid.Format{}) {
			columns = append(columns, p.Columns[i])
		}
	}
	slices.Sort(columns)
	return columns
}

// findFills finds the formulas that people have filled down to the last two records.
// An array formula stands in one row only, and is so left to spill.
func (p *planner) findFills(last []int) {
	if len(last) < 2 {
		return
	}
	plan := &p.diff.Plan
	var stuck problem.Sample
	for column, cell := range p.tab.Row(last[0]).Cells(nil, 0) {
		fill := grid.Formula{At: grid.Address{Row: last[0], Column: column}, Text: cell.Formula}
		isPeoples := column >= p.Left && !p.isSynced(column) && !p.isWrittenBack(column)
		isFilledDown := cell.Formula != "" && p.tab.Row(last[1]).At(column).Formula != ""
		switch {
		case !isPeoples || !isFilledDown || slices.Contains(plan.Totals, fill):
		case !p.canWriteBack(fill):
			stuck.Add(problem.Cell(fill.At))
		default:
			plan.Fills = append(plan.Fills, fill)
		}
	}
	p.diff.Problems.AddFor(stuck, problem.FillStuck)
}
