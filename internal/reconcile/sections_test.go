package reconcile_test

import (
	"fmt"
	"slices"
	"testing"

	. "sheetsync/integration/world"

	"sheetsync/internal/sheetsim"
)

var subtotalled = Rows{
	{"id", "v"},
	{"North"}, {1, 1}, {2, 2}, {3, 3}, {"Subtotal", Formula("=SUM(B3:B5)", 6)}, {},
	{"South"}, {4, 4}, {5, 5}, {"Subtotal", Formula("=SUM(B9:B10)", 9)},
	{"Total", Formula("=B6+B11", 15)},
}

// resultWith returns a result with a record for each number.
func resultWith(ids ...int) Rows {
	result := Rows{{"id", "v"}}
	for _, id := range ids {
		result = append(result, []any{id, id})
	}
	return result
}

func TestTheLastSectionsSubtotalTakesInNewRecords(t *testing.T) {
	w := NewWorld(t, subtotalled...)
	report := w.Settle("batch_rows: 2", resultWith(1, 2, 3, 4, 5, 6, 7, 8)...)
	Want(t, "problems", fmt.Sprint(report.Problems), "[]")
	w.WantTab(slices.Concat(subtotalled[:10],
		Rows{{6, 6}, {7, 7}, {8, 8}, {"Subtotal", "=SUM(B9:B13)"}, {"Total", "=B6+B14"}})...)
}

func TestASubtotalFollowsThoughRowsMoveUnderTheWrite(t *testing.T) {
	for name, c := range map[string]struct {
		edit  func(*sheetsim.Tab)
		shift int
	}{
		"a row above the header":     {func(tab *sheetsim.Tab) { tab.InsertRows(0, 1) }, 1},
		"a row in the first section": {func(tab *sheetsim.Tab) { tab.InsertRows(3, 1) }, 1},
		"the gap is deleted":         {func(tab *sheetsim.Tab) { tab.DeleteRows(6, 1) }, -1},
	} {
		t.Run(name, func(t *testing.T) {
			w := NewWorld(t, subtotalled...)
			w.Once(sheetsim.Fault{Before: w.Person(c.edit)})
			report := w.Sync("", resultWith(1, 2, 3, 4, 5, 6)...)
			Want(t, "added", report.Added, 1)
			Want(t, "the subtotal", w.Cell(11+c.shift, 1).Formula, fmt.Sprintf("=SUM(B%d:B%d)", 9+c.shift, 11+c.shift))
			Want(t, "the total", w.Cell(12+c.shift, 1).Formula,
				fmt.Sprintf("=B%d+B%d", 6+max(0, c.shift), 12+c.shift))
		})
	}
}

func TestNewRecordsGoWhereATotalWaitsForThem(t *testing.T) {
	for _, gap := range [][]any{{"North"}, {}} {
		w := NewWorld(t, []any{"id", "v"}, gap, []any{}, []any{"Total", Formula("=SUM(B3:B3)", 0)})
		w.Settle("", resultWith(1, 2)...)
		w.WantTab([]any{"id", "v"}, gap, []any{1, 1}, []any{2, 2}, []any{}, []any{"Total", "=SUM(B3:B5)"})
	}
}

func TestAnUndoPutsEachRowBackInItsSection(t *testing.T) {
	headed := Rows{
		{"id", "v"}, {"North"}, {1, 1}, {2, 2}, {3, 3}, {"South"}, {4, 4}, {5, 5},
		{"Total", Formula("=SUM(B3:B8)", 15)},
	}
	eachHasOne := [][]int{{2, 3, 5}, {1, 2, 4}, {2, 5}, {3, 4}, {1, 3, 4, 5}}
	for name, c := range map[string]struct {
		tab     Rows
		results [][]int
	}{
		"subtotals": {subtotalled, eachHasOne},
		"headings":  {headed, append(eachHasOne, []int{4, 5}, []int{1, 2, 3}, []int{5})},
	} {
		for _, ids := range c.results {
			t.Run(fmt.Sprint(name, ids), func(t *testing.T) {
				w := NewWorld(t, c.tab...)
				defer w.Remember()()
				run := w.Sync("mode: mirror, max_delete: 100%", resultWith(ids...)...)
				Want(t, "deleted", run.Deleted, 5-len(ids))
				Want(t, "problems", fmt.Sprint(w.Undo(run).Problems), "[]")
				w.WantTab(c.tab...)
			})
		}
	}
}

