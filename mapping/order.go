package mapping

import (
	"cmp"
	"maps"
	"slices"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// SortKey is a column of the query, or a header, to keep the records in the order of.
type SortKey struct {
	Name       string
	Descending bool
}

// maxSorted is how many rows' ranks one request holds.
const maxSorted = 140_000

// sortFields returns the field of each of the sort keys.
func (s Spec) sortFields(fields []field) (found []int, err error) {
	var names []string
	for _, f := range fields {
		names = append(names, f.From)
	}
	for _, key := range s.Sort {
		i := slices.IndexFunc(fields, func(f field) bool { return sameName(f.From, key.Name) })
		if i < 0 {
			i = slices.IndexFunc(fields, func(f field) bool { return sameName(f.Header, key.Name) })
		}
		if i < 0 || fields[i].Type == Formula {
			return nil, problem.NoColumnToSortBy(key.Name, names)
		}
		found = append(found, i)
	}
	return found, nil
}

// Sorts reports whether the records are to be kept in order.
func (r *Records) Sorts() bool { return len(r.sortBy) > 0 }

// Order returns what puts the records in order, in the tab as the plan leaves it. It is nil if they are
// in order, or if something is in the way. Records stay in their section, and every other row stays in its place.
func (d *Diff) Order(tab *grid.Snapshot) (*grid.Order, problem.List) {
	t := d.tableIn(tab, d.Place)
	from := grid.Span(0, t.layout.End)
	compare := t.recordOrder()
	isNoRecord := func(row int) bool { return !t.layout.Label(row).IsRecord() }
	for _, area := range t.layout.Sections() {
		section := slices.DeleteFunc(grid.Span(area.Top, area.Bottom), isNoRecord)
		sorted := slices.Clone(section)
		slices.SortStableFunc(sorted, compare)
		for i, row := range section {
			from[row] = sorted[i]
		}
	}
	top, bottom := 0, len(from)
	for top < bottom && from[top] == top {
		top++
	}
	for bottom > top && from[bottom-1] == bottom-1 {
		bottom--
	}
	order := &grid.Order{Top: top}
	for _, row := range from[top:bottom] {
		order.From = append(order.From, row-top)
	}
	if top == bottom {
		return nil, nil
	}
	if obstacle, isInTheWay := t.obstacleIn(order.Rows()); isInTheWay {
		return nil, problem.List{obstacle}
	}
	return order, nil
}

// recordOrder compares rows as Sheets does: numbers, then text, then booleans, and blanks last in either direction.
func (t *table) recordOrder() func(a, b int) int {
	alphabet := collate.New(language.Und, collate.IgnoreCase)
	return func(a, b int) int {
		for n, i := range t.records.sortBy {
			first, second := t.tab.Row(a).At(t.Columns[i]), t.tab.Row(b).At(t.Columns[i])
			order := sortOrder(first, second)
			switch {
			case first.Kind == grid.Empty || second.Kind == grid.Empty:
				order = cmp.Compare(min(1, second.Kind), min(1, first.Kind))
				if order != 0 {
					return order
				}
			case first.Kind == grid.Text && second.Kind == grid.Text:
				order = alphabet.CompareString(first.Text, second.Text)
			}
			if t.records.spec.Sort[n].Descending {
				order = -order
			}
			if order != 0 {
				return order
			}
		}
		return 0
	}
}

// obstacleIn returns what keeps some rows from being sorted whole.
func (t *table) obstacleIn(rows grid.Area) (_ problem.Problem, isInTheWay bool) {
	if rows.Bottom-rows.Top > maxSorted {
		return problem.SortTooLong(rows.Bottom-rows.Top, maxSorted), true
	}
	for row := rows.Top; row < rows.Bottom; row++ {
		if merges := t.tab.Merges[row]; len(merges) > 0 {
			return problem.SortMerged(merges[0]), true
		}
		for _, lock := range t.tab.Protections {
			if at := (grid.Address{Row: row, Column: lock.Area.Left}); lock.Covers(at) {
				return problem.SortProtected(at), true
			}
		}
	}
	at, isBeside := t.cellBeside(rows)
	return problem.SortBeside(at), isBeside
}

// cellBeside returns a cell in some rows that a blank column parts from the table, and that is so no record's.
func (t *table) cellBeside(rows grid.Area) (_ grid.Address, found bool) {
	firstCells := map[int]grid.Address{} // of each column that is in use
	var cells []grid.Cell
	for _, row := range append(grid.Span(rows.Top, rows.Bottom), t.Header) {
		cells = t.tab.Row(row).Cells(cells, 0)
		for column, cell := range cells {
			if _, isKnown := firstCells[column]; !isKnown && !cell.IsBlank() {
				firstCells[column] = grid.Address{Row: row, Column: column}
			}
		}
	}
	isUsed := func(column int) bool { _, isUsed := firstCells[column]; return isUsed }
	left, right := slices.Min(t.Columns), t.width()
	for left > t.Left && isUsed(left-1) {
		left--
	}
	for isUsed(right) {
		right++
	}
	for _, column := range slices.Sorted(maps.Keys(firstCells)) {
		if at := firstCells[column]; (column < left || column > right) && at.Row != t.Header {
			return at, true
		}
	}
	return grid.Address{}, false
}
