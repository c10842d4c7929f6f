package reconcile_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "sheetsync/integration/world"

	"sheetsync/internal/reconcile"
	"sheetsync/internal/sheetsim"
)

var firstChanged = Rows{{"id", "v"}, {1, "new"}}

func reverse(tab *sheetsim.Tab) { tab.Sort(1, 4, 0, tab.At(1, 0).Value == 1.0) }

func TestAMisplacedWriteIsRepaired(t *testing.T) {
	InBubble(t, func(t *testing.T, w *World) {
		w.Once(sheetsim.Fault{Before: w.Person(reverse), Status: 503, Applied: true})
		report := w.Settle("", firstChanged...)
		w.WantTab([]any{"id", "v", "Notes"}, []any{3, "c", "three"}, []any{2, "b", "two"}, []any{1, "new", "one"})
		Want(t, "updated", report.Updated, 1)
		WantText(t, strings.Join(report.Problems, ""), "repaired in B2")
	})
}

func TestAMisplacedFormatIsRepaired(t *testing.T) {
	InBubble(t, func(t *testing.T, w *World) {
		w.Edit(func(tab *sheetsim.Tab) { tab.Set(3, 1, 30) })
		w.Once(sheetsim.Fault{Before: w.Person(reverse)})
		w.Settle("", []any{"id", "v"}, []any{1, Date("2025-03-04")})
		Want(t, "what the rows show", w.Cell(1, 1).Shown()+" "+w.Cell(3, 1).Shown(), "30 2025-03-04")
	})
}

func TestRowsWithOneIdentifierEndRightWhenTheySwap(t *testing.T) {
	InBubble(t, func(_ *testing.T, w *World) {
		w.Edit(func(tab *sheetsim.Tab) { tab.Set(2, 0, 1, "new") })
		w.Once(sheetsim.Fault{Before: w.Person(func(tab *sheetsim.Tab) { tab.MoveRow(1, 2) })})
		w.Settle("", firstChanged...)
		w.WantTab([]any{"id", "v", "Notes"}, []any{1, "new", "two"}, []any{1, "new", "one"}, []any{3, "c", "three"})
	})
}

func TestAWriteThatHitsAFormulaIsReported(t *testing.T) {
	InBubble(t, func(t *testing.T, w *World) {
		w.Edit(func(tab *sheetsim.Tab) { tab.Set(1, 2, Formula("=A2*2", 2)) })
		w.Once(sheetsim.Fault{Before: w.Person(func(tab *sheetsim.Tab) { tab.MoveColumn(2, 1) })})
		report := w.Sync("", firstChanged...)
		Want(t, "status", report.Status, Partial)
		WantText(t, strings.Join(report.Problems, ""), `B2 (was "=A2*2")`)
		Want(t, "the formula", w.Cell(1, 1).Formula, "=A2*2")
	})
}

func TestTwoMovesAroundOneWriteAreReported(t *testing.T) {
	InBubble(t, func(t *testing.T, w *World) {
		w.Once(
			sheetsim.Fault{
				Before: w.Person(reverse),
				After:  w.Person(func(tab *sheetsim.Tab) { tab.InsertRows(1, 1) }),
			},
		)
		report := w.Sync("", firstChanged...)
		Want(t, "status", report.Status, Partial)
		WantText(t, strings.Join(report.Problems, ""), `B3 (was "c")`)
	})
}

func TestAMisplacedDeleteIsPutBack(t *testing.T) {
	InBubble(t, func(t *testing.T, w *World) {
		w.Edit(func(tab *sheetsim.Tab) { tab.Set(1, 2, "") })
		w.Once(sheetsim.Fault{Before: w.Person(reverse)})
		report := w.Settle("mode: mirror", []any{"id", "v"}, []any{2, "b"}, []any{3, "c"})
		w.WantTab([]any{"id", "v", "Notes"}, []any{2, "b", "two"}, []any{3, "c", "three"})
		Want(t, "deleted", report.Deleted, 1)
		WantText(t, strings.Join(report.Problems, ""), "put back", `"three"`)
	})
}

func TestANoteTypedBetweenBatchesKeepsItsRow(t *testing.T) {
	InBubble(t, func(_ *testing.T, w *World) {
		w.Edit(func(tab *sheetsim.Tab) { tab.Set(3, 2, "") })
		w.Once(sheetsim.Fault{After: w.Person(func(tab *sheetsim.Tab) { tab.Set(3, 2, "just in time") })})
		w.Settle("mode: mirror", []any{"id", "v"}, []any{1, "new"}, []any{2, "b"})
		w.WantTab([]any{"id", "v", "Notes"}, []any{1, "new", "one"}, []any{2, "b", "two"}, []any{3, "", "just in time"})
	})
}

func TestAppendIsExactWhenAWriteLandsLongAfterItTimedOut(t *testing.T) {
	InBubble(t, func(t *testing.T, w *World) {
		w.Once(sheetsim.Fault{Hang: true, Late: 4 * time.Minute})
		report := w.Settle("mode: append", firstChanged...)
		time.Sleep(time.Hour)
		Want(t, "added and retries", [2]int{report.Added, report.Retries}, [2]int{1, 1})
		Want(t, "rows 5 and 6", fmt.Sprint(w.Cell(4, 1).Value, w.Cell(5, 1).Value), "new<nil>")
	})
}

