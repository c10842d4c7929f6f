package job

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"sheetsync/internal/sheetsim"
	"sheetsync/model/sqlite"
)

const (
	writeback = ", writeback: {table: notes, warehouse: notes}"
	roundTrip = withInputs + writeback
)

// newRoundTrip returns a world whose tab has been synced, with inputs.
func newRoundTrip(t *testing.T, ids ...any) *world {
	w := newWorld(t)
	w.notes = filepath.Join(t.TempDir(), "notes.db")
	if ids != nil {
		w.settle(roundTrip, accounts(ids...)...)
	}
	return w
}

// ask runs a statement in the real warehouse, and returns the rows of its one column.
func (w *world) ask(statement string) string {
	w.t.Helper()
	db, err := sqlite.OpenFile(w.notes, "")
	var lines []string
	if err == nil {
		defer db.Close()
		err = db.Select(&lines, statement)
	}
	if err != nil {
		w.t.Fatal(err)
	}
	return strings.Join(lines, "; ")
}

func (w *world) stored() string {
	return w.ask("select concat_ws(' ', id, status, next_call, done, notes) from notes order by id")
}

func (w *world) changes() string {
	return w.ask("select concat(id, ' ', input, ' ', old_value, '>', new_value) from notes_changes order by rowid")
}

func (w *world) types(row, column int, values ...any) {
	w.edit(func(tab *sheetsim.Tab) { tab.Set(row, column, values...) })
}

var newYear = sheetsim.Cell{Value: 46388.0, Format: &sheetsim.Format{Type: "DATE", Pattern: "d/m/yy"}}

func TestEditsAreStoredOnceEach(t *testing.T) {
	w := newRoundTrip(t, 1, 2, 3)
	want(t, "at first", w.stored()+w.changes(), "")
	w.types(1, 2, "open", newYear, true, "=not a formula")
	w.types(2, 4, false)
	want(t, "stored", w.settle(roundTrip, accounts(1, 2, 3)...).Stored, 4)
	want(t, "the table", w.stored(), "1 open 2027-01-01 1 =not a formula")

	w.ask("update notes set updated_at = '2020-01-01 00:00:00'")
	w.settle(roundTrip, accounts(1, 2, 3)...)
	want(t, "without an edit", w.ask("select date(updated_at) from notes"), "2020-01-01")

	w.types(1, 2, "won", newYear, false, "")
	w.edit(func(tab *sheetsim.Tab) { tab.Sort(1, 4, 0, true) })
	w.settle(roundTrip, accounts(1, 2, 3)...)
	want(t, "the table", w.stored(), "1 won 2027-01-01 0")
	want(t, "the log", w.changes(), "1 status >open; 1 next_call >2027-01-01; 1 done >true; 1 notes >=not a formula; "+
		"1 status open>won; 1 done true>false; 1 notes =not a formula>")
	want(t, "its time", w.ask("select updated_at = (select max(seen_at) from notes_changes) from notes"), "1")
}

func TestInputsFollowTheirRecord(t *testing.T) {
	losses := map[string]func(*world){
		"it leaves the query": func(w *world) {
			w.settle(roundTrip, accounts(2)...)
			w.wantTab(inputsHeader, []any{2, "v2"})
		},
		"its row is deleted": func(w *world) { w.edit(func(tab *sheetsim.Tab) { tab.DeleteRows(1, 1) }) },
		"the tab is deleted": func(w *world) { w.book(func(book *sheetsim.Book) { book.Tabs = book.Tabs[:1] }) },
		"the tab is cleared": func(w *world) { w.edit(func(tab *sheetsim.Tab) { tab.DeleteRows(0, 3) }) },
	}
	for name, lose := range losses {
		for _, small := range []int{0, 1} {
			t.Run(name, func(t *testing.T) {
				w := newRoundTrip(t, 1, 2)
				w.smallTab = small
				w.types(1, 2, "won", newYear, true, "007")
				w.settle(roundTrip, accounts(1, 2)...)
				log := w.changes()
				lose(w)
				w.settle(roundTrip, accounts(2, 1)...)
				w.wantTab(inputsHeader, []any{2, "v2"}, []any{1, "v1", "won", 46388, true, "007"})
				want(t, "the date's format", w.cell(2, 3).Format.Type, "DATE")
				want(t, "the controls", w.controls(2), allControls)
				want(t, "the log", w.changes(), log)
			})
		}
	}
}

