package table

import (
	"slices"
	"sort"

	"sheetsync/mapping/base"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// evidenceOf returns what the tab and the claim can tell about the table.
func evidenceOf(h *Header) layout.Evidence {
	evidence := layout.Evidence{Header: h.HeaderRow, NoHeader: h.Spec.NoHeader, Parts: h.Parts}
	native := h.NativeTable()
	evidence.End, evidence.HasFooter = native.BodyEnd(), native.HasFooter
	own := h.Tab.Claim
	if own != nil && own.Total != "" {
		evidence.WasTotal = func(row int) bool { return WordsOf(h.Tab.Row(row)) == own.Total }
	}
	if own != nil && own.Second != "" {
		evidence.WasSecond = func(row int) bool { return WordsOf(h.Tab.Row(row)) == own.Second }
	}
	return evidence
}

// readLayout labels the tab's rows, with what the query and the base can tell about them too.
func readLayout(t *Table) *layout.Table {
	evidence, profiles, fields := evidenceOf(t.Header), profilesOf(t.Records), fieldsByWeight(t.Header)
	evidence.IsAlike = func(i int, cell grid.Cell) bool { return profiles[fields[i]].isAlike(cell) }
	for _, field := range fields {
		evidence.Columns = append(evidence.Columns, t.Columns[field])
		evidence.Expected = append(evidence.Expected, profiles[field].classes)
	}
	if addOwnership(t, &evidence); t.HasSamples {
		end := endOfSamples(t.Header)
		evidence.IsOwn = func(row int) bool { return row < end }
	}
	if !t.Spec.Mode.Positional() || t.ownership.isOwn != nil {
		return layout.Read(t.Tab.Snapshot, evidence)
	}
	if own := t.Tab.Claim; own != nil {
		evidence.Written = own.Written
		evidence.IsSparse = own.Version == 0 // version 1 wrote every row down to a total
	}
	rows, isOwn := layout.Read(t.Tab.Snapshot, evidence), evidence.IsOwn
	if total := rows.TypedTotal; total >= 0 && hasWordsOfARecord(t, total) {
		evidence.IsOwn = func(row int) bool { return row == total || isOwn(row) }
		return layout.Read(t.Tab.Snapshot, evidence)
	}
	return rows
}

// endOfSamples returns the first row under the header that lacks an identifier or most other values, or is a total.
func endOfSamples(h *Header) int {
	columns := h.ExistingColumns()
	for row := h.HeaderRow + 1; ; row++ {
		cells := h.Tab.Row(row).Pick(columns)
		filled := slices.DeleteFunc(slices.Clone(cells), grid.Cell.IsBlank)
		if 2*len(filled) <= len(cells) || cells[0].IsBlank() || slices.ContainsFunc(cells, grid.Cell.IsComputed) {
			return row
		}
	}
}

// addOwnership adds to some evidence whose each row is, as far as the base and the query tell that.
func addOwnership(t *Table, evidence *layout.Evidence) {
	o := &t.ownership
	if evidence.IsOwn = labelledRecords(t); o.isOwn != nil {
		evidence.IsOwn, evidence.IsTheirs = o.owns, t.IsTheirs
	}
	if o.isOwn != nil || t.Tab.Claim == nil {
		evidence.Frozen = t.Tab.Frozen // an earlier release may have written any row
	}
	if own := t.Tab.Claim; !hasBase(t.Header) {
		if own != nil && own.Append != nil {
			evidence.IsOwn = func(row int) bool { return claim.RowDigest(t.Synced(row)) == own.Append.Last }
		}
		return
	}
	isReturned := returnedRows(t)
	t.copies = findCopies(t, isReturned)
	evidence.IsCopy = func(row int) bool { return t.copies[row] }
	evidence.IsKnown = func(row int) bool { return isReturned(row) && !t.copies[row] }
}

// returnedRows returns the test for the rows that the query returns. Without an identifier those are the rows that
// equal a record, which only a table without a base goes by.
func returnedRows(t *Table) func(row int) bool {
	o := &t.ownership
	if t.Spec.Mode.Keyed || o.stored != nil || o.isOwn != nil || len(t.Tab.Rows) <= t.HeaderRow+1 {
		return func(row int) bool { return t.Match(row) != record.Unmatched }
	}
	isRecord := map[base.Digest]bool{}
	for n := range t.Records.Len() {
		isRecord[digestOfRecord(t, n).Key] = true
	}
	return func(row int) bool { return o.key(row) != base.None && isRecord[o.key(row)] }
}

// fieldsByWeight returns the fields that can show a record: the identifier's first, and then from left to right.
func fieldsByWeight(h *Header) []int {
	fields := grid.Span(0, len(h.Columns))
	if !h.IsNew() {
		fields = slices.DeleteFunc(fields, func(field int) bool { return slices.Contains(h.Added, field) })
	}
	slices.SortFunc(fields[h.Parts:], func(a, b int) int { return h.Columns[a] - h.Columns[b] })
	return fields
}

// hasWordsOfARecord reports whether a row has the words of a row that the query returns.
func hasWordsOfARecord(t *Table, row int) bool {
	words := grid.NewRow(t.Synced(row)...).Texts()
	hasWords := func(n int) bool { return slices.Equal(t.Records.Row(n).Texts(), words) }
	return words != nil && slices.ContainsFunc(grid.Span(0, t.Records.Len()), hasWords)
}

// Slots returns the rows that a positional mode fills: the records, and the blank rows that only part records.
func Slots(t *Table) (rows []int) {
	var blanks []int
	isAfterRecord := true
	for row := firstSlot(t); row < t.Layout.End; row++ {
		switch label := t.Layout.Label(row); {
		case t.IsOurs(row):
			rows = append(append(rows, blanks...), row)
			blanks, isAfterRecord = nil, true
		case label.Role != layout.Blank:
			blanks, isAfterRecord = nil, false
		case isAfterRecord && !lacksAFormula(t, row):
			blanks = append(blanks, row)
		}
	}
	// Added rows that are to go wait for the next round, if new rows would take their places outside people's ranges.
	if own := sort.SearchInts(rows, t.Next); own < t.Records.FilledLen() {
		return rows[:own]
	}
	return rows
}

// lacksAFormula reports whether a record that came to stand in a row would be without a column's formula.
func lacksAFormula(t *Table, row int) bool {
	return slices.ContainsFunc(t.Formulas().Columns, func(column grid.ColumnFormula) bool {
		return column.IsFilled && t.Tab.Row(row).At(column.Column).IsBlank()
	})
}

// firstSlot is the row under the header, unless blank rows stand there that a total leaves out.
func firstSlot(t *Table) int {
	first := t.HeaderRow + 1
	if t.Layout.First == first {
		return first
	}
	for _, formula := range t.Formulas().Others {
		for _, ref := range grid.References(formula.Text) {
			area := ref.Area()
			isOverAll := area.Top <= t.Layout.First && (area.Bottom == t.Layout.End || area.Top == t.Layout.End)
			if ref.IsIn(t.Tab.Title) && (ref.IsRange || ref.IsSummed) && isOverAll {
				first = max(first, area.Top)
			}
		}
	}
	return first
}
