package reconcile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	. "sheetsync/integration/world"
	"sheetsync/internal/sheetsim"
)

func codes(report Report) string {
	var all []string
	for _, p := range report.Details {
		all = append(all, string(p.Code))
	}
	return strings.Join(all, " ")
}

func rowCount(w *World) (count int) {
	w.Edit(func(tab *sheetsim.Tab) { count = len(tab.Values()) })
	return count
}

// addRows has a person type rows under the table, with identifiers from some number on.
func addRows(w *World, first, count int) {
	w.Edit(func(tab *sheetsim.Tab) {
		end := len(tab.Values())
		for n := range count {
			tab.Set(end+n, 0, first+n, "mine")
		}
	})
}

// atAnySize runs a test on a tab of 600 records that is read in full, and on one that is read as plain values.
func atAnySize(t *testing.T, test func(t *testing.T, w *World, result Rows)) {
	for name, smallTab := range map[string]int{"in full": 0, "as values": 1} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w, result := NewWorld(t), Numbered(600, 2)
				w.SmallTab = smallTab
				w.Settle(freeMirror, result...)
				test(t, w, result)
			})
		})
	}
}

func TestPeoplesRowsAreNamedOnceAndOutlastATurnover(t *testing.T) {
	atAnySize(t, func(t *testing.T, w *World, result Rows) {
		for round := range 4 {
			addRows(w, 1000+100*round, 100)
			Want(t, "the first run", codes(w.Sync(freeMirror, result...)), "rows_added")
			Want(t, "the next", codes(w.Settle(freeMirror, result...)), "")
		}
		Want(t, "deleted", w.Settle(freeMirror, result[0]).Deleted, 600)
		Want(t, "the rows", rowCount(w), 401)
		Want(t, "deleted on request", w.Settle(freeMirror+", added_rows: delete", result[0]).Deleted, 400)
	})
}

func TestTooManyRowsToTellAreLeftUntilARunIsForced(t *testing.T) {
	atAnySize(t, func(t *testing.T, w *World, result Rows) {
		addRows(w, 1000, 800)
		for range 2 {
			report := w.Sync(freeMirror, result...)
			Want(t, "a run", fmt.Sprint(report.Status, " ", codes(report)), "partial rows_untold")
		}
		w.Options.Force = true
		w.Sync(freeMirror, result...)
		w.Options.Force = false
		report := w.Settle(freeMirror, result[:591]...)
		Want(t, "afterwards", fmt.Sprint(report.Deleted, codes(report), " ", rowCount(w)), "10 1391")
	})
}

func TestAfterManyRowsAreRemovedByHandALeaverIsInDoubt(t *testing.T) {
	atAnySize(t, func(t *testing.T, w *World, result Rows) {
		w.Edit(func(tab *sheetsim.Tab) { tab.DeleteRows(1, 400) })
		report := w.Sync(freeMirror, result[:600]...)
		Want(t, "the run", fmt.Sprint(report.Status, report.Added, report.Deleted), "partial400 0")
		w.Edit(func(tab *sheetsim.Tab) { tab.DeleteRows(600, 1) })
		Want(t, "once it is deleted", codes(w.Settle(freeMirror, result[:600]...)), "")
	})
}

func TestATypedValueIsInTheReportAndNotInAnAlert(t *testing.T) {
	atAnySize(t, func(t *testing.T, w *World, result Rows) {
		w.Edit(func(tab *sheetsim.Tab) { tab.Set(300, 1, "agreed by phone") })
		result[5][1] = -1
		report := w.Settle(freeMirror, result...)
		Want(t, "the problems", codes(report), "edits_put_right")
		WantText(t, report.Details[0].Text, `values: B301 (was "agreed by phone");`)
		WantText(t, report.Details[0].Summary, "values: B301;")
	})
}

func TestAnEditOfARecordThatHasLeftIsNamedOnce(t *testing.T) {
	atAnySize(t, func(t *testing.T, w *World, result Rows) {
		w.Settle("", result[:600]...)
		w.Edit(func(tab *sheetsim.Tab) { tab.Set(600, 1, "agreed by phone") })
		report := w.Settle("", result[:600]...)
		Want(t, "the problems", codes(report), "edits_left")
		WantText(t, fmt.Sprint(report.Problems), "row 601", "agreed by phone")
		Want(t, "the next run's", codes(w.Settle("", result[:600]...)), "")
	})
}

