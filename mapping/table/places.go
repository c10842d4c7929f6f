package table

import (
	"maps"
	"slices"

	"sheetsync/mapping/base"
	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// findEditedRows tells an edit from an added row, in a table without an identifier. There both are rows that the base
// lacks, and an edit has also made one go missing. A row is an edit if it is mostly like a missing row that the query
// still returns, or stands in that one's place. Or else, if no more rows have come among the records than have gone.
func findEditedRows(t *Table, structure func() *layout.Table) Edits {
	o := &t.ownership
	edits := Edits{Rows: map[int]bool{}, AreUntold: o.isUnsure, former: maps.Clone(o.missing), digester: o.digester}
	unexplained := 0
	for _, times := range o.missing {
		unexplained += times
	}
	if unexplained == 0 {
		return edits
	}
	lost := lostRecords(t)
	unexplained -= len(lost)
	var others []int
	for slot, row := range candidateSlots(t, structure(), lost) {
		if o.owns(row) || o.key(row) == base.None || isStranger(t, row, lost) {
			continue
		}
		i := indexOfLike(t, row, lost)
		if i < 0 && structure().Label(row).Role == layout.Record {
			i = slices.Index(lost, slot)
		}
		if i >= 0 {
			edits.Rows[row], lost = true, slices.Delete(lost, i, i+1)
		} else {
			others = append(others, row)
		}
	}
	others = slices.DeleteFunc(others, func(row int) bool { return structure().Label(row).Role != layout.Record })
	for _, row := range others {
		edits.Rows[row] = len(others) <= unexplained
	}
	for row, isEdited := range edits.Rows {
		o.isOwn[row] = isEdited
	}
	return edits
}

// isStranger reports whether a row is mostly blank, and has no value of any of some records.
func isStranger(t *Table, row int, records []int) bool {
	cells := t.Synced(row)
	hasAValueOf := func(n int) bool {
		return slices.ContainsFunc(grid.Span(0, len(cells)), func(i int) bool {
			return !cells[i].IsBlank() && cells[i].Resembles(t.Records.Cells(n)[i])
		})
	}
	return t.isSparse(row) && !slices.ContainsFunc(records, hasAValueOf)
}

// candidateSlots returns the sync's own rows, and the unlisted rows that pass for records and follow without a gap.
// Past one blank row, it takes a row that is mostly like one of some lost records.
func candidateSlots(t *Table, rows *layout.Table, lost []int) (slots []int) {
	o := &t.ownership
	listed := grid.CountEach(o.stored.Theirs.List())
	for row := t.HeaderRow + 1; row < rows.Second; row++ {
		role := rows.Label(row).Role
		switch isAmong := row == t.HeaderRow+1 || t.Tab.Row(row-1).Width() > 0 || o.owns(row+1); {
		case o.owns(row):
			slots = append(slots, row)
		case listed[o.key(row)] > 0:
		case isAmong && (role == layout.Record || role == layout.Heading),
			!isAmong && o.owns(row-2) && indexOfLike(t, row, lost) >= 0:
			slots = append(slots, row)
		}
	}
	return slots
}

// lostRecords returns the records that are rows which have gone missing.
func lostRecords(t *Table) (records []int) {
	missing := maps.Clone(t.ownership.missing)
	for n := range t.Records.Len() {
		if missing.Take(digestOfRecord(t, n).Key) {
			records = append(records, n)
		}
	}
	return records
}

// indexOfLike returns which of some records a row is mostly like, or -1.
func indexOfLike(t *Table, row int, records []int) int {
	cells := t.Synced(row)
	return slices.IndexFunc(records, func(n int) bool { return isMostly(cells, t.Records.Cells(n)) })
}

// isMostly reports whether a row has at least half of a record's values.
func isMostly(row, record []grid.Cell) bool {
	same, filled := 0, 0
	for i, want := range record {
		if want.IsBlank() {
			continue
		}
		if filled++; row[i].Resembles(want) {
			same++
		}
	}
	return same > 0 && 2*same >= filled
}
