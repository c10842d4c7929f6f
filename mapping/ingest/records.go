package ingest

import (
	"cmp"
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// LeftOut is some rows under the header, one after the other, that are not loaded for one reason.
type LeftOut struct {
	Rows   grid.Area
	Reason string
	Label  string // the first thing that they hold
}

// crop returns a tab without what lies outside an area. Every cell keeps its address, and
// merges can be filled in without changing the original.
func crop(tab *grid.Snapshot, area grid.Area) *grid.Snapshot {
	if area == (grid.Area{}) && len(tab.Merges) == 0 {
		return tab
	}
	cropped := tab.Clone()
	area = cmp.Or(area, grid.WholeRows(0, grid.End))
	cropped.Rows = cropped.Rows[:min(len(cropped.Rows), area.Bottom)]
	clear(cropped.Rows[:min(len(cropped.Rows), area.Top)])
	var cells []grid.Cell
	for i, row := range cropped.Rows {
		if cells = row.Cells(cells, area.Left); area.Left > 0 || len(cells) > area.Right {
			clear(cells[:area.Left])
			cropped.Rows[i] = grid.NewRow(cells[:min(len(cells), area.Right)]...)
		}
	}
	return cropped
}

// fillMerges gives each row of a merge its label. An amount stays in the first, so that sums hold.
func (t *Table) fillMerges(columns []column) {
	var merges []grid.Area
	isMerged := map[int]bool{}
	for row := t.Header.Bottom; row < len(t.tab.Rows); row++ {
		for _, merge := range t.tab.Merges[row] {
			if merge.Top == row && merge.Bottom > row+1 {
				merges = append(merges, merge)
				isMerged[merge.Left] = true
			}
		}
	}
	unmerged := slices.IndexFunc(columns, func(c column) bool { return !isMerged[c.at.Column] })
	var amounts problem.Sample
	for _, merge := range merges {
		cell := t.tab.Row(merge.Top).At(merge.Left)
		isLeftmost := unmerged >= 0 && merge.Left < columns[unmerged].at.Column
		if cell.Kind == grid.Number && !cell.Format.IsTemporal() && !isLeftmost || isElapsed(cell) {
			amounts.Add(problem.Cells(merge))
			continue
		}
		cell.Formula = ""
		for row := merge.Top + 1; row < min(merge.Bottom, len(t.tab.Rows)); row++ {
			if t.tab.Rows[row].Width() > 0 {
				t.tab.Rows[row] = t.tab.Rows[row].With(merge.Left, cell)
			}
		}
	}
	t.Problems.AddFor(amounts, problem.AmountsMerged)
}

var reasons = map[layout.Role]string{
	layout.Header:  "a repeated header",
	layout.Units:   "units",
	layout.Heading: "a heading or a remark",
	layout.Total:   "a total",
	layout.Filler:  "only formulas that were dragged down",
	layout.Below:   "a note under the table",
	layout.Blank:   "a note beside the table",
}

// findRecords returns the rows that are records or may be, and names the others.
func (t *Table) findRecords(columns []column) (records []int) {
	if t.spec.KeepsAll {
		return t.filledRows()
	}
	native := t.nativeTable()
	table := layout.Read(t.tab, layout.Evidence{
		Header:      t.Header.Bottom - 1,
		NoHeader:    t.spec.NoHeader,
		Columns:     tableColumns(columns),
		IsInclusive: true,
		End:         native.BodyEnd(),
		HasFooter:   native.HasFooter,
	})
	var doubtful problem.Sample
	for row := t.Header.Bottom; row < len(t.tab.Rows); row++ {
		switch label := table.Label(row); {
		case label.InDoubt:
			doubtful.Add(problem.Row(row).Because(problem.Quote(t.labelOf(row))))
			records = append(records, row)
		case label.Role == layout.Record:
			records = append(records, row)
		case row >= table.Second:
			t.leaveOut(row, "a second table")
		default:
			t.leaveOut(row, reasons[label.Role])
		}
	}
	t.Problems.AddFor(doubtful, problem.RowsLoadedInDoubt)
	t.nameLeftOut()
	return records
}

func (t *Table) nativeTable() grid.NativeTable {
	startsAtHeader := func(table grid.NativeTable) bool {
		return table.Top == t.Header.Top && !t.tab.Row(table.Top).At(table.Left).IsBlank()
	}
	if i := slices.IndexFunc(t.tab.Tables, startsAtHeader); i >= 0 {
		return t.tab.Tables[i]
	}
	return grid.NativeTable{}
}

// tableColumns leaves out the columns without a header that a blank one parts from the table.
func tableColumns(columns []column) (table []int) {
	hasHeader := func(c column) bool { return c.header != "" }
	for start, end := 0, 0; start < len(columns); start = end {
		for end++; end < len(columns) && columns[end].at.Column == columns[end-1].at.Column+1; {
			end++
		}
		if slices.ContainsFunc(columns[start:end], hasHeader) || !slices.ContainsFunc(columns, hasHeader) {
			table = append(table, grid.Span(columns[start].at.Column, columns[end-1].at.Column+1)...)
		}
	}
	return table
}

// filledRows returns all the rows under the header, apart from the unticked boxes that people lay out under a table.
func (t *Table) filledRows() []int {
	end := len(t.tab.Rows)
	for end > t.Header.Bottom && !showsEntry(t.tab.Row(end-1)) {
		end--
	}
	return grid.Span(t.Header.Bottom, end)
}

func showsEntry(row grid.Row) bool {
	return slices.ContainsFunc(row.Cells(nil, 0), layout.IsEntry)
}

func (t *Table) leaveOut(row int, reason string) {
	if !showsEntry(t.tab.Row(row)) {
		return
	}
	t.Skipped++
	if last := len(t.LeftOut) - 1; last >= 0 && t.LeftOut[last].Rows.Bottom == row && t.LeftOut[last].Reason == reason {
		t.LeftOut[last].Rows.Bottom++
		return
	}
	t.LeftOut = append(t.LeftOut, LeftOut{grid.WholeRows(row, row+1), reason, t.labelOf(row)})
}

func (t *Table) nameLeftOut() {
	var rows problem.Sample
	for _, left := range t.LeftOut {
		rows.Add(problem.LeftOut(left.Rows, left.Reason, left.Label))
	}
	t.Problems.AddFor(rows, problem.RowsLeftOut)
}

// labelOf returns only the first thing that a row holds, since the rest may be in a column that is excluded.
func (t *Table) labelOf(row int) string {
	for _, cell := range t.tab.Row(row).Cells(nil, 0) {
		if !layout.IsEmpty(cell) {
			return layout.Displayed(cell)
		}
	}
	return ""
}
