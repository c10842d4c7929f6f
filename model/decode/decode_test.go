package decode

import (
	"testing"

	"sheetsync/model/value"
)

func TestWhatDriversGiveBecomesAValue(t *testing.T) {
	for name, c := range map[string]struct {
		decode Func
		raw    any
		kind   value.Kind
		text   string
	}{
		"every digit of a decimal": {Decimal, []byte("12345678901234567.5"), value.Decimal, "12345678901234567.5"},
		"a float of four bytes":    {Real, float64(float32(0.1)), value.Float, "0.1"},
		"a number for a boolean":   {Bool, int64(1), value.Bool, "true"},
		"JSON":                     {JSON, `{"a": [1, 2]}`, value.Text, `{"a":[1,2]}`},
		"a date as text":           {ISO, "2025-03-04", value.Date, "2025-03-04"},
		"what does not fit":        {ISO, "0000-00-00", value.Text, "0000-00-00"},
		"NULL":                     {Decimal, nil, value.Null, ""},
	} {
		if got := c.decode.Bounded(c.raw); got.Kind != c.kind || got.String() != c.text {
			t.Errorf("%s is the %s %q", name, got.Kind, got)
		}
	}
}
