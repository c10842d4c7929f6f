package guard

import (
	"slices"
	"strings"
	"unicode"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// minNames is how many names must agree for that to be more than chance.
const minNames = 2

// names is a synced column of words that no two records share, in the tab or in the query.
// It says which record is which, whatever their identifiers are.
type names struct {
	column int
	rows   map[string]int // of the tab
}

func nameColumns(t *table.Table) (all []names) {
	records := t.RecordRows()
	for field := t.Parts; field < len(t.Fields); field++ {
		if f := t.Fields[field]; !f.Has.Text || f.IsPivoted || !t.HasHeader(field) {
			continue
		}
		column := t.Columns[field]
		rows := uniqueNames(records, func(row int) grid.Cell { return t.Tab.Row(row).At(column) })
		inQuery := func(n int) grid.Cell { return t.Records.Row(n).At(field) }
		if len(rows) > 0 && uniqueNames(grid.Span(0, t.Records.Len()), inQuery) != nil {
			all = append(all, names{column, rows})
		}
	}
	return all
}

// uniqueNames returns the place of each name, or nil if any has two.
func uniqueNames(places []int, cellAt func(place int) grid.Cell) map[string]int {
	found := map[string]int{}
	for _, place := range places {
		name := nameIn(cellAt(place))
		if _, isTaken := found[name]; isTaken {
			return nil
		}
		if name != "" {
			found[name] = place
		}
	}
	return found
}

// nameIn returns a cell's text, if that has any letter.
func nameIn(cell grid.Cell) string {
	if cell.Kind != grid.Text || !strings.ContainsFunc(cell.Text, unicode.IsLetter) {
		return ""
	}
	return cell.Text
}

// moves finds the rows to which a plan gives another row's name, and counts those where either has people's cells.
func (n names) moves(d *diff.Diff) (moved problem.Sample, beside int) {
	t := d.Table
	hasPeoplesCells := func(row int) bool {
		return t.IsTypedIn(row) || slices.ContainsFunc(t.Tab.Row(row).Pick(t.Inputs), grid.Cell.IsTyped)
	}
	for _, change := range d.Plan.Changes {
		if change.Op != grid.Update {
			continue
		}
		name := nameIn(change.New.At(n.column))
		if from, isFound := n.rows[name]; isFound && from != change.Row {
			moved.Add(problem.MovedName(name, t.Key(from).Spelt(), t.Key(change.Row).Spelt(), from))
			if hasPeoplesCells(from) || hasPeoplesCells(change.Row) {
				beside++
			}
		}
	}
	return moved, beside
}
