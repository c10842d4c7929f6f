package sheetsim

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Shown is what a cell displays in the en_US locale. It knows the common patterns only.
func (c Cell) Shown() string {
	number, isNumber := c.Value.(float64)
	switch {
	case c.Value == nil:
		return ""
	case c.Value == true || c.Value == false:
		return strings.ToUpper(fmt.Sprint(c.Value))
	case !isNumber:
		return fmt.Sprint(c.Value)
	case c.Format == nil || c.Format.Pattern == "" || c.Format.Type == "TEXT":
		return strconv.FormatFloat(number, 'f', -1, 64)
	case strings.HasPrefix(c.Format.Pattern, "[h]"):
		return fmt.Sprint(int(number*24)) + showTime(number, c.Format.Pattern[len("[h]"):])
	case strings.Contains(c.Format.Type, "DATE") || c.Format.Type == "TIME":
		return showTime(number, c.Format.Pattern)
	default:
		return showNumber(number, c.Format.Pattern)
	}
}

var timeLayouts = strings.NewReplacer(
	"yyyy", "2006", "yy", "06", "mmmm", "January", "mmm", "Jan", ":mm", ":04", "mm", "01", "m", "1", "M", "1",
	"dd", "02", "d", "2", "hh", "15", "h", "15", "ss", "05")

func showTime(serial float64, pattern string) string {
	const secondsPerDay, unixEpoch = 86400, 25569
	return time.UnixMilli(int64(math.Round((serial - unixEpoch) * secondsPerDay * 1000))).
		UTC().
		Format(timeLayouts.Replace(pattern))
}

var numberPattern = regexp.MustCompile(`^([^#0]*)([#0,]*)(?:\.([#0]+))?(.*)$`)

func showNumber(number float64, pattern string) string {
	parts := numberPattern.FindStringSubmatch(strings.ReplaceAll(pattern, `"`, ""))
	prefix, whole, decimals, suffix := parts[1], parts[2], parts[3], parts[4]
	if strings.Contains(suffix, "%") {
		number *= 100
	}
	if number < 0 {
		prefix = "-" + prefix
	}
	digits := strconv.FormatFloat(math.Abs(number), 'f', len(decimals), 64)
	digits = strings.Repeat("0", max(0, strings.Count(whole, "0")-strings.Index(digits+".", "."))) + digits
	if strings.Contains(whole, ",") {
		for i := strings.Index(digits+".", ".") - 3; i > 0; i -= 3 {
			digits = digits[:i] + "," + digits[i:]
		}
	}
	return prefix + digits + suffix
}