func TestIdentifiersAreStoredAsTheQueryHasThem(t *testing.T) {
	padded := &sheetsim.Format{Type: "NUMBER", Pattern: "000"}
	for _, c := range []struct {
		id     any
		shown  sheetsim.Cell
		stored string
	}{
		{7, sheetsim.Cell{Value: 7.0, Format: padded}, "7"},
		{"007", sheetsim.Cell{Value: 7.0, Format: padded}, "007"},
		{date("2027-01-01"), sheetsim.Cell{Value: 46388.0}, "2027-01-01"},
		{"a b", sheetsim.Cell{Value: " a b "}, "a b"},
	} {
		w := newRoundTrip(t, c.id)
		w.types(1, 0, c.shown)
		w.types(1, 2, "won")
		w.settle(roundTrip, accounts(c.id)...)
		want(t, "stored", w.stored(), c.stored+" won")
		w.edit(func(tab *sheetsim.Tab) { tab.DeleteRows(1, 1) })
		w.settle(roundTrip, accounts(c.id)...)
		want(t, "the input of "+c.stored, w.cell(1, 2).Value, any("won"))
	}
}

func TestOnlyRecordsHaveInputs(t *testing.T) {
	w := newRoundTrip(t)
	w.book(func(book *sheetsim.Book) {
		book.AddTab("Data", []any{"Accounts"}, []any{}, []any{"ID", "v", "notes"},
			[]any{1, 5, "kept by hand"}, []any{}, []any{2, 7}, []any{"Total", formula("=SUM(B4:B6)", 12), "checked"},
			[]any{}, []any{"id", "v", "notes"}, []any{1, 0, "of another table"})
	})
	w.settle(roundTrip, []any{"id", "v"}, []any{1, 5}, []any{2, 7})
	want(t, "stored", w.stored(), "1 kept by hand")
}

func TestABadInputGetsANoteAndKeepsItsRow(t *testing.T) {
	w := newRoundTrip(t, 1, 2, 3)
	w.types(1, 2, "open")
	w.settle(roundTrip, accounts(1, 2, 3)...)
	w.types(1, 2, "maybe", "soon", true, sheetsim.Cell{Formula: "=1/0", Value: sheetsim.ErrorValue("#DIV/0!")})
	w.types(3, 0, 2, "v2", "won", "", "", "same")
	w.types(2, 5, "same")
	report := w.sync(roundTrip, accounts(2)...)
	want(t, "status", report.Status, Partial)
	wantText(t, report.Problems[0], `C2 ("status" must be one of`, `D2 ("next_call" does not fit the type date)`,
		"F2", "C3", `C4 ("status" differs from that of another row`)
	want(t, "stored", w.stored(), "1 open 1; 2 same")
	wantText(t, w.cell(1, 2).Note, "could not store this cell", "must be one of")
	want(t, "the bad cell", w.cell(1, 2).Value, any("maybe"))

	w.types(1, 2, "won", "", true, "")
	w.edit(func(tab *sheetsim.Tab) { tab.DeleteRows(2, 1) })
	w.settle(roundTrip, accounts(2)...)
	want(t, "stored", w.stored(), "1 won 1; 2 won same")
	w.wantTab(inputsHeader, []any{2, "v2", "won", "", "", "same"})
	want(t, "the note", w.cell(1, 2).Note, "")
}

