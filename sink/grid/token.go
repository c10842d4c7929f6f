package grid

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file is the one reader of formulas. Excel's tokenizers, such as xuri/efp, drop spaces and the quotes of a tab's
// name, and so cannot give a formula back as it was typed.
// Everything that asks about a formula goes by its tokens:
//
//	=  SUM       (     'My tab'!B2:B  )     &     "x"
//	   function  sign  reference      sign  sign  text

type tokenKind uint8

const (
	signToken tokenKind = iota
	spaceToken
	textToken
	numberToken
	errorToken
	nameToken
	functionToken    // a name, without the bracket that follows it
	tableColumnToken // the [Q1] of Sales[Q1]
	referenceToken
)

type token struct {
	kind tokenKind
	text string

	// Of a reference.
	ref      Reference
	spelling spelling
}

// tokens yields pieces that add up to the formula, whatever it holds.
func tokens(formula string) iter.Seq[token] {
	return func(yield func(token) bool) {
		var calls []string // the function of each open bracket, if it has one
		var last token
		for rest := formula; rest != ""; {
			t := nextToken(rest)
			rest = rest[len(t.text):]
			switch {
			case t.text == "(" && last.kind == functionToken:
				calls = append(calls, last.text)
			case t.text == "(":
				calls = append(calls, "")
			case t.text == ")":
				calls = calls[:max(0, len(calls)-1)]
			case t.kind == referenceToken && !t.ref.IsRange && len(calls) > 0:
				t.ref.IsSummed = wantsRange(calls[len(calls)-1], last.text, strings.TrimSpace(rest))
			}
			if !yield(t) {
				return
			}
			if t.kind != spaceToken {
				last = t
			}
		}
	}
}

// wantsRange reports whether a function takes a range where a reference stands, between two pieces of text.
func wantsRange(function, before, after string) bool {
	isFirst, isLast := before == "(", strings.HasPrefix(after, ")")
	if !strings.ContainsAny(before, "(,;") || !isLast && strings.IndexAny(after, ",;") != 0 {
		return false // it is not a whole argument
	}
	switch strings.ToUpper(function) {
	case "SUM", "AVERAGE", "COUNT", "COUNTA", "COUNTUNIQUE", "MIN", "MAX", "MEDIAN":
		return isFirst && isLast
	case "SUMIF", "AVERAGEIF":
		return isFirst || isLast
	case "COUNTIF":
		return isFirst
	default:
		return strings.EqualFold(function, "SUBTOTAL") || strings.EqualFold(function, "SUMPRODUCT")
	}
}

var (
	numberForm = regexp.MustCompile(`^[0-9]*\.?[0-9]*([eE][0-9]+)?$`)
	errorForm  = regexp.MustCompile(`^#[A-Z/0-9]*[!?]?`)
)

func nextToken(text string) token {
	if reference, isReference := scanReference(text); isReference {
		return reference
	}
	first, size := utf8.DecodeRuneInString(text)
	word := leadingWord(text)
	switch {
	case first == '"':
		return token{kind: textToken, text: leadingQuote(text)}
	case first == '\'':
		return token{kind: nameToken, text: leadingQuote(text)}
	case first == '[':
		return token{kind: tableColumnToken, text: leadingBrackets(text)}
	case first == '#':
		return token{kind: errorToken, text: errorForm.FindString(text)}
	case unicode.IsSpace(first):
		return token{kind: spaceToken, text: text[:size]}
	case word == "":
		return token{kind: signToken, text: text[:size]}
	case strings.HasPrefix(text[len(word):], "("):
		return token{kind: functionToken, text: word}
	case (first == '.' || unicode.IsDigit(first)) && numberForm.MatchString(word):
		return token{kind: numberToken, text: word}
	default:
		return token{kind: nameToken, text: word}
	}
}

func leadingWord(text string) string {
	isInWord := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$' || r == '.'
	}
	return text[:len(text)-len(strings.TrimLeftFunc(text, isInWord))]
}

