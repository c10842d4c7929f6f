package reconcile_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	. "sheetsync/integration/world"

	"sheetsync/internal/sheetsim"
	"sheetsync/mapping/claim"
	"sheetsync/sink/grid"
)

// daily is a result for a pivot, with one account and a value on each of some days.
func daily(days, amount int) Rows {
	result := Rows{{"id", "day", "amount"}}
	for n := range days {
		result = append(result, []any{1, time.Date(2025, 1, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), amount})
	}
	return result
}

const byDay = "pivot: {columns: day, values: amount}, fields: {amount: {format: '#,##0.00', width: 70}}"

// fillWithMarkers adds markers to the tab Data until it has some, or until no other fits.
func fillWithMarkers(w *World, count int) {
	w.Edit(func(tab *sheetsim.Tab) {
		size := 0
		for _, entry := range tab.Metadata {
			size += len(entry.Key + entry.Value)
		}
		for n := range count {
			entry := sheetsim.Metadata{ID: 100 + n, Key: "sheetsync.marker"}
			entry.Value = fmt.Sprintf("%d %d ABCDEFGHIJKL", tab.ID, 1000+n)
			if size += len(entry.Key + entry.Value); size <= 30_000 {
				tab.Metadata = append(tab.Metadata, entry)
			}
		}
	})
}

func TestAWidePivotNeverFillsItsTab(t *testing.T) {
	w := NewWorld(t)
	w.Settle(byDay, daily(365, 1)...)
	fillWithMarkers(w, 254)
	for amount := 2; amount < 6; amount++ {
		Want(t, "updated", w.Settle(byDay, daily(364+amount, amount)...).Updated, 1)
	}
}

func TestATabThatIsFullOfMetadataRecovers(t *testing.T) {
	for name, days := range map[string]int{"with a new value": 365, "with a new column": 366} {
		w := NewWorld(t)
		w.Settle(byDay, daily(365, 1)...)
		w.Edit(func(tab *sheetsim.Tab) {
			stored := &tab.Metadata[len(tab.Metadata)-1]
			entry := grid.Metadata{Key: grid.ClaimKey, Value: stored.Value}
			whole := claim.Of(grid.Properties{Metadata: []grid.Metadata{entry}}, "main")
			long, _ := json.Marshal(whole) // as 152c030 stored it
			stored.Value = fmt.Sprintf(`{"tab_id":%d,%s`, tab.ID, long[1:])
			tab.Widths[1] = 200
		})
		fillWithMarkers(w, 254)
		Want(t, name, w.Settle(byDay, daily(days, 2)...).Updated, 1)
		w.Edit(func(tab *sheetsim.Tab) { Want(t, "a width that someone has changed", tab.Widths[1], 200) })
	}
}

func TestAClaimThatCannotFitIsRefusedOnItsFirstRun(t *testing.T) {
	w := NewWorld(t)
	w.Refuse(byDay, daily(2500, 1), "2,501 columns", "metadata")
	w.Book(func(book *sheetsim.Book) { Want(t, "tabs", len(book.Tabs), 1) })
}
