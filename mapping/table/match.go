package table

import (
	"cmp"
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// matches says which record each row of a tab stands for.
//
// An exact match always wins. Failing that, an identifier matches a cell that
// displays as it, or that differs only in Unicode form or invisible marks.
type matches struct {
	header  *Header
	records *record.Set
	ofRow   []record.Match
	aliases map[record.Key]record.Key // for the keys of the tab that only look like the query's
}

func matchRows(h *Header, records *record.Set, aliases map[record.Key]record.Key) matches {
	m := matches{h, records, slices.Repeat([]record.Match{record.Unmatched}, len(h.Tab.Rows)), aliases}
	for row := h.HeaderRow + 1; row < len(h.Tab.Rows) && h.Spec.Mode.Keyed; row++ {
		m.ofRow[row] = records.Find(m.keyIn(h.Identified(row), h.Columns))
	}
	return m
}

func (m matches) keyIn(row grid.Row, columns []int) record.Key {
	key := m.records.Keys.OfRow(row, columns)
	return cmp.Or(m.aliases[key], key)
}

// alias has a row stand for the record with a key.
func (m matches) alias(row int, key record.Key) {
	m.aliases[m.records.Keys.OfRow(m.header.Tab.Row(row), m.header.Columns)] = key
	m.ofRow[row] = m.records.Find(key)
}

// hasRow says of each record whether any row stands for it.
func (m matches) hasRow() []bool {
	hasRow := make([]bool, m.records.Len())
	for _, match := range m.ofRow {
		if match >= 0 {
			hasRow[match] = true
		}
	}
	return hasRow
}

// addLookAlikes gives the records that have no row the unmatched rows that look like them.
func (m matches) addLookAlikes() {
	h := m.header
	if !h.Spec.Mode.Keyed || !slices.Contains(m.ofRow[min(h.HeaderRow+1, len(m.ofRow)):], record.Unmatched) {
		return
	}
	wanted := m.missingByLook()
	for row := h.HeaderRow + 1; row < len(m.ofRow) && len(wanted) > 0; row++ {
		if m.ofRow[row] != record.Unmatched {
			continue
		}
		for _, look := range m.records.Keys.LooksOfRow(h.Tab.Row(row), h.Columns) {
			if key := wanted[look]; key != "" {
				m.alias(row, key)
				break
			}
		}
	}
}

// missingByLook returns the keys that no row has, by how they look. Two keys that look the same give "".
func (m matches) missingByLook() map[record.Key]record.Key {
	hasRow, missing := m.hasRow(), map[record.Key]record.Key{}
	for key, match := range m.records.AllKeys() {
		if match != record.Rejected && hasRow[match] {
			continue
		}
		look := key.Look()
		if _, isTaken := missing[look]; isTaken {
			key = ""
		}
		missing[look] = key
	}
	return missing
}

// addAltered finds the rows that this run has added, and whose identifier Google has stored otherwise than it
// was sent. They stand at the table's end, and have their records' other cells. So no run adds a row twice.
func (m matches) addAltered(rows *layout.Table, wasAdded func(record int) bool) (altered problem.Sample) {
	h := m.header
	if wasAdded == nil || !h.Spec.Mode.Keyed {
		return altered
	}
	added, hasRow := 0, m.hasRow()
	lost := map[uint64][]record.Key{} // by the hash of their other cells
	for n := range m.records.Len() {
		if !wasAdded(n) {
			continue
		}
		if added++; !hasRow[n] {
			cells := m.records.Cells(n)
			hash := grid.HashOf(cells[h.Parts:])
			lost[hash] = append(lost[hash], m.records.Keys.OfRecord(cells))
		}
	}
	for row := max(rows.First, rows.End-added); row < rows.Second && len(lost) > 0; row++ {
		hash := grid.HashOf(h.Synced(row)[h.Parts:])
		if keys := lost[hash]; len(keys) > 0 && m.ofRow[row] == record.Unmatched && h.KeyOf(row, m.records.Keys) != "" {
			altered.Add(problem.Row(row).Because("sent as " + problem.Quote(keys[0].Spelt())))
			m.alias(row, keys[0])
			lost[hash] = keys[1:]
		}
	}
	return altered
}
