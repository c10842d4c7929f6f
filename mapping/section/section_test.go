package section_test

import (
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/mapping"
	"sheetsync/sink/grid"
)

const (
	teams  = "id|team / 1|A / 2|A / 3|B / 4|B"
	banded = "id|team / Sales / 1|A / 2|A / Support / 3|B / 4|B"
)

func by(column string, excluded ...string) mapping.Spec {
	return mapping.Spec{Selection: mapping.Selection{SectionBy: column, Exclude: excluded}}
}

func TestWhereRecordsGo(t *testing.T) {
	scene.CheckAll(t, map[string]scene.Scene{
		"a new one under the last of its own section, in any letter case": {
			Query: teams + " / 5|B / 6|a", Before: banded,
			After: "id|team / Sales / 1|A / 2|A / 6|a / Support / 3|B / 4|B / 5|B",
		},
		"a blank row is enough to part two": {
			Query: teams + " / 5|A", Before: "id|team / 1|A / 2|A /  / 3|B / 4|B",
			After: "id|team / 1|A / 2|A / 5|A /  / 3|B / 4|B",
		},
		"a remark does not": {
			Query: teams + " / 5|A", Before: "id|team / 1|A / see below / 2|A / Support / 3|B / 4|B",
			After: "id|team / 1|A / see below / 2|A / 5|A / Support / 3|B / 4|B",
		},
		"sections of one record show no column": {
			Query: "id|team / 1|A / 3|B / 5|A", Before: "id|team / Sales / 1|A / Support / 3|B",
			After: "id|team / Sales / 1|A / Support / 3|B / 5|A",
		},
		"unless the file names it": {
			Spec: by("team"), Query: "id|team / 1|A / 3|B / 5|A", Before: "id|team / Sales / 1|A / Support / 3|B",
			After: "id|team / Sales / 1|A / 5|A / Support / 3|B",
		},
		"which need not be written, and then headings can say all": {
			Spec: by("team", "team"), Query: "id|v|team / 1|7|Support / 2|8|Sales",
			Before: "id|v / Sales / Support", After: "id|v / Sales / 2|8 / Support / 1|7",
		},
		"of two columns, the one that the headings mention": {
			Query:  "id|size|team / 1|S|Ops / 2|S|Ops / 3|L|Art / 4|L|Art / 5|L|Ops",
			Before: "id|size|team / Ops / 1|S|Ops / 2|S|Ops / Art / 3|L|Art / 4|L|Art",
			After:  "id|size|team / Ops / 1|S|Ops / 2|S|Ops / 5|L|Ops / Art / 3|L|Art / 4|L|Art",
		},
		"one without a section goes into the last, or stays": {
			Query: "id|team / 1|C / 2|A / 3|B / 4|B / 5|C", Before: banded,
			After: "id|team / Sales / 1|C / 2|A / Support / 3|B / 4|B / 5|C", Problems: "no_section",
		},
		"one whose value changes moves, with people's cells": {
			Query: "id|team / 1|B / 2|A / 3|B / 4|A", Problems: "rows_moved",
			Before: "id|team|Notes / Sales / 1|A|call / 2|A / Support / 3|B / 4|B|won",
			After:  "id|team|Notes / Sales / 2|A / 4|A|won / Support / 3|B / 1|B|call",
		},
		"unless it is merged with another": {
			Query: "id|team / 1|B / 2|A / 3|B / 4|B", Merges: []grid.Area{{Top: 2, Bottom: 4, Left: 2, Right: 3}},
			Before: banded, After: "id|team / Sales / 1|B / 2|A / Support / 3|B / 4|B", Problems: "move_blocked 3:3",
		},
	})
}
