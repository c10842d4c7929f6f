package reconcile_test

import (
	"strings"
	"testing"

	. "sheetsync/integration/world"

	"sheetsync/internal/sheetsim"
)

// Whether Google drops control characters is not verified, so both must work.
func TestControlCharactersMakeNoDifference(t *testing.T) {
	for _, alter := range []func(string) string{nil, strings.NewReplacer("\r", "", "\a", "").Replace} {
		for _, mode := range []string{"mirror", "overwrite"} {
			w := NewWorld(t)
			w.Sheets.Alter = alter
			report := w.Settle("mode: "+mode, []any{"id", "v"}, []any{"a\r\nb", "c\r\nd"}, []any{"e", "\a"})
			Want(t, "rows added, and writes", [2]int{report.Added, report.Writes}, [2]int{2, 2})
		}
	}
}

func TestWhateverGoogleAltersARunAddsEachRowOnce(t *testing.T) {
	for _, mode := range []string{"upsert", "mirror", "append", "overwrite"} {
		for _, fault := range []sheetsim.Fault{{}, {Drop: true, Applied: true}} {
			w := NewWorld(t, []any{"id", "v"})
			w.Sheets.Alter = strings.NewReplacer("x", "y").Replace
			w.Once(fault)
			report := w.Sync("batch_rows: 2, mode: "+mode, []any{"id", "v"}, []any{"x1", 1}, []any{"b", "x"},
				[]any{"x3", 3})
			w.WantTab([]any{"id", "v"}, []any{"y1", 1}, []any{"b", "y"}, []any{"y3", 3})
			if mode == "upsert" || mode == "mirror" {
				WantText(t, strings.Join(report.Problems, ""), `row 2 (sent as "x1"), row 4 (sent as "x3")`)
			}
			Want(t, mode+": the error", report.Error, "")
		}
	}
}

func TestAFormulaOverATablesColumnIsNotFilledDownBroken(t *testing.T) {
	share := Formula("=A2/SUM(Sales[Q1])", 1)
	w := NewWorld(t, []any{"id", "Share"}, []any{1, share}, []any{2, share})
	WantText(t, strings.Join(w.Sync("", []any{"id"}, []any{3}).Problems, ""), "B3 cannot be written safely")
	w.WantTab([]any{"id", "Share"}, []any{1, share}, []any{2, share}, []any{3})
}
