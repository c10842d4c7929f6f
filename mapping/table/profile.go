package table

import (
	"strings"
	"unicode"

	"sheetsync/mapping/fold"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// columnProfile is what one field's values are like, in a sample of the result.
type columnProfile struct {
	classes  layout.Classes
	words    int // how many of the values are words
	others   int
	forms    map[form]bool
	prefixes map[string]bool
}

// form is the make-up of an identifier: k17 and x4 have the same form, and a@b.c has another.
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

// profilesOf returns the profile of each field.
func profilesOf(records *record.Set) []columnProfile {
	const sampled = 1000
	all := make([]columnProfile, len(records.Fields))
	for i := range all {
		all[i] = columnProfile{forms: map[form]bool{}, prefixes: map[string]bool{}}
	}
	for n := 0; n < records.Len(); n += 1 + records.Len()/sampled {
		for i, cell := range records.Cells(n) {
			all[i].add(cell)
		}
	}
	return all
}

func (p *columnProfile) add(cell grid.Cell) {
	p.classes |= layout.ClassOf(cell)
	if layout.ClassOf(cell) != layout.Words {
		p.others++
		return
	}
	p.words++
	p.forms[formOf(cell.Text)] = true
	p.prefixes[lettersBefore(cell.Text)] = true
}

// isAlike reports whether a cell holds a code like the field's. Mere words are like any heading.
func (p columnProfile) isAlike(cell grid.Cell) bool {
	text := fold.Trim(cell.Text)
	f := formOf(text)
	isCode := f.hasDigit || f.firstSign != 0 && f.firstSign != '-'
	hasPrefix := p.prefixes[lettersBefore(text)] || len(p.prefixes) > 1 && !f.hasSpace
	return cell.Kind == grid.Text && isCode && p.forms[f] && hasPrefix
}
