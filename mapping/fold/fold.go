// Package fold gives texts the forms in which they are compared, so that what people cannot tell apart is the same.
//
//	text             Trim          Header        Loose
//	" First Name"    First Name    firstname     firstname
//	"first_name"     first_name    first_name    firstname
//
// Header is part of a stored format: claims and tables' marks hold its digests.
package fold

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Header returns the form in which headers are compared: without regard
// to letter case, spacing, line breaks or Unicode form.
func Header(header string) string {
	return strings.Join(strings.FieldsFunc(cases.Fold().String(norm.NFKC.String(header)), isSpace), "")
}

// Loose returns the form in which a header is compared if no exact one is found: underscores count as spaces.
func Loose(header string) string { return strings.ReplaceAll(Header(Visible(header)), "_", "") }

// Visible returns text as it looks: in one Unicode form, with plain spaces, and without invisible marks.
func Visible(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	return Trim(norm.NFC.String(width.Fold.String(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cf, unicode.Cc, unicode.Variation_Selector):
			return -1
		default:
			return r
		}
	}, text))))
}

// Trim removes outer spaces of any kind.
func Trim(text string) string { return strings.TrimFunc(text, isSpace) }

// isSpace includes the zero-width characters that come along with pasted text.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

// Part is the same for two values of a split that no name of a tab or a file can tell apart.
func Part(value string) string {
	return cases.Fold().String(strings.Join(strings.Fields(Visible(value)), " "))
}

// Same reports whether two names of a column have the same loose form.
func Same(a, b string) bool { return Loose(a) == Loose(b) }
