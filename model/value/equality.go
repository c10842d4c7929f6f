package value

import (
	"math/big"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Equality is what a column's type makes no difference of.
type Equality struct {
	IsUUID         bool
	IgnoresCase    bool
	IgnoresAccents bool
	HasScale       bool
	Scale          int // the digits that it keeps after the point, of a number or of seconds
}

// Spell gives a value the one form that it has before it is loaded into the column, and after.
func (c Column) Spell(v Value) string {
	switch {
	case v.Kind == Null:
		return "\x00"
	case c.IsUUID:
		return strings.ToLower(uuidSigns.Replace(v.String()))
	case c.Kind == Bool && v.Kind != Bool:
		return OfBool(v.String() != "0").String()
	case c.Kind == Decimal:
		return c.spellNumber(v.String())
	case c.Kind == Duration:
		if length, isClock := ParseClock(v.Text); isClock {
			v = OfDuration(length)
		}
	case v.IsTemporal() && c.Kind >= Date:
		v.Kind = c.Kind
		if c.Kind == Instant {
			v.Time = v.Time.UTC()
		}
		if c.HasScale && c.Scale == 0 {
			v.Time = v.Time.Round(time.Second)
		}
	}
	return v.String()
}

var uuidSigns = strings.NewReplacer("-", "", "{", "", "}", "")

func (c Column) spellNumber(digits string) string {
	if c.HasScale {
		if exact, isNumber := new(big.Rat).SetString(digits); isNumber {
			digits = exact.FloatString(c.Scale)
		}
	}
	if strings.Contains(digits, ".") {
		return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	return digits
}

// Key is the same for all the values that are one identifier in the column.
func (c Column) Key(v Value) string {
	switch text := strings.TrimFunc(c.Spell(v), unicode.IsSpace); {
	case c.IgnoresAccents:
		return withoutAccents(strings.ToLower(text))
	case c.IgnoresCase:
		return strings.ToLower(text)
	default:
		return text
	}
}

func withoutAccents(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= '\u0300' && r <= '\u036f' {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}
