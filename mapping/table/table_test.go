package table_test

import (
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/mapping"
)

func TestLookAlikes(t *testing.T) {
	scene.CheckAll(t, map[string]scene.Scene{
		"a code that displays with its zeros": {
			Query: "id|v / '02134|b", Before: "id|v / 2134{00000}~02134|a", After: "id|v / 2134|b",
		},
		"an exact match wins": {
			Query:  "id|v / '02134|b",
			Before: "id|v / 2134{00000}~02134|a / '02134|a",
			After:  "id|v / 2134|a / '02134|b",
		},
		"another Unicode form": {
			Query: "id|v / café|b", Before: "id|v / cafe\u0301\u200e|a", After: "id|v / cafe\u0301\u200e|b",
		},
		"spaces for underscores, and a header that became a date": {
			Query:  "id|first_name|Jan 2025 / 1|b|2",
			Before: "id|First Name|45658{mmm yyyy}~Jan 2025 / 1|a|1",
			After:  "id|First Name|45658{mmm yyyy}~Jan 2025 / 1|b|2",
		},
	})
}

func TestWhoseColumn(t *testing.T) {
	const typed = "id|v / 1|a / 2|b / 3|c"
	scene.CheckAll(t, map[string]scene.Scene{
		"a first run would replace formulas": {
			Query: "id|v / 1|2", Before: "id|v / 1|=A2*2", Problems: "first_run_formulas B2",
		},
		"or most values": {Query: "id|v / 1|x / 2|y / 3|z", Before: typed, Problems: "first_run_values"},
		"unless fields lists the column": {
			Spec:  selecting(mapping.Selection{Fields: []mapping.Field{{Header: "v", From: "v"}}}),
			Query: "id|v / 1|x / 2|y / 3|z", Before: typed, After: "id|v / 1|x / 2|y / 3|z",
		},
		"or exclude does": {
			Spec:  selecting(mapping.Selection{Exclude: []string{"V"}}),
			Query: "id|v / 1|x / 2|y / 3|z", Before: typed,
		},
		"later, a typed formula is put right": {
			Earlier: "id|v / 1|2", Query: "id|v / 1|2", Before: "id|v / 1|=1+1", After: "id|v / 1|2",
			Problems: "formulas_replaced B2",
		},
		"a column that left is named, and keeps no row": {
			Mode: "mirror", Earlier: "id|v|w / 1|a|x / 2|b|y", Query: "id|v / 1|a",
			Before: "id|v|w / 1|a|x / 2|b|y", After: "id|v|w / 1|a|x", Problems: "column_left",
		},
		"overwrite empties it": {
			Mode: "overwrite", Earlier: "k|v|w / 1|a|x", Query: "k|v / 2|b",
			Before: "k|v|w / 1|a|x", After: "k|v / 2|b", Problems: "column_dropped",
		},
		"a column that turns up through a star is held back": {
			Earlier: "id|v / 1|a",
			Query:   "id|v|salary / 1|b|9", Before: "id|v / 1|a", After: "id|v / 1|b", Problems: "columns_withheld",
		},
		"one that the SQL names is added": {
			Spec: selecting(mapping.Selection{AsksFor: func(string) bool { return true }}), Earlier: "id|v / 1|a",
			Query: "id|v|bonus / 1|a|9", Before: "id|v / 1|a", After: "id|v|bonus / 1|a|9",
		},
		"all_columns": {
			Spec:  selecting(mapping.Selection{AllColumns: true, Fields: []mapping.Field{{Header: "Val", From: "v"}}}),
			Query: "id|v|w / 1|a|b", After: "id|Val|w / 1|a|b",
		},
	})
}

func selecting(s mapping.Selection) mapping.Spec { return mapping.Spec{Selection: s} }
