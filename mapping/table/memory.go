package table

import (
	"bytes"
	"slices"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// A sync can write a record that does not look like one: a name with nothing beside it, or a total of the query's
// own. While the query returns the record, that settles what its row is. For afterwards, the claim remembers it.

// maxRemembered bounds a claim's records. A table with many more is sparse, and there they need no remembering.
const maxRemembered = 300

// rememberedRecords returns a test for the rows whose identifiers the claim holds, or nil if it holds none.
func rememberedRecords(t *Table) func(row int) bool {
	own := t.Tab.Claim
	if own == nil || own.Records == nil {
		return nil
	}
	return func(row int) bool { return slices.Contains(own.Records, claim.Digest(string(t.Key(row)))) }
}

// recordsToRemember returns the digests of the keys that could be taken for headings once they leave the query.
func recordsToRemember(t *Table) (digests []string) {
	records, first := t.Records, profilesOf(t.Records)[0]
	if !t.Spec.Mode.Clears || first.words == 0 && rememberedRecords(t) == nil {
		return nil
	}
	isWords := func(cell grid.Cell) bool { return layout.ClassOf(cell) == layout.Words && !first.isAlike(cell) }
	for n := range records.Len() {
		if row := records.Row(n); isWords(row.At(0)) && (first.words < first.others || !hasValue(row, t.Parts)) {
			digests = append(digests, claim.Digest(string(records.Keys.OfRecord(records.Cells(n)))))
		}
	}
	if len(digests) > maxRemembered {
		digests = nil // they are the rule, and no exception
	}
	for row := t.Layout.First; row < t.Layout.End; row++ {
		if t.HasLeft(row) && !t.MayDelete(row) && isWords(t.Tab.Row(row).At(t.Columns[0])) {
			digests = append(digests, claim.Digest(string(t.Key(row))))
		}
	}
	return digests
}

// hasValue reports whether a record has two cells past its identifier, or one that is no text.
func hasValue(record grid.Row, parts int) bool {
	rest := slices.DeleteFunc(record.Cells(nil, parts)[parts:], layout.IsEmpty)
	return len(rest) > 1 || len(rest) == 1 && layout.ClassOf(rest[0]) != layout.Words
}

// rememberedRows returns the odd rows that a positional mode has written, or is about to.
// Each label vouches for as many rows as the result has with that label, from the top.
func rememberedRows(t *Table) map[int]bool {
	budget := grid.CountEach(t.oddRows)
	if own := t.Tab.Claim; own != nil {
		for label, count := range grid.CountEach(own.Records) {
			budget[label] = max(budget[label], count)
		}
	}
	isOwn := map[int]bool{}
	for row := t.HeaderRow + 1; row < len(t.Tab.Rows) && len(budget) > 0; row++ {
		if label := labelOf(t.Synced(row)); budget[label] > 0 {
			budget[label]--
			isOwn[row] = true
		}
	}
	return isOwn
}

// findOddRows returns the labels of the records that would not be taken for records, once a positional
// mode has written them.
func findOddRows(h *Header, records *record.Set) (labels []string) {
	if !h.Spec.Mode.Positional() {
		return nil
	}
	written := &grid.Snapshot{Rows: make([]grid.Row, h.HeaderRow+1, h.HeaderRow+1+records.Len())}
	cells := make([]grid.Cell, h.Width())
	for n := range records.Len() {
		for field, cell := range records.Cells(n) {
			cells[h.Columns[field]] = cell
		}
		written.Rows = append(written.Rows, records.Share(grid.NewRow(cells...), n))
	}
	if h.HeaderRow >= 0 {
		written.Rows[h.HeaderRow] = h.Tab.Row(h.HeaderRow)
	}
	evidence := layout.Evidence{Header: h.HeaderRow, NoHeader: h.Spec.NoHeader, Columns: h.KeyColumns()}
	rows := layout.Read(written, evidence)
	for n := range records.Len() {
		if !rows.Label(h.HeaderRow+1+n).IsRecord() && records.Row(n).Width() > 0 {
			labels = append(labels, labelOf(records.Cells(n)))
		}
	}
	return labels
}

// labelOf stands for a row by its first text and by which of its cells are filled, so that it outlasts new numbers.
func labelOf(cells []grid.Cell) string {
	var text string
	filled := make([]byte, len(cells))
	for i, cell := range cells {
		if !cell.Holds(grid.Cell{}) {
			filled[i] = 1
		}
		if text == "" && cell.Kind == grid.Text && cell.Formula == "" {
			text = grid.WithoutControls(cell.Text)
		}
	}
	return claim.Digest(text + string(bytes.TrimRight(filled, "\x00")))
}
