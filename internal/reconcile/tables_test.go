package reconcile_test

import (
	"fmt"
	"strings"
	"testing"

	. "sheetsync/integration/world"

	"sheetsync/internal/sheetsim"
)

func makeTable(w *World, bottom int, hasFooter bool, types ...string) {
	w.Edit(func(tab *sheetsim.Tab) {
		area := sheetsim.Area{Top: 1, Bottom: bottom, Right: 2}
		tab.Tables = []sheetsim.Table{{Name: "Sales", Area: area, HasFooter: hasFooter, Types: types}}
	})
}

func wantTable(w *World, bottom, right int) {
	w.T.Helper()
	w.Edit(func(tab *sheetsim.Tab) {
		Want(w.T, "the Table", tab.Tables[0].Area, sheetsim.Area{Top: 1, Bottom: bottom, Right: right})
	})
}

var sales = Rows{{"Sales"}, {"id", "day"}, {1, 45720}, {2, 45720}}

func TestNewRowsAndColumnsJoinATable(t *testing.T) {
	day := Date("2025-03-04")
	EitherWay(t, sales, func(t *testing.T, w *World) {
		makeTable(w, 4, false, "", "DATE")
		w.Edit(func(tab *sheetsim.Tab) { tab.Set(0, 4, "A note at the side") })
		w.Settle("batch_rows: 1", []any{"id", "day", "v"}, []any{1, day, "a"}, []any{3, day, "c"}, []any{4, day, "d"})
		w.WantTab([]any{"Sales", "", "", "", "A note at the side"}, []any{"id", "day", "v"},
			[]any{1, 45720, "a"}, []any{2, 45720}, []any{3, 45720, "c"}, []any{4, 45720, "d"})
		wantTable(w, 6, 3)
		Want(t, "formats in the typed column", w.Cell(2, 1).Format == nil && w.Cell(4, 1).Format == nil, true)
	})
}

func TestATablesFooterStaysUnderItsRecords(t *testing.T) {
	for _, mode := range []string{"mirror", "overwrite"} {
		// Nothing but the Table shows that its last row is no record.
		EitherWay(t, append(sales[:4:4], []any{99, 7}), func(_ *testing.T, w *World) {
			makeTable(w, 5, true)
			w.Settle("mode: "+mode, []any{"id", "day"}, []any{2, 45720}, []any{3, 1}, []any{4, 1})
			w.WantTab(sales[0], sales[1], []any{2, 45720}, []any{3, 1}, []any{4, 1}, []any{99, 7})
			wantTable(w, 6, 2)
		})
	}
}

func TestATableTakesInTheRecordsThatStandUnderIt(t *testing.T) {
	EitherWay(t, sales, func(_ *testing.T, w *World) {
		makeTable(w, 3, false)
		w.Settle("", []any{"id"}, []any{2}, []any{3})
		wantTable(w, 5, 2)
	})
}

func TestATableThatMovesAsItIsStretchedIsReported(t *testing.T) {
	EitherWay(t, sales, func(t *testing.T, w *World) {
		makeTable(w, 4, false)
		w.Once(sheetsim.Fault{Before: w.Person(func(tab *sheetsim.Tab) { tab.InsertRows(0, 1) })})
		report := w.Sync("", []any{"id"}, []any{3})
		Want(t, "status", report.Status, Partial)
		WantText(t, strings.Join(report.Problems, ""), "just as the Table was stretched")
	})
}

func TestNewRowsLookLikeTheRecordsAndNotLikeTheLast(t *testing.T) {
	yellow, grey := sheetsim.Colour{Red: 1, Green: 1}, sheetsim.Colour{Red: 0.9, Green: 0.9, Blue: 0.9}
	styled := func(v any, bold bool, colour sheetsim.Colour) sheetsim.Cell {
		return sheetsim.Cell{Value: v, Bold: bold, Highlight: colour}
	}
	tab := Rows{
		{"id", "v", "Notes"},
		{styled(1, true, sheetsim.Colour{}), styled("a", false, grey)},
		{styled(2, true, sheetsim.Colour{}), styled("b", false, grey)},
		{styled(3, true, yellow), styled("c", true, yellow), styled("urgent", false, yellow)},
	}
	for _, setting := range []string{"plain", "filtered", "large"} {
		EitherWay(t, tab, func(t *testing.T, w *World) {
			w.Edit(func(tab *sheetsim.Tab) { tab.HiddenRows, tab.Filtered = []int{3}, setting == "filtered" })
			if setting == "large" {
				w.SmallTab = 1
			}
			w.Settle("batch_rows: 1", []any{"id", "v"}, []any{4, "d"}, []any{5, "e"})
			for row, v := range map[int]string{4: "d", 5: "e"} {
				Want(t, setting, [3]sheetsim.Cell{w.Cell(row, 0), w.Cell(row, 1), w.Cell(row, 2)},
					[3]sheetsim.Cell{styled(float64(row), true, sheetsim.Colour{}), styled(v, false, grey), {}})
			}
			Want(t, "the highlight", w.Cell(3, 2).Highlight, yellow)
			w.Edit(func(tab *sheetsim.Tab) { Want(t, "hidden rows", fmt.Sprint(tab.HiddenRows), "[3]") })
		})
	}
}

