package mapping

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// A total must follow. Sheets stretches a range over rows that are inserted inside it, but not
// over rows under its end, which is where new records go.

// planTotals finds the formulas that must stretch over the inserts, which go to some places, and names those
// that cannot follow the plan.
func (p *planner) planTotals(places []int) {
	plan := &p.diff.Plan
	if len(p.inserts)+len(p.deletes) > 0 {
		plan.Sections = p.layout.Sections()
		p.followFormulas(places)
	}
	if total := p.layout.TypedTotal; total >= 0 && len(plan.Changes)+len(p.inserts)+len(p.deletes) > 0 {
		var row problem.Sample
		row.Add(problem.Row(total))
		p.diff.Problems.Add(problem.TotalTyped(row))
	}
}

func (p *planner) followFormulas(places []int) {
	plan := &p.diff.Plan
	isDeleted := map[int]bool{}
	for _, change := range p.deletes {
		isDeleted[change.Row] = true
	}
	// A range that loses all of its rows is lost for good, so one blank row stays in place of the last record.
	losesAll := len(p.inserts) == 0 && len(isDeleted) == p.layout.End-p.layout.First
	addsAtEnd := slices.Contains(places, p.layout.End)
	if losesAll {
		places = []int{p.layout.End}
	}
	mustStretch := func(ref grid.Reference) bool {
		return slices.ContainsFunc(places, func(at int) bool { return p.misses(ref, at) })
	}
	losesItsRows := func(ref grid.Reference) bool { return liesWithin(ref.Area(), isDeleted) }
	var stuck, short, emptied problem.Sample
	for _, formula := range p.surroundingFormulas() {
		refs := p.referencesOf(formula)
		switch stretches := slices.ContainsFunc(refs, mustStretch); {
		case stretches && p.canWriteBack(formula) && !p.tab.IsProtected(formula.At):
			plan.Totals = append(plan.Totals, formula)
		case stretches:
			stuck.Add(problem.Cell(formula.At))
		case slices.ContainsFunc(refs, losesItsRows):
			emptied.Add(problem.Cell(formula.At))
		case addsAtEnd && p.stopsShort(formula, refs):
			short.Add(problem.Cell(formula.At))
		}
	}
	if losesAll && plan.Totals != nil {
		p.plan(grid.Change{Op: grid.Insert, Row: p.layout.End, Record: grid.NoRecord})
	}
	p.diff.Problems.AddFor(stuck, problem.TotalStuck)
	p.diff.Problems.AddFor(short, problem.TotalShort)
	p.diff.Problems.AddFor(emptied, problem.TotalEmptied)
}

// misses reports whether a range is over the section that rows join at some place, and would leave them out.
// In a table without records, it is over blank rows.
func (p *planner) misses(ref grid.Reference, at int) bool {
	records := p.diff.Plan.Sections.At(at)
	isWaiting := p.layout.Label(at).Role == layout.Blank
	return layout.Misses(ref, records, at) && (records.Top < records.Bottom || isWaiting)
}

func liesWithin(area grid.Area, rows map[int]bool) bool {
	return area.Bottom-area.Top <= len(rows) &&
		!slices.ContainsFunc(grid.Span(area.Top, area.Bottom), func(row int) bool { return !rows[row] })
}

// stopsShort reports whether a total under the table is over some of its records, and will not be over the new ones.
func (p *planner) stopsShort(formula grid.Formula, refs []grid.Reference) bool {
	isUnder := formula.At.Row >= p.layout.End && p.layout.Label(formula.At.Row).Role == layout.Total
	endsInRecords := func(ref grid.Reference) bool {
		last := ref.Area().Bottom - 1
		return last >= p.layout.First && last < p.layout.End && p.layout.Label(last).Role != layout.Total
	}
	return isUnder && slices.ContainsFunc(refs, endsInRecords)
}

// canWriteBack reports whether Google will take a formula as it gave it. It refuses the likes of Sales[Q1],
// and where the decimal mark is a comma, it may give a formula in either spelling.
func (p *planner) canWriteBack(formula grid.Formula) bool {
	isClear := !p.tab.DecimalComma || grid.IsClearWithDecimalComma(formula.Text)
	return !grid.Parse(formula.Text).HasTableColumn && isClear
}

// surroundingFormulas returns the formulas outside the table: above it, under it, among its records and at its side.
func (t *table) surroundingFormulas() (formulas []grid.Formula) {
	headers := t.tab.Row(t.Header)
	for row, cells := range t.tab.Rows {
		if !cells.HasFormula() {
			continue
		}
		isRecord := t.layout.Label(row).Role == layout.Record
		for column, cell := range cells.Cells(nil, 0) {
			formula := grid.Formula{At: grid.Address{Row: row, Column: column}, Text: cell.Formula}
			isInTable := isRecord && (t.isSynced(column) || !headers.At(column).IsBlank())
			if formula.Text != "" && !isInTable && (!isRecord || !layout.IsDragged(t.tab, formula)) {
				formulas = append(formulas, formula)
			}
		}
	}
	return formulas
}

func (t *table) referencesOf(formula grid.Formula) []grid.Reference {
	return slices.DeleteFunc(grid.References(formula.Text),
		func(ref grid.Reference) bool { return !ref.IsIn(t.tab.Title) })
}
