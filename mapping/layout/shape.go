package layout

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"sheetsync/mapping/fold"
	"sheetsync/sink/grid"
)

// shape is what a row looks like by itself, before its place is taken into account.
type shape uint8

const (
	blank   shape = iota
	filler        // only formulas that the records have too, or unticked boxes
	known         // the query returns it, or the sync wrote it
	full          // it has values as the records do
	lone          // one cell of words
	wordy         // words where the records have values, and no value
	label         // words, or nothing, where the records have an identifier or a value to label them
	summing       // a formula over other rows
	repeat        // the header again
)

// maxLone is how many rows of one cell can be headings. With more, the table is just sparse.
const maxLone = 100

func (r *reader) findShapes() {
	var counts [repeat + 1]int
	for row := r.top(); row < r.Second; row++ {
		r.shapes[row] = r.shapeOf(row)
		counts[r.shapes[row]]++
	}
	hasOneColumn := len(r.span) == 1 || len(r.Columns) == 1 && counts[lone] >= counts[full]
	r.IsSparse = r.IsSparse || hasOneColumn || counts[lone] > maxLone
}

func (r *reader) shapeOf(row int) shape {
	switch {
	case r.HasFooter && row == r.Evidence.End:
		return summing
	case r.isSure(row):
		return known
	}
	filled := r.countFilled(row)
	switch {
	case r.tab.Row(row).HasFormula() && r.isSumming(row):
		return summing
	case r.isVacant(row):
		return r.vacantShape(row)
	case r.repeatsHeader(row):
		return repeat
	case r.hasForeignLabel(row, filled), filled == 1 && r.isMergedAcross(row):
		return label
	}
	cells := r.cells(row)
	hasValue := slices.ContainsFunc(r.span, func(c int) bool { return IsEntry(cells[c]) && ClassOf(cells[c]) != Words })
	hasBox := slices.ContainsFunc(r.span, func(c int) bool { return cells[c].IsUnticked() && !cells[c].IsComputed() })
	switch {
	case hasValue, r.startsAlike(row), r.IsInclusive && hasBox:
		return full
	case filled == 1:
		return lone
	case r.hasWordsOverValues(row, false), strings.HasSuffix(fold.Trim(cells[r.span[0]].Text), ":"):
		return wordy
	default:
		return full
	}
}

// IsEntry reports whether a cell shows something other than a box that nobody has ticked.
func IsEntry(cell grid.Cell) bool { return !IsEmpty(cell) && !cell.IsUnticked() }

// isOwnEntry leaves out what a formula gives that has been dragged down the whole column.
func (r *reader) isOwnEntry(cell grid.Cell, column int) bool {
	if p := r.profile[column]; cell.IsComputed() && p != nil && 2*p.formulas > len(r.sampled) {
		return false
	}
	return IsEntry(cell)
}

func (r *reader) countFilled(row int) (filled int) {
	cells := r.cells(row)
	for _, column := range r.span {
		if r.isOwnEntry(cells[column], column) {
			filled++
		}
	}
	return filled
}

// isVacant reports whether nobody has entered anything in the table's own columns.
// Where formulas fill the column that labels the rows, a result there counts, unless typed columns stay empty.
func (r *reader) isVacant(row int) bool {
	cells := r.cells(row)
	isComputed := func(column int) bool { return 2*r.profile[column].formulas > len(r.sampled) }
	isTyped := func(column int) bool { return !isComputed(column) && r.profile[column].filled > 0 }
	countsResults := r.Parts > 0 || !slices.ContainsFunc(r.Columns, isTyped)
	for i, column := range r.Columns {
		isResult := countsResults && i < cmp.Or(r.Parts, len(r.Columns)) && IsEntry(cells[column])
		if isResult || r.isOwnEntry(cells[column], column) {
			return false
		}
	}
	// A row that has FALSE in each of its columns is no row of boxes laid out ahead.
	return slices.ContainsFunc(r.Columns, func(column int) bool { return !cells[column].IsUnticked() })
}