// The first write misses the total. Its repair mends the cell that was hit, and then takes the new rows out.
func TestAnAppendIsNotDoubledByASortDuringItsRepair(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := NewWorld(t, []any{"k", "v"}, []any{"b", 1}, []any{"d", 2}, []any{"Total", Formula("=SUM(B2:B3)", 3)})
		addRow := w.Person(func(tab *sheetsim.Tab) {
			tab.InsertRows(2, 1)
			tab.Set(2, 0, "typed", 9)
		})
		beforeWrites := []func(){addRow, w.Person(func(tab *sheetsim.Tab) { tab.Sort(1, 6, 0, false) })}
		w.SetFaults(func(call sheetsim.Call) (fault sheetsim.Fault) {
			if call.Changes() && len(beforeWrites) > 0 {
				fault.Before, beforeWrites = beforeWrites[0], beforeWrites[1:]
			}
			return fault
		})
		added := w.Sync("mode: append, identifier: null", []any{"k", "v"}, []any{"a", 3}, []any{"c", 4}).Added
		var names []any
		w.Edit(func(tab *sheetsim.Tab) {
			for _, row := range tab.Values() {
				names = append(names, row[0])
			}
		})
		Want(t, "the rows", fmt.Sprint(added, names), "2 [k a b c d typed Total]")
	})
}

func TestWhatCannotSucceedStops(t *testing.T) {
	failWrites := func(fault sheetsim.Fault) func(*World, sheetsim.Call) sheetsim.Fault {
		return func(_ *World, call sheetsim.Call) sheetsim.Fault {
			if call.Write {
				return fault
			}
			return sheetsim.Fault{}
		}
	}
	cases := map[string]struct {
		inject    func(*World, sheetsim.Call) sheetsim.Fault
		says      string
		maxWrites int
	}{
		"a permanent 400":  {failWrites(sheetsim.Fault{Status: 400}), "refused the request", 1},
		"a permanent 401":  {failWrites(sheetsim.Fault{Status: 401}), "does not accept the credentials", 2},
		"endless 429s":     {failWrites(sheetsim.Fault{Status: 429}), "gave up after 8 attempts", 8},
		"writes that hang": {failWrites(sheetsim.Fault{Hang: true}), "may still land", 9},
		"a dead proxy": {
			func(*World, sheetsim.Call) sheetsim.Fault { return sheetsim.Fault{Status: 502, HTML: true} },
			"gave up after 8 attempts",
			0,
		},
		"a restless tab": {func(w *World, call sheetsim.Call) sheetsim.Fault {
			return sheetsim.Fault{Before: w.Person(func(tab *sheetsim.Tab) {
				if call.Changes() {
					reverse(tab)
				}
			})}
		}, "keeps changing", 20},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			InBubble(t, func(t *testing.T, w *World) {
				w.Inject = func(call sheetsim.Call) sheetsim.Fault { return c.inject(w, call) }
				report := w.Sync("", firstChanged...)
				WantText(t, report.Error, c.says)
				if report.Writes > c.maxWrites || report.Seconds > 3600 || strings.Contains(report.Error, "<") {
					t.Errorf("it took %d writes and %.0f s to say %q", report.Writes, report.Seconds, report.Error)
				}
			})
		})
	}
}

func TestEveryWaitEndsWhenTheProgramStops(t *testing.T) {
	cases := map[string]struct {
		google string
		fault  sheetsim.Fault
		most   time.Duration
	}{
		"for quota":             {"requests_per_minute: 1", sheetsim.Fault{}, 0},
		"before a retry":        {"retry: {wait: 60s}", sheetsim.Fault{Status: 429}, 0},
		"for a write in flight": {"", sheetsim.Fault{Hang: true}, reconcile.Grace},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			InBubble(t, func(t *testing.T, w *World) {
				w.Google = c.google
				w.Once(c.fault)
				ctx, stop := context.WithTimeout(t.Context(), time.Second)
				defer stop()
				report := w.SyncUntil(ctx, "", firstChanged...)
				Want(t, "status and seconds", fmt.Sprint(report.Status, report.Seconds),
					fmt.Sprint(Failed, (time.Second+c.most).Seconds()))
			})
		})
	}
}

func TestARepairOutlivesTheOrderToStop(t *testing.T) {
	InBubble(t, func(t *testing.T, w *World) {
		ctx, stop := context.WithCancel(t.Context())
		w.Once(sheetsim.Fault{Before: w.Person(reverse), After: stop})
		Want(t, "interrupted", w.SyncUntil(ctx, "", firstChanged...).Interrupted, true)
		w.WantTab([]any{"id", "v", "Notes"}, []any{3, "c", "three"}, []any{2, "b", "two"}, []any{1, "a", "one"})
	})
}

func TestARunThatFitsTheQuotaNeverWaits(t *testing.T) {
	InBubble(t, func(t *testing.T, w *World) {
		report := w.Sync("batch_rows: 1, tab: New", Numbered(59, 1)...)
		Want(t, "writes and seconds", fmt.Sprint(report.Writes, report.Seconds), "60 0")
	})
}
