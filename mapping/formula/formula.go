// Package formula keeps the meaning of people's formulas, in any tab, as a plan inserts, deletes and sorts rows.
//
// Sheets rewrites a reference by its position. People mean "all the records", "the row above" or "this record":
//
//	    A      B            C                   by Sheets alone          as it is meant
//	1   id     v            Balance
//	2   7      10           =B2                 =B2                      =B2
//	3   9      20           =C2+B3    leaves
//	4   4      30           =C3+B4              =#REF!+B3                =C2+B3
//	           5                      is new                             =C3+B4
//	5   Total  =SUM(B2:B4)                      =SUM(B2:B3)              =SUM(B2:B4)
//
// Follow finds the dependants of a plan, and names those that cannot follow it. ForBatch works out for each
// batch what Sheets would make of them, and has it write those that would differ. Only references ever change.
package formula

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// maxRewritten is how many formulas one batch can write again, within the size of a request.
const maxRewritten = 60_000

// Follow gives a plan its dependants. It returns the formulas that cannot follow, and those of the columns as the
// plan leaves them.
func Follow(d *diff.Diff, isNewTab bool) Outcome {
	t := d.Table
	if total := t.Layout.TypedTotal; total >= 0 && len(d.Plan.Changes) > 0 {
		var row problem.Sample
		row.Add(problem.Row(total))
		d.Problems.Add(problem.TotalTyped(row))
	}
	if !Matters(d) {
		return Outcome{}
	}
	d.Plan.Dependants.Sections = sectionsFor(d)
	followPivot(t, &d.Plan.Dependants)
	keepEmptiedSections(d)
	dropSpareRow(d)
	if !isNewTab {
		lift(d)
	}
	m := moveOf(d.Plan, t.Tab.Title)
	m.deleted = d.Deleted
	outcome := choose(&d.Plan, t, m)
	outcome.Columns = columnsAfter(t, m)
	nameShortTotals(d, m)
	return outcome
}

// Matters reports whether a plan can bend any formula.
func Matters(d *diff.Diff) bool { return d.MovesRows() || gainsColumns(d.Table) }

// FollowSort returns the plan of a sort, with its dependants, and the formulas that cannot follow it.
func FollowSort(t *table.Table, order *grid.Order) (grid.Plan, Outcome) {
	plan := grid.Plan{Order: order, Dependants: grid.Dependants{Sections: t.Layout.Sections()}}
	return plan, choose(&plan, t, moveOf(plan, t.Tab.Title))
}

// sectionsFor returns a table's sections. A blank row at the top, or one above which the plan inserts,
// stands for a section without records.
func sectionsFor(d *diff.Diff) grid.Sections {
	rows := d.Table.Layout
	sections := slices.DeleteFunc(rows.Sections(), func(s grid.Area) bool { return s.Top == s.Bottom })
	for _, at := range grid.Distinct(moveOf(d.Plan, "").inserted, []int{rows.First}) {
		isJoined := slices.ContainsFunc(sections, func(s grid.Area) bool { return s.Top <= at && at <= s.Bottom })
		if role := rows.Label(at).Role; !isJoined && (role == layout.Blank || role == layout.Filler) {
			sections = append(sections, grid.WholeRows(at, at))
		}
	}
	slices.SortFunc(sections, func(a, b grid.Area) int { return a.Top - b.Top })
	return sections
}

// keepEmptiedSections leaves one blank row of a section whose records all go, if a formula holds on to that section.
// A range that loses all of its rows is lost for good, and so is the formula of the first position.
func keepEmptiedSections(d *diff.Diff) {
	t := d.Table
	m := moveOf(d.Plan, t.Tab.Title)
	m.deleted = d.Deleted
	hasFirst := func(column grid.ColumnFormula) bool { return column.First.Text != "" }
	holdsFirst := len(m.sections) == 1 && slices.ContainsFunc(t.Formulas().Columns, hasFirst)
	for _, section := range slices.Backward(m.sections) {
		isEmptied := section.Top < section.Bottom && m.above(section.Top) == m.below(section.Bottom)
		if isEmptied && (holdsFirst || savesARange(t, m, section.Bottom)) {
			d.InsertSpare(section.Bottom)
		}
	}
}

// savesARange reports whether one more row would save a range that a move loses.
func savesARange(t *table.Table, m move, row int) bool {
	with := m
	with.inserted = slices.Sorted(slices.Values(append([]int{row}, m.inserted...)))
	isSaved := func(formula, home string) bool {
		return m.each(formula, home, m.meant) == lostText && with.each(formula, home, with.meant) != lostText
	}
	return slices.ContainsFunc(t.Formulas().Others, func(f grid.Formula) bool { return isSaved(f.Text, m.title) }) ||
		slices.ContainsFunc(t.Remote, func(f grid.Remote) bool { return isSaved(f.Text, "") })
}

// dropSpareRow deletes the blank row that an earlier run has left, once there are records again.
func dropSpareRow(d *diff.Diff) {
	t, row := d.Table, d.Table.Layout.First
	role := t.Layout.Label(row).Role
	isSpare := t.Tab.Claim != nil && t.Tab.Claim.HasSpareRow && (role == layout.Blank || role == layout.Filler)
	if isSpare && d.Deleted == nil && slices.Contains(moveOf(d.Plan, "").inserted, row) && !t.IsTypedIn(row) {
		d.DeleteSpare(row)
	}
}

