package mapping

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// planner turns what a comparison finds, row by row, into a plan.
type planner struct {
	*table
	diff       *Diff
	written    []writtenColumn // from left to right
	formatters []formatter     // of each field
	reach      int             // how wide a row must be to hold them

	isPlain bool // a row that is the very same as its record needs no closer look

	inserts []int         // records
	deletes []grid.Change // down the tab
	have    []grid.Cell   // a buffer for a row of the tab
	want    []grid.Cell   // a buffer for a record

	mergeValues               map[grid.Area]grid.Cell // of the merges whose value the plan decides
	doubled, formulas, merges problem.Sample
}

// writtenColumn is a column whose cells in old rows the plan decides. An identifier's
// is none: rewriting it would hide a misplaced write.
type writtenColumn struct {
	column int
	field  int // absent for one that is to be emptied
}

func newPlanner(t *table) *planner {
	mode := t.records.spec.Mode
	p := &planner{
		table:       t,
		diff:        &Diff{Place: t.Place, IsFinal: true, table: t},
		mergeValues: map[grid.Area]grid.Cell{},
	}
	p.diff.Plan = grid.Plan{Header: t.Header, Keys: t.keyColumns(), Identified: mode.Keyed, Ordered: mode.Positional()}
	p.reach = t.width()
	patterns := t.patterns()
	p.isPlain = patterns == nil && len(t.tab.Merges) == 0 && slices.Equal(t.Columns, grid.Span(0, len(t.Columns)))
	for i, f := range t.records.fields {
		p.formatters = append(p.formatters, formatter{patterns[f.digest], f.hasUnits})
		if !f.identity {
			p.written = append(p.written, writtenColumn{t.Columns[i], i})
		}
		if f.Link != "" {
			p.diff.Plan.Linked = append(p.diff.Plan.Linked, t.Columns[i])
		}
	}
	for _, column := range t.former {
		// By place, their values would stand on the wrong rows. A pivot's value that has left is as a row that has.
		if mode.Positional() || mode.Clears && t.wasPivoted(column) {
			p.written = append(p.written, writtenColumn{column, absent})
		}
	}
	slices.SortFunc(p.written, func(a, b writtenColumn) int { return a.column - b.column })
	return p
}

func (p *planner) plan(change grid.Change) {
	changes := p.diff.Plan.Changes
	if last := len(changes) - 1; last >= 0 && slices.Equal(changes[last].Values, change.Values) {
		change.Values = changes[last].Values // which a long plan then holds once
	}
	// Where most rows change, room is made for them all at once: each step of growth would hold the plan twice.
	const many = 10_000
	if len(changes) == many && change.Op == grid.Update && change.Row < 2*many {
		p.diff.Plan.Changes = slices.Grow(changes, len(p.tab.Rows)-change.Row)
	}
	p.diff.Plan.Changes = append(p.diff.Plan.Changes, change)
}

// planHeaders writes the headers of new fields, and takes away those of the columns that have been emptied.
func (p *planner) planHeaders() {
	change := grid.Change{Op: grid.Head, Row: p.Header, Record: grid.NoRecord, Old: p.tab.Row(p.Header)}
	cells := change.Old.Cells(nil, p.width())
	write := func(column int, header string) {
		cell := grid.TextCell(header)
		cell.Format, cell.Noted = cells[column].Format, cells[column].Noted
		cells[column] = cell
		change.Values = append(change.Values, column)
	}
	for _, i := range p.added {
		write(p.Columns[i], p.records.fields[i].Header)
	}
	for _, i := range p.addedInputs {
		write(p.inputs[i], p.records.spec.Inputs[i].Header)
	}
	for _, column := range p.emptiedColumns() {
		write(column, "")
	}
	if change.Values != nil {
		slices.Sort(change.Values)
		change.New = grid.NewRow(cells...)
		p.plan(change)
	}
}

// emptiedColumns returns the former columns of a positional mode in which no record holds anything.
// The header goes last, and in a round of its own: until then it is what shows that the values are the sync's.
func (p *planner) emptiedColumns() (emptied []int) {
	if !p.records.spec.Mode.Positional() {
		return nil
	}
	for _, column := range p.former {
		p.diff.Problems.Add(problem.ColumnDropped(layout.Displayed(p.tab.Row(p.Header).At(column)), column))
		hasValues := slices.ContainsFunc(p.slots(), func(row int) bool {
			return !p.tab.Row(row).At(column).Holds(grid.Cell{})
		})
		if hasValues {
			p.diff.IsFinal = false
		} else {
			emptied = append(emptied, column)
		}
	}
	p.former = slices.DeleteFunc(p.former, func(column int) bool { return slices.Contains(emptied, column) })
	return emptied
}

