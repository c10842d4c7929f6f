package layout

import (
	"math"
	"regexp"
	"slices"

	"sheetsync/sink/grid"
)

// aggregate matches the name of a function that makes one value of many.
var aggregate = regexp.MustCompile(`^(SUM|SUBTOTAL$|AGGREGATE$|AVERAGE|COUNT|MIN|MAX|MEDIAN$|STDEV|PRODUCT$)`)

// isSumming reports whether a row is made of formulas over other rows.
// One such formula among typed values, or at the side of a whole record, is that record's own.
func (r *reader) isSumming(row int) bool {
	var inside, outside, values int
	for column, cell := range r.tab.Row(row).Cells(nil, 0) {
		isOwn := slices.Contains(r.Columns, column)
		switch sums := cell.Formula != "" && r.sums(grid.Address{Row: row, Column: column}, cell.Formula); {
		case sums && isOwn:
			inside++
		case sums:
			outside++
		case isOwn && cell.IsTyped() && ClassOf(cell) != Words:
			values++
		}
	}
	if inside > 0 {
		return inside >= values
	}
	return outside > 0 && values == 0 && r.countOwnEntries(row) <= 1 && !r.hasAlikeIdentifier(row)
}

func (r *reader) countOwnEntries(row int) (entries int) {
	cells := r.cells(row)
	for _, column := range r.Columns {
		if IsEntry(cells[column]) {
			entries++
		}
	}
	return entries
}

// sums reports whether the formula at an address is over other rows, and not about its own.
func (r *reader) sums(at grid.Address, formula string) bool {
	var cellsInColumn int
	var hasRange, hasRangeInColumn, usesOwnRow, usesTotal bool
	parsed := grid.Parse(formula)
	for _, ref := range parsed.References {
		area := ref.Area()
		isInColumn := area.Left <= at.Column && at.Column < area.Right
		switch {
		case !ref.IsIn(r.tab.Title) || area.Bottom <= r.top():
		case area.Bottom != grid.End && area.Top <= at.Row && at.Row < area.Bottom:
			usesOwnRow = true
		case ref.IsRange || ref.IsOpen:
			hasRange = true
			hasRangeInColumn = hasRangeInColumn || isInColumn
		case isInColumn:
			cellsInColumn++
			usesTotal = usesTotal || area.Top < at.Row && r.shapes[area.Top] == summing
		}
	}
	isAggregate := slices.ContainsFunc(parsed.Functions, aggregate.MatchString) &&
		(hasRangeInColumn || !usesOwnRow && (hasRange || refersByName(parsed)))
	isArithmetic := !usesOwnRow && (cellsInColumn > 1 || usesTotal)
	if !isAggregate && !isArithmetic {
		return false
	}
	return !IsDragged(r.tab, grid.Formula{At: at, Text: formula}) || r.isCriterion(at, formula)
}

// refersByName reports whether a formula is about other cells, though it has no address of any.
func refersByName(parsed grid.Parsed) bool {
	return parsed.References == nil && (parsed.HasName || parsed.HasTableColumn || parsed.HasLostReference)
}

// IsDragged reports whether a neighbour has the same formula, as the records of a computed column do.
func IsDragged(tab *grid.Snapshot, formula grid.Formula) bool {
	return slices.ContainsFunc([]int{-1, 1}, func(step int) bool {
		neighbour := tab.Row(formula.At.Row + step).At(formula.At.Column).Formula
		return neighbour != "" && grid.SameFormula(grid.Drag(formula.Text, step), neighbour)
	})
}

// Misses reports whether a range is over some records, and would leave out the rows that join them at one of its ends.
// Where there are none yet, it starts where they will.
func Misses(ref grid.Reference, records grid.Area, at int) bool {
	area := ref.Area()
	isAcrossOneRow := area.Bottom-area.Top == 1 && area.Right-area.Left > 1
	switch {
	case !ref.IsRange || isAcrossOneRow:
		return false
	case records.Top == records.Bottom:
		return at == area.Top
	default:
		return area.Top <= records.Top && records.Bottom <= area.Bottom && (at == area.Top || at == area.Bottom)
	}
}

// Stretch returns a formula as it must read once rows have joined some records, for its ranges to take them in.
func Stretch(formula string, records grid.Area, insertion grid.Insertion) string {
	return grid.Rewrite(formula, func(ref grid.Reference) grid.Reference {
		if !ref.IsIn(insertion.Tab) || !Misses(ref, records, insertion.At) {
			return insertion.Reference(ref)
		}
		if ref.To.Row != grid.Unbounded {
			ref.To.Row += insertion.Count
		}
		return ref
	})
}

