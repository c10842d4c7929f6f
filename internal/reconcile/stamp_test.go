package reconcile_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "sheetsync/integration/world"
	"sheetsync/internal/sheetsim"
)

const stamped = "stamp: B1"

// stampedWorld has a stamp in B1, above a table of one record. An hour has passed since.
func stampedWorld(t *testing.T, test func(w *World, first any)) {
	synctest.Test(t, func(t *testing.T) {
		w := NewWorld(t, []any{"Updated"}, []any{}, []any{"id"})
		defer w.Remember()()
		w.Settle(stamped, Numbered(1, 1)...)
		time.Sleep(time.Hour)
		test(w, w.Cell(0, 1).Value)
	})
}

func isLater(stamp, earlier any) bool {
	now, isNumber := stamp.(float64)
	return isNumber && now > earlier.(float64) && now < earlier.(float64)+1
}

func TestAStampFollowsItsCell(t *testing.T) {
	stampedWorld(t, func(w *World, first any) {
		w.Edit(func(tab *sheetsim.Tab) {
			tab.InsertRows(0, 1)
			tab.Set(0, 0, "Budget", 46500)
		})
		w.Settle(stamped, Numbered(1, 1)...)
		Want(t, "the budget", w.Cell(0, 1).Value, any(46500.0))
		Want(t, "the stamp under it is newer", isLater(w.Cell(1, 1).Value, first), true)

		w.Edit(func(tab *sheetsim.Tab) { tab.InsertColumns(1, 1) })
		second := w.Cell(1, 2).Value
		time.Sleep(time.Hour)
		w.Settle(stamped, Numbered(1, 1)...)
		Want(t, "the stamp past a new column is newer", isLater(w.Cell(1, 2).Value, second), true)
		Want(t, "the new column", fmt.Sprint(w.Cell(0, 1).Value, w.Cell(1, 1).Value), "<nil> <nil>")
	})
}

func TestAStampIsKnownWithoutItsFormat(t *testing.T) {
	stampedWorld(t, func(w *World, first any) {
		w.Edit(func(tab *sheetsim.Tab) { tab.Set(0, 1, sheetsim.Cell{Value: first}) })
		w.Settle(stamped, Numbered(1, 1)...)
		Want(t, "the stamp is newer", isLater(w.Cell(0, 1).Value, first), true)
	})
}

func TestAStampThatRacesAnInsertIsNamed(t *testing.T) {
	stampedWorld(t, func(w *World, _ any) {
		w.Once(sheetsim.Fault{Before: w.Person(func(tab *sheetsim.Tab) { tab.InsertRows(0, 1) })})
		report := w.Sync(stamped, Numbered(1, 1)...)
		Want(t, "the status", report.Status, Partial)
		WantText(t, fmt.Sprint(report.Details[0].Code, report.Problems), "stamp_astray", "B1")
	})
}

func TestAStampANoteAndASortEachHaveAMarkerAndAnEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := NewWorld(t, []any{"Updated"}, []any{}, []any{"id"}, []any{1}, []any{2})
		defer w.Remember()()
		w.Inject = func(call sheetsim.Call) sheetsim.Fault {
			if call.Write && !strings.Contains(string(call.Body), "sheetsync.marker") {
				t.Errorf("this batch has no marker: %s", call.Body)
			}
			return sheetsim.Fault{}
		}
		run := w.Sync(stamped+", sort: -id", Numbered(2, 1)...)
		shown, err := w.Options.History.Show(t.Context(), run.Run)
		var asides []string
		for _, aside := range shown.Plan.Asides {
			asides = append(asides, fmt.Sprint(aside.Action, " ", aside.Cells))
		}
		Want(t, "the journal", fmt.Sprint(asides, err), "[sort 4:5 stamp B1] <nil>")
	})
}
