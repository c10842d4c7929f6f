package guard

import (
	"maps"
	"slices"

	"sheetsync/mapping"
	"sheetsync/mapping/diff"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// minRows is how many rows it takes for a pattern to be more than chance.
const minRows = 10

// Stats are what some plans do, all together. The guards that look for a mistake in a query go by these alone.
type Stats struct {
	read, records int
	conflicts     problem.Sample

	inserts int
	twins   problem.Sample

	removed, live int

	returned int             // the tab's rows that stand for the query's records
	fills    map[string]fill // among those rows, by header
}

// fill is how many of a field's cells are filled, and what a plan does to that.
type fill struct {
	before, gained int
	emptied        problem.Sample
}

// Unseen returns the stats of a part that is not looked at, and is taken to be in step.
func Unseen(rows int) Stats { return Stats{read: rows, records: rows, live: rows} }

// Add adds the stats of another plan.
func (s *Stats) Add(other Stats) {
	s.read += other.read
	s.records += other.records
	s.inserts += other.inserts
	s.removed += other.removed
	s.live += other.live
	s.returned += other.returned
	s.conflicts.Join(other.conflicts)
	s.twins.Join(other.twins)
	if s.fills == nil {
		s.fills = map[string]fill{}
	}
	for header, more := range other.fills {
		sum := s.fills[header]
		sum.before += more.before
		sum.gained += more.gained
		sum.emptied.Join(more.emptied)
		s.fills[header] = sum
	}
}

// Check returns the problem of the first guard that stops the plans, or nil.
func (s Stats) Check(limits mapping.Limits, flags mapping.Flags) error {
	switch {
	case flags.Force:
		return nil
	case s.records < limits.MinRows:
		return problem.MinRows(s.records, limits.MinRows)
	case s.read >= minRows && 2*s.conflicts.Count > s.read:
		return problem.IdentifierTooWeak(s.conflicts, s.read) // it tells few rows apart
	case s.twins.Count >= minRows && 2*s.twins.Count > s.inserts && !slices.Contains(limits.Allow, "twins"):
		return problem.Twins(s.twins, s.inserts) // identifiers in a new form would double the tab
	}
	// A broken join would blank a column.
	for _, header := range slices.Sorted(maps.Keys(s.fills)) {
		column := s.fills[header]
		lost := column.emptied.Count - column.gained
		isEmptied := lost >= minRows && 2*column.before >= s.returned && 5*(column.before-lost) < column.before
		if isEmptied && !slices.Contains(limits.Allow, "emptying") {
			return problem.Emptying(header, column.before, column.before-lost, column.emptied)
		}
	}
	return limits.MaxDelete.Check(s.removed, s.live)
}

// StatsOf returns the stats of a plan that is judged alone. If the plan empties no cell, they leave out how full
// its columns are, which spares most runs a look at every cell.
func StatsOf(d *diff.Diff) Stats {
	emptiesAny := func(f fill) bool { return f.emptied.Count > 0 }
	s, fills := countRows(d), fillChanges(d)
	if slices.ContainsFunc(fills, emptiesAny) {
		s.addFills(d.Table, fills)
	}
	return s
}

// StatsOfPart returns the stats of a plan that is judged with others, any of which may empty cells.
func StatsOfPart(d *diff.Diff) Stats {
	s := countRows(d)
	s.addFills(d.Table, fillChanges(d))
	return s
}

func countRows(d *diff.Diff) Stats {
	t, records := d.Table, d.Table.Records
	s := Stats{
		read: records.Read, records: records.Len() + records.Filtered, conflicts: records.Conflicts,
		inserts: d.Plan.Count(grid.Insert), removed: d.Removed, live: d.Live, fills: map[string]fill{},
	}
	// With a date in the identifier, the same values under a new identifier are a daily snapshot.
	hasDates := func(f record.Field) bool { return f.Has.Dates || f.Has.ISOText }
	isDated := slices.ContainsFunc(t.Fields[:t.Parts], hasDates)
	if s.inserts > 0 && !isDated {
		s.twins = Twins(d)
	}
	return s
}

func (s *Stats) addFills(t *table.Table, fills []fill) {
	rows, width := returnedRows(t), t.Width()
	s.returned = len(rows)
	var cells []grid.Cell
	for _, row := range rows {
		cells = t.Tab.Row(row).Cells(cells, width)
		for field, column := range t.Columns {
			if !cells[column].IsBlank() {
				fills[field].before++
			}
		}
	}
	for field, f := range t.Fields {
		s.fills[f.Header] = fills[field]
	}
}

// returnedRows returns the rows of the tab that stand for the query's records.
func returnedRows(t *table.Table) []int {
	if t.Spec.Mode.Positional() {
		slots := table.Slots(t)
		return slots[:min(len(slots), t.Records.FilledLen())]
	}
	return slices.DeleteFunc(grid.Span(t.Layout.First, t.Layout.End), func(row int) bool { return t.Match(row) < 0 })
}

// fillChanges counts, for each field, the cells of records that a plan fills and empties.
func fillChanges(d *diff.Diff) []fill {
	t := d.Table
	changes, width := make([]fill, len(t.Columns)), t.Width()
	var before, after []grid.Cell
	for _, change := range d.Plan.Changes {
		if change.Record == grid.NoRecord || d.Live == 0 {
			continue
		}
		before, after = change.Old.Cells(before, width), change.New.Cells(after, width)
		for field, column := range t.Columns {
			switch was, is := !before[column].IsBlank(), !after[column].IsBlank(); {
			case was && !is:
				at := grid.Address{Row: change.Row, Column: column}
				changes[field].emptied.Add(problem.Cell(at).Was(before[column]))
			case is && !was:
				changes[field].gained++
			}
		}
	}
	return changes
}

// Twins finds the new rows that each equal exactly one record which has left, in everything but the identifier.
func Twins(d *diff.Diff) (twins problem.Sample) {
	t := d.Table
	if d.Unmatched == 0 || len(t.ExistingColumns()) <= t.Parts {
		return twins
	}
	const several = -1
	columns := t.ExistingColumns()[t.Parts:]
	blank, leavers := grid.Row{}.Hash(columns), map[uint64]int{}
	for row := t.Layout.First; row < t.Layout.End; row++ {
		if !t.IsRecord(row) || t.Match(row) != record.Unmatched {
			continue
		}
		if hash := t.Tab.Row(row).Hash(columns); hash != blank {
			_, isTaken := leavers[hash]
			if leavers[hash] = row; isTaken {
				leavers[hash] = several
			}
		}
	}
	for _, change := range d.Plan.Changes {
		if change.Op != grid.Insert {
			continue
		}
		hash := change.New.Hash(columns)
		if row, isFound := leavers[hash]; isFound && row != several {
			twins.Add(problem.Twin(t.KeyIn(change.New, t.Columns).Spelt(), t.Key(row).Spelt(), row))
			delete(leavers, hash)
		}
	}
	return twins
}
