// Package section keeps each record in its own section of a table, so that each subtotal is over the right records.
//
//	the query           before                     after
//	id  region  v       id  region  v              id  region  v
//	1   North   10      1   North   10             1   North   10
//	2   South   20      2   North   20             5   North   50     is new
//	3   South   30      North       =SUM(C2:C3)    North       =SUM(C2:C3)
//	4   South   40      3   South   30             3   South   30
//	5   North   50      4   South   40             4   South   40
//	                    South       =SUM(C5:C6)    2   South   20     has moved, with its whole row
//	                                               South       =SUM(C5:C7)
//
// Find works out which column tells the sections apart, and each section's value. PlaceOf and Move are then steps of
// a plan, and Remember gives the claim what a later run could not see.
package section

import (
	"maps"
	"slices"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/diff"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Sections are those of one table. A table may have none.
type Sections struct {
	table *table.Table
	by    column
	bands []band
	homes map[string]band // the last band with each value
}

// Find returns a table's sections: by the column that the file names, or that the claim remembers,
// or else by a synced column that tells them apart.
func Find(t *table.Table) Sections {
	none := Sections{table: t}
	bands := bandsOf(t)
	if !t.Spec.Mode.Keyed || len(bands) < 2 {
		return none
	}
	if t.Spec.Selection.SectionBy != "" {
		return valued(t, named(t), bands, true)
	}
	columns := syncedColumns(t)
	isRemembered := func(by column) bool { return remembered(t, by) != nil }
	if i := slices.IndexFunc(columns, isRemembered); i >= 0 {
		if found := valued(t, columns[i], bands, false); found.HaveValues() {
			return found
		}
	}
	columns = slices.DeleteFunc(columns, func(by column) bool { return !by.tellsApart(bands) })
	if len(columns) == 0 {
		return none
	}
	mostMentioned := slices.MaxFunc(columns, func(a, b column) int { return a.mentions(bands) - b.mentions(bands) })
	return valued(t, mostMentioned, bands, false)
}

// remembered returns the values that the claim has for the sections by a column, or nil.
func remembered(t *table.Table, by column) map[string]string {
	if own := t.Tab.Claim; own != nil && own.Sections != nil && own.Sections.By == by.digest && !t.Adopts {
		return own.Sections.Values
	}
	return nil
}

// valued gives each band its value. It takes two values to make sections.
func valued(t *table.Table, by column, bands []band, isNamed bool) Sections {
	s := Sections{table: t, by: by, bands: slices.Clone(bands), homes: map[string]band{}}
	memory := remembered(t, by)
	for i, b := range s.bands {
		s.bands[i].value = b.valueBy(by, memory, isNamed)
	}
	keepApart(s.bands, memory)
	for _, b := range s.bands {
		if b.value != "" {
			s.homes[b.value] = b
		}
	}
	if len(s.homes) < 2 {
		return Sections{table: t}
	}
	return s
}

// keepApart gives a band back the value that it had, if all its records have come to belong in another.
// Bands that read alike are known only by their order, so there must be as many as there were.
func keepApart(bands []band, memory map[string]string) {
	if len(bands) != len(memory) {
		return
	}
	isKept := map[string]bool{}
	for _, b := range bands {
		isKept[b.value] = isKept[b.value] || b.value == memory[b.name]
	}
	for i, b := range bands {
		if former := memory[b.name]; former != "" && isKept[b.value] {
			bands[i].value = former
		}
	}
}

// HaveValues reports whether a column tells the sections apart.
func (s Sections) HaveValues() bool { return s.homes != nil }

// PlaceOf returns the row above which a new record goes.
func (s Sections) PlaceOf(record int) int {
	if !s.HaveValues() {
		return s.table.Next
	}
	if home, isFound := s.homes[s.by.ofRecord(record)]; isFound {
		return home.end
	}
	last := len(s.bands) - 1
	for s.bands[last].value == "" && s.bands[last].rows == nil {
		last--
	}
	return s.bands[last].end
}

// Move has a diff drag the records whose value is that of another section than theirs,
// and names the records whose value has none.
func (s Sections) Move(d *diff.Diff) {
	t := s.table
	var moved, homeless []int // records
	var blocked problem.Sample
	for _, change := range d.Plan.Changes {
		if change.Op == grid.Insert && s.HaveValues() && s.homes[s.by.ofRecord(change.Record)].value == "" {
			homeless = append(homeless, change.Record)
		}
	}
	for _, b := range s.bands {
		for _, row := range b.rows {
			n := int(t.Match(row))
			if n < 0 || b.value == "" || !t.Spec.Mode.Updates || s.by.ofRecord(n) == b.value {
				continue
			}
			home, isFound := s.homes[s.by.ofRecord(n)]
			switch drag := (grid.RowDrag{Row: row, Above: home.end}); {
			case !isFound:
				homeless = append(homeless, n)
			case diff.CanDrag(t, drag):
				d.Drags, moved = append(d.Drags, drag), append(moved, n)
			case t.Added != nil:
				d.IsFinal = false // until it has its header, a new column looks like a gutter
			default:
				blocked.Add(problem.Row(row))
			}
		}
	}
	d.Problems.AddFor(identifiers(t, moved), problem.RowsMoved)
	d.Problems.AddFor(identifiers(t, homeless), problem.NoSection)
	d.Problems.AddFor(blocked, problem.MoveBlocked)
}

func identifiers(t *table.Table, records []int) (sample problem.Sample) {
	for _, n := range grid.Distinct(records) {
		sample.Add(t.Records.Keys.OfRecord(t.Records.Cells(n)).Example())
	}
	return sample
}

// Remember returns the sections for the claim, or nil if there are none.
func (s Sections) Remember() *claim.Sections {
	if !s.HaveValues() {
		return nil
	}
	values := map[string]string{}
	for _, b := range s.bands {
		values[b.name] = b.value
	}
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return &claim.Sections{By: s.by.digest, Values: values}
}
