package table

import (
	"slices"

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

// readLayout labels the tab's rows, with what the query can tell about them too.
func readLayout(t *Table) *layout.Table {
	evidence, profiles, fields := evidenceOf(t.Header), profilesOf(t.Records), fieldsByWeight(t.Header)
	evidence.IsAlike = func(i int, cell grid.Cell) bool { return profiles[fields[i]].isAlike(cell) }
	for _, field := range fields {
		evidence.Columns = append(evidence.Columns, t.Columns[field])
		evidence.Expected = append(evidence.Expected, profiles[field].classes)
	}
	if t.Spec.Mode.Keyed {
		evidence.IsKnown = func(row int) bool { return t.Match(row) != record.Unmatched }
		evidence.IsOwn = rememberedRecords(t)
	}
	if !t.Spec.Mode.Positional() {
		return layout.Read(t.Tab.Snapshot, evidence)
	}

	isRemembered := rememberedRows(t)
	evidence.IsOwn = func(row int) bool { return isRemembered[row] }
	if own := t.Tab.Claim; own != nil {
		evidence.Written = own.Rows
		evidence.IsSparse = own.Version == 0 // version 1 wrote every row down to a total
	}
	rows := layout.Read(t.Tab.Snapshot, evidence)
	if total := rows.TypedTotal; total >= 0 && hasWordsOfARecord(t, total) {
		isRemembered[total] = true
		return layout.Read(t.Tab.Snapshot, evidence)
	}
	return rows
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
		case label.IsRecord():
			rows = append(append(rows, blanks...), row)
			blanks, isAfterRecord = nil, true
		case label.Role != layout.Blank:
			blanks, isAfterRecord = nil, false
		case isAfterRecord:
			blanks = append(blanks, row)
		}
	}
	return rows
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
