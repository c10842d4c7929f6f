package job

import (
	"strings"
	"testing"

	"sheetsync/internal/sheetsim"
)

// Whether Google drops control characters is not verified, so both must work.
func TestControlCharactersMakeNoDifference(t *testing.T) {
	for _, alter := range []func(string) string{nil, strings.NewReplacer("\r", "", "\a", "").Replace} {
		for _, mode := range []string{"mirror", "overwrite"} {
			w := newWorld(t)
			w.sheets.Alter = alter
			report := w.settle("mode: "+mode, []any{"id", "v"}, []any{"a\r\nb", "c\r\nd"}, []any{"e", "\a"})
			want(t, "rows added, and writes", [2]int{report.Added, report.Writes}, [2]int{2, 2})
		}
	}
}

func TestWhateverGoogleAltersARunAddsEachRowOnce(t *testing.T) {
	for _, mode := range []string{"upsert", "mirror", "append", "overwrite"} {
		for _, fault := range []sheetsim.Fault{{}, {Drop: true, Applied: true}} {
			w := newWorld(t, []any{"id", "v"})
			w.sheets.Alter = strings.NewReplacer("x", "y").Replace
			w.once(fault)
			report := w.sync("batch_rows: 2, mode: "+mode, []any{"id", "v"}, []any{"x1", 1}, []any{"b", "x"},
				[]any{"x3", 3})
			w.wantTab([]any{"id", "v"}, []any{"y1", 1}, []any{"b", "y"}, []any{"y3", 3})
			if mode == "upsert" || mode == "mirror" {
				wantText(t, strings.Join(report.Problems, ""), `row 2 (sent as "x1"), row 4 (sent as "x3")`)
			}
			want(t, mode+": the error", report.Error, "")
		}
	}
}

func TestAFormulaOverATablesColumnIsNotFilledDownBroken(t *testing.T) {
	share := formula("=A2/SUM(Sales[Q1])", 1)
	w := newWorld(t, []any{"id", "Share"}, []any{1, share}, []any{2, share})
	wantText(t, strings.Join(w.sync("", []any{"id"}, []any{3}).Problems, ""), "B3 cannot be written safely")
	w.wantTab([]any{"id", "Share"}, []any{1, share}, []any{2, share}, []any{3})
}
