package layout

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sheetsync/mapping/fold"
	"sheetsync/sink/grid"
)

// Classes is a set of the kinds of thing that a cell can look like.
type Classes uint8

// The classes. Text that spells a number or a date is one.
const (
	Words Classes = 1 << iota
	Numbers
	Dates
	Ticks
)

var (
	numberText = regexp.MustCompile(`^[-+]?[0-9][0-9.,]*$`)
	dateText   = regexp.MustCompile(`^[0-9]{4}-[0-9]{2}(-[0-9]{2}([ T].*)?)?$`)
)

// ClassOf returns what a cell looks like, which is nothing if it is empty or an error.
func ClassOf(cell grid.Cell) Classes {
	switch {
	case cell.Kind == grid.Number && cell.Format.IsTemporal():
		return Dates
	case cell.Kind == grid.Number:
		return Numbers
	case cell.Kind == grid.Bool:
		return Ticks
	case cell.Kind != grid.Text:
		return 0
	}
	switch text := fold.Trim(cell.Text); {
	case text == "":
		return 0
	case text[0] > '9':
		return Words
	case numberText.MatchString(text):
		return Numbers
	case dateText.MatchString(text):
		return Dates
	default:
		return Words
	}
}

// IsEmpty reports whether a cell shows nothing.
func IsEmpty(cell grid.Cell) bool {
	return cell.Kind == grid.Empty || cell.Kind == grid.Text && fold.Trim(grid.WithoutControls(cell.Text)) == ""
}

// profile is what one column holds in a sample of the records.
type profile struct {
	filled, words, sentences int
	formulas                 int
	texts                    map[string]int
	expected                 Classes
}

// sample profiles each column. Where the query returns some of the rows, those speak for all.
func (s *shaped) sample() {
	const size = 200
	var known, others []int
	for row := s.top(); row < s.end && len(known) < size; row++ {
		switch {
		case s.isKnown(row):
			known = append(known, row)
		case len(others) < size && s.countFilled(row) >= min(2, len(s.span)):
			others = append(others, row)
		}
	}
	s.sampled = others
	if known != nil {
		s.sampled = known
	}
	s.profile = map[int]*profile{}
	for _, column := range s.span {
		s.profile[column] = &profile{texts: map[string]int{}}
	}
	for i, expected := range s.Expected {
		s.profile[s.Columns[i]].expected = expected
	}
	for _, row := range s.sampled {
		cells := s.cells(row)
		for _, column := range s.span {
			s.profile[column].count(cells[column], 1)
		}
	}
}

func (p *profile) count(cell grid.Cell, times int) {
	if cell.IsComputed() {
		p.formulas += times
	}
	class := ClassOf(cell)
	if class != 0 {
		p.filled += times
	}
	if class == Words {
		p.words += times
		p.texts[cell.Text] += times
		if readsAsSentence(cell.Text) {
			p.sentences += times
		}
	}
}

// besides calls ask with a column's profile, less what one row has added to it.
func (s *shaped) besides(row, column int, ask func(*profile) bool) bool {
	p := s.profile[column]
	if _, isSampled := slices.BinarySearch(s.sampled, row); isSampled {
		cell := s.tab.Row(row).At(column)
		p.count(cell, -1)
		defer p.count(cell, 1)
	}
	return ask(p)
}

// holdsValues reports whether a column is one of numbers, dates or ticks, and not of words.
func (p *profile) holdsValues() bool {
	if p.filled == 0 {
		return p.expected != 0 && p.expected&Words == 0
	}
	return 2*p.words < p.filled
}

// holdsSentences reports whether a sentence is nothing special in a column.
func (p *profile) holdsSentences() bool { return p.sentences > 0 && 3*p.sentences >= p.filled }

// readsAsSentence tells a remark from a name.
func readsAsSentence(text string) bool {
	text = fold.Trim(text)
	words := strings.Fields(text)
	if len(words) == 0 {
		return false
	}
	first, _ := utf8.DecodeRuneInString(text)
	isMarked := strings.ContainsRune("*†‡※¹²³", first) && len(text) > 4
	if isMarked || strings.HasSuffix(text, ":") || strings.Contains(text, ": ") || strings.ContainsAny(text, "：。") {
		return true
	}
	lower := 0
	for _, word := range words[1:] {
		if letter, _ := utf8.DecodeRuneInString(word); unicode.IsLower(letter) {
			lower++
		}
	}
	isMostlyLower := 2*lower > len(words)-1 || lower > 1 && strings.Contains(text, ". ")
	return len(words) >= 3 && isMostlyLower || len(words) >= 7
}

// isUniform reports whether some cells are written as the headers of one table
// are, unlike a name with a remark beside it: all different, and in one letter case.
func isUniform(cells []grid.Cell) bool {
	const longestMark = 3 // as in TBD
	var upper, lower int
	for _, cell := range cells {
		text := fold.Trim(cell.Text)
		first, _ := utf8.DecodeRuneInString(text)
		switch isAllCaps := text == strings.ToUpper(text); {
		case ClassOf(cell) != Words:
		case unicode.IsLower(first):
			lower++
		case unicode.IsUpper(first) && (!isAllCaps || len(text) > longestMark):
			upper++
		}
	}
	return (upper == 0 || lower == 0) && !hasDuplicates(cells)
}
