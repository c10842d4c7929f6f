package table_test

import (
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/mapping"
	"sheetsync/sink/grid"
)

const three = "id|v / 1|a / 2|b / 3|c"

func TestRowsThatPeopleAdd(t *testing.T) {
	const cities = "city|v / Oslo|1 / Lima|2 / Rome|4"
	byCity := mapping.Spec{Identifier: mapping.Identifier{Columns: []string{"city"}}}
	scene.CheckAll(t, map[string]scene.Scene{
		"stay under the new records of a mirror": {
			Mode: "mirror", Earlier: three, Query: "id|v / 1|a / 3|c / 4|d",
			Before: three + " / 90|mine", After: "id|v / 1|a / 3|c / 4|d / 90|mine", Problems: "rows_added 5:5",
		},
		"go if the file says so": {
			Mode: "mirror", Spec: mapping.Spec{DeletesAdded: true}, Earlier: three, Query: three,
			Before: three + " / 90|mine", After: three,
		},
		"are not named by a mode that would leave them anyway": {
			Earlier: three, Query: three, Before: three + " / 90|mine",
		},
		"are records once the query returns them": {
			Mode: "mirror", Earlier: three, Query: three + " / 90|theirs",
			Before: three + " / 90|mine", After: three + " / 90|theirs", Problems: "edits_put_right 5:5",
		},
		"keep their gap": {
			Mode: "mirror", Spec: byCity, Earlier: cities, Query: cities + " / Bern|8",
			Before: cities + " /  / Budget|500", After: cities + " / Bern|8 /  / Budget|500",
			Problems: "rows_added 6:6",
		},
		"are passed over by overwrite": {
			Mode: "overwrite", Earlier: cities, Query: "city|v / Bern|8 / Kyiv|9",
			Before: "city|v / Oslo|1 / Mine|7 / Lima|2 / Rome|4", After: "city|v / Bern|8 / Mine|7 / Kyiv|9",
			Problems: "rows_added 3:3",
		},
		"also where they have deleted another": {
			Mode: "overwrite", Earlier: cities, Query: cities,
			Before: "city|v / Lima|2 / Rome|4 / Mine|7", After: cities + " / Mine|7", Problems: "rows_added 4:4",
		},
		"are no record of ours that is the sum of the others": {
			Mode: "mirror", Spec: byCity, Earlier: cities + " / Bern|7", Query: cities,
			Before: cities + " / Bern|7", After: cities,
		},
		"nor one that looks like a heading": {
			Mode: "mirror", Spec: byCity, Earlier: "city|v / Oslo|1 / Lima| / Rome|4",
			Query: "city|v / Oslo|1 / Rome|4", Before: "city|v / Oslo|1 / Lima / Rome|4",
			After: "city|v / Oslo|1 / Rome|4",
		},
	})
}

func TestValuesThatPeopleChange(t *testing.T) {
	const wide = "id|v|w / 1|a|x / 2|b|y / 3|c|z / 4|d|q"
	scene.CheckAll(t, map[string]scene.Scene{
		"a cell is named": {
			Earlier: wide, Query: wide, Before: "id|v|w / 1|a|x / 2|b|typed / 3|c|z / 4|d|q", After: wide,
			Problems: "edits_put_right C3",
		},
		"so is one that was emptied": {
			Earlier: three, Query: three, Before: "id|v / 1|a / 2 / 3|c", After: three, Problems: "edits_put_right B3",
		},
		"the row is, if the query has changed it too": {
			Earlier: three, Query: "id|v / 1|new / 2|new / 3|c", Before: "id|v / 1|a / 2|typed / 3|c",
			After: "id|v / 1|new / 2|new / 3|c", Problems: "edits_put_right 3:3",
		},
		"overwrite takes no edit for an added row": {
			Mode: "overwrite", Earlier: wide, Query: wide, After: wide,
			Before: "id|v|w / 1|a|x / 2|b|y / 3|c|z / 4|d|typed", Problems: "edits_put_right C5",
		},
		"two rows may swap": {
			Earlier: three, Query: three, Before: "id|v / 1|b / 2|a / 3|c", After: three,
			Problems: "edits_put_right B2 B3",
		},
		"three may not": {
			Earlier: three, Query: three, Before: "id|v / 2|a / 3|b / 1|c", Problems: "identifiers_sorted 2:2 3:3 4:4",
		},
		"whatever else has been typed": {
			Earlier: wide, Query: wide, Before: "id|v|w / 2|a|x / 3|b|y / 1|c|z / 4|typed|q",
			Problems: "identifiers_sorted 2:2 3:3 4:4",
		},
		"unless the run is forced": {
			Flags: mapping.Flags{Force: true}, Earlier: three, Query: three, Before: "id|v / 2|a / 3|b / 1|c",
			After: "id|v / 2|b / 3|c / 1|a", Problems: "edits_put_right",
		},
		"whole rows may be sorted": {Earlier: three, Query: three, Before: "id|v / 3|c / 1|a / 2|b"},
		"an emptied identifier is not added again, though the query has changed its row": {
			Earlier: three, Query: "id|v / 1|a / 2|new / 3|c / 4|d", Before: "id|v / 1|a / |b / 3|c",
			After: "id|v / 1|a / |b / 3|c / 4|d", Problems: "identifier_emptied A3",
		},
	})
}

