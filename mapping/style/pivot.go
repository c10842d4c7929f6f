package style

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// pivotBands returns the runs of rows in which a pivot's new columns are to look like its others: the header,
// each section and each total.
func pivotBands(t *table.Table) (bands []grid.Area) {
	if !table.GainsPivotColumns(t.Header) || t.NativeTable().ID != "" {
		return nil
	}
	for row := t.HeaderRow; row < min(t.Layout.Second, len(t.Tab.Rows)); row++ {
		if row == t.HeaderRow || t.Layout.Label(row).Role == layout.Total {
			bands = append(bands, grid.WholeRows(row, row+1))
		}
	}
	isEmpty := func(section grid.Area) bool { return section.Top == section.Bottom }
	return append(bands, slices.DeleteFunc(t.Layout.Sections(), isEmpty)...)
}

// sampleOf returns the first rows of a band.
func sampleOf(band grid.Area) []int {
	return grid.Span(band.Top, min(band.Bottom, band.Top+table.SampleSize))
}

// ShareAcross gives a pivot's new columns the styles and number formats that its other columns share.
func ShareAcross(d *diff.Diff, extras map[grid.Address]grid.Extra) {
	t := d.Table
	old, gained := table.PivotColumns(t.Header)
	for _, band := range pivotBands(t) {
		shared := sharedLook(t, extras, sampleOf(band), old)
		for _, column := range gained {
			paint := shared
			paint.Area = grid.Area{Top: band.Top, Bottom: band.Bottom, Left: column, Right: column + 1}
			if band.Top == t.HeaderRow {
				paint.Format = d.Updated(t.HeaderRow).At(column).Format
			}
			differs := func(row int) bool {
				at := grid.Address{Row: row, Column: column}
				return extras[at].Style != paint.Style || d.Updated(row).At(column).Format != paint.Format
			}
			if slices.ContainsFunc(sampleOf(band), differs) && !t.Tab.HasProtected(paint.Area) {
				d.Plan.Paints = append(d.Plan.Paints, paint)
			}
		}
	}
}

// sharedLook returns the style that some cells share, and the format of two in three of their numbers.
func sharedLook(t *table.Table, extras map[grid.Address]grid.Extra, rows, columns []int) (look grid.Paint) {
	var styles []grid.Style
	var formats []grid.Format
	for _, row := range rows {
		for i, cell := range t.Tab.Row(row).Pick(columns) {
			styles = append(styles, extras[grid.Address{Row: row, Column: columns[i]}].Style)
			if cell.IsNumeric() {
				formats = append(formats, cell.Format)
			}
		}
	}
	for format, count := range grid.CountEach(formats) {
		if isShared(count, len(formats)) {
			look.Format = format
		}
	}
	look.Style = sharedStyle(styles)
	return look
}
