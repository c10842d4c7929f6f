package formula

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/diff"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Outcome is what a plan means for people's formulas, apart from those that it writes.
type Outcome struct {
	Stuck    []grid.Remote  // the formulas that it bends or breaks
	Unfilled []grid.Formula // the columns' formulas that its new rows do not get
	Columns  []grid.Formula // the columns' formulas as it leaves them, in the second record's row
}

// A claim has little room, so it remembers only so much.
const (
	maxStuck          = 50
	maxFormulasLength = 2000
)

// Remember names the formulas that cannot follow a plan, and those that could not follow an earlier plan and have not
// been mended. It has the next claim remember them, and the columns' formulas if too few records are left to show them.
func Remember(d *diff.Diff, outcome Outcome, next *claim.Claim) {
	t := d.Table
	stuck, unfilled := outcome.Stuck, outcome.Unfilled
	if own := t.Tab.Claim; own != nil && own.Stuck != nil && (!t.Adopts || next.Paused != "") {
		stuck, unfilled = append(stillStuck(t), stuck...), append(stillUnfilled(t), unfilled...)
	}
	d.Problems.Add(nameStuck(t, stuck)...)
	var cells problem.Sample
	var digests []string
	for _, formula := range stuck {
		digests = append(digests, digestOf(formula))
	}
	for _, form := range unfilled {
		if digest := digestOfFill(form); !slices.Contains(digests, digest) {
			digests = append(digests, digest)
			cells.Add(problem.Cell(form.At))
		}
	}
	d.Problems.AddFor(cells, problem.FillStuck)
	next.HasSpareRow = leavesSpareRow(d)
	digests = grid.Distinct(digests)
	next.Stuck, next.Formulas = digests[:min(len(digests), maxStuck)], formulasToRemember(d, outcome.Columns)
}

// ownFormula returns a formula of a table's own tab, as one among those of all tabs.
func ownFormula(t *table.Table, formula grid.Formula) grid.Remote {
	return grid.Remote{Formula: formula, Tab: &t.Tab.Properties}
}

func isOwnCell(t *table.Table, formula grid.Remote) bool {
	return formula.Holder.Kind == "" && formula.Home() == t.Tab.Title
}

// nameStuck names some formulas that do not follow the rows.
func nameStuck(t *table.Table, stuck []grid.Remote) (problems problem.List) {
	var cells problem.Sample
	isNamed := map[string]bool{}
	for _, formula := range stuck {
		place, example := formula.Place(), problem.Cell(formula.At)
		if !isOwnCell(t, formula) {
			example = problem.Place(place)
		}
		if !isNamed[place] {
			isNamed[place] = true
			cells.Add(example)
		}
	}
	problems.AddFor(cells, problem.TotalStuck)
	return problems
}

// digestOf stands for a formula wherever its rows go, and whether or not it has lost a reference.
func digestOf(formula grid.Remote) string {
	tab := cmp.Or(formula.Tab, &grid.Properties{ID: -1})
	return claim.Digest(fmt.Sprint(tab.ID, formula.Holder.Kind, formula.Holder.ID, formula.At.Column,
		grid.Skeleton(formula.Text)))
}

func digestOfFill(form grid.Formula) string { return claim.Digest("fill " + grid.Skeleton(form.Text)) }

// stillStuck returns the formulas that the claim remembers, and that have lost a reference or end among the records.
func stillStuck(t *table.Table) (stuck []grid.Remote) {
	all := slices.Clone(t.Remote)
	for _, formula := range t.Formulas().Others {
		all = append(all, ownFormula(t, formula))
	}
	for _, column := range t.Formulas().Columns {
		for _, formula := range column.Copies[:min(1, len(column.Copies))] {
			all = append(all, ownFormula(t, formula))
		}
	}
	sections := ownSections(t)
	for _, formula := range all {
		if fallsShort(t, sections, formula) && slices.Contains(t.Tab.Claim.Stuck, digestOf(formula)) {
			stuck = append(stuck, formula)
		}
	}
	return stuck
}