func TestAGuardStopsTheEmptyingOfAnInput(t *testing.T) {
	for _, c := range []struct {
		values, emptied int
		stops           bool
	}{{9, 9, false}, {13, 10, false}, {15, 12, true}, {10, 10, true}} {
		var ids []any
		for id := range 20 {
			ids = append(ids, id)
		}
		w := newRoundTrip(t, ids...)
		for row := range c.values {
			w.types(1+row, 5, "x")
		}
		w.settle(roundTrip, accounts(ids...)...)
		for row := range c.emptied {
			w.types(1+row, 5, "")
		}
		const left = "select count(notes) from notes"
		if c.stops {
			w.refuse(roundTrip, accounts(99),
				fmt.Sprintf(`%d of the %d values of the input "Notes"`, c.emptied, c.values))
			want(t, "values after the stop", w.ask(left), fmt.Sprint(c.values))
			w.options.Force = true
		}
		w.settle(roundTrip, accounts(ids...)...)
		want(t, "values", w.ask(left), fmt.Sprint(c.values-c.emptied))
	}
}

func TestAnInputWhoseHeaderIsGoneStopsTheRun(t *testing.T) {
	w := newRoundTrip(t, 1, 2)
	w.types(1, 3, newYear, true)
	w.settle(roundTrip, accounts(1, 2)...)
	log := w.changes()
	w.types(0, 3, "Next cal")
	w.refuse(roundTrip, accounts(2), `input "Next call" is gone`, "Next cal")

	w.edit(func(tab *sheetsim.Tab) { tab.DeleteColumns(3, 1) })
	w.options.Adopt = true
	w.inject = func(call sheetsim.Call) (fault sheetsim.Fault) {
		if w.cell(0, 5).Value == "Next call" && call.Changes() {
			fault.Status = 403 // the run ends with the column blank
		}
		return fault
	}
	want(t, "the run that is cut short", w.sync(roundTrip, accounts(1, 2)...).Status, Failed)
	w.options.Adopt, w.inject = false, nil
	w.settle(roundTrip, accounts(1, 2)...)
	w.wantTab([]any{"id", "v", "Status", "Done", "Notes", "Next call"}, []any{1, "v1", "", true, "", 46388},
		[]any{2, "v2"})
	want(t, "the log", w.changes(), log)
}

func TestIfTheWritebackFailsNoRowIsDeleted(t *testing.T) {
	w := newRoundTrip(t, 1, 2)
	w.types(1, 5, "x")
	w.ask("create trigger broken before insert on notes_changes begin select raise(abort, 'disk is full'); end")
	w.refuse(roundTrip, accounts(2), "writeback to notes", "disk is full")
	want(t, "the table", w.stored(), "")
}

func TestATableThatIsNotOursIsRefused(t *testing.T) {
	w := newRoundTrip(t)
	w.ask("create table notes (id integer, notes text, mine text); insert into notes values (1, 'old', 'kept')")
	w.refuse(roundTrip, accounts(1), "did not create notes", "--adopt")
	w.options.Adopt = true
	w.sync(roundTrip, accounts(1)...)
	w.options.Adopt = false
	w.types(1, 2, "won")
	w.settle(roundTrip, accounts(1)...)
	want(t, "the row", w.ask("select concat_ws(' ', typeof(id), notes, mine, status) from notes"),
		"integer old kept won")
}

func TestAnInputCanChangeItsType(t *testing.T) {
	w := newRoundTrip(t)
	keys := func(kind string) string { return "mode: mirror, inputs: {Done: {" + kind + "}}" + writeback }
	w.settle(keys(""), accounts(1, 2)...)
	w.types(1, 2, "yes")
	w.settle(keys(""), accounts(2)...)
	w.refuse(keys("type: date"), accounts(2), `"yes" in "done" that is no date`)
	w.settle(keys("type: boolean"), accounts(2, 1)...)
	w.wantTab([]any{"id", "v", "Done"}, []any{2, "v2"}, []any{1, "v1", true})
	want(t, "stored", w.ask("select done from notes"), "1")
}

