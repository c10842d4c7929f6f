package mapping

import (
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// The guards here look for what a mistake in a query does to a plan.

// leastRows is how many rows it takes for a pattern to be more than chance.
const leastRows = 10

// Allowance is a guard that a sync can turn off.
type Allowance string

// Choices lists the guards that can be turned off.
func (Allowance) Choices() []string { return []string{"emptying", "twins"} }

func guardMinRows(d *Diff, _ Bounds) error {
	records := d.table.records
	if rows := len(records.rows) + records.sieved; rows < records.spec.MinRows {
		return problem.MinRows(rows, records.spec.MinRows)
	}
	return nil
}

// guardConflicts stops an identifier that tells few rows apart.
func guardConflicts(d *Diff, _ Bounds) error {
	records := d.table.records
	if records.read >= leastRows && 2*records.conflicts.Count > records.read {
		return problem.IdentifierTooWeak(records.conflicts, records.read)
	}
	return nil
}

// guardTwins stops identifiers in a new form from doubling the tab.
// With a date among them, the same values under a new identifier are a daily snapshot.
func guardTwins(d *Diff, _ Bounds) error {
	records := d.table.records
	isDated := slices.ContainsFunc(records.identifier.parts, func(f field) bool { return f.hasDates || f.hasISOText })
	inserts := d.Plan.Count(grid.Insert)
	if inserts < leastRows || isDated || slices.Contains(records.spec.Allow, "twins") {
		return nil
	}
	if twins := d.twins(); twins.Count >= leastRows && 2*twins.Count > inserts {
		return problem.Twins(twins, inserts)
	}
	return nil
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

// guardEmptying stops a broken join from blanking a column, among the records that the query returns.
func guardEmptying(d *Diff, _ Bounds) error {
	t := d.table
	if slices.Contains(t.records.spec.Allow, "emptying") {
		return nil
	}
	for i, change := range d.fillChanges() {
		lost := change.emptied.Count - change.filled
		if lost < leastRows {
			continue
		}
		rows := t.returnedRows()
		before := t.countFilled(rows, t.Columns[i])
		if after := before - lost; 2*before >= len(rows) && 5*after < before {
			return problem.Emptying(t.records.fields[i].Header, before, after, change.emptied)
		}
	}
	return nil
}

// fillChange is how many of a field's cells a plan empties, and how many it fills.
type fillChange struct {
	emptied problem.Sample
	filled  int
}

func (d *Diff) fillChanges() []fillChange {
	t := d.table
	changes := make([]fillChange, len(t.Columns))
	var before, after []grid.Cell
	width := t.width()
	for _, change := range d.Plan.Changes {
		if change.Record == grid.NoRecord || d.live < leastRows {
			continue
		}
		before, after = change.Old.Cells(before, width), change.New.Cells(after, width)
		for i, column := range t.Columns {
			switch was, is := !before[column].IsBlank(), !after[column].IsBlank(); {
			case was && !is:
				changes[i].emptied.Add(problem.Cell(grid.Address{Row: change.Row, Column: column}).Was(before[column]))
			case is && !was:
				changes[i].filled++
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
