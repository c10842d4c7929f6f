package job

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sheetsync/internal/reconcile"
	"sheetsync/internal/sheetsim"
)

// inBubble runs a test on virtual time, with a tab of three records of which the query changes the first.
func inBubble(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		test(t,
			newWorld(t, []any{"id", "v", "Notes"}, []any{1, "a", "one"}, []any{2, "b", "two"}, []any{3, "c", "three"}))
	})
}

var firstChanged = rows{{"id", "v"}, {1, "new"}}

func reverse(tab *sheetsim.Tab) { tab.Sort(1, 4, 0, tab.At(1, 0).Value == 1.0) }

func TestAMisplacedWriteIsRepaired(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		w.once(sheetsim.Fault{Before: w.person(reverse), Status: 503, Applied: true})
		report := w.settle("", firstChanged...)
		w.wantTab([]any{"id", "v", "Notes"}, []any{3, "c", "three"}, []any{2, "b", "two"}, []any{1, "new", "one"})
		want(t, "updated", report.Updated, 1)
		wantText(t, strings.Join(report.Problems, ""), "repaired in B2")
	})
}

func TestAMisplacedFormatIsRepaired(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		w.edit(func(tab *sheetsim.Tab) { tab.Set(3, 1, 30) })
		w.once(sheetsim.Fault{Before: w.person(reverse)})
		w.settle("", []any{"id", "v"}, []any{1, date("2025-03-04")})
		want(t, "what the rows show", w.cell(1, 1).Shown()+" "+w.cell(3, 1).Shown(), "30 2025-03-04")
	})
}

func TestRowsWithOneIdentifierEndRightWhenTheySwap(t *testing.T) {
	inBubble(t, func(_ *testing.T, w *world) {
		w.edit(func(tab *sheetsim.Tab) { tab.Set(2, 0, 1, "new") })
		w.once(sheetsim.Fault{Before: w.person(func(tab *sheetsim.Tab) { tab.MoveRow(1, 2) })})
		w.settle("", firstChanged...)
		w.wantTab([]any{"id", "v", "Notes"}, []any{1, "new", "two"}, []any{1, "new", "one"}, []any{3, "c", "three"})
	})
}

func TestAWriteThatHitsAFormulaIsReported(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		w.edit(func(tab *sheetsim.Tab) { tab.Set(1, 2, formula("=A2*2", 2)) })
		w.once(sheetsim.Fault{Before: w.person(func(tab *sheetsim.Tab) { tab.MoveColumn(2, 1) })})
		report := w.sync("", firstChanged...)
		want(t, "status", report.Status, Partial)
		wantText(t, strings.Join(report.Problems, ""), `B2 (was "=A2*2")`)
		want(t, "the formula", w.cell(1, 1).Formula, "=A2*2")
	})
}

func TestTwoMovesAroundOneWriteAreReported(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		w.once(
			sheetsim.Fault{
				Before: w.person(reverse),
				After:  w.person(func(tab *sheetsim.Tab) { tab.InsertRows(1, 1) }),
			},
		)
		report := w.sync("", firstChanged...)
		want(t, "status", report.Status, Partial)
		wantText(t, strings.Join(report.Problems, ""), `B3 (was "c")`)
	})
}

func TestAMisplacedDeleteIsPutBack(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		w.edit(func(tab *sheetsim.Tab) { tab.Set(1, 2, "") })
		w.once(sheetsim.Fault{Before: w.person(reverse)})
		report := w.settle("mode: mirror", []any{"id", "v"}, []any{2, "b"}, []any{3, "c"})
		w.wantTab([]any{"id", "v", "Notes"}, []any{2, "b", "two"}, []any{3, "c", "three"})
		want(t, "deleted", report.Deleted, 1)
		wantText(t, strings.Join(report.Problems, ""), "put back", `"three"`)
	})
}

func TestANoteTypedBetweenBatchesKeepsItsRow(t *testing.T) {
	inBubble(t, func(_ *testing.T, w *world) {
		w.edit(func(tab *sheetsim.Tab) { tab.Set(3, 2, "") })
		w.once(sheetsim.Fault{After: w.person(func(tab *sheetsim.Tab) { tab.Set(3, 2, "just in time") })})
		w.settle("mode: mirror", []any{"id", "v"}, []any{1, "new"}, []any{2, "b"})
		w.wantTab([]any{"id", "v", "Notes"}, []any{1, "new", "one"}, []any{2, "b", "two"}, []any{3, "", "just in time"})
	})
}

