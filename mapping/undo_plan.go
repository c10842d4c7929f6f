package mapping

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// undoPlanner plans an undo. Its plan can be made again at any point, since it passes over what is already undone.
type undoPlanner struct {
	*planner
	*undo
	left problem.Sample // what someone has changed since
	back []*trace       // the deleted rows to put back
}

func planUndo(t *table) (*Diff, error) {
	u := t.records.undo
	gone := slices.DeleteFunc(slices.Clone(t.added),
		func(i int) bool { return u.goneHeaders[t.records.fields[i].digest] })
	p := undoPlanner{planner: newPlanner(t), undo: u}
	if err := p.planHeaders(gone); err != nil {
		return nil, err
	}
	var err error
	switch {
	case u.mode.Keyed:
		p.undoByIdentifier()
	case u.mode.Positional():
		err = p.undoByPlace()
	default:
		err = p.undoAppend()
	}
	if err != nil {
		return nil, err
	}
	p.planRows()
	p.giveInputs()
	p.planLift()
	p.removeHeaders()
	p.joinTable()
	p.diff.Plan.Linked = grid.LinkedIn(p.diff.Plan.Changes)
	p.pause()
	p.diff.Problems.AddFor(p.left, problem.NotUndone)
	p.diff.Problems.AddFor(p.merges, problem.MergesInTheWay)
	return p.diff, nil
}

// planHeaders brings back the headers that the run took away, but none that people have.
func (p *undoPlanner) planHeaders(gone []int) error {
	if len(gone) == len(p.Columns) {
		return problem.NothingToUndoIn(p.tab.Title)
	}
	for _, i := range gone {
		if f := p.records.fields[i]; !p.newHeaders[f.digest] {
			p.left.Add(problem.ColumnNotFound(f.Header))
		}
		p.written = slices.DeleteFunc(p.written, func(w writtenColumn) bool { return w.field == i })
	}
	all := p.added
	p.added = slices.DeleteFunc(slices.Clone(all), func(i int) bool { return slices.Contains(gone, i) })
	p.planner.planHeaders()
	p.added = all
	return nil
}

// hasColumn reports whether a field's column is in the tab, or is about to be again.
func (p *undoPlanner) hasColumn(i int) bool {
	return i < p.parts() || slices.ContainsFunc(p.written, func(w writtenColumn) bool { return w.field == i })
}

func (p *undoPlanner) undoByIdentifier() {
	seen := map[string]int{}
	for row := p.layout.First; row < p.layout.End; row++ {
		key := p.key(row)
		if traces := p.byKey[key]; p.layout.Label(row).IsRecord() && traces != nil {
			p.undoRow(row, traces, seen[key])
			seen[key]++
		}
	}
	for _, t := range p.traces {
		switch seen[t.key]--; {
		case seen[t.key] >= 0:
		case t.op == grid.Delete:
			p.back = append(p.back, t)
		case t.op == grid.Update:
			p.left.Add(named(t.key).Because("its row is gone"))
			p.diff.Skipped = append(p.diff.Skipped, t.record)
		}
	}
}

// undoRow plans for the nth row that has the identifier of some traces.
func (p *undoPlanner) undoRow(row int, traces []*trace, n int) {
	if n >= len(traces) {
		return
	}
	switch t := traces[n]; {
	case t.op == grid.Update:
		p.restore(row, t)
	case t.op == grid.Insert:
		p.remove(row, t)
	case !p.holds(row, t.old):
		p.left.Add(problem.Row(row).Because(problem.Quote(spell(t.key)) + " is there again, with other values"))
		p.diff.Skipped = append(p.diff.Skipped, t.record)
	}
}

// holds reports whether a row's synced cells are those of a record.
func (p *undoPlanner) holds(row int, record grid.Row) bool {
	have := p.synced(p.tab.Row(row))
	for i, want := range record.Cells(nil, len(have)) {
		if p.hasColumn(i) && !isAsWritten(have[i], want) {
			return false
		}
	}
	return true
}

// isAsWritten reports whether a cell holds what was written, though a formula's references may have moved since.
func isAsWritten(have, want grid.Cell) bool {
	return have.Holds(want) ||
		have.Formula != "" && grid.SameFormula(grid.Shape(have.Formula), grid.Shape(want.Formula))
}

// restore gives each cell that still holds what the run wrote what it held before.
func (p *undoPlanner) restore(row int, t *trace) {
	change := grid.Change{Op: grid.Update, Row: row, Record: t.record, Old: p.tab.Row(row)}
	cells := change.Old.Cells(nil, p.reach)
	for _, w := range p.written {
		if !slices.Contains(t.written, w.field) {
			continue
		}
		have, old, written := &cells[w.column], entered(t.old.At(w.field), row-t.row), t.new.At(w.field)
		if !isAsWritten(*have, written) {
			if !isAsWritten(*have, old) {
				p.left.Add(problem.Cell(grid.Address{Row: row, Column: w.column}).Was(old))
			}
			continue
		}
		format := have.Format
		isBare := have.IsBlank() && format == (grid.Format{}) // as in a row that a repair has put back
		hasRunsFormat := (format == written.Format || isBare) && format != old.Format
		hasRunsLink := have.Link == written.Link && have.Link != old.Link
		if hasRunsFormat || hasRunsLink {
			format, have.Link = old.Format, old.Link
			change.Formats = append(change.Formats, w.column)
		}
		if !have.Holds(old) {
			old.Noted = have.Noted
			*have = old
			change.Values = append(change.Values, w.column)
		}
		have.Format = format
	}
	if change.Values != nil || change.Formats != nil {
		change.New = grid.NewRow(cells...)
		p.plan(change)
	}
}

