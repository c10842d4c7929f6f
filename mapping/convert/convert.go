// Package convert turns a warehouse's value into a cell, without losing a digit or guessing at a meaning.
//
//	value                       type      cell
//	text "007"                            the text 007
//	text "007"                  number    the number 7
//	integer 12345678901234567             the text, since a number keeps 15 digits
//	date 2025-03-04                       the number 45720, as yyyy-mm-dd
//	text "=A1"                            the text =A1
//	text "=A1"                  formula   the formula
package convert

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"sheetsync/mapping"
	"sheetsync/mapping/fold"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// maxText is the most that a cell holds, in UTF-16 units.
const maxText = 50_000

// Converter turns a warehouse's values into cells.
type Converter struct {
	Zone         *time.Location // the spreadsheet's
	ParsesText   bool           // as if it had been typed
	DecimalComma bool           // in its locale
}

// Cell returns the cell for a value, in a type or else in its own, or the reason why no cell can hold it.
func (c Converter) Cell(v value.Value, to mapping.Type) (grid.Cell, error) {
	if v.Kind == value.Null || v.Kind == value.Text && v.Text == "" {
		return grid.Cell{}, nil
	}
	if v.Kind == value.Instant {
		v.Time = v.Time.In(c.Zone)
	}
	cell, err := naturalCell(v)
	switch {
	case err != nil:
		return cell, err
	case to != "":
		cell, err = c.convert(to, v, cell)
	case c.ParsesText && v.Kind == value.Text:
		cell = c.parseText(cell)
	}
	if c.DecimalComma && cell.Formula != "" && !grid.IsClearWithDecimalComma(cell.Formula) {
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
		return TimeCell(v), nil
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

// TimeCell returns the cell for a date or a time, by its own wall clock.
func TimeCell(v value.Value) grid.Cell {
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
func (c Converter) convert(to mapping.Type, v value.Value, natural grid.Cell) (grid.Cell, error) {
	text := fold.Trim(v.String())
	switch to {
	case mapping.Text:
		return textCell(v.String())
	case mapping.Formula:
		return formulaOr(natural), nil
	case mapping.Number:
		if v.Kind == value.Bool {
			return grid.NumberCell(natural.Number), nil
		}
		if n, err := strconv.ParseFloat(text, 64); err == nil && value.OfDecimal(text).Kind == value.Decimal {
			return grid.NumberCell(grid.Round(n)), nil
		}
	case mapping.Boolean:
		if b, ok := booleans[strings.ToLower(fold.Trim(natural.String()))]; ok {
			return grid.BoolCell(b), nil
		}
	case mapping.Date, mapping.DateTime:
		if t, ok := c.ParseTime(text); ok && t.Kind != value.Time {
			t.Kind = map[mapping.Type]value.Kind{mapping.Date: value.Date, mapping.DateTime: value.DateTime}[to]
			return TimeCell(t), nil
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
