package mapping

import (
	"fmt"
	"slices"

	"sheetsync/internal/phrase"
	"sheetsync/sink/grid"
)

// absent is the column of a field whose header is not in the tab.
const absent = -1

// table is where a sync's fields and records stand in a tab.
type table struct {
	header  int   // the header's row, or the row above the table if it has none
	left    int   // what stands left of this column is not content
	columns []int // of each field
	added   []int // the fields whose headers are yet to be written
	end     int   // the row under the last record
}

// locate finds the table in a tab, and gives new fields their columns.
func (r *Records) locate(tab *grid.Snapshot, claim *grid.Claim) (table, error) {
	t, err := r.findHeader(tab, claim)
	if err != nil {
		return t, err
	}
	if slices.Contains(t.columns, absent) {
		next := tab.Width()
		for i, column := range t.columns {
			if column == absent {
				t.columns[i], t.added, next = next, append(t.added, i), next+1
			}
		}
	}
	if last := slices.Max(t.columns); last >= grid.MaxColumns {
		return t, fmt.Errorf("the tab would need %d columns, and Sheets allows %d; sync fewer fields", last+1, grid.MaxColumns)
	}
	t.end = r.findEnd(tab, t)
	return t, r.honour(claim, tab, t)
}

// CheckHeader fails if the top of a tab shows that a run would.
func (r *Records) CheckHeader(top *grid.Snapshot, claim *grid.Claim) error {
	_, err := r.locate(top, claim)
	return err
}

func (r *Records) findHeader(tab *grid.Snapshot, claim *grid.Claim) (table, error) {
	start := r.spec.Start
	fresh := table{header: start.Row, left: start.Column, columns: grid.Span(start.Column, start.Column+len(r.fields))}
	if r.spec.NoHeader {
		fresh.header--
		return fresh, nil
	}
	choices := r.anchors(claim)
	corners := []grid.Address{start}
	if claim != nil {
		// Since the last run, people may have deleted rows or columns before the start.
		corners = append(corners, grid.Address{})
	}
	for _, corner := range corners {
		for _, anchors := range choices {
			if row, ok := r.headerRow(tab, corner, anchors); ok {
				return r.readHeader(tab, row, corner.Column, claim)
			}
		}
	}
	if !slices.ContainsFunc(tab.Rows[min(start.Row, len(tab.Rows)):], func(row grid.Row) bool { return row.Width() > start.Column }) {
		fresh.added = grid.Span(0, len(r.fields))
		return fresh, nil
	}
	var wanted []string
	for _, i := range choices[0] {
		wanted = append(wanted, r.fields[i].Header)
	}
	return table{}, fmt.Errorf("the tab has content, but none of its top %d rows holds the header %s, so nothing was written; "+
		"if the header was renamed, rename it back or give its new name in fields; if this is not the sync's tab, name another",
		grid.HeaderRows, phrase.Names(wanted))
}

// anchors returns the sets of fields by which the header row can be known, the best first: the
// identifier, or else the first field. A few that the tab has had stand in if that one is new or renamed.
func (r *Records) anchors(claim *grid.Claim) [][]int {
	if r.spec.Mode.HasIdentifier() {
		return [][]int{grid.Span(0, len(r.spec.Identifier))}
	}
	const standIns = 3
	listed := grid.Span(0, len(r.fields))
	slices.SortFunc(listed, func(a, b int) int { return r.fields[a].listed - r.fields[b].listed })
	choices := [][]int{listed[:1]}
	for _, i := range listed[1:] {
		if len(choices) <= standIns && claims(claim, r.fields[i]) {
			choices = append(choices, []int{i})
		}
	}
	return choices
}

// headerRow returns the first row that holds the anchors' headers. A title that
// is only that one word gives way to a later row that holds other fields too.
func (r *Records) headerRow(tab *grid.Snapshot, corner grid.Address, anchors []int) (int, bool) {
	title := absent
	for row := corner.Row; row < r.spec.Start.Row+grid.HeaderRows; row++ {
		headers := headersOf(tab.Row(row), corner.Column)
		if slices.ContainsFunc(anchors, func(i int) bool { return headers[r.fields[i].key] == nil }) {
			continue
		}
		hasOthers := slices.ContainsFunc(r.fields, func(f field) bool { return f.key != r.fields[anchors[0]].key && headers[f.key] != nil })
		switch {
		case hasOthers || title == absent && len(headers) > 1:
			return row, true
		case title == absent:
			title = row
		}
	}
	return title, title != absent
}

