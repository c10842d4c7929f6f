package mapping

import (
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// Diff is the plan that brings a tab in step with the records, and what was learnt in making it.
type Diff struct {
	Plan      grid.Plan
	Place     Place
	Skipped   []int // the records that the mode does not write
	Unmatched int   // the tab's records that the query did not return
	Doubled   bool  // the tab holds an identifier twice
	Problems  problem.List

	table   *table
	removed int // the rows that the plan deletes or empties,
	live    int // of so many that had something to lose
}

// Compare compares the records with a tab. Where every record is to be added, it leaves out those that are written.
//
// With the identifier id, in upsert mode:
//
//	query        tab                       plan
//	id  plan     1  id     Notes  plan
//	7   free     2  9      call   pro      update C2 to "team"
//	9   team     3  4             free     leave: 4 is not in the query
//	             4  Total         =COUNTA  insert 7 and "free" above this footer
func Compare(records *Records, tab Tab, isWritten func(record int) bool) (*Diff, error) {
	t, err := locate(records, tab)
	if err != nil {
		return nil, err
	}
	p := newPlanner(t, tab.Claim)
	p.addHeaders()
	switch mode := records.spec.Mode; {
	case mode.Keyed:
		p.matchByIdentifier()
	case mode.Positional():
		err = p.matchByPlace()
	default:
		p.addAll(isWritten)
	}
	if err != nil {
		return nil, err
	}
	return p.finish(), nil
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
	isUnmatched := map[string]bool{}
	var doubled problem.Sample
	for row := p.Header + 1; row < p.end; row++ {
		key := p.key(row)
		record, known := p.records.index[key]
		isDoubled := false
		switch {
		case key == "" || known && record == rejected:
		case known:
			isDoubled, isMatched[record] = isMatched[record], true
			p.match(row, int(record))
		default:
			isDoubled, isUnmatched[key] = isUnmatched[key], true
			p.diff.Unmatched++
			p.leave(row)
		}
		if isDoubled {
			doubled.Add(named(key).In(grid.WholeRows(row, row+1)))
		}
	}
	p.addUnmatched(isMatched)
	p.diff.Doubled = doubled.Count > 0
	p.diff.Problems.AddFor(doubled, problem.IdentifierDoubled)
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
	first := p.Header + 1
	count := len(p.records.rows)
	for count > 0 && p.records.rows[count-1].Width() == 0 {
		count-- // a blank row at the end is no row to the next run
	}
	writesFormulas := slices.ContainsFunc(p.records.fields, func(f field) bool { return f.hasFormulas })
	for row := first; row < p.end; row++ {
		if column, isTyped := p.typedBeside(row, p.Left); isTyped {
			return problem.TypedBesideOverwrite(grid.Address{Row: row, Column: column})
		}
		if !writesFormulas && p.isTotal(row) {
			return problem.TotalInside(row)
		}
		if row-first < count {
			p.match(row, row-first)
		} else {
			p.leave(row)
		}
	}
	p.inserts = grid.Span(p.end-first, count)
	p.diff.live = p.end - first
	p.diff.removed = p.diff.live - count
	return nil
}
