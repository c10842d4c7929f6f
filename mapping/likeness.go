package mapping

import (
	"strings"
	"unicode"

	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// likeness is what one field's values are like, in a sample of the result.
type likeness struct {
	classes  layout.Classes
	words    int // how many are
	others   int
	forms    map[form]bool
	prefixes map[string]bool
}

// form is the outline of an identifier: k17 and x4 have one, and a@b.c has another.
type form struct {
	hasDigit, hasSpace bool
	firstSign          rune
}

func formOf(text string) (f form) {
	for _, r := range text {
		switch {
		case unicode.IsDigit(r):
			f.hasDigit = true
		case unicode.IsSpace(r):
			f.hasSpace = true
		case f.firstSign == 0 && strings.ContainsRune("@_/#-", r):
			f.firstSign = r
		}
	}
	return f
}

// lettersBefore returns what a code has before its number.
func lettersBefore(text string) string {
	if digit := strings.IndexFunc(text, unicode.IsDigit); digit >= 0 {
		return strings.ToLower(text[:digit])
	}
	return ""
}

// likenesses returns that of each field.
func (r *Records) likenesses() []likeness {
	const sampled = 1000
	all := make([]likeness, len(r.fields))
	for i := range all {
		all[i] = likeness{forms: map[form]bool{}, prefixes: map[string]bool{}}
	}
	for record := 0; record < len(r.rows); record += 1 + len(r.rows)/sampled {
		for i, cell := range r.Cells(record) {
			all[i].add(cell)
		}
	}
	return all
}

func (l *likeness) add(cell grid.Cell) {
	l.classes |= layout.ClassOf(cell)
	if layout.ClassOf(cell) != layout.Words {
		l.others++
		return
	}
	l.words++
	l.forms[formOf(cell.Text)] = true
	l.prefixes[lettersBefore(cell.Text)] = true
}

// isAlike reports whether a cell holds a code like the field's. Mere words are like any heading.
func (l likeness) isAlike(cell grid.Cell) bool {
	text := layout.Trim(cell.Text)
	f := formOf(text)
	isCode := f.hasDigit || f.firstSign != 0 && f.firstSign != '-'
	hasPrefix := l.prefixes[lettersBefore(text)] || len(l.prefixes) > 1 && !f.hasSpace
	return cell.Kind == grid.Text && isCode && l.forms[f] && hasPrefix
}
