package mapping_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sheetsync/integration/sketch"
	"sheetsync/mapping"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// run is one comparison of a query with a tab.
type run struct {
	mode     mapping.ModeName // upsert if empty
	spec     mapping.Spec
	earlier  string // the query of a run before this one, whose claim the tab keeps
	query    string
	before   string
	merges   []grid.Area
	after    string // the same as before if empty
	problems string // or the one that stops the run
}

func (r run) check(t *testing.T) {
	t.Helper()
	spec := r.spec
	spec.Name, spec.Mode, spec.AsListed = "main", cmp.Or(r.mode, "upsert").Mode(), true
	if err := spec.MaxDelete.UnmarshalText([]byte("100%")); err != nil {
		t.Fatal(err)
	}
	if spec.Mode.Keyed && spec.Identifier == nil {
		spec.Identifier = []string{"id"}
	}
	tab := mapping.Tab{Snapshot: sketch.Tab(r.before)}
	tab.Merges = grid.NewMerges(r.merges...)
	if r.earlier != "" {
		first := mapping.Tab{Snapshot: sketch.Tab("")}
		sync(t, spec, r.earlier, &first)
		tab.Claim, spec.Precedent = first.Claim, first.Claim
	}
	problems := sync(t, spec, r.query, &tab)
	if got, want := sketch.Of(tab.Snapshot), sketch.Of(sketch.Tab(cmp.Or(r.after, r.before))); got != want {
		t.Errorf("the tab is\n%s, want\n%s", got, want)
	}
	if got := sketch.Problems(problems...); !strings.HasPrefix(got, r.problems) || r.problems == "" && got != "" {
		t.Errorf("the problems are %q, want %q: %q", got, r.problems, problems.Texts())
	}
}

// sync applies plans to a tab until one is final.
func sync(t *testing.T, spec mapping.Spec, query string, tab *mapping.Tab) problem.List {
	t.Helper()
	records := sketch.Records(t, spec, query)
	problems := records.Problems()
	for {
		diff, err := mapping.Compare(records, *tab, func(int) bool { return false })
		if err == nil {
			err = diff.Guard(mapping.Bounds{Room: grid.Room{Limit: 1e6}})
		}
		if err != nil {
			return problem.List{problem.Failure(err)}
		}
		problems.Add(diff.Problems...)
		tab.Apply(diff.Plan)
		if claims := diff.Plan.Claims; claims != nil {
			tab.Claim = &claims[len(claims)-1]
		}
		if diff.IsFinal {
			return problems
		}
	}
}

func checkAll(t *testing.T, runs map[string]run) {
	t.Helper()
	for name, r := range runs {
		t.Run(name, r.check)
	}
}

func TestModes(t *testing.T) {
	const query, before = "id|v / 2|new / 3|new", "id|v / 1|old / 2|old"
	for mode, after := range map[mapping.ModeName]string{
		"update":    "id|v / 1|old / 2|new",
		"upsert":    "id|v / 1|old / 2|new / 3|new",
		"add":       "id|v / 1|old / 2|old / 3|new",
		"mirror":    "id|v / 2|new / 3|new",
		"append":    "id|v / 1|old / 2|old / 2|new / 3|new",
		"overwrite": "id|v / 2|new / 3|new",
	} {
		t.Run(string(mode), run{mode: mode, query: query, before: before, after: after}.check)
	}
}

