package writeback_test

import (
	"fmt"
	"testing"

	. "sheetsync/integration/world"

	"sheetsync/internal/sheetsim"
)

const withInputs = "mode: mirror, max_delete: 100%, " +
	"inputs: {Status: {one_of: [open, won, '+1']}, Next call: {type: date}, Done: {type: boolean}, Notes: {}}"

var inputsHeader = []any{"id", "v", "Status", "Next call", "Done", "Notes"}

// accounts returns a result with some identifiers.
func accounts(ids ...any) Rows {
	result := Rows{{"id", "v"}}
	for _, id := range ids {
		result = append(result, []any{id, fmt.Sprint("v", id)})
	}
	return result
}

// controlsOf spells the rules of one row's cells.
func controlsOf(w *World, row int) (spelt string) {
	for column := range len(inputsHeader) {
		if rule := w.Cell(row, column).Validation; rule != nil {
			spelt += fmt.Sprint(column, *rule)
		}
	}
	return spelt
}

const allControls = "2 {ONE_OF_LIST [open won +1] false}3 {DATE_IS_VALID [] false}4 {BOOLEAN [] false}"

func TestInputsAreMadeWithTheirControls(t *testing.T) {
	tabs := map[string]Rows{
		"a missing tab":     nil,
		"only a header":     {{"id", "v"}},
		"a tab with a row":  {{"id", "v"}, {1, "v1"}},
		"one input already": {{"id", "v", " status"}, {1, "v1"}},
	}
	for name, tab := range tabs {
		t.Run(name, func(t *testing.T) {
			w := NewWorld(t, tab...)
			w.Settle(withInputs, accounts(1, 2)...)
			w.Settle(withInputs, accounts(1, 2, 3)...)
			w.Edit(func(tab *sheetsim.Tab) { tab.Set(0, 2, "Status") })
			w.WantTab(inputsHeader, []any{1, "v1"}, []any{2, "v2"}, []any{3, "v3"})
			for row, expected := range []string{"", allControls, allControls, allControls, ""} {
				Want(t, fmt.Sprint("row ", row), controlsOf(w, row), expected)
			}
		})
	}
}

func TestAControlIsRewrittenOnlyWhenTheFileChangesIt(t *testing.T) {
	for _, small := range []int{0, 1} {
		w := NewWorld(t)
		w.SmallTab = small
		const keys = "inputs: {Status: {one_of: [open, won]}}"
		w.Settle(keys, accounts(1)...)
		coloured := &sheetsim.Validation{Type: "ONE_OF_LIST", Choices: []string{"open", "won"}, Coloured: true}
		w.Edit(func(tab *sheetsim.Tab) { tab.Set(1, 2, sheetsim.Cell{Value: "won", Validation: coloured}) })
		w.Settle(keys, accounts(1, 2)...)
		Want(t, "the rules", controlsOf(w, 1)+controlsOf(w, 2),
			"2 {ONE_OF_LIST [open won] true}2 {ONE_OF_LIST [open won] true}")

		w.Settle("inputs: {Status: {one_of: [won]}}", accounts(1, 2, 3)...)
		Want(t, "the new rule", controlsOf(w, 1)+controlsOf(w, 3),
			"2 {ONE_OF_LIST [won] false}2 {ONE_OF_LIST [won] false}")
		w.Settle("inputs: {Status: {}}", accounts(1, 2, 3)...)
		Want(t, "no rule", controlsOf(w, 1)+controlsOf(w, 3), "")
		Want(t, "what was typed", w.Cell(1, 2).Value, any("won"))
	}
}

func TestInputsJoinATableAndLeaveItsTypedColumns(t *testing.T) {
	w := NewWorld(t, []any{"id", "Status", "v", "aside"}, []any{1, "", "v1"})
	w.Edit(func(tab *sheetsim.Tab) {
		tab.Tables = []sheetsim.Table{{Name: "T", Area: sheetsim.Area{Bottom: 2, Right: 3},
			Types: []string{"", "DROPDOWN"}}}
	})
	w.Settle("inputs: {Status: {one_of: [a]}, Done: {type: boolean}}", accounts(1, 2)...)
	w.WantTab([]any{"id", "Status", "v", "Done", "aside"}, []any{1, "", "v1"}, []any{2, "", "v2"})
	Want(t, "the rules", controlsOf(w, 2), "3 {BOOLEAN [] false}")
}

func TestWithoutAWritebackAnInputKeepsItsRow(t *testing.T) {
	w := NewWorld(t)
	w.Settle(withInputs, accounts(1, 2, 3)...)
	w.Edit(func(tab *sheetsim.Tab) { tab.Set(1, 2, "won") })
	w.Settle(withInputs, accounts(3)...)
	w.WantTab(inputsHeader, []any{1, "", "won"}, []any{3, "v3"})
}

func TestAQueryNeverWritesAnInput(t *testing.T) {
	w := NewWorld(t)
	result := Rows{{"id", "status", "v"}, {1, "from the warehouse", "v1"}}
	report := w.Settle(withInputs, result...)
	WantText(t, report.Problems[0], `"status" is not written`)
	w.WantTab(inputsHeader, []any{1, "v1"})

	w.Results["other"] = Rows{{"id", "Owner"}, {1, "x"}}
	runner, jobs := w.Runner(map[string]string{"other": "mode: update"})
	Want(t, "another sync", runner.Run(t.Context(), jobs[0]).Status, OK)
	w.Refuse("inputs: {Owner: {}}", accounts(1), `"Owner" is an input`, "the sync other writes")
}

func TestProtectWarnsOfTheSyncedColumns(t *testing.T) {
	w := NewWorld(t, []any{"Title"}, []any{"id", "v"}, []any{1, "v1"})
	warnings := func() (spelt string) {
		w.Edit(func(tab *sheetsim.Tab) {
			for _, p := range tab.Protected {
				spelt += fmt.Sprintln(p.Top, p.Bottom, p.Left, p.Right, p.WarningOnly)
			}
		})
		return spelt
	}
	w.Edit(func(tab *sheetsim.Tab) {
		tab.Protected = []sheetsim.Protection{{Bottom: 1, Right: 9, WarningOnly: true}}
	})
	peoples := "0 1 0 9 true\n"
	w.Settle(withInputs+", protect: warn", accounts(1, 2)...)
	Want(t, "at first", warnings(), peoples+"1 0 0 2 true\n")
	w.Edit(func(tab *sheetsim.Tab) { tab.InsertColumns(1, 1) })
	peoples = "0 1 0 10 true\n"
	w.Settle(withInputs+", protect: warn", accounts(2)...)
	Want(t, "around a column of people's", warnings(), peoples+"1 0 0 1 true\n1 0 2 3 true\n")
	w.Settle(withInputs, accounts(2)...)
	Want(t, "without the key", warnings(), peoples)
}
