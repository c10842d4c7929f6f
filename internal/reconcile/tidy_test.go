package reconcile_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	. "sheetsync/integration/world"

	"sheetsync/internal/sheetsim"
)

var ranked = Rows{{"Top deals"}, {"id", "mrr", "Notes"}, {1, 10, "one"}, {2, 20, "two"}, {3, 30, "three"},
	{"Total", Formula("=SUM(B3:B5)", 60)}}

const byMRR = "sort: [-mrr, id]"

func TestSortMovesWholeRowsAndNoSurroundings(t *testing.T) {
	for _, smallTab := range []int{0, 1} {
		EitherWay(t, ranked, func(t *testing.T, w *World) {
			w.SmallTab = smallTab
			result := Rows{{"id", "mrr"}, {1, 10}, {2, nil}, {3, 30}, {4, 30}}
			w.Options.DryRun = true
			Want(t, "sorted in a dry run", w.Sync(byMRR, result...).Sorted, 4)
			w.Options.DryRun = false
			Want(t, "sorted", w.Settle(byMRR, result...).Sorted, 4)
			sorted := Rows{ranked[0], ranked[1], ranked[4], {4, 30}, ranked[2], {2, "", "two"},
				{"Total", "=SUM(B3:B6)"}}
			w.WantTab(sorted...)
			w.Edit(func(tab *sheetsim.Tab) { tab.Sort(2, 6, 0, false) })
			Want(t, "writes to sort it again", w.Settle(byMRR, result...).Writes, 1)
			w.WantTab(sorted...)
		})
	}
}

func TestSortKeepsRecordsInTheirSections(t *testing.T) {
	w := NewWorld(t, []any{"id", "name"}, []any{1, "zoo"}, []any{2, "Ärger"}, []any{"Sum", Formula("=SUM(A2:A3)", 3)},
		[]any{3, "b"}, []any{}, []any{4, "A"})
	w.Settle("sort: name", []any{"id", "name"}, []any{1, "zoo"}, []any{2, "Ärger"}, []any{3, "b"}, []any{4, "A"})
	w.WantTab([]any{"id", "name"}, []any{2, "Ärger"}, []any{1, "zoo"}, []any{"Sum", "=SUM(A2:A3)"},
		[]any{4, "A"}, []any{}, []any{3, "b"})
	w.Refuse("sort: nme", Rows{{"id", "name"}}, `"nme"`, `"name"`)
}

func TestWhatPreventsASortIsSaidAndTheRunGoesOn(t *testing.T) {
	for says, obstacle := range map[string]func(*sheetsim.Tab){
		"hides row 3": func(tab *sheetsim.Tab) { tab.Filtered = true },
		"hides row 4": func(tab *sheetsim.Tab) { tab.HiddenRows = []int{3} },
		"C3:C4 are merged": func(tab *sheetsim.Tab) {
			tab.Merges = []sheetsim.Area{{Top: 2, Bottom: 4, Left: 2, Right: 3}}
		},
		"E3 stands apart": func(tab *sheetsim.Tab) { tab.Set(2, 4, "Rate", 1.2) },
		"is protected": func(tab *sheetsim.Tab) {
			tab.Protected = []sheetsim.Protection{{Top: 3, Bottom: 4, Left: 2, Right: 3}}
		},
	} {
		w := NewWorld(t, ranked...)
		w.Edit(obstacle)
		report := w.Settle(byMRR, []any{"id", "mrr"}, []any{1, 11})
		WantText(t, strings.Join(report.Problems, ""), "out of order", says)
		Want(t, "the first record", fmt.Sprint(w.Cell(2, 0).Value, w.Cell(2, 1).Value), "1 11")
	}
}

