package ingest

import (
	"math"
	"regexp"
	"strings"
	"time"

	"sheetsync/mapping/layout"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

var (
	plainNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?$`)
	anyNumber   = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?$`)
)

// convert returns a cell's value in a column's type, and whether it fits. Unless the
// file forces the type, a value fits only if nothing of it is lost or guessed.
func (t *Table) convert(column int, cell grid.Cell) (value.Value, bool) {
	return t.columns[column].convert(cell, t.zone)
}

func (c *column) convert(cell grid.Cell, zone *time.Location) (value.Value, bool) {
	if layout.IsEmpty(cell) || cell.Kind == grid.Error {
		return value.Value{}, true
	}
	switch c.Kind {
	case value.Null, value.Text:
		if c.isIdentifier {
			return value.OfText(layout.Trim(spell(cell))), true
		}
		return value.OfText(spell(cell)), true
	case value.Bool:
		return c.convertBool(cell)
	case value.Integer, value.Decimal:
		return c.convertNumber(cell)
	case value.Duration:
		return c.convertDuration(cell)
	default:
		return c.convertTime(cell, zone)
	}
}

// spell returns a cell's value as text, with every digit and whatever its format. Only a padded code is as it displays.
func spell(cell grid.Cell) string {
	switch kind := kindOf(cell); {
	case kind == value.Null:
		return ""
	case cell.Kind == grid.Text, isPaddedCode(cell):
		return layout.Displayed(cell)
	case kind == value.Duration:
		return value.Clock(elapsed(cell))
	case kind >= value.Date:
		return value.OfTime(kind, grid.WallClock(cell.Number)).String()
	case cell.Kind == grid.Number:
		return grid.NumberText(cell.Number)
	default:
		return cell.String()
	}
}

func (c *column) convertBool(cell grid.Cell) (value.Value, bool) {
	text := strings.ToLower(layout.Trim(cell.String()))
	isTrue := text == "true" || c.isForced && (text == "1" || text == "yes")
	isFalse := text == "false" || c.isForced && (text == "0" || text == "no")
	return value.OfBool(isTrue), isTrue || isFalse
}

func (c *column) convertNumber(cell grid.Cell) (value.Value, bool) {
	digits := layout.Trim(cell.Text)
	var fits bool
	switch cell.Kind {
	case grid.Number:
		digits, fits = grid.NumberText(cell.Number), !cell.Format.IsTemporal() || c.isForced
	case grid.Text:
		fits = plainNumber.MatchString(digits) && len(digits) <= grid.Digits ||
			c.isForced && anyNumber.MatchString(digits)
	default:
	}
	const longestInteger = 19
	isWhole := !strings.Contains(digits, ".") && len(digits) <= longestInteger
	return value.Value{Kind: c.Kind, Text: digits}, fits && (c.Kind == value.Decimal || isWhole)
}

func elapsed(cell grid.Cell) time.Duration {
	const millisecondsPerDay = 24 * 60 * 60 * 1000
	return time.Duration(math.Round(cell.Number*millisecondsPerDay)) * time.Millisecond
}

func (c *column) convertDuration(cell grid.Cell) (value.Value, bool) {
	if cell.Kind == grid.Text {
		length, fits := value.ParseClock(layout.Trim(cell.Text))
		return value.OfDuration(length), fits
	}
	kind := kindOf(cell)
	isDays := kind == value.Decimal && c.isForced && math.Abs(cell.Number) < longestDuration
	return value.OfDuration(elapsed(cell)), kind == value.Duration || kind == value.Time || isDays
}

func (c *column) convertTime(cell grid.Cell, zone *time.Location) (value.Value, bool) {
	own := kindOf(cell)
	if own == value.Duration && cell.Number >= 0 && cell.Number < 1 {
		own = value.Time
	}
	v, fits := value.OfTime(own, grid.WallClock(cell.Number)), own >= value.Date
	switch {
	case cell.Kind == grid.Text:
		v, fits = value.ParseISO(layout.Trim(cell.Text))
		if v.Kind == value.Instant {
			v.Time = v.Time.In(zone)
		}
	case own == value.Decimal && c.isForced:
		v.Kind, fits = c.Kind, math.Abs(cell.Number) < lastSerial
	}
	year, month, day := v.Time.Date()
	hour, minute, second := v.Time.Clock()
	isMidnight := hour+minute+second+v.Time.Nanosecond() == 0
	fits = fits && (v.Kind == value.Time) == (c.Kind == value.Time) &&
		(c.Kind != value.Date || isMidnight || c.isForced)
	if c.Kind == value.Instant {
		v.Time = time.Date(year, month, day, hour, minute, second, v.Time.Nanosecond(), zone)
	}
	v.Kind = c.Kind
	return v, fits
}
