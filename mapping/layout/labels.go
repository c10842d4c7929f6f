package layout

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sheetsync/sink/grid"
)

// labeller gives each row of a table its label, by its shape and its place.
type labeller struct {
	*shaped
	*Table
}

// labelByShape gives each row the label that it has in the middle of a table.
func (l *labeller) labelByShape() {
	roles := [...]Role{
		blank: Blank, filler: Filler, known: Record, full: Record, lone: Record, wordy: Record,
		label: Heading, summing: Total, repeat: Header,
	}
	for row := l.top(); row < l.Second; row++ {
		shape := l.shapes[row]
		l.labels[row] = Label{Role: roles[shape], InDoubt: shape == lone && !l.IsSparse}
	}
	for row := l.Second; row < len(l.labels); row++ {
		l.labels[row] = Label{Role: Below}
	}
}

// labelUnits finds the rows directly under the header that say more of the columns, and nothing of a record.
func (l *labeller) labelUnits() {
	for row := l.top(); row < l.Second && !l.NoHeader; row++ {
		switch shape := l.shapes[row]; {
		case shape == known || shape == summing || shape == repeat || l.hasAlike(row):
			return
		case l.isUnits(row):
			l.labels[row] = Label{Role: Units}
		case shape == wordy:
			l.labels[row].InDoubt = true
			return
		case shape != blank:
			return
		}
	}
}

// labelFrozen takes the frozen rows for a part of the header.
func (l *labeller) labelFrozen() {
	for row := l.top(); row < min(l.Frozen, l.Second); row++ {
		if l.labels[row].Role == Record && l.shapes[row] != known {
			l.labels[row] = Label{Role: Units}
		}
	}
}

