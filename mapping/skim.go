package mapping

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"sheetsync/sink/grid"
)

// Skim judges a tab that was read as plain values, and says what must be read in full.
//
// Values show that a row is in step, and little else. They have no formats or notes,
// text that starts with = looks like a formula, and an array formula's results may look typed.
//
//	   A    B      C
//	1  id   seats  Notes
//	2  7    1                 in step: the values are enough
//	3  9    20     call       the query has 25, so the row is read
//	4  4    3      =B4*2      in step, but the column is read before any write, which may have to be repaired
//	5  Total =SUM(B2:B4)      no record, so the row is read
type Skim struct {
	records   *Records
	*planner  // nil until the header is found, and if it is not plain
	isMatched []bool
	next      int // the first row that has not been sifted
	width     int // of the widest so far

	rows       []int             // in doubt, ascending
	columns    map[int]grid.Area // the parts of them that are in doubt
	mustSettle bool              // even to learn that there is nothing to write
	formulaAt  int               // the leftmost column that has had a formula, which may spill right and down

	isRead []bool // for each row, whether it has been read in full; nil if none has
}

// MaySkim reports whether values can show all that a run has to do. They cannot if it may have to change formats.
func MaySkim(records *Records, claim *grid.Claim) bool {
	spec := records.spec
	if claim == nil || claim.Reformats || !spec.Mode.Updates || records.undo != nil || spec.Adopt || spec.Force {
		return false
	}
	if !spec.hasInputsReady(claim) {
		return false
	}
	isNew := func(f field) bool { return !holds(claim, f.digest) || f.hasUnits || f.Link != "" }
	patterns := (&table{records: records, claim: claim}).patterns()
	return !slices.ContainsFunc(records.fields, isNew) && reflect.DeepEqual(patterns, claim.Formats)
}

// NewSkim starts the skim of one tab.
func NewSkim(records *Records) *Skim {
	return &Skim{
		records: records, isMatched: make([]bool, len(records.rows)), columns: map[int]grid.Area{}, formulaAt: grid.End,
	}
}

// Sift takes the rows that have been read since it was last called. Those that are in step get their records' formats.
func (s *Skim) Sift(tab Tab) {
	if s.next == 0 {
		s.start(tab)
	}
	for ; s.planner != nil && s.next < len(tab.Rows); s.next++ {
		s.sift(s.next)
	}
	s.next = len(tab.Rows)
}

func (s *Skim) start(tab Tab) {
	t, err := findHeader(s.records, tab)
	if err != nil || len(t.added) > 0 || slices.Contains(t.Columns, absent) {
		return
	}
	t.findFormer(tab.Others)
	s.planner = newPlanner(t)
	s.mustSettle = len(s.records.spec.Descriptions) > 0 || len(t.claim.Notes) > 0 // for the header's notes
}

func (s *Skim) sift(row int) {
	s.have = s.tab.Row(row).Cells(s.have, s.reach)
	s.width = max(s.width, len(s.have))
	if first := slices.IndexFunc(s.have, func(cell grid.Cell) bool { return cell.Formula != "" }); first >= 0 {
		s.formulaAt = min(s.formulaAt, first)
	}
	if row <= s.Header {
		s.mustSettle = s.mustSettle || s.formulaAt != grid.End
		return
	}
	switch record := s.recordOf(row); {
	case record >= 0 && !s.isMatched[record] && s.isInStep(row, record):
		s.isMatched[record] = true
		s.doubtCells(row, true)
	case record == unmatched && s.isLeftAlone(row):
		s.doubtCells(row, false)
	default:
		s.rows = append(s.rows, row)
	}
}

// recordOf takes a positional mode's rows to follow each other. If they do not, they differ, and are read in full.
func (s *Skim) recordOf(row int) int {
	if s.records.spec.Mode.Positional() {
		if record := row - s.Header - 1; record < len(s.records.rows) {
			return record
		}
		return unmatched
	}
	if record, isKnown := s.records.index[s.key(row)]; isKnown {
		return int(record)
	}
	return unmatched
}

// isInStep reports whether a row has a record's values. If so, it is taken to have the formats that go with them.
func (s *Skim) isInStep(row, record int) bool {
	s.want = s.records.rows[record].Cells(s.want, len(s.Columns))
	for i, want := range s.want {
		have := &s.have[s.Columns[i]]
		isAlike := have.Holds(want) || have.Formula != "" && have.MayBe(want) && want.Formula == ""
		if !isAlike && i >= s.parts() {
			return false
		}
		if isAlike && !want.IsBlank() {
			have.Format = s.formatters[i].own(want)
		}
	}
	s.tab.Rows[row] = s.share(grid.NewRow(s.have...), record)
	return true
}

