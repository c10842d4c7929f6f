package grid

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// HeaderRows is how far down a header is looked for.
const HeaderRows = 50

// HeaderKey returns the form in which headers are compared: without regard
// to letter case, spacing, line breaks or Unicode form.
func HeaderKey(header string) string {
	return strings.Join(strings.FieldsFunc(cases.Fold().String(norm.NFKC.String(header)), isSpace), "")
}

// Trim removes outer spaces of any kind.
func Trim(text string) string { return strings.TrimFunc(text, isSpace) }

// isSpace includes the zero-width characters that come along with pasted text.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}
