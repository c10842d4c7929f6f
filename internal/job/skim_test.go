package job

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"sheetsync/internal/sheetsim"
)

// skimmed runs a test either way, on a tab of 300 synced records that runs read as plain values.
func skimmed(t *testing.T, keys string, test func(*testing.T, *world, rows)) {
	for _, quirks := range []int{0, -1} {
		synctest.Test(t, func(t *testing.T) {
			w, result := newWorld(t), rows{{"id", "day", "v"}}
			for n := 1; n <= 300; n++ {
				result = append(result, []any{n, date("2025-03-04"), fmt.Sprint("v", n)})
			}
			w.sheets.Quirks = sheetsim.QuirksOf(quirks)
			w.smallTab = 1
			w.settle(keys, result...)
			w.sheets.TakeUsage()
			test(t, w, result)
		})
	}
}

// wantSkim expects that the runs since the last look have read less than the tab has as grid data.
func (w *world) wantSkim() {
	w.t.Helper()
	if read := w.sheets.TakeUsage().BytesOut; read > 90_000 {
		w.t.Errorf("%d bytes were read", read)
	}
}

func TestAnUnchangedTabIsReadOnlyAsValues(t *testing.T) {
	for _, keys := range []string{"mode: mirror", "mode: overwrite", "mode: update, fields: {day: {format: d.m.yy}}"} {
		skimmed(t, "", func(t *testing.T, w *world, result rows) {
			w.settle(keys, result...)
			w.edit(func(tab *sheetsim.Tab) {
				if !strings.Contains(keys, "overwrite") {
					tab.Set(0, 3, "Notes", "Twice")
					tab.Set(100, 3, "#FFF", formula("=A101*2", 200))
				}
			})
			w.sheets.TakeUsage()
			report := w.sync(keys, result...)
			want(t, "reads, writes and unchanged", [3]int{report.Reads, report.Writes, report.Unchanged},
				[3]int{2, 0, 300})
			w.wantSkim()
		})
	}
}

func TestASkimFindsWhatLooksRightAsAValue(t *testing.T) {
	skimmed(t, "", func(t *testing.T, w *world, result rows) {
		result[100][2], result[150][2] = "=A1", "#N/A"
		w.settle("", result...)
		w.edit(func(tab *sheetsim.Tab) {
			tab.Set(100, 2, formula("=A1", "id"))
			tab.Set(150, 2, sheetsim.ErrorValue("#N/A"))
			tab.Set(200, 2, formula(`="v200"`, "v200"))
		})
		want(t, "updated", w.settle("", result...).Updated, 3)
		for _, row := range []int{100, 150, 200} {
			want(t, "the cell", w.cell(row, 2), sheetsim.Cell{Value: result[row][2]})
		}
	})
}

func TestASkimSeesIdentifiersThatFormulasMake(t *testing.T) {
	skimmed(t, "", func(t *testing.T, w *world, result rows) {
		w.edit(func(tab *sheetsim.Tab) {
			tab.Set(100, 0, formula("={100;101}", 100))
			tab.Set(101, 0, sheetsim.Cell{Value: 101, Spilled: true})
		})
		result[101][2] = "new"
		report := w.sync("", result...)
		want(t, "added and updated", [2]int{report.Added, report.Updated}, [2]int{0, 1})
		w.wantSkim()
	})
}

func TestARepairAfterASkimBringsBackWhatValuesDoNotShow(t *testing.T) {
	for name, cell := range map[string]sheetsim.Cell{
		"text like a formula": {Value: "=not one"},
		"a spill":             {Value: "spilled", Spilled: true},
	} {
		skimmed(t, "", func(t *testing.T, w *world, result rows) {
			w.edit(func(tab *sheetsim.Tab) {
				tab.Set(0, 3, "Notes")
				tab.Set(149, 3, formula("={1;2}", 1))
				tab.Set(150, 3, cell)
			})
			result[100][2] = "new"
			w.once(sheetsim.Fault{Before: w.person(func(tab *sheetsim.Tab) {
				tab.MoveColumn(3, 2)
				tab.MoveRow(150, 100)
			})})
			w.sync("", result...)
			if cell.Spilled {
				cell.Value = nil // for the formula to fill again
			}
			want(t, name, fmt.Sprint(w.cell(100, 2).Value, w.cell(100, 2).Formula), fmt.Sprint(cell.Value, ""))
		})
	}
}

func TestARowPutBackAfterASkimHasItsFormat(t *testing.T) {
	skimmed(t, "mode: mirror", func(t *testing.T, w *world, result rows) {
		w.edit(func(tab *sheetsim.Tab) { tab.Set(200, 1, formatted(45720, "DATE", "d.m.yy")) })
		w.once(sheetsim.Fault{Before: w.person(func(tab *sheetsim.Tab) { tab.MoveRow(200, 100) })})
		report := w.settle("mode: mirror", slices.Delete(result, 100, 101)...)
		wantText(t, strings.Join(report.Problems, ""), "put back")
		want(t, "the row", w.cell(199, 0).Shown()+" "+w.cell(199, 1).Shown(), "200 4.3.25")
	})
}

func TestANewFormatReachesEveryRowThoughTheRunIsStopped(t *testing.T) {
	const keys = "batch_rows: 100, all_columns: true, fields: {day: {format: d.m.yy}}"
	skimmed(t, "", func(t *testing.T, w *world, result rows) {
		ctx, stop := context.WithCancel(t.Context())
		w.once(sheetsim.Fault{After: stop})
		want(t, "updated before the stop", w.syncUntil(ctx, keys, result...).Updated, 100)
		want(t, "updated after it", w.settle(keys, result...).Updated, 200)
		w.sheets.TakeUsage()
		w.sync(keys, result...)
		w.wantSkim()
	})
}

func TestAMissingFormatInAChangedRowIsLookedForInAll(t *testing.T) {
	skimmed(t, "", func(t *testing.T, w *world, result rows) {
		w.edit(func(tab *sheetsim.Tab) {
			tab.Set(100, 1, sheetsim.Cell{Value: 45720})
			tab.Set(200, 1, sheetsim.Cell{Value: 45720})
		})
		result[100][2] = "new"
		w.settle("", result...)
		want(t, "the dates", w.cell(100, 1).Shown()+" "+w.cell(200, 1).Shown(), "2025-03-04 2025-03-04")
	})
}

func TestASortBetweenPagesOfValuesDoublesNoRow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, result := newWorld(t), numbered(15_000, 2)
		w.settle("", result...)
		w.sheets.MostCells = 20_000
		pages := 0
		w.inject = func(call sheetsim.Call) (fault sheetsim.Fault) {
			if strings.Contains(call.Path, "values") {
				pages++
			}
			if pages == 3 { // the first was too much
				fault.Before = w.person(func(tab *sheetsim.Tab) { tab.MoveRow(14_000, 100) })
			}
			return fault
		}
		report := w.settle("", result...)
		want(t, "unchanged rows and cells written", [2]int{report.Unchanged, report.CellsWritten}, [2]int{15_000, 0})
	})
}