// match plans for a row that stands for one of the query's records.
func (p *planner) match(row, record int) {
	p.diff.live++
	if !p.records.spec.Mode.Updates || p.isPlain && p.tab.Row(row) == p.records.rows[record] {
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
		change := grid.Change{Op: grid.Delete, Row: row, Record: grid.NoRecord, Old: p.tab.Row(row)}
		p.deletes = append(p.deletes, change)
	case !p.records.spec.Mode.Clears:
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
func (t *table) share(row grid.Row, record int) grid.Row {
	if row == t.records.rows[record] {
		return t.records.rows[record]
	}
	return row
}

// planRows completes the changes. After the updates come the inserts, and then the deletes up the tab.
func (p *planner) planRows() {
	var places []int
	if len(p.inserts) > 0 {
		places = []int{p.layout.End}
	}
	p.planTotals(places)
	p.insert()
	p.giveInputs()
	p.noteLandmarks()
	slices.Reverse(p.deletes)
	p.diff.Plan.Changes = append(p.diff.Plan.Changes, p.deletes...)
}

func (p *planner) planClaims(tab Tab) {
	plan := &p.diff.Plan
	others := p.updateOthers(tab.Others)
	claim := p.newClaim()
	claim.Notes = p.planNotes()
	claim.Widths = p.planWidths()
	claim.Inputs = p.planControls()
	if claim.Filled = p.fillInputs(); p.records.spec.Stored != nil {
		claim.KeyTypes = p.keyTypes()
	}
	claim.Reformats = tab.MayBeSkimmed && plan.Linked == nil && slices.ContainsFunc(plan.Changes, setsOnlyAFormat)
	p.diff.Reformats = claim.Reformats
	takesOver := p.records.spec.Adopt && others != nil
	if isOutdated(tab.Claim, claim, !plan.IsEmpty()) || takesOver {
		plan.Claims = slices.Concat(others, []grid.Claim{claim})
	}
}

// setsOnlyAFormat reports whether a change has a cell whose value would not show that it is yet to be made.
func setsOnlyAFormat(change grid.Change) bool {
	return slices.ContainsFunc(change.Formats, func(column int) bool { return !slices.Contains(change.Values, column) })
}

// joinTable has new rows and columns join the native Table that the records stand in.
func (p *planner) joinTable() {
	native := p.nativeTable()
	if native.ID == "" {
		return
	}
	// Records that have come to stand under a Table are taken in, but nothing else is.
	isNoRecord := func(row int) bool { return !p.layout.Label(row).IsRecord() }
	if !slices.ContainsFunc(grid.Span(native.BodyEnd(), p.layout.End), isNoRecord) {
		p.diff.Plan.Table = native
	} else if len(p.inserts) > 0 {
		p.diff.Problems.Add(problem.RowsOutsideTable(native))
	}
}

// explain adds the problems that a person should know of, though the plan goes ahead.
func (p *planner) explain() {
	problems := &p.diff.Problems
	problems.AddFor(p.doubled, problem.IdentifierDoubled)
	problems.AddFor(p.formulas, problem.FormulasReplaced)
	problems.AddFor(p.merges, problem.MergesInTheWay)
	for _, column := range p.former {
		if p.hasLeftUnasked(column) {
			problems.Add(problem.ColumnLeft(layout.Displayed(p.tab.Row(p.Header).At(column)), column))
		}
	}
	var spared, others problem.Sample
	for row := p.Header + 1; row < p.layout.Second; row++ {
		if !p.layout.Label(row).InDoubt {
			continue
		}
		if p.records.spec.Mode.Keyed {
			p.diff.Unmatched++
		}
		if example := problem.Row(row).Holding(p.tab.Row(row)); p.mayDelete(row) {
			spared.Add(example)
		} else {
			others.Add(example)
		}
	}
	problems.AddFor(spared, problem.RowsSpared)
	problems.AddFor(others, problem.RowsInDoubt)
}