func TestOnlyRecordsAreWritten(t *testing.T) {
	checkAll(t, map[string]run{
		"a footnote, and a subtotal": {
			mode:   "mirror",
			query:  "id|v / 1|5 / 3|7 / 4|8",
			before: "id|v / 1|5 / 2|6 / North|=SUM(B2:B3) / 3|7 /  / Source: the ledger",
			after:  "id|v / 1|5 / North|=SUM(B2:B3) / 3|7 / 4|8 /  / Source: the ledger",
		},
		"a second table whose identifiers match": {
			query:  "id|v / a|9 / b|9",
			before: "id|v / a|1 /  / Last year / id|v / b|2",
			after:  "id|v / a|9 / b|9 /  / Last year / id|v / b|2",
		},
		"a typed total is named when it goes stale": {
			mode:     "mirror",
			query:    "id|v / a|1 / b|2 / c|4 / d|8",
			before:   "id|v / a|1 / b|2 / c|4 / All|7",
			after:    "id|v / a|1 / b|2 / c|4 / d|8 / All|7",
			problems: "total_typed",
		},
		"a total that the query returns is a record": {
			query:  "id|v / a|1 / b|2 / c|5 / All|8",
			before: "id|v / a|1 / b|2 / c|4 / All|7",
			after:  "id|v / a|1 / b|2 / c|5 / All|8",
		},
		"and goes when it leaves, if overwrite wrote it": {
			mode:    "overwrite",
			earlier: "k|v / a|1 / b|2 / c|4 / All|7",
			query:   "k|v / a|1 / b|2 / c|4",
			before:  "k|v / a|1 / b|2 / c|4 / All|7",
			after:   "k|v / a|1 / b|2 / c|4",
		},
		"a record after a gap, with a rank beside it": {
			mode:   "mirror",
			query:  "id|v / 1|5",
			before: "id|v|Rank / 1|5|=RANK(B2,B:B) /  / 2|6|=RANK(B4,B:B)",
			after:  "id|v|Rank / 1|5|=RANK(B2,B:B) / ",
		},
		"a row in doubt is spared": {
			mode:     "mirror",
			query:    "id|v / Ann|1 / Bo|2",
			before:   "id|v / Ann|1 / Interns / Bo|2",
			problems: "rows_spared 3:3",
		},
		"a row that mirror emptied goes once its note does": {
			mode:    "mirror",
			earlier: "id|v / Ann|1 / Cy| / Bo|2",
			query:   "id|v / Ann|1 / Bo|2",
			before:  "id|v / Ann|1 / Cy / Bo|2",
			after:   "id|v / Ann|1 / Bo|2",
		},
		"overwrite leaves blank rows that the total leaves out": {
			mode:   "overwrite",
			query:  "k|v / a|3",
			before: "k|v /  / b|2 / Total|=SUM(B3:B3)",
			after:  "k|v /  / a|3 / Total|=SUM(B3:B3)",
		},
		"a header that was sorted in": {
			query:    "id|v / a1|1 / m2|2",
			before:   "a1|1 / id|v / m2|2",
			problems: "header_sorted_in",
		},
		"a merge over a cell that must differ": {
			query:    "id|v / 1|a / 2|b / 3|c",
			before:   "id|v / 1|a / 2 / 3|x",
			merges:   []grid.Area{{Top: 1, Bottom: 3, Left: 1, Right: 2}},
			after:    "id|v / 1|a / 2 / 3|c",
			problems: "merges_in_the_way B2:B3",
		},
		"a total that Google would not take back": {
			query:    "id|v / 1|5 / 2|6",
			before:   "id|v / 1|5 / Total|=SUM(B2:B2)+SUM(Costs[Tax])",
			after:    "id|v / 1|5 / 2|6 / Total|=SUM(B2:B2)+SUM(Costs[Tax])",
			problems: "total_stuck B3",
		},
	})
}

func TestLookAlikes(t *testing.T) {
	checkAll(t, map[string]run{
		"a code that displays with its zeros": {
			query: "id|v / '02134|b", before: "id|v / 2134{00000}~02134|a", after: "id|v / 2134|b",
		},
		"an exact match wins": {
			query:  "id|v / '02134|b",
			before: "id|v / 2134{00000}~02134|a / '02134|a",
			after:  "id|v / 2134|a / '02134|b",
		},
		"another Unicode form": {
			query: "id|v / café|b", before: "id|v / cafe\u0301\u200e|a", after: "id|v / cafe\u0301\u200e|b",
		},
		"spaces for underscores, and a header that became a date": {
			query:  "id|first_name|Jan 2025 / 1|b|2",
			before: "id|First Name|45658{mmm yyyy}~Jan 2025 / 1|a|1",
			after:  "id|First Name|45658{mmm yyyy}~Jan 2025 / 1|b|2",
		},
	})
}

