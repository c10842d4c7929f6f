package section

import (
	"fmt"
	"maps"
	"slices"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// band is a run of records, or the place for one between two headings or totals.
type band struct {
	rows []int // of the sync's own records
	end  int   // the row above which a record joins it

	above, below []string // the words of the headings or totals around it
	name         string   // by which the claim knows it
	isUnique     bool     // no other band has those words around it
	value        string   // a digest; empty if it has none
}

// bandsOf returns a table's bands, from the top down.
func bandsOf(t *table.Table) (bands []band) {
	top, widestStep := t.HeaderRow+1, 1
	if t.HasHeadings() {
		widestStep = grid.End
	}
	for row := top; row <= t.Layout.Second; row++ {
		if row == t.Layout.Second || !t.IsRecord(row) && !t.Layout.Label(row).IsVacant() {
			bands, top = append(bands, bandsBetween(t, top, row, widestStep)...), row+1
		}
	}
	words := func(b band) string { return fmt.Sprintf("%q", [][]string{b.above, b.below}) }
	counts := map[string]int{}
	for i, b := range bands {
		bands[i].name = claim.Digest(fmt.Sprint(words(b), counts[words(b)]))
		counts[words(b)]++
	}
	for i, b := range bands {
		bands[i].isUnique = counts[words(b)] == 1
	}
	return bands
}

// bandsBetween returns the runs of records in some rows, or one band without any.
func bandsBetween(t *table.Table, top, bottom, widestStep int) (bands []band) {
	empty := band{end: top}
	if top > t.HeaderRow+1 {
		empty.above = t.Tab.Row(top - 1).Texts()
	}
	if bottom < t.Layout.Second {
		empty.below = t.Tab.Row(bottom).Texts()
	}
	records := slices.DeleteFunc(grid.Span(top, bottom), func(row int) bool { return !t.IsRecord(row) })
	for _, run := range grid.Runs(records, widestStep) {
		if b := empty; slices.ContainsFunc(run, func(row int) bool { return !t.IsAdded(row) }) {
			b.rows = slices.DeleteFunc(slices.Clone(run), t.IsAdded)
			b.end = grid.Reach(b.rows)
			bands = append(bands, b)
		}
	}
	if bands == nil {
		return []band{empty}
	}
	return bands
}

// valueBy returns the band's value in a column. The claim knows best, unless the band may be another by now.
// Failing that, its records must agree. For a column that the file names, most of them will do, or else its heading.
func (b band) valueBy(by column, memory map[string]string, isNamed bool) string {
	counts := by.countIn(b)
	if value := memory[b.name]; value != "" && (b.isUnique || len(counts) == 0 || counts[value] > 0) {
		return value
	}
	values := slices.Sorted(maps.Keys(counts))
	if known := slices.Collect(maps.Values(memory)); len(values) > 1 && !isNamed {
		// Records whose value has no section stay where they are, and say nothing of it.
		values = slices.DeleteFunc(values, func(value string) bool { return !slices.Contains(known, value) })
	}
	switch {
	case len(values) == 1 || len(values) > 1 && isNamed:
		return slices.MaxFunc(values, func(a, b string) int { return counts[a] - counts[b] })
	case isNamed && b.rows == nil && len(b.above) > 0 && by.isReturned(by.valueOf(grid.TextCell(b.above[0]))):
		return by.valueOf(grid.TextCell(b.above[0]))
	default:
		return ""
	}
}
