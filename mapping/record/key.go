package record

import (
	"strings"

	"golang.org/x/text/cases"

	"sheetsync/mapping/convert"
	"sheetsync/mapping/fold"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// Key is the text by which a record is known: in the query, in a tab, and in a writeback's table.
// It is empty if any part of the identifier is.
type Key string

// separator joins the parts of a key. No warehouse key or typed cell is likely to hold it.
const separator = "\x1f"

// KeyOf makes a key of the texts of an identifier's parts.
func KeyOf(ignoreCase bool, parts ...string) Key {
	key := ""
	for i, part := range parts {
		text := fold.Trim(grid.WithoutControls(part))
		if ignoreCase {
			text = cases.Fold().String(text)
		}
		if text == "" {
			return ""
		}
		if i > 0 {
			key += separator
		}
		key += text
	}
	return Key(key)
}

// Spelt returns the key as people read it.
func (k Key) Spelt() string { return strings.ReplaceAll(string(k), separator, " / ") }

// Parts returns the texts that the key is made of.
func (k Key) Parts() []string { return strings.Split(string(k), separator) }

// Example returns the key as an example in a problem.
func (k Key) Example() problem.Example { return problem.Value(k.Spelt()) }

// Look is the same for two keys that differ only in Unicode form or invisible marks.
func (k Key) Look() Key {
	if !strings.Contains(string(k), separator) {
		return Key(fold.Visible(string(k)))
	}
	parts := k.Parts()
	for i, part := range parts {
		parts[i] = fold.Visible(part)
	}
	return Key(strings.Join(parts, separator))
}

// Keys makes the keys of one sync's records and rows.
type Keys struct {
	parts      []Field
	ignoreCase bool
	converter  convert.Converter
}

// PlainKeys returns keys of so many parts that know nothing of a query, as a journal has them.
func PlainKeys(parts int) Keys { return Keys{parts: make([]Field, parts)} }

// OfRecord returns the key of some cells that start with an identifier, as the query has it.
func (k Keys) OfRecord(cells []grid.Cell) Key {
	texts := make([]string, 0, 4)
	for part := range k.parts {
		texts = append(texts, cells[part].String())
	}
	return KeyOf(k.ignoreCase, texts...)
}

// OfRow returns the key of a row of a tab, whose identifier stands in the first of the columns.
func (k Keys) OfRow(row grid.Row, columns []int) Key {
	texts := make([]string, 0, 4)
	for part := range k.parts {
		texts = append(texts, k.spell(k.parts[part].Has, row.At(columns[part])))
	}
	return KeyOf(k.ignoreCase, texts...)
}

// spell spells a cell of a tab the way that the query spells a field's values. So a date
// matches whatever became of its format, and a number matches whatever it displays.
func (k Keys) spell(has Traits, cell grid.Cell) string {
	isDate := has.Dates || has.ISOText && cell.Format.IsTemporal()
	switch {
	case cell.Kind == grid.Number && isDate:
		return grid.SerialText(cell.Number)
	case cell.Kind == grid.Number:
		return grid.NumberText(cell.Number)
	case cell.Kind == grid.Text && has.Dates:
		if t, ok := k.converter.ParseTime(fold.Trim(cell.Text)); ok {
			return convert.TimeCell(t).String()
		}
	}
	return cell.String()
}

// LooksOfRow returns how a row's key looks, with each of its parts by value or as it is displayed.
func (k Keys) LooksOfRow(row grid.Row, columns []int) []Key {
	looks := k.looksOfCell(k.parts[0].Has, row.At(columns[0]))
	for part := 1; part < len(k.parts); part++ {
		var longer []Key
		for _, last := range k.looksOfCell(k.parts[part].Has, row.At(columns[part])) {
			for _, look := range looks {
				longer = append(longer, look+separator+last)
			}
		}
		looks = longer
	}
	return looks
}

// looksOfCell returns how one part of an identifier looks: by its value, and as it is displayed if that was read.
func (k Keys) looksOfCell(has Traits, cell grid.Cell) []Key {
	looks := []Key{KeyOf(k.ignoreCase, k.spell(has, cell)).Look()}
	if cell.Kind == grid.Number && cell.Text != "" {
		looks = append(looks, KeyOf(k.ignoreCase, cell.Text).Look())
	}
	return looks
}
