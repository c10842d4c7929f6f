package style

import (
	"cmp"
	"maps"
	"slices"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// maxSorted is how many rows' ranks one request holds.
const maxSorted = 140_000

// Sort is a Diff's, for a sync that has one. Records stay in their section, and every other row stays in its place.
// So do the rows that people have added at a section's ends, since ranges over the records may leave those out.
func Sort(t *table.Table) ([]int, problem.List) { return sortWithin(t, t.Layout.Sections()), nil }

// SortSections is Sort for a table whose sections each have a value. There a blank row may part two sections.
func SortSections(t *table.Table) ([]int, problem.List) { return sortWithin(t, t.Blocks()), nil }

func sortWithin(t *table.Table, areas []grid.Area) (from []int) {
	from, compare := grid.Span(0, t.Layout.End), recordOrder(t)
	isNoRecord := func(row int) bool { return !t.IsRecord(row) }
	for _, area := range areas {
		area = t.WithoutTheirs(area)
		section := slices.DeleteFunc(grid.Span(area.Top, area.Bottom), isNoRecord)
		for i, row := range slices.SortedStableFunc(slices.Values(section), compare) {
			from[section[i]] = row
		}
	}
	return from
}

// Order returns what sorts a table as a diff asks. It is nil if that moves no row, or if something is in the way.
func Order(d *diff.Diff, t *table.Table) (*grid.Order, problem.List) {
	from, obstacles := d.Sort(t)
	top, bottom := 0, len(from)
	for top < bottom && from[top] == top {
		top++
	}
	for bottom > top && from[bottom-1] == bottom-1 {
		bottom--
	}
	if top == bottom {
		return nil, obstacles
	}
	order := &grid.Order{Top: top}
	for _, row := range from[top:bottom] {
		order.From = append(order.From, row-top)
	}
	if obstacle, isInTheWay := obstacleIn(t, order.Rows()); isInTheWay {
		return nil, problem.List{obstacle}
	}
	return order, nil
}

// recordOrder compares rows as Sheets does: numbers, then text, then booleans, and blanks last in either direction.
func recordOrder(t *table.Table) func(a, b int) int {
	alphabet := collate.New(language.Und, collate.IgnoreCase)
	return func(a, b int) int {
		for _, by := range t.Records.SortBy {
			first, second := t.Tab.Row(a).At(t.Columns[by.Field]), t.Tab.Row(b).At(t.Columns[by.Field])
			order := grid.Compare(first, second)
			if first.Kind == grid.Text && second.Kind == grid.Text {
				order = alphabet.CompareString(first.Text, second.Text)
			}
			if by.Descending {
				order = -order
			}
			if order = cmp.Or(blankRank(first)-blankRank(second), order); order != 0 {
				return order
			}
		}
		return 0
	}
}

func blankRank(cell grid.Cell) int {
	if cell.Kind == grid.Empty {
		return 1
	}
	return 0
}

// obstacleIn returns what keeps some rows from being sorted whole.
func obstacleIn(t *table.Table, rows grid.Area) (_ problem.Problem, isInTheWay bool) {
	if rows.Bottom-rows.Top > maxSorted {
		return problem.SortTooLong(rows.Bottom-rows.Top, maxSorted), true
	}
	for row := rows.Top; row < rows.Bottom; row++ {
		if merges := t.Tab.Merges[row]; len(merges) > 0 {
			return problem.SortMerged(merges[0]), true
		}
		for _, protection := range t.Tab.Protections {
			if at := (grid.Address{Row: row, Column: protection.Area.Left}); protection.Covers(at) {
				return problem.SortProtected(at), true
			}
		}
	}
	at, isBeside := cellBeside(t, rows)
	return problem.SortBeside(at), isBeside
}

// cellBeside returns a cell in some rows that a blank column parts from the table, and that is so no record's.
func cellBeside(t *table.Table, rows grid.Area) (_ grid.Address, isFound bool) {
	firstCells := map[int]grid.Address{} // of each column that is in use
	var cells []grid.Cell
	for _, row := range append(grid.Span(rows.Top, rows.Bottom), t.HeaderRow) {
		cells = t.Tab.Row(row).Cells(cells, 0)
		for column, cell := range cells {
			if _, isKnown := firstCells[column]; !isKnown && !cell.IsBlank() {
				firstCells[column] = grid.Address{Row: row, Column: column}
			}
		}
	}
	isUsed := func(column int) bool { _, isUsed := firstCells[column]; return isUsed }
	left, right := slices.Min(t.Columns), t.Width()
	for t.ColumnOwner(left-1) != table.Surroundings && isUsed(left-1) {
		left--
	}
	for isUsed(right) {
		right++
	}
	for _, column := range slices.Sorted(maps.Keys(firstCells)) {
		if at := firstCells[column]; (column < left || column > right) && at.Row != t.HeaderRow {
			return at, true
		}
	}
	return grid.Address{}, false
}
