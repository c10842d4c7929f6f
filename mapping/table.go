package mapping

import (
	"cmp"
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// Tab is a tab as a run has read it.
type Tab struct {
	*grid.Snapshot
	Claim  *grid.Claim  // the sync's own, or nil
	Others []grid.Claim // those of other syncs
	// MayBeSkimmed says that the tab is so large that later runs may read only its values.
	MayBeSkimmed bool
	IsNew        bool       // the run is about to make it, so nothing refers to it
	Opened       []grid.Gap // what the run's last plan has inserted for new fields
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
	claim   *grid.Claim
	added   []int      // the fields whose headers are yet to be written
	former  []int      // the columns that the sync once wrote
	gaps    []grid.Gap // that new fields need before they can take their places

	inputs        []int // the column of each, or absent
	addedInputs   []int // those whose headers are yet to be written
	knownKeyTypes []string

	aliases map[string]string // for keys of the tab that only look like the query's
	matches []int32           // for each row, the query's record, or rejected, or unmatched
	layout  *layout.Table
	odd     []string // what oddRows has found
}

// unmatched stands for a row whose identifier the query does not return.
const unmatched = -2

// locate finds the table in a tab, and gives new fields their columns.
func locate(records *Records, tab Tab) (*table, error) {
	t, err := findHeader(records, tab)
	if err != nil {
		return nil, err
	}
	t.placeNewFields(tab.Opened)
	if t.width() > grid.MaxColumns {
		return nil, problem.TooWide(t.width())
	}
	t.findFormer(tab.Others)
	t.matchRows()
	t.matchLookAlikes()
	t.readLayout()
	return t, cmp.Or(t.checkOwnership(tab.Others), t.checkInputs(tab.Others))
}

// isNew reports whether the tab has none of the table yet.
func (t *table) isNew() bool { return len(t.added) == len(t.Columns) }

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

// nativeTable returns the Table whose header is the sync's, or else the zero one.
func (t *table) nativeTable() grid.NativeTable {
	for _, native := range t.tab.Tables {
		holds := func(column int) bool { return column >= native.Left && column < native.Right }
		if native.Top == t.Header && slices.ContainsFunc(t.existingColumns(), holds) {
			return native
		}
	}
	return grid.NativeTable{}
}

func (t *table) matchRows() {
	t.matches = slices.Repeat([]int32{unmatched}, len(t.tab.Rows))
	for row := t.Header + 1; row < len(t.tab.Rows) && t.records.spec.Mode.Keyed; row++ {
		if record, isKnown := t.records.index[t.key(row)]; isKnown {
			t.matches[row] = record
		}
	}
}

// key returns the key of one of the tab's rows.
func (t *table) key(row int) string { return t.keyIn(t.identified(row), t.Columns) }

// identified returns a row with its identifier. One that is merged down is each of its rows'.
func (t *table) identified(row int) grid.Row {
	cells := t.tab.Row(row)
	for _, column := range t.Columns[:t.parts()] {
		if merge, isMerged := t.tab.MergeAt(grid.Address{Row: row, Column: column}); isMerged && merge.Left == column {
			cells = cells.With(column, t.tab.Row(merge.Top).At(column))
		}
	}
	return cells
}

// keyIn returns the key of a row whose identifier stands in the first of the columns.
func (t *table) keyIn(row grid.Row, columns []int) string {
	key := t.records.identifier.ofRow(row, columns)
	return cmp.Or(t.aliases[key], key)
}

// parts is how many of the columns are the identifier's.
func (t *table) parts() int { return len(t.records.identifier.parts) }

// width is how many columns a row must have to hold every synced one, and every input.
func (t *table) width() int {
	width := max(slices.Max(t.Columns)+1, grid.Reach(t.former))
	for _, column := range t.inputs {
		width = max(width, column+1)
	}
	return width
}

// existingColumns returns the columns of the fields that have a header.
func (t *table) existingColumns() (columns []int) {
	for i, column := range t.Columns {
		if column != absent && !slices.Contains(t.added, i) {
			columns = append(columns, column)
		}
	}
	return columns
}

// isSynced reports whether the sync writes a column, or once did.
func (t *table) isSynced(column int) bool {
	return slices.Contains(t.Columns, column) || slices.Contains(t.former, column)
}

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
		columns = columns[:t.parts()]
	}
	return slices.Sorted(slices.Values(columns))
}

// mayDelete reports whether a row that has left the query can go, with nothing of people's in it.
func (t *table) mayDelete(row int) bool { return t.records.spec.Mode.Deletes && !t.isTypedIn(row) }

// isTypedIn reports whether a row has a note, or a value in one of people's columns that is stored nowhere else.
func (t *table) isTypedIn(row int) bool {
	_, isTyped := t.typedBeside(row, 0)
	return isTyped || slices.ContainsFunc(t.tab.Row(row).Cells(nil, 0), func(cell grid.Cell) bool { return cell.Noted })
}

// typedBeside returns the first of people's columns, from left on, in which someone typed.
func (t *table) typedBeside(row, left int) (int, bool) {
	var buffer [32]grid.Cell
	cells := t.unstored(row, t.tab.Row(row).Cells(buffer[:], t.width()))
	for _, columns := range [][]int{t.Columns, t.former} {
		for _, column := range columns {
			cells[column] = grid.Cell{}
		}
	}
	beside := slices.IndexFunc(cells[min(left, len(cells)):], grid.Cell.IsTyped)
	return left + beside, beside >= 0
}