// ownSections returns a table's sections, each with and without the rows that people have added at its ends.
func ownSections(t *table.Table) (sections grid.Sections) {
	whole := t.Layout.Sections()
	for _, section := range whole {
		if own := t.WithoutTheirs(section); own.Top < own.Bottom {
			sections = append(sections, own)
		}
	}
	return append(sections, whole...)
}

// fallsShort reports whether a formula has lost a reference, or has a range that ends among the records.
func fallsShort(t *table.Table, sections grid.Sections, formula grid.Remote) bool {
	isShort := func(ref grid.Reference) bool {
		area := ref.Area()
		isWhole := func(section grid.Area) bool {
			return area.Top <= section.Top && (area.Bottom == section.Bottom || area.Bottom >= t.Layout.End)
		}
		isAmong := area.Top < t.Layout.End && area.Bottom > t.Layout.First
		isOwnRow := isOwnCell(t, formula) && area.Top == formula.At.Row && area.Bottom == area.Top+1
		return (ref.IsRange || ref.IsSummed) && ref.Reaches(t.Tab.Title, formula.Home()) && isAmong && !isOwnRow &&
			!slices.ContainsFunc(sections, isWhole)
	}
	parsed := grid.Parse(formula.Text)
	return parsed.HasLostReference || slices.ContainsFunc(parsed.References, isShort)
}

// Watch follows a write that has gone astray. It has the claim remember the remote formulas that were whole when that
// was planned, so that the next plan names any which no longer is.
func Watch(planned *table.Table, next *claim.Claim) {
	sections, isShort := ownSections(planned), map[string]bool{}
	for _, formula := range planned.Remote {
		digest := digestOf(formula)
		isShort[digest] = isShort[digest] || fallsShort(planned, sections, formula)
	}
	maps.DeleteFunc(isShort, func(_ string, wasAlready bool) bool { return wasAlready })
	digests := grid.Distinct(next.Stuck, slices.Collect(maps.Keys(isShort)))
	if len(digests) <= maxStuck {
		next.Stuck = digests
	}
}

// stillUnfilled returns the formulas that the claim remembers, and that the last record still lacks.
func stillUnfilled(t *table.Table) (unfilled []grid.Formula) {
	candidates := slices.Clone(t.Formulas().Others)
	for _, column := range t.Formulas().Columns {
		candidates = append(candidates, column.Form)
	}
	for _, formula := range slices.Backward(candidates) {
		isLacking := t.Tab.Row(t.Layout.End - 1).At(formula.At.Column).IsBlank()
		if isLacking && t.IsRecord(formula.At.Row) && slices.Contains(t.Tab.Claim.Stuck, digestOfFill(formula)) {
			unfilled = append(unfilled, formula)
		}
	}
	return unfilled
}

func recordsBefore(d *diff.Diff) (records int) {
	for _, section := range d.Table.Layout.Sections() {
		records += section.Bottom - section.Top
	}
	return records
}

func recordsAfter(d *diff.Diff) int {
	return recordsBefore(d) + d.Plan.CountRecords(grid.Insert) - d.Plan.CountRecords(grid.Delete)
}

// formulasToRemember returns the columns' formulas for the claim of a table that may be left with under three
// records, also by a run that is cut short.
func formulasToRemember(d *diff.Diff, forms []grid.Formula) (remembered map[string]claim.Formula) {
	t := d.Table
	if !Matters(d) {
		return cmp.Or(t.Tab.Claim, &claim.Claim{}).Formulas
	}
	records, length := min(recordsBefore(d), recordsAfter(d)), 0
	for _, form := range forms {
		if length += len(form.Text); records >= 3 || length > maxFormulasLength {
			continue
		}
		if remembered == nil {
			remembered = map[string]claim.Formula{}
		}
		remembered[table.FormulaKey(t, form.At.Column)] = claim.Formula{At: form.At.Area(), Text: form.Text}
	}
	return remembered
}
