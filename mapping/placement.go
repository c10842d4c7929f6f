package mapping

import (
	"maps"
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// placeNewFields gives columns to the fields and inputs that have no header. A pivot's value goes among the others,
// and a field in a native Table at its edge. Any other goes right of everything in the tab, and so for now does one
// whose place is taken: the plan is then only for the guards to judge, and its gaps are to be opened first.
func (t *table) placeNewFields(opened []grid.Gap) {
	if !slices.Contains(t.Columns, absent) && !slices.Contains(t.inputs, absent) {
		return
	}
	end := max(t.tab.Width(), slices.Max(t.Columns)+1)
	wanted := map[int][]*int{} // the columns that should start at each place
	for i, column := range t.Columns {
		if column == absent {
			at := t.placeFor(i, end, opened)
			wanted[at] = append(wanted[at], &t.Columns[i])
			t.added = append(t.added, i)
		}
	}
	for i := range t.inputs {
		if t.needsColumn(i) {
			at := t.edge(end, opened)
			wanted[at] = append(wanted[at], &t.inputs[i])
			t.addedInputs = append(t.addedInputs, i)
		}
	}
	next := end
	for _, at := range slices.Sorted(maps.Keys(wanted)) {
		fields := wanted[at]
		if gap := (grid.Gap{At: at, Count: len(fields)}); at >= end || !t.isOpen(gap, opened) {
			if at < end {
				t.gaps = append(t.gaps, gap)
			}
			at, next = next, next+len(fields)
		}
		for n, column := range fields {
			*column = at + n
		}
	}
	slices.Reverse(t.gaps)
}

func (t *table) placeFor(i, end int, opened []grid.Gap) int {
	fields := t.records.fields
	isPlaced := func(other int) bool { return fields[other].isPivoted && t.Columns[other] != absent }
	for before := i - 1; before >= 0 && fields[i].isPivoted; before-- {
		if isPlaced(before) {
			return t.Columns[before] + 1
		}
	}
	for after := i + 1; after < len(fields) && fields[i].isPivoted; after++ {
		if isPlaced(after) {
			return gapBefore(t.Columns[after], opened)
		}
	}
	return t.edge(end, opened)
}

// edge returns where the table takes a new column, in a tab whose content has some end.
func (t *table) edge(end int, opened []grid.Gap) int {
	if native := t.nativeTable(); native.ID != "" {
		return gapBefore(native.Right, opened) // the Table may have taken in the gap
	}
	return end
}

// gapBefore returns where the gap starts that ends at a column, or else that column.
func gapBefore(column int, opened []grid.Gap) int {
	for _, gap := range opened {
		if gap.At+gap.Count == column {
			return gap.At
		}
	}
	return column
}

// isOpen reports whether a gap is there. In one that the run has opened, a Table may have made up headers.
// Any other must leave a blank column beside it, or have a synced one there, so that it is nobody's gutter.
func (t *table) isOpen(gap grid.Gap, opened []grid.Gap) bool {
	isOwn, right := slices.Contains(opened, gap), gap.At+gap.Count
	if !isOwn && !slices.Contains(t.Columns, right) {
		right++
	}
	var cells []grid.Cell
	for row, content := range t.tab.Rows {
		cells = content.Cells(cells, right)
		isFilled := func(cell grid.Cell) bool { return !cell.IsBlank() && !cell.IsUnticked() }
		if (row != t.Header || !isOwn) && slices.ContainsFunc(cells[gap.At:right], isFilled) {
			return false
		}
	}
	return true
}

// Gaps returns the columns to insert before the plan can be made for good, and where they then stand.
func (d *Diff) Gaps() (gaps, opened []grid.Gap) {
	shift := 0
	for _, gap := range slices.Backward(d.table.gaps) {
		opened = append(opened, grid.Gap{At: gap.At + shift, Count: gap.Count})
		shift += gap.Count
	}
	return d.table.gaps, opened
}

// noteShortSums names the formulas across the first record that end just where a pivot's new column starts.
func (p *planner) noteShortSums() {
	var short problem.Sample
	isNewAt := func(column int) bool {
		i := slices.Index(p.Columns, column)
		return i >= 0 && p.records.fields[i].isPivoted && slices.Contains(p.added, i)
	}
	for column, cell := range p.tab.Row(p.layout.First).Cells(nil, 0) {
		for _, ref := range grid.References(cell.Formula) {
			if area := ref.Area(); ref.IsRange && (isNewAt(area.Right) || isNewAt(area.Left-1)) {
				short.Add(problem.Cell(grid.Address{Row: p.layout.First, Column: column}))
			}
		}
	}
	p.diff.Problems.AddFor(short, problem.SumShort)
}