func TestWhatIsTypedAfterTheStoreKeepsItsRow(t *testing.T) {
	for _, typed := range []string{"later", ""} {
		// Before each call in turn, up to the check before the delete.
		for n, isReached := 1, true; isReached; n++ {
			w := newRoundTrip(t, 1, 2, 3)
			w.types(1, 5, "first")
			w.settle(roundTrip, accounts(1, 2, 3)...)
			calls := 0
			isReached = false
			w.inject = func(call sheetsim.Call) sheetsim.Fault {
				if calls++; calls == n && !call.Write && w.cell(1, 0).Value == 1.0 {
					isReached = true
					w.types(1, 5, typed)
				}
				return sheetsim.Fault{}
			}
			w.sync(roundTrip, accounts(2, 3, 4)...)
			w.inject = nil
			w.settle(roundTrip, accounts(2, 3, 4)...)
			if want(t, "the first row", w.cell(1, 0).Value, any(2.0)); isReached {
				want(t, fmt.Sprint("typed before call ", n), w.stored(), strings.TrimSpace("1 "+typed))
			}
		}
	}
}

func TestAnOlderReadingNeverReplacesANewer(t *testing.T) {
	for _, held := range []int{1, 2} { // which of the run's readings arrives late
		w := newRoundTrip(t, 1)
		w.types(1, 5, "older")
		rival := &world{t: t, sheets: w.sheets, results: map[string]rows{}, notes: w.notes}
		calls := 0
		w.inject = func(call sheetsim.Call) (fault sheetsim.Fault) {
			if !call.Token {
				calls++
			}
			if calls == 1+held {
				fault.After = func() {
					w.types(1, 5, "newer")
					rival.settle(roundTrip, accounts(1)...)
				}
			}
			return fault
		}
		want(t, "edits", w.sync(roundTrip, accounts(1)...).Stored, 0)
		want(t, "the log", w.changes(), "1 notes >newer")
	}
}

func TestAnUndoBringsBackStoredInputsAndAPausedSyncStores(t *testing.T) {
	w := newRoundTrip(t, 1, 2)
	defer w.remember()()
	w.types(1, 5, "then")
	w.types(2, 5, "of 2")
	w.settle(roundTrip, accounts(1, 2)...)
	w.edit(func(tab *sheetsim.Tab) { tab.DeleteRows(2, 1) })
	bad := w.settle(roundTrip, accounts(2)...) // which deletes 1, and adds 2
	w.ask("update notes set notes = 'since' where id = '1'")
	want(t, "the undo", w.undo(bad, roundTrip).Status, OK)
	w.wantTab(inputsHeader, []any{1, "v1", "", "", "", "since"})

	w.types(1, 2, "won")
	w.refuse(roundTrip, accounts(2), "paused")
	want(t, "stored", w.stored(), "1 won since; 2 of 2")
}

func TestADryRunShowsWhatWouldBeStored(t *testing.T) {
	w := newRoundTrip(t)
	w.settle(withInputs, accounts(1, 2)...)
	w.types(1, 2, "won", "soon")
	w.types(2, 2, "open")
	w.options.DryRun = true
	report := w.sync(roundTrip, accounts(1)...)
	want(t, "edits", fmt.Sprintf("%d %s %s %s", len(report.Edits), report.Edits[1].ID, report.Edits[1].Input,
		report.Edits[1].New), "2 2 Status open")
	want(t, "deleted, and writes", [2]int{report.Deleted, report.Writes}, [2]int{1, 0})
	_, err := os.Stat(w.notes)
	want(t, "the warehouse is missing", os.IsNotExist(err), true)
}

