package syncer_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	. "sheetsync/integration/world"
	"sheetsync/internal/sheetsim"
)

const intoFiles = "split_by: region, spreadsheet_name: '{{region}}', create: true, max_delete: 100%, "

// afterBLeaves runs a test once the part b has left a split into files. Before that, prepare may edit its tab.
func afterBLeaves(t *testing.T, keys string, prepare func(*sheetsim.Tab), test func(w *World, left Report)) {
	synctest.Test(t, func(t *testing.T) {
		w := NewWorld(t)
		w.Notes = filepath.Join(t.TempDir(), "notes.db")
		w.Google = "share_domains: [example.com]"
		defer w.Remember()()
		w.Settle(intoFiles+keys, Deals("a", "b")...)
		inB(w, func(book *sheetsim.Book) { prepare(book.Tab("Data")) })
		left := w.Sync(intoFiles+keys, Deals("a")...)
		Want(t, "the error", left.Error, "")
		test(w, left)
	})
}

func inB(w *World, change func(*sheetsim.Book)) { w.Sheets.Edit(w.Made()["b"], change) }

func rowsOfB(w *World) (rows string) {
	inB(w, func(book *sheetsim.Book) { rows = fmt.Sprint(book.Tab("Data").Values()[1:]) })
	return rows
}

func asItIs(*sheetsim.Tab) {}

func withNote(tab *sheetsim.Tab) { tab.Set(1, 0, sheetsim.Cell{Value: 2, Note: "mine"}) }

func TestAFileThatHasLeftIsOpenedOnlyIfItMayHoldWork(t *testing.T) {
	const inputs = ", inputs: {Status: {}}" + ToNotes
	for _, c := range []struct {
		keys    string
		prepare func(*sheetsim.Tab)
		stored  string // this is a stored format
		parts   int
	}{
		{"mode: mirror", asItIs, "none", 1},
		{"mode: mirror", withNote, "cleared", 1},
		{"mode: upsert", asItIs, "kept", 1},
		{"mode: mirror" + inputs, asItIs, "none", 1},
		{"mode: mirror" + inputs, withNote, "cleared", 2},
		{"mode: upsert" + inputs, asItIs, "kept", 2},
		{"mode: mirror, share: {emails: [ann@example.com]}", asItIs, "", 2},
	} {
		afterBLeaves(t, c.keys, c.prepare, func(w *World, _ Report) {
			w.Sync(intoFiles+c.keys, Deals("a")...) // which takes a last look at its inputs
			for range 2 {
				report := w.Sync(intoFiles+c.keys, Deals("a")...)
				Want(t, "parts with "+c.keys, len(report.Parts), c.parts)
				Want(t, "two reads of each", report.Reads, 2*c.parts)
				saysSo := strings.Contains(fmt.Sprint(report.Problems), "returns no rows")
				Want(t, "whether it tells of kept rows", saysSo, c.stored == "kept")
				inB(w, func(book *sheetsim.Book) { Want(t, "the note", book.Properties["sheetsync.left"], c.stored) })
			}
		})
	}
}

func TestAValueThatComesBackAndLeavesAgainLeavesNoRow(t *testing.T) {
	afterBLeaves(t, "mode: mirror", asItIs, func(w *World, _ Report) {
		w.Sync(intoFiles+"mode: mirror", Deals("a", "b")...)
		Want(t, "its rows", rowsOfB(w), "[[2 b]]")
		w.Sync(intoFiles+"mode: mirror", Deals("a")...)
		Want(t, "its rows", rowsOfB(w), "[]")
	})
}

func TestKeptRowsGoOnceTheModeDeletes(t *testing.T) {
	afterBLeaves(t, "mode: upsert", asItIs, func(w *World, _ Report) {
		w.Sync(intoFiles+"mode: mirror", Deals("a")...)
		Want(t, "its rows", rowsOfB(w), "[]")
	})
}

func TestAnUndoPausesTheSplitThroughAFileThatHasLeft(t *testing.T) {
	afterBLeaves(t, "mode: mirror", asItIs, func(w *World, left Report) {
		Want(t, "the undo", w.Undo(left, intoFiles+"mode: mirror").Status, OK)
		Want(t, "its rows", rowsOfB(w), "[[2 b]]")
		WantText(t, fmt.Sprint(w.Sync(intoFiles+"mode: mirror", Deals("a")...).Problems), "paused")
	})
}

func TestTheUndoOfASplitSharesItsRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, regions := NewWorld(t), make([]any, 40)
		defer w.Remember()()
		for i := range regions {
			regions[i] = fmt.Sprint("r", i)
		}
		w.Settle(IntoTabs, Deals(regions...)...)
		grown := w.Sync(IntoTabs, Deals(append(regions, regions...)...)...)
		w.Sheets.TakeUsage()
		undone, used := w.Undo(grown, IntoTabs), w.Sheets.TakeUsage()
		Want(t, "deleted", undone.Deleted, 40)
		Want(t, "reads and writes", [2]int{undone.Reads, undone.Writes}, [2]int{used.Reads, used.Writes})
		if used.Reads+used.Writes > 8 {
			t.Errorf("it took %+v", used)
		}
	})
}

func TestAFileThatHasLeftFollowsARenameOfItsSync(t *testing.T) {
	afterBLeaves(t, "mode: mirror", asItIs, func(w *World, _ Report) {
		renamed := func(keys string, regions ...any) Report {
			w.Results["next"] = Deals(regions...)
			runner, jobs := w.Runner(map[string]string{"next": intoFiles + "mode: mirror" + keys})
			defer runner.Close()
			return runner.Run(w.T.Context(), jobs[0])
		}
		Want(t, "parts in the first run", len(renamed(", renamed_from: main", "a").Parts), 2)
		Want(t, "and in the second", len(renamed(", renamed_from: main", "a").Parts), 1)
		Want(t, "the problems once b is back", fmt.Sprint(renamed("", "a", "b").Problems), "[]")
		Want(t, "its rows", rowsOfB(w), "[[2 b]]")
	})
}
