package scan

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"sheetsync/mapping"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/diff"
	"sheetsync/mapping/record"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// ValuesMayDo reports whether plain values can show all that a run has to do. They cannot if it may have to
// change formats. The store is the name of the writeback's table, if there is one.
func ValuesMayDo(spec mapping.Spec, fields []record.Field, own *claim.Claim, store string) bool {
	if own == nil || own.Reformats || !spec.Mode.Updates || !own.HasInputsReady(store, spec.Inputs) {
		return false
	}
	needsFormats := func(f record.Field) bool { return !own.Holds(f.Digest) || f.Has.Units || f.Link != "" }
	return !slices.ContainsFunc(fields, needsFormats) && reflect.DeepEqual(table.Patterns(fields, own), own.Formats)
}

// Values judges a tab that is read as plain values, and says what must be read in full.
type Values struct {
	spec       mapping.Spec
	records    *record.Set
	header     *table.Header // nil until the header is found, and if it lacks a field
	formatters []diff.Formatter

	hasRow     []bool // for each record
	next       int    // the first row that has not been added
	width      int    // of the widest row so far
	have, want []grid.Cell

	rows       []int             // that are in doubt, ascending
	columns    map[int]grid.Area // the part of each column that is in doubt
	mustSettle bool              // even to learn that there is nothing to write
	formulaAt  int               // the leftmost column that has had a formula, which may spill right and down
	isRead     []bool            // for each row, whether it has been read in full; nil if no row has
}

// NewValues starts the scan of one tab.
func NewValues(spec mapping.Spec, records *record.Set) *Values {
	return &Values{
		spec: spec, records: records,
		hasRow: make([]bool, records.Len()), columns: map[int]grid.Area{}, formulaAt: grid.End,
	}
}

// AddRows takes the rows that have been read since it was last called. A row that is in step gets its record's formats.
func (v *Values) AddRows(tab table.Tab) {
	if v.next == 0 {
		v.findHeader(tab)
	}
	for ; v.header != nil && v.next < len(tab.Rows); v.next++ {
		v.addRow(v.next)
	}
	v.next = len(tab.Rows)
}

func (v *Values) findHeader(tab table.Tab) {
	if h, err := table.FindHeader(v.spec, v.records.Fields, tab); err == nil && h.IsComplete() {
		v.header, v.formatters = h, diff.Formatters(h)
		v.mustSettle = len(v.spec.Look.Descriptions) > 0 || len(tab.Claim.Notes) > 0 // for the header's notes
	}
}

func (v *Values) addRow(row int) {
	v.have = v.header.Tab.Row(row).Cells(v.have, v.header.Width())
	v.width = max(v.width, len(v.have))
	if first := slices.IndexFunc(v.have, func(cell grid.Cell) bool { return cell.Formula != "" }); first >= 0 {
		v.formulaAt = min(v.formulaAt, first)
	}
	if row <= v.header.HeaderRow {
		v.mustSettle = v.mustSettle || v.formulaAt != grid.End
		return
	}
	switch match := v.matchOf(row); {
	case match >= 0 && !v.hasRow[match] && v.isInStep(row, int(match)):
		v.hasRow[match] = true
		v.doubtCells(row, true)
	case match == record.Unmatched && v.isLeftAlone(row):
		v.doubtCells(row, false)
	default:
		v.rows = append(v.rows, row)
	}
}

// matchOf takes a positional mode's rows to follow each other. If they do not, they differ, and are read in full.
func (v *Values) matchOf(row int) record.Match {
	switch n := row - v.header.HeaderRow - 1; {
	case !v.spec.Mode.Positional():
		return v.records.Find(v.header.KeyOf(row, v.records.Keys))
	case n < v.records.Len():
		return record.Match(n)
	default:
		return record.Unmatched
	}
}

// isInStep reports whether a row has a record's values. If so, it is taken to have the formats that go with them.
func (v *Values) isInStep(row, n int) bool {
	h := v.header
	v.want = v.records.Row(n).Cells(v.want, len(h.Columns))
	for field, want := range v.want {
		have := &v.have[h.Columns[field]]
		isAlike := have.Holds(want) || have.Formula != "" && have.MayBe(want) && want.Formula == ""
		if !isAlike && field >= h.Parts {
			return false
		}
		if isAlike && !want.IsBlank() {
			have.Format = v.formatters[field].Own(want)
		}
	}
	h.Tab.Rows[row] = v.records.Share(grid.NewRow(v.have...), n)
	return true
}

// isLeftAlone reports whether a row is one that the mode does not touch, and that no format could make a match.
func (v *Values) isLeftAlone(row int) bool {
	h := v.header
	for field, column := range h.Columns {
		cell := v.have[column]
		mayLookAlike := cell.IsBlank() || cell.Kind == grid.Number && h.Fields[field].Has.Text
		if isAmbiguous(cell) || field < h.Parts && mayLookAlike {
			return false
		}
	}
	return !v.spec.Mode.Clears && !v.records.HasMoved(h.KeyOf(row, v.records.Keys)) && h.Tab.Row(row-1).Width() > 0
}

