package mapping

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// Tab is a tab as a run has read it.
type Tab struct {
	*grid.Snapshot
	Claim *grid.Claim // the sync's own, or nil
}

// Place is where a sync's table stands in a tab.
type Place struct {
	Header  int   // the header's row, or the row above the table if it has none
	Left    int   // what stands left of this column is not content
	Columns []int // of each field, the identifier's first
}

// table is a sync's fields and records, as they stand in a tab.
type table struct {
	Place
	records *Records
	tab     *grid.Snapshot
	added   []int // the fields whose headers are yet to be written
	end     int   // the row under the last record
}

// locate finds the table in a tab, and gives new fields their columns.
func locate(records *Records, tab Tab) (*table, error) {
	t, err := findHeader(records, tab)
	if err != nil {
		return nil, err
	}
	t.placeNewFields()
	if last := slices.Max(t.Columns); last >= grid.MaxColumns {
		return nil, problem.TooWide(last + 1)
	}
	t.findEnd()
	return t, t.checkOwnership(tab.Claim)
}

// CheckHeader fails if the top of a tab shows that a run would.
func CheckHeader(records *Records, top Tab) error {
	_, err := locate(records, top)
	return err
}

// KeyColumns returns the columns of a tab's identifier, or none if it has no usable header.
func KeyColumns(records *Records, tab Tab) []int {
	t, err := findHeader(records, tab)
	if err != nil || !records.spec.Mode.Keyed {
		return nil
	}
	return t.keyColumns()
}

// placeNewFields puts the fields that have no header right of everything in the tab.
func (t *table) placeNewFields() {
	if !slices.Contains(t.Columns, absent) {
		return
	}
	width := t.tab.Width()
	for i, column := range t.Columns {
		if column == absent {
			t.Columns[i] = width + len(t.added)
			t.added = append(t.added, i)
		}
	}
}

// findEnd finds the row under the last record. What follows is the footer.
func (t *table) findEnd() {
	t.end = max(len(t.tab.Rows), t.Header+1)
	for t.end > t.Header+1 && t.isFooter(t.end-1) {
		t.end--
	}
}

func (t *table) isFooter(row int) bool {
	if t.records.spec.Mode.Keyed {
		key := t.key(row)
		if _, known := t.records.index[key]; known || key == "" {
			return !known
		}
	}
	cells := t.synced(t.tab.Row(row))
	isBlank := true
	for i, cell := range cells {
		if cell.Formula != "" && !t.records.fields[i].hasFormulas {
			return true
		}
		isBlank = isBlank && cell.IsBlank()
	}
	// Where another sync owns the column that is summed up, the sum is the only one in its column.
	beside := t.tab.Row(row).Cells(nil, 0)
	for column := range beside {
		if beside[column].Formula != "" && t.tab.Row(row-1).At(column).Formula != "" {
			beside[column] = grid.Cell{}
		}
	}
	return isBlank || layout.IsTotal(cells, row) || row-1 > t.Header && layout.IsTotal(beside, row)
}

// key returns the key of one of the tab's rows.
func (t *table) key(row int) string { return t.records.identifier.ofRow(t.tab.Row(row), t.Columns) }

// width is how many columns a row must have to hold every field.
func (t *table) width() int { return slices.Max(t.Columns) + 1 }

// synced returns a row's cells in the order of the fields.
func (t *table) synced(row grid.Row) []grid.Cell {
	all := row.Cells(nil, t.width())
	cells := make([]grid.Cell, len(t.Columns))
	for i, column := range t.Columns {
		cells[i] = all[column]
	}
	return cells
}

// keyColumns returns the columns that tell the table's rows apart, ascending.
func (t *table) keyColumns() []int {
	columns := t.Columns
	if t.records.spec.Mode.Keyed {
		columns = columns[:len(t.records.identifier.parts)]
	}
	return slices.Sorted(slices.Values(columns))
}

func (t *table) isTotal(row int) bool { return layout.IsTotal(t.synced(t.tab.Row(row)), row) }

// mayDelete reports whether a row that has left the query can go, with nothing of people's in it.
func (t *table) mayDelete(row int) bool {
	if !t.records.spec.Mode.Deletes {
		return false
	}
	_, isTyped := t.typedBeside(row, 0)
	isNoted := slices.ContainsFunc(t.tab.Row(row).Cells(nil, 0), func(cell grid.Cell) bool { return cell.Noted })
	return !isTyped && !isNoted && !t.isTotal(row)
}

// typedBeside returns the first of people's columns, from left on, in which someone typed.
func (t *table) typedBeside(row, left int) (int, bool) {
	var buffer [32]grid.Cell
	cells := t.tab.Row(row).Cells(buffer[:], t.width())
	for _, column := range t.Columns {
		cells[column] = grid.Cell{}
	}
	beside := slices.IndexFunc(cells[min(left, len(cells)):], grid.Cell.IsTyped)
	return left + beside, beside >= 0
}
