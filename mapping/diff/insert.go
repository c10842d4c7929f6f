package diff

import (
	"slices"

	"sheetsync/sink/grid"
)

// insert plans new rows for some records.
func insert(d *Diff, records []int, placeOf func(record int) int) {
	if len(records) == 0 {
		return
	}
	t := d.Table
	if placeOf == nil {
		placeOf = func(int) int { return t.Next }
	}
	byPlace := func(a, b int) int { return placeOf(a) - placeOf(b) }
	if !slices.IsSortedFunc(records, byPlace) {
		slices.SortStableFunc(records, byPlace)
	}
	formatters, shared := Formatters(t.Header), sharedFormats(d)
	formatOf := func(field int, cell grid.Cell) grid.Format { return formatters[field].forNew(shared[field], cell) }
	values, formats := slices.Sorted(slices.Values(t.Columns)), columnsToFormat(d, records, formatOf)
	if slices.ContainsFunc(records, func(n int) bool { return placeOf(n) != t.Next }) {
		formats = values // whatever their neighbours have
	}

	var wanted []grid.Cell
	cells := make([]grid.Cell, t.Width())
	for i, n := range records {
		wanted = t.Records.Row(n).Cells(wanted, len(t.Columns))
		for field, want := range wanted {
			// A blank cell carries on the format above it, so that a column's formats stay one range.
			if column := t.Columns[field]; want.IsBlank() && i > 0 {
				cells[column] = grid.Cell{Format: cells[column].Format}
			} else {
				want.Format = formatOf(field, want)
				cells[column] = want
			}
		}
		row := t.Records.Share(grid.NewRow(cells...), n)
		at := placeOf(n) + i
		d.Add(grid.Change{Op: grid.Insert, Row: at, Record: n, New: row, Values: values, Formats: formats})
	}
}

// sharedFormats returns, for each field, the format that most of the numbers in the last records have.
// Of formats that are as common, the lowest in the tab wins. Without any number, the neighbour's format does.
func sharedFormats(d *Diff) []grid.Format {
	t := d.Table
	shared, counts := make([]grid.Format, len(t.Columns)), make([]map[grid.Format]int, len(t.Columns))
	for field, cell := range d.Updated(t.NeighbourAt(t.Next)).Pick(t.Columns) {
		shared[field], counts[field] = cell.Format, map[grid.Format]int{}
	}
	for _, row := range slices.Backward(t.LastRecords()) {
		for field, cell := range d.Updated(row).Pick(t.Columns) {
			if !cell.IsNumeric() {
				continue
			}
			if counts[field][cell.Format]++; counts[field][cell.Format] >= counts[field][shared[field]] {
				shared[field] = cell.Format
			}
		}
	}
	return shared
}

// columnsToFormat returns the columns in which any new cell has a format, or would inherit one.
// There every new cell gets its format set: by the time that its row lands, that may have another neighbour.
func columnsToFormat(d *Diff, records []int, formatOf func(field int, cell grid.Cell) grid.Format) (columns []int) {
	t := d.Table
	isNeeded := make([]bool, len(t.Columns))
	var wanted []grid.Cell
	for _, n := range records {
		wanted = t.Records.Row(n).Cells(wanted, len(t.Columns))
		for field, want := range wanted {
			isNeeded[field] = isNeeded[field] || formatOf(field, want) != grid.Format{}
		}
	}
	for field, inherited := range d.Updated(t.NeighbourAt(t.Next)).Pick(t.Columns) {
		if isNeeded[field] || inherited.Format != (grid.Format{}) {
			columns = append(columns, t.Columns[field])
		}
	}
	slices.Sort(columns)
	return columns
}