func TestTooManyEditsAreCounted(t *testing.T) {
	atAnySize(t, func(t *testing.T, w *World, result Rows) {
		w.Edit(func(tab *sheetsim.Tab) {
			for row := 1; row <= 300; row++ {
				tab.Set(row, 1, "pasted")
			}
		})
		addRows(w, 1000, 1)
		report := w.Settle(freeMirror, result[:600]...)
		Want(t, "the run", fmt.Sprint(codes(report), report.Updated, report.Deleted), "edits_untold rows_added300 1")
	})
}

func TestSortedIdentifiersStopARunOfAnySize(t *testing.T) {
	atAnySize(t, func(_ *testing.T, w *World, result Rows) {
		w.Edit(func(tab *sheetsim.Tab) {
			for row := 1; row <= 600; row++ {
				tab.Set(row, 0, 601-row)
			}
		})
		w.Refuse(freeMirror, result, "have exchanged their values", "--force")
	})
}

func TestEmptiedIdentifiersAreNamedUntilTheyAreMended(t *testing.T) {
	for _, count := range []int{1, 400} {
		atAnySize(t, func(t *testing.T, w *World, result Rows) {
			setIdentifiers := func(of func(row int) any) {
				w.Edit(func(tab *sheetsim.Tab) {
					for row := 2; row < 2+count; row++ {
						tab.Set(row, 0, of(row))
					}
				})
			}
			setIdentifiers(func(int) any { return nil })
			result[2][1] = -1
			for range 2 {
				report := w.Sync(freeMirror, result...)
				Want(t, "the run", fmt.Sprint(report.Status, codes(report), report.Added), "partialidentifier_emptied0")
			}
			setIdentifiers(func(row int) any { return row })
			Want(t, "updated", w.Settle(freeMirror, result...).Updated, 1)
		})
	}
}

func TestSyncsOfOneTableKnowEachOthersRows(t *testing.T) {
	w := NewWorld(t)
	run := func(name string, ids ...any) Report {
		w.Results[name] = Rows{{"id", name}}
		for _, id := range ids {
			w.Results[name] = append(w.Results[name], []any{id, nil})
		}
		runner, jobs := w.Runner(map[string]string{name: map[string]string{"a": freeMirror, "b": "mode: add"}[name]})
		defer runner.Close()
		return runner.Run(t.Context(), jobs[0])
	}
	run("a", 1, 2)
	run("b", 3)
	addRows(w, 90, 1)
	WantText(t, fmt.Sprint(run("a", 2).Problems), `row 3 ("90", "mine")`)
	w.WantTab([]any{"id", "a", "b"}, []any{2}, []any{90, "mine"})
	Want(t, "the writes of later runs", run("b", 2).Writes+run("a", 2).Writes+run("b", 2).Writes, 0)
}

func TestSyncsDoWithoutTheirSketchesOfValuesWhereRoomIsShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, syncs := NewWorld(t), map[string]string{}
		for _, name := range strings.Fields("a b c d e f g h") {
			syncs[name], w.Results[name] = freeMirror, Numbered(300, 2)
			w.Results[name][0][1] = name
		}
		for round := range 3 {
			runner, jobs := w.Runner(syncs)
			for _, job := range jobs {
				report := runner.Run(t.Context(), job)
				Want(t, job.Name+": "+report.Error, report.Status, OK)
				Want(t, "a run that writes, after the first", round > 0 && report.Writes > 0, false)
			}
			runner.Close()
		}
		w.Edit(func(tab *sheetsim.Tab) {
			var stored string
			for _, entry := range tab.Metadata {
				stored += entry.Value
			}
			Want(t, "sketches", fmt.Sprint(strings.Count(stored, `"own"`), strings.Count(stored, `"pairs"`)), "1 2")
		})
	})
}

