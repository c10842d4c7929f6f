package journal

import (
	"iter"
	"maps"
	"slices"

	"sheetsync/mapping/claim"
	"sheetsync/sink/grid"
)

// Tab is a tab that a run deletes. Its JSON is a stored format.
type Tab struct {
	ID      int64        `json:"id"`
	Title   string       `json:"title"`
	Rows    int          `json:"rows"`
	Columns int          `json:"columns"`
	Frozen  int          `json:"frozen,omitzero"`
	Claim   *claim.Claim `json:"claim"`
}

// OfTab yields the entries that hold a whole tab: each of its rows as one that is deleted, and its notes.
func OfTab(content *grid.Snapshot, own *claim.Claim) iter.Seq[Entry] {
	const cellsPerEntry = 200_000
	tab := &Tab{content.ID, content.Title, content.Size.Rows, content.Size.Columns, content.Frozen, own}
	asides := []Aside{{Action: "delete_tab", Cells: grid.WholeRows(0, len(content.Rows)), Old: content.Title}}
	for _, at := range slices.SortedFunc(maps.Keys(content.Extras), grid.Address.Compare) {
		if note := content.Extras[at].Note; note != "" {
			asides = append(asides, Aside{Action: "note", Cells: at.Area(), Old: note})
		}
	}
	return func(yield func(Entry) bool) {
		for rows := range slices.Chunk(grid.Span(0, max(1, len(content.Rows))), 1+cellsPerEntry/content.Size.Columns) {
			entry := Entry{Tab: tab, Asides: asides}
			for _, row := range rows {
				edit := Edit{Op: grid.Delete, Row: row, Old: content.Row(row)}
				edit.Styles = stylesOf(content.Extras, row, content.Size.Columns)
				entry.Edits = append(entry.Edits, edit)
			}
			if asides = nil; !yield(entry) {
				return
			}
		}
	}
}

// stylesOf returns the styles of a row, up to the last that is not plain. It is never nil.
func stylesOf(extras map[grid.Address]grid.Extra, row, columns int) []grid.Style {
	styles := []grid.Style{}
	for column := range columns {
		if style := extras[grid.Address{Row: row, Column: column}].Style; style != "" {
			styles = append(append(styles, make([]grid.Style, column-len(styles))...), style)
		}
	}
	return styles
}