// isLeftAlone reports whether a row is one that the mode does not touch, and that no format could make a match.
func (s *Skim) isLeftAlone(row int) bool {
	for i, column := range s.Columns {
		cell := s.have[column]
		mayLookAlike := cell.IsBlank() || cell.Kind == grid.Number && s.records.fields[i].hasText
		if isAmbiguous(cell) || i < s.parts() && mayLookAlike {
			return false
		}
	}
	return !s.records.spec.Mode.Clears && s.tab.Row(row-1).Width() > 0
}

// isAmbiguous reports whether a plain value may be text or not: a formula, or an error.
func isAmbiguous(cell grid.Cell) bool {
	return cell.Formula != "" || len(cell.Text) > 1 && cell.Text[0] == '#' && cell.Text[1] >= 'A' && cell.Text[1] <= 'Z'
}

// doubtCells notes the cells of a row that a repair could not bring back from their values.
func (s *Skim) doubtCells(row int, isInStep bool) {
	for column, cell := range s.have {
		mayBeSpilled := column >= s.formulaAt && !cell.IsBlank()
		if !isAmbiguous(cell) && !mayBeSpilled {
			continue
		}
		isOwn := isInStep && slices.Contains(s.Columns, column)
		if isOwn && !isAmbiguous(cell) {
			continue
		}
		s.mustSettle = s.mustSettle || isOwn
		area := grid.Address{Row: row, Column: column}.Area()
		s.columns[column] = area.Union(cmp.Or(s.columns[column], area))
	}
}

// Doubts returns what to read in full, or nil if values have shown that there is nothing to write.
// It reports false if that is so much that all of the tab had better be.
func (s *Skim) Doubts() (areas []grid.Area, isWorthIt bool) {
	if s.planner == nil {
		return nil, false
	}
	hasNewRows := s.records.spec.Mode.Adds && slices.Contains(s.isMatched, false)
	if s.rows == nil && !s.mustSettle && !hasNewRows {
		return nil, true
	}
	firstRows := grid.Span(0, min(s.Header+1+sampledRecords, len(s.tab.Rows)))
	areas = areasOf(grid.Distinct(firstRows, s.rows, s.lastRows()))
	areas[len(areas)-1].Bottom = grid.End
	for _, column := range slices.Sorted(maps.Keys(s.columns)) {
		areas = append(areas, s.columns[column])
	}
	content, cells := grid.Size{Rows: len(s.tab.Rows), Columns: s.width}, 0
	for _, area := range areas {
		cells += area.Within(content).Cells()
	}
	const alwaysWorthIt = 1000
	return areas, 2*cells <= content.Cells() || cells <= alwaysWorthIt
}

// lastRows returns the end of the tab, as far up as the last few rows that are not in doubt anyway.
func (s *Skim) lastRows() []int {
	top := len(s.tab.Rows)
	for found := 0; top > 0 && found < sampledRecords; top-- {
		if _, isInDoubt := slices.BinarySearch(s.rows, top-1); !isInDoubt {
			found++
		}
	}
	return grid.Span(top, len(s.tab.Rows))
}

// Settle takes what has been read in full of some areas. It reports false if that is not what the values showed.
func (s *Skim) Settle(areas []grid.Area, view grid.View) bool {
	var seen grid.Snapshot
	seen.Merge(view)
	s.isRead = make([]bool, max(len(s.tab.Rows), len(seen.Rows)))
	for _, area := range areas {
		for row := area.Top; row < min(area.Bottom, len(s.isRead)); row++ {
			s.have = s.tab.Row(row).Cells(s.have, s.tab.Size.Columns)
			s.want = seen.Row(row).Cells(s.want, s.tab.Size.Columns)
			for column := area.Left; column < min(area.Right, s.tab.Size.Columns); column++ {
				if !s.have[column].MayBe(s.want[column]) {
					return false
				}
			}
			s.isRead[row] = s.isRead[row] || area.Right == grid.End
		}
	}
	s.tab.Merge(view)
	return true
}

// Supports reports whether enough is known of the tab to send a plan, and to repair it if it goes astray.
// One that deletes rows also takes the formats and notes of all the others.
func (s *Skim) Supports(diff *Diff) bool {
	if _, lacksDisplay := Undisplayed(s.records, Tab{Snapshot: s.tab, Claim: s.claim}); lacksDisplay {
		return false
	}
	if s.isRead == nil {
		return diff.Plan.IsEmpty()
	}
	return !slices.ContainsFunc(diff.Plan.Changes, func(change grid.Change) bool {
		switch change.Op {
		case grid.Insert:
			return false
		case grid.Delete:
			return !s.isRead[change.Row]
		default:
			// A format that lands on another cell could not be taken back.
			// One that is missing may be missing elsewhere.
			return change.Op == grid.Head || !s.isRead[change.Row] || change.Formats != nil
		}
	})
}
