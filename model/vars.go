package model

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sheetsync/model/value"
)

// VarPattern matches {{name}}, perhaps with some days to add and a format: {{today - 7:%Y-%m}}.
var VarPattern = regexp.MustCompile(`\{\{\s*([A-Za-z_]\w*)\s*(?:([-+])\s*([0-9]{1,6})\s*)?(?::([^{}]{1,100}))?\}\}`)

// Use is one use of a var.
type Use struct {
	Text   string // as it was written
	Name   string
	Days   int
	Format string
}

// ParseUse reads a text that VarPattern matches.
func ParseUse(text string) Use {
	parts := VarPattern.FindStringSubmatch(text)
	days, _ := strconv.Atoi(parts[2] + parts[3]) // 0 if there are none
	return Use{text, parts[1], days, strings.TrimSpace(parts[4])}
}

// Shift returns the var's value with the days added.
func (u Use) Shift(v value.Value) (value.Value, error) {
	if u.Days == 0 && u.Format == "" {
		return v, nil
	}
	if !v.IsTemporal() || v.Kind == value.Time {
		return v, fmt.Errorf("%s needs a date, and %s is none", u.Text, u.Name)
	}
	v.Time = v.Time.AddDate(0, 0, u.Days)
	return v, nil
}
