package mapping

import (
	"strings"

	"golang.org/x/text/cases"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// separator joins the parts of an identifier. No warehouse key or typed cell is likely to hold it.
const separator = "\x1f"

// identifier makes keys: the text by which a record of the query finds its row in the tab.
// A key is empty if any part of the identifier is.
type identifier struct {
	parts      []field
	ignoreCase bool
	converter  converter
}

// ofRecord returns the key of one of the query's records.
func (id identifier) ofRecord(cells []grid.Cell) string {
	return id.join(func(part int) string { return cells[part].String() })
}

// ofRow returns the key of a row of the tab, whose identifier stands in the first of the columns.
func (id identifier) ofRow(row grid.Row, columns []int) string {
	return id.join(func(part int) string { return id.read(&id.parts[part], row.At(columns[part])) })
}

// read spells a cell of the tab the way that the query spells the field's values. So a date
// matches whatever became of its format, and a number matches whatever it displays.
func (id identifier) read(f *field, cell grid.Cell) string {
	isDate := f.hasDates || f.hasISOText && cell.Format.IsTemporal()
	switch {
	case cell.Kind == grid.Number && isDate:
		return grid.SerialText(cell.Number)
	case cell.Kind == grid.Number:
		return grid.NumberText(cell.Number)
	case cell.Kind == grid.Text && f.hasDates:
		if t, ok := id.converter.parseTime(layout.Trim(cell.Text)); ok {
			return timeCell(t).String()
		}
	}
	return cell.String()
}

func (id identifier) join(spell func(part int) string) string {
	key := ""
	for part := range id.parts {
		text := id.fold(spell(part))
		if text == "" {
			return ""
		}
		if part > 0 {
			key += separator
		}
		key += text
	}
	return key
}

func (id identifier) fold(text string) string { return KeyPart(text, id.ignoreCase) }

// KeyPart returns the form in which one part of an identifier is compared, in a tab and in a writeback's table.
func KeyPart(text string, ignoreCase bool) string {
	text = layout.Trim(grid.WithoutControls(text))
	if ignoreCase {
		return cases.Fold().String(text)
	}
	return text
}

// spell returns a key as people read it.
func spell(key string) string { return strings.ReplaceAll(key, separator, " / ") }

// named returns a key as an example in a problem.
func named(key string) problem.Example { return problem.Value(spell(key)) }
