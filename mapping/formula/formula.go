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
	"sort"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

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
	_, d.Plan.Dependants.Loose = t.LooseRows(d.Plan.Dependants.Sections.All())
	followPivot(t, &d.Plan.Dependants)
	keepEmptiedSections(d)
	dropSpareRow(d)
	if !isNewTab {
		lift(d)
	}
	m := wholeMove(d)
	outcome := choose(&d.Plan, t, m)
	outcome.Columns = columnsAfter(t, m)
	nameShortTotals(d, m)
	nameDropdowns(d)
	return outcome
}

// Matters reports whether a plan can bend any formula.
func Matters(d *diff.Diff) bool {
	return d.MovesRows() || d.Drags != nil || d.Cuts != nil || table.GainsPivotColumns(d.Table.Header)
}

// FollowSort returns the plan of a sort, with its dependants, and the formulas that cannot follow it.
func FollowSort(t *table.Table, order *grid.Order) (grid.Plan, Outcome) {
	plan := grid.Plan{Order: order, Dependants: grid.Dependants{Sections: t.Layout.Sections()}}
	return plan, choose(&plan, t, moveOf(plan, t.Tab.Title))
}

// sectionsFor returns a table's sections. A blank row at the top, or one above which the plan inserts,
// stands for a section without records.
func sectionsFor(d *diff.Diff) grid.Sections {
	rows, inserted := d.Table.Layout, wholeMove(d).inserted
	var dragged []int
	for _, drag := range d.Drags {
		dragged = append(dragged, drag.Above)
	}
	arrivals := grid.Distinct(inserted, dragged)
	var sections grid.Sections
	for _, section := range rows.Sections() {
		own := d.Table.WithoutTheirs(section)
		if hasFirstFormula(d.Table) {
			own.Top = section.Top // which that formula stays with
		}
		if _, loose := d.Table.LooseRows(section); loose > 0 {
			own.Bottom = section.Bottom // since new rows go under those
		}
		if own.Top >= own.Bottom {
			continue
		}
		reach := withBlanks(d.Table, section) // an undo may bring a record back beyond people's rows, or blank ones
		within := arrivals[sort.SearchInts(arrivals, reach.Top):sort.SearchInts(arrivals, reach.Bottom+1)]
		if len(within) > 0 {
			own.Top, own.Bottom = min(own.Top, within[0]), max(own.Bottom, within[len(within)-1])
		}
		sections = append(sections, own)
	}
	for _, at := range grid.Distinct(inserted, []int{rows.First}) {
		isJoined := slices.ContainsFunc(sections, func(s grid.Area) bool { return s.Top <= at && at <= s.Bottom })
		if !isJoined && rows.Label(at).IsVacant() {
			sections = append(sections, grid.WholeRows(at, at))
		}
	}
	slices.SortFunc(sections, func(a, b grid.Area) int { return a.Top - b.Top })
	return sections
}

// withBlanks returns some rows with the blank ones above and under them.
func withBlanks(t *table.Table, rows grid.Area) grid.Area {
	for t.Layout.Label(rows.Top-1).Role == layout.Blank {
		rows.Top--
	}
	for rows.Bottom < t.Tab.Size.Rows && t.Layout.Label(rows.Bottom).Role == layout.Blank {
		rows.Bottom++
	}
	return rows
}

func hasFirstFormula(t *table.Table) bool {
	return slices.ContainsFunc(t.Formulas().Columns, func(c grid.ColumnFormula) bool { return c.First.Text != "" })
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
		if isUnder && slices.Contains(m.inserted, t.Next) && !m.missesInserts(formula.Text) &&
			slices.ContainsFunc(grid.References(formula.Text), endsInRecords) {
			short.Add(problem.Cell(formula.At))
		}
	}
	d.Problems.AddFor(short, problem.TotalShort)
}
