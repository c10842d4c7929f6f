package mapping

import (
	"reflect"
	"slices"

	"sheetsync/sink/grid"
)

// planner turns what a comparison finds, row by row, into a plan.
type planner struct {
	*table
	diff       *Diff
	formatters []formatter // of each field
	byColumn   []int       // the fields from left to right

	inserts []int         // records
	deletes []grid.Change // down the tab
	have    []grid.Cell   // a buffer for a row of the tab
	want    []grid.Cell   // a buffer for a record
}

func newPlanner(t *table, old *grid.Claim) *planner {
	p := &planner{table: t, diff: &Diff{Place: t.Place, table: t}}
	p.diff.Plan = grid.Plan{Header: t.Header, Keys: t.keyColumns(), Identified: t.records.spec.Mode.Keyed}
	p.byColumn = grid.Span(0, len(t.Columns))
	slices.SortFunc(p.byColumn, func(a, b int) int { return t.Columns[a] - t.Columns[b] })

	claim := newClaim(t.records, old)
	if !reflect.DeepEqual(claim, old) {
		p.diff.Plan.Claim = claim
	}
	for _, f := range t.records.fields {
		p.formatters = append(p.formatters, formatter{claim.Formats[digest(f)], f.hasUnits})
	}
	return p
}

func (p *planner) plan(change grid.Change) { p.diff.Plan.Changes = append(p.diff.Plan.Changes, change) }

func (p *planner) addHeaders() {
	if len(p.added) == 0 {
		return
	}
	change := grid.Change{Op: grid.Head, Row: p.Header, Record: grid.NoRecord, Old: p.tab.Row(p.Header)}
	cells := change.Old.Cells(nil, p.width())
	for _, i := range p.added {
		column := p.Columns[i]
		cells[column].Kind = grid.Text
		cells[column].Text = p.records.fields[i].Header
		change.Values = append(change.Values, column)
	}
	change.New = grid.NewRow(cells...)
	p.plan(change)
}

// match plans for a row that stands for one of the query's records.
func (p *planner) match(row, record int) {
	p.diff.live++
	if !p.records.spec.Mode.Updates {
		return
	}
	if change, differs := p.rewrite(row, p.records.rows[record]); differs {
		change.Op = grid.Update
		change.Record = record
		change.New = p.share(change.New, record)
		p.plan(change)
	}
}

// leave plans for a row that has left the query.
func (p *planner) leave(row int) {
	switch {
	case p.mayDelete(row):
		p.deletes = append(p.deletes,
			grid.Change{Op: grid.Delete, Row: row, Record: grid.NoRecord, Old: p.tab.Row(row)})
	case !p.records.spec.Mode.Clears || p.isTotal(row):
		return
	default:
		change, differs := p.rewrite(row, grid.Row{})
		if !differs {
			return
		}
		change.Op = grid.Clear
		change.Record = grid.NoRecord
		p.plan(change)
	}
	p.diff.live++
	p.diff.removed++
}

// share saves the memory of a row that is just its record, as in a tab that nobody has rearranged.
func (p *planner) share(row grid.Row, record int) grid.Row {
	if row == p.records.rows[record] {
		return p.records.rows[record]
	}
	return row
}

// rewrite returns the change that makes a row's synced cells those of a record.
func (p *planner) rewrite(row int, record grid.Row) (_ grid.Change, differs bool) {
	change := grid.Change{Row: row, Old: p.tab.Row(row)}
	p.have = change.Old.Cells(p.have, p.width())
	p.want = record.Cells(p.want, len(p.Columns))
	for _, i := range p.byColumn {
		if p.records.fields[i].identity {
			continue // rewriting it would hide a misplaced write
		}
		column := p.Columns[i]
		have, want := p.have[column], p.want[i]
		cell := have
		if !have.Holds(want) {
			change.Values = append(change.Values, column)
			cell = want
			cell.Noted = have.Noted
		}
		cell.Format = p.formatters[i].forOld(have.Format, want)
		if cell.Format != have.Format {
			change.Formats = append(change.Formats, column)
		}
		p.have[column] = cell
	}
	if change.Values == nil && change.Formats == nil {
		return change, false
	}
	change.New = grid.NewRow(p.have...)
	return change, true
}

// finish completes the plan. After the updates come the inserts, and then the deletes up the tab.
func (p *planner) finish() *Diff {
	p.insert()
	slices.Reverse(p.deletes)
	p.diff.Plan.Changes = append(p.diff.Plan.Changes, p.deletes...)
	return p.diff
}
