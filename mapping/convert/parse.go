package convert

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// A number as people type it: sign, currency, digits with or without commas, fraction, percent.
// A leading zero marks a code, which stays text.
var typedNumber = regexp.MustCompile(`^(-?)([$€£]?)(0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(\.[0-9]+)?(%?)$`)

// Only forms that mean the same in every country.
var spelledDates = []string{
	"Jan 2 2006",
	"Jan 2, 2006",
	"January 2 2006",
	"January 2, 2006",
	"2 Jan 2006",
	"2 January 2006",
}

// parseText reads a text cell as if it had been typed, for parse_text. Other text stays as it is.
func (c Converter) parseText(cell grid.Cell) grid.Cell {
	text := strings.TrimSpace(cell.Text)
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return grid.BoolCell(strings.EqualFold(text, "true"))
	}
	if number, ok := parseNumber(text); ok {
		return number
	}
	if t, ok := c.ParseTime(text); ok {
		return TimeCell(t)
	}
	return formulaOr(cell)
}

func parseNumber(text string) (grid.Cell, bool) {
	parts := typedNumber.FindStringSubmatch(text)
	if parts == nil {
		return grid.Cell{}, false
	}
	sign, currency, whole, fraction, percent := parts[1], parts[2], parts[3], parts[4], parts[5]
	whole = strings.ReplaceAll(whole, ",", "")
	n, err := strconv.ParseFloat(sign+whole+fraction, 64)
	if err != nil || len(whole) > grid.Digits || currency != "" && percent != "" {
		return grid.Cell{}, false
	}
	decimals := ""
	if fraction != "" {
		decimals = ".00"
	}
	var format grid.Format
	switch {
	case currency != "":
		format = grid.Format{Type: "CURRENCY", Pattern: `"` + currency + `"#,##0` + decimals}
	case percent != "":
		n /= 100
		format = grid.Format{Type: "PERCENT", Pattern: "0" + decimals + "%"}
	}
	return grid.Cell{Kind: grid.Number, Number: grid.Round(n), Format: format}, true
}

// ParseTime reads an ISO or a spelled date. One with a zone moves to the spreadsheet's.
func (c Converter) ParseTime(text string) (value.Value, bool) {
	if v, ok := value.ParseISO(text); ok {
		if v.Kind == value.Instant {
			v.Time = v.Time.In(c.Zone)
		}
		return v, true
	}
	for _, layout := range spelledDates {
		if t, err := time.Parse(layout, text); err == nil {
			return value.OfTime(value.Date, t), true
		}
	}
	return value.Value{}, false
}

// IsRetyping reports whether a cell only gets the type that its text spells, as when Segment has left dates as text.
func (c Converter) IsRetyping(old, cell grid.Cell) bool {
	return !cell.IsBlank() &&
		(old.String() == cell.String() || old.Kind == grid.Text && cell.SameValue(c.parseText(old)))
}

// IsParsedPattern reports whether a number pattern is one that parse_text gives money or a percentage.
func IsParsedPattern(pattern string) bool { return parsedPattern.MatchString(pattern) }

var parsedPattern = regexp.MustCompile(`^("\p{Sc}"#,##0(\.00)?|0(\.00)?%)$`)
