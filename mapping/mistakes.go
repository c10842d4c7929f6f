package mapping

import (
	"maps"
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// The guards here look for what a mistake in a query does to a plan. They judge the whole result,
// so they go by figures that can be added up over the parts of a split.

// minRows is how many rows it takes for a pattern to be more than chance.
const minRows = 10

// Allowance is a guard that a sync can turn off.
type Allowance string

// Choices lists the guards that can be turned off.
func (Allowance) Choices() []string { return []string{"emptying", "twins"} }

// Figures are what some plans do, all together.
type Figures struct {
	read, records int
	conflicts     problem.Sample
	inserts       int
	twins         problem.Sample
	removed, live int
	returned      int             // the tab's rows that stand for the query's records
	fills         map[string]fill // among those, by header
}

// fill is how many of a field's cells are filled, and what a plan does to that.
type fill struct {
	before, gained int
	emptied        problem.Sample
}

// UnseenFigures stand for a part that is not looked at, and is taken to be in step.
func UnseenFigures(rows int) Figures { return Figures{read: rows, records: rows, live: rows} }

// Add adds those of another plan.
func (f *Figures) Add(other Figures) {
	f.read += other.read
	f.records += other.records
	f.inserts += other.inserts
	f.removed += other.removed
	f.live += other.live
	f.returned += other.returned
	f.conflicts.Join(other.conflicts)
	f.twins.Join(other.twins)
	if f.fills == nil {
		f.fills = map[string]fill{}
	}
	for header, more := range other.fills {
		sum := f.fills[header]
		sum.before += more.before
		sum.gained += more.gained
		sum.emptied.Join(more.emptied)
		f.fills[header] = sum
	}
}

// Guard returns the problem of the first guard that stops the plans, or nil.
func (f Figures) Guard(spec Spec) error {
	switch {
	case spec.Force:
		return nil
	case f.records < spec.MinRows:
		return problem.MinRows(f.records, spec.MinRows)
	case f.read >= minRows && 2*f.conflicts.Count > f.read:
		return problem.IdentifierTooWeak(f.conflicts, f.read) // it tells few rows apart
	case f.twins.Count >= minRows && 2*f.twins.Count > f.inserts && !slices.Contains(spec.Allow, "twins"):
		return problem.Twins(f.twins, f.inserts) // identifiers in a new form would double the tab
	}
	// A broken join would blank a column.
	for _, header := range slices.Sorted(maps.Keys(f.fills)) {
		column := f.fills[header]
		lost := column.emptied.Count - column.gained
		isEmptied := lost >= minRows && 2*column.before >= f.returned && 5*(column.before-lost) < column.before
		if isEmptied && !slices.Contains(spec.Allow, "emptying") {
			return problem.Emptying(header, column.before, column.before-lost, column.emptied)
		}
	}
	return spec.MaxDelete.Check(f.removed, f.live)
}

func guardMistakes(d *Diff, _ Bounds) error { return d.Figures().Guard(d.table.records.spec) }

// Figures returns those of the plan.
func (d *Diff) Figures() Figures {
	t, records := d.table, d.table.records
	f := Figures{
		read: records.read, records: len(records.rows) + records.sieved, conflicts: records.conflicts,
		inserts: d.Plan.Count(grid.Insert), removed: d.removed, live: d.live, fills: map[string]fill{},
	}
	// With a date among them, the same values under a new identifier are a daily snapshot.
	isDated := slices.ContainsFunc(records.identifier.parts, func(f field) bool { return f.hasDates || f.hasISOText })
	if f.inserts > 0 && !isDated {
		f.twins = d.twins()
	}
	fills := d.fillChanges()
	if records.spec.Part == "" && !slices.ContainsFunc(fills, func(f fill) bool { return f.emptied.Count > 0 }) {
		return f // which spares most runs a look at every cell
	}
	rows := t.returnedRows()
	f.returned = len(rows)
	var cells []grid.Cell
	for _, row := range rows {
		cells = t.tab.Row(row).Cells(cells, t.width())
		for i, column := range t.Columns {
			if !cells[column].IsBlank() {
				fills[i].before++
			}
		}
	}
	for i, field := range records.fields {
		f.fills[field.Header] = fills[i]
	}
	return f
}

// twins finds the new rows that each equal exactly one unmatched record, in everything but the identifier.
func (d *Diff) twins() (twins problem.Sample) {
	t := d.table
	if d.Unmatched == 0 || len(t.existingColumns()) <= t.parts() {
		return twins
	}
	const several = -1
	columns := t.existingColumns()[t.parts():]
	blank := grid.Row{}.Hash(columns)
	unmatchedRows := map[uint64]int{}
	for row := t.layout.First; row < t.layout.End; row++ {
		if t.matches[row] != unmatched || !t.layout.Label(row).IsRecord() {
			continue
		}
		if hash := t.tab.Row(row).Hash(columns); hash != blank {
			_, isTaken := unmatchedRows[hash]
			if unmatchedRows[hash] = row; isTaken {
				unmatchedRows[hash] = several
			}
		}
	}
	for _, change := range d.Plan.Changes {
		if change.Op != grid.Insert {
			continue
		}
		hash := change.New.Hash(columns)
		if row, found := unmatchedRows[hash]; found && row != several {
			twins.Add(problem.Twin(spell(t.keyIn(change.New, t.Columns)), spell(t.key(row)), row))
			delete(unmatchedRows, hash)
		}
	}
	return twins
}

func (d *Diff) fillChanges() []fill {
	t := d.table
	changes := make([]fill, len(t.Columns))
	var before, after []grid.Cell
	width := t.width()
	for _, change := range d.Plan.Changes {
		if change.Record == grid.NoRecord || d.live == 0 {
			continue
		}
		before, after = change.Old.Cells(before, width), change.New.Cells(after, width)
		for i, column := range t.Columns {
			switch was, is := !before[column].IsBlank(), !after[column].IsBlank(); {
			case was && !is:
				changes[i].emptied.Add(problem.Cell(grid.Address{Row: change.Row, Column: column}).Was(before[column]))
			case is && !was:
				changes[i].gained++
			}
		}
	}
	return changes
}

// returnedRows returns the rows of the tab that stand for the query's records.
func (t *table) returnedRows() []int {
	if t.records.spec.Mode.Positional() {
		slots := t.slots()
		return slots[:min(len(slots), t.records.rowsInOrder())]
	}
	return slices.DeleteFunc(grid.Span(t.layout.First, t.layout.End), func(row int) bool { return t.matches[row] < 0 })
}

func (t *table) countFilled(rows []int, column int) (filled int) {
	for _, row := range rows {
		if cell := t.tab.Row(row).At(column); !cell.IsBlank() {
			filled++
		}
	}
	return filled
}
