// Package value holds warehouse data in a form that no driver's types leak into.
//
//	value.OfDecimal("12345678901234567.5")   keeps every digit
//	value.ParseISO("2025-03-04 10:30:00")    is a DateTime, which no zone shifts
//	value.ParseISO("2025-03-04T10:30:00Z")   is an Instant
package value

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Kind is the type of a value or of a column.
type Kind uint8

// The kinds. Every warehouse type maps to one of them.
const (
	Null Kind = iota
	Text
	Integer
	Decimal
	Float
	Bool
	Duration // an elapsed time
	Date
	Time     // a time of day
	DateTime // a wall clock reading, without a zone
	Instant  // a timestamp with a zone
)

func (k Kind) String() string {
	return [...]string{
		"null", "text", "integer", "number", "number", "boolean", "duration", "date", "time", "datetime", "datetime",
	}[k]
}

// Value is one datum. The zero Value is NULL.
type Value struct {
	Kind  Kind
	Bool  bool
	Text  string // of Text, or the exact digits of an Integer, a Decimal or a Duration's seconds
	Float float64
	Time  time.Time
}

// LongestText is how many bytes of a value are kept. No cell holds nearly as many.
const LongestText = 4 << 20

// OfText returns text.
func OfText(s string) Value { return Value{Kind: Text, Text: s} }

// OfInt returns an integer.
func OfInt(n int64) Value { return Value{Kind: Integer, Text: strconv.FormatInt(n, 10)} }

// OfFloat returns a floating-point number.
func OfFloat(f float64) Value { return Value{Kind: Float, Float: f} }

// OfBool returns a boolean.
func OfBool(b bool) Value { return Value{Kind: Bool, Bool: b} }

// OfTime returns t as one of the four temporal kinds.
func OfTime(kind Kind, t time.Time) Value { return Value{Kind: kind, Time: t} }

// OfDecimal returns the number that digits spell, or the text itself for such as NaN.
func OfDecimal(digits string) Value {
	if strings.Trim(digits, "+-.eE0123456789") != "" {
		return OfText(digits)
	}
	return Value{Kind: Decimal, Text: digits}
}

// IsTemporal reports whether v is a date, a time, or both.
func (v Value) IsTemporal() bool { return v.Kind >= Date }

// String spells v the way SQL and ISO 8601 do. NULL is empty.
func (v Value) String() string {
	switch v.Kind {
	case Float:
		return floatText(v.Float)
	case Bool:
		return strconv.FormatBool(v.Bool)
	case Date:
		return v.Time.Format(time.DateOnly)
	case Time:
		return v.Time.Format("15:04:05.999999")
	case DateTime:
		return v.Time.Format("2006-01-02T15:04:05.999999")
	case Instant:
		return v.Time.Format("2006-01-02T15:04:05.999999Z07:00")
	default:
		return v.Text
	}
}

func floatText(f float64) string {
	switch {
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	default:
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
}
