package model

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"sheetsync/model/value"
)

// decoder turns what a driver gives for one type of column, never nil, into a value.
// Whatever does not fit the type is kept as it is, so nothing is lost.
type decoder func(raw any) value.Value

// byType returns the decoders that a table names, and natural for other types.
func byType(decoders map[string]decoder) func(string) decoder {
	return func(typeName string) decoder {
		if decode, ok := decoders[typeName]; ok {
			return decode
		}
		return natural
	}
}

// natural goes by the Go type alone.
func natural(raw any) value.Value {
	switch v := raw.(type) {
	case string:
		return value.OfText(v)
	case []byte:
		return value.OfText(string(v))
	case int64:
		return value.OfInt(v)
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

// fromText reads the values that arrive as text with parse.
func fromText(parse func(string) value.Value) decoder {
	return func(raw any) value.Value {
		v := natural(raw)
		if v.Kind == value.Text {
			return parse(v.Text)
		}
		return v
	}
}

var (
	asDecimal = fromText(value.OfDecimal)

	asFloat = fromText(func(text string) value.Value {
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return value.OfFloat(f)
		}
		return value.OfText(text)
	})

	asJSON = fromText(func(text string) value.Value {
		var compact bytes.Buffer
		if json.Compact(&compact, []byte(text)) != nil {
			return value.OfText(text)
		}
		return value.OfText(compact.String())
	})
)

func asReal(raw any) value.Value {
	if f, ok := raw.(float64); ok {
		raw = float32(f)
	}
	return natural(raw)
}

// widen keeps a 32-bit 0.1 from becoming 0.10000000149.
func widen(f float32) float64 {
	wide, _ := strconv.ParseFloat(strconv.FormatFloat(float64(f), 'g', -1, 32), 64) // it reads what it wrote
	return wide
}

// asBool reads the 0 and 1 of engines without booleans. Other numbers stay numbers.
func asBool(raw any) value.Value {
	v := natural(raw)
	switch v.Text {
	case "0", "false":
		return value.OfBool(false)
	case "1", "true":
		return value.OfBool(true)
	}
	return v
}

func asHex(raw any) value.Value {
	if binary, ok := raw.([]byte); ok {
		return value.OfText(hex.EncodeToString(binary))
	}
	return natural(raw)
}

// asTime gives a driver's time the kind that its column has.
func asTime(kind value.Kind) decoder {
	return func(raw any) value.Value {
		if t, ok := raw.(time.Time); ok {
			return value.OfTime(kind, t)
		}
		return asISO(raw)
	}
}

// asISO reads dates and times that arrive as text.
var asISO = fromText(func(text string) value.Value {
	if t, ok := value.ParseISO(text); ok {
		return t
	}
	return value.OfText(text)
})

// appendJSON appends a value that stands in an array or a struct.
func appendJSON(text []byte, v value.Value) []byte {
	spelled := v.String()
	switch {
	case v.Kind == value.Null:
		return append(text, "null"...)
	case v.Kind != value.Text && !v.IsTemporal() && json.Valid([]byte(spelled)):
		return append(text, spelled...)
	}
	buffer := bytes.NewBuffer(text)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(spelled) // a string always encodes
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// appendList appends the JSON array of n items or, given their names, the object.
func appendList(text []byte, n int, name func(int) string, item func([]byte, int) []byte) []byte {
	brackets := "[]"
	if name != nil {
		brackets = "{}"
	}
	text = append(text, brackets[0])
	for i := range n {
		if i > 0 {
			text = append(text, ',')
		}
		if name != nil {
			text = append(appendJSON(text, value.OfText(name(i))), ':')
		}
		text = item(text, i)
	}
	return append(text, brackets[1])
}
