package job

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"sheetsync/internal/sheetsim"
)

// eitherWay runs a test with every unverified fact about Google false, and then with every one true.
func eitherWay(t *testing.T, tab rows, test func(*testing.T, *world)) {
	for name, quirks := range map[string]int{"none": 0, "all": -1} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t, tab...)
				w.sheets.Quirks = sheetsim.QuirksOf(quirks)
				test(t, w)
			})
		})
	}
}

func (w *world) makeTable(bottom int, hasFooter bool, types ...string) {
	w.edit(func(tab *sheetsim.Tab) {
		area := sheetsim.Area{Top: 1, Bottom: bottom, Right: 2}
		tab.Tables = []sheetsim.Table{{Name: "Sales", Area: area, HasFooter: hasFooter, Types: types}}
	})
}

func (w *world) wantTable(bottom, right int) {
	w.t.Helper()
	w.edit(func(tab *sheetsim.Tab) {
		want(w.t, "the Table", tab.Tables[0].Area, sheetsim.Area{Top: 1, Bottom: bottom, Right: right})
	})
}

var sales = rows{{"Sales"}, {"id", "day"}, {1, 45720}, {2, 45720}}

func TestNewRowsAndColumnsJoinATable(t *testing.T) {
	day := date("2025-03-04")
	eitherWay(t, sales, func(t *testing.T, w *world) {
		w.makeTable(4, false, "", "DATE")
		w.edit(func(tab *sheetsim.Tab) { tab.Set(0, 4, "A note at the side") })
		w.settle("batch_rows: 1", []any{"id", "day", "v"}, []any{1, day, "a"}, []any{3, day, "c"}, []any{4, day, "d"})
		w.wantTab([]any{"Sales", "", "", "", "A note at the side"}, []any{"id", "day", "v"},
			[]any{1, 45720, "a"}, []any{2, 45720}, []any{3, 45720, "c"}, []any{4, 45720, "d"})
		w.wantTable(6, 3)
		want(t, "formats in the typed column", w.cell(2, 1).Format == nil && w.cell(4, 1).Format == nil, true)
	})
}

func TestATablesFooterStaysUnderItsRecords(t *testing.T) {
	for _, mode := range []string{"mirror", "overwrite"} {
		// Nothing but the Table shows that its last row is no record.
		eitherWay(t, append(sales[:4:4], []any{99, 7}), func(_ *testing.T, w *world) {
			w.makeTable(5, true)
			w.settle("mode: "+mode, []any{"id", "day"}, []any{2, 45720}, []any{3, 1}, []any{4, 1})
			w.wantTab(sales[0], sales[1], []any{2, 45720}, []any{3, 1}, []any{4, 1}, []any{99, 7})
			w.wantTable(6, 2)
		})
	}
}

func TestATableTakesInTheRecordsThatStandUnderIt(t *testing.T) {
	eitherWay(t, sales, func(_ *testing.T, w *world) {
		w.makeTable(3, false)
		w.settle("", []any{"id"}, []any{2}, []any{3})
		w.wantTable(5, 2)
	})
}

func TestATableThatMovesAsItIsStretchedIsReported(t *testing.T) {
	eitherWay(t, sales, func(t *testing.T, w *world) {
		w.makeTable(4, false)
		w.once(sheetsim.Fault{Before: w.person(func(tab *sheetsim.Tab) { tab.InsertRows(0, 1) })})
		report := w.sync("", []any{"id"}, []any{3})
		want(t, "status", report.Status, Partial)
		wantText(t, strings.Join(report.Problems, ""), "just as the Table was stretched")
	})
}

func TestNewRowsLookLikeTheRecordsAndNotLikeTheLast(t *testing.T) {
	yellow, grey := sheetsim.Colour{Red: 1, Green: 1}, sheetsim.Colour{Red: 0.9, Green: 0.9, Blue: 0.9}
	styled := func(v any, bold bool, colour sheetsim.Colour) sheetsim.Cell {
		return sheetsim.Cell{Value: v, Bold: bold, Highlight: colour}
	}
	tab := rows{
		{"id", "v", "Notes"},
		{styled(1, true, sheetsim.Colour{}), styled("a", false, grey)},
		{styled(2, true, sheetsim.Colour{}), styled("b", false, grey)},
		{styled(3, true, yellow), styled("c", true, yellow), styled("urgent", false, yellow)},
	}
	for _, setting := range []string{"plain", "filtered", "large"} {
		eitherWay(t, tab, func(t *testing.T, w *world) {
			w.edit(func(tab *sheetsim.Tab) { tab.HiddenRows, tab.Filtered = []int{3}, setting == "filtered" })
			if setting == "large" {
				w.smallTab = 1
			}
			w.settle("batch_rows: 1", []any{"id", "v"}, []any{4, "d"}, []any{5, "e"})
			for row, v := range map[int]string{4: "d", 5: "e"} {
				want(t, setting, [3]sheetsim.Cell{w.cell(row, 0), w.cell(row, 1), w.cell(row, 2)},
					[3]sheetsim.Cell{styled(float64(row), true, sheetsim.Colour{}), styled(v, false, grey), {}})
			}
			want(t, "the highlight", w.cell(3, 2).Highlight, yellow)
			w.edit(func(tab *sheetsim.Tab) { want(t, "hidden rows", fmt.Sprint(tab.HiddenRows), "[3]") })
		})
	}
}

