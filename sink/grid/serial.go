package grid

import (
	"math"
	"time"
)

// Sheets keeps a date as a serial: days since 1899-12-30 on a wall clock, with no zone.
const (
	millisecondsPerDay = 24 * 60 * 60 * 1000
	unixEpochSerial    = 25569
)

func milliseconds(serial float64) int64 { return int64(math.Round(serial * millisecondsPerDay)) }

// Serial returns the serial of t's own wall clock, to the millisecond.
func Serial(t time.Time) float64 {
	_, offset := t.Zone()
	return float64(t.UnixMilli()+int64(offset)*1000+unixEpochSerial*millisecondsPerDay) / millisecondsPerDay
}

// ClockSerial returns the serial of t's time of day.
func ClockSerial(t time.Time) float64 {
	return Serial(time.Date(1899, 12, 30, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC))
}

// WallClock returns the time that a serial shows, in UTC.
func WallClock(serial float64) time.Time {
	return time.UnixMilli(milliseconds(serial) - unixEpochSerial*millisecondsPerDay).UTC()
}

// SerialText spells a serial in ISO form, with only the parts that it has.
func SerialText(serial float64) string {
	layout := "2006-01-02 15:04:05.999"
	switch ms := milliseconds(serial); {
	case ms >= 0 && ms < millisecondsPerDay:
		layout = "15:04:05.999"
	case ms%millisecondsPerDay == 0:
		layout = time.DateOnly
	}
	return WallClock(serial).Format(layout)
}