func TestAppendIsExactWhenAWriteLandsLongAfterItTimedOut(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		w.once(sheetsim.Fault{Hang: true, Late: 4 * time.Minute})
		report := w.settle("mode: append", firstChanged...)
		time.Sleep(time.Hour)
		want(t, "added and retries", [2]int{report.Added, report.Retries}, [2]int{1, 1})
		want(t, "rows 5 and 6", fmt.Sprint(w.cell(4, 1).Value, w.cell(5, 1).Value), "new<nil>")
	})
}

func TestWhatCannotSucceedStops(t *testing.T) {
	failWrites := func(fault sheetsim.Fault) func(*world, sheetsim.Call) sheetsim.Fault {
		return func(_ *world, call sheetsim.Call) sheetsim.Fault {
			if call.Write {
				return fault
			}
			return sheetsim.Fault{}
		}
	}
	cases := map[string]struct {
		inject    func(*world, sheetsim.Call) sheetsim.Fault
		says      string
		maxWrites int
	}{
		"a permanent 400":  {failWrites(sheetsim.Fault{Status: 400}), "refused the request", 1},
		"a permanent 401":  {failWrites(sheetsim.Fault{Status: 401}), "does not accept the credentials", 2},
		"endless 429s":     {failWrites(sheetsim.Fault{Status: 429}), "gave up after 8 attempts", 8},
		"writes that hang": {failWrites(sheetsim.Fault{Hang: true}), "may still land", 9},
		"a dead proxy": {
			func(*world, sheetsim.Call) sheetsim.Fault { return sheetsim.Fault{Status: 502, HTML: true} },
			"gave up after 8 attempts",
			0,
		},
		"a restless tab": {func(w *world, call sheetsim.Call) sheetsim.Fault {
			return sheetsim.Fault{Before: w.person(func(tab *sheetsim.Tab) {
				if call.Changes() {
					reverse(tab)
				}
			})}
		}, "keeps changing", 20},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w *world) {
				w.inject = func(call sheetsim.Call) sheetsim.Fault { return c.inject(w, call) }
				report := w.sync("", firstChanged...)
				wantText(t, report.Error, c.says)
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
			inBubble(t, func(t *testing.T, w *world) {
				w.google = c.google
				w.once(c.fault)
				ctx, stop := context.WithTimeout(t.Context(), time.Second)
				defer stop()
				report := w.syncUntil(ctx, "", firstChanged...)
				want(t, "status and seconds", fmt.Sprint(report.Status, report.Seconds),
					fmt.Sprint(Failed, (time.Second+c.most).Seconds()))
			})
		})
	}
}

func TestARepairOutlivesTheOrderToStop(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		ctx, stop := context.WithCancel(t.Context())
		w.once(sheetsim.Fault{Before: w.person(reverse), After: stop})
		want(t, "interrupted", w.syncUntil(ctx, "", firstChanged...).Interrupted, true)
		w.wantTab([]any{"id", "v", "Notes"}, []any{3, "c", "three"}, []any{2, "b", "two"}, []any{1, "a", "one"})
	})
}

func TestSyncsShareTheQuota(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		syncs := map[string]string{"big": "tab: Big, batch_rows: 1"}
		w.results["big"] = numbered(600, 1)
		for i := range 10 {
			name := fmt.Sprint("small", i)
			syncs[name], w.results[name] = "batch_rows: 1, tab: "+name, numbered(10, 1)
		}
		w.inject = func(sheetsim.Call) sheetsim.Fault { return sheetsim.Fault{Delay: 100 * time.Millisecond} }
		runner, jobs := w.runner(syncs)
		for _, report := range runner.RunAll(t.Context(), jobs) {
			if report.Status != OK || report.Name != "big" && report.Seconds > 200 {
				t.Errorf("%s is %s after %.0f s: %s", report.Name, report.Status, report.Seconds, report.Error)
			}
		}
		want(t, "throttled requests", w.sheets.TakeUsage().Throttled, 0)
		w.book(func(book *sheetsim.Book) {
			want(t, "markers kept, and the claim", len(book.Tab("Big").Metadata), 256+1)
		})
	})
}

func TestARunThatFitsTheQuotaNeverWaits(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		report := w.sync("batch_rows: 1, tab: New", numbered(59, 1)...)
		want(t, "writes and seconds", fmt.Sprint(report.Writes, report.Seconds), "60 0")
	})
}

func TestAPanicFailsOnlyItsRun(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		wantText(t, w.sync("").Error, "internal error") // a result without even a header
		w.settle("", firstChanged...)
	})
}
