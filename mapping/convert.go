package mapping

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// maxText is the most that a cell holds, in UTF-16 units.
const maxText = 50_000

// converter turns a warehouse's values into cells.
type converter struct {
	zone         *time.Location // the spreadsheet's
	parsesText   bool
	decimalComma bool // in its locale
}

// cell returns the cell for one value of a field, or the reason why no cell can hold it.
func (c converter) cell(f *field, v value.Value) (grid.Cell, error) {
	if v.Kind == value.Null || v.Kind == value.Text && v.Text == "" {
		return grid.Cell{}, nil
	}
	if v.Kind == value.Instant {
		v.Time = v.Time.In(c.zone)
	}
	cell, err := naturalCell(v)
	switch {
	case err != nil:
		return cell, err
	case f.Type != "":
		cell, err = c.convert(f.Type, v, cell)
	case c.parsesText && !f.identity && v.Kind == value.Text:
		cell = c.parseText(cell)
	}
	if c.decimalComma && cell.Formula != "" && !grid.IsClearWithDecimalComma(cell.Formula) {
		return grid.Cell{}, errCommaInDoubt
	}
	return cell, err
}

func naturalCell(v value.Value) (grid.Cell, error) {
	switch v.Kind {
	case value.Integer, value.Decimal:
		return decimalCell(v.Text)
	case value.Float:
		if math.IsNaN(v.Float) || math.IsInf(v.Float, 0) {
			return grid.TextCell(v.String()), nil
		}
		return grid.NumberCell(grid.Round(v.Float)), nil
	case value.Bool:
		return grid.BoolCell(v.Bool), nil
	case value.Date, value.Time, value.DateTime, value.Instant:
		return timeCell(v), nil
	default:
		return textCell(v.Text)
	}
}

func textCell(text string) (grid.Cell, error) {
	if len(text) >= value.LongestText {
		return grid.Cell{}, fmt.Errorf("has over a million characters, and a cell holds %s", problem.Number(maxText))
	}
	text = strings.ToValidUTF8(text, "\ufffd")
	if len(text) > maxText {
		if units := len(utf16.Encode([]rune(text))); units > maxText {
			return grid.Cell{}, fmt.Errorf("has %s, and a cell holds %s", problem.Count(units, "character"),
				problem.Number(maxText))
		}
	}
	return grid.TextCell(text), nil
}

// decimalCell keeps a long whole number as text: it is more often a key than an amount.
func decimalCell(digits string) (grid.Cell, error) {
	whole, fraction, _ := strings.Cut(digits, ".")
	if len(strings.TrimLeft(whole, "+-0")) > grid.Digits && strings.Trim(fraction, "0") == "" {
		return textCell(whole)
	}
	n, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return grid.Cell{}, errors.New("has a number that no cell can hold")
	}
	if len(digits) > grid.Digits || n == 0 {
		n = grid.Round(n)
	}
	return grid.NumberCell(n), nil
}

func timeCell(v value.Value) grid.Cell {
	switch year := v.Time.Year(); {
	case v.Kind == value.Time:
		return grid.Cell{Kind: grid.Number, Number: grid.ClockSerial(v.Time), Format: grid.TimeFormat}
	case year < 1900 || year > 9999:
		return grid.TextCell(v.String())
	case v.Kind == value.Date:
		return grid.Cell{Kind: grid.Number, Number: math.Floor(grid.Serial(v.Time)), Format: grid.DateFormat}
	default:
		return grid.Cell{Kind: grid.Number, Number: grid.Serial(v.Time), Format: grid.DateTimeFormat}
	}
}

// convert gives a value the type that its field asks for.
func (c converter) convert(to Type, v value.Value, natural grid.Cell) (grid.Cell, error) {
	text := layout.Trim(v.String())
	switch to {
	case Text:
		return textCell(v.String())
	case Formula:
		return formulaOr(natural), nil
	case Number:
		if v.Kind == value.Bool {
			return grid.NumberCell(natural.Number), nil
		}
		if n, err := strconv.ParseFloat(text, 64); err == nil && value.OfDecimal(text).Kind == value.Decimal {
			return grid.NumberCell(grid.Round(n)), nil
		}
	case Boolean:
		if b, ok := booleans[strings.ToLower(layout.Trim(natural.String()))]; ok {
			return grid.BoolCell(b), nil
		}
	case Date, DateTime:
		if t, ok := c.parseTime(text); ok && t.Kind != value.Time {
			t.Kind = map[Type]value.Kind{Date: value.Date, DateTime: value.DateTime}[to]
			return timeCell(t), nil
		}
	}
	return grid.Cell{}, fmt.Errorf("has %s, which is not a %s", problem.Quote(text), to)
}

var booleans = map[string]bool{
	"true": true, "t": true, "yes": true, "y": true, "1": true,
	"false": false, "f": false, "no": false, "n": false, "0": false,
}

func formulaOr(cell grid.Cell) grid.Cell {
	if len(cell.Text) > 1 && cell.Text[0] == '=' {
		return grid.Cell{Formula: cell.Text}
	}
	return cell
}

var errCommaInDoubt = errors.New("has a formula with a comma between digits, which in this spreadsheet's locale " +
	"may be a decimal mark or not; write ; between arguments, or a point in numbers")
