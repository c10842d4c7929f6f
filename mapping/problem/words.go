package problem

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Count returns "1 row" or "1,200 rows".
func Count(n int, noun string) string { return Number(n) + " " + english.PluralWord(n, noun, "") }

// Number returns n with its thousands separated.
func Number(n int) string { return humanize.Comma(int64(n)) }

// Quote returns users' text in quotes, cut to a length that a message can carry.
func Quote(text string) string {
	const longest = 100
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	return strconv.Quote(text)
}

// Names lists names in quotes.
func Names(names []string) string {
	var sample Sample
	for _, name := range names {
		sample.Add(Value(name))
	}
	return sample.String()
}

// Suggest ends a message about a mistyped name with the nearest choice, or with all of them if none is near.
func Suggest(typed string, choices []string) string {
	if len(choices) == 0 {
		return "there are none"
	}
	if nearest, ok := Nearest(typed, choices); ok {
		return "did you mean " + Quote(nearest) + "?"
	}
	return "the choices are " + Names(choices)
}

// Nearest returns the choice that a name is most likely a mistyping of, if any is near.
func Nearest(typed string, choices []string) (nearest string, ok bool) {
	least := len([]rune(typed))/3 + 2
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(choice))
		if distance < least {
			nearest, least = choice, distance
		}
	}
	return nearest, nearest != ""
}

// Closest is Nearest, or else a choice that holds the name or that the name holds: "Customer ID" for id.
func Closest(typed string, choices []string) (string, bool) {
	if nearest, ok := Nearest(typed, choices); ok {
		return nearest, true
	}
	wordsOf := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text),
			func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	for _, choice := range choices {
		if slices.ContainsFunc(wordsOf(typed),
			func(word string) bool { return slices.Contains(wordsOf(choice), word) }) {
			return choice, true
		}
	}
	return "", false
}
