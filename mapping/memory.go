package mapping

import (
	"bytes"
	"slices"
	"strings"

	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// A sync can write a record that looks like none: a name with nothing beside it, or a total of the
// query's own. While the query returns it, that settles what it is. For afterwards, the claim remembers it.

// maxRemembered bounds a claim's records. A table with many more is sparse, and there they need no remembering.
const maxRemembered = 300

// rememberedRecords returns a test for the rows whose identifiers the claim holds.
func (t *table) rememberedRecords() func(row int) bool {
	if t.claim == nil || t.claim.Records == nil {
		return nil
	}
	return func(row int) bool { return slices.Contains(t.claim.Records, digest(t.key(row))) }
}

// recordsToRemember returns the digests of the identifiers that could be taken for headings once they leave the query.
func (t *table) recordsToRemember() (digests []string) {
	like := t.records.likenesses()[0]
	isWords := func(cell grid.Cell) bool { return layout.ClassOf(cell) == layout.Words && !like.isAlike(cell) }
	if !t.records.spec.Mode.Clears || like.words == 0 && t.rememberedRecords() == nil {
		return nil
	}
	for record, row := range t.records.rows {
		if isWords(row.At(0)) && (like.words < like.others || !hasValue(row, t.parts())) {
			digests = append(digests, digest(t.records.identifier.ofRecord(t.records.Cells(record))))
		}
	}
	if len(digests) > maxRemembered {
		digests = nil // they are the rule, and no exception
	}
	for row := t.layout.First; row < t.layout.End; row++ {
		isLeaver := t.matches[row] == unmatched && t.layout.Label(row).IsRecord()
		if isLeaver && !t.mayDelete(row) && isWords(t.tab.Row(row).At(t.Columns[0])) {
			digests = append(digests, digest(t.key(row)))
		}
	}
	return digests
}

// hasValue reports whether a record has two cells past its identifier, or one that is no text.
func hasValue(record grid.Row, parts int) bool {
	rest := slices.DeleteFunc(record.Cells(nil, parts)[parts:], layout.IsEmpty)
	return len(rest) > 1 || len(rest) == 1 && layout.ClassOf(rest[0]) != layout.Words
}

// rememberedRows returns a test for the odd rows that a positional mode has written, or is about to.
// Each label vouches for as many rows as the result has with it, from the top.
func (t *table) rememberedRows() func(row int) bool {
	budget := countEach(t.oddRows())
	if t.claim != nil {
		for label, count := range countEach(t.claim.Records) {
			budget[label] = max(budget[label], count)
		}
	}
	isOwn := map[int]bool{}
	for row := t.Header + 1; row < len(t.tab.Rows) && len(budget) > 0; row++ {
		if label := labelOf(t.synced(t.tab.Row(row))); budget[label] > 0 {
			budget[label]--
			isOwn[row] = true
		}
	}
	return func(row int) bool { return isOwn[row] }
}

func countEach(labels []string) map[string]int {
	counts := map[string]int{}
	for _, label := range labels {
		counts[label]++
	}
	return counts
}

// oddRows returns the labels of the result's rows that would not be taken for records, once they stand in the tab.
func (t *table) oddRows() []string {
	if t.odd != nil {
		return t.odd
	}
	written := &grid.Snapshot{Rows: make([]grid.Row, t.Header+1, t.Header+1+len(t.records.rows))}
	cells := make([]grid.Cell, t.width())
	for record := range t.records.rows {
		for i, cell := range t.records.Cells(record) {
			cells[t.Columns[i]] = cell
		}
		written.Rows = append(written.Rows, t.share(grid.NewRow(cells...), record))
	}
	if t.Header >= 0 {
		written.Rows[t.Header] = t.tab.Row(t.Header)
	}
	evidence := layout.Evidence{Header: t.Header, NoHeader: t.records.spec.NoHeader, Columns: t.keyColumns()}
	labels := layout.Read(written, evidence)
	t.odd = []string{}
	for record := range t.records.rows {
		row := t.Header + 1 + record
		if label := labels.Label(row); !label.IsRecord() && t.records.rows[record].Width() > 0 {
			t.odd = append(t.odd, labelOf(t.records.Cells(record)))
		}
	}
	return t.odd
}

// isLabelledAsARecord reports whether a row has the words of one that the query returns.
func (t *table) isLabelledAsARecord(row int) bool {
	words := textsOf(grid.NewRow(t.synced(t.tab.Row(row))...))
	hasWords := func(record grid.Row) bool { return slices.Equal(textsOf(record), words) }
	return words != nil && slices.ContainsFunc(t.records.rows, hasWords)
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
	return digest(text + string(bytes.TrimRight(filled, "\x00")))
}

// wordsOf stands for a row by its words alone, since people retype its numbers.
func (t *table) wordsOf(row int) string {
	return digest(strings.Join(textsOf(t.tab.Row(row)), separator))
}
