package mapping

import (
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// guardFirstRun keeps a sync's first run on a tab from wiping a column that people keep,
// just because the query has one of the same name. What fields lists is the sync's from the start.
func guardFirstRun(d *Diff, _ Bounds) error {
	t := d.table
	if t.claim != nil {
		return nil
	}
	const minCells = 3
	for i, loss := range d.losses() {
		f := t.records.fields[i]
		switch {
		case f.isListed:
		case loss.formulas.Count > 0:
			return problem.FirstRunFormulas(f.Header, loss.formulas)
		case loss.values.Count < minCells || t.records.spec.Mode.Positional():
		default:
			if filled := t.countFilled(d.keptRecords(), t.Columns[i]); 2*loss.values.Count > filled {
				return problem.FirstRunValues(f.Header, loss.values, filled)
			}
		}
	}
	return nil
}

// loss is what a plan overwrites in one field's column.
type loss struct{ formulas, values problem.Sample }

func (d *Diff) losses() []loss {
	t := d.table
	losses := make([]loss, len(t.Columns))
	for _, change := range d.Plan.Changes {
		if change.Op != grid.Update && change.Op != grid.Clear {
			continue
		}
		before, after := t.synced(change.Old), t.synced(change.New)
		for i, old := range before {
			at := grid.Address{Row: change.Row, Column: t.Columns[i]}
			switch {
			case old.IsBlank() || !slices.Contains(change.Values, at.Column):
			case old.IsComputed():
				losses[i].formulas.Add(problem.Cell(at).Was(old))
			case !old.IsUnticked() && !t.records.converter.isRetyping(old, after[i]):
				losses[i].values.Add(problem.Cell(at).Becomes(old, after[i]))
			}
		}
	}
	return losses
}

// isRetyping reports whether a cell only gets the type that its text spells, as when Segment has left dates as text.
func (c converter) isRetyping(old, cell grid.Cell) bool {
	return !cell.IsBlank() &&
		(old.String() == cell.String() || old.Kind == grid.Text && cell.SameValue(c.parseText(old)))
}

// keptRecords returns the rows of the records that the plan does not delete.
func (d *Diff) keptRecords() []int {
	t := d.table
	return slices.DeleteFunc(grid.Span(t.layout.First, t.layout.End), func(row int) bool {
		return !t.layout.Label(row).IsRecord() || t.matches[row] == unmatched && t.mayDelete(row)
	})
}