func TestInputsMoveToAnotherPart(t *testing.T) {
	for _, split := range []string{intoTabs, intoFiles} {
		w := newRoundTrip(t)
		keys := split + ", inputs: {Notes: {}}" + writeback
		inPart := func(region string, change func(*sheetsim.Tab)) {
			for _, id := range w.sheets.Books() {
				w.sheets.Edit(id, func(book *sheetsim.Book) {
					if tab := book.Tab(region); tab != nil || book.Title == "Deals "+region {
						change(cmp.Or(tab, book.Tabs[0]))
					}
				})
			}
		}
		w.settle(keys, deals("a", "a", "b")...)
		inPart("a", func(tab *sheetsim.Tab) { tab.Set(1, 2, "call") })
		want(t, "stored", w.settle(keys, deals("c", "a", "b")...).Stored, 1)
		inPart("a", func(tab *sheetsim.Tab) { want(t, "a", fmt.Sprint(tab.Values()[1:]), "[[2 a]]") })
		inPart("c", func(tab *sheetsim.Tab) { want(t, "c", fmt.Sprint(tab.Values()[1:]), "[[1 c call]]") })

		// One part's lost header spares the others.
		inPart("a", func(tab *sheetsim.Tab) { tab.Set(0, 2, "Remarks") })
		inPart("b", func(tab *sheetsim.Tab) { tab.Set(1, 2, "write") })
		report := w.sync(keys, deals("c", "a", "b")...)
		want(t, "status", report.Status, Partial)
		wantText(t, report.Problems[0], `part "a"`, "is gone")
		want(t, "the log", w.changes(), "1 notes >call; 3 notes >write")
	}
}

func TestWhatARivalMovesDuringASlowRunIsNoEdit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newRoundTrip(t)
		keys := intoTabs + ", inputs: {Notes: {}}" + writeback
		edit := func(change func(a, b *sheetsim.Tab)) {
			w.sheets.Edit("book", func(book *sheetsim.Book) { change(book.Tab("a"), book.Tab("b")) })
		}
		w.settle(keys, deals("a", "a", "b")...)
		edit(func(a, _ *sheetsim.Tab) { a.Set(1, 2, "call") })

		var slow, rival sync.Once
		w.inject = func(sheetsim.Call) sheetsim.Fault {
			slow.Do(func() { time.Sleep(2 * time.Minute) }) // so that the run stores twice
			if w.changes() != "" {
				rival.Do(func() {
					edit(func(a, b *sheetsim.Tab) {
						a.DeleteRows(1, 1)
						b.Set(2, 0, 1, "b") // it knew of no note
					})
				})
			}
			return sheetsim.Fault{}
		}
		w.sync(keys, deals("b", "a", "b")...)
		want(t, "the log", w.changes(), "1 notes >call")
		edit(func(_, b *sheetsim.Tab) { want(t, "b", fmt.Sprint(b.Values()[1:]), "[[3 b] [1 b call]]") })
	})
}

const notesBack = "mode: mirror, max_delete: 9, inputs: {Notes: {}}" + writeback

func TestALookAlikeRecordHasInputsOfItsOwn(t *testing.T) {
	for _, ids := range [][2]string{{"Acme Ltd", "Acme\u00a0Ltd"}, {"Acme\u00a0Ltd", "Acme Ltd"}} {
		old, twin := ids[0], ids[1]
		w := newRoundTrip(t)
		w.settle(notesBack, []any{"id"}, []any{old})
		w.types(1, 1, "late payer")
		w.settle(notesBack, []any{"id"}, []any{old}, []any{twin})
		w.wantTab([]any{"id", "Notes"}, []any{old, "late payer"}, []any{twin})

		w.types(2, 1, "new")
		w.settle(notesBack, []any{"id"})
		w.settle(notesBack, []any{"id"}, []any{twin}, []any{old})
		w.wantTab([]any{"id", "Notes"}, []any{twin, "new"}, []any{old, "late payer"})
	}
}

func TestAnInputBesideAPastedIdentifierComesBackWithItsRecord(t *testing.T) {
	w := newRoundTrip(t)
	w.settle(notesBack, []any{"id"}, []any{"Acme Ltd"})
	w.types(1, 0, "Acme\u00a0Ltd", "late payer")
	w.settle(notesBack, []any{"id"})
	w.sync(notesBack, []any{"id"}, []any{"Acme Ltd"})
	w.wantTab([]any{"id", "Notes"}, []any{"Acme Ltd", "late payer"})
}