// headersOf returns the columns in which each header of a row stands, from left on.
func headersOf(row grid.Row, left int) map[string][]int {
	headers := map[string][]int{}
	for column, cell := range row.Cells(nil, 0) {
		if key := grid.HeaderKey(cell.String()); key != "" && column >= left {
			headers[key] = append(headers[key], column)
		}
	}
	return headers
}

func (r *Records) readHeader(tab *grid.Snapshot, row, left int, claim *grid.Claim) (table, error) {
	t := table{header: row, left: left}
	headers, everywhere := headersOf(tab.Row(row), left), headersOf(tab.Row(row), 0)
	for _, f := range r.fields {
		columns := headers[f.key]
		if columns == nil && claims(claim, f) {
			columns = everywhere[f.key] // people moved it left of the start
		}
		switch len(columns) {
		case 0:
			t.columns = append(t.columns, absent)
		case 1:
			t.columns = append(t.columns, columns[0])
		default:
			return t, fmt.Errorf("the header %q stands twice, in %s and %s, so nothing was written; rename or delete one of the two",
				f.Header, grid.Address{Row: row, Column: columns[0]}, grid.Address{Row: row, Column: columns[1]})
		}
	}
	return t, nil
}

// findEnd returns the row under the last record. What follows is the footer.
func (r *Records) findEnd(tab *grid.Snapshot, t table) int {
	end := max(len(tab.Rows), t.header+1)
	for end > t.header+1 && r.isFooter(tab, t, end-1) {
		end--
	}
	return end
}

func (r *Records) isFooter(tab *grid.Snapshot, t table, row int) bool {
	if r.spec.Mode.HasIdentifier() {
		key := r.tabKey(tab.Row(row), t.columns)
		if _, known := r.index[key]; known || key == "" {
			return !known
		}
	}
	cells, blank := t.synced(tab.Row(row), nil), true
	for i, cell := range cells {
		if cell.Formula != "" && !r.fields[i].hasFormulas {
			return true
		}
		blank = blank && cell.IsBlank()
	}
	// Where another sync owns the column that is summed up, the sum is the only one in its column.
	beside := tab.Row(row).Cells(nil, 0)
	for column := range beside {
		if beside[column].Formula != "" && tab.Row(row-1).At(column).Formula != "" {
			beside[column] = grid.Cell{}
		}
	}
	return blank || isTotal(cells, row) || row-1 > t.header && isTotal(beside, row)
}

// isTotal reports whether one of a row's cells sums up rows above it.
func isTotal(cells []grid.Cell, row int) bool {
	return slices.ContainsFunc(cells, func(cell grid.Cell) bool {
		end, ok := grid.RangeEnd(cell.Formula)
		return ok && end < row
	})
}

// synced returns a row's cells in the order of the fields.
func (t table) synced(row grid.Row, buffer []grid.Cell) []grid.Cell {
	all := row.Cells(buffer, slices.Max(t.columns)+1)
	cells := make([]grid.Cell, len(t.columns))
	for i, column := range t.columns {
		cells[i] = all[column]
	}
	return cells
}

// keys returns the columns that tell the table's rows apart.
func (r *Records) keys(t table) []int {
	columns := t.columns
	if r.spec.Mode.HasIdentifier() {
		columns = columns[:len(r.spec.Identifier)]
	}
	return slices.Sorted(slices.Values(columns))
}

// Keys returns the columns that tell a tab's rows apart, or none if the tab has no usable header.
func (r *Records) Keys(tab *grid.Snapshot, claim *grid.Claim) []int {
	t, err := r.findHeader(tab, claim)
	if err != nil || !r.spec.Mode.HasIdentifier() {
		return nil
	}
	return r.keys(t)
}
