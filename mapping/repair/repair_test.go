package repair_test

import (
	"cmp"
	"strings"
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/integration/sketch"
	"sheetsync/mapping"
	"sheetsync/mapping/formula"
	"sheetsync/mapping/repair"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// race is a run that read before, planned for the query, and found now after its write and someone's edit.
type race struct {
	before, now string
	repaired    string // "" if the repair leaves now as it is
	doubts      string
	hasRival    bool // which has written since
}

func (r race) check(t *testing.T, mode mapping.ModeName, query string) {
	t.Helper()
	d := scene.Scene{Mode: mode, Query: query, Before: r.before}.Rows(t)
	formula.Follow(d, true)
	formula.ForBatch(&d.Plan, &grid.Plan{}, d.Table.Tab.Title)
	now := sketch.Tab(r.now)
	write := repair.Write{Before: d.Table.Tab.Snapshot, Roles: table.RolesOf(d.Table), Batch: d.Plan, Now: now}
	write.Rival = r.hasRival
	planned := repair.Plan(write)
	now.Apply(planned.Plan)
	if got, want := sketch.Of(now), sketch.Of(sketch.Tab(cmp.Or(r.repaired, r.now))); got != want {
		t.Errorf("the tab is\n%s, want\n%s", got, want)
	}
	if got := sketch.Problems(planned.Doubts...); strings.TrimPrefix(got, "repair_in_doubt ") != r.doubts {
		t.Errorf("the doubts are %q, want %q", got, r.doubts)
	}
}

const usual = "id|v|Notes / 1|a|one / 2|b|two"

// The write is "new", for column v of record 1.
func TestAnUpdate(t *testing.T) {
	for name, r := range map[string]race{
		"a sort after it needs no repair": {before: usual, now: "id|v|Notes / 2|b|two / 1|new|one"},
		"a sort before it": {
			before: usual, now: "id|v|Notes / 2|new|two / 1|a|one", repaired: "id|v|Notes / 2|b|two / 1|a|one",
		},
		"a row inserted where it landed": {
			before: usual, now: "id|v|Notes / |new / 1|a|one / 2|b|two", repaired: "id|v|Notes /  / 1|a|one / 2|b|two",
		},
		"it hit the header": {before: usual, now: " / id|new|Notes / 1|a|one / 2|b|two", repaired: " / " + usual},
		"it hit the identifier": {
			before: usual, now: "|id|v|Notes / |new|a|one / |2|b|two", repaired: "|id|v|Notes / |1|a|one / |2|b|two",
		},
		"it hit a note": {
			before: usual, now: "id|Notes|v / 1|new|a / 2|two|b", repaired: "id|Notes|v / 1|one|a / 2|two|b",
		},
		"it hit a column with no header": {
			before: "id|v| / 1|a|one / 2|b|two", now: "id||v / 1|new|a / 2|two|b",
			repaired: "id||v / 1|one|a / 2|two|b",
		},
		"it hit a row with no identifier": {
			before: "id|v|Notes / 1|a / |x|loose", now: "id|v|Notes / |new|loose / 1|a",
			repaired: "id|v|Notes / |x|loose / 1|a",
		},
		"it hit one of two such rows": {
			before: "id|v|Notes / 1|a / |x|same / |y|same", now: "id|v|Notes / |new|same / |y|same / 1|a",
			repaired: "id|v|Notes / |x|same / |y|same / 1|a",
		},
		"the other of the two is gone, so the old value is not sure": {
			before: "id|v|Notes / 1|a / |x|same / |y|same", now: "id|v|Notes / |new|same / 1|a", doubts: "B2",
		},
		"it hit a formula, which comes back but may now mean something else": {
			before: "id|v|Twice / 1|a|=A2*2→2", now: "id|Twice|v / 1|new|a",
			repaired: "id|Twice|v / 1|=A2*2|a", doubts: "B2",
		},
		"the tab moved before it and after": {before: usual, now: "id|v|Notes / 1|a|one / 2|new|two", doubts: "B3"},
	} {
		t.Run(name, func(t *testing.T) { r.check(t, "upsert", "id|v / 1|new") })
	}
}

func TestARecordIsFoundThoughItsIdentifierStandsUnderTheTableToo(t *testing.T) {
	const rest = " / 2|b||q /  / Code|Rate / 1|31"
	race{
		before:   "id|v|w / 1|a|p / 2|b|q /  / Code|Rate / 1|31",
		now:      "id|v||w / 1|new|newer|p" + rest,
		repaired: "id|v||w / 1|new||p" + rest,
	}.check(t, "upsert", "id|v|w / 1|new|newer / 2|b|q")
}

// The write is a new row, for record 3.
func TestAnInsert(t *testing.T) {
	for name, r := range map[string]race{
		"under the last record, it stays": {before: usual, now: "id|v|Notes / 2|b|two / 1|a|one / 3|c"},
		"among the records, it is taken out": {
			before: usual, now: " / id|v|Notes / 1|a|one / 3|c / 2|b|two", repaired: " / " + usual,
		},
		"under moved columns, it is taken out": {
			before: usual, now: "v|id|Notes / a|1|one / b|2|two / 3|c", repaired: "v|id|Notes / a|1|one / b|2|two",
		},
		"under moved columns and sorted away, it is named": {
			before: usual, now: "v|id|Notes / 3|c / a|1|one / b|2|two", doubts: "2:2",
		},
	} {
		t.Run(name, func(t *testing.T) { r.check(t, "add", "id|v / 3|c") })
	}
}

// The write is a new row for record 3, with its formula, and stretches a total that has the same shape.
func TestAColumnsFormulaIsNoStrayTotal(t *testing.T) {
	const before = "id|v|Sum / 1|5|=SUM(B2:B2) / 2|6|=SUM(B3:B3) / Total|=SUM(B2:B3)"
	const kept = "id|v|Sum / 1|5|=SUM(B2:B2) / 2|6|=SUM(B3:B3) / 3|7|=SUM(B4:B4) / "
	const sorted = "id|v|Sum / 3|7|=SUM(B2:B2) / 1|5|=SUM(B3:B3) / 2|6|=SUM(B4:B4) / "
	const total = " / Total|=SUM(B2:B5)"
	for name, r := range map[string]race{
		"in a row that has come since": {before: before, now: kept + "4|8|=SUM(B5:B5)" + total},
		"after a sort":                 {before: before, now: sorted + "4|8|=SUM(B5:B5)" + total},
		"but the total's own is":       {before: before, now: sorted + "4|8|=SUM(B2:B4)" + total, doubts: "C5"},
	} {
		t.Run(name, func(t *testing.T) { r.check(t, "add", "id|v / 3|7") })
	}
}

// The write is a new row for record 3. A rival has added record 4 since.
func TestATotalThatLeavesOutARivalsRowsIsNamed(t *testing.T) {
	const before, rows = "id|v / 1|5 / 2|6 / Total|=SUM(B2:B3)", "id|v / 1|5 / 2|6 / 3|7 / 4|8 / "
	for total, doubts := range map[string]string{"Total|=SUM(B2:B5)": "", "Total|=SUM(B2:B4)": "B6"} {
		race{before: before, now: rows + total, hasRival: true, doubts: doubts}.check(t, "add", "id|v / 3|7")
	}
}

// The write deletes row 2, which held record 1.
func TestADelete(t *testing.T) {
	const before = "id|v|Notes / 1|a / 2|b|two / 3|c"
	for name, r := range map[string]race{
		"a sort after it needs no repair": {before: before, now: "id|v|Notes / 3|c / 2|b|two"},
		"it hit another record, which is put back": {
			before: before, now: "id|v|Notes / 3|c / 1|a", repaired: "id|v|Notes / 3|c / 1|a / 2|b|two",
		},
		"it hit the header, which is put back": {
			before: before, now: " / 1|a / 2|b|two / 3|c", repaired: " / " + before,
		},
	} {
		t.Run(name, func(t *testing.T) { r.check(t, "mirror", "id|v / 2|b / 3|c") })
	}
}
