package reconcile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "sheetsync/integration/world"
	"sheetsync/internal/sheetsim"
)

func rows(top, bottom, left, right int) sheetsim.Area {
	return sheetsim.Area{Top: top, Bottom: bottom, Left: left, Right: right}
}

func dropdownFrom(source string) sheetsim.Cell {
	return sheetsim.Cell{Validation: &sheetsim.Validation{Type: "ONE_OF_RANGE", Choices: []string{source}}}
}

// holdEverything lays a holder of each kind over three records, and a conditional format over only the second.
func holdEverything(w *World) {
	w.Settle(freeMirror, Numbered(3, 2)...)
	w.Book(func(book *sheetsim.Book) {
		data, other, all := book.Tab("Data"), book.Tab("Other"), rows(0, 4, 0, 2)
		data.Views = []sheetsim.View{
			{Kind: "basicFilter", Area: all, Hides: "x"},
			{Kind: "filterViews", Area: all}, {Kind: "slicers", Area: all},
		}
		data.Formats = []sheetsim.ConditionalFormat{
			{Areas: []sheetsim.Area{rows(2, 3, 0, 2)}, Formula: "=$B3>1"},
			{Areas: []sheetsim.Area{rows(1, 4, 1, 2), rows(0, 1, 0, 1)}, Formula: "=$B2>AVERAGE($B$2:$B$4)"},
		}
		for row := 1; row < 4; row++ {
			data.Set(row, 2, dropdownFrom("=$A$2:$A$4"))
			other.Set(row, 0, dropdownFrom("=Data!$A$2:$A$4"))
		}
		other.Set(0, 3, sheetsim.Cell{Pivot: &sheetsim.PivotTable{Source: "'Data'!A1:B4"}})
	})
}

// wantHeld expects the holders of holdEverything to end at a row.
func wantHeld(w *World, last int) {
	w.T.Helper()
	w.Book(func(book *sheetsim.Book) {
		data, other, all := book.Tab("Data"), book.Tab("Other"), rows(0, last, 0, 2)
		Want(w.T, "the views", fmt.Sprint(data.Views),
			fmt.Sprintf("[{basicFilter %v x} {filterViews %[1]v } {slicers %[1]v }]", all))
		Want(w.T, "the format", fmt.Sprint(data.Formats[len(data.Formats)-1]),
			fmt.Sprintf("{[%v {0 1 0 1}] =$B2>AVERAGE($B$2:$B$%d)}", rows(1, last, 1, 2), last))
		for row := 1; row < last; row++ {
			Want(w.T, "a record's dropdown", data.At(row, 2).Validation.Choices[0], fmt.Sprint("=$A$2:$A$", last))
		}
		Want(w.T, "the other dropdown", other.At(3, 0).Validation.Choices[0], fmt.Sprint("=Data!$A$2:$A$", last))
		Want(w.T, "the pivot table", other.At(0, 3).Pivot.Source, fmt.Sprint("'Data'!A1:B", last))
	})
}

func TestWhateverHoldsAllTheRecordsGoesOnHoldingThem(t *testing.T) {
	for _, keys := range []string{freeMirror, freeMirror + ", batch_rows: 1"} {
		EitherWay(t, Rows{{"id", "c01"}}, func(t *testing.T, w *World) {
			holdEverything(w)
			report := w.Settle(keys, Numbered(6, 2)...)
			wantHeld(w, 7)
			WantText(t, fmt.Sprint(report.Problems), "the dropdown in 'Other'!A2", "colours")

			w.Settle(keys+", allow: [twins]", []any{"id", "c01"}, []any{11, 1}, []any{12, 2})
			wantHeld(w, 3)
			w.Settle(keys, Numbered(0, 2)...)
			wantHeld(w, 2)
			w.Settle(keys, Numbered(4, 2)...)
			wantHeld(w, 5)
		})
	}
}

