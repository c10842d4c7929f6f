package guard_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/mapping"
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
