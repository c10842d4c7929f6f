package plan_test

import (
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/sink/grid"
)

func TestOnlyRecordsAreWritten(t *testing.T) {
	scene.CheckAll(t, map[string]scene.Scene{
		"a footnote, and a subtotal": {
			Mode:   "mirror",
			Query:  "id|v / 1|5 / 3|7 / 4|8",
			Before: "id|v / 1|5 / 2|6 / North|=SUM(B2:B3) / 3|7 /  / Source: the ledger",
			After:  "id|v / 1|5 / North|=SUM(B2:B3) / 3|7 / 4|8 /  / Source: the ledger",
		},
		"a second table whose identifiers match": {
			Query:  "id|v / a|9 / b|9",
			Before: "id|v / a|1 /  / Last year / id|target / b|2",
			After:  "id|v / a|9 / b|9 /  / Last year / id|target / b|2",
		},
		"a typed total is named when it goes stale": {
			Mode:     "mirror",
			Query:    "id|v / a|1 / b|2 / c|4 / d|8",
			Before:   "id|v / a|1 / b|2 / c|4 / All|7",
			After:    "id|v / a|1 / b|2 / c|4 / d|8 / All|7",
			Problems: "total_typed",
		},
		"a total that the query returns is a record": {
			Query:  "id|v / a|1 / b|2 / c|5 / All|8",
			Before: "id|v / a|1 / b|2 / c|4 / All|7",
			After:  "id|v / a|1 / b|2 / c|5 / All|8",
		},
		"and goes when it leaves, if overwrite wrote it": {
			Mode:    "overwrite",
			Earlier: "k|v / a|1 / b|2 / c|4 / All|7",
			Query:   "k|v / a|1 / b|2 / c|4",
			Before:  "k|v / a|1 / b|2 / c|4 / All|7",
			After:   "k|v / a|1 / b|2 / c|4",
		},
		"a record after a gap, with a rank beside it": {
			Mode:   "mirror",
			Query:  "id|v / 1|5",
			Before: "id|v|Rank / 1|5|=RANK(B2,B:B) /  / 2|6|=RANK(B4,B:B)",
			After:  "id|v|Rank / 1|5|=RANK(B2,B:B) / ",
		},
		"a row in doubt is spared": {
			Mode:     "mirror",
			Query:    "id|v / Ann|1 / Bo|2",
			Before:   "id|v / Ann|1 / Interns / Bo|2",
			Problems: "rows_in_doubt 3:3",
		},
		"a row that mirror emptied goes once its note does": {
			Mode:    "mirror",
			Earlier: "id|v / Ann|1 / Cy| / Bo|2",
			Query:   "id|v / Ann|1 / Bo|2",
			Before:  "id|v / Ann|1 / Cy / Bo|2",
			After:   "id|v / Ann|1 / Bo|2",
		},
		"overwrite leaves blank rows that the total leaves out": {
			Mode:   "overwrite",
			Query:  "k|v / a|3",
			Before: "k|v /  / b|2 / Total|=SUM(B3:B3)",
			After:  "k|v /  / a|3 / Total|=SUM(B3:B3)",
		},
		"overwrite fills a blank row among the records": {
			Mode:   "overwrite",
			Query:  "k|v / a|1 / b|2 / c|3",
			Before: "k|v / a|1 /  / b|2",
			After:  "k|v / a|1 / b|2 / c|3",
		},
		"unless the record would lack a column's formula there": {
			Mode:   "overwrite",
			Query:  "k|v / a|1 / b|2 / c|3",
			Before: "k|v|Twice / a|1|=B2*2 /  / b|2|=B4*2",
			After:  "k|v|Twice / a|1|=B2*2 /  / b|2|=B4*2 / c|3",
		},
		"an edit under a blank row is no added row": {
			Mode:     "overwrite",
			Earlier:  "k|v|w / a|1|x / b|2|y",
			Query:    "k|v|w / a|1|x / b|2|y",
			Before:   "k|v|w / a|1|x /  / b|2|typed",
			After:    "k|v|w / a|1|x / b|2|y",
			Problems: "edits_put_right",
		},
		"edited rows are known by their values before their places": {
			Mode:     "overwrite",
			Earlier:  "k|v|w / a|1|x / b|2|y / c|3|z",
			Query:    "k|v|w / a|1|x / b|2|y / c|3|z",
			Before:   "k|v|w / c|3|typed / b|2|y / d|4|added / a|1|typed",
			After:    "k|v|w / a|1|x / b|2|y / d|4|added / c|3|z",
			Problems: "edits_put_right A2 B2 C2 A5 B5 C5, rows_added 4:4",
		},
		"a header that was sorted in": {
			Query:    "id|v / a1|1 / m2|2",
			Before:   "a1|1 / id|v / m2|2",
			Problems: "header_sorted_in",
		},
		"a merge over a cell that must differ": {
			Query:    "id|v / 1|a / 2|b / 3|c",
			Before:   "id|v / 1|a / 2 / 3|x",
			Merges:   []grid.Area{{Top: 1, Bottom: 3, Left: 1, Right: 2}},
			After:    "id|v / 1|a / 2 / 3|c",
			Problems: "merges_in_the_way B2:B3",
		},
		"a total that Google would not take back": {
			Query:    "id|v / 1|5 / 2|6",
			Before:   "id|v / 1|5 / Total|=SUM(B2:B2)+SUM(Costs[Tax])",
			After:    "id|v / 1|5 / 2|6 / Total|=SUM(B2:B2)+SUM(Costs[Tax])",
			Problems: "total_stuck B3",
		},
	})
}
