package formula

import (
	"slices"

	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// maxRewritten is how many formulas one batch can write again, within the size of a request.
const maxRewritten = 60_000

// choose gives a plan the dependants that a move would bend, and that can be written. It returns the others.
func choose(plan *grid.Plan, t *table.Table, m move) (outcome Outcome) {
	chosen, room := &plan.Dependants, maxRewritten
	for _, column := range t.Formulas().Columns {
		chosen.Columns = append(chosen.Columns, chooseColumn(t, m, column, &room, &outcome))
	}
	for _, formula := range t.Formulas().Others {
		_, stays := m.row(formula.At.Row)
		natural, isSure := m.natural(formula)
		switch meant := m.typed(formula); {
		case !stays || meant == natural && isSure && meant != lostText && !m.missesInserts(formula.Text):
		case meant != lostText && room > 0 && canWrite(t.Tab.Properties, formula):
			chosen.Cells, room = append(chosen.Cells, formula), room-1
		case meant != natural || meant == lostText:
			outcome.Stuck = append(outcome.Stuck, ownFormula(t, formula))
		}
	}
	chosen.Remote = chooseRemote(t, m, &room, &outcome)
	return outcome
}

// missesInserts reports whether a formula of the tab would leave out the rows that a move inserts. Those come in
// earlier batches than its deletes, after which the formula may happen to read right again.
func (m move) missesInserts(formula string) bool {
	m.deleted = nil
	return m.each(formula, m.title, m.meant) != m.each(formula, m.title, m.bySheets)
}

// chooseColumn returns as much of a column's formula as a move needs, and as can be written.
func chooseColumn(t *table.Table, m move, column grid.ColumnFormula, room *int, outcome *Outcome) grid.ColumnFormula {
	tab := t.Tab.Properties
	if column.IsFilled && m.inserted != nil && !canSpell(tab, column.Form.Text) {
		column.IsFilled, outcome.Unfilled = false, append(outcome.Unfilled, column.Form)
	}
	if !mayBend(column, m.title) && m.sorted == nil && m.pivot == m.wider {
		// Only a lift's sort can touch such a column, in the one row that it moves.
		column.Copies = slices.DeleteFunc(slices.Clone(column.Copies), func(cell grid.Formula) bool {
			return !m.isLifted(cell.At.Row) || !canWrite(tab, cell)
		})
		return column
	}
	trial := &follower{move: m, batch: &grid.Plan{}}
	trial.followColumn(column)
	count := len(trial.stretches)
	if count > len(column.Copies)/2 {
		count += len(m.inserted) // each batch writes the rows of the batches before it too
	}
	isStuck := func(cell grid.Formula) bool { return !canWrite(tab, cell) }
	if count > *room || slices.ContainsFunc(trial.batch.Replaced, isStuck) {
		outcome.Stuck = append(outcome.Stuck, ownFormula(t, trial.batch.Replaced[0]))
		column.First, column.Copies, column.IsLeft = grid.Formula{}, nil, true
		return column
	}
	*room -= count
	return column
}

// mayBend reports whether rows that come or go can bend a column's formula. Most read only their own row,
// and cells outside the records.
func mayBend(column grid.ColumnFormula, title string) bool {
	form := column.Form
	return !column.IsLeft && (column.First.Text != "" ||
		slices.ContainsFunc(grid.References(form.Text), func(ref grid.Reference) bool {
			isOwn := func(corner grid.Corner) bool { return corner.Row == form.At.Row && !corner.FixedRow }
			return ref.IsIn(title) && ref.From.Row != grid.Unbounded && (!isOwn(ref.From) || !isOwn(ref.To))
		}))
}

// canSpell reports whether Google will take a formula as it gave it. It refuses the likes of Sales[Q1],
// and where the decimal mark is a comma, it may give a formula in either spelling.
func canSpell(tab grid.Properties, formula string) bool {
	isClear := !tab.DecimalComma || grid.IsClearWithDecimalComma(formula)
	return !grid.Parse(formula).HasTableColumn && isClear
}

// canWrite reports whether a formula can be written again in its own cell.
func canWrite(tab grid.Properties, formula grid.Formula) bool {
	return canSpell(tab, formula.Text) && !tab.IsProtected(formula.At)
}