func TestAnOpenCommentKeepsItsRow(t *testing.T) {
	comment := func(state sheetsim.Comment) sheetsim.Cell { return sheetsim.Cell{Comment: state} }
	tab := Rows{{"id", "v"}, {1, "a", comment(sheetsim.OpenComment)}, {2, comment(sheetsim.ResolvedComment)}, {3}, {4},
		{5}}
	EitherWay(t, tab, func(t *testing.T, w *World) {
		const keys = "mode: mirror, max_delete: 100%"
		w.Edit(func(tab *sheetsim.Tab) { tab.LostComments = []int{3} })
		w.Options.DryRun = true
		w.Book(func(book *sheetsim.Book) { book.Access = sheetsim.Viewer })
		Want(t, "a viewer's dry run", w.Sync(keys, []any{"id", "v"}, []any{5, nil}).Status, OK)

		w.Options.DryRun = false
		w.Book(func(book *sheetsim.Book) { book.Access = sheetsim.Editor })
		w.Once(sheetsim.Fault{After: w.Person(func(tab *sheetsim.Tab) {
			tab.Set(4, 1,
				comment(sheetsim.OpenComment))
		})})
		w.Settle(keys, []any{"id", "v"}, []any{5, nil})
		w.WantTab([]any{"id", "v"}, []any{1}, []any{4}, []any{5})
	})
}

func TestFormulasWorkWhereTheDecimalMarkIsAComma(t *testing.T) {
	const keys = "fields: {v: v, f: {type: formula}}"
	EitherWay(t, nil, func(t *testing.T, w *World) {
		// People's formulas are stored as this server would give them back.
		spelt := func(local string) sheetsim.Cell {
			if w.Sheets.RespellsInUS {
				local = strings.NewReplacer(",", ".", ";", ",").Replace(local)
			}
			return Formula(local, 1)
		}
		w.Book(func(book *sheetsim.Book) {
			book.Locale = "de_DE"
			book.AddTab("Data", []any{"id", "v", "f", "Gross"}, []any{1, 1, nil, spelt("=ROUND(B2*1,19;0)")},
				[]any{2, 1, nil, spelt("=ROUND(B3*1,19;0)")}, []any{"Total", spelt("=SUBTOTAL(9;B2:B3)")})
		})
		result := Rows{{"id", "v", "f"}, {1, 1, `=IF(B2>0.5,"a,b",B2)`}, {2, 1, "=MAX(B3;1,5)"}, {3, 1, "=B4*1,5"}}
		w.Settle(keys, result...)
		w.WantTab([]any{"id", "v", "f", "Gross"},
			[]any{1, 1, strings.Replace(spelt(`=IF(B2>0,5;"ab";B2)`).Formula, "ab", "a,b", 1),
				spelt("=ROUND(B2*1,19;0)")},
			[]any{2, 1, spelt("=MAX(B3;1,5)"), spelt("=ROUND(B3*1,19;0)")},
			[]any{3, 1, spelt("=B4*1,5"), spelt("=ROUND(B4*1,19;0)")},
			[]any{"Total", spelt("=SUBTOTAL(9;B2:B4)")})

		report := w.Sync(keys, result[0], []any{1, 1, "=ROUND(B2/3,2)"})
		Want(t, "rejected", report.Rejected, 1)
		WantText(t, strings.Join(report.Problems, ""), "may be a decimal mark or not")
	})
}

func TestAGridThatEndsWithItsContentGrowsWithoutARetry(t *testing.T) {
	EitherWay(t, Rows{{"id"}, {1}, {"Total", Formula("=SUM(A2:A2)", 1)}}, func(t *testing.T, w *World) {
		w.Edit(func(tab *sheetsim.Tab) { tab.Rows, tab.Columns = 3, 2 })
		report := w.Settle("batch_rows: 3", Numbered(7, 2)...)
		Want(t, "writes and problems", [2]int{report.Writes, len(report.Problems)}, [2]int{4, 0})
		Want(t, "the total", w.Cell(8, 1).Formula, "=SUM(A2:A8)")
	})
}

func TestAnUndoLeavesNoGapBesideATable(t *testing.T) {
	before := Rows{{"id", "v", "Notes"}, {1, 1, "one"}, {2, 2}}
	w := NewWorld(t, before...)
	defer w.Remember()()
	w.Edit(func(tab *sheetsim.Tab) {
		tab.Tables = []sheetsim.Table{{Name: "T", Area: sheetsim.Area{Bottom: 3, Right: 2}}}
	})
	w.Undo(w.Settle("", []any{"id", "v", "w"}, []any{1, 1, 5}, []any{2, 2, 6}))
	w.WantTab(before...)
}

func TestAGapInATableIsOpenedOnceThoughAnotherComesToBeNeeded(t *testing.T) {
	const keys = "pivot: {columns: month, values: amount}"
	w := NewWorld(t)
	w.Settle(keys, months([]any{1, "b", 2})...)
	w.Edit(func(tab *sheetsim.Tab) {
		tab.Tables = []sheetsim.Table{{Name: "T", Area: sheetsim.Area{Bottom: 2, Right: 2}}}
	})
	w.SetFaults(func(call sheetsim.Call) sheetsim.Fault {
		if !call.Write {
			return sheetsim.Fault{}
		}
		w.Inject = nil
		return sheetsim.Fault{Before: w.Person(func(tab *sheetsim.Tab) {
			tab.InsertColumns(2, 1)
			tab.Set(0, 2, "Notes")
		})}
	})
	w.Settle(keys, months([]any{1, "a", 1}, []any{1, "b", 2}, []any{1, "c", 3})...)
	w.WantTab([]any{"id", "a", "b", "c", "Notes"}, []any{1, 1, 2, 3})
}
