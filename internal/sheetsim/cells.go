package sheetsim

import (
	"cmp"
	"slices"
	"unicode/utf16"
)

const longestText = 50_000

var errProtected = invalid(
	"You are trying to edit a protected cell or object. Please contact the spreadsheet owner to remove protection " +
		"if you need to edit.",
)

func (t *Tab) checkUnprotected(a area) error {
	if slices.ContainsFunc(t.Protected, func(p Protection) bool {
		return !p.WarningOnly && a.top < cmp.Or(p.Bottom, t.Rows) && a.bottom > p.Top &&
			a.left < cmp.Or(p.Right, t.Columns) &&
			a.right > p.Left
	}) {
		return errProtected
	}
	return nil
}

// extent returns how many rows or columns the tab has.
func (t *Tab) extent(dimension string) (*int, error) {
	switch dimension {
	case "ROWS":
		return &t.Rows, nil
	case "COLUMNS":
		return &t.Columns, nil
	default:
		return nil, invalid("No dimension specified")
	}
}

// insert gives new rows the formats of their neighbour.
func (b *batch) insert(t *Tab, r dimensionRange, inheritFromBefore bool) error {
	extent, err := t.extent(r.Dimension)
	switch {
	case err != nil:
		return err
	case r.Start < 0 || r.End <= r.Start:
		return invalid("endIndex must be greater than startIndex")
	case inheritFromBefore && r.Start == 0:
		return invalid("Cannot inherit properties from before if inserting at the start.")
	case r.Start > *extent || r.Start == *extent && !inheritFromBefore:
		return invalid("range.startIndex must be less than the grid size (%d) if inheritFromBefore is false.", *extent)
	}
	b.followElsewhere(t, r.Dimension, inserting(r.Start, r.End-r.Start))
	if r.Dimension == "COLUMNS" {
		t.InsertColumns(r.Start, r.End-r.Start)
		return nil
	}
	t.InsertRows(r.Start, r.End-r.Start)
	neighbour := r.End
	if inheritFromBefore {
		neighbour = r.Start - 1
	}
	var formats []Cell
	for _, cell := range pad(slices.Clip(t.cells), neighbour+1)[neighbour] {
		formats = append(formats, b.server.unticked(Cell{
			Format: cell.Format, Bold: cell.Bold, Highlight: cell.Highlight, Link: cell.Link,
			Validation: cell.Validation,
		}))
	}
	isHidden := b.server.HidesNewRows && slices.Contains(t.HiddenRows, neighbour)
	if b.server.GrowsTables && inheritFromBefore {
		t.growTables(r.Start, r.End-r.Start)
	}
	if b.server.GrowsFormats && inheritFromBefore {
		t.growFormats(r.Start, r.End-r.Start)
	}
	for row := r.Start; row < r.End; row++ {
		t.cells[row] = formats
	}
	return hideLines(t, r, isHidden, "hiddenByUser")
}

func setWidth(t *Tab, r dimensionRange, pixels int) error {
	if r.Start < 0 || r.End > t.Columns || pixels <= 0 {
		return invalid("Invalid range or size.")
	}
	if t.Widths == nil {
		t.Widths = map[int]int{}
	}
	for column := r.Start; column < r.End; column++ {
		t.Widths[column] = pixels
	}
	return nil
}

// sortRange sorts whole rows.
func sortRange(t *Tab, r gridRange, column int, order string) error {
	a, err := t.clip(r)
	isVertical := func(merge Area) bool { return merge.Bottom-merge.Top > 1 && (Table{Area: merge}).overlaps(a) }
	switch {
	case err != nil:
		return err
	case r.Left != 0 || r.Right != 0 || t.Filtered:
		return invalid("Only whole rows without a filter are modelled.")
	case slices.ContainsFunc(t.Merges, isVertical):
		return invalid("You can't sort a range containing vertical merges.")
	}
	t.Sort(a.top, a.bottom, column, order == "DESCENDING")
	return t.checkUnprotected(a)
}

func hideLines(t *Tab, r dimensionRange, isHidden bool, fields string) error {
	if r.Dimension != "ROWS" || fields != "hiddenByUser" || r.Start < 0 || r.End > t.Rows {
		return invalid("Only hiddenByUser is modelled, on rows of the grid.")
	}
	t.HiddenRows = slices.DeleteFunc(t.HiddenRows, func(row int) bool { return row >= r.Start && row < r.End })
	for row := r.Start; row < r.End && isHidden; row++ {
		t.HiddenRows = append(t.HiddenRows, row)
	}
	return nil
}

func (b *batch) delete(t *Tab, r dimensionRange) error {
	extent, err := t.extent(r.Dimension)
	if err != nil {
		return err
	}
	count := min(cmp.Or(r.End, *extent), *extent) - r.Start
	switch {
	case r.Start < 0 || count <= 0:
		return invalid(
			"Cannot delete a row or column that doesn't exist. Tried to delete index %d but there are only %d.",
			r.Start, *extent)
	case count == *extent:
		return invalid("You can't delete all the rows or columns on the sheet.")
	case r.Dimension == "COLUMNS":
		err = t.checkUnprotected(area{0, t.Rows, r.Start, r.Start + count})
		t.DeleteColumns(r.Start, count)
		b.followElsewhere(t, r.Dimension, deleting(r.Start, count))
	default:
		err = t.checkUnprotected(area{r.Start, r.Start + count, 0, t.Columns})
		t.removeRows(r.Start, count)
		b.deleted = deletes{t, append(b.deleted.edits, deleting(r.Start, count))}
	}
	return err
}

