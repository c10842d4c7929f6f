// Package phrase builds the small parts of messages: counts, short lists and suggestions.
package phrase

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Number returns n with its thousands separated.
func Number(n int) string { return message.NewPrinter(language.English).Sprint(n) }

// Count returns "1 row" or "1,200 rows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Quote returns users' text in quotes, cut to a length that a message can carry.
func Quote(s string) string {
	const longest = 100
	if runes := []rune(s); len(runes) > longest {
		s = string(runes[:longest]) + "…"
	}
	return strconv.Quote(s)
}

// Sample counts things and keeps the first few, so that a million faults make a short message.
type Sample struct {
	Count int
	first []string
}

// Add counts one thing.
func (s *Sample) Add(format string, args ...any) {
	const kept = 20
	s.Count++
	if s.Count <= kept {
		s.first = append(s.first, fmt.Sprintf(format, args...))
	}
}

func (s Sample) String() string {
	list := strings.Join(s.first, ", ")
	if more := s.Count - len(s.first); more > 0 {
		list += " and " + Number(more) + " more"
	}
	return list
}

// Names lists names in quotes.
func Names(names []string) string {
	var sample Sample
	for _, name := range names {
		sample.Add("%s", Quote(name))
	}
	return sample.String()
}

// Suggest ends a message about a mistyped name with the nearest choice, or with all of them if none is near.
func Suggest(typed string, choices []string) string {
	if len(choices) == 0 {
		return "there are none"
	}
	nearest, distance := "", len([]rune(typed))/3+2
	for _, choice := range choices {
		if d := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(choice)); d < distance {
			nearest, distance = choice, d
		}
	}
	if nearest == "" {
		return "the choices are " + Names(choices)
	}
	return "did you mean " + Quote(nearest) + "?"
}
