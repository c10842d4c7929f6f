package writeback_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	. "sheetsync/integration/world"
	"sheetsync/internal/sheetsim"
)

const twoInputs = "mode: mirror, sort: id, inputs: {Status: {}, Due: {type: date}}" + ToNotes

// newForm returns a world that has synced a result with inputs. Its tab counts as large if smallTab is 1.
func newForm(t *testing.T, smallTab int, result Rows) *World {
	w := NewWorld(t)
	w.Notes, w.SmallTab = filepath.Join(t.TempDir(), "notes.db"), smallTab
	w.Settle(twoInputs, result...)
	return w
}

func TestOneReadingServesTheInputsAndThePlan(t *testing.T) {
	for smallTab, reads := range map[int]int{0: 2, 1: 4} {
		synctest.Test(t, func(t *testing.T) {
			w := newForm(t, smallTab, Numbered(500, 2))
			w.Edit(func(tab *sheetsim.Tab) { tab.Set(300, 2, "won", Formatted(46000, "DATE", "d.m.yy")) })
			w.Settle(twoInputs, Numbered(500, 2)...)
			Want(t, "what is stored", w.Ask("select id || status || due from notes"), "300won2025-12-09")
			Want(t, "reads", w.Sync(twoInputs, Numbered(500, 2)...).Reads, reads)
		})
	}
}

func TestAnEditDuringALongQueryIsSeen(t *testing.T) {
	for _, smallTab := range []int{0, 1} {
		synctest.Test(t, func(t *testing.T) {
			w := newForm(t, smallTab, Numbered(200, 2))
			w.OnQuery = func(string) error {
				time.Sleep(3 * time.Second)
				w.Edit(func(tab *sheetsim.Tab) { tab.Set(100, 1, "typed over") })
				return nil
			}
			Want(t, "updated", w.Sync(twoInputs, Numbered(200, 2)...).Updated, 1)
		})
	}
}

func TestTheTabsOfASplitShareTheReadingOfTheirInputs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, regions := NewWorld(t), make([]any, 200)
		for i := range regions {
			regions[i] = fmt.Sprint("r", i)
		}
		w.Notes = filepath.Join(t.TempDir(), "notes.db")
		const keys = IntoTabs + ", max_parts: 200, inputs: {Status: {}}" + ToNotes
		w.Sync(keys, Deals(regions...)...)
		w.Book(func(book *sheetsim.Book) { book.Tab("r150").Set(1, 2, "won") })
		Want(t, "stored", w.Sync(keys, Deals(regions...)...).Stored, 1)
		Want(t, "reads", w.Sync(keys, Deals(regions...)...).Reads, 3)
	})
}

func TestEveryReadingStoresTheSameInputs(t *testing.T) {
	oddCells := []any{
		"=> call", "#FFF", 46001, sheetsim.ErrorValue("#N/A"), Formula("=B2*2", 14), Formatted(7, "NUMBER", "0000"),
		Formatted(46001, "DATE", "yyyy"), Formatted(0.25, "PERCENT", "0%"), "no date",
	}
	for seed := range uint64(30) {
		var outcomes [3]string
		for i, smallTab := range []int{1, 0, 0} {
			w, random := newForm(t, smallTab, Numbered(80, 2)), rand.New(rand.NewPCG(seed, 0))
			row, column := 40+random.IntN(40), 2+random.IntN(2)
			w.Edit(func(tab *sheetsim.Tab) {
				tab.Set(row, column, oddCells[random.IntN(len(oddCells))])
				tab.Set(70, 2, "open")
				if i == 2 {
					tab.Set(1, 2, Formula(`=""`, "")) // so that all of it is read as it is shown
				}
			})
			report := w.Sync(twoInputs, Numbered(80, 2)...)
			outcomes[i] = fmt.Sprint(report.Status, report.Problems, w.Cell(row, column).Note,
				w.Ask("select id || quote(status) || quote(due) from notes order by id"))
		}
		Want(t, fmt.Sprint("a large tab with seed ", seed), outcomes[0], outcomes[2])
		Want(t, fmt.Sprint("a small tab with seed ", seed), outcomes[1], outcomes[2])
	}
}

// Before the query only the identifier is known, and in its column this title, the header and the rest are in order.
func TestATitleIsNoRecordThatWasSortedAboveTheHeader(t *testing.T) {
	result := Rows{{"id", "v"}, {"k1", 1}, {"k2", 2}, {"k3", 3}}
	for _, smallTab := range []int{0, 1} {
		w := newForm(t, smallTab, result)
		w.Edit(func(tab *sheetsim.Tab) {
			tab.InsertRows(0, 1)
			tab.Set(0, 0, "Accounts")
			tab.Set(2, 2, "won")
		})
		Want(t, "stored", w.Settle(twoInputs, result...).Stored, 1)

		w.Edit(func(tab *sheetsim.Tab) { tab.Set(0, 1, 7) })
		w.Refuse(twoInputs, result, "with records above it")
	}
}
