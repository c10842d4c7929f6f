package ingest

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"sheetsync/mapping/layout"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// Type is a column's type, as the file spells it.
type Type string

// Choices lists the types.
func (Type) Choices() []string {
	return []string{"text", "number", "integer", "boolean", "date", "datetime", "time"}
}

var kinds = map[Type]value.Kind{
	"text": value.Text, "number": value.Decimal, "integer": value.Integer, "boolean": value.Bool,
	"date": value.Date, "datetime": value.DateTime, "time": value.Time,
}

// lastSerial is the first day of the year 10000.
const lastSerial = 2958466

// kindOf returns a cell's own type. Whole numbers are no integers, since the next one may not be whole.
func kindOf(cell grid.Cell) value.Kind {
	switch n := cell.Number; {
	case isBlank(cell) || cell.Kind == grid.Error:
		return value.Null
	case cell.Kind == grid.Text:
		return value.Text
	case cell.Kind == grid.Bool:
		return value.Bool
	case !cell.Format.IsTemporal():
		return value.Decimal
	case cell.Format.Type == grid.TimeFormat.Type && n >= 0 && n < 1:
		return value.Time
	case strings.Contains(cell.Format.Pattern, "[h") || math.Abs(n) >= lastSerial:
		return value.Text // a duration, or no date at all
	case cell.Format.Type == grid.DateFormat.Type && n == math.Floor(n):
		return value.Date
	default:
		return value.DateTime
	}
}

// widen returns the type that holds both.
func widen(a, b value.Kind) value.Kind {
	switch {
	case a == b || b == value.Null:
		return a
	case a == value.Null:
		return b
	case min(a, b) == value.Date && max(a, b) == value.DateTime:
		return value.DateTime
	default:
		return value.Text
	}
}

func (t *Table) chooseTypes(spec Spec, existing *value.Table) {
	seen := make([]value.Kind, len(t.columns))
	for _, row := range t.rows {
		cells := t.cellsOf(row)
		if slices.ContainsFunc(t.Identifier, func(i int) bool { return isBlank(cells[i]) }) {
			continue // it will be skipped
		}
		for i, cell := range cells {
			seen[i] = widen(seen[i], kindOf(cell))
		}
	}
	for i := range t.columns {
		c := &t.columns[i]
		if spec.AllText && !c.forced {
			c.Kind, c.forced = value.Text, true
		}
		old, found := existing.Column(c.Name)
		switch {
		case found && (!c.forced || !existing.Owned && !spec.Adopt):
			c.Name, c.Kind = old.Name, old.Kind
		case found:
			c.Name = old.Name
		case !c.forced:
			c.Kind = max(seen[i], value.Text)
		}
	}
}

var (
	plainNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?$`)
	anyNumber   = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?$`)
)

// convert returns a cell's value in a column's type, and whether it fits. Unless the
// file forces the type, a value fits only if nothing of it is lost or guessed.
func (t *Table) convert(column int, cell grid.Cell) (value.Value, bool) {
	c, own := &t.columns[column], kindOf(cell)
	if own == value.Null {
		return value.Value{}, true
	}
	switch c.Kind {
	case value.Null:
		return value.OfText(cell.String()), true
	case value.Text:
		if slices.Contains(t.Identifier, column) {
			return value.OfText(layout.Trim(layout.Displayed(cell))), true
		}
		return value.OfText(layout.Displayed(cell)), true
	case value.Bool:
		return c.convertBool(cell)
	case value.Integer, value.Decimal:
		digits, fits := layout.Trim(cell.Text), own == value.Decimal || c.forced && cell.Kind == grid.Number
		if fits {
			digits = grid.NumberText(cell.Number)
		} else if cell.Kind == grid.Text {
			fits = plainNumber.MatchString(digits) && len(digits) <= grid.Digits ||
				c.forced && anyNumber.MatchString(digits)
		}
		return value.Value{
				Kind: c.Kind,
				Text: digits,
			}, fits &&
				(c.Kind == value.Decimal || !strings.Contains(digits, ".") && len(digits) < 20)
	default:
		return t.convertTime(c, cell, own)
	}
}

func (c *column) convertBool(cell grid.Cell) (value.Value, bool) {
	text := strings.ToLower(layout.Trim(cell.String()))
	isTrue := text == "true" || c.forced && (text == "1" || text == "yes")
	isFalse := text == "false" || c.forced && (text == "0" || text == "no")
	return value.OfBool(isTrue), isTrue || isFalse
}

func (t *Table) convertTime(c *column, cell grid.Cell, own value.Kind) (value.Value, bool) {
	v, fits := value.OfTime(own, grid.WallClock(cell.Number)), own >= value.Date
	switch {
	case cell.Kind == grid.Text:
		v, fits = value.ParseISO(layout.Trim(cell.Text))
		if v.Kind == value.Instant {
			v.Time = v.Time.In(t.zone)
		}
	case own == value.Decimal && c.forced:
		v.Kind, fits = c.Kind, math.Abs(cell.Number) < lastSerial
	}
	year, month, day := v.Time.Date()
	hour, minute, second := v.Time.Clock()
	isMidnight := hour+minute+second+v.Time.Nanosecond() == 0
	fits = fits && (v.Kind == value.Time) == (c.Kind == value.Time) && (c.Kind != value.Date || isMidnight || c.forced)
	if c.Kind == value.Instant {
		v.Time = time.Date(year, month, day, hour, minute, second, v.Time.Nanosecond(), t.zone)
	}
	v.Kind = c.Kind
	return v, fits
}
