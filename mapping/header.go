package mapping

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// absent is the column of a field whose header is not in the tab.
const absent = -1

// headerSearch looks for a sync's header in a tab.
type headerSearch struct {
	spec   Spec
	fields []field
	tab    Tab
}

// findHeader returns the table as far as its header shows it. A field without a header has the column absent.
func findHeader(records *Records, tab Tab) (*table, error) {
	search := headerSearch{records.spec, records.fields, tab}
	start := records.spec.Start
	t := &table{records: records, tab: tab.Snapshot, claim: tab.Claim}
	t.inputs = slices.Repeat([]int{absent}, len(records.spec.Inputs))
	t.Place = Place{start.Row, start.Column, grid.Span(start.Column, start.Column+len(records.fields))}
	if records.spec.NoHeader {
		t.Header--
		return t, nil
	}
	corner, found := search.corner(start.Row + layout.HeaderRows)
	if !found && search.isBlank() {
		t.added = grid.Span(0, len(records.fields))
		return t, nil
	}
	isNearTop := found
	if !found {
		corner, found = search.corner(len(tab.Rows)) // a sort can take it anywhere
	}
	if !found {
		return nil, search.notFound()
	}
	columns, inputs, err := search.columnsWithInputs(corner)
	if err != nil {
		return nil, err
	}
	t.Place, t.inputs = Place{corner.Row, corner.Column, columns}, inputs
	if top, isSortedIn := t.recordsAboveHeader(); isSortedIn {
		return nil, problem.HeaderSortedIn(t.Header, top)
	}
	if !isNearTop {
		return nil, search.notFound()
	}
	return t, nil
}

func (s headerSearch) notFound() error {
	var wanted []string
	for _, i := range s.anchors()[0] {
		wanted = append(wanted, s.fields[i].Header)
	}
	top := s.tab.Rows[min(s.spec.Start.Row, len(s.tab.Rows)):min(s.spec.Start.Row+layout.HeaderRows, len(s.tab.Rows))]
	// The row with the most headers of other fields is the best guess, and else the widest.
	var headers []string
	best := -1
	for _, row := range top {
		texts := textsOf(row)
		found := slices.DeleteFunc(s.find(row, 0), func(columns []int) bool { return columns == nil })
		if score := len(found)*grid.MaxColumns + len(texts); score > best {
			headers, best = texts, score
		}
	}
	return problem.NoHeader(wanted, layout.HeaderRows, s.unused(headers))
}

func textsOf(row grid.Row) (texts []string) {
	for _, cell := range row.Cells(nil, 0) {
		if cell.Kind == grid.Text {
			texts = append(texts, cell.Text)
		}
	}
	return texts
}

// unused returns the headers that no field has.
func (s headerSearch) unused(headers []string) []string {
	return slices.DeleteFunc(headers, func(header string) bool {
		return slices.ContainsFunc(s.fields, func(f field) bool { return f.looseKey == layout.LooseKey(header) })
	})
}

// corner returns the header's row, if it is above bottom, and the column from which on the tab counts.
func (s headerSearch) corner(bottom int) (grid.Address, bool) {
	starts := []grid.Address{s.spec.Start}
	if s.tab.Claim != nil {
		// Since the last run, people may have deleted rows above the start.
		starts = append(starts, grid.Address{Column: s.spec.Start.Column})
	}
	for _, start := range starts {
		for _, anchors := range s.anchors() {
			if row, found := s.row(start, bottom, anchors); found {
				return grid.Address{Row: row, Column: start.Column}, true
			}
		}
	}
	return grid.Address{}, false
}

// isBlank reports whether the tab holds nothing from the start on.
func (s headerSearch) isBlank() bool {
	start := s.spec.Start
	rows := s.tab.Rows[min(start.Row, len(s.tab.Rows)):]
	return !slices.ContainsFunc(rows, func(row grid.Row) bool { return row.Width() > start.Column })
}

// anchors returns the sets of fields by which the header row can be known, the best first: the
// identifier, or else the first field. A few that the tab has had stand in if that one is new or renamed.
func (s headerSearch) anchors() [][]int {
	if s.spec.Mode.Keyed {
		return [][]int{grid.Span(0, len(s.spec.Identifier))}
	}
	const standIns = 3
	listed := grid.Span(0, len(s.fields))
	slices.SortFunc(listed, func(a, b int) int { return s.fields[a].rank - s.fields[b].rank })
	choices := [][]int{listed[:1]}
	for _, i := range listed[1:] {
		if len(choices) <= standIns && holds(s.tab.Claim, s.fields[i].digest) {
			choices = append(choices, []int{i})
		}
	}
	return choices
}

// row returns the first row that holds the anchors' headers. A title that
// is only that one word gives way to a later row that holds other fields too.
func (s headerSearch) row(start grid.Address, bottom int, anchors []int) (int, bool) {
	title := absent
	for row := start.Row; row < min(bottom, len(s.tab.Rows)); row++ {
		found := s.find(s.tab.Row(row), start.Column)
		if slices.ContainsFunc(anchors, func(i int) bool { return found[i] == nil }) {
			continue
		}
		hasOthers := len(slices.DeleteFunc(found, func(columns []int) bool { return columns == nil })) > 1
		switch {
		case hasOthers, title == absent && len(layout.Headers(s.tab.Row(row), start.Column)) > 1:
			return row, true
		case title == absent:
			title = row
		}
	}
	return title, title != absent
}

// find returns, for each field, the columns from left on in which a row has its header.
// An exact header wins. Failing that, one that looks like it will do, if no other field wants that too.
func (s headerSearch) find(row grid.Row, left int) [][]int {
	found := make([][]int, len(s.fields))
	exact := layout.Headers(row, left)
	for i, f := range s.fields {
		found[i] = exact[f.key]
		delete(exact, f.key)
	}
	alike := map[string][]int{}
	cells := row.Cells(nil, 0)
	for _, columns := range exact {
		for _, column := range columns {
			key := layout.LooseKey(layout.Displayed(cells[column]))
			alike[key] = append(alike[key], column)
		}
	}
	for i, f := range s.fields {
		if found[i] == nil {
			found[i] = slices.Sorted(slices.Values(alike[f.looseKey]))
			delete(alike, f.looseKey)
		}
	}
	return found
}

// columnsWithInputs returns the column of each field, and of each input.
func (s headerSearch) columnsWithInputs(corner grid.Address) (fields, inputs []int, err error) {
	count := len(s.fields)
	s.fields = slices.Concat(s.fields, s.spec.inputFields())
	columns, err := s.columns(corner)
	if err != nil {
		return nil, nil, err
	}
	return columns[:count:count], columns[count:], nil
}

// columns returns the column of each field.
func (s headerSearch) columns(corner grid.Address) ([]int, error) {
	row := s.tab.Row(corner.Row)
	inside := s.find(row, corner.Column)
	columns := slices.Repeat([]int{absent}, len(s.fields))
	for i, f := range s.fields {
		found := inside[i]
		if len(found) > 1 {
			at := func(column int) grid.Address { return grid.Address{Row: corner.Row, Column: column} }
			return nil, problem.HeaderTwice(f.Header, at(found[0]), at(found[1]))
		}
		if found != nil {
			columns[i] = found[0]
		}
	}
	return columns, nil
}
