package diff_test

import (
	"strings"
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/mapping"
)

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
		t.Run(string(mode), scene.Scene{Mode: mode, Query: query, Before: before, After: after}.Check)
	}
}

func TestNewRowsTakeTheFormatsThatTheirValuesNeed(t *testing.T) {
	tab, _ := scene.Scene{
		Spec:    mapping.Spec{Selection: mapping.Selection{ParseText: true}},
		Earlier: "id|v / 1|€5", Before: "id|v / 1|5{[$€]#,##0}", Query: "id|v / 1|€5 / 2|$7",
	}.Run(t)
	if pattern := tab.Row(2).At(1).Format.Pattern; !strings.Contains(pattern, "$") || strings.Contains(pattern, "€") {
		t.Errorf("the new row's pattern is %q", pattern)
	}
}
