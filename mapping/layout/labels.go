package layout

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sheetsync/sink/grid"
)

// labelByShape gives each row the label that it has in the middle of a table.
func (r *reader) labelByShape() {
	roles := [...]Role{
		blank: Blank, filler: Filler, known: Record, full: Record, lone: Record, wordy: Record,
		label: Heading, summing: Total, repeat: Header,
	}
	for row := r.top(); row < r.Second; row++ {
		shape := r.shapes[row]
		r.labels[row] = Label{Role: roles[shape], InDoubt: shape == lone && !r.IsSparse}
	}
}

// labelUnits finds the rows directly under the header that say more of the columns, and nothing of a record.
func (r *reader) labelUnits() {
	for row := r.top(); row < r.Second && !r.NoHeader; row++ {
		switch shape := r.shapes[row]; {
		case shape == known || shape == summing || shape == repeat || r.hasAlike(row):
			return
		case r.isUnits(row):
			r.labels[row] = Label{Role: Units}
		case shape == wordy:
			r.labels[row].InDoubt = true
			return
		case shape != blank:
			return
		}
	}
}

var bracketed = regexp.MustCompile(`^\s*[(\[].*[)\]]\s*$`)

func (r *reader) isUnits(row int) bool {
	cells := r.tab.Row(row).Cells(nil, grid.Reach(r.span))
	var words, brackets, numbered, marks int
	for i, column := range r.span {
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
			return r.besides(row, column, func(p *profile) bool { return p.filled > 0 && !p.holdsValues() })
		}
		return numbered == len(r.span) && numbered >= 3 && slices.ContainsFunc(r.span, holdsWords)
	}
	isUnlabelled := !IsEntry(cells[r.Columns[0]])
	isFrozen := row < r.tab.Frozen
	isSetApart := isUnlabelled || isFrozen || words == 0 || r.shapes[row] == label && words+brackets > 1
	isOverValues := r.hasWordsOverValues(row, true) || isUnlabelled && isFrozen
	return words+brackets > 0 && isSetApart && isOverValues
}

// labelUnderTotal takes what follows the closing total for below the table,
// unless it goes on as the records do and may be a section that has no total.
func (r *reader) labelUnderTotal() {
	total, found := r.closingTotal()
	if !found {
		return
	}
	isFull := func(row int) bool { return row < r.Second && r.shapes[row] == full }
	goesOn := func(row int) bool { return isFull(row) && (row == total+1 || isFull(row-1) || isFull(row+1)) }
	section := slices.DeleteFunc(grid.Span(total+1, r.Second), func(row int) bool { return !goesOn(row) })
	missing := r.Written - count(r.labels[:total], Label.IsRecord)
	for row := total + 1; row < r.Second; row++ {
		switch role := r.labels[row].Role; {
		case role == Total || role == Blank || role == Filler:
		case goesOn(row) && (r.IsInclusive || missing > 0):
			r.labels[row].InDoubt = missing != len(section)
		default:
			r.labels[row] = Label{Role: Below}
		}
	}
}

// labelEnd sorts out the rows under the last one that is plainly a record. Those that
// follow it without a gap may be sparse records, unless they are remarks or lead into some.
func (r *reader) labelEnd() {
	last := r.Second - 1
	for last >= r.top() && !r.isPlainRecord(last) {
		last--
	}
	row := last + 1
	for row < r.Second && (r.labels[row].Role == Units || last < r.top() && r.shapes[row] == blank) {
		row++
	}
	for row < r.Second && r.mayBeRecord(row) && !r.endsRecords(row) {
		r.labels[row] = Label{Record, r.labels[row].InDoubt || r.shapes[row] == wordy || r.shapes[row] == label}
		row++
	}
	for ; row < r.Second; row++ {
		if role := r.labels[row].Role; role == Record || role == Heading {
			r.labels[row] = Label{Role: Below}
		}
	}
}

func (r *reader) mayBeRecord(row int) bool {
	role := r.labels[row].Role
	return role == Record || role == Heading && r.IsInclusive && !r.isMergedAcross(row)
}

func (r *reader) isPlainRecord(row int) bool {
	switch shape := r.shapes[row]; {
	case r.labels[row].Role != Record:
		return false
	case shape == known:
		return true
	case r.Evidence.End > 0 && row >= r.Evidence.End:
		return false // only rows that go on from a native Table without a gap are still its records
	case shape == lone:
		return r.IsSparse && !r.isRemark(row)
	default:
		isThin := 2*r.countFilled(row) <= len(r.span)
		isAfterGap := row > r.top() && r.shapes[row-1] == blank
		isFootnote := isThin && isAfterGap && !r.hasNumber(row) && r.isRemark(row)
		return shape == full && !isFootnote
	}
}

// endsRecords reports whether a sparse row under the last record is a remark, or the start of some.
func (r *reader) endsRecords(row int) bool {
	if r.shapes[row] == full {
		return false
	}
	next := row + 1
	isNextSparse := next < r.Second && (r.shapes[next] == lone || r.shapes[next] == wordy || r.shapes[next] == label)
	leadsIntoRemarks := !r.IsSparse && isNextSparse && r.isRemark(next)
	isOutsideTable := r.Evidence.End > 0 && row >= r.Evidence.End
	return r.isRemark(row) || leadsIntoRemarks || isOutsideTable
}

// labelSections takes lone cells for headings if each opens a block of rows, and the first opens the table.
func (r *reader) labelSections() {
	var openers []int
	hasRecord := false
	for row := r.top(); row < r.Second; row++ {
		label := r.labels[row]
		opensBlock := !hasRecord || r.labels[row-1].Role != Record
		isOverRecord := r.Label(row + 1).IsRecord()
		if label.InDoubt && r.shapes[row] == lone && opensBlock && isOverRecord && (!hasRecord || openers != nil) {
			openers = append(openers, row)
		}
		hasRecord = hasRecord || label.Role == Record
	}
	if len(openers) < 2 {
		return
	}
	for _, row := range openers {
		r.labels[row].Role = Heading
	}
}
