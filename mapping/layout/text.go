// Package layout finds where the table is in a tab. Syncs and imports share it, and it does no I/O.
package layout

import (
	"slices"
	"strings"
	"unicode"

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

// Trim removes outer spaces of any kind.
func Trim(text string) string { return strings.TrimFunc(text, isSpace) }

// isSpace includes the zero-width characters that come along with pasted text.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

// IsTotal reports whether one of a row's cells sums up rows above it.
func IsTotal(cells []grid.Cell, row int) bool {
	return slices.ContainsFunc(cells, func(cell grid.Cell) bool {
		end, ok := grid.RangeEnd(cell.Formula)
		return ok && end < row
	})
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