// moveRow takes a destination by its index before the row is taken out.
func (b *batch) moveRow(t *Tab, r dimensionRange, above int) error {
	isCut := func(merge Area) bool {
		return slices.ContainsFunc([]int{r.Start, r.End, above}, func(line int) bool {
			return merge.Top < line && line < merge.Bottom
		})
	}
	switch {
	case r.Dimension != "ROWS" || r.End != r.Start+1 || max(r.End, above) > t.Rows:
		return invalid("Only moving one row within the grid is modelled.")
	case above == r.Start || above == r.End:
		return invalid("destinationIndex[%d] must be outside the requested range[%d-%d]", above, r.Start, r.End)
	case slices.ContainsFunc(t.Merges, isCut):
		return invalid("Sorry, it is not possible to move a row to a position that crosses a merged cell.")
	case above > r.Start:
		above--
	}
	edit := moving(r.Start, above)
	if b.server.DragsRangeEnds {
		edit = movingEnds(r.Start, above)
	}
	err := t.checkUnprotected(area{r.Start, r.End, 0, t.Columns})
	t.cells = move(t.cells, r.Start, above)
	t.followRows(edit)
	b.followElsewhere(t, r.Dimension, edit)
	return err
}

func appendLines(t *Tab, dimension string, length int) error {
	extent, err := t.extent(dimension)
	if err != nil || length <= 0 {
		return cmp.Or(err, invalid("length must be positive"))
	}
	*extent += length
	return nil
}

// cellMask says which parts of a cell a write replaces, even with nothing.
type cellMask struct{ value, number, bold, link, highlight, note bool }

func parseCellMask(text string) (cellMask, error) {
	fields, err := checkedMask(text, knownCell)
	if err != nil || len(fields) == 0 {
		return cellMask{}, cmp.Or(err, invalid("At least one field must be listed in 'fields'."))
	}
	return cellMask{
		fields.has("userEnteredValue"),
		fields.has("userEnteredFormat", "numberFormat"),
		fields.has("userEnteredFormat", "textFormat", "bold"),
		fields.has("userEnteredFormat", "textFormat", "link"),
		fields.has("userEnteredFormat", "backgroundColorStyle"),
		fields.has("note"),
	}, nil
}

func (t *Tab) checkWrite(a area, fields cellMask) error {
	if fields.number {
		return cmp.Or(t.checkUnprotected(a), t.checkUntyped(a))
	}
	return t.checkUnprotected(a)
}

func (m cellMask) write(cell *Cell, data *cellData) error {
	if v := data.Value; m.value {
		cell.Value, cell.Formula, cell.Spilled, cell.Link = nil, v.Formula, false, ""
		switch {
		case v.Number != nil:
			cell.Value = *v.Number
		case v.Bool != nil:
			cell.Value = *v.Bool
		case v.Text != nil && len(*v.Text) > longestText && len(utf16.Encode([]rune(*v.Text))) > longestText:
			return invalid("Your input contains more than the maximum of %d characters in a single cell.", longestText)
		case v.Text != nil:
			cell.Value = *v.Text
		}
	}
	if format := data.Format.Number; m.number {
		cell.Format = format
		if format != nil &&
			!slices.Contains(
				[]string{"TEXT", "NUMBER", "PERCENT", "CURRENCY", "DATE", "TIME", "DATE_TIME", "SCIENTIFIC"},
				format.Type) {
			return invalid("NumberFormat needs a valid type.")
		}
	}
	if m.note {
		cell.Note = data.Note
	}
	if m.bold {
		cell.Bold = data.Format.Text.Bold
	}
	if m.link {
		cell.Link = data.Format.Text.Link.URI
	}
	if m.highlight {
		cell.Highlight = cmp.Or(data.Format.Background.Colour, data.Format.Colour)
	}
	return nil
}

func (b *batch) updateCells(t *Tab, r *updateCells) error {
	fields, err := parseCellMask(r.Fields)
	for i := 0; i < len(r.Rows) && err == nil; i++ {
		row, values := r.Start.Row+i, r.Rows[i].Values
		switch right := r.Start.Column + len(values); {
		case row < 0 || row >= t.Rows:
			return invalid("GridCoordinate.rowIndex[%d] is after last row in grid[%d]", row, t.Rows-1)
		case r.Start.Column < 0 || right > t.Columns:
			return invalid("Attempting to write column: %d, beyond the last requested column of: %d", right-1,
				t.Columns-1)
		default:
			err = t.checkWrite(area{row, row + 1, r.Start.Column, right}, fields)
		}
		t.edit(row, r.Start.Column, len(values),
			func(i int, cell *Cell) { err = cmp.Or(err, fields.write(cell, b.stored(&values[i]))) })
		if fields.value {
			b.written += len(values)
		}
	}
	return err
}

// stored returns what Google makes of a cell that it is sent.
func (b *batch) stored(data *cellData) *cellData {
	if text := data.Value.Text; text != nil && b.server.Alter != nil {
		data.Value.Text = new(b.server.Alter(*text))
	}
	if data.Value.Formula != "" {
		data.Value.Formula = b.storedFormula(data.Value.Formula)
	}
	return data
}

// repeatCell skips the rows that a filter hides, as Google does.
func repeatCell(t *Tab, r gridRange, data cellData, fieldsText string) error {
	a, rangeErr := t.clip(r)
	fields, err := parseCellMask(fieldsText)
	err = cmp.Or(rangeErr, err, t.checkWrite(a, fields))
	for row := a.top; row < a.bottom && err == nil && (row == 0 || !t.Filtered); row++ {
		t.edit(row, a.left, a.right-a.left, func(_ int, cell *Cell) { err = fields.write(cell, &data) })
	}
	return err
}
