package layout

import (
	"slices"
	"strings"

	"sheetsync/mapping/fold"
	"sheetsync/sink/grid"
)

// top is the first rows of a tab that are not blank.
type top struct {
	tab   *grid.Snapshot
	lines []line
}

// line is one of those rows.
type line struct {
	row    int
	cells  []grid.Cell
	filled int
}

func (l line) at(column int) grid.Cell {
	if column >= len(l.cells) {
		return grid.Cell{}
	}
	return l.cells[column]
}

func (l line) firstColumn() int { return slices.IndexFunc(l.cells, IsEntry) }

// countIn counts the line's filled cells in the columns of an area.
func (l line) countIn(area grid.Area) int {
	return count(grid.Span(area.Left, area.Right), func(column int) bool { return !IsEmpty(l.at(column)) })
}

func count[T any](items []T, fits func(T) bool) (n int) {
	for _, item := range items {
		if fits(item) {
			n++
		}
	}
	return n
}

func readTop(tab *grid.Snapshot, from int) top {
	t := top{tab: tab}
	for row := from; row < len(tab.Rows) && len(t.lines) < HeaderRows; row++ {
		l := line{row: row, cells: tab.Rows[row].Cells(nil, 0)}
		for _, cell := range l.cells {
			if !IsEmpty(cell) {
				l.filled++
			}
		}
		if l.filled > 0 {
			t.lines = append(t.lines, l)
		}
	}
	return t
}

func (t top) rowsOf(first, last int) grid.Area {
	return grid.WholeRows(t.lines[first].row, t.lines[last].row+1)
}

func (t top) isBlank(row int) bool {
	return !slices.ContainsFunc(t.lines, func(l line) bool { return l.row == row })
}

// isApart reports whether a blank row stands above a line.
func (t top) isApart(i int) bool { return t.lines[i].row > t.lines[i-1].row+1 }

// widest returns how many cells the fullest line has, from first up to end.
func (t top) widest(first, end int) (filled int) {
	for _, l := range t.lines[first:end] {
		filled = max(filled, l.filled)
	}
	return filled
}

// length counts the lines from one on, up to a blank row.
func (t top) length(i int) int {
	end := i + 1
	for end < len(t.lines) && !t.isApart(end) {
		end++
	}
	return end - i
}

// goesOn reports whether the line under one is as wide, so that its width is no stray cell.
func (t top) goesOn(i int) bool {
	return i+1 < len(t.lines) && t.lines[i+1].filled >= t.lines[i].filled
}

// under returns the first few filled cells of a column under a line, within its block.
func (t top) under(i, column int) (cells []grid.Cell) {
	const sampled = 6
	for next := i + 1; next < len(t.lines) && len(cells) < sampled; next++ {
		if t.isApart(next) && len(cells) > 0 {
			break
		}
		if cell := t.lines[next].at(column); !IsEmpty(cell) && !missingMark.MatchString(cell.Text) {
			cells = append(cells, cell)
		}
	}
	return cells
}

// heads reports whether a line has a name over a column of values.
func (t top) heads(i int) bool {
	for column, cell := range t.lines[i].cells {
		if IsEmpty(cell) || !t.isName(i, column) {
			continue
		}
		if under := t.under(i, column); 2*count(under, isWords) < len(under) {
			return true
		}
	}
	return false
}

func isValue(cell grid.Cell) bool { return ClassOf(cell) != Words }

// isName reports whether a filled cell can name its column: words that do not
// come again in it, or a year, a date or one of a count over other things than those.
func (t top) isName(i, column int) bool {
	l := t.lines[i]
	cell, under := l.at(column), t.under(i, column)
	isSameSort := func(other grid.Cell) bool { return sortOf(other) == sortOf(cell) }
	switch {
	case ClassOf(cell) == Words:
		return !missingMark.MatchString(cell.Text) && !slices.ContainsFunc(under, cell.SameValue)
	case sortOf(cell) == years || sortOf(cell) == Dates:
		return len(under) == 0 || 2*count(under, isSameSort) < len(under)
	default:
		return l.counts(column) && (i+1 == len(t.lines) || !t.lines[i+1].counts(column))
	}
}

// years is a class of its own, for telling a header from a record.
const years = Ticks << 1

func sortOf(cell grid.Cell) Classes {
	text := fold.Trim(cell.Text)
	isYearText := cell.Kind == grid.Text && len(text) == 4 && text >= "1900" && text <= "2100" &&
		ClassOf(cell) == Numbers
	if isYear(cell) || isYearText {
		return years
	}
	return ClassOf(cell)
}

