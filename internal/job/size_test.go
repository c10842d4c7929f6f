package job

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"sheetsync/internal/sheetsim"
)

// numbered returns a header, and count rows whose identifiers count from 1.
func numbered(count, width int) rows {
	result := rows{{"id"}}
	for column := 1; column < width; column++ {
		result[0] = append(result[0], fmt.Sprintf("c%02d", column))
	}
	for n := 1; n <= count; n++ {
		row := make([]any, width)
		for column := range row {
			row[column] = n
		}
		result = append(result, row)
	}
	return result
}

func TestAddingToAWideTabReadsLittleOfIt(t *testing.T) {
	for _, mode := range []string{"add", "append"} {
		content := numbered(5000, 60)
		w := newWorld(t, append(content[:5000:5000], []any{"Total", formula("=SUM(B2:B)", 0)})...)
		w.settle("mode: "+mode, content[0], content[5000])
		w.wantTab(append(content, []any{"Total", "=SUM(B2:B)"})...)
		const wholeTab = 5000 * 60 * 70
		if usage := w.sheets.TakeUsage(); usage.BytesOut > wholeTab/5 {
			t.Errorf("%s read %d bytes, of a tab of about %d", mode, usage.BytesOut, wholeTab)
		}
	}
}

func TestUpdateKeepsOnlyTheMatchesOfAHugeResult(t *testing.T) {
	w := newWorld(t, []any{"id", "c01"}, []any{"5"}, []any{150_000})
	w.google = "cell_limit: 60000"
	report := w.settle("mode: update", numbered(150_000, 2)...)
	want(t, "updated and skipped", [2]int{report.Updated, report.Skipped}, [2]int{2, 149_998})
	w.wantTab([]any{"id", "c01"}, []any{"5", 5}, []any{150_000, 150_000})
}

func TestBlankColumnsThatDoNotFitAreNamed(t *testing.T) {
	w := newWorld(t, []any{"id", "c01", "Notes"})
	w.google = "cell_limit: 60000"
	w.refuse("", numbered(1000, 2), "2,000 rows × 26 columns = 52,000 cells", "blank columns D to Z")
}

func TestALowerLimitAtGoogleStopsTheFirstWrite(t *testing.T) {
	w := newWorld(t, []any{"id"})
	w.sheets.CellLimit = 10_000_000
	w.book(func(book *sheetsim.Book) { book.Tab("Other").Rows = 383_000 })
	w.refuse("batch_rows: 100", numbered(1000, 1), "2,000 rows × 26 columns", "take 9,958,000", "holds 10,000,000")
}

func TestATabThatIsSortedBetweenPagesIsReadAgain(t *testing.T) {
	w := newWorld(t, numbered(600, 2)...)
	w.edit(func(tab *sheetsim.Tab) { tab.Columns = 12_000 }) // so that a page is some 350 rows
	pages := 0
	w.inject = func(call sheetsim.Call) sheetsim.Fault {
		if call.ReadsCells() {
			pages++
		}
		if pages != 2 {
			return sheetsim.Fault{}
		}
		return sheetsim.Fault{Before: w.person(func(tab *sheetsim.Tab) { tab.Sort(60, 601, 0, true) })}
	}
	report := w.settle("", numbered(600, 2)...)
	want(t, "unchanged rows and cells written", [2]int{report.Unchanged, report.CellsWritten}, [2]int{600, 0})
}

func TestLongTextMakesSmallerBatches(t *testing.T) {
	result := numbered(500, 2)
	for _, row := range result[1:] {
		row[1] = fmt.Sprintf("%-40000s|", "\"\x01<é")
	}
	w := newWorld(t)
	w.settle("", result...)
	if largest := w.sheets.TakeUsage().LargestRequest; largest > 8_000_000 || largest < 7_500_000 {
		t.Errorf("the largest request has %d bytes", largest)
	}
}

func TestWhatIsTooMuchForGoogleIsRetriedSmaller(t *testing.T) {
	limits := map[string]func(*sheetsim.Server){
		"cells":           func(s *sheetsim.Server) { s.MostCells = 12_000 },
		"bytes":           func(s *sheetsim.Server) { s.MostBytes = 300_000 },
		"bytes as packed": func(s *sheetsim.Server) { s.MostBytes, s.CountsPacked = 30_000, true },
	}
	for name, limit := range limits {
		synctest.Test(t, func(t *testing.T) {
			w, result := newWorld(t), numbered(10_000, 5)
			limit(w.sheets)
			if report := w.settle("mode: mirror", result...); report.Retries > 10 {
				t.Errorf("%s: the backfill took %d retries", name, report.Retries)
			}
			result = slices.Delete(result, 5000, 5001)
			w.options.Force = true // which reads grid data
			want(t, name+": deleted", w.settle("mode: mirror", result...).Deleted, 1)
			w.wantTab(result...)
		})
	}
}

func TestBatchesOfNewRowsGrowOnlyWhileRepliesAreQuick(t *testing.T) {
	for delay, largest := range map[time.Duration]int{time.Second: 4_000_000, time.Minute: 2_000_000} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t)
			w.inject = func(sheetsim.Call) sheetsim.Fault { return sheetsim.Fault{Delay: delay} }
			w.sync("", numbered(12_000, 12)...)
			if got := w.sheets.TakeUsage().LargestRequest; got < largest*9/10 || got > largest*11/10 {
				t.Errorf("with replies after %s, the largest request has %d bytes", delay, got)
			}
		})
	}
}

func TestRequestsToOneSpreadsheetTakeTurns(t *testing.T) {
	for book, seconds := range map[string]float64{"book": 6, "other": 3} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t)
			w.sheets.Edit("other", func(*sheetsim.Book) {})
			w.results["a"], w.results["b"] = numbered(1, 1), numbered(1, 1)
			w.inject = func(call sheetsim.Call) (fault sheetsim.Fault) {
				if !call.Token {
					fault.Delay = time.Second
				}
				return fault
			}
			runner, jobs := w.runner(map[string]string{"a": "tab: A", "b": "tab: B, spreadsheet: " + book})
			began := time.Now()
			runner.RunAll(t.Context(), jobs)
			want(t, "seconds beside a sync of "+book, time.Since(began).Seconds(), seconds)
		})
	}
}

func TestALongResultIsCountedBeforeItIsHeld(t *testing.T) {
	for _, mode := range []string{"upsert", "append"} {
		w := newWorld(t)
		w.google, w.countAfter = "cell_limit: 26500", 100 // the other tab takes 26,000
		w.refuse("mode: "+mode, numbered(5000, 1), "too big", "501 rows")
		want(t, "added", w.settle("mode: "+mode, numbered(400, 1)...).Added, 400)
	}
	w := newWorld(t)
	w.google, w.countAfter = "cell_limit: 26500", 100
	result := numbered(400, 1)
	want(t, "added of rows that repeat", w.settle("", slices.Concat(result, result[1:])...).Added, 400)
}
