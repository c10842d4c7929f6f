package job

import (
	"fmt"
	"testing"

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
