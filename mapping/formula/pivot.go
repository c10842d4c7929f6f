package formula

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// A pivot's new column is blank until the batch after its header's, which also stores the claim that knows the column.
// That batch has the ranges across the pivot take the column in, and gives it the totals that its neighbours have.

// followPivot has a plan's dependants follow the columns that a pivot gains.
func followPivot(t *table.Table, dependants *grid.Dependants) {
	if !table.GainsPivotColumns(t.Header) {
		return
	}
	old, gained := table.PivotColumns(t.Header)
	pivot := grid.Area{Top: t.HeaderRow, Bottom: t.Layout.Second, Left: old[0], Right: grid.Reach(old)}
	dependants.Pivot, dependants.Wider = pivot, pivot
	dependants.Wider.Left, dependants.Wider.Right = min(old[0], gained[0]), max(pivot.Right, grid.Reach(gained))
	for row := range t.Layout.Second {
		total, isShared := sharedTotal(t, row, old)
		for _, column := range gained {
			at := grid.Address{Row: row, Column: column}
			if isShared && t.Tab.Row(row).At(column).IsBlank() && canWrite(t.Tab.Properties, grid.Formula{At: at}) {
				dependants.Added = append(dependants.Added, grid.Formula{At: at, Text: dragAcross(total, column)})
			}
		}
	}
}

// sharedTotal returns the formula that a row of the surroundings has in each of some columns, dragged across.
func sharedTotal(t *table.Table, row int, columns []int) (total grid.Formula, isShared bool) {
	cells := t.Tab.Row(row)
	if row == t.HeaderRow || !cells.HasFormula() || t.Layout.Label(row).Role == layout.Record {
		return total, false
	}
	total = grid.Formula{At: grid.Address{Row: row, Column: columns[0]}, Text: cells.At(columns[0]).Formula}
	differs := func(column int) bool { return !grid.SameFormula(dragAcross(total, column), cells.At(column).Formula) }
	readsOwnColumn := func(ref grid.Reference) bool { return !ref.From.FixedColumn && ref.From.Column == columns[0] }
	return total, slices.ContainsFunc(grid.References(total.Text), readsOwnColumn) &&
		!slices.ContainsFunc(columns, differs) && canSpell(t.Tab.Properties, total.Text)
}

// dragAcross returns a formula as it reads in another column of its row.
func dragAcross(formula grid.Formula, column int) string {
	return grid.Rewrite(formula.Text, func(ref grid.Reference) grid.Reference {
		for _, corner := range []*grid.Corner{&ref.From, &ref.To} {
			if !corner.FixedColumn && corner.Column != grid.Unbounded {
				corner.Column = max(0, corner.Column+column-formula.At.Column)
			}
		}
		return ref
	})
}

// widened returns a reference with a pivot's new columns, if it is a range across all of the old ones.
// The reference stands in some column of the tab, or in none. A column's own total is across no pivot.
func (m move) widened(ref grid.Reference, column int) grid.Reference {
	area := ref.Area()
	isAcross := area.Left <= m.pivot.Left && m.pivot.Right <= area.Right && (ref.IsRange || ref.IsSummed)
	isOwnTotal := area.Left == column && area.Right == column+1
	wouldReadItself := m.wider.Left <= column && column < m.wider.Right && (column < area.Left || column >= area.Right)
	if m.pivot == m.wider || !isAcross || isOwnTotal || wouldReadItself ||
		area.Bottom <= m.pivot.Top || area.Top >= m.pivot.Bottom ||
		ref.From.Column == grid.Unbounded || ref.From.Column > ref.To.Column {
		return ref
	}
	ref.From.Column, ref.To.Column = min(area.Left, m.wider.Left), max(area.Right, m.wider.Right)-1
	ref.IsRange = true
	return ref
}
