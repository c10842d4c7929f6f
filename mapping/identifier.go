package mapping

import (
	"strings"

	"golang.org/x/text/cases"

	"sheetsync/internal/phrase"
	"sheetsync/sink/grid"
)

// separator joins the parts of an identifier. No warehouse key or typed cell is likely to hold it.
const separator = "\x1f"

// recordKey returns the identifier of one of the query's records, or "" if any part of it is empty.
func (r *Records) recordKey(cells []grid.Cell) string {
	return r.join(func(part int) string { return cells[part].String() })
}

// tabKey returns the identifier of a row of the tab, whose identifier stands in the given columns.
func (r *Records) tabKey(row grid.Row, columns []int) string {
	return r.join(func(part int) string { return r.reading(&r.fields[part], row.At(columns[part])) })
}

// reading spells a cell of the tab the way that the query spells the field's values. So a date
// matches whatever became of its format, and a number matches whatever it displays.
func (r *Records) reading(f *field, cell grid.Cell) string {
	switch {
	case cell.Kind == grid.Number && (f.hasDates || f.hasISOText && cell.Format.IsTemporal()):
		return grid.SerialText(cell.Number)
	case cell.Kind == grid.Number:
		return grid.NumberText(cell.Number)
	case cell.Kind == grid.Text && f.hasDates:
		if t, ok := r.parseTime(grid.Trim(cell.Text)); ok {
			return timeCell(t).String()
		}
	}
	return cell.String()
}

func (r *Records) join(part func(int) string) string {
	key := ""
	for i := range r.spec.Identifier {
		text := r.fold(part(i))
		if text == "" {
			return ""
		}
		if i > 0 {
			key += separator
		}
		key += text
	}
	return key
}

func (r *Records) fold(text string) string {
	text = grid.Trim(text)
	if r.spec.IgnoreCase {
		return cases.Fold().String(text)
	}
	return text
}

// spell returns a key as people read it.
func spell(key string) string { return strings.ReplaceAll(key, separator, " / ") }

func quote(key string) string { return phrase.Quote(spell(key)) }