// leadingQuote returns the quoted text at the start of a text, in which a doubled quote stands for one.
func leadingQuote(text string) string {
	for i := 1; i < len(text); i++ {
		if text[i] != text[0] {
			continue
		}
		if i++; i == len(text) || text[i] != text[0] {
			return text[:i]
		}
	}
	return text
}

func leadingBrackets(text string) string {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return text[:i+1]
			}
		}
	}
	return text
}

// scanReference reads the cell or the range that a text starts with.
func scanReference(text string) (_ token, isReference bool) {
	first, ok := scanEnd(text)
	if !ok {
		return token{}, false
	}
	t := token{kind: referenceToken, text: first.String(), spelling: spelling{from: first}}
	t.ref = Reference{Tab: first.title(), From: first.Corner, To: first.Corner}
	if rest, hasColon := strings.CutPrefix(text[len(t.text):], ":"); hasColon {
		if last, ok := scanEnd(rest); ok {
			t.text, t.spelling.to = text[:len(t.text)+len(":")+len(last.String())], last
			t.ref.To, t.ref.IsRange = last.Corner, true
			return t, true
		}
		t.ref.IsOpen = true
	}
	return t, first.Row != Unbounded && first.Column != Unbounded
}

// end is one end of a reference, as it was spelt.
type end struct {
	Corner
	prefix, word string // as in 'My tab'! and $B$2
}

func (e end) String() string { return e.prefix + e.word }

func (e end) title() string {
	title := strings.TrimSuffix(e.prefix, "!")
	if strings.HasPrefix(title, "'") {
		return strings.ReplaceAll(title[1:len(title)-1], "''", "'")
	}
	return title
}

func scanEnd(text string) (e end, ok bool) {
	title := leadingWord(text)
	if strings.HasPrefix(text, "'") {
		title = leadingQuote(text)
	}
	if title != "" && strings.HasPrefix(text[len(title):], "!") {
		e.prefix = text[:len(title)+1]
	}
	e.word = leadingWord(text[len(e.prefix):])
	e.Corner, ok = parseCorner(e.word)
	return e, ok && !strings.HasPrefix(text[len(e.prefix)+len(e.word):], "(")
}

// parseCorner reads B2, $B$2, the 2 of 2:5, or the B of B:B.
func parseCorner(word string) (corner Corner, ok bool) {
	letters, digits := splitCorner(word)
	letters, corner.FixedColumn = strings.CutPrefix(letters, "$")
	digits, corner.FixedRow = strings.CutPrefix(digits, "$")
	isNoLetter := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }
	row, err := strconv.Atoi(digits)
	hasRow := err == nil && digits[0] != '0' && len(digits) <= 8
	corner.Address = Address{row - 1, columnOf(letters)}
	hasColumn := letters != "" && len(letters) <= 3 && !strings.ContainsFunc(letters, isNoLetter)
	return corner, (hasColumn || letters == "" && !corner.FixedColumn && hasRow) &&
		(hasRow || digits == "" && !corner.FixedRow)
}

// splitCorner returns the column and the row of a corner, each with its $.
func splitCorner(word string) (column, row string) {
	column = strings.TrimSuffix(strings.TrimRight(word, "0123456789"), "$")
	return column, word[len(column):]
}

// spelling is how a reference was written. A single cell has no second end.
type spelling struct{ from, to end }

// of spells a reference like the old one, changing no more of the text than it must.
func (s spelling) of(ref Reference) string {
	if s.to.word == "" && (!ref.IsRange || ref.From == ref.To) {
		return s.from.movedTo(ref.From)
	}
	if s.to.word == "" {
		s.to = end{Corner: s.from.Corner, word: s.from.word} // one cell grows into a range
	}
	return s.from.movedTo(ref.From) + ":" + s.to.movedTo(ref.To)
}

func (e end) movedTo(corner Corner) string {
	column, row := splitCorner(e.word)
	if corner.Column != e.Column {
		column = dollar(e.FixedColumn) + ColumnName(corner.Column)
	}
	if corner.Row != e.Row {
		row = dollar(e.FixedRow) + strconv.Itoa(corner.Row+1)
	}
	return e.prefix + column + row
}

func dollar(isFixed bool) string {
	if isFixed {
		return "$"
	}
	return ""
}