// choose gives a plan the dependants that a move would bend, and that can be written. It returns the others.
func choose(plan *grid.Plan, t *table.Table, m move) (outcome Outcome) {
	chosen, room := &plan.Dependants, maxRewritten
	for _, column := range t.Formulas().Columns {
		chosen.Columns = append(chosen.Columns, chooseColumn(t, m, column, &room, &outcome))
	}
	for _, formula := range t.Formulas().Others {
		_, stays := m.row(formula.At.Row)
		natural, isSure := m.natural(formula)
		switch meant := m.typed(formula); {
		case !stays || meant == natural && isSure && meant != lostText && !m.gainsAndLoses(formula.Text, m.title):
		case meant != lostText && room > 0 && canWrite(t.Tab.Properties, formula):
			chosen.Cells, room = append(chosen.Cells, formula), room-1
		case meant != natural || meant == lostText:
			outcome.Stuck = append(outcome.Stuck, grid.Remote{Formula: formula})
		}
	}
	for _, remote := range t.Remote {
		switch meant := m.remote(remote.Text); {
		case meant == m.each(remote.Text, "", m.bySheets) && meant != lostText && !m.gainsAndLoses(remote.Text, ""):
		case meant != lostText && room > 0 && !remote.IsProtected && canSpell(t.Tab.Properties, remote.Text):
			chosen.Remote, room = append(chosen.Remote, remote), room-1
		default:
			outcome.Stuck = append(outcome.Stuck, remote)
		}
	}
	return outcome
}

// gainsAndLoses reports whether a formula needs the move's inserts to be followed, though its deletes undo the need.
func (m move) gainsAndLoses(formula, home string) bool {
	m.deleted = nil
	return m.each(formula, home, m.meant) != m.each(formula, home, m.bySheets)
}

// chooseColumn returns as much of a column's formula as a move needs, and as can be written.
func chooseColumn(t *table.Table, m move, column grid.ColumnFormula, room *int, outcome *Outcome) grid.ColumnFormula {
	tab := t.Tab.Properties
	if column.IsFilled && m.inserted != nil && !canSpell(tab, column.Form.Text) {
		column.IsFilled, outcome.Unfilled = false, append(outcome.Unfilled, column.Form)
	}
	if !mayBend(column, m.title) && m.sorted == nil && m.pivot == m.wider {
		// Only a lift's sort can touch such a column, in the one row that it moves.
		column.Copies = slices.DeleteFunc(slices.Clone(column.Copies), func(cell grid.Formula) bool {
			return !m.isLifted(cell.At.Row) || !canWrite(tab, cell)
		})
		return column
	}
	trial := &follower{move: m, batch: &grid.Plan{}}
	trial.followColumn(column)
	count := len(trial.stretches)
	if count > len(column.Copies)/2 {
		count += len(m.inserted) // each batch writes the rows of the batches before it too
	}
	isStuck := func(cell grid.Formula) bool { return !canWrite(tab, cell) }
	if count > *room || slices.ContainsFunc(trial.batch.Replaced, isStuck) {
		outcome.Stuck = append(outcome.Stuck, grid.Remote{Formula: trial.batch.Replaced[0]})
		column.First, column.Copies, column.IsLeft = grid.Formula{}, nil, true
		return column
	}
	*room -= count
	return column
}

// mayBend reports whether rows that come or go can bend a column's formula. Most read only their own row,
// and cells outside the records.
func mayBend(column grid.ColumnFormula, title string) bool {
	form := column.Form
	return !column.IsLeft && (column.First.Text != "" ||
		slices.ContainsFunc(grid.References(form.Text), func(ref grid.Reference) bool {
			isOwn := func(corner grid.Corner) bool { return corner.Row == form.At.Row && !corner.FixedRow }
			return ref.IsIn(title) && ref.From.Row != grid.Unbounded && (!isOwn(ref.From) || !isOwn(ref.To))
		}))
}

// columnsAfter returns the columns' formulas as a whole plan leaves them, each as it reads in the second record's row.
func columnsAfter(t *table.Table, m move) (forms []grid.Formula) {
	second := m.above(t.Layout.First) + 1
	for _, column := range t.Formulas().Columns {
		if column.IsFilled {
			forms = append(forms, m.copied(column.Form, second, m.inColumn))
		}
	}
	return forms
}

// canSpell reports whether Google will take a formula as it gave it. It refuses the likes of Sales[Q1],
// and where the decimal mark is a comma, it may give a formula in either spelling.
func canSpell(tab grid.Properties, formula string) bool {
	isClear := !tab.DecimalComma || grid.IsClearWithDecimalComma(formula)
	return !grid.Parse(formula).HasTableColumn && isClear
}

// canWrite reports whether a formula can be written again in its own cell.
func canWrite(tab grid.Properties, formula grid.Formula) bool {
	return canSpell(tab, formula.Text) && !tab.IsProtected(formula.At)
}

// nameShortTotals names the totals under the table that are over some of its records, and not over the new ones.
func nameShortTotals(d *diff.Diff, m move) {
	t := d.Table
	endsInRecords := func(ref grid.Reference) bool {
		last := ref.Area().Bottom - 1
		return ref.IsIn(m.title) && last >= t.Layout.First && last < t.Layout.End &&
			t.Layout.Label(last).Role != layout.Total
	}
	var short problem.Sample
	for _, formula := range t.Formulas().Others {
		isUnder := formula.At.Row >= t.Layout.End && t.Layout.Label(formula.At.Row).Role == layout.Total
		if isUnder && slices.Contains(m.inserted, t.Layout.End) && !m.gainsAndLoses(formula.Text, m.title) &&
			slices.ContainsFunc(grid.References(formula.Text), endsInRecords) {
			short.Add(problem.Cell(formula.At))
		}
	}
	d.Problems.AddFor(short, problem.TotalShort)
}