// theirsThatPass returns people's rows that are plainly records by their looks.
func (l *labeller) theirsThatPass() (rows []int) {
	for row := l.top(); row < l.Second && l.IsTheirs != nil; row++ {
		if l.isTheirs(row) && l.isPlainRecord(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// findTheirs notes people's rows that stand among the records, and those that would pass for some under them.
func (l *labeller) findTheirs(passing []int) {
	for row := l.top(); row < l.Second && l.IsTheirs != nil; row++ {
		_, passes := slices.BinarySearch(passing, row)
		if role := l.labels[row].Role; role == Record && l.isTheirs(row) || role == Below && passes {
			l.Theirs = append(l.Theirs, row)
		}
	}
}

var bracketed = regexp.MustCompile(`^\s*[(\[].*[)\]]\s*$`)

func (s *shaped) isUnits(row int) bool {
	cells := s.tab.Row(row).Cells(nil, grid.Reach(s.span))
	var words, brackets, numbered, marks int
	for i, column := range s.span {
		cell := cells[column]
		switch {
		case !IsEntry(cell):
		case strings.Trim(cell.String(), "()") == strconv.Itoa(i+1):
			numbered++
		case ClassOf(cell) != Words:
			return false
		case missingMark.MatchString(cell.Text):
			marks++
		case bracketed.MatchString(cell.Text):
			brackets++
		default:
			words++
		}
	}
	if numbered > 0 {
		// The columns are numbered, also those that hold words.
		holdsWords := func(column int) bool {
			return s.besides(row, column, func(p *profile) bool { return p.filled > 0 && !p.holdsValues() })
		}
		return numbered == len(s.span) && numbered >= 3 && slices.ContainsFunc(s.span, holdsWords)
	}
	isUnlabelled := !IsEntry(cells[s.Columns[0]])
	isFrozen := row < s.tab.Frozen
	isSetApart := isUnlabelled || isFrozen || words == 0 || s.shapes[row] == label && words+brackets > 1
	isOverValues := s.hasWordsOverValues(row, true) || isUnlabelled && isFrozen
	return words+brackets > 0 && isSetApart && isOverValues
}

// labelUnderTotal takes what follows the closing total for below the table,
// unless it goes on as the records do and may be a section that has no total.
func (l *labeller) labelUnderTotal() {
	total, found := l.closingTotal()
	if !found {
		return
	}
	isFull := func(row int) bool { return row < l.Second && l.shapes[row] == full }
	goesOn := func(row int) bool { return isFull(row) && (row == total+1 || isFull(row-1) || isFull(row+1)) }
	section := slices.DeleteFunc(grid.Span(total+1, l.Second), func(row int) bool { return !goesOn(row) })
	missing := l.Written - count(l.labels[:total], Label.IsRecord)
	for row := total + 1; row < l.Second; row++ {
		switch role := l.labels[row].Role; {
		case role == Total || role == Blank || role == Filler:
		case goesOn(row) && (l.IsInclusive || missing > 0):
			l.labels[row].InDoubt = missing != len(section)
		default:
			l.labels[row] = Label{Role: Below}
		}
	}
}

// labelEnd sorts out the rows under the last one that is plainly a record. Those that
// follow it without a gap may be sparse records, unless they are remarks or lead into some.
func (l *labeller) labelEnd() {
	last := l.Second - 1
	for last >= l.top() && (!l.isPlainRecord(last) || l.isTheirs(last)) {
		last--
	}
	row := last + 1
	leadsIn := func(row int) bool { return last < l.top() && l.shapes[row] == blank && !l.isTheirs(row+1) }
	for row < l.Second && (l.labels[row].Role == Units || leadsIn(row)) {
		row++
	}
	for row < l.Second && l.mayBeRecord(row) && !l.endsRecords(row) {
		l.labels[row] = Label{Record, l.labels[row].InDoubt || l.shapes[row] == wordy || l.shapes[row] == label}
		row++
	}
	for ; row < l.Second; row++ {
		if role := l.labels[row].Role; role == Record || role == Heading {
			l.labels[row] = Label{Role: Below}
		}
	}
}

func (l *labeller) mayBeRecord(row int) bool {
	role := l.labels[row].Role
	return role == Record || role == Heading && l.IsInclusive && !l.isMergedAcross(row)
}

func (l *labeller) isPlainRecord(row int) bool {
	switch shape := l.shapes[row]; {
	case l.labels[row].Role != Record:
		return false
	case shape == known:
		return true
	case l.Evidence.End > 0 && row >= l.Evidence.End:
		return false // only rows that go on from a native Table without a gap are still its records
	case shape == lone:
		return l.IsSparse && !l.isRemark(row)
	default:
		isThin := 2*l.countFilled(row) <= len(l.span)
		isAfterGap := row > l.top() && l.shapes[row-1] == blank
		isFootnote := isThin && isAfterGap && !l.hasNumber(row) && l.isRemark(row)
		return shape == full && !isFootnote
	}
}

// endsRecords reports whether a sparse row under the last record is a remark, or the start of some.
func (s *shaped) endsRecords(row int) bool {
	if s.shapes[row] == full {
		return false
	}
	next := row + 1
	isNextSparse := next < s.end && (s.shapes[next] == lone || s.shapes[next] == wordy || s.shapes[next] == label)
	leadsIntoRemarks := !s.IsSparse && isNextSparse && s.isRemark(next)
	isOutsideTable := s.End > 0 && row >= s.End
	return s.isRemark(row) || leadsIntoRemarks || isOutsideTable
}

// labelSections takes lone cells for headings if each opens a block of rows, and the first opens the table.
func (l *labeller) labelSections() {
	var openers []int
	hasRecord := false
	for row := l.top(); row < l.Second; row++ {
		label := l.labels[row]
		opensBlock := !hasRecord || l.labels[row-1].Role != Record
		isOverRecord := l.Label(row + 1).IsRecord()
		if label.InDoubt && l.shapes[row] == lone && opensBlock && isOverRecord && (!hasRecord || openers != nil) {
			openers = append(openers, row)
		}
		hasRecord = hasRecord || label.Role == Record
	}
	if len(openers) < 2 {
		return
	}
	for _, row := range openers {
		l.labels[row].Role = Heading
	}
}

func (l *labeller) findExtent() {
	if last := l.lastWhere(Label.IsRecord); last >= l.top() {
		l.First = slices.IndexFunc(l.labels, Label.IsRecord)
		l.End = last + 1
		return
	}
	l.First = l.top()
	for row := l.top(); row < l.Second; row++ {
		role := l.labels[row].Role
		if role == Units || role == Total && l.sumsRowsBelow(row) {
			l.First = row + 1
		} else if role != Blank {
			break
		}
	}
	if row, isAwaited := l.awaitedAt(l.First); isAwaited {
		l.First = row
	}
	l.End = l.First
}

// lastWhere returns the last row whose label fits, or the header's if none does.
func (l *labeller) lastWhere(fits func(Label) bool) int {
	row := l.Second - 1
	for row >= l.top() && !fits(l.labels[row]) {
		row--
	}
	return row
}
