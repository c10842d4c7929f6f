// Package schedule reads cron schedules, and keeps them right on the days when clocks change.
//
// With 30 2 * * * in Europe/Berlin:
//
//	2027-03-28   02:30 is skipped       it runs at 03:00
//	2027-10-31   02:30 comes twice      it runs once
package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Parse reads five cron fields, or a form such as @daily or @every 30s, in a time zone.
func Parse(text string, zone *time.Location) (cron.Schedule, error) {
	text = strings.TrimSpace(text)
	if strings.Contains(text, "TZ=") {
		return nil, errors.New("a schedule takes its time zone from the timezone key")
	}
	if interval, ok := strings.CutPrefix(text, "@every "); ok {
		if d, err := time.ParseDuration(interval); err == nil && d < time.Second {
			return nil, errors.New("the interval must be a second or more")
		}
	}
	parsed, err := cron.ParseStandard(withSundayAsZero(text))
	if err != nil {
		return nil, fmt.Errorf(
			`%q is not a schedule (%w); write five fields, as in "*/15 * * * *", or @daily, or @every 30m`, text, err)
	}
	if spec, ok := parsed.(*cron.SpecSchedule); ok {
		const everyHour = 1<<24 - 1
		spec.Location = zone
		if spec.Hour&everyHour != everyHour {
			spec.Location, parsed = time.UTC, wallClock{spec, zone}
		}
	}
	if parsed.Next(time.Now()).IsZero() {
		return nil, fmt.Errorf("%q never fires; check its day and month", text)
	}
	return parsed, nil
}

var toSeven = regexp.MustCompile(`^(?:([0-7])-)?7(?:/([1-9]))?$`)

// withSundayAsZero spells out the weekdays that reach 7, which the parser does not take.
func withSundayAsZero(text string) string {
	fields := strings.Fields(text)
	if len(fields) != 5 {
		return text
	}
	var days []string
	for item := range strings.SplitSeq(fields[4], ",") {
		parts := toSeven.FindStringSubmatch(item)
		if parts == nil {
			days = append(days, item)
			continue
		}
		first, _ := strconv.Atoi(cmp.Or(parts[1], "7"))
		step, _ := strconv.Atoi(cmp.Or(parts[2], "1"))
		for day := first; day <= 7; day += step {
			days = append(days, strconv.Itoa(day%7))
		}
	}
	return strings.Join(append(fields[:4], strings.Join(days, ",")), " ")
}

// wallClock fires once for each reading of the clock that its fields name: a time that
// comes twice fires once, and a time that is skipped fires when the clock has jumped.
type wallClock struct {
	readings cron.Schedule // in UTC, which has every reading exactly once
	zone     *time.Location
}

func (w wallClock) Next(now time.Time) time.Time {
	const longestShift = 3 * time.Hour
	for reading := w.reading(now).Add(-longestShift); ; {
		reading = w.readings.Next(reading)
		if reading.IsZero() {
			return reading
		}
		if next := w.moment(reading); next.After(now) {
			return next
		}
	}
}

func (w wallClock) reading(t time.Time) time.Time { return sameClock(t.In(w.zone), time.UTC) }

func (w wallClock) moment(reading time.Time) time.Time {
	t := sameClock(reading, w.zone)
	start, end := t.ZoneBounds()
	switch w.reading(t).Compare(reading) {
	case -1:
		return end
	case 1:
		return start
	default:
		return t
	}
}

func sameClock(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}
