package mapping

import (
	"slices"
	"strings"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// An exact match always wins. Failing that, an identifier matches a cell that
// displays as it, or that differs only in Unicode form or invisible marks.

// matchLookAlikes gives the records that have no row the unmatched rows that look like them.
func (t *table) matchLookAlikes() {
	if !t.records.spec.Mode.Keyed || !slices.Contains(t.matches[min(t.Header+1, len(t.matches)):], unmatched) {
		return
	}
	wanted := t.missingByLook()
	for row := t.Header + 1; row < len(t.matches) && len(wanted) > 0; row++ {
		if t.matches[row] != unmatched {
			continue
		}
		for _, look := range t.looksOf(row) {
			if key := wanted[look]; key != "" {
				t.alias(row, key)
				break
			}
		}
	}
}

func (t *table) alias(row int, key string) {
	if t.aliases == nil {
		t.aliases = map[string]string{}
	}
	t.aliases[t.records.identifier.ofRow(t.tab.Row(row), t.Columns)] = key
	t.matches[row] = t.records.index[key]
}

// missingByLook returns the keys that no row has, by how they look. Two that look the same give "".
func (t *table) missingByLook() map[string]string {
	isMatched := t.matchedRecords()
	missing := map[string]string{}
	for key, record := range t.records.index {
		if record != rejected && isMatched[record] {
			continue
		}
		look := lookOf(key)
		if _, isTaken := missing[look]; isTaken {
			key = ""
		}
		missing[look] = key
	}
	return missing
}

func (t *table) matchedRecords() []bool {
	isMatched := make([]bool, len(t.records.rows))
	for _, record := range t.matches {
		if record >= 0 {
			isMatched[record] = true
		}
	}
	return isMatched
}

func lookOf(key string) string {
	if !strings.Contains(key, separator) {
		return layout.Visible(key)
	}
	parts := strings.Split(key, separator)
	for i, part := range parts {
		parts[i] = layout.Visible(part)
	}
	return strings.Join(parts, separator)
}

// looksOf returns how a row's key looks, with each of its parts by value or as it is displayed.
func (t *table) looksOf(row int) []string {
	id := t.records.identifier
	looks := []string{""}
	for part, column := range t.Columns[:t.parts()] {
		var longer []string
		for _, text := range id.readings(&id.parts[part], t.tab.Row(row).At(column)) {
			for _, look := range looks {
				longer = append(longer, look+separator+text)
			}
		}
		looks = longer
	}
	for i, look := range looks {
		looks[i] = look[len(separator):]
	}
	return looks
}

// readings returns how one part of an identifier looks: by its value, and as it is displayed if that was read.
func (id identifier) readings(f *field, cell grid.Cell) []string {
	texts := []string{layout.Visible(id.fold(id.read(f, cell)))}
	if cell.Kind == grid.Number && cell.Text != "" {
		texts = append(texts, layout.Visible(id.fold(cell.Text)))
	}
	return texts
}

// Undisplayed returns a part of the tab whose display could show a look-alike, and has not been read.
func Undisplayed(records *Records, tab Tab) (grid.Area, bool) {
	t, err := findHeader(records, tab)
	if err != nil {
		top := grid.WholeRows(0, TopRows(records))
		return top, hasUndisplayed(tab.Snapshot, top, func(int) bool { return true })
	}
	header := grid.WholeRows(t.Header, t.Header+1)
	if slices.Contains(t.Columns, absent) && hasUndisplayed(tab.Snapshot, header, func(int) bool { return true }) {
		return header, true
	}
	for part, column := range t.Columns[:t.parts()] {
		// A formatted number that is unmatched may be a code, a month or the like. A query's dates match as they are.
		isUnmatched := func(row int) bool {
			_, isKnown := records.index[t.key(row)]
			return !isKnown
		}
		under := grid.Area{Top: t.Header + 1, Bottom: grid.End, Left: column, Right: column + 1}
		if records.fields[part].hasText && hasUndisplayed(tab.Snapshot, under, isUnmatched) {
			return under, true
		}
	}
	return grid.Area{}, false
}

func hasUndisplayed(tab *grid.Snapshot, area grid.Area, counts func(row int) bool) bool {
	var cells []grid.Cell
	for row := max(0, area.Top); row < min(area.Bottom, len(tab.Rows)); row++ {
		cells = tab.Rows[row].Cells(cells, area.Left)
		if slices.ContainsFunc(cells[area.Left:min(area.Right, len(cells))], grid.Cell.LacksDisplay) && counts(row) {
			return true
		}
	}
	return false
}

// matchAltered finds the rows that this run has added, and whose identifier Google has stored otherwise than it
// was sent. They stand at the table's end, and have their records' other cells. So no run adds a row twice.
func (p *planner) matchAltered(isWritten func(record int) bool) {
	added := 0
	lost := map[uint64][]string{}
	isMatched := p.matchedRecords()
	others := func(cells []grid.Cell) uint64 { return hashOfCells(cells[p.parts():]) }
	for record := range p.records.rows {
		if !isWritten(record) {
			continue
		}
		if added++; !isMatched[record] {
			cells := p.records.Cells(record)
			hash := others(cells)
			lost[hash] = append(lost[hash], p.records.identifier.ofRecord(cells))
		}
	}
	var altered problem.Sample
	for row := max(p.layout.First, p.layout.End-added); row < p.layout.Second && len(lost) > 0; row++ {
		hash := others(p.synced(p.tab.Row(row)))
		if keys := lost[hash]; len(keys) > 0 && p.matches[row] == unmatched && p.key(row) != "" {
			altered.Add(problem.Row(row).Because("sent as " + problem.Quote(spell(keys[0]))))
			p.alias(row, keys[0])
			lost[hash] = keys[1:]
		}
	}
	if altered.Count > 0 {
		p.readLayout()
		p.diff.Problems.Add(problem.IdentifiersAltered(altered))
	}
}