// counts reports whether a cell is one of three or more numbers in a row, each one more than the last.
func (l line) counts(column int) bool {
	follows := func(column int) bool {
		return column > 0 && l.at(column).Kind == grid.Number && l.at(column-1).Kind == grid.Number &&
			l.at(column).Number == l.at(column-1).Number+1
	}
	return slices.ContainsFunc([]int{-1, 0, 1},
		func(step int) bool { return follows(column+step) && follows(column+step+1) })
}

// isLabels reports whether every cell of a line could name its column.
func (t top) isLabels(i int) bool {
	for column, cell := range t.lines[i].cells {
		isSign := cell.Kind == grid.Text && missingMark.MatchString(cell.Text)
		isWords := ClassOf(cell) == Words && !isSign
		if !IsEmpty(cell) && !isWords && !t.isName(i, column) {
			return false
		}
	}
	return true
}

func (t top) areLabels(rows grid.Area) bool {
	for i, l := range t.lines {
		if l.row >= rows.Top && l.row < rows.Bottom && !t.isLabels(i) {
			return false
		}
	}
	return true
}

// mayBeRecord reports whether a line holds values, addresses or links as those under it do, and names no column.
func (t top) mayBeRecord(i int) bool {
	isAddress := func(cell grid.Cell) bool {
		return strings.Contains(cell.Text, "://") ||
			strings.Contains(cell.Text, "@") && strings.Contains(cell.Text, ".")
	}
	var values, names int
	for column, cell := range t.lines[i].cells {
		under := t.under(i, column)
		switch {
		case IsEmpty(cell):
		case isValue(cell) && !t.isName(i, column), isAddress(cell) && slices.ContainsFunc(under, isAddress):
			values++
		case len(under) > 0 && t.isName(i, column) && !slices.ContainsFunc(under, isWords):
			names++
		}
	}
	return values > 0 && names <= values && !t.numbersItsColumns(i)
}

func isWords(cell grid.Cell) bool { return ClassOf(cell) == Words }

// numbersItsColumns reports whether a line has only names over values, and numbers that ascend over other ones.
func (t top) numbersItsColumns(i int) bool {
	first := t.lines[i].firstColumn()
	if first < 0 {
		return false
	}
	under := t.under(i, first)
	return isWords(t.lines[i].at(first)) && len(under) > 1 && !slices.ContainsFunc(under, isWords)
}

// isTable reports whether the lines from first up to end are a header over two or more records of one kind.
func (t top) isTable(first, end int) bool {
	if end-first < 3 || !t.isLabels(first) || t.looksLikeLabels(first, end) && t.hasColons(first, end) {
		return false
	}
	for column, cell := range t.lines[first].cells {
		sorts := map[Classes]int{}
		for _, l := range t.lines[first+1 : end] {
			sorts[sortOf(l.at(column))]++
		}
		most := max(sorts[Numbers], sorts[Dates], sorts[Ticks], sorts[years])
		if !IsEmpty(cell) && most >= 2 && 2*most > end-first-1-sorts[0] {
			return true
		}
	}
	return false
}

func (t top) isLongTable(first, end int) bool {
	return end-first > maxPreamble && t.isTable(first, end)
}

// looksLikeLabels reports whether some lines are pairs of a label and its value, and not a header and records.
func (t top) looksLikeLabels(first, end int) bool {
	hasValue := slices.ContainsFunc(t.lines[first].cells,
		func(cell grid.Cell) bool { return !IsEmpty(cell) && isValue(cell) })
	isNarrow := t.widest(first, end) <= 2
	return t.hasColons(first, end) ||
		isNarrow && hasValue && (end == first+1 || !t.mayBeRecord(first) || t.isMixed(first, end))
}

// isMixed reports whether the last cells of some lines are of more than one sort.
func (t top) isMixed(first, end int) bool {
	sortOfLast := func(l line) Classes { return sortOf(l.at(t.tab.Row(l.row).Width() - 1)) }
	return slices.ContainsFunc(t.lines[first:end],
		func(l line) bool { return sortOfLast(l) != sortOfLast(t.lines[first]) })
}

// hasColons reports whether each line is a lone cell, or starts with a label that ends in a colon.
func (t top) hasColons(first, end int) bool {
	return !slices.ContainsFunc(t.lines[first:end], func(l line) bool {
		return l.filled > 1 && !strings.HasSuffix(fold.Trim(l.at(max(0, l.firstColumn())).Text), ":")
	})
}

func (t top) isBracketed(i int) bool {
	return slices.ContainsFunc(t.lines[i].cells, func(cell grid.Cell) bool { return bracketed.MatchString(cell.Text) })
}
