package table

import (
	"errors"
	"slices"

	"sheetsync/mapping"
	"sheetsync/mapping/fold"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// TopRows is how many rows of a tab must be read to find a sync's header.
func TopRows(spec mapping.Spec) int { return spec.Start.Row + layout.HeaderRows }

// FindHeader finds a sync's header in a tab. In a blank tab, the header is at the start, and yet to be written.
func FindHeader(spec mapping.Spec, fields []record.Field, tab Tab) (*Header, error) {
	h := &Header{Spec: spec, Fields: fields, Parts: record.Parts(fields), Tab: tab}
	h.Place = Place{spec.Start.Row, spec.Start.Column, grid.Span(spec.Start.Column, spec.Start.Column+len(fields))}
	h.Inputs = slices.Repeat([]int{Absent}, len(spec.Inputs))
	if spec.NoHeader {
		h.HeaderRow--
		return h, nil
	}
	row, isFound := findHeaderRow(h, TopRows(spec))
	if !isFound && isBlankFrom(tab.Snapshot, spec.Start) {
		h.Added = grid.Span(0, len(fields))
		return h, nil
	}
	if !isFound {
		return nil, noHeader(h)
	}
	h.HeaderRow = row
	if err := findColumns(h); err != nil {
		return nil, err
	}
	return h, nil
}

// Locate is FindHeader for a tab that has been read whole. It also fails if someone has sorted the header
// in among the records, which can take it anywhere.
func Locate(spec mapping.Spec, records *record.Set, tab Tab) (*Header, error) {
	h, err := FindHeader(spec, records.Fields, tab)
	found := h
	if errors.Is(err, problem.NoHeader(nil, 0, nil)) {
		found = findFurtherDown(spec, records.Fields, tab)
	}
	if found != nil && !spec.NoHeader && !found.IsNew() {
		if top, isSortedIn := recordsAbove(found, records); isSortedIn {
			return nil, problem.HeaderSortedIn(found.HeaderRow, top)
		}
	}
	return h, err
}

// findFurtherDown returns a header that stands anywhere in the tab, or nil.
func findFurtherDown(spec mapping.Spec, fields []record.Field, tab Tab) *Header {
	h := &Header{Spec: spec, Fields: fields, Parts: record.Parts(fields), Tab: tab}
	row, isFound := findHeaderRow(h, len(tab.Rows))
	if h.HeaderRow, h.Left = row, spec.Start.Column; !isFound || findColumns(h) != nil {
		return nil
	}
	return h
}

func isBlankFrom(tab *grid.Snapshot, start grid.Address) bool {
	rows := tab.Rows[min(start.Row, len(tab.Rows)):]
	return !slices.ContainsFunc(rows, func(row grid.Row) bool { return row.Width() > start.Column })
}

// AnchorFields returns the fields by which a header is best known: the identifier, or else the first field.
func (h *Header) AnchorFields() []int { return anchorChoices(h)[0] }

// anchorChoices returns the sets of fields by which the header's row can be known, the best first.
// Without an identifier, a few fields that the tab has had stand in for a first field that is new or renamed.
func anchorChoices(h *Header) [][]int {
	if h.Spec.Mode.Keyed {
		return [][]int{grid.Span(0, h.Parts)}
	}
	const standIns = 3
	listed := grid.Span(0, len(h.Fields))
	slices.SortFunc(listed, func(a, b int) int { return h.Fields[a].Rank - h.Fields[b].Rank })
	choices := [][]int{listed[:1]}
	for _, field := range listed[1:] {
		if len(choices) <= standIns && h.Tab.Claim.Holds(h.Fields[field].Digest) {
			choices = append(choices, []int{field})
		}
	}
	return choices
}

// findHeaderRow looks for the header above a row.
func findHeaderRow(h *Header, bottom int) (row int, isFound bool) {
	tops := []int{h.Spec.Start.Row}
	if h.Tab.Claim != nil {
		tops = append(tops, 0) // since the last run, people may have deleted rows above the start
	}
	for _, top := range tops {
		for _, anchors := range anchorChoices(h) {
			if row, isFound := firstRowWith(h, anchors, top, bottom); isFound {
				return row, true
			}
		}
	}
	return 0, false
}

// firstRowWith returns the first row that holds the headers of some fields. A title that
// is only that one word gives way to a later row that holds other fields too.
func firstRowWith(h *Header, anchors []int, top, bottom int) (_ int, isFound bool) {
	title, left := Absent, h.Spec.Start.Column
	for row := top; row < min(bottom, len(h.Tab.Rows)); row++ {
		found := matchHeaders(h.Fields, h.Tab.Row(row), left)
		if slices.ContainsFunc(anchors, func(field int) bool { return found[field] == nil }) {
			continue
		}
		switch {
		case countFound(found) > 1, title == Absent && len(layout.Headers(h.Tab.Row(row), left)) > 1:
			return row, true
		case title == Absent:
			title = row
		}
	}
	return title, title != Absent
}

func countFound(found [][]int) int {
	return len(slices.DeleteFunc(found, func(columns []int) bool { return columns == nil }))
}

// matchHeaders returns, for each field, the columns from left on in which a row has its header.
// An exact header wins, and then a pivot's month as a date.
// Failing that, a header that looks like it will do, if no other field wants that too.
func matchHeaders(fields []record.Field, row grid.Row, left int) [][]int {
	found := make([][]int, len(fields))
	exact := layout.Headers(row, left)
	for i, f := range fields {
		found[i] = exact[f.Folded]
		delete(exact, f.Folded)
	}
	for i, f := range fields {
		if folded := fold.Header(f.Value.String()); found[i] == nil {
			found[i] = exact[folded]
			delete(exact, folded)
		}
	}
	alike := map[string][]int{}
	cells := row.Cells(nil, 0)
	for _, columns := range exact {
		for _, column := range columns {
			loose := fold.Loose(layout.Displayed(cells[column]))
			alike[loose] = append(alike[loose], column)
		}
	}
	for i, f := range fields {
		if found[i] == nil {
			found[i] = slices.Sorted(slices.Values(alike[f.Loose]))
			delete(alike, f.Loose)
		}
	}
	return found
}

// findColumns gives a header whose row is known the columns of its fields, its inputs and its former fields.
func findColumns(h *Header) error {
	wanted := slices.Clone(h.Fields)
	for _, input := range h.Spec.Inputs {
		wanted = append(wanted, record.Headed(input.Header))
	}
	columns := slices.Repeat([]int{Absent}, len(wanted))
	h.Columns, h.Inputs = columns[:len(h.Fields):len(h.Fields)], columns[len(h.Fields):]
	at := func(column int) grid.Address { return grid.Address{Row: h.HeaderRow, Column: column} }
	for i, found := range matchHeaders(wanted, h.Tab.Row(h.HeaderRow), h.Left) {
		if len(found) > 1 {
			return problem.HeaderTwice(wanted[i].Header, at(found[0]), at(found[1]))
		}
		if found != nil {
			columns[i] = found[0]
		}
	}
	h.Former = formerColumns(h)
	return nil
}

// noHeader is the problem of a tab without the header, with the headers that it has in its place.
func noHeader(h *Header) error {
	var wanted, headers []string
	for _, field := range h.AnchorFields() {
		wanted = append(wanted, h.Fields[field].Header)
	}
	// The row with the most headers of other fields is the best guess, and else the widest.
	best := -1
	for row := h.Spec.Start.Row; row < min(TopRows(h.Spec), len(h.Tab.Rows)); row++ {
		texts := h.Tab.Row(row).Texts()
		if score := countFound(matchHeaders(h.Fields, h.Tab.Row(row), 0))*grid.MaxColumns + len(texts); score > best {
			headers, best = texts, score
		}
	}
	isOfField := func(header string) bool {
		return slices.ContainsFunc(h.Fields, func(f record.Field) bool { return f.Loose == fold.Loose(header) })
	}
	return problem.NoHeader(wanted, layout.HeaderRows, slices.DeleteFunc(headers, isOfField))
}
