package mapping

import (
	"slices"
	"strings"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// A total must follow. Sheets stretches a range over rows that are inserted inside it, but not
// over rows under its end, which is where new records go.

// planTotals finds the formulas that the inserts must stretch, and names those that cannot follow the plan.
func (p *planner) planTotals() {
	plan := &p.diff.Plan
	plan.Records = grid.WholeRows(p.layout.First, p.layout.End)
	if len(p.inserts)+len(p.deletes) > 0 {
		p.followFormulas()
	}
	if total := p.layout.TypedTotal; total >= 0 && len(plan.Changes)+len(p.inserts)+len(p.deletes) > 0 {
		var row problem.Sample
		row.Add(problem.Row(total))
		p.diff.Problems.Add(problem.TotalTyped(row))
	}
}

func (p *planner) followFormulas() {
	plan := &p.diff.Plan
	isDeleted := map[int]bool{}
	for _, change := range p.deletes {
		isDeleted[change.Row] = true
	}
	// A range that loses all of its rows is lost for good, so one blank row stays in place of the last record.
	losesAll := len(p.inserts) == 0 && len(isDeleted) == p.layout.End-p.layout.First
	var stuck, short, emptied problem.Sample
	for _, formula := range p.surroundingFormulas() {
		example := problem.Cell(formula.At)
		switch refs := p.referencesOf(formula); {
		case len(p.inserts) == 0 && !losesAll, !slices.ContainsFunc(refs, p.mustStretch):
			if slices.ContainsFunc(refs, func(ref grid.Reference) bool { return liesWithin(ref.Area(), isDeleted) }) {
				emptied.Add(example)
			} else if len(p.inserts) > 0 && p.stopsShort(formula, refs) {
				short.Add(example)
			}
		case p.canWriteBack(formula) && !p.tab.IsLocked(formula.At):
			plan.Totals = append(plan.Totals, formula)
		default:
			stuck.Add(example)
		}
	}
	if losesAll && plan.Totals != nil {
		p.plan(grid.Change{Op: grid.Insert, Row: p.layout.End, Record: grid.NoRecord})
	}
	p.diff.Problems.AddFor(stuck, problem.TotalStuck)
	p.diff.Problems.AddFor(short, problem.TotalShort)
	p.diff.Problems.AddFor(emptied, problem.TotalEmptied)
}

// mustStretch reports whether a range is over all the records. In a table without any, it is over blank rows.
func (p *planner) mustStretch(ref grid.Reference) bool {
	records := p.diff.Plan.Records
	if p.insertsOnTop && layout.StartsWith(ref, records) {
		return true
	}
	isWaiting := p.layout.Label(records.Top).Role == layout.Blank
	return layout.Spans(ref, records) && (records.Top < records.Bottom || isWaiting)
}

func liesWithin(area grid.Area, rows map[int]bool) bool {
	return area.Bottom-area.Top <= len(rows) &&
		!slices.ContainsFunc(grid.Span(area.Top, area.Bottom), func(row int) bool { return !rows[row] })
}

// stopsShort reports whether a total under the table is over some of its records, and will not be over the new ones.
func (p *planner) stopsShort(formula grid.Formula, refs []grid.Reference) bool {
	isUnder := formula.At.Row >= p.layout.End && p.layout.Label(formula.At.Row).Role == layout.Total
	endsInRecords := func(ref grid.Reference) bool {
		return ref.Area().Bottom > p.layout.First && ref.Area().Bottom <= p.layout.End
	}
	return isUnder && slices.ContainsFunc(refs, endsInRecords)
}

// canWriteBack reports whether Google will take a formula as it gave it. It refuses the likes of Sales[Q1],
// and where the decimal mark is a comma, it may give a formula in either spelling.
func (p *planner) canWriteBack(formula grid.Formula) bool {
	isClear := !p.tab.DecimalComma || grid.IsClearWithDecimalComma(formula.Text)
	return !strings.Contains(grid.Code(formula.Text), "[") && isClear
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
