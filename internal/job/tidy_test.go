package job

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"sheetsync/internal/sheetsim"
)

var ranked = rows{{"Top deals"}, {"id", "mrr", "Notes"}, {1, 10, "one"}, {2, 20, "two"}, {3, 30, "three"},
	{"Total", formula("=SUM(B3:B5)", 60)}}

const byMRR = "sort: [-mrr, id]"

func TestSortMovesWholeRowsAndNoSurroundings(t *testing.T) {
	for _, smallTab := range []int{0, 1} {
		eitherWay(t, ranked, func(t *testing.T, w *world) {
			w.smallTab = smallTab
			result := rows{{"id", "mrr"}, {1, 10}, {2, nil}, {3, 30}, {4, 30}}
			w.options.DryRun = true
			want(t, "sorted in a dry run", w.sync(byMRR, result...).Sorted, 4)
			w.options.DryRun = false
			want(t, "sorted", w.settle(byMRR, result...).Sorted, 4)
			sorted := rows{ranked[0], ranked[1], ranked[4], {4, 30}, ranked[2], {2, "", "two"},
				{"Total", "=SUM(B3:B6)"}}
			w.wantTab(sorted...)
			w.edit(func(tab *sheetsim.Tab) { tab.Sort(2, 6, 0, false) })
			want(t, "writes to sort it again", w.settle(byMRR, result...).Writes, 1)
			w.wantTab(sorted...)
		})
	}
}

func TestSortKeepsRecordsInTheirSections(t *testing.T) {
	w := newWorld(t, []any{"id", "name"}, []any{1, "zoo"}, []any{2, "Ärger"}, []any{"Sum", formula("=SUM(A2:A3)", 3)},
		[]any{3, "b"}, []any{}, []any{4, "A"})
	w.settle("sort: name", []any{"id", "name"}, []any{1, "zoo"}, []any{2, "Ärger"}, []any{3, "b"}, []any{4, "A"})
	w.wantTab([]any{"id", "name"}, []any{2, "Ärger"}, []any{1, "zoo"}, []any{"Sum", "=SUM(A2:A3)"},
		[]any{4, "A"}, []any{}, []any{3, "b"})
	w.refuse("sort: nme", rows{{"id", "name"}}, `"nme"`, `"name"`)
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
		w := newWorld(t, ranked...)
		w.edit(obstacle)
		report := w.settle(byMRR, []any{"id", "mrr"}, []any{1, 11})
		wantText(t, strings.Join(report.Problems, ""), "out of order", says)
		want(t, "the first record", fmt.Sprint(w.cell(2, 0).Value, w.cell(2, 1).Value), "1 11")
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
					w, racing := newWorld(t, ranked...), fault
					if racing.After = w.person(edit); isBefore {
						racing.Before, racing.After = racing.After, nil
					}
					// The reply to our sort shows that it was right, so a person's later sort is for the next run.
					takesTwoRuns := name == "a person's sort" && !isBefore && !fault.Drop
					wantText(t, w.sortDuring(racing, takesTwoRuns),
						"[id mrr Notes] [3 30 three] [2 20 two] [1 10 one] [Total =SUM(")
				})
			}
		}
	}
}

// sortDuring sorts the ranked tab while a fault befalls the write, and returns the tab's values.
func (w *world) sortDuring(fault sheetsim.Fault, takesTwoRuns bool) (values string) {
	result := rows{{"id", "mrr"}, {1, 10}, {2, 20}, {3, 30}}
	w.settle("", result...)
	if w.once(fault); takesTwoRuns {
		w.sync(byMRR, result...)
	}
	w.settle(byMRR, result...)
	w.edit(func(tab *sheetsim.Tab) { values = strings.Join(strings.Fields(fmt.Sprint(tab.Values())), " ") })
	return values
}

const byMonth = "pivot: {columns: month, values: amount}"

func months(cells ...[]any) rows { return append(rows{{"id", "month", "amount"}}, cells...) }

