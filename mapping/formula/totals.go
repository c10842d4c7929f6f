package formula

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// followTotals finds the formulas that must stretch over the plan's inserts, and names those that cannot follow it.
func followTotals(d *diff.Diff) {
	t, places := d.Table, insertPlaces(d.Plan)
	// A range that loses all of its rows is lost for good, so one blank row stays in place of the last record.
	losesAll := places == nil && len(d.Deleted) == t.Layout.End-t.Layout.First
	addsAtEnd := slices.Contains(places, t.Layout.End)
	if losesAll {
		places = []int{t.Layout.End}
	}
	mustStretch := func(ref grid.Reference) bool {
		return slices.ContainsFunc(places, func(at int) bool { return misses(d, ref, at) })
	}
	losesItsRows := func(ref grid.Reference) bool { return liesWithin(ref.Area(), d.Deleted) }

	var stuck, short, emptied problem.Sample
	for _, formula := range table.SurroundingFormulas(t) {
		refs := referencesOf(t.Tab, formula)
		switch stretches := slices.ContainsFunc(refs, mustStretch); {
		case stretches && canRewrite(t.Tab, formula):
			d.Plan.Totals = append(d.Plan.Totals, formula)
		case stretches:
			stuck.Add(problem.Cell(formula.At))
		case slices.ContainsFunc(refs, losesItsRows):
			emptied.Add(problem.Cell(formula.At))
		case addsAtEnd && stopsShort(t.Layout, formula, refs):
			short.Add(problem.Cell(formula.At))
		}
	}
	if losesAll && d.Plan.Totals != nil {
		blank := grid.Change{Op: grid.Insert, Row: t.Layout.End, Record: grid.NoRecord}
		d.Plan.Changes = slices.Insert(d.Plan.Changes, len(d.Plan.Changes)-len(d.Deleted), blank)
	}
	d.Problems.AddFor(stuck, problem.TotalStuck)
	d.Problems.AddFor(short, problem.TotalShort)
	d.Problems.AddFor(emptied, problem.TotalEmptied)
}

// insertPlaces returns the rows above which a plan inserts any, as they stand before it.
func insertPlaces(plan grid.Plan) (places []int) {
	inserted := 0
	for _, insertion := range plan.Insertions("") {
		places = append(places, insertion.At-inserted)
		inserted += insertion.Count
	}
	return places
}

// misses reports whether a range is over the section that rows join at some place, and would leave them out.
// In a table without records, the range is over blank rows.
func misses(d *diff.Diff, ref grid.Reference, at int) bool {
	records := d.Plan.Sections.At(at)
	isWaiting := d.Table.Layout.Label(at).Role == layout.Blank
	return layout.Misses(ref, records, at) && (records.Top < records.Bottom || isWaiting)
}

// liesWithin reports whether all of an area's rows are among some that ascend.
func liesWithin(area grid.Area, rows []int) bool {
	first, _ := slices.BinarySearch(rows, area.Top)
	end, _ := slices.BinarySearch(rows, area.Bottom)
	return end-first == area.Bottom-area.Top
}

// stopsShort reports whether a total under the table is over some of its records, and will not be over the new ones.
func stopsShort(rows *layout.Table, formula grid.Formula, refs []grid.Reference) bool {
	isUnder := formula.At.Row >= rows.End && rows.Label(formula.At.Row).Role == layout.Total
	endsInRecords := func(ref grid.Reference) bool {
		last := ref.Area().Bottom - 1
		return last >= rows.First && last < rows.End && rows.Label(last).Role != layout.Total
	}
	return isUnder && slices.ContainsFunc(refs, endsInRecords)
}
