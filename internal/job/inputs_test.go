package job

import (
	"fmt"
	"testing"

	"sheetsync/internal/sheetsim"
)

const withInputs = "mode: mirror, max_delete: 100%, " +
	"inputs: {Status: {one_of: [open, won, '+1']}, Next call: {type: date}, Done: {type: boolean}, Notes: {}}"

var inputsHeader = []any{"id", "v", "Status", "Next call", "Done", "Notes"}

// accounts returns a result with some identifiers.
func accounts(ids ...any) rows {
	result := rows{{"id", "v"}}
	for _, id := range ids {
		result = append(result, []any{id, fmt.Sprint("v", id)})
	}
	return result
}

// controls spells the rules of one row's cells.
func (w *world) controls(row int) (spelt string) {
	for column := range len(inputsHeader) {
		if rule := w.cell(row, column).Validation; rule != nil {
			spelt += fmt.Sprint(column, *rule)
		}
	}
	return spelt
}

const allControls = "2 {ONE_OF_LIST [open won +1] false}3 {DATE_IS_VALID [] false}4 {BOOLEAN [] false}"

func TestInputsAreMadeWithTheirControls(t *testing.T) {
	tabs := map[string]rows{
		"a missing tab":     nil,
		"only a header":     {{"id", "v"}},
		"a tab with a row":  {{"id", "v"}, {1, "v1"}},
		"one input already": {{"id", "v", " status"}, {1, "v1"}},
	}
	for name, tab := range tabs {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tab...)
			w.settle(withInputs, accounts(1, 2)...)
			w.settle(withInputs, accounts(1, 2, 3)...)
			w.edit(func(tab *sheetsim.Tab) { tab.Set(0, 2, "Status") })
			w.wantTab(inputsHeader, []any{1, "v1"}, []any{2, "v2"}, []any{3, "v3"})
			for row, expected := range []string{"", allControls, allControls, allControls, ""} {
				want(t, fmt.Sprint("row ", row), w.controls(row), expected)
			}
		})
	}
}

func TestAControlIsRewrittenOnlyWhenTheFileChangesIt(t *testing.T) {
	for _, small := range []int{0, 1} {
		w := newWorld(t)
		w.smallTab = small
		const keys = "inputs: {Status: {one_of: [open, won]}}"
		w.settle(keys, accounts(1)...)
		coloured := &sheetsim.Validation{Type: "ONE_OF_LIST", Choices: []string{"open", "won"}, Coloured: true}
		w.edit(func(tab *sheetsim.Tab) { tab.Set(1, 2, sheetsim.Cell{Value: "won", Validation: coloured}) })
		w.settle(keys, accounts(1, 2)...)
		want(t, "the rules", w.controls(1)+w.controls(2),
			"2 {ONE_OF_LIST [open won] true}2 {ONE_OF_LIST [open won] true}")

		w.settle("inputs: {Status: {one_of: [won]}}", accounts(1, 2, 3)...)
		want(t, "the new rule", w.controls(1)+w.controls(3), "2 {ONE_OF_LIST [won] false}2 {ONE_OF_LIST [won] false}")
		w.settle("inputs: {Status: {}}", accounts(1, 2, 3)...)
		want(t, "no rule", w.controls(1)+w.controls(3), "")
		want(t, "what was typed", w.cell(1, 2).Value, any("won"))
	}
}

func TestInputsJoinATableAndLeaveItsTypedColumns(t *testing.T) {
	w := newWorld(t, []any{"id", "Status", "v", "aside"}, []any{1, "", "v1"})
	w.edit(func(tab *sheetsim.Tab) {
		tab.Tables = []sheetsim.Table{{Name: "T", Area: sheetsim.Area{Bottom: 2, Right: 3},
			Types: []string{"", "DROPDOWN"}}}
	})
	w.settle("inputs: {Status: {one_of: [a]}, Done: {type: boolean}}", accounts(1, 2)...)
	w.wantTab([]any{"id", "Status", "v", "Done", "aside"}, []any{1, "", "v1"}, []any{2, "", "v2"})
	want(t, "the rules", w.controls(2), "3 {BOOLEAN [] false}")
}

func TestWithoutAWritebackAnInputKeepsItsRow(t *testing.T) {
	w := newWorld(t)
	w.settle(withInputs, accounts(1, 2, 3)...)
	w.edit(func(tab *sheetsim.Tab) { tab.Set(1, 2, "won") })
	w.settle(withInputs, accounts(3)...)
	w.wantTab(inputsHeader, []any{1, "", "won"}, []any{3, "v3"})
}

func TestAQueryNeverWritesAnInput(t *testing.T) {
	w := newWorld(t)
	result := rows{{"id", "status", "v"}, {1, "from the warehouse", "v1"}}
	report := w.settle(withInputs, result...)
	wantText(t, report.Problems[0], `"status" is not written`)
	w.wantTab(inputsHeader, []any{1, "v1"})

	w.results["other"] = rows{{"id", "Owner"}, {1, "x"}}
	runner, jobs := w.runner(map[string]string{"other": "mode: update"})
	want(t, "another sync", runner.Run(t.Context(), jobs[0]).Status, OK)
	w.refuse("inputs: {Owner: {}}", accounts(1), `"Owner" is an input`, "the sync other writes")
}

func TestProtectWarnsOfTheSyncedColumns(t *testing.T) {
	w := newWorld(t, []any{"Title"}, []any{"id", "v"}, []any{1, "v1"})
	warnings := func() (spelt string) {
		w.edit(func(tab *sheetsim.Tab) {
			for _, p := range tab.Protected {
				spelt += fmt.Sprintln(p.Top, p.Bottom, p.Left, p.Right, p.WarningOnly)
			}
		})
		return spelt
	}
	w.edit(func(tab *sheetsim.Tab) {
		tab.Protected = []sheetsim.Protection{{Bottom: 1, Right: 9, WarningOnly: true}}
	})
	peoples := "0 1 0 9 true\n"
	w.settle(withInputs+", protect: warn", accounts(1, 2)...)
	want(t, "at first", warnings(), peoples+"1 0 0 2 true\n")
	w.edit(func(tab *sheetsim.Tab) { tab.InsertColumns(1, 1) })
	peoples = "0 1 0 10 true\n"
	w.settle(withInputs+", protect: warn", accounts(2)...)
	want(t, "around a column of people's", warnings(), peoples+"1 0 0 1 true\n1 0 2 3 true\n")
	w.settle(withInputs, accounts(2)...)
	want(t, "without the key", warnings(), peoples)
}