func TestASortEndsRightWhateverMovesBesideIt(t *testing.T) {
	for name, edit := range map[string]func(*sheetsim.Tab){
		"a row above":     func(tab *sheetsim.Tab) { tab.InsertRows(0, 1) },
		"two rows above":  func(tab *sheetsim.Tab) { tab.InsertRows(0, 2) },
		"the title goes":  func(tab *sheetsim.Tab) { tab.DeleteRows(0, 1) },
		"a column":        func(tab *sheetsim.Tab) { tab.InsertColumns(2, 1) },
		"a person's sort": func(tab *sheetsim.Tab) { tab.Sort(2, 5, 2, false) },
	} {
		for _, fault := range []sheetsim.Fault{{}, {Drop: true, Applied: true}} {
			for _, isBefore := range []bool{true, false} {
				synctest.Test(t, func(t *testing.T) {
					w, racing := NewWorld(t, ranked...), fault
					if racing.After = w.Person(edit); isBefore {
						racing.Before, racing.After = racing.After, nil
					}
					// The reply to our sort shows that it was right, so a person's later sort is for the next run.
					takesTwoRuns := name == "a person's sort" && !isBefore && !fault.Drop
					WantText(t, sortDuring(w, racing, takesTwoRuns),
						"[id mrr Notes] [3 30 three] [2 20 two] [1 10 one] [Total =SUM(B")
				})
			}
		}
	}
}

func TestATotalThatASortHasCaughtUpIsWrittenAgainOrNamed(t *testing.T) {
	for deleted, want := range map[int]string{2: "ok =SUM(B2:B5)", 4: "partial =SUM(#REF!)"} {
		w := NewWorld(t, append(Numbered(4, 2), []any{"Total", Formula("=SUM(B2:B5)", 10)})...)
		w.Settle("", Numbered(4, 2)...)
		w.Once(sheetsim.Fault{Before: w.Person(func(tab *sheetsim.Tab) { tab.DeleteRows(deleted, 1) })})
		report := w.Sync("sort: -id", Numbered(4, 2)...)
		Want(t, "the run and the total", fmt.Sprint(report.Status, " ", w.Cell(5, 1).Formula), want)
	}
}

func TestASortThatHasBroughtABlankRowToTheTopIsTakenBack(t *testing.T) {
	w := NewWorld(t, Numbered(4, 2)...)
	w.Settle("", Numbered(4, 2)...)
	w.Edit(func(tab *sheetsim.Tab) { tab.Rows = 20 })
	setElsewhere(w, "=SUM(Data!B2:B5)")
	w.Once(sheetsim.Fault{Before: func() { w.Book(func(b *sheetsim.Book) { b.DeleteRow(b.Tab("Data"), 2) }) }})
	w.Settle("sort: -id", Numbered(4, 2)...)
	Want(t, "the first record, and the total", fmt.Sprint(w.Cell(1, 0).Value, elsewhere(w, 0, 0)), "4=SUM(Data!B2:B5)")
}

// sortDuring sorts the ranked tab while a fault befalls the write, and returns the tab's values.
func sortDuring(w *World, fault sheetsim.Fault, takesTwoRuns bool) (values string) {
	result := Rows{{"id", "mrr"}, {1, 10}, {2, 20}, {3, 30}}
	w.Settle("", result...)
	if w.Once(fault); takesTwoRuns {
		w.Sync(byMRR, result...)
	}
	w.Settle(byMRR, result...)
	w.Edit(func(tab *sheetsim.Tab) { values = strings.Join(strings.Fields(fmt.Sprint(tab.Values())), " ") })
	return values
}

const byMonth = "pivot: {columns: month, values: amount}"

func months(cells ...[]any) Rows { return append(Rows{{"id", "month", "amount"}}, cells...) }

