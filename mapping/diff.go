package mapping

import (
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// Diff is the plan that brings a tab in step with the records, and what was learnt in making it.
type Diff struct {
	Plan      grid.Plan
	Place     Place
	Skipped   []int // the records that the mode does not write
	Unmatched int   // the tab's records that the query did not return
	Problems  problem.List
	// IsFinal is false if the tab must be read and compared again once the plan has applied.
	IsFinal bool
	// Reformats says that the claim keeps later runs from reading only values, until all formats are seen to be right.
	Reformats bool

	table   *table
	above   map[int]landmarks // for each row that is deleted
	removed int               // the rows that the plan deletes or empties,
	live    int               // of so many that had something to lose
}

// Compare compares the records with a tab. Where every record is to be added, it leaves out those that are written.
//
// With the identifier id, in upsert mode:
//
//	query        tab                            plan
//	id  seats    1  id     Notes  seats
//	7   1        2  9      call   20            update C2 to 25
//	9   25       3  4             3             leave: 4 is not in the query
//	             4  Total         =SUM(C2:C3)   insert 7 and 1 above this total, and stretch its range
func Compare(records *Records, tab Tab, isWritten func(record int) bool) (*Diff, error) {
	t, err := locate(records, tab)
	if err != nil {
		return nil, err
	}
	if records.undo != nil {
		return planUndo(t)
	}
	p := newPlanner(t)
	p.planHeaders()
	switch mode := records.spec.Mode; {
	case mode.Keyed:
		p.matchAltered(isWritten)
		p.matchByIdentifier()
	case mode.Positional():
		err = p.matchByPlace()
	default:
		p.addAll(isWritten)
	}
	if err != nil {
		return nil, err
	}
	p.planRows()
	if !tab.IsNew {
		p.planLift()
	}
	p.joinTable()
	p.noteShortSums()
	p.planWarnings()
	p.planClaims(tab)
	p.explain()
	return p.diff, nil
}

func (p *planner) addAll(isWritten func(record int) bool) {
	for record, row := range p.records.rows {
		switch {
		case row.Width() == 0:
			p.diff.Skipped = append(p.diff.Skipped, record)
		case !isWritten(record):
			p.inserts = append(p.inserts, record)
		}
	}
}

func (p *planner) matchByIdentifier() {
	isMatched := make([]bool, len(p.records.rows))
	isLeaver := map[string]bool{}
	for row := p.layout.First; row < p.layout.End; row++ {
		isDoubled := false
		switch record := p.matches[row]; {
		case !p.layout.Label(row).IsRecord() || record == rejected:
		case record == unmatched:
			isDoubled, isLeaver[p.key(row)] = isLeaver[p.key(row)], true
			p.diff.Unmatched++
			p.leave(row)
		default:
			isDoubled, isMatched[record] = isMatched[record], true
			p.match(row, int(record))
		}
		if isDoubled {
			p.doubled.Add(named(p.key(row)).In(grid.WholeRows(row, row+1)))
		}
	}
	p.addUnmatched(isMatched)
	// No check can tell two rows with one identifier apart, so they may have swapped under the write.
	if p.doubled.Count > 0 && p.diff.Plan.Count(grid.Update) > 0 {
		p.diff.IsFinal = false
	}
}

// addUnmatched inserts the records that have no row, and notes those that the mode does nothing with.
func (p *planner) addUnmatched(isMatched []bool) {
	mode := p.records.spec.Mode
	for record, matched := range isMatched {
		switch {
		case !matched && mode.Adds:
			p.inserts = append(p.inserts, record)
		case !matched || !mode.Updates:
			p.diff.Skipped = append(p.diff.Skipped, record)
		}
	}
}

func (p *planner) matchByPlace() error {
	slots := p.slots()
	count := p.records.rowsInOrder()
	for record, row := range slots {
		if column, isTyped := p.typedBeside(row, p.Left); isTyped {
			return problem.TypedBesideOverwrite(grid.Address{Row: row, Column: column})
		}
		if record < count {
			p.match(row, record)
		} else {
			p.leave(row)
		}
	}
	p.inserts = grid.Span(len(slots), count)
	p.diff.live = len(slots)
	p.diff.removed = len(slots) - count
	return nil
}

// rowsInOrder is how many rows a positional mode writes. A blank row at the end would be no row to the next run.
func (r *Records) rowsInOrder() int {
	count := len(r.rows)
	for count > 0 && r.rows[count-1].Width() == 0 {
		count--
	}
	return count
}