// isCriterion reports whether a formula sums a fixed range of its own column, as in a block of SUMIFs under the table.
func (r *reader) isCriterion(at grid.Address, formula string) bool {
	return slices.ContainsFunc(grid.References(formula), func(ref grid.Reference) bool {
		area := ref.Area()
		isFixed := ref.IsRange && ref.From.FixedRow && ref.To.FixedRow
		return isFixed && ref.IsIn(r.tab.Title) && area.Left == at.Column && area.Bottom <= at.Row
	})
}

// rangesOf returns the ranges in the tab that a row's formulas name.
func (r *reader) rangesOf(row int) (ranges []grid.Area) {
	for _, cell := range r.tab.Row(row).Cells(nil, 0) {
		for _, ref := range grid.References(cell.Formula) {
			if ref.IsRange && ref.IsIn(r.tab.Title) {
				ranges = append(ranges, ref.Area())
			}
		}
	}
	return ranges
}

func (r *reader) sumsRowsBelow(row int) bool {
	return slices.ContainsFunc(r.rangesOf(row), func(area grid.Area) bool { return area.Top > row })
}

// awaitedAt returns the blank row, from one on, at which the first total under it starts its range.
func (r *reader) awaitedAt(from int) (row int, found bool) {
	total := slices.Index(r.shapes[from:r.Second], summing)
	if total < 0 {
		return 0, false
	}
	ranges := r.rangesOf(from + total)
	if len(ranges) == 0 {
		return 0, false
	}
	row = ranges[0].Top
	return row, row >= from && row < from+total && r.shapes[row] == blank
}

// closingTotal returns the total that ends the table: the first under every row that is known, or summed up.
func (r *reader) closingTotal() (row int, found bool) {
	reach := slices.IndexFunc(r.labels, func(l Label) bool { return l.Role == Record })
	if reach < 0 {
		return 0, false
	}
	for row := reach; row < r.Second; row++ {
		if r.shapes[row] == known {
			reach = max(reach, row)
		}
	}
	for row := r.top(); row < r.Second; row++ {
		if r.shapes[row] == summing {
			reach = max(reach, r.reachOf(row))
		}
	}
	after := slices.Index(r.shapes[reach:r.Second], summing)
	return reach + after, after >= 0
}

// reachOf returns the last row above a total that it sums up. A sum that starts from another total adds no records.
func (r *reader) reachOf(total int) (reach int) {
	for _, area := range r.rangesOf(total) {
		if area.Bottom <= total && r.shapes[area.Top] != summing {
			reach = max(reach, area.Bottom-1)
		}
	}
	return reach
}

// labelTypedTotal finds a last row whose numbers are the sums of all the records.
func (r *reader) labelTypedTotal() {
	last := r.Second - 1
	for last >= r.top() && !r.hasNumber(last) && !r.labels[last].IsRecord() {
		last--
	}
	if last < r.top() || r.shapes[last] == known || r.shapes[last] == summing || !r.isLabelledSums(last) {
		return
	}
	if r.WasTotal != nil && r.WasTotal(last) || r.addsUp(last) {
		r.labels[last] = Label{Role: Total}
		r.TypedTotal = last
	}
}

func (r *reader) hasNumber(row int) bool {
	cells := r.cells(row)
	return slices.ContainsFunc(r.Columns, func(column int) bool { return cells[column].Kind == grid.Number })
}

// isLabelledSums reports whether a row holds numbers, not all zero, and at most a label beside them.
func (r *reader) isLabelledSums(row int) bool {
	cells := r.cells(row)
	var labels, numbers int
	for i, column := range r.Columns {
		switch cell := cells[column]; {
		case !r.isOwnEntry(cell, column):
		case ClassOf(cell) == Words:
			labels++
		case cell.Kind != grid.Number || cell.Format.IsTemporal() || i < r.Parts:
			return false
		case cell.Number != 0:
			numbers++
		}
	}
	return numbers > 0 && labels <= 1 && !r.hasAlike(row)
}

func (r *reader) addsUp(total int) bool {
	const minRecords, halfACent = 3, 0.005
	sums := make([]float64, len(r.Columns))
	records := 0
	for row := r.top(); row < total; row++ {
		if r.labels[row].Role != Record {
			continue
		}
		records++
		cells := r.cells(row)
		for i, column := range r.Columns {
			sums[i] += cells[column].Number
		}
	}
	cells := r.cells(total)
	for i, column := range r.Columns {
		cell := cells[column]
		tolerance := min(halfACent, math.Abs(sums[i])/1000) + math.Abs(sums[i])*1e-12
		if cell.Kind == grid.Number && r.isOwnEntry(cell, column) && math.Abs(cell.Number-sums[i]) > tolerance {
			return false
		}
	}
	return records >= minRecords
}
