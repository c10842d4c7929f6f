package decode

import (
	"bytes"
	"encoding/json"

	"sheetsync/model/value"
)

// AppendJSON appends a value that stands in an array or a struct.
func AppendJSON(text []byte, v value.Value) []byte {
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

// AppendList appends the JSON array of n items or, given their names, the object.
func AppendList(text []byte, n int, name func(int) string, item func([]byte, int) []byte) []byte {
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
			text = append(AppendJSON(text, value.OfText(name(i))), ':')
		}
		text = item(text, i)
	}
	return append(text, brackets[1])
}
