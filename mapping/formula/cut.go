package formula

import (
	"slices"

	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// MayCut reports whether a column can be deleted at no cost to people. It must hold nothing but its header and the
// totals that a neighbour has too, and no other formula may read it alone.
func MayCut(t *table.Table, column int) bool {
	readsIt := func(formula, home string) bool {
		return slices.ContainsFunc(grid.References(formula), func(ref grid.Reference) bool {
			return ref.Reaches(t.Tab.Title, home) && ref.From.Column == column && ref.To.Column == column
		})
	}
	for at, cell := range t.Tab.Cells() {
		switch {
		case at.Column != column && readsIt(cell.Formula, t.Tab.Title):
			return false
		case at.Column != column || at.Row == t.HeaderRow:
		case cell.Noted || !cell.IsBlank() && !isDraggedAcross(t, at):
			return false
		}
	}
	whole := grid.Area{Bottom: grid.End, Left: column, Right: column + 1}
	return !t.Tab.HasProtected(whole) &&
		!slices.ContainsFunc(t.Remote, func(f grid.Remote) bool { return readsIt(f.Text, f.Home()) })
}

// isDraggedAcross reports whether a cell has the formula of one at its side.
func isDraggedAcross(t *table.Table, at grid.Address) bool {
	row := t.Tab.Row(at.Row)
	own := grid.Formula{At: at, Text: row.At(at.Column).Formula}
	return own.Text != "" && slices.ContainsFunc([]int{max(0, at.Column-1), at.Column + 1}, func(side int) bool {
		return side != at.Column && grid.SameFormula(dragAcross(own, side), row.At(side).Formula)
	})
}