func TestARowThatAMisplacedDeleteMissesStaysTheSyncs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := NewWorld(t)
		w.Settle(freeMirror, Numbered(3, 2)...)
		w.Once(sheetsim.Fault{Before: w.Person(func(tab *sheetsim.Tab) { tab.Sort(1, 4, 0, true) })})
		report := w.Settle(freeMirror, Numbered(2, 2)...)
		Want(t, "named as people's", strings.Contains(codes(report), "rows_added"), false)
		Want(t, "the rows", rowCount(w), 3)
	})
}

func TestFrozenRowsAreNoRecordsUnlessTheQueryReturnsThem(t *testing.T) {
	w := NewWorld(t, []any{"id", "c01"}, []any{0, 99}, []any{1, 7}, []any{5, 5})
	w.Edit(func(tab *sheetsim.Tab) { tab.Frozen = 3 })
	w.Settle(freeMirror, Numbered(2, 2)...)
	w.WantTab(slices.Insert(Numbered(2, 2), 1, []any{0, 99})...)
}

func TestASectionThatEmptiesGetsItsRecordsBack(t *testing.T) {
	EitherWay(t, Rows{
		{"id", "team", "v", "Notes"},
		{1, "A", 1, sheetsim.Cell{Value: "call", Note: "soon", Bold: true}}, {2, "A", 2},
		{"Sum", "", Formula("=SUM(C2:C3)", 3)}, {3, "B", 3}, {4, "B", 4}, {"Sum", "", Formula("=SUM(C5:C6)", 7)},
	}, func(t *testing.T, w *World) {
		setElsewhere(w, "=Data!C2")
		teams := func(names ...string) Rows {
			result := Rows{{"id", "team", "v"}}
			for i, name := range names {
				result = append(result, []any{i + 1, name, i + 1})
			}
			return result
		}
		Want(t, "moved", w.Settle(freeMirror, teams("B", "B", "B", "B")...).Sorted, 2)
		w.Settle(freeMirror, teams("B", "B", "B", "B", "A")...)
		w.WantTab([]any{"id", "team", "v", "Notes"}, []any{5, "A", 5}, []any{}, []any{"Sum", "", "=SUM(C2:C3)"},
			[]any{3, "B", 3}, []any{4, "B", 4}, []any{1, "B", 1, "call"}, []any{2, "B", 2},
			[]any{"Sum", "", "=SUM(C5:C8)"})
		Want(t, "what has moved along", fmt.Sprint(w.Cell(6, 3).Note, w.Cell(6, 3).Bold, elsewhere(w, 0, 0)),
			"soontrue=Data!C7")
	})
}

func TestAMoveThatRacesWithAPersonIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := NewWorld(t, []any{"id", "team"}, []any{1, "A"}, []any{2, "A"}, []any{}, []any{3, "B"}, []any{4, "B"})
		w.Inject = func(call sheetsim.Call) (fault sheetsim.Fault) {
			if strings.Contains(string(call.Body), "moveDimension") {
				w.Inject, fault.Before = nil, w.Person(func(tab *sheetsim.Tab) { tab.InsertRows(1, 1) })
			}
			return fault
		}
		report := w.Sync("", []any{"id", "team"}, []any{1, "B"}, []any{2, "A"}, []any{3, "B"}, []any{4, "B"})
		WantText(t, codes(report), "move_astray")
	})
}

func TestATotalThatLeavesOutPeoplesRowsStillTakesInNewRecords(t *testing.T) {
	w := NewWorld(t, []any{"id", "c01"}, []any{1, 1}, []any{2, 2}, []any{"Sum", Formula("=SUM(B2:B3)", 3)})
	w.Settle("", Numbered(2, 2)...)
	w.Edit(func(tab *sheetsim.Tab) {
		for _, row := range []int{3, 1} {
			tab.InsertRows(row, 1)
			tab.Set(row, 0, 90+row, 5)
		}
	})
	w.Settle("", Numbered(3, 2)...)
	w.WantTab([]any{"id", "c01"}, []any{91, 5}, []any{1, 1}, []any{2, 2}, []any{3, 3}, []any{93, 5},
		[]any{"Sum", "=SUM(B3:B5)"})
}

