package repair

import (
	"slices"

	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// A batch that inserts rows also stretches the totals over them. To a repair, a stretch is an
// update of the tab without those rows, which is right only if what the total refers to has not moved.

// withStretches returns the updates with one for each stretch, down the tab.
func (r *race) withStretches(updates, stretches []grid.Change) []grid.Change {
	updates = slices.Clone(updates)
	for _, stretch := range stretches {
		row, column := stretch.Row, stretch.Values[0]
		for _, insertion := range slices.Backward(r.inserted) {
			if row >= insertion.At {
				row -= insertion.Count
			}
		}
		r.stretched[address(row, column)] = true
		i, found := slices.BinarySearchFunc(updates, row, byRow)
		if !found {
			updates = slices.Insert(updates, i, grid.Change{Op: grid.Update, Row: row, New: r.Before.Row(row)})
		}
		updates[i].New = updates[i].New.With(column, stretch.New.At(column))
		updates[i].Values = slices.Sorted(slices.Values(append([]int{column}, updates[i].Values...)))
	}
	return updates
}

func byRow(change grid.Change, row int) int { return change.Row - row }

// total returns the formula that stood at an address, if the batch has written it again.
func (r *race) total(at grid.Address) (formula string, found bool) {
	formula, found = r.replaced[at]
	return formula, found
}

// stillFits reports whether the total at an address refers to cells that have not moved.
func (r *race) stillFits(at grid.Address) bool {
	formula, _ := r.total(at)
	moved, isSure := r.followed(formula)
	return isSure && moved == formula
}

// formulaAt returns how an old formula must read where its cell stands now, and whether that is sure.
func (r *race) formulaAt(at grid.Address, old string) (formula string, isSure bool) {
	was := address(r.rows.from[at.Row], r.columns.from[at.Column])
	if total, isTotal := r.total(was); isTotal {
		return r.followed(total)
	}
	if r.Roles.Role(was.Row) >= table.Kept {
		return grid.Drag(old, at.Row-was.Row), false
	}
	formula, _ = r.followed(old)
	return formula, false // our own earlier batches may have changed what it refers to
}

// followed returns a formula with its references following the cells that they covered.
func (r *race) followed(formula string) (_ string, isSure bool) {
	return r.followedIn(r.Before.Title, formula)
}

// followedIn is followed, for a formula that stands in the named tab.
func (r *race) followedIn(home, formula string) (_ string, isSure bool) {
	isSure = true
	return grid.Rewrite(formula, func(ref grid.Reference) grid.Reference {
		if !ref.Reaches(r.Before.Title, home) {
			return ref
		}
		for _, corner := range []*grid.Corner{&ref.From, &ref.To} {
			switch column := corner.Column; {
			case column == grid.Unbounded || !r.columnsMoved():
			case column < len(r.columns.to) && r.columns.to[column] != absent:
				corner.Column = r.columns.to[column]
			default:
				isSure = false
			}
		}
		if ref.From.Row == grid.Unbounded {
			return ref
		}
		top, bottom, found := r.rowsNow(ref.From.Row, max(ref.From.Row, ref.To.Row))
		ref.From.Row = top
		if ref.To.Row != grid.Unbounded {
			ref.To.Row = bottom
		}
		isSure = isSure && found
		return ref
	}), isSure
}

// rowsNow returns the first and the last of where some rows stand now. Blank rows at their ends keep their distance.
func (r *race) rowsNow(first, last int) (top, bottom int, found bool) {
	filled := slices.DeleteFunc(grid.Span(first, min(last+1, len(r.Before.Rows))), func(was int) bool {
		return r.printBefore(&r.rows, &r.columns, was).isBlank
	})
	if len(filled) == 0 {
		offset := r.header - r.Roles.HeaderRow
		return max(0, first+offset), max(0, last+offset), true
	}
	var now []int
	for _, was := range filled {
		if r.rows.to[was] != absent {
			now = append(now, r.rows.to[was])
		}
	}
	if now == nil {
		return first, last, false
	}
	top = slices.Min(now) - (filled[0] - first)
	bottom = slices.Max(now) + (last - filled[len(filled)-1])
	hasEnds := r.rows.to[filled[0]] != absent && r.rows.to[filled[len(filled)-1]] != absent
	return max(0, top), bottom, hasEnds && !slices.Contains(r.rows.from, unsure)
}

// amongInserts returns a change to the tab without the inserted rows, for the tab that has them.
func (r *race) amongInserts(change grid.Change) grid.Change {
	for _, insertion := range r.inserted {
		change.Row = insertion.Row(change.Row)
	}
	for _, column := range change.Values {
		cell := change.New.At(column)
		cell.Formula = r.pastInserts(r.Before.Title, cell.Formula)
		change.New = change.New.With(column, cell)
	}
	return change
}

// pastInserts returns a formula that stands in the named tab as the inserted rows leave it.
func (r *race) pastInserts(home, formula string) string {
	return grid.Rewrite(formula, func(ref grid.Reference) grid.Reference {
		if ref.Reaches(r.Before.Title, home) {
			for _, insertion := range r.inserted {
				ref = insertion.Reference(ref)
			}
		}
		return ref
	})
}

// followElsewhere corrects the formulas that the batch has written in other tabs' cells, for rows that had moved.
// They then read as Sheets would have left them, and a later plan stretches them again.
func (r *repairer) followElsewhere() {
	if r.Rival || r.Batch.Dependants.Pivot != (grid.Area{}) {
		return // they may have been written since, or for new columns too
	}
	for _, written := range r.Batch.Elsewhere {
		home := written.Old.Home()
		text, isSure := r.followedIn(home, written.Old.Text)
		isSure = isSure || r.rowsGained() < 0 && !r.columnsMoved() // a range shrinks to the rows that are left
		if !isSure || text == written.Old.Text || written.Old.Holder.Kind != "" {
			continue
		}
		right := *written.New
		right.Text = r.pastInserts(home, text)
		r.elsewhere = append(r.elsewhere, grid.Rewritten{Old: written.New, New: &right})
	}
}

// totalsFollowed reports whether no stretch has gone astray.
func (r *race) totalsFollowed() bool {
	for at := range r.stretched {
		if r.holes[at] && !r.landedAsMeant(at, grid.Change{Op: grid.Stretch}) {
			return false
		}
	}
	return true
}

// isLeftOutOfATotal reports whether a total that the batch stretched over an inserted row does not reach some row now.
func (r *race) isLeftOutOfATotal(inserted, row int) bool {
	reaches := func(formula string, row int) bool {
		return slices.ContainsFunc(grid.References(formula), func(ref grid.Reference) bool {
			return ref.IsIn(r.Now.Title) && ref.Area().Top <= row && row < ref.Area().Bottom
		})
	}
	for was := range r.stretched {
		update, _ := r.updateOf(was.Row)
		if r.Roles.Role(was.Row) >= table.Kept || !reaches(update.New.At(was.Column).Formula, inserted) {
			continue
		}
		at := address(r.rows.to[was.Row], r.columns.to[was.Column])
		if at.Row != absent && at.Column != absent && !reaches(r.now.at(at).Formula, row) {
			return true
		}
	}
	return false
}

// stretchOver has the totals take in again the records that are put back at the edge of their ranges.
func (r *repairer) stretchOver(missing []missingRow) {
	shift := grid.Plan{Changes: r.changes}.Shift()
	for row, was := range r.rows.from {
		if was < 0 || r.Roles.Role(was) >= table.Kept || len(missing) == 0 {
			continue
		}
		for column, cell := range r.Now.Row(row).Cells(nil, 0) {
			if cell.Formula == "" || r.columns.from[column] < 0 {
				continue
			}
			old := r.before.at(address(was, r.columns.from[column])).Formula
			shifted := grid.Rewrite(cell.Formula, func(ref grid.Reference) grid.Reference {
				if !ref.IsIn(r.Now.Title) {
					return ref
				}
				return ref.WithRows(func(corner grid.Corner) int { return shift(corner.Row) })
			})
			if widened := r.widened(shifted, grid.References(old), missing); widened != shifted {
				total := grid.Formula{At: address(shift(row), column), Text: widened}
				r.changes = append(r.changes, total.Replacing(shifted))
			}
		}
	}
}

// widened returns a formula whose ranges take in the missing records that they covered before.
func (r *race) widened(formula string, before []grid.Reference, missing []missingRow) string {
	if len(grid.References(formula)) != len(before) {
		return formula
	}
	return grid.Rewrite(formula, func(ref grid.Reference) grid.Reference {
		covered := before[0].Area()
		before = before[1:]
		for i, lost := range missing {
			wasCovered := covered.Top <= lost.was && lost.was < covered.Bottom &&
				r.Roles.Role(lost.was) >= table.Kept
			if !wasCovered || !ref.IsRange || !ref.IsIn(r.Now.Title) || ref.From.Row == grid.Unbounded {
				continue
			}
			ref.From.Row = min(ref.From.Row, lost.place+i)
			if ref.To.Row != grid.Unbounded {
				ref.To.Row = max(ref.To.Row, lost.place+i)
			}
		}
		return ref
	})
}

// auditStretches doubts each cell that has come to hold a formula like one of those that were stretched.
func (a auditor) auditStretches(repaired *grid.Snapshot) {
	sent := map[string]bool{}
	for _, stretch := range a.Batch.Only(grid.Stretch) {
		sent[grid.Shape(stretch.New.At(stretch.Values[0]).Formula)] = true
	}
	inserts := a.Batch.Only(grid.Insert)
	for row := 0; row < len(repaired.Rows) && len(sent) > 0; row++ {
		for column, cell := range repaired.Rows[row].Cells(nil, 0) {
			if cell.Formula == "" || !sent[grid.Shape(cell.Formula)] && !grid.Parse(cell.Formula).HasLostReference {
				continue
			}
			at := address(row, column)
			olds, _ := a.earlier(at)
			if isNew := len(olds) == 0 || olds[0].Formula == ""; isNew && !a.fillsColumn(inserts, at, cell.Formula) {
				a.doubts.addCell(at, olds...)
			}
		}
	}
}

// fillsColumn reports whether a formula is the one that some new rows have got in its column, as it reads in its row.
func (r *race) fillsColumn(inserts []grid.Change, at grid.Address, formula string) bool {
	if len(inserts) == 0 {
		return false
	}
	last, row := inserts[len(inserts)-1], r.amongInserts(grid.Change{Row: at.Row}).Row
	return grid.SameFormula(formula, grid.Drag(last.New.At(at.Column).Formula, row-last.Row))
}
