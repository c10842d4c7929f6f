package guard

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// fill is how many values a column has in the rows that stand for the query's records, and what a plan does to that.
// All of a pivot's columns have one fill between them, since values move from one to another.
type fill struct {
	rows, before, gained int
	emptied              problem.Sample
	wasSparse            bool // an earlier run has left it about as empty
}

// ofPivot stands in for the header of a pivot's fill.
const ofPivot = ""

func (f *fill) add(other fill) {
	f.rows += other.rows
	f.before += other.before
	f.gained += other.gained
	f.emptied.Join(other.emptied)
}

// check fails if a column that was at least half filled would keep under a fifth of its values, as after a broken join.
func (f fill) check(header string) error {
	lost := f.emptied.Count - f.gained
	if after := f.before - lost; lost >= minRows && 2*f.before >= f.rows && 5*after < f.before {
		return problem.Emptying(header, f.before, after, f.emptied)
	}
	return nil
}

// fills are those of one table.
type fills struct {
	byHeader map[string]*fill
	byColumn []*fill // nil for a column that is not the sync's
}

// fillsOf counts the cells of records that a plan fills and empties.
func fillsOf(d *diff.Diff) fills {
	all := blankFills(d.Table)
	var before, after []grid.Cell
	for _, change := range d.Plan.Changes {
		if change.Record == grid.NoRecord || d.Live == 0 {
			continue
		}
		before, after = change.Old.Cells(before, len(all.byColumn)), change.New.Cells(after, len(all.byColumn))
		for column, f := range all.byColumn {
			switch was, is := !before[column].IsBlank(), !after[column].IsBlank(); {
			case f == nil:
			case was && !is:
				f.emptied.Add(problem.Cell(grid.Address{Row: change.Row, Column: column}).Was(before[column]))
			case is && !was:
				f.gained++
			}
		}
	}
	return all
}

func blankFills(t *table.Table) fills {
	pivot := &fill{}
	all := fills{map[string]*fill{ofPivot: pivot}, make([]*fill, max(t.Width(), grid.Reach(t.Former)))}
	for field, f := range t.Fields {
		own := pivot
		if !f.IsPivoted {
			own = &fill{wasSparse: t.Tab.Claim.WasSparse(f.Digest)}
			all.byHeader[f.Header] = own
		}
		all.byColumn[t.Columns[field]] = own
	}
	for _, column := range t.Former {
		if table.WasPivoted(t.Header, column) {
			all.byColumn[column] = pivot
		}
	}
	return all
}

func (all fills) emptyAny() bool {
	return slices.ContainsFunc(all.byColumn, func(f *fill) bool { return f != nil && f.emptied.Count > 0 })
}

// countBefore counts the values that the table has, which takes a look at every cell.
func (all fills) countBefore(t *table.Table) {
	rows := returnedRows(t)
	for _, f := range all.byHeader {
		f.rows = len(rows)
	}
	var cells []grid.Cell
	for _, row := range rows {
		cells = t.Tab.Row(row).Cells(cells, len(all.byColumn))
		for column, f := range all.byColumn {
			if f != nil && !cells[column].IsBlank() {
				f.before++
			}
		}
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
