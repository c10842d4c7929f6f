package mapping

import (
	"cmp"
	"slices"
	"strings"

	"sheetsync/sink/grid"
)

// reformat returns the number format that a cell should have once it holds want.
// A format that people set stays.
func reformat(have grid.Format, want grid.Cell, pattern grid.Pattern) grid.Format {
	if want.IsBlank() {
		return have
	}
	format, isNumber := want.Format, want.Kind == grid.Number || want.Formula != ""
	switch {
	case pattern.Now == "":
	case isNumber:
		format = grid.Format{Type: cmp.Or(format.Type, "NUMBER"), Pattern: pattern.Now}
	case strings.Contains(pattern.Now, "@"):
		format = grid.Format{Type: "TEXT", Pattern: pattern.Now}
	}
	wasOurs := have.Pattern != "" && slices.Contains(pattern.Former, have.Pattern) || have.IsStock() && slices.Contains(pattern.Former, "")
	wouldShowAsDate := have.IsStock() && want.Kind == grid.Number && !want.Format.IsTemporal()
	if have == (grid.Format{}) || wouldShowAsDate || wasOurs && isNumber && have.Pattern != format.Pattern {
		return format
	}
	return have
}
