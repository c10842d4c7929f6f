package mapping

import (
	"slices"

	"sheetsync/sink/grid"
)

// dropsLeavers reports whether a row that has left the query is deleted or emptied.
func (r *Records) dropsLeavers() bool {
	return r.spec.Mode == Mirror || r.spec.Mode == Overwrite || r.spec.ClearMissing
}

// leave plans for a row that has left the query, and reports whether anything is left to do to it.
func (d *differ) leave(row int) bool {
	change := grid.Change{Op: grid.Delete, Row: row, Old: d.tab.Row(row)}
	if !d.mayDelete(d.table, change.Old, row) {
		if isTotal(d.table.synced(change.Old, d.have), row) {
			return false
		}
		d.want = grid.Row{}.Cells(d.want, len(d.fields))
		var differs bool
		change, differs = d.rewrite(row)
		if !differs {
			return false
		}
		change.Op = grid.Clear
	}
	change.Record = grid.NoRecord
	d.leavers = append(d.leavers, change)
	return true
}

// mayDelete reports whether a row that has left the query can go, with nothing of people's in it.
func (r *Records) mayDelete(t table, row grid.Row, at int) bool {
	if r.spec.Mode != Mirror && r.spec.Mode != Overwrite {
		return false
	}
	_, typed := t.typedBeside(row, 0)
	noted := slices.ContainsFunc(row.Cells(nil, 0), func(cell grid.Cell) bool { return cell.Noted })
	return !typed && !noted && !isTotal(t.synced(row, nil), at)
}

// typedBeside returns the first of people's columns, from left on, in which someone typed.
func (t table) typedBeside(row grid.Row, left int) (int, bool) {
	var buffer [32]grid.Cell
	cells := row.Cells(buffer[:], slices.Max(t.columns)+1)
	for _, column := range t.columns {
		cells[column] = grid.Cell{}
	}
	beside := slices.IndexFunc(cells[min(left, len(cells)):], grid.Cell.IsTyped)
	return left + beside, beside >= 0
}