func TestAPivotsNewColumnsTakeTheirPlaces(t *testing.T) {
	for _, isTable := range []bool{false, true} {
		EitherWay(t, nil, func(t *testing.T, w *World) {
			const keys = byMonth + ", mode: mirror, fields: {amount: {format: '0.0'}}"
			w.Settle(keys, months([]any{1, 10, 5}, []any{1, 2, 3}, []any{2, 10, 4})...)
			w.WantTab([]any{"id", "2", "10"}, []any{1, 3, 5}, []any{2, "", 4})
			w.Edit(func(tab *sheetsim.Tab) {
				tab.Set(0, 3, "Notes")
				tab.Set(2, 3, "call")
				if isTable {
					tab.Tables = []sheetsim.Table{{Name: "T", Area: sheetsim.Area{Bottom: 3, Right: 4}}}
				}
			})
			w.Settle(keys, months([]any{1, 11, 8}, []any{1, 1, 7}, []any{1, 10, 5}, []any{2, 9, 6}, []any{2, 2, 1},
				[]any{2, 8, 2})...)
			w.WantTab([]any{"id", "1", "2", "8", "9", "10", "11", "Notes"},
				[]any{1, 7, "", "", "", 5, 8}, []any{2, "", 1, 2, 6, "", "", "call"})
			Want(t, "the format", w.Cell(1, 1).Shown(), "7.0")

			w.Settle(keys, months([]any{1, 11, 8}, []any{2, 11, 9})...)
			w.WantTab([]any{"id", "1", "2", "8", "9", "10", "11", "Notes"},
				[]any{1, "", "", "", "", "", 8}, []any{2, "", "", "", "", "", 9, "call"})
		})
	}
}

func TestAPivotThatIsAmbiguousStops(t *testing.T) {
	w := NewWorld(t)
	january := Date("2025-01-01T00:00:00Z")
	w.Refuse(byMonth, months([]any{1, january, 5}, []any{1, january, 6}), "one cell", "2025-01-01", "GROUP BY")
	w.Refuse(byMonth, months([]any{1, nil, 5}), `no "month"`)
	w.Refuse(byMonth, months([]any{1, "ID", 5}), "ID")
	w.Settle(byMonth, months([]any{1, "a", 5})...)
	w.Edit(func(tab *sheetsim.Tab) {
		tab.Set(0, 2, "Sum", "Notes")
		tab.Set(1, 2, Formula("=SUM(B2:B2)", 5), "call")
	})
	w.Refuse(byMonth, months([]any{1, "a", 5}, []any{1, "notes", 6}), "notes", "--adopt")
	w.Settle(byMonth, months([]any{1, "a", 5}, []any{1, "b", 6})...)
	Want(t, "the sum", w.Cell(1, 3).Formula, "=SUM(B2:C2)")
}

func TestLinks(t *testing.T) {
	const keys = "fields: {id: {link: url}, name: {link: url}}"
	w := NewWorld(t)
	links := func() string { return fmt.Sprintln(w.Cell(1, 0).Link, w.Cell(1, 1).Link, w.Cell(2, 1).Link) }
	w.Settle(keys, []any{"id", "name", "url"}, []any{1, "=a", "https://example.com/a b"})
	report := w.Settle(keys, []any{"id", "name", "url"}, []any{1, "b", "https://example.com/a b"},
		[]any{2, "c", "javascript:x"})
	Want(t, "links", links(), "https://example.com/a%20b https://example.com/a%20b \n")
	WantText(t, strings.Join(report.Problems, ""), "javascript:x")
	w.Settle(keys, []any{"id", "name", "url"}, []any{1, "b", nil}, []any{2, "c", "mailto:c@example.com"})
	Want(t, "links that have changed alone", links(), "  mailto:c@example.com\n")
	w.WantTab([]any{"id", "name"}, []any{1, "b"}, []any{2, "c"})
	w.Refuse(keys, Rows{{"id", "name"}}, `"url"`)
}

func TestWidthsAreSetOnceForEachChangeOfTheFile(t *testing.T) {
	w := NewWorld(t)
	result := Rows{{"id", "at", "days since last order", "v"}, {1, Date("2025-03-04T10:00:00"), 1, 1}}
	widths := func() (text string) {
		w.Edit(func(tab *sheetsim.Tab) { text = fmt.Sprint(tab.Widths) })
		return text
	}
	w.Settle("all_columns: true, fields: {v: {width: 50}}", result...)
	Want(t, "a new tab's", widths(), "map[1:168 2:184 3:50]")
	w.Edit(func(tab *sheetsim.Tab) { tab.Widths = nil })
	Want(t, "writes after a person's change", w.Settle("all_columns: true, fields: {v: {width: 50}}", result...).Writes,
		0)
	w.Settle("all_columns: true, fields: {v: {width: 60}}", result...)
	Want(t, "after the file's", widths(), "map[3:60]")
}