// isAmbiguous reports whether a plain value may be text or not: a formula, or an error.
func isAmbiguous(cell grid.Cell) bool {
	return cell.Formula != "" || len(cell.Text) > 1 && cell.Text[0] == '#' && cell.Text[1] >= 'A' && cell.Text[1] <= 'Z'
}

// doubtCells notes the cells of a row that a repair could not bring back from their values.
func (v *Values) doubtCells(row int, isInStep bool) {
	for column, cell := range v.have {
		mayBeSpilled := column >= v.formulaAt && !cell.IsBlank()
		if !isAmbiguous(cell) && !mayBeSpilled {
			continue
		}
		isOwn := isInStep && v.header.ColumnOwner(column) == table.Sync
		if isOwn && !isAmbiguous(cell) {
			continue
		}
		v.mustSettle = v.mustSettle || isOwn
		area := grid.Address{Row: row, Column: column}.Area()
		v.columns[column] = area.Union(cmp.Or(v.columns[column], area))
	}
}

// AreasToRead returns what to read in full, or nil if values have shown that there is nothing to write.
// It reports false if that is so much that all of the tab had better be read.
func (v *Values) AreasToRead() (areas []grid.Area, isWorthIt bool) {
	if v.header == nil {
		return nil, false
	}
	hasNewRows := v.spec.Mode.Adds && slices.Contains(v.hasRow, false)
	if v.rows == nil && !v.mustSettle && !hasNewRows {
		return nil, true
	}
	content := grid.Size{Rows: len(v.header.Tab.Rows), Columns: v.width}
	firstRows := grid.Span(0, min(v.header.HeaderRow+1+table.SampleSize, content.Rows))
	areas = grid.AreasOf(grid.Distinct(firstRows, v.rows, v.lastRows()))
	areas[len(areas)-1].Bottom = grid.End
	for _, column := range slices.Sorted(maps.Keys(v.columns)) {
		areas = append(areas, v.columns[column])
	}
	cells := 0
	for _, area := range areas {
		cells += area.Within(content).Cells()
	}
	const alwaysWorthIt = 1000
	return areas, 2*cells <= content.Cells() || cells <= alwaysWorthIt
}

// lastRows returns the end of the tab, as far up as the last few rows that are not in doubt anyway.
func (v *Values) lastRows() []int {
	end := len(v.header.Tab.Rows)
	top := end
	for found := 0; top > 0 && found < table.SampleSize; top-- {
		if _, isInDoubt := slices.BinarySearch(v.rows, top-1); !isInDoubt {
			found++
		}
	}
	return grid.Span(top, end)
}

// Settle takes what has been read in full of some areas. It reports false if that is not what the values showed.
func (v *Values) Settle(areas []grid.Area, view grid.View) bool {
	tab := v.header.Tab
	var seen grid.Snapshot
	seen.Merge(view)
	v.isRead = make([]bool, max(len(tab.Rows), len(seen.Rows)))
	for _, area := range areas {
		for row := area.Top; row < min(area.Bottom, len(v.isRead)); row++ {
			v.have = tab.Row(row).Cells(v.have, tab.Size.Columns)
			v.want = seen.Row(row).Cells(v.want, tab.Size.Columns)
			for column := area.Left; column < min(area.Right, tab.Size.Columns); column++ {
				if !v.have[column].MayBe(v.want[column]) {
					return false
				}
			}
			v.isRead[row] = v.isRead[row] || area.Right == grid.End
		}
	}
	tab.Merge(view)
	return true
}

// Supports reports whether enough is known of the tab to send a plan, and to repair it if it goes astray.
// A plan that deletes rows also takes the formats and notes of all the other rows.
func (v *Values) Supports(d *diff.Diff) bool {
	if _, lacksDisplay := Undisplayed(v.spec, v.records, v.header.Tab); lacksDisplay {
		return false
	}
	if v.isRead == nil {
		rest := d.Plan
		rest.Metadata = nil // the claim may follow the values, if it keeps its columns
		return rest.IsEmpty() && slices.Equal(d.Claims.Next.Headers, d.Table.Tab.Claim.Headers)
	}
	return d.Plan.Order == nil && !slices.ContainsFunc(d.Plan.Changes, func(change grid.Change) bool {
		switch change.Op {
		case grid.Insert:
			return false
		case grid.Delete:
			return !v.isRead[change.Row]
		default:
			// A format that lands on another cell could not be taken back, and one that is missing here
			// may be missing elsewhere too.
			return change.Op == grid.Head || !v.isRead[change.Row] || change.Formats != nil
		}
	})
}
