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
	format := want.Format
	isNumber := want.Kind == grid.Number || want.Formula != ""
	switch {
	case pattern.Now == "":
	case isNumber:
		format = grid.Format{Type: cmp.Or(format.Type, "NUMBER"), Pattern: pattern.Now}
	case strings.Contains(pattern.Now, "@"):
		format = grid.Format{Type: "TEXT", Pattern: pattern.Now}
	}
	wasOurPattern := have.Pattern != "" && slices.Contains(pattern.Former, have.Pattern)
	wasOurStock := have.IsStock() && slices.Contains(pattern.Former, "")
	isOutdated := (wasOurPattern || wasOurStock) && isNumber && have.Pattern != format.Pattern
	wouldShowAsDate := have.IsStock() && want.Kind == grid.Number && !want.Format.IsTemporal()
	if have == (grid.Format{}) || wouldShowAsDate || isOutdated {
		return format
	}
	return have
}
