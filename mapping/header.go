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
	t := &table{records: records, tab: tab.Snapshot}
	t.Place = Place{start.Row, start.Column, grid.Span(start.Column, start.Column+len(records.fields))}
	if records.spec.NoHeader {
		t.Header--
		return t, nil
	}
	corner, found := search.corner()
	switch {
	case found:
		columns, err := search.columns(corner)
		t.Place = Place{corner.Row, corner.Column, columns}
		return t, err
	case search.isBlank():
		t.added = grid.Span(0, len(records.fields))
		return t, nil
	}
	var wanted []string
	for _, i := range search.anchors()[0] {
		wanted = append(wanted, records.fields[i].Header)
	}
	return nil, problem.NoHeader(wanted, layout.HeaderRows)
}

// corner returns the header's row, and the column from which on the tab counts.
func (s headerSearch) corner() (grid.Address, bool) {
	starts := []grid.Address{s.spec.Start}
	if s.tab.Claim != nil {
		// Since the last run, people may have deleted rows or columns before the start.
		starts = append(starts, grid.Address{})
	}
	for _, start := range starts {
		for _, anchors := range s.anchors() {
			if row, found := s.row(start, anchors); found {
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
	slices.SortFunc(listed, func(a, b int) int { return s.fields[a].listed - s.fields[b].listed })
	choices := [][]int{listed[:1]}
	for _, i := range listed[1:] {
		if len(choices) <= standIns && claims(s.tab.Claim, s.fields[i]) {
			choices = append(choices, []int{i})
		}
	}
	return choices
}

// row returns the first row that holds the anchors' headers. A title that
// is only that one word gives way to a later row that holds other fields too.
func (s headerSearch) row(start grid.Address, anchors []int) (int, bool) {
	title := absent
	for row := start.Row; row < s.spec.Start.Row+layout.HeaderRows; row++ {
		headers := layout.Headers(s.tab.Row(row), start.Column)
		if slices.ContainsFunc(anchors, func(i int) bool { return headers[s.fields[i].key] == nil }) {
			continue
		}
		isOther := func(f field) bool { return f.key != s.fields[anchors[0]].key && headers[f.key] != nil }
		switch {
		case slices.ContainsFunc(s.fields, isOther), title == absent && len(headers) > 1:
			return row, true
		case title == absent:
			title = row
		}
	}
	return title, title != absent
}

// columns returns the column of each field.
func (s headerSearch) columns(corner grid.Address) ([]int, error) {
	headers := layout.Headers(s.tab.Row(corner.Row), corner.Column)
	everywhere := layout.Headers(s.tab.Row(corner.Row), 0)
	columns := slices.Repeat([]int{absent}, len(s.fields))
	for i, f := range s.fields {
		found := headers[f.key]
		if found == nil && claims(s.tab.Claim, f) {
			found = everywhere[f.key] // people moved it left of the start
		}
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
