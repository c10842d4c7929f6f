package value

import (
	"strings"
	"time"
)

// Go accepts a fraction after the seconds of each of these.
var isoLayouts = []struct {
	kind   Kind
	layout string
}{
	{Date, time.DateOnly},
	{DateTime, "2006-01-02 15:04:05"},
	{DateTime, "2006-01-02 15:04"},
	{Instant, "2006-01-02 15:04:05Z07:00"},
	{Instant, "2006-01-02 15:04:05Z07"},
	{Instant, "2006-01-02 15:04:05 Z07:00"},
	{Instant, "2006-01-02 15:04Z07:00"},
	{Time, time.TimeOnly},
}

// ParseISO reads an ISO 8601 date, time or timestamp, with a T or a space in the middle.
func ParseISO(s string) (Value, bool) {
	if len(s) < len(time.TimeOnly) || s[4] != '-' && s[2] != ':' {
		return Value{}, false
	}
	s = strings.Replace(s, "T", " ", 1)
	for _, iso := range isoLayouts {
		if t, err := time.Parse(iso.layout, s); err == nil {
			return OfTime(iso.kind, t), true
		}
	}
	return Value{}, false
}