func TestHoldersInASpreadsheetOfOneTabFollow(t *testing.T) {
	for _, smallTab := range []int{0, 1} {
		w := NewWorld(t, []any{"id", "c01"}, []any{1, 1}, []any{2, 2})
		w.SmallTab = smallTab
		w.Book(func(book *sheetsim.Book) { book.Tabs = book.Tabs[1:] })
		w.Edit(func(tab *sheetsim.Tab) {
			tab.Set(9, 5, sheetsim.Cell{Pivot: &sheetsim.PivotTable{Source: "'Data'!A1:B3"}})
		})
		w.Settle("", Numbered(4, 2)...)
		Want(t, "the source", w.Cell(11, 5).Pivot.Source, "'Data'!A1:B5")
	}
}

func TestHoldersThatChangeDuringTheQueryAreNotWrittenOver(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*sheetsim.Tab)
		want   string
	}{
		"another rule": {func(tab *sheetsim.Tab) {
			mine := sheetsim.ConditionalFormat{Areas: []sheetsim.Area{rows(0, 1, 0, 1)}, Formula: "=$A1=7"}
			tab.Formats = slices.Insert(tab.Formats, 0, mine)
		}, "[{[{0 1 0 1}] =$A1=7} {[{1 6 1 2}] =B2>1}]"},
		"a row above": {func(tab *sheetsim.Tab) { tab.InsertRows(0, 1) }, "[{[{2 7 1 2}] =B3>1}]"},
	} {
		w := NewWorld(t, Numbered(3, 2)...)
		w.Edit(func(tab *sheetsim.Tab) {
			tab.Formats = []sheetsim.ConditionalFormat{{Areas: []sheetsim.Area{rows(1, 4, 1, 2)}, Formula: "=B2>1"}}
		})
		w.Inject = func(call sheetsim.Call) (fault sheetsim.Fault) {
			if strings.Contains(call.Query, "namedRanges") {
				w.Inject, fault.After = nil, w.Person(c.change)
			}
			return fault
		}
		w.Settle("", Numbered(5, 2)...)
		w.Edit(func(tab *sheetsim.Tab) { Want(t, name, fmt.Sprint(tab.Formats), c.want) })
	}
}

func TestAProtectedPivotTableIsNamedUntilItIsMended(t *testing.T) {
	w := feeding(t, "")
	setSource := func(source string) {
		w.Book(func(book *sheetsim.Book) {
			book.Tab("Other").Protected = []sheetsim.Protection{{}}
			book.Tab("Other").Set(0, 0, sheetsim.Cell{Pivot: &sheetsim.PivotTable{Source: source}})
		})
	}
	setSource("'Data'!A1:B4")
	for range 2 {
		WantText(t, fmt.Sprint(w.Sync(freeMirror, Numbered(5, 2)...).Problems), "the pivot table in 'Other'!A1 has not")
	}
	setSource("'Data'!A1:B")
	w.Settle(freeMirror, Numbered(5, 2)...)
}

func TestAConditionalFormatTakesInAPivotsNewColumns(t *testing.T) {
	w := NewWorld(t, []any{"id", "Feb", "Mar"}, []any{1, 1, 1}, []any{2, 1, 1})
	w.Edit(func(tab *sheetsim.Tab) {
		tab.Formats = []sheetsim.ConditionalFormat{{Areas: []sheetsim.Area{rows(1, 3, 1, 3)}, Formula: "=B2>$A2"}}
	})
	w.Settle(byMonth, months([]any{1, "Jan", 1}, []any{1, "Feb", 1}, []any{1, "Mar", 1}, []any{2, "Feb", 1},
		[]any{2, "Mar", 1}, []any{2, "Apr", 1})...)
	w.Edit(func(tab *sheetsim.Tab) { Want(t, "the format", fmt.Sprint(tab.Formats), "[{[{1 3 1 5}] =B2>$A2}]") })
}
