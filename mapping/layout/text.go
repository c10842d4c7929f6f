package layout

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"sheetsync/sink/grid"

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

// LooseKey returns the form in which a header is compared if no exact one is found: underscores count as spaces.
func LooseKey(header string) string { return strings.ReplaceAll(HeaderKey(Visible(header)), "_", "") }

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

// Displayed returns a cell's text as people see it, if that was read, and else its value.
func Displayed(cell grid.Cell) string {
	if cell.Text != "" {
		return strings.ReplaceAll(cell.Text, "\x00", "")
	}
	return cell.String()
}

// Trim removes outer spaces of any kind.
func Trim(text string) string { return strings.TrimFunc(text, isSpace) }

// isSpace includes the zero-width characters that come along with pasted text.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

// Headers returns the columns in which each header of a row stands, from left on, by HeaderKey.
func Headers(row grid.Row, left int) map[string][]int {
	headers := map[string][]int{}
	for column, cell := range row.Cells(nil, 0) {
		if key := HeaderKey(cell.String()); key != "" && column >= left {
			headers[key] = append(headers[key], column)
		}
	}
	return headers
}