func TestKeepDeletesOnlyTheSyncsOwnUntouchedTabs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := NewWorld(t)
		on := func(day int, keep string) Report {
			keys := fmt.Sprintf("tab: 'S {{day}}', vars: {day: 2027-01-%02d}, stamp: E1, %s", day, keep)
			return w.Settle(keys, Numbered(2, 2)...)
		}
		for day := 1; day <= 9; day++ {
			on(day, "")
		}
		w.Book(func(book *sheetsim.Book) {
			book.AddTab("S 2026-12-31", []any{"id"})
			book.Tab("S 2027-01-01").Title = "Year's start"
			book.Tab("S 2027-01-02").Set(1, 2, "typed")
			book.Tab("S 2027-01-03").Set(1, 1, sheetsim.Cell{Value: 1, Comment: sheetsim.OpenComment})
			book.Tab("S 2027-01-04").Set(3, 1, Formula("=SUM(B2:B3)", 3))
			book.Tab("S 2027-01-05").Charts = []sheetsim.Source{{}}
		})
		w.Options.DryRun = true
		WantText(t, strings.Join(on(10, "keep: 3").Problems, ""), "2 tabs past keep would be deleted")
		w.Options.DryRun = false
		WantText(t, strings.Join(on(10, "keep: 3").Problems, "\n"), `"Year's start"`, "renamed", "C2 is no synced cell",
			"B2 has a note or a comment", "B4 is no synced cell", "a chart", `deleted: "S 2027-01-07", "S 2027-01-06"`)
		w.Book(func(book *sheetsim.Book) { Want(t, "tabs", len(book.Tabs), 10) })
	})
}

func TestAnEmptySnapshotNeverCountsAmongThoseKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for keep, lefts := range map[int][]string{
			1: {"1", "2", "2 3", "2 3 4", "5", "6"},
			2: {"1", "1 2", "1 2 3", "1 2 3 4", "2 3 4 5", "5 6"},
		} {
			w := NewWorld(t)
			for day, count := range []int{2, 2, 0, 0, 2, 2} {
				keys := fmt.Sprintf("tab: 'S {{day}}', vars: {day: 2027-01-0%d}, mode: mirror, keep: %d", day+1, keep)
				w.Settle(keys, Numbered(count, 2)...)
				var left []string
				w.Book(func(book *sheetsim.Book) {
					for _, tab := range book.Tabs[1:] {
						left = append(left, strings.TrimPrefix(tab.Title, "S 2027-01-0"))
					}
				})
				Want(t, fmt.Sprintf("keep %d, day %d", keep, day+1), strings.Join(left, " "), lefts[day])
			}
		}
	})
}

func TestASnapshotStaysWithAnEditThatALaterRunHasLeft(t *testing.T) {
	for _, mode := range []string{"add", "upsert"} {
		w := NewWorld(t)
		on := func(day int) string {
			return fmt.Sprintf("tab: 'S {{day}}', vars: {day: 2027-01-0%d}, mode: %s, keep: 1", day, mode)
		}
		w.Settle(on(1), Numbered(4, 2)...)
		w.Book(func(book *sheetsim.Book) { book.Tab("S 2027-01-01").Set(4, 1, "typed") })
		w.Settle(on(1), Numbered(3, 2)...)
		WantText(t, fmt.Sprint(w.Settle(on(2), Numbered(3, 2)...).Problems), "changed a synced cell")
		w.Book(func(book *sheetsim.Book) { Want(t, "tabs in "+mode, len(book.Tabs), 3) })
	}
}

