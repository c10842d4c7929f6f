// Package decode turns what drivers give into values. Each engine has a table of these Funcs, by type name.
//
//	the driver gives        with       the value is
//	[]byte("1.50")          Decimal    the decimal 1.5
//	int64(1)                Bool       true
//	"0000-00-00"            ISO        that text, since it is no date
package decode

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"sheetsync/model/value"
)

// Func turns what a driver gives for one type of column, never nil, into a value.
// Whatever does not fit the type is kept as it is, so nothing is lost.
type Func func(raw any) value.Value

// Bounded decodes anything, NULL too. Of what is far too long for a cell, it keeps only the start.
func (f Func) Bounded(raw any) value.Value {
	switch v := raw.(type) {
	case nil:
		return value.Value{}
	case string:
		if len(v) > value.LongestText {
			return value.OfText(strings.Clone(v[:value.LongestText]))
		}
	case []byte:
		if len(v) > value.LongestText {
			return value.OfText(string(v[:value.LongestText]))
		}
	}
	return f(raw)
}

// ByType returns the decoders that a table names, and Natural for other types.
func ByType(decoders map[string]Func) func(string) Func {
	return func(typeName string) Func {
		if decode, ok := decoders[typeName]; ok {
			return decode
		}
		return Natural
	}
}

// Natural goes by the Go type alone.
func Natural(raw any) value.Value {
	switch v := raw.(type) {
	case string:
		return value.OfText(v)
	case []byte:
		return value.OfText(string(v))
	case int64:
		return value.OfInt(v)
	case int32, int16, int8:
		return value.Value{Kind: value.Integer, Text: fmt.Sprint(v)}
	case uint64:
		return value.Value{Kind: value.Integer, Text: strconv.FormatUint(v, 10)}
	case float64:
		return value.OfFloat(v)
	case float32:
		return value.OfFloat(widen(v))
	case bool:
		return value.OfBool(v)
	case time.Time:
		return value.OfTime(value.Instant, v)
	default:
		return value.OfText(fmt.Sprint(raw))
	}
}

// FromText reads the values that arrive as text with parse.
func FromText(parse func(string) value.Value) Func {
	return func(raw any) value.Value {
		v := Natural(raw)
		if v.Kind == value.Text {
			return parse(v.Text)
		}
		return v
	}
}

// Decoders for numbers and JSON that arrive as text.
var (
	Decimal = FromText(value.OfDecimal)

	Float = FromText(func(text string) value.Value {
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return value.OfFloat(f)
		}
		return value.OfText(text)
	})

	JSON = FromText(func(text string) value.Value {
		var compact bytes.Buffer
		if json.Compact(&compact, []byte(text)) != nil {
			return value.OfText(text)
		}
		return value.OfText(compact.String())
	})
)

// Real reads a 32-bit float, which some drivers widen.
func Real(raw any) value.Value {
	if f, ok := raw.(float64); ok {
		raw = float32(f)
	}
	return Natural(raw)
}

// widen keeps a 32-bit 0.1 from becoming 0.10000000149.
func widen(f float32) float64 {
	wide, _ := strconv.ParseFloat(strconv.FormatFloat(float64(f), 'g', -1, 32), 64) // it reads what it wrote
	return wide
}

// Bool reads the 0 and 1 of engines without booleans. Other numbers stay numbers.
func Bool(raw any) value.Value {
	v := Natural(raw)
	switch v.Text {
	case "0", "false":
		return value.OfBool(false)
	case "1", "true":
		return value.OfBool(true)
	}
	return v
}

// Hex spells binary data.
func Hex(raw any) value.Value {
	if binary, ok := raw.([]byte); ok {
		return value.OfText(hex.EncodeToString(binary))
	}
	return Natural(raw)
}

// Time gives a driver's time the kind that its column has.
func Time(kind value.Kind) Func {
	return func(raw any) value.Value {
		if t, ok := raw.(time.Time); ok {
			return value.OfTime(kind, t)
		}
		return ISO(raw)
	}
}

// ISO reads dates and times that arrive as text.
var ISO = FromText(func(text string) value.Value {
	if t, ok := value.ParseISO(text); ok {
		return t
	}
	return value.OfText(text)
})
