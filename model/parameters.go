package model

import (
	"fmt"
	"strconv"
	"strings"

	"sheetsync/model/value"
)

// A var has one type, and is the same expression wherever it stands, or GROUP BY could not match its uses.

// Typed returns a Syntax's Parameter, for placeholders of the form mark. It casts the kinds that types names.
// The type of an Integer is that of a small one, and the type of a Decimal takes its digits.
func Typed(mark string, types map[value.Kind]string) func(int, value.Value) string {
	return func(n int, v value.Value) string {
		placeholder := mark + strconv.Itoa(n)
		if name := TypeOf(v, types); name != "" {
			return fmt.Sprintf("cast(%s as %s)", placeholder, name)
		}
		return placeholder
	}
}

// TypeOf returns the type that Typed gives a value, or "".
func TypeOf(v value.Value, types map[value.Kind]string) string {
	_, tooLarge := strconv.ParseInt(v.Text, 10, 64)
	_, notSmall := strconv.ParseInt(v.Text, 10, 32)
	switch {
	case v.Kind == value.Decimal || v.Kind == value.Integer && tooLarge != nil:
		whole, fraction, _ := strings.Cut(strings.TrimLeft(v.Text, "+-"), ".")
		return fmt.Sprintf("%s(%d, %d)", types[value.Decimal], len(whole)+len(fraction), len(fraction))
	case v.Kind == value.Integer && notSmall != nil && types[value.Integer] != "":
		return "bigint"
	default:
		return types[v.Kind]
	}
}

// Literal spells a value in standard SQL.
func Literal(v value.Value) string {
	const wallClock = "2006-01-02 15:04:05.999999"
	switch v.Kind {
	case value.Text:
		return "'" + strings.ReplaceAll(v.Text, "'", "''") + "'"
	case value.Date, value.Time:
		return fmt.Sprintf("%s '%s'", v.Kind, v)
	case value.DateTime:
		return "timestamp '" + v.Time.Format(wallClock) + "'"
	case value.Instant:
		return "timestamp '" + v.Time.Format(wallClock+" -07:00") + "'"
	default:
		if strings.HasPrefix(v.Text, "-") {
			return "(" + v.Text + ")" // or a minus before it would start a comment
		}
		return v.String()
	}
}

// Escaped quotes a text, for the engines in whose strings a backslash escapes.
func Escaped(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, "'", "''").Replace(text) + "'"
}
