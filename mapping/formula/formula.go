// Package formula works out what people's formulas must become as a plan inserts and deletes rows.
//
// Sheets stretches a range over the rows that are inserted inside it, but not over rows under its end, which is where
// new records go. So a batch that inserts rows writes the totals again, and fills down what people have filled down:
//
//	    A      B            C             A      B            C
//	1   id     seats        Twice     1   id     seats        Twice
//	2   7      10           =B2*2     2   7      10           =B2*2
//	3   9      20           =B3*2     3   9      20           =B3*2
//	4   Total  =SUM(B2:B3)            4   12     3            =B4*2
//	                                  5   Total  =SUM(B2:B4)
//
// Follow and Lift find those formulas for a plan, and ForBatch spells them for each of its batches.
package formula

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Follow finds the formulas that must follow a plan's inserts and deletes, and names those that cannot.
func Follow(d *diff.Diff) {
	t := d.Table
	if d.AddsRecords() || len(d.Deleted) > 0 {
		d.Plan.Sections = t.Layout.Sections()
		followTotals(d)
	}
	if total := t.Layout.TypedTotal; total >= 0 && len(d.Plan.Changes) > 0 {
		var row problem.Sample
		row.Add(problem.Row(total))
		d.Problems.Add(problem.TotalTyped(row))
	}
	if d.AddsRecords() {
		findFills(d)
	}
	nameShortSums(d)
}

// findFills finds the formulas that people have filled down to the last two records.
// An array formula stands in one row only, and is so left to spill.
func findFills(d *diff.Diff) {
	t, last := d.Table, d.Table.LastRecords()
	if len(last) < 2 {
		return
	}
	var stuck problem.Sample
	for column, cell := range t.Tab.Row(last[0]).Cells(nil, 0) {
		fill := grid.Formula{At: grid.Address{Row: last[0], Column: column}, Text: cell.Formula}
		owner := t.Owner(fill.At)
		isPeoples := owner == table.People || owner == table.Input && !t.IsWrittenBack(column)
		isFilledDown := cell.Formula != "" && t.Tab.Row(last[1]).At(column).Formula != ""
		switch {
		case !isPeoples || !isFilledDown || slices.Contains(d.Plan.Totals, fill):
		case !canWriteBack(t.Tab, fill):
			stuck.Add(problem.Cell(fill.At))
		default:
			d.Plan.Fills = append(d.Plan.Fills, fill)
		}
	}
	d.Problems.AddFor(stuck, problem.FillStuck)
}

// nameShortSums names the formulas across the first record that end just where a pivot's new column starts.
func nameShortSums(d *diff.Diff) {
	t := d.Table
	isNewAt := func(column int) bool {
		field := slices.Index(t.Columns, column)
		return field >= 0 && t.Fields[field].IsPivoted && !t.HasHeader(field)
	}
	var short problem.Sample
	for column, cell := range t.Tab.Row(t.Layout.First).Cells(nil, 0) {
		for _, ref := range grid.References(cell.Formula) {
			if area := ref.Area(); ref.IsRange && (isNewAt(area.Right) || isNewAt(area.Left-1)) {
				short.Add(problem.Cell(grid.Address{Row: t.Layout.First, Column: column}))
			}
		}
	}
	d.Problems.AddFor(short, problem.SumShort)
}

// canWriteBack reports whether Google will take a formula as it gave it. It refuses the likes of Sales[Q1],
// and where the decimal mark is a comma, it may give a formula in either spelling.
func canWriteBack(tab table.Tab, formula grid.Formula) bool {
	isClear := !tab.DecimalComma || grid.IsClearWithDecimalComma(formula.Text)
	return !grid.Parse(formula.Text).HasTableColumn && isClear
}

// canRewrite reports whether a formula can be written again in its own cell.
func canRewrite(tab table.Tab, formula grid.Formula) bool {
	return canWriteBack(tab, formula) && !tab.IsProtected(formula.At)
}

// referencesOf returns the references of a formula to its own tab.
func referencesOf(tab table.Tab, formula grid.Formula) []grid.Reference {
	isElsewhere := func(ref grid.Reference) bool { return !ref.IsIn(tab.Title) }
	return slices.DeleteFunc(grid.References(formula.Text), isElsewhere)
}
