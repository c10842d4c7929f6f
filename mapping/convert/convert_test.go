package convert_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"sheetsync/integration/sketch"
	"sheetsync/mapping"
	"sheetsync/mapping/convert"
	"sheetsync/model/value"
)

func iso(text string) value.Value {
	v, _ := value.ParseISO(text)
	return v
}

func TestAValueBecomesACell(t *testing.T) {
	converter := convert.Converter{Zone: time.FixedZone("", 6*60*60)}
	for _, c := range []struct {
		from value.Value
		to   mapping.Type
		want string // as a sketch
	}{
		{value.OfText("007"), "", "'007"},
		{value.OfText("007"), mapping.Number, "7"},
		{value.OfInt(12345678901234567), "", "'12345678901234567"},
		{value.OfInt(7), mapping.Text, "'7"},
		{value.OfDecimal("1.50"), "", "1.5"},
		{value.OfText("true"), mapping.Boolean, "TRUE"},
		{value.OfText("=A1"), "", "'=A1"},
		{value.OfText("=A1"), mapping.Formula, "=A1"},
		{iso("2025-03-04"), "", "45720{yyyy-mm-dd}"},
		{iso("2025-03-04T18:00:00Z"), mapping.Date, "45721{yyyy-mm-dd}"},
		{value.Value{}, mapping.Number, ""},
	} {
		if got, err := converter.Cell(c.from, c.to); got != sketch.Cell(c.want) || err != nil {
			t.Errorf("%s as %q is %+v, %v; want %s", c.from, c.to, got, err, c.want)
		}
	}
}

func TestWhatNoCellCanHoldIsRefused(t *testing.T) {
	converter := convert.Converter{Zone: time.UTC}
	for name, c := range map[string]struct {
		from value.Value
		to   mapping.Type
	}{
		"words as a number": {value.OfText("seven"), mapping.Number},
		"words as a date":   {value.OfText("soon"), mapping.Date},
		"too long a text":   {value.OfText(strings.Repeat("x", 50_001)), ""},
		"infinity":          {value.OfFloat(math.Inf(1)), mapping.Number},
	} {
		if got, err := converter.Cell(c.from, c.to); err == nil {
			t.Errorf("%s becomes %.40v", name, got)
		}
	}
}
