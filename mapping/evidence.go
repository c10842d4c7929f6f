package mapping

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// evidence returns what the tab and the claim can tell about the table.
func (t *table) evidence() layout.Evidence {
	evidence := layout.Evidence{Header: t.Header, NoHeader: t.records.spec.NoHeader, Parts: t.parts()}
	native := t.nativeTable()
	evidence.End, evidence.HasFooter = native.BodyEnd(), native.HasFooter
	if t.claim != nil && t.claim.Total != "" {
		evidence.WasTotal = func(row int) bool { return t.wordsOf(row) == t.claim.Total }
	}
	if t.claim != nil && t.claim.Second != "" {
		evidence.WasSecond = func(row int) bool { return t.wordsOf(row) == t.claim.Second }
	}
	return evidence
}

// readLayout labels the tab's rows, with what the query can tell about them too.
func (t *table) readLayout() {
	evidence := t.evidence()
	likenesses := t.records.likenesses()
	fields := t.fieldsByWeight()
	evidence.IsAlike = func(i int, cell grid.Cell) bool { return likenesses[fields[i]].isAlike(cell) }
	for _, i := range fields {
		evidence.Columns = append(evidence.Columns, t.Columns[i])
		evidence.Expected = append(evidence.Expected, likenesses[i].classes)
	}
	switch mode := t.records.spec.Mode; {
	case mode.Keyed:
		evidence.IsKnown = func(row int) bool { return t.matches[row] != unmatched }
		evidence.IsOwn = t.rememberedRecords()
	case mode.Positional():
		evidence.IsOwn = t.rememberedRows()
		if t.claim != nil {
			evidence.Written = t.claim.Rows
			evidence.IsSparse = t.claim.Version == 0 // version 1 wrote every row down to a total
		}
	}
	t.layout = layout.Read(t.tab, evidence)

	if total := t.layout.TypedTotal; total >= 0 && t.records.spec.Mode.Positional() && t.isLabelledAsARecord(total) {
		isOwn := evidence.IsOwn
		evidence.IsOwn = func(row int) bool { return row == total || isOwn(row) }
		t.layout = layout.Read(t.tab, evidence)
	}
}

// fieldsByWeight returns the fields that can show a record: the identifier's first, and then from left to right.
func (t *table) fieldsByWeight() []int {
	fields := grid.Span(0, len(t.Columns))
	if !t.isNew() {
		fields = slices.DeleteFunc(fields, func(i int) bool { return slices.Contains(t.added, i) })
	}
	slices.SortFunc(fields[t.parts():], func(a, b int) int { return t.Columns[a] - t.Columns[b] })
	return fields
}

// slots returns the rows that a positional mode fills: the records, and the blank rows that only part records.
func (t *table) slots() (rows []int) {
	var blanks []int
	isAfterRecord := true
	for row := t.firstSlot(); row < t.layout.End; row++ {
		switch label := t.layout.Label(row); {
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
func (t *table) firstSlot() int {
	first := t.Header + 1
	if t.layout.First == first {
		return first
	}
	for _, formula := range t.surroundingFormulas() {
		for _, ref := range t.referencesOf(formula) {
			if layout.Misses(ref, grid.WholeRows(t.layout.First, t.layout.End), t.layout.End) {
				first = max(first, ref.Area().Top)
			}
		}
	}
	return first
}
