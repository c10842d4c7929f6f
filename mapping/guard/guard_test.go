package guard_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/mapping"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/problem"
)

// table draws a header and twelve rows, each from a pattern in which # is its number.
func table(header string, patterns ...string) string {
	lines := []string{header}
	for _, pattern := range patterns {
		for n := range 12 {
			lines = append(lines, strings.ReplaceAll(pattern, "#", fmt.Sprint(10+n)))
		}
	}
	return strings.Join(lines, " / ")
}

func TestGuards(t *testing.T) {
	full := table("id|v", "k#|name #")
	allowing := func(guard mapping.Allowance) mapping.Spec {
		return mapping.Spec{Limits: mapping.Limits{Allow: []mapping.Allowance{guard}}}
	}
	atLeast13 := mapping.Spec{Limits: mapping.Limits{MinRows: 13}}
	doubled := table("id|v", "k#|name #", "K-#|name #")
	runs := map[string]scene.Scene{
		"emptying":            {Query: table("id|v", "k#"), Problems: "emptying"},
		"emptying allowed":    {Spec: allowing("emptying"), Query: table("id|v", "k#"), After: table("id|v", "k#")},
		"twins":               {Query: table("id|v", "K-#|name #"), Problems: "twins"},
		"twins allowed":       {Spec: allowing("twins"), Query: table("id|v", "K-#|name #"), After: doubled},
		"twins forced":        {Flags: mapping.Flags{Force: true}, Query: table("id|v", "K-#|name #"), After: doubled},
		"a weak identifier":   {Query: table("id|v", "k10|name #"), Problems: "identifier_too_weak"},
		"min_rows":            {Spec: atLeast13, Query: full, Problems: "min_rows"},
		"only new rows":       {Query: table("id|v", "n#|new #"), After: table("id|v", "k#|name #", "n#|new #")},
		"every value changes": {Query: table("id|v", "k#|other #"), After: table("id|v", "k#|other #")},
		"a daily snapshot": {
			Spec:   mapping.Spec{Identifier: mapping.Identifier{Columns: []string{"id", "day"}}},
			Query:  table("id|day|v", "k#|45001{d}|#"),
			Before: table("id|day|v", "k#|45000{d}|#"),
			After:  table("id|day|v", "k#|45000{d}|#", "k#|45001{d}|#"),
		},
	}
	for name, r := range runs {
		r.Before = cmp.Or(r.Before, full)
		r.Earlier = r.Before
		t.Run(name, r.Check)
	}
}

// numbered draws a header, and the rows from one number up to another.
func numbered(header, pattern string, from, to int) string {
	for n := from; n < to; n++ {
		header += " / " + strings.ReplaceAll(pattern, "#", fmt.Sprint(n))
	}
	return header
}

var (
	edited   = claim.Origin{Query: "edited"}
	otherVar = claim.Origin{Vars: "other"}
)

// wantStop runs a scene after one that has left its tab, and expects the code that stops it, or none.
func wantStop(t *testing.T, s scene.Scene, code string) {
	t.Helper()
	s.Earlier = cmp.Or(s.Earlier, s.Before)
	_, problems := s.Run(t)
	got := ""
	if problems.Has(problem.Error) {
		got = string(problems[0].Code)
	}
	if got != code {
		t.Errorf("it is stopped by %q, want %q: %q", got, code, problems.Texts())
	}
}