func TestWhoseColumn(t *testing.T) {
	const typed = "id|v / 1|a / 2|b / 3|c"
	checkAll(t, map[string]run{
		"a first run would replace formulas": {
			query: "id|v / 1|2", before: "id|v / 1|=A2*2", problems: "first_run_formulas B2",
		},
		"or most values": {query: "id|v / 1|x / 2|y / 3|z", before: typed, problems: "first_run_values"},
		"unless fields lists the column": {
			spec:  mapping.Spec{Fields: []mapping.Field{{Header: "v", From: "v"}}},
			query: "id|v / 1|x / 2|y / 3|z", before: typed, after: "id|v / 1|x / 2|y / 3|z",
		},
		"or exclude does": {
			spec:  mapping.Spec{Exclude: []string{"V"}},
			query: "id|v / 1|x / 2|y / 3|z", before: typed,
		},
		"later, a typed formula is put right": {
			earlier: "id|v / 1|2", query: "id|v / 1|2", before: "id|v / 1|=1+1", after: "id|v / 1|2",
			problems: "formulas_replaced B2",
		},
		"a column that left is named, and keeps no row": {
			mode: "mirror", earlier: "id|v|w / 1|a|x", query: "id|v / 1|a",
			before: "id|v|w / 1|a|x / 2|b|y", after: "id|v|w / 1|a|x", problems: "column_left",
		},
		"overwrite empties it": {
			mode: "overwrite", earlier: "k|v|w / 1|a|x", query: "k|v / 2|b",
			before: "k|v|w / 1|a|x", after: "k|v / 2|b", problems: "column_dropped",
		},
		"a column that turns up through a star is held back": {
			earlier: "id|v / 1|a",
			query:   "id|v|salary / 1|b|9", before: "id|v / 1|a", after: "id|v / 1|b", problems: "columns_withheld",
		},
		"one that the SQL names is added": {
			spec: mapping.Spec{AsksFor: func(string) bool { return true }}, earlier: "id|v / 1|a",
			query: "id|v|bonus / 1|a|9", before: "id|v / 1|a", after: "id|v|bonus / 1|a|9",
		},
		"all_columns": {
			spec:  mapping.Spec{AllColumns: true, Fields: []mapping.Field{{Header: "Value", From: "v"}}},
			query: "id|v|w / 1|a|b", after: "id|Value|w / 1|a|b",
		},
	})
}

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
	allowing := func(guard mapping.Allowance) mapping.Spec { return mapping.Spec{Allow: []mapping.Allowance{guard}} }
	doubled := table("id|v", "k#|name #", "K-#|name #")
	runs := map[string]run{
		"emptying":            {query: table("id|v", "k#"), problems: "emptying"},
		"emptying allowed":    {spec: allowing("emptying"), query: table("id|v", "k#"), after: table("id|v", "k#")},
		"twins":               {query: table("id|v", "K-#|name #"), problems: "twins"},
		"twins allowed":       {spec: allowing("twins"), query: table("id|v", "K-#|name #"), after: doubled},
		"twins forced":        {spec: mapping.Spec{Force: true}, query: table("id|v", "K-#|name #"), after: doubled},
		"a weak identifier":   {query: table("id|v", "k10|name #"), problems: "identifier_too_weak"},
		"min_rows":            {spec: mapping.Spec{MinRows: 13}, query: full, problems: "min_rows"},
		"only new rows":       {query: table("id|v", "n#|new #"), after: table("id|v", "k#|name #", "n#|new #")},
		"every value changes": {query: table("id|v", "k#|other #"), after: table("id|v", "k#|other #")},
		"a daily snapshot": {
			spec:   mapping.Spec{Identifier: []string{"id", "day"}},
			query:  table("id|day|v", "k#|45001{d}|#"),
			before: table("id|day|v", "k#|45000{d}|#"),
			after:  table("id|day|v", "k#|45000{d}|#", "k#|45001{d}|#"),
		},
	}
	for name, r := range runs {
		r.before = cmp.Or(r.before, full)
		r.earlier = r.before
		t.Run(name, r.check)
	}
}

func TestNewRowsTakeTheFormatsThatTheirValuesNeed(t *testing.T) {
	spec := mapping.Spec{Mode: mapping.ModeName("upsert").Mode(), Identifier: []string{"id"}, ParseText: true}
	tab := mapping.Tab{Snapshot: sketch.Tab("")}
	sync(t, spec, "id|v / 1|€5", &tab)
	sync(t, spec, "id|v / 1|€5 / 2|$7", &tab)
	patterns := []string{tab.Row(1).At(1).Format.Pattern, tab.Row(2).At(1).Format.Pattern}
	if !slices.EqualFunc(patterns, []string{"€", "$"}, strings.Contains) {
		t.Errorf("the patterns are %q", patterns)
	}
}
