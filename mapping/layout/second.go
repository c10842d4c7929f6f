package layout

import (
	"math"
	"regexp"

	"sheetsync/sink/grid"
)

// findSecondTable finds a header that follows a blank row, perhaps under a title of its own.
// That outranks identifiers: what stands under it is another table's, even if they match.
func (r *reader) findSecondTable() {
	const maxTitles = 2
	start := -1 // of the block of rows that the last blank one opened
	hasContent := false
	for row := r.top(); row < r.Second; row++ {
		if r.isSure(row) {
			start, hasContent = -1, true
			continue
		}
		switch filled := r.countTyped(row); {
		case filled == 0 && hasContent:
			start = row + 1
		case filled == 0:
		case r.WasSecond != nil && r.WasSecond(row) && start < 0:
			r.Second, r.SecondHeader = row, row
		case start == row && r.IsInclusive && r.repeatsHeader(row):
			start = -1 // as on each page of a printed report
		case start >= 0 && r.isSecondHeader(row):
			r.Second, r.SecondHeader = start, row
		case filled > 1 || row-start >= maxTitles:
			start, hasContent = -1, true
		}
	}
	for row := r.Second; row < len(r.labels); row++ {
		r.labels[row] = Label{Role: Below}
	}
}

func (r *reader) countTyped(row int) (typed int) {
	cells := r.cells(row)
	for _, column := range r.span {
		if IsEntry(cells[column]) && (!cells[column].IsComputed() || column == r.Columns[0]) {
			typed++
		}
	}
	return typed
}

// isSecondHeader reports whether a row repeats the header, or has text over the numbers or dates of the next.
func (r *reader) isSecondHeader(row int) bool {
	if r.repeatsHeader(row) {
		return true
	}
	cells := r.tab.Row(row).Cells(nil, grid.Reach(r.span))
	under := r.tab.Row(row+1).Cells(nil, grid.Reach(r.span))
	hasPeriods := arePeriods(cells)
	var headers, overValues int
	for _, column := range r.span {
		isValue := ClassOf(under[column])&(Numbers|Dates) != 0
		switch cell := cells[column]; {
		case !IsEntry(cell):
			continue
		case ClassOf(cell) != Words && !hasPeriods, r.isInRecords(cell, column, row):
			return false
		case isValue:
			overValues++
		}
		headers++
	}
	isWrittenSo := isUniform(cells) || !r.IsInclusive && !hasDuplicates(cells)
	return overValues > 0 && headers >= min(2, len(r.span)) && isWrittenSo && !r.hasAlikeIdentifier(row)
}

// isInRecords reports whether a text is one that its column has among the first records too, or a mark such as n/a.
func (r *reader) isInRecords(cell grid.Cell, column, before int) bool {
	const sampled = 200
	if missingMark.MatchString(cell.Text) {
		return true
	}
	for row := r.top(); row < min(before, r.top()+sampled); row++ {
		other := r.tab.Row(row).At(column)
		areYears := column != r.span[0] && isYear(other) && isYear(cell)
		if other.SameValue(cell) || areYears {
			return true
		}
	}
	return false
}

// missingMark matches the ways to write that there is no value: dashes, a question mark, n/a.
var missingMark = regexp.MustCompile(`(?i)^\s*([-–—?.*]+|n[/.]?a\.?)\s*$`)

// arePeriods reports whether a row's numbers are two or more years or dates in order, as a header has them.
func arePeriods(cells []grid.Cell) bool {
	var periods []grid.Cell
	for _, cell := range cells {
		if cell.Kind == grid.Bool {
			return false
		}
		if cell.Kind == grid.Number {
			periods = append(periods, cell)
		}
	}
	if len(periods) < 2 {
		return false
	}
	step := periods[1].Number - periods[0].Number
	for i, cell := range periods {
		isLikeFirst := isYear(cell) && isYear(periods[0]) || ClassOf(cell) == Dates && ClassOf(periods[0]) == Dates
		if !isLikeFirst || i > 0 && (cell.Number-periods[i-1].Number)*step <= 0 {
			return false
		}
	}
	return true
}

func isYear(cell grid.Cell) bool {
	n := cell.Number
	return cell.Kind == grid.Number && !cell.Format.IsTemporal() && n == math.Trunc(n) && n >= 1900 && n <= 2100
}
