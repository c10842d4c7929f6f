package scan

import (
	"slices"

	"sheetsync/sink/grid"
)

// Shown judges whether values and number formats tell what some columns show, as far as an import or an input goes
// by that. They take a third of the bytes.
//
//	   A     B
//	1  code  due
//	2  a     2027-01-04
//	3  b     2027-01-05     so far they do
//	4  c     =B3+1          from here on, the columns must be read as they are shown
type Shown struct {
	Columns   []int // ascending
	Displayed []int // those of them in which a number counts as it is displayed
	Numeric   []int // those in which it is that number, whatever its format
}

// NeedsFormats reports whether any value of a tab, from a row on, is one that its format could make something else.
func (s Shown) NeedsFormats(tab *grid.Snapshot, top int) bool {
	var cells []grid.Cell
	return slices.ContainsFunc(tab.Rows[min(top, len(tab.Rows)):], func(row grid.Row) bool {
		cells = row.Cells(cells, grid.Reach(s.Columns))
		return slices.ContainsFunc(s.Columns, func(column int) bool {
			return cells[column].Kind == grid.Number && !slices.Contains(s.Numeric, column)
		})
	})
}

// IsPlain reports whether no cell of a tab needs its display read.
func (s Shown) IsPlain(tab *grid.Snapshot) bool {
	var cells []grid.Cell
	return !slices.ContainsFunc(tab.Rows, func(row grid.Row) bool {
		cells = row.Cells(cells, grid.Reach(s.Columns))
		return s.hasDoubt(cells)
	})
}

// hasDoubt also goes by the columns to the left, from which a formula may spill.
func (s Shown) hasDoubt(cells []grid.Cell) bool {
	if slices.ContainsFunc(cells[:grid.Reach(s.Columns)], grid.Cell.IsComputed) {
		return true
	}
	return slices.ContainsFunc(s.Columns, func(column int) bool {
		cell := cells[column]
		goesByDisplay := cell.IsPaddedCode() || slices.Contains(s.Displayed, column)
		return isAmbiguous(cell) || cell.Kind == grid.Number && cell.Format != grid.Format{} && goesByDisplay
	})
}

// FirstDoubt returns the first row, from top on, that must be read as it is shown, or else the tab's end.
//
// Its values and its formats have come in two requests, between which someone may have sorted it. So a note is in
// doubt, and so is a column whose numbers are dates in one row and something else in another.
func (s Shown) FirstDoubt(tab *grid.Snapshot, top int) int {
	timeFormats := map[int]grid.Format{}
	var cells []grid.Cell
	for row := top; row < len(tab.Rows); row++ {
		if cells = tab.Rows[row].Cells(cells, grid.Reach(s.Columns)); s.hasDoubt(cells) {
			return row
		}
		for _, column := range s.Columns {
			cell := cells[column]
			if cell.Noted || !agreesWithColumn(cell, column, timeFormats) {
				return row
			}
		}
	}
	return max(top, len(tab.Rows))
}

// agreesWithColumn reports whether a cell has the same time format as those above it, or like them has none.
func agreesWithColumn(cell grid.Cell, column int, timeFormats map[int]grid.Format) bool {
	if cell.Kind != grid.Number && cell.Format == (grid.Format{}) {
		return true
	}
	if !cell.Format.IsTemporal() {
		cell.Format = grid.Format{}
	}
	above, isKnown := timeFormats[column]
	if !isKnown {
		timeFormats[column] = cell.Format
	}
	return !isKnown || above == cell.Format
}

// Settle lays what has been read in full of some areas over a tab that was read as plain values.
// It reports false, and changes nothing, if that is not what the values showed.
func Settle(tab *grid.Snapshot, areas []grid.Area, view grid.View) bool {
	var seen grid.Snapshot
	seen.Merge(view)
	var plain, full []grid.Cell
	for _, area := range areas {
		for row := area.Top; row < min(area.Bottom, max(len(tab.Rows), len(seen.Rows))); row++ {
			plain, full = tab.Row(row).Cells(plain, tab.Size.Columns), seen.Row(row).Cells(full, tab.Size.Columns)
			for column := area.Left; column < min(area.Right, tab.Size.Columns); column++ {
				if !plain[column].MayBe(full[column]) {
					return false
				}
			}
		}
	}
	tab.Merge(view)
	return true
}