func TestAColumnOfNulls(t *testing.T) {
	const nulls, typed = "id|v / 1| / 2| / 3|", "id|v / 1 / 2|mine / 3"
	scene.CheckAll(t, map[string]scene.Scene{
		"empties nothing on a first run": {Query: nulls, Before: typed, Problems: "never_filled B3"},
		"nor later":                      {Earlier: nulls, Query: nulls, Before: typed, Problems: "never_filled B3"},
		"nor in overwrite":               {Mode: "overwrite", Query: nulls, Before: typed, Problems: "never_filled B3"},
		"until it is adopted": {
			Flags: mapping.Flags{Adopt: true}, Query: nulls, Before: typed, After: "id|v / 1 / 2 / 3",
		},
		"one that the sync has filled may be emptied": {
			Earlier: three, Query: nulls, Before: three, After: "id|v / 1 / 2 / 3",
		},
	})
}

func TestFindingTheTable(t *testing.T) {
	const query = "id|plan|actual / 1|5|7 / 2|6|6"
	tall := []grid.Area{{Bottom: 2, Right: 1}, {Bottom: 1, Left: 1, Right: 3}}
	scene.CheckAll(t, map[string]scene.Scene{
		"a label in a title block is no header": {
			Query: three, Before: "id|All /  / id|v / 1|a", After: "id|All /  / " + three,
		},
		"a header of two merged rows": {
			Query: query, Merges: tall, Before: "id|Q1 / |plan|actual", After: "id|Q1 / |plan|actual / 1|5|7 / 2|6|6",
		},
		"whose names may be joined": {
			Query: "id|Q1 plan|Q1 actual / 1|5|7", Merges: tall,
			Before: "id|Q1 / |plan|actual / 1|5|4", After: "id|Q1 / |plan|actual / 1|5|7",
		},
		"of like headers, those on the leftmost identifier's side": {
			Query: "id|v / 1|new", Before: "v||id|v||id|v / x||1|a||1|a", After: "v||id|v||id|v / x||1|new||1|a",
		},
		"two on that side stop the run": {Query: three, Before: "id|v|V / 1|a|a", Problems: "header_twice"},
		"so does a new one in place of the sync's own": {
			Earlier: three, Query: three, Before: "id|id|v / x|1|a / y|2|b / z|3|c", Problems: "header_twice",
		},
		"a first run spares a table at the side, however small": {
			Query: "id|v / 1|a", Before: "id||v / 1||mine", Problems: "first_run_values",
		},
		"a column that the sync writes stays its own there": {
			Earlier: "id|v / 1|a", Query: "id|v / 1|b", Before: "id||v / 1||a", After: "id||v / 1||b",
		},
		"a block under the same header is a section": {
			Query: three, Before: "id|v / 1|a /  / id|v / 2|old", After: "id|v / 1|a /  / id|v / 2|b / 3|c",
		},
		"one that repeats identifiers is a copy": {
			Mode: "mirror", Query: "id|v / 1|new / 3|c",
			Before: three + " /  / 1|a / 2|b", After: "id|v / 1|new / 3|c /  / 1|a / 2|b",
		},
		"also after some of its records have left, and come back": {
			Mode: "mirror", Earlier: "id|v / 1|a / 2|b", Query: "id|v / 1|x / 2|y / 3|z",
			Before: "id|v / 1|a / 2|b /  / 1|a / 2|b / 3|c", After: "id|v / 1|x / 2|y / 3|z /  / 1|a / 2|b / 3|c",
		},
	})
}
