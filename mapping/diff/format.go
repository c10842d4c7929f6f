package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/convert"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Formatter decides the number formats of one field's cells.
type Formatter struct {
	pattern  claim.Pattern
	hasUnits bool // some of the field's values are money or percentages
}

// Formatters returns the formatter of each of a table's fields.
func Formatters(h *table.Header) (formatters []Formatter) {
	patterns := table.Patterns(h.Fields, h.Tab.Claim)
	for _, f := range h.Fields {
		formatters = append(formatters, Formatter{patterns[f.Digest], f.Has.Units})
	}
	return formatters
}

// Own returns the format that a value has by itself, or by its field.
func (f Formatter) Own(want grid.Cell) grid.Format {
	switch {
	case f.pattern.Now == "":
	case want.IsNumeric():
		return grid.Format{Type: cmp.Or(want.Format.Type, "NUMBER"), Pattern: f.pattern.Now}
	case strings.Contains(f.pattern.Now, "@"):
		return grid.Format{Type: "TEXT", Pattern: f.pattern.Now}
	}
	return want.Format
}

// forOld returns the format that a cell should have once it holds want. A format that people set stays.
func (f Formatter) forOld(have grid.Format, want grid.Cell) grid.Format {
	if want.IsBlank() {
		return have
	}
	own := f.Own(want)
	wasOurPattern := have.Pattern != "" && slices.Contains(f.pattern.Former, have.Pattern)
	wasOurStock := have.IsStock() && slices.Contains(f.pattern.Former, "")
	isOutdated := (wasOurPattern || wasOurStock) && want.IsNumeric() && have.Pattern != own.Pattern
	cameWithAValue := have.IsStock() || f.hasUnits && convert.IsParsedPattern(have.Pattern)
	if have == (grid.Format{}) || isOutdated || cameWithAValue && f.misleads(have, want) {
		return own
	}
	return have
}

// forNew returns the format for a new row's cell, given the one that the column's records share.
func (f Formatter) forNew(shared grid.Format, want grid.Cell) grid.Format {
	hidesTime := shared.IsStock() && want.Format.IsStock() && shared != want.Format
	if hidesTime || f.misleads(shared, want) {
		return f.Own(want)
	}
	return f.forOld(shared, want)
}

// misleads reports whether a format would show a number as another kind of thing than it is.
func (f Formatter) misleads(format grid.Format, want grid.Cell) bool {
	switch {
	case want.Kind != grid.Number, f.pattern.Now != "" && format.Pattern == f.pattern.Now:
		return false
	case want.Format.IsTemporal():
		return !format.IsTemporal()
	default:
		return format.IsStock() || f.hasUnits && unitOf(format) != unitOf(want.Format)
	}
}

// unitOf returns the sign of money or of a percentage that a format shows, or "".
func unitOf(format grid.Format) string {
	// In [$€-407], the first $ is no dollar.
	return unitSign.FindString(strings.Replace(format.Pattern, "[$", "[", 1))
}

var unitSign = regexp.MustCompile(`[\p{Sc}%]`)
