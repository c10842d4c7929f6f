package value

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// OfDuration returns an elapsed time, which is spelt in seconds.
func OfDuration(length time.Duration) Value {
	return Value{Kind: Duration, Text: strconv.FormatFloat(length.Seconds(), 'f', -1, 64)}
}

// Clock spells an elapsed time as hours, minutes and seconds.
func Clock(length time.Duration) string {
	if length < 0 {
		return "-" + Clock(-length)
	}
	return fmt.Sprintf("%02d%s", int(length.Hours()), time.Time{}.Add(length).Format(":04:05.999"))
}

var clockForm = regexp.MustCompile(`^(-?[0-9]+):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?$`)

// ParseClock reads an elapsed time such as 36:00 or 1:30:15.
func ParseClock(text string) (time.Duration, bool) {
	parts := clockForm.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, false
	}
	length, err := time.ParseDuration(parts[1] + "h" + parts[2] + "m0" + parts[3] + "s")
	return length, err == nil
}