func (r *reader) vacantShape(row int) shape {
	cells := r.cells(row)
	if slices.ContainsFunc(r.Columns, func(column int) bool { return !IsEmpty(cells[column]) }) {
		return filler
	}
	return blank
}

func (r *reader) repeatsHeader(row int) bool {
	if r.NoHeader {
		return false
	}
	cells := r.cells(row)
	header := r.tab.Row(r.Table.Header)
	same := 0
	for _, column := range r.span {
		if IsEmpty(cells[column]) {
			continue
		}
		if !strings.EqualFold(fold.Trim(cells[column].String()), fold.Trim(header.At(column).String())) {
			return false
		}
		same++
	}
	return same >= min(2, len(r.span))
}

// hasForeignLabel reports whether a row lacks an identifier, or has one of another type than the others.
// Without an identifier that is said only of a lone cell: any column may have a word among its values.
func (r *reader) hasForeignLabel(row, filled int) bool {
	if r.Parts == 0 {
		return filled == 1 && len(r.span) > 1 && r.hasWordsOverValues(row, false)
	}
	takesNoWords := func(p *profile) bool { return p.expected&Words == 0 && p.holdsValues() }
	takesOnlyWords := func(p *profile) bool { return p.expected == Words && p.filled > 0 && p.words == p.filled }
	for _, column := range r.Columns[:r.Parts] {
		at := grid.Address{Row: row, Column: column}
		cell := r.tab.Row(row).At(column)
		if merge, isMerged := r.tab.MergeAt(at); isMerged && merge.Left == column {
			cell = r.tab.Row(merge.Top).At(column)
		}
		isWords := ClassOf(cell) == Words
		isValueAlone := !isWords && filled == 1 && r.besides(row, column, takesOnlyWords)
		if IsEmpty(cell) || isValueAlone || isWords && r.besides(row, column, takesNoWords) {
			return true
		}
	}
	return false
}

// hasWordsOverValues reports whether a row has words in a column of values.
// Unless any will do, a mark for a missing value, such as n/a, does not count.
func (r *reader) hasWordsOverValues(row int, anyWillDo bool) bool {
	const longestMark = 3
	for _, column := range r.span {
		cell := r.tab.Row(row).At(column)
		isStrange := func(p *profile) bool {
			isMark := p.texts[cell.Text] > 0 ||
				!anyWillDo && utf8.RuneCountInString(fold.Trim(cell.Text)) <= longestMark
			return p.holdsValues() && !isMark
		}
		if ClassOf(cell) == Words && r.besides(row, column, isStrange) {
			return true
		}
	}
	return false
}

func (r *reader) isMergedAcross(row int) bool {
	return slices.ContainsFunc(r.tab.Merges[row], func(merge grid.Area) bool {
		isAcross := merge.Right-merge.Left > 1 && merge.Left <= r.span[0] && merge.Right > r.span[0]
		return merge.Top == row && isAcross
	})
}

// isRemark reports whether a row holds a sentence, in a column where the records hold none.
func (r *reader) isRemark(row int) bool {
	for _, column := range r.span {
		cell := r.tab.Row(row).At(column)
		if cell.Kind == grid.Text && readsAsSentence(cell.Text) && !r.besides(row, column, (*profile).holdsSentences) {
			return true
		}
	}
	return false
}

// startsAlike reports whether a row's identifier, or else the first that it holds, is a code like the query's.
func (r *reader) startsAlike(row int) bool {
	cells := r.cells(row)
	first := slices.IndexFunc(r.Columns, func(column int) bool { return r.Parts > 0 || IsEntry(cells[column]) })
	return r.IsAlike != nil && first >= 0 && r.IsAlike(first, cells[r.Columns[first]])
}

func (r *reader) hasAlikeIdentifier(row int) bool { return r.Parts > 0 && r.startsAlike(row) }

// hasAlike reports whether any of a row's cells is a code like the query's in its column.
func (r *reader) hasAlike(row int) bool {
	cells := r.cells(row)
	for i, column := range r.Columns {
		if r.IsAlike != nil && r.IsAlike(i, cells[column]) {
			return true
		}
	}
	return false
}
