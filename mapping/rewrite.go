package mapping

import (
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// rewrite returns the change that makes a row's synced cells those of a record.
func (p *planner) rewrite(row int, record grid.Row) (_ grid.Change, differs bool) {
	change := grid.Change{Row: row, Old: p.tab.Row(row)}
	p.have = change.Old.Cells(p.have, p.reach)
	p.want = record.Cells(p.want, len(p.Columns))
	for _, w := range p.written {
		at := grid.Address{Row: row, Column: w.column}
		have := p.have[w.column]
		var want grid.Cell
		format := have.Format
		if w.field != absent {
			want = p.want[w.field]
			format = p.formatters[w.field].forOld(have.Format, want)
		}
		if format != have.Format && p.tab.HasType(at) {
			format = have.Format
		}
		if p.isUnderMerge(at, want) {
			continue
		}
		if !have.Holds(want) {
			p.noteFormula(at, have, w.field)
			change.Values = append(change.Values, w.column)
			want.Noted = have.Noted
			p.have[w.column] = want
		}
		if p.have[w.column].Format = format; format != have.Format {
			change.Formats = append(change.Formats, w.column)
		}
	}
	change.Formats = p.relink(change.Formats, record)
	if change.Values == nil && change.Formats == nil {
		return change, false
	}
	change.New = grid.NewRow(p.have...)
	return change, true
}

// relink gives the row that is being rewritten its record's links, and adds their columns to those of the formats.
// An identifier's link follows too, since that leaves its value alone.
func (p *planner) relink(formats []int, record grid.Row) []int {
	for _, column := range p.diff.Plan.Linked {
		i := slices.Index(p.Columns, column)
		if have := &p.have[column]; record != (grid.Row{}) && have.Link != p.want[i].Link && !have.IsBlank() {
			have.Link = p.want[i].Link
			formats = including(formats, column)
		}
	}
	return formats
}

// noteFormula notes a formula that someone typed into a synced cell, which is about to be put right.
func (p *planner) noteFormula(at grid.Address, have grid.Cell, field int) {
	if have.Formula != "" && field != absent && !p.records.fields[field].hasFormulas {
		p.formulas.Add(problem.Cell(at).Was(have))
	}
}

// isUnderMerge reports whether a merge hides a cell, and notes the merge if it shows something else than it should.
func (p *planner) isUnderMerge(at grid.Address, want grid.Cell) bool {
	merge, isMerged := p.tab.MergeAt(at)
	if !isMerged {
		return false
	}
	if at == merge.Corner() {
		p.mergeValues[merge] = want
		return false
	}
	shown, isDecided := p.mergeValues[merge]
	if !isDecided {
		shown = p.tab.Row(merge.Top).At(merge.Left)
	}
	if at.Column != merge.Left {
		shown = grid.Cell{} // what is merged across belongs to its first column
	}
	if !shown.Holds(want) && !p.merges.Has(merge) {
		p.merges.Add(problem.Cells(merge))
	}
	return true
}
