package mapping

import (
	"fmt"
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// Foreign says what a tab holds apart from the cells of the sync that has claimed it, or "" if it holds nothing else.
// The stamp may be nil.
func Foreign(spec Spec, tab Tab, stamp *grid.Address) string {
	switch {
	case tab.HasCharts:
		return "it has a chart"
	case len(tab.Others) > 0:
		return "another sync writes it too"
	}
	t, hasHeader := &table{tab: tab.Snapshot, claim: tab.Claim}, !spec.NoHeader
	t.Left = spec.Start.Column
	columns := t.claimedColumns(hasHeader)
	if len(columns) == 0 {
		return "its header is gone"
	}
	rows := layout.Read(t.tab, layout.Evidence{Header: t.Header, NoHeader: !hasHeader, Columns: columns,
		IsSparse: true})
	for row, content := range tab.Rows {
		label := rows.Label(row)
		isOwnRow := row == t.Header || label.Role == layout.Record && !label.InDoubt
		for column, cell := range content.Cells(nil, 0) {
			at := grid.Address{Row: row, Column: column}
			isOwn := isOwnRow && slices.Contains(columns, column) || stamp != nil && at == *stamp
			hasOwnNote := row == t.Header && slices.Contains(tab.Claim.Notes, digest(tab.Extras[at].Note))
			switch {
			case cell.Noted && !hasOwnNote:
				return fmt.Sprintf("%s has a note or a comment", at)
			case !isOwn && !cell.IsBlank():
				return fmt.Sprintf("%s is no synced cell", at)
			}
		}
	}
	return ""
}

// HasRecords reports whether the top of a tab shows any record of the sync that has claimed it.
func HasRecords(spec Spec, top Tab) bool {
	t := &table{tab: top.Snapshot, claim: top.Claim}
	t.Left = spec.Start.Column
	columns := t.claimedColumns(!spec.NoHeader)
	if len(columns) == 0 {
		return false
	}
	rows := layout.Read(t.tab, layout.Evidence{Header: t.Header, NoHeader: spec.NoHeader, Columns: columns,
		IsSparse: true})
	return rows.End > rows.First
}

// claimedColumns finds the header's row, and returns the columns that the claim has there.
func (t *table) claimedColumns(hasHeader bool) []int {
	if !hasHeader {
		t.Header = t.claim.StartRow - 1
		return grid.Span(t.Left, t.Left+len(t.claim.Headers))
	}
	t.Header, _ = t.headerRowOf(*t.claim, t.claim.Headers)
	return slices.DeleteFunc(grid.Span(t.Left, t.tab.Row(t.Header).Width()),
		func(column int) bool { return !everHeld(t.claim, t.headerDigest(column)) })
}