func TestAnUndoThatIsCutShortKeepsTheRowsInOrder(t *testing.T) {
	before := resultWith(1, 2, 3, 4, 5, 6)
	w := NewWorld(t, before...)
	defer w.Remember()()
	run := w.Sync("mode: mirror, max_delete: 100%", resultWith(1, 6)...)
	w.Once(sheetsim.Fault{After: func() { w.Once(sheetsim.Fault{Status: 403}) }})
	Want(t, "rows put back at first", w.Undo(run).Added, 2)
	Want(t, "and then", w.Undo(run).Added, 2)
	w.WantTab(before...)
}

func TestSubtotalsThatReadAlikeStayTheirSectionsAfterARepair(t *testing.T) {
	teams := func(names string) Rows {
		result := Rows{{"id", "team", "v"}}
		for i, name := range names {
			result = append(result, []any{i + 1, string(name), 1})
		}
		return result
	}
	for _, c := range []struct {
		keys, teams string
		typedAt     int
		want        string
	}{
		{"added_rows: keep", "AAABBBAB", 8, "[=SUM(C2:C5) =SUM(C7:C10)]"},
		{"added_rows: delete", "AAABBBA", 2, "[=SUM(C2:C5) =SUM(C7:C9)]"},
		{"added_rows: delete", "AAABBBA", 4, "[=SUM(C2:C5) =SUM(C7:C9)]"},
	} {
		keys, first := "mode: mirror, section_by: team, "+c.keys, teams("AAABBB")
		w := NewWorld(t, slices.Concat(first[:4], Rows{{"Subtotal", "", Formula("=SUM(C2:C4)", 3)}},
			first[4:], Rows{{"Subtotal", "", Formula("=SUM(C6:C8)", 3)}})...)
		w.Settle(keys, first...)
		w.Once(sheetsim.Fault{Before: func() { w.Book(func(book *sheetsim.Book) { typeRow(book, c.typedAt) }) }})
		w.Settle(keys, teams(c.teams)...)
		var subtotals []any
		w.Edit(func(tab *sheetsim.Tab) {
			for _, row := range tab.Values() {
				if row[0] == "Subtotal" {
					subtotals = append(subtotals, row[2])
				}
			}
		})
		Want(t, fmt.Sprint(c.keys, " and a row at ", c.typedAt), fmt.Sprint(subtotals), c.want)
	}
}

func TestASubtotalTakesInARecordThatAnUndoBringsBackBeyondPeoplesRow(t *testing.T) {
	const keys = "mode: mirror, section_by: team"
	for typedAt, change := range map[int]func(Rows) Rows{
		2: func(result Rows) Rows { return slices.Replace(result, 1, 2, []any{1, "B", 1}) },
		3: func(result Rows) Rows { return slices.Delete(result, 3, 4) },
	} {
		result := Rows{{"id", "team", "v"}, {1, "A", 1}, {2, "A", 1}, {3, "A", 1}, {4, "B", 1}, {5, "B", 1}}
		w := NewWorld(t, slices.Concat(result[:4], Rows{{"Subtotal", "", Formula("=SUM(C2:C4)", 3)}},
			result[4:], Rows{{"Subtotal", "", Formula("=SUM(C6:C7)", 2)}})...)
		forget := w.Remember()
		w.Settle(keys, result...)
		w.Book(func(book *sheetsim.Book) { typeRow(book, typedAt) })
		w.Undo(w.Sync(keys, change(result)...), keys)
		Want(t, "the ends of the section, and its subtotal",
			fmt.Sprint(w.Cell(1, 0).Value, w.Cell(4, 0).Value, w.Cell(5, 2).Formula), "1 3=SUM(C2:C5)")
		forget()
	}
}

var parted = Rows{{"id", "team"}, {1, "A"}, {4, "A"}, {}, {2, "B"}, {3, "B"}}

func TestASortKeepsSectionsThatABlankRowParts(t *testing.T) {
	w := NewWorld(t, parted...)
	w.Settle("sort: -id", []any{"id", "team"}, []any{1, "A"}, []any{2, "B"}, []any{3, "B"}, []any{4, "A"})
	w.WantTab([]any{"id", "team"}, []any{4, "A"}, []any{1, "A"}, []any{}, []any{3, "B"}, []any{2, "B"})
}