func TestAnOpenCommentKeepsItsRow(t *testing.T) {
	comment := func(state sheetsim.Comment) sheetsim.Cell { return sheetsim.Cell{Comment: state} }
	tab := rows{{"id", "v"}, {1, "a", comment(sheetsim.OpenComment)}, {2, comment(sheetsim.ResolvedComment)}, {3}, {4},
		{5}}
	eitherWay(t, tab, func(t *testing.T, w *world) {
		const keys = "mode: mirror, max_delete: 100%"
		w.edit(func(tab *sheetsim.Tab) { tab.LostComments = []int{3} })
		w.options.DryRun = true
		w.book(func(book *sheetsim.Book) { book.Access = sheetsim.Viewer })
		want(t, "a viewer's dry run", w.sync(keys, []any{"id", "v"}, []any{5, nil}).Status, OK)

		w.options.DryRun = false
		w.book(func(book *sheetsim.Book) { book.Access = sheetsim.Editor })
		w.once(sheetsim.Fault{After: w.person(func(tab *sheetsim.Tab) {
			tab.Set(4, 1,
				comment(sheetsim.OpenComment))
		})})
		w.settle(keys, []any{"id", "v"}, []any{5, nil})
		w.wantTab([]any{"id", "v"}, []any{1}, []any{4}, []any{5})
	})
}

func TestFormulasWorkWhereTheDecimalMarkIsAComma(t *testing.T) {
	const keys = "fields: {v: v, f: {type: formula}}"
	eitherWay(t, nil, func(t *testing.T, w *world) {
		// People's formulas are stored as this server would give them back.
		spelt := func(local string) sheetsim.Cell {
			if w.sheets.RespellsInUS {
				local = strings.NewReplacer(",", ".", ";", ",").Replace(local)
			}
			return formula(local, 1)
		}
		w.book(func(book *sheetsim.Book) {
			book.Locale = "de_DE"
			book.AddTab("Data", []any{"id", "v", "f", "Gross"}, []any{1, 1, nil, spelt("=ROUND(B2*1,19;0)")},
				[]any{2, 1, nil, spelt("=ROUND(B3*1,19;0)")}, []any{"Total", spelt("=SUBTOTAL(9;B2:B3)")})
		})
		result := rows{{"id", "v", "f"}, {1, 1, `=IF(B2>0.5,"a,b",B2)`}, {2, 1, "=MAX(B3;1,5)"}, {3, 1, "=B4*1,5"}}
		w.settle(keys, result...)
		w.wantTab([]any{"id", "v", "f", "Gross"},
			[]any{1, 1, strings.Replace(spelt(`=IF(B2>0,5;"ab";B2)`).Formula, "ab", "a,b", 1),
				spelt("=ROUND(B2*1,19;0)")},
			[]any{2, 1, spelt("=MAX(B3;1,5)"), spelt("=ROUND(B3*1,19;0)")},
			[]any{3, 1, spelt("=B4*1,5"), spelt("=ROUND(B4*1,19;0)")},
			[]any{"Total", spelt("=SUBTOTAL(9;B2:B4)")})

		report := w.sync(keys, result[0], []any{1, 1, "=ROUND(B2/3,2)"})
		want(t, "rejected", report.Rejected, 1)
		wantText(t, strings.Join(report.Problems, ""), "may be a decimal mark or not")
	})
}

func TestAGridThatEndsWithItsContentGrowsWithoutARetry(t *testing.T) {
	eitherWay(t, rows{{"id"}, {1}, {"Total", formula("=SUM(A2:A2)", 1)}}, func(t *testing.T, w *world) {
		w.edit(func(tab *sheetsim.Tab) { tab.Rows, tab.Columns = 3, 2 })
		report := w.settle("batch_rows: 3", numbered(7, 2)...)
		want(t, "writes and problems", [2]int{report.Writes, len(report.Problems)}, [2]int{4, 0})
		want(t, "the total", w.cell(8, 1).Formula, "=SUM(A2:A8)")
	})
}
