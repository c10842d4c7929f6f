package table

import (
	"slices"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/fold"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// titlesAt returns the headers that a row gives its columns. Merges can make one header of it and the row above, and
// then a column goes by whichever of its names is wanted:
//
//	1  id    Q1              merged down, and across
//	2        plan  actual    id; Q1 plan, plan or Q1; Q1 actual or actual
func titlesAt(tab *grid.Snapshot, row int, isWanted func(title string) bool) grid.Row {
	if len(tab.Merges[row-1]) == 0 {
		return tab.Row(row)
	}
	top := headerTop(tab, row)
	isTall := top < row
	top = min(top, row-1)
	joined := layout.Titles(tab, grid.WholeRows(top, row+1))
	cells := tab.Row(row).Cells(nil, len(joined))
	for column, both := range joined {
		switch lower, upper := cells[column], tab.Row(top).At(column); {
		case !lower.IsBlank() && both != layout.Displayed(lower) && isWanted(both):
			cells[column] = grid.TextCell(both)
		case !isTall || !lower.IsBlank() && isWanted(lower.String()):
		case lower.IsBlank() || isWanted(upper.String()):
			cells[column] = upper
		}
	}
	return grid.NewRow(cells...)
}

// headerTop returns the first row of a header that ends in some row.
func headerTop(tab *grid.Snapshot, row int) int {
	top := row
	for _, merge := range tab.Merges[row] {
		if merge.Bottom == row+1 {
			top = min(top, merge.Top)
		}
	}
	return top
}

// titlesFor returns the headers that a row has for a sync's fields, inputs and former columns.
func titlesFor(h *Header, row int) grid.Row {
	return titlesAt(h.Tab.Snapshot, row, func(title string) bool {
		isField := func(f record.Field) bool { return f.Loose == fold.Loose(title) }
		return slices.ContainsFunc(h.Fields, isField) || h.Spec.IsInput(title) ||
			h.Tab.Claim.EverHeld(claim.HeaderDigest(title))
	})
}

// sideOf returns the columns around one that no blank column parts from it. Such a column has no header either.
func sideOf(h *Header, column int) grid.Area {
	isGutter := func(column int) bool {
		hasEntry := func(row int) bool { return layout.IsEntry(h.Tab.Row(row).At(column)) }
		top := grid.Span(h.HeaderRow+1, h.HeaderRow+1+layout.HeaderRows)
		return layout.IsEmpty(h.Title(column)) && !slices.ContainsFunc(top, hasEntry)
	}
	side := grid.WholeColumn(column)
	for side.Left > h.Left && !isGutter(side.Left-1) {
		side.Left--
	}
	for !isGutter(side.Right) {
		side.Right++
	}
	return side
}

// IsBeyond reports whether a blank column parts a column from the table's identifier, or from its first field.
func (h *Header) IsBeyond(column int) bool { return column < h.side.Left || column >= h.side.Right }

// onItsSide returns those of some columns with like headers that stand on the table's side, or else all of them.
func onItsSide(h *Header, columns []int) []int {
	if near := slices.DeleteFunc(slices.Clone(columns), h.IsBeyond); len(near) > 0 {
		return near
	}
	return columns
}
