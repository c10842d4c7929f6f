package table

import (
	"cmp"
	"slices"

	"sheetsync/sink/grid"
)

// PivotColumns returns the columns that a table's pivot had before the run, and those that it gains, ascending.
func PivotColumns(h *Header) (old, gained []int) {
	for field, f := range h.Fields {
		switch isClaimed := h.Tab.Claim == nil || h.Tab.Claim.EverHeld(f.Digest); {
		case f.IsPivoted && h.HasHeader(field) && isClaimed:
			old = append(old, h.Columns[field])
		case f.IsPivoted:
			gained = append(gained, h.Columns[field])
		}
	}
	for _, column := range h.Former {
		if WasPivoted(h, column) {
			old = append(old, column)
		}
	}
	return grid.Distinct(old), grid.Distinct(gained)
}

// GainsPivotColumns reports whether a table's pivot gets a column beside others.
func GainsPivotColumns(h *Header) bool {
	old, gained := PivotColumns(h)
	return old != nil && gained != nil
}

// WasPivoted reports whether a former column is that of a value which has left the sync's pivot.
func WasPivoted(h *Header, column int) bool {
	return h.Spec.Selection.Pivot != nil && slices.Contains(h.Tab.Claim.Pivoted, h.digestAt(column))
}

// NewTitles returns the cells that are to head the added fields' columns, by field. A pivot's date or number stays one
// if the file gives it a format, or if the pivot's other headers are of that kind. Any other header is text.
func NewTitles(h *Header) map[int]grid.Cell {
	titles := map[int]grid.Cell{}
	old, _ := PivotColumns(h)
	others := h.Titles.Pick(old)
	for _, field := range h.Added {
		f := h.Fields[field]
		differs := func(other grid.Cell) bool {
			return other.Kind != grid.Number || other.Format.IsTemporal() != f.Value.Format.IsTemporal()
		}
		title := f.Value
		switch {
		case title.IsBlank():
			title = grid.TextCell(f.Header)
		case h.Spec.Selection.Pivot.Format != "":
			title.Format.Type, title.Format.Pattern = cmp.Or(title.Format.Type, "NUMBER"), h.Spec.Selection.Pivot.Format
		case len(others) > 0 && !slices.ContainsFunc(others, differs):
			title.Format = others[len(others)-1].Format
		default:
			title = grid.TextCell(f.Header)
		}
		titles[field] = title
	}
	return titles
}