func TestAnUndoPutsEachRowBackOnItsSideOfABlankRow(t *testing.T) {
	for name, result := range map[string]Rows{
		"the first under it has left": {{1, "A"}, {4, "A"}, {3, "B"}},
		"all above it have left":      {{2, "B"}, {3, "B"}},
		"all under it have left":      {{1, "A"}, {4, "A"}},
		"one has moved down":          {{1, "A"}, {4, "B"}, {2, "B"}, {3, "B"}},
		"one has moved up":            {{1, "A"}, {4, "A"}, {2, "A"}, {3, "B"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := NewWorld(t, parted...)
			defer w.Remember()()
			run := w.Sync("mode: mirror, section_by: team, max_delete: 100%", slices.Concat(parted[:1], result)...)
			Want(t, "problems", fmt.Sprint(w.Undo(run).Problems), "[]")
			w.WantTab(parted...)
		})
	}
}

func TestABlankRowPartsNoSectionThatHasASubtotal(t *testing.T) {
	header, subtotal := []any{"id", "team"}, func(rows string) []any { return []any{"Subtotal", Formula(rows, 2)} }
	w := NewWorld(t, header, []any{1, "A"}, []any{}, []any{2, "A"}, subtotal("=COUNTA(B2:B4)"),
		[]any{3, "B"}, []any{4, "B"}, subtotal("=COUNTA(B6:B7)"))
	w.Settle("section_by: team", header, []any{1, "B"}, []any{2, "A"}, []any{3, "B"}, []any{4, "B"})
	w.WantTab(header, []any{}, []any{2, "A"}, []any{"Subtotal", "=COUNTA(B2:B3)"},
		[]any{3, "B"}, []any{4, "B"}, []any{1, "B"}, []any{"Subtotal", "=COUNTA(B5:B7)"})
}

func TestTheOnlyRecordUnderABlankRowMovesToo(t *testing.T) {
	header := []any{"id", "team"}
	w := NewWorld(t, header, []any{1, "A"}, []any{2, "A"}, []any{}, []any{3, "B"}, []any{}, []any{4, "C"})
	w.Settle("section_by: team", header, []any{1, "A"}, []any{2, "A"}, []any{3, "A"}, []any{4, "C"})
	w.WantTab(header, []any{1, "A"}, []any{2, "A"}, []any{3, "A"}, []any{}, []any{}, []any{4, "C"})
}

func TestARowThatComesBackBeyondABlankOneIsInItsTotal(t *testing.T) {
	before := Rows{
		{"id", "v"}, {1, 1}, {"Subtotal", Formula("=SUM(B2:B2)", 1)},
		{2, 2}, {}, {3, 3}, {"Subtotal", Formula("=SUM(B4:B6)", 5)},
	}
	for _, result := range []Rows{resultWith(1, 2), resultWith(1, 3)} {
		w := NewWorld(t, before...)
		closeHistory := w.Remember()
		w.Undo(w.Sync("mode: mirror, max_delete: 100%", result...))
		w.WantTab(before...)
		closeHistory()
	}
}

func TestARecordMovesWithItsNoteInTheRunThatOpensAColumn(t *testing.T) {
	const keys = "pivot: {columns: month, values: n}, section_by: team"
	header := []any{"id", "team", "a", "Notes"}
	w := NewWorld(t, header, []any{1, "A", 1}, []any{2, "A", 1, "mine"}, []any{}, []any{3, "B", 1})
	w.Settle(keys, []any{"id", "team", "month", "n"}, []any{1, "A", "a", 1}, []any{2, "B", "a", 1},
		[]any{3, "B", "b", 1}, []any{3, "B", "a", 1})
	w.WantTab([]any{"id", "team", "a", "b", "Notes"}, []any{1, "A", 1}, []any{}, []any{3, "B", 1, 1},
		[]any{2, "B", 1, "", "mine"})
}

func TestARowComesBackInItsPlaceThoughTheBlankOneAboveItHasGone(t *testing.T) {
	w := NewWorld(t, parted...)
	defer w.Remember()()
	run := w.Sync("mode: mirror", slices.Concat(parted[:3], parted[5:])...)
	w.Edit(func(tab *sheetsim.Tab) { tab.DeleteRows(3, 1) })
	w.Undo(run)
	w.WantTab(slices.Concat(parted[:3], parted[4:])...)
}