// entered returns the cell to write so as to bring back an old one, some rows further down.
func entered(old grid.Cell, rows int) grid.Cell {
	cell := old.Reentered()
	cell.Formula = grid.Drag(cell.Formula, rows)
	return cell
}

// remove deletes a row that the run added, unless someone has typed in it.
func (p *undoPlanner) remove(row int, t *trace) {
	if !p.holds(row, t.new) || p.isTypedIn(row) {
		p.left.Add(problem.Row(row).Because("it has been typed in, or changed"))
		return
	}
	p.deletes = append(p.deletes, grid.Change{Op: grid.Delete, Row: row, Record: grid.NoRecord, Old: p.tab.Row(row)})
}

// planRows puts each deleted row back where it stood, or else at the end.
func (p *undoPlanner) planRows() {
	if p.mode.Positional() {
		p.planner.planRows()
		return
	}
	slices.SortStableFunc(p.back, func(a, b *trace) int { return a.row - b.row })
	place := p.places()
	slices.SortStableFunc(p.back, func(a, b *trace) int { return place[a] - place[b] })
	for _, t := range p.back {
		p.inserts = append(p.inserts, t.record)
	}
	p.planTotals(slices.Compact(slices.Sorted(maps.Values(place))))
	for n, t := range p.back {
		p.plan(p.putBack(t, place[t]+n))
	}
	if p.back != nil {
		p.findFills(p.lastRecords())
	}
	p.noteLandmarks()
	shift := p.diff.Plan.Shift()
	above := map[int]landmarks{}
	for _, change := range slices.Backward(p.deletes) {
		above[shift(change.Row)] = p.diff.above[change.Row]
		change.Row = shift(change.Row)
		p.plan(change)
	}
	p.diff.above = above
}

// places returns where each deleted row goes, in the tab as it stands. It needs them down the tab.
func (p *undoPlanner) places() map[*trace]int {
	rows := map[string]int{}
	for row := p.layout.First; row < p.layout.End && p.back != nil && p.mode.Keyed; row++ {
		rows[p.key(row)] = row
	}
	places, reached := map[*trace]int{}, map[landmarks]int{}
	for _, t := range p.back {
		if !p.mode.Keyed {
			places[t] = p.layout.End
			continue
		}
		place := max(p.placeUnder(t.above, rows), reached[t.above])
		for p.holdsRowBefore(place, t) {
			place++
		}
		places[t], reached[t.above] = place, place
	}
	return places
}

// holdsRowBefore reports whether a row is back already that stood between a deleted one and its landmarks.
func (p *undoPlanner) holdsRowBefore(row int, t *trace) bool {
	return p.layout.Label(row).IsRecord() && slices.ContainsFunc(p.byKey[p.key(row)], func(other *trace) bool {
		return other.op == grid.Delete && other.above == t.above && other.row < t.row
	})
}

func (p *undoPlanner) putBack(t *trace, row int) grid.Change {
	change := grid.Change{Op: grid.Insert, Row: row, Record: t.record}
	headers := p.tab.Row(p.Header).Cells(nil, max(p.reach, p.tab.Size.Columns))
	cells := make([]grid.Cell, len(headers))
	for column, header := range headers {
		i := slices.Index(p.Columns, column)
		old, wasFilled := t.beside[layout.HeaderKey(cmp.Or(header.String(), grid.ColumnName(column)))]
		if i >= 0 && p.hasColumn(i) {
			old, wasFilled = t.old.At(i), true
		}
		if wasFilled {
			cells[column] = entered(old, row-t.row)
			change.Values = append(change.Values, column)
		}
	}
	change.Formats = change.Values
	change.New = grid.NewRow(cells...)
	return change
}

// removeHeaders takes away the columns that the run added to a table, once nothing stands in them.
func (p *undoPlanner) removeHeaders() {
	var columns []int
	for i, f := range p.records.fields {
		if p.newHeaders[f.digest] && !slices.Contains(p.added, i) {
			columns = append(columns, p.Columns[i])
		}
	}
	if columns == nil || len(columns) == len(p.Columns) {
		return
	}
	if len(p.diff.Plan.Changes) > 0 {
		p.diff.IsFinal = false
		return
	}
	change := grid.Change{Op: grid.Head, Row: p.Header, Record: grid.NoRecord, Old: p.tab.Row(p.Header)}
	change.New = change.Old
	for _, column := range slices.Sorted(slices.Values(columns)) {
		isFilled := func(row grid.Row) bool { return !row.At(column).IsBlank() }
		if !slices.ContainsFunc(p.tab.Rows[p.Header+1:], isFilled) {
			change.Values = append(change.Values, column)
			change.New = change.New.With(column, grid.Cell{Noted: change.Old.At(column).Noted})
		}
	}
	if change.Values != nil {
		p.plan(change)
	}
}

// pause keeps the sync's next run from doing the damage again. Its claim lets go of the columns that the run added.
func (p *undoPlanner) pause() {
	fresh := p.newClaim()
	claim := *cmp.Or(p.claim, &fresh)
	claim.Paused = p.id
	if p.mode.Positional() {
		claim.Rows, claim.Records = fresh.Rows, fresh.Records
	}
	if len(p.newHeaders) < len(p.Columns) {
		isAdded := func(header string) bool { return p.newHeaders[header] }
		claim.Former = grid.Distinct(claim.Former, slices.Collect(maps.Keys(p.newHeaders)))
		claim.Headers = slices.DeleteFunc(slices.Clone(claim.Headers), isAdded)
	}
	if !reflect.DeepEqual(p.claim, &claim) {
		p.diff.Plan.Claims = []grid.Claim{claim}
	}
}
