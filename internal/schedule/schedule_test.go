package schedule

import (
	"strings"
	"testing"
	"time"
)

func TestDaysWhenClocksChange(t *testing.T) {
	for _, c := range []struct{ zone, schedule, from, want string }{
		{"America/New_York", "30 2 * * *", "2027-03-13T12:00:00Z", "03-14 03:00 EDT, 03-15 02:30 EDT, 03-16 02:30 EDT"},
		{"America/New_York", "30 1 * * *", "2027-11-06T12:00:00Z", "11-07 01:30 EDT, 11-08 01:30 EST, 11-09 01:30 EST"},
		{"Europe/Berlin", "30 2 * * *", "2027-03-27T12:00:00Z", "03-28 03:00 CEST, 03-29 02:30 CEST, 03-30 02:30 CEST"},
		{"Europe/Berlin", "30 2 * * *", "2027-10-30T12:00:00Z", "10-31 02:30 CET, 11-01 02:30 CET, 11-02 02:30 CET"},
		{"America/Santiago", "@daily", "2026-09-05T12:00:00Z", "09-06 01:00 -03, 09-07 00:00 -03, 09-08 00:00 -03"},
		{"America/New_York", "30 * * * *", "2027-11-07T05:00:00Z", "11-07 01:30 EDT, 11-07 01:30 EST, 11-07 02:30 EST"},
	} {
		zone, _ := time.LoadLocation(c.zone)
		schedule, err := Parse(c.schedule, zone)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for at, _ := time.Parse(time.RFC3339, c.from); len(got) < 3; {
			at = schedule.Next(at)
			got = append(got, at.In(zone).Format("01-02 15:04 MST"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s in %s fires at %q, want %s", c.schedule, c.zone, got, c.want)
		}
	}
}

func TestSchedulesThatCannotWork(t *testing.T) {
	for text, says := range map[string]string{
		"0 0 30 2 *": "never fires", ", * * * *": "never fires",
		"@every 0s": "a second or more", "@every -5m": "a second or more",
		"TZ=UTC": "timezone key", "* * * * * *": "five fields", "daily": "five fields",
	} {
		if _, err := Parse(text, time.UTC); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %v, want %q", text, err, says)
		}
	}
}