func TestKeepSparesATabInWhichPeopleHaveChangedTheTable(t *testing.T) {
	for _, mode := range []string{"mirror", "overwrite"} {
		synctest.Test(t, func(t *testing.T) {
			w := NewWorld(t)
			on := func(day int, keep string) Report {
				keys := fmt.Sprintf("mode: %s, tab: 'S {{day}}', vars: {day: 2027-01-%02d}, %s", mode, day, keep)
				return w.Settle(keys, Numbered(3, 2)...)
			}
			for day := 1; day <= 3; day++ {
				on(day, "")
			}
			w.Book(func(book *sheetsim.Book) {
				book.Tab("S 2027-01-01").Set(4, 0, 90, 5)
				book.Tab("S 2027-01-02").Set(2, 1, 25)
			})
			Want(t, mode, codes(on(4, "keep: 1")), "tab_spared tab_spared tabs_deleted")
		})
	}
}

func TestATabThatAddMakesLargeNeedsNoSecondWrite(t *testing.T) {
	w := NewWorld(t)
	w.SmallTab = 100
	w.Settle("mode: add", Numbered(200, 2)...)
}

func TestAnOverwriteLeavesOrNamesARowThatIsTypedAsItWrites(t *testing.T) {
	const keys = "mode: overwrite, identifier: null, max_delete: 100%"
	updated, shifted := Numbered(5, 3), slices.Delete(Numbered(5, 3), 1, 2)
	updated[2][1] = 77
	for name, c := range map[string]struct {
		result      Rows
		at          int // where the row is typed
		isAfter     bool
		stays, says string
	}{
		"where a new row goes": {Numbered(6, 3), 6, false, "[900  typed]", "rows_taken_out"},
		"under an update":      {updated, 2, false, "[900  typed]", "blank_hit"},
		"just after an update": {updated, 2, true, "[900  typed]", ""},
		"under whole rows":     {shifted, 2, false, "", "write_astray"},
		"under a delete":       {Numbered(4, 3), 5, false, "", "delete_astray"},
	} {
		w := NewWorld(t, append(Numbered(5, 3), []any{"Total", Formula("=SUM(B2:B6)", 15)})...)
		w.Settle(keys, Numbered(5, 3)...)
		types := w.Person(func(tab *sheetsim.Tab) {
			tab.InsertRows(c.at, 1)
			tab.Set(c.at, 0, 900, nil, "typed")
		})
		if w.Once(sheetsim.Fault{Before: types}); c.isAfter {
			w.Once(sheetsim.Fault{After: types})
		}
		WantText(t, codes(w.Sync(keys, c.result...)), c.says)
		w.Settle(keys, c.result...)
		w.Edit(func(tab *sheetsim.Tab) {
			got := fmt.Sprint(tab.Values()[:len(tab.Values())-1])
			if WantText(t, got, c.stays); c.stays != "" {
				got = strings.Replace(got, " "+c.stays, "", 1)
			}
			Want(t, name, got, fmt.Sprint(c.result))
		})
	}
}

func TestAnOverwriteKnowsItsRowBesideAFormulaAfterARace(t *testing.T) {
	const keys = "mode: overwrite, order: as_listed"
	w := NewWorld(t)
	w.Settle(keys, Numbered(6, 2)...)
	w.Edit(func(tab *sheetsim.Tab) {
		tab.DeleteRows(3, 1)
		tab.Set(0, 2, "Twice")
		for row := 1; row <= 5; row++ {
			tab.Set(row, 2, Formula(fmt.Sprint("=2*A", row+1), 0))
		}
	})
	w.Once(sheetsim.Fault{Before: w.Person(func(tab *sheetsim.Tab) { tab.InsertRows(3, 1) })})
	w.Settle(keys, Numbered(7, 2)...)
	var ids []any
	w.Edit(func(tab *sheetsim.Tab) {
		for _, row := range tab.Values() {
			ids = append(ids, row[:min(1, len(row))]...)
		}
	})
	Want(t, "the identifiers", fmt.Sprint(ids), "[id 1 2 3 4 5 6 7]")
}
