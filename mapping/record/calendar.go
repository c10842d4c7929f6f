package record

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"sheetsync/sink/grid"
)

// calendarRanks returns the place of each name in the year or the week, if all are English names of months,
// or all of weekdays. Otherwise it returns nil.
func calendarRanks(names []string) map[string]int {
	for _, rankOf := range []func(string) int{monthOf, weekdayOf} {
		if !slices.ContainsFunc(names, func(name string) bool { return rankOf(name) == 0 }) {
			ranks := map[string]int{}
			for _, name := range names {
				ranks[name] = rankOf(name)
			}
			return ranks
		}
	}
	return nil
}

// monthOf returns 1 for January, and 0 for what is no month. With a year, as in Jan 2025, months count on.
func monthOf(name string) int {
	for _, form := range []string{"Jan", "January", "Jan 2006", "January 2006"} {
		if day, err := time.Parse(form, name); err == nil {
			return 12*day.Year() + int(day.Month())
		}
	}
	return 0
}

// weekdayOf returns 1 for Monday, and 0 for what is no weekday.
func weekdayOf(name string) int {
	for day := range 7 {
		full := time.Weekday((day + 1) % 7).String()
		if strings.EqualFold(name, full) || strings.EqualFold(name, full[:3]) {
			return day + 1
		}
	}
	return 0
}

// headerValue returns the date or the number that a header spells, or else a blank cell. A month is its first day.
func headerValue(header string) grid.Cell {
	for _, form := range []string{time.DateOnly, "2006-01", "Jan 2006", "January 2006"} {
		if day, err := time.Parse(form, header); err == nil {
			return grid.Cell{Kind: grid.Number, Number: grid.Serial(day), Format: grid.DateFormat}
		}
	}
	n, err := strconv.ParseFloat(header, 64)
	if err != nil || grid.NumberText(n) != header || math.IsInf(n, 0) || math.IsNaN(n) {
		return grid.Cell{}
	}
	return grid.NumberCell(n)
}