func TestRowsThatAreAddedAboveAMergedOrProtectedFootnoteAreSorted(t *testing.T) {
	for _, obstacle := range []func(*sheetsim.Tab){
		func(tab *sheetsim.Tab) { tab.Merges = []sheetsim.Area{{Top: 4, Bottom: 5, Right: 2}} },
		func(tab *sheetsim.Tab) { tab.Protected = []sheetsim.Protection{{Top: 4, Bottom: 5, Right: 2}} },
	} {
		const footnote = "Source: the ledger"
		w := NewWorld(t, []any{"id", "v"}, []any{3, 3}, []any{4, 4}, []any{}, []any{footnote})
		w.Edit(obstacle)
		report := w.Settle("sort: v", []any{"id", "v"}, []any{1, 1}, []any{2, 2}, []any{3, 3}, []any{4, 4})
		Want(t, "the problems", fmt.Sprint(report.Problems), "[]")
		w.WantTab([]any{"id", "v"}, []any{1, 1}, []any{2, 2}, []any{3, 3}, []any{4, 4}, []any{}, []any{footnote})
	}
}

func TestKeepTakesNoneOfOurOwnCellsForPeoples(t *testing.T) {
	for name, keys := range map[string]string{
		"inputs":   "inputs: {Status: {one_of: [open]}, Done: {type: boolean}}",
		"template": "template_tab: Blank",
	} {
		synctest.Test(t, func(t *testing.T) {
			w := NewWorld(t)
			w.Book(func(book *sheetsim.Book) {
				book.AddTab("Blank", []any{"Pipeline"}, []any{"id", "c01", "Notes"}).Hidden = true
			})
			on := func(day int) Report {
				dated := fmt.Sprintf("tab: 'S {{day}}', vars: {day: 2027-01-0%d}, keep: 1, ", day)
				return w.Settle(dated+keys, Numbered(2, 2)...)
			}
			on(1)
			WantText(t, fmt.Sprint(name, on(2).Problems), `deleted: "S 2027-01-01"`)
			w.Book(func(book *sheetsim.Book) { book.Tab("S 2027-01-02").Set(2, 2, "open") })
			WantText(t, fmt.Sprint(name, on(3).Problems), `"S 2027-01-02"`, "C3")
			w.Book(func(book *sheetsim.Book) { Want(t, name+": tabs", len(book.Tabs), 4) })
		})
	}
}

func insertsColumn(call sheetsim.Call) bool {
	return strings.Contains(string(call.Body), `"insertDimension"`)
}

func TestAColumnThatWasNeverInsertedIsNotTakenForOurs(t *testing.T) {
	EitherWay(t, nil, func(_ *testing.T, w *World) {
		w.Settle(byMonth, months([]any{1, 1, 5})...)
		w.Edit(func(tab *sheetsim.Tab) { tab.Set(0, 2, "Notes") })
		// The insert fails once, and the check before its second try finds a new header.
		w.Inject = func(call sheetsim.Call) sheetsim.Fault {
			if !insertsColumn(call) {
				return sheetsim.Fault{}
			}
			w.Inject = nil
			w.Edit(func(tab *sheetsim.Tab) { tab.Set(0, 3, "Owner") })
			return sheetsim.Fault{Status: 503}
		}
		w.Settle(byMonth, months([]any{1, 1, 5}, []any{1, 2, 6})...)
		w.WantTab([]any{"id", "1", "2", "Notes", "Owner"}, []any{1, 5, 6})
	})
}

func TestAColumnThatAKilledRunInsertedIsUsed(t *testing.T) {
	EitherWay(t, nil, func(t *testing.T, w *World) {
		w.Settle(byMonth, months([]any{1, 2, 5})...)
		w.Edit(func(tab *sheetsim.Tab) { tab.Set(0, 2, "Notes") })
		ctx, kill := context.WithCancel(t.Context())
		defer kill()
		w.Inject = func(call sheetsim.Call) sheetsim.Fault {
			if insertsColumn(call) {
				kill()
			}
			return sheetsim.Fault{}
		}
		wider := months([]any{1, 1, 4}, []any{1, 2, 5}, []any{1, 3, 6})
		w.SyncUntil(ctx, byMonth, wider...)
		w.WantTab([]any{"id", "", "2", "", "Notes"}, []any{1, "", 5})
		w.Settle(byMonth, wider...)
		w.WantTab([]any{"id", "1", "2", "3", "Notes"}, []any{1, 4, 5, 6})
	})
}