func TestAPivotsNewColumnsTakeTheirPlaces(t *testing.T) {
	for _, isTable := range []bool{false, true} {
		eitherWay(t, nil, func(t *testing.T, w *world) {
			const keys = byMonth + ", mode: mirror, fields: {amount: {format: '0.0'}}"
			w.settle(keys, months([]any{1, 10, 5}, []any{1, 2, 3}, []any{2, 10, 4})...)
			w.wantTab([]any{"id", "2", "10"}, []any{1, 3, 5}, []any{2, "", 4})
			w.edit(func(tab *sheetsim.Tab) {
				tab.Set(0, 3, "Notes")
				tab.Set(2, 3, "call")
				if isTable {
					tab.Tables = []sheetsim.Table{{Name: "T", Area: sheetsim.Area{Bottom: 3, Right: 4}}}
				}
			})
			w.settle(keys, months([]any{1, 11, 8}, []any{1, 1, 7}, []any{1, 10, 5}, []any{2, 9, 6}, []any{2, 2, 1},
				[]any{2, 8, 2})...)
			w.wantTab([]any{"id", "1", "2", "8", "9", "10", "11", "Notes"},
				[]any{1, 7, "", "", "", 5, 8}, []any{2, "", 1, 2, 6, "", "", "call"})
			want(t, "the format", w.cell(1, 1).Shown(), "7.0")

			w.settle(keys, months([]any{1, 11, 8}, []any{2, 11, 9})...)
			w.wantTab([]any{"id", "1", "2", "8", "9", "10", "11", "Notes"},
				[]any{1, "", "", "", "", "", 8}, []any{2, "", "", "", "", "", 9, "call"})
		})
	}
}

func TestAPivotThatIsAmbiguousStops(t *testing.T) {
	w := newWorld(t)
	january := date("2025-01-01T00:00:00Z")
	w.refuse(byMonth, months([]any{1, january, 5}, []any{1, january, 6}), "one cell", "2025-01-01", "GROUP BY")
	w.refuse(byMonth, months([]any{1, nil, 5}), `no "month"`)
	w.refuse(byMonth, months([]any{1, "ID", 5}), "ID")
	w.settle(byMonth, months([]any{1, "a", 5})...)
	w.edit(func(tab *sheetsim.Tab) {
		tab.Set(0, 2, "Sum", "Notes")
		tab.Set(1, 2, formula("=SUM(B2:B2)", 5), "call")
	})
	w.refuse(byMonth, months([]any{1, "a", 5}, []any{1, "notes", 6}), "notes", "--adopt")
	wantText(t, strings.Join(w.sync(byMonth, months([]any{1, "a", 5}, []any{1, "b", 6})...).Problems, ""),
		"D2 ends just beside")
}

func TestLinks(t *testing.T) {
	const keys = "fields: {id: {link: url}, name: {link: url}}"
	w := newWorld(t)
	links := func() string { return fmt.Sprintln(w.cell(1, 0).Link, w.cell(1, 1).Link, w.cell(2, 1).Link) }
	w.settle(keys, []any{"id", "name", "url"}, []any{1, "=a", "https://example.com/a b"})
	report := w.settle(keys, []any{"id", "name", "url"}, []any{1, "b", "https://example.com/a b"},
		[]any{2, "c", "javascript:x"})
	want(t, "links", links(), "https://example.com/a%20b https://example.com/a%20b \n")
	wantText(t, strings.Join(report.Problems, ""), "javascript:x")
	w.settle(keys, []any{"id", "name", "url"}, []any{1, "b", nil}, []any{2, "c", "mailto:c@example.com"})
	want(t, "links that have changed alone", links(), "  mailto:c@example.com\n")
	w.wantTab([]any{"id", "name"}, []any{1, "b"}, []any{2, "c"})
	w.refuse(keys, rows{{"id", "name"}}, `"url"`)
}

