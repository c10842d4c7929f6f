package diff

import (
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// rewriter works out the changes that make old rows those of records. It must be given the rows down the tab.
type rewriter struct {
	table      *table.Table
	written    []writtenColumn // from left to right
	linked     []int
	formatters []Formatter // of each field
	width      int
	isPlain    bool // a row that is the very same as its record needs no closer look

	have, want  []grid.Cell             // buffers for a row of the tab, and for a record
	mergeValues map[grid.Area]grid.Cell // of the merges whose value the plan decides

	formulas, merges problem.Sample
}

// writtenColumn is a column whose cells in old rows the plan decides.
// No column of the identifier is one: rewriting an identifier would hide a misplaced write.
type writtenColumn struct {
	column int
	field  int // Absent for a column that is to be emptied
}

func newRewriter(d *Diff, omitted []int) *rewriter {
	t := d.Table
	r := &rewriter{
		table: t, linked: d.Plan.Linked, formatters: Formatters(t.Header), width: t.Width(),
		mergeValues: map[grid.Area]grid.Cell{},
	}
	for field := t.Parts; field < len(t.Fields); field++ {
		if !slices.Contains(omitted, field) {
			r.written = append(r.written, writtenColumn{t.Columns[field], field})
		}
	}
	for _, column := range t.Former {
		// Where rows go by place, a former column's values would stand on the wrong rows.
		// A mode that empties the records which leave the query also empties a pivot's column whose value leaves.
		if t.Spec.Mode.Positional() || t.Spec.Mode.Clears && table.WasPivoted(t.Header, column) {
			r.written = append(r.written, writtenColumn{column, table.Absent})
		}
	}
	slices.SortFunc(r.written, func(a, b writtenColumn) int { return a.column - b.column })
	r.isPlain = table.Patterns(t.Fields, t.Tab.Claim) == nil && len(t.Tab.Merges) == 0 &&
		slices.Equal(t.Columns, grid.Span(0, len(t.Columns)))
	return r
}

// rewrite returns the change that makes a row's synced cells those of a record.
func (r *rewriter) rewrite(row int, record grid.Row) (_ grid.Change, differs bool) {
	change := grid.Change{Row: row, Old: r.table.Tab.Row(row)}
	if r.isPlain && change.Old == record {
		return change, false
	}
	r.have = change.Old.Cells(r.have, r.width)
	r.want = record.Cells(r.want, len(r.table.Columns))
	for _, w := range r.written {
		r.rewriteCell(&change, w)
	}
	if record != (grid.Row{}) {
		r.relink(&change)
	}
	if change.Values == nil && change.Formats == nil {
		return change, false
	}
	change.New = grid.NewRow(r.have...)
	return change, true
}

func (r *rewriter) rewriteCell(change *grid.Change, w writtenColumn) {
	at, have := grid.Address{Row: change.Row, Column: w.column}, r.have[w.column]
	want, format := grid.Cell{}, have.Format
	if w.field != table.Absent {
		want = r.want[w.field]
		format = r.formatters[w.field].forOld(have.Format, want)
	}
	if format != have.Format && r.table.Tab.HasType(at) {
		format = have.Format
	}
	if r.isUnderMerge(at, want) {
		return
	}
	if !have.Holds(want) {
		if have.Formula != "" && w.field != table.Absent && !r.table.Fields[w.field].Has.Formulas {
			r.formulas.Add(problem.Cell(at).Was(have))
		}
		change.Values = append(change.Values, w.column)
		want.Noted = have.Noted
		r.have[w.column] = want
	}
	if r.have[w.column].Format = format; format != have.Format {
		change.Formats = append(change.Formats, w.column)
	}
}

// relink gives the row its record's links, which count as formats.
// An identifier's link follows too, since that leaves the identifier's value alone.
func (r *rewriter) relink(change *grid.Change) {
	for _, column := range r.linked {
		have, want := &r.have[column], r.want[slices.Index(r.table.Columns, column)]
		if have.Link != want.Link && !have.IsBlank() {
			have.Link = want.Link
			change.Formats = grid.Including(change.Formats, column)
		}
	}
}

// isUnderMerge reports whether a merge hides a cell, and notes the merge if it shows something else than it should.
func (r *rewriter) isUnderMerge(at grid.Address, want grid.Cell) bool {
	tab := r.table.Tab
	merge, isMerged := tab.MergeAt(at)
	if !isMerged {
		return false
	}
	if at == merge.Corner() {
		r.mergeValues[merge] = want
		return false
	}
	shown, isDecided := r.mergeValues[merge]
	if !isDecided {
		shown = tab.Row(merge.Top).At(merge.Left)
	}
	if at.Column != merge.Left {
		shown = grid.Cell{} // what is merged across belongs to its first column
	}
	if !shown.Holds(want) && !r.merges.Has(merge) {
		r.merges.Add(problem.Cells(merge))
	}
	return true
}