func TestTheDefaultMaxDeleteFollowsWhatHasChanged(t *testing.T) {
	for name, c := range map[string]struct {
		had, from, to int
		origin        claim.Origin
		readsClock    bool
		stops         bool
	}{
		"all turn over":             {had: 60, from: 60, to: 120},
		"half are lost":             {had: 60, to: 30},
		"more than half are lost":   {had: 60, to: 29, stops: true},
		"more than half, but few":   {had: 30, to: 6},
		"25 of 30":                  {had: 30, to: 5, stops: true},
		"nine are emptied":          {had: 9},
		"ten are emptied":           {had: 10, stops: true},
		"by the clock":              {had: 60, readsClock: true},
		"by a var":                  {had: 60, origin: otherVar},
		"an edit turns three over":  {had: 3, from: 3, to: 6, origin: edited, stops: true},
		"an edit, and by the clock": {had: 3, origin: edited, readsClock: true, stops: true},
		"an edit loses half":        {had: 4, to: 2, origin: edited},
	} {
		t.Run(name, func(t *testing.T) {
			wantStop(t, scene.Scene{
				Mode: "mirror", Origin: c.origin,
				Spec:   mapping.Spec{Limits: mapping.Limits{IsDefault: true, ReadsClock: c.readsClock}},
				Before: numbered("id|v", "k#|#", 0, c.had), Query: numbered("id|v", "k#|#", c.from, c.to),
			}, map[bool]string{true: "max_delete"}[c.stops])
		})
	}
}

func TestWhenEmptyingMindsAColumn(t *testing.T) {
	full, empty := table("id|v", "k#|name #"), table("id|v", "k#")
	clock := mapping.Spec{Limits: mapping.Limits{ReadsClock: true}}
	wantStop(t, scene.Scene{Before: full, Query: empty, Spec: clock}, "")
	wantStop(t, scene.Scene{Before: full, Query: empty, Origin: otherVar}, "")
	wantStop(t, scene.Scene{Before: full, Query: empty, Spec: clock, Origin: edited}, "emptying")
}

func TestTwinsAfterAnEditOfTheQuery(t *testing.T) {
	weekly := mapping.Spec{Identifier: mapping.Identifier{Columns: []string{"week", "id"}}}
	for name, s := range map[string]scene.Scene{
		"case":             {Before: "id|v / Ann@x|1 / bo@x|2", Query: "id|v / ann@x|3 / bo@x|4", Problems: "twins"},
		"padding":          {Before: "id|v / 417|1", Query: "id|v / '00417|2", Problems: "twins"},
		"a sign":           {Before: "id|v / #1|1 / #2|2", Query: "id|v / 1|3 / 2|4", Problems: "twins"},
		"another prefix":   {Before: "id|v / C-1|1 / C-2|2", Query: "id|v / K-1|1 / K-2|2", Problems: "twins"},
		"another series":   {Before: "id|v / C-1|1 / C-2|2", Query: "id|v / K-1|3 / K-2|4"},
		"other people":     {Before: "id|v / ann1@x|1", Query: "id|v / bo1@x|1"},
		"a negative":       {Before: "id|v / 1|1", Query: "id|v / -1|2"},
		"one of three":     {Before: "id|v / A|1", Query: "id|v / a|1 / b|2 / c|3"},
		"two names":        {Before: "id|v / 1|Ann / 2|Bo", Query: "id|v / 7|Ann / 8|Bo", Problems: "twins"},
		"one name":         {Before: "id|v / 1|Ann / 2|Bo", Query: "id|v / 7|Ann / 2|Bo"},
		"no unique names":  {Before: "id|v / 1|won / 2|lost / 3|won", Query: "id|v / 7|won / 8|lost"},
		"names move alone": {Before: "id|v / 1|Ann / 2|Bo", Query: "id|v / 1|Bo / 2|Ann"},
		"names leave a note behind": {
			Earlier: "id|v / 1|Ann / 2|Bo", Before: "id|v|Notes / 1|Ann|call / 2|Bo", Query: "id|v / 1|Bo / 2|Ann",
			Problems: "twins",
		},
		"a new week": {
			Spec: weekly, Before: table("week|id|v", "W10|k#|name #"), Query: table("week|id|v", "W11|k#|name #"),
		},
		"the same week": {
			Spec: weekly, Before: table("week|id|v", "W10|k#|name #"), Query: table("week|id|v", "W10|#1|name #"),
			Problems: "twins",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s.Origin = edited
			wantStop(t, s, s.Problems)
			if s.Origin = (claim.Origin{}); name != "the same week" {
				wantStop(t, s, "")
			}
		})
	}
}