func TestWidthsAreSetOnceForEachChangeOfTheFile(t *testing.T) {
	w := newWorld(t)
	result := rows{{"id", "at", "days since last order", "v"}, {1, date("2025-03-04T10:00:00"), 1, 1}}
	widths := func() (text string) {
		w.edit(func(tab *sheetsim.Tab) { text = fmt.Sprint(tab.Widths) })
		return text
	}
	w.settle("all_columns: true, fields: {v: {width: 50}}", result...)
	want(t, "a new tab's", widths(), "map[1:168 2:184 3:50]")
	w.edit(func(tab *sheetsim.Tab) { tab.Widths = nil })
	want(t, "writes after a person's change", w.settle("all_columns: true, fields: {v: {width: 50}}", result...).Writes,
		0)
	w.settle("all_columns: true, fields: {v: {width: 60}}", result...)
	want(t, "after the file's", widths(), "map[3:60]")
}

func TestKeepDeletesOnlyTheSyncsOwnUntouchedTabs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		on := func(day int, keep string) Report {
			keys := fmt.Sprintf("tab: 'S {{day}}', vars: {day: 2027-01-%02d}, stamp: E1, %s", day, keep)
			return w.settle(keys, numbered(2, 2)...)
		}
		for day := 1; day <= 9; day++ {
			on(day, "")
		}
		w.book(func(book *sheetsim.Book) {
			book.AddTab("S 2026-12-31", []any{"id"})
			book.Tab("S 2027-01-01").Title = "Year's start"
			book.Tab("S 2027-01-02").Set(1, 2, "typed")
			book.Tab("S 2027-01-03").Set(1, 1, sheetsim.Cell{Value: 1, Comment: sheetsim.OpenComment})
			book.Tab("S 2027-01-04").Set(3, 1, formula("=SUM(B2:B3)", 3))
			book.Tab("S 2027-01-05").Charts = 1
		})
		w.options.DryRun = true
		wantText(t, strings.Join(on(10, "keep: 3").Problems, ""), "2 tabs past keep would be deleted")
		w.options.DryRun = false
		wantText(t, strings.Join(on(10, "keep: 3").Problems, "\n"), `"Year's start"`, "renamed", "C2 is no synced cell",
			"B2 has a note or a comment", "B4 is no synced cell", "a chart", `deleted: "S 2027-01-07", "S 2027-01-06"`)
		w.book(func(book *sheetsim.Book) { want(t, "tabs", len(book.Tabs), 10) })
	})
}

func TestAnEmptySnapshotNeverCountsAmongThoseKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for keep, lefts := range map[int][]string{
			1: {"1", "2", "2 3", "2 3 4", "5", "6"},
			2: {"1", "1 2", "1 2 3", "1 2 3 4", "2 3 4 5", "5 6"},
		} {
			w := newWorld(t)
			for day, count := range []int{2, 2, 0, 0, 2, 2} {
				keys := fmt.Sprintf("tab: 'S {{day}}', vars: {day: 2027-01-0%d}, mode: mirror, keep: %d", day+1, keep)
				w.settle(keys, numbered(count, 2)...)
				var left []string
				w.book(func(book *sheetsim.Book) {
					for _, tab := range book.Tabs[1:] {
						left = append(left, strings.TrimPrefix(tab.Title, "S 2027-01-0"))
					}
				})
				want(t, fmt.Sprintf("keep %d, day %d", keep, day+1), strings.Join(left, " "), lefts[day])
			}
		}
	})
}

func TestRowsThatAreAddedAboveAMergedOrProtectedFootnoteAreSorted(t *testing.T) {
	for _, obstacle := range []func(*sheetsim.Tab){
		func(tab *sheetsim.Tab) { tab.Merges = []sheetsim.Area{{Top: 4, Bottom: 5, Right: 2}} },
		func(tab *sheetsim.Tab) { tab.Protected = []sheetsim.Protection{{Top: 4, Bottom: 5, Right: 2}} },
	} {
		const footnote = "Source: the ledger"
		w := newWorld(t, []any{"id", "v"}, []any{3, 3}, []any{4, 4}, []any{}, []any{footnote})
		w.edit(obstacle)
		report := w.settle("sort: v", []any{"id", "v"}, []any{1, 1}, []any{2, 2}, []any{3, 3}, []any{4, 4})
		want(t, "the problems", fmt.Sprint(report.Problems), "[]")
		w.wantTab([]any{"id", "v"}, []any{1, 1}, []any{2, 2}, []any{3, 3}, []any{4, 4}, []any{}, []any{footnote})
	}
}
