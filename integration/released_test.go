package integration

import (
	"cmp"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"sheetsync/integration/stage"
	"sheetsync/internal/sheetsim"
	"sheetsync/model/sqlite"
)

// The binary of 152c030 wrote this history and these tabs, in one run whose query had changed its rows, and lost w.
func TestRunsThatTheReleaseStoredAreShownAndUndone(t *testing.T) {
	t.Parallel()
	s := stage.New(t, stage.Postgres.Database(t))
	s.Configure(`history: {path: history.db}
syncs:
  mirror: {tab: Mirror, mode: mirror, query: select 1 as id}
  overwrite: {tab: Overwrite, mode: overwrite, query: select 1 as id}
  append: {tab: Append, mode: append, query: select 1 as id}`)
	db, err := sqlite.OpenFile(filepath.Join(s.Dir, "history.db"), "")
	if err != nil {
		t.Fatal(err)
	}
	_, loadErr := db.Exec(string(stage.ReadFile(t, "testdata/history_of_152c030.sql")))
	_, ageErr := db.Exec("update sheetsync_runs set started = ?", time.Now().UnixMicro()) // so that they are kept
	if err := cmp.Or(loadErr, ageErr, db.Close()); err != nil {
		t.Fatal(err)
	}

	before := stage.Rows{{"id", "v", "w"}, {1, "a", "x"}, {2, "b", "y"}, {3, "c", "z"}}
	for id, released := range map[int]struct {
		run, title, claim, shown string
		rows                     stage.Rows
	}{
		1: {
			"nxhxbkdm", "Mirror",
			`"sync":"mirror","tab":"Mirror","headers":["TJRIXg","UOch5J","pWFFJw"],"version":2,"identifier":["pWFFJw"]`,
			"- delete row 3 [2]  id: 2  v: b  w: y",
			stage.Rows{{"id", "v", "w"}, {1, "new", "x"}, {3, "c", "z"}, {4, "d"}},
		},
		2: {
			"rkug5aod", "Overwrite",
			`"sync":"overwrite","tab":"Overwrite","headers":["TJRIXg","pWFFJw"],"version":2,"rows":3`,
			"v: a → new  w: x → (empty)",
			stage.Rows{{"id", "v"}, {1, "new"}, {3, "c"}, {4, "d"}},
		},
		3: {
			"uilvdji7", "Append",
			`"sync":"append","tab":"Append","headers":["TJRIXg","UOch5J","pWFFJw"],"version":2,"only_adds":true`,
			"+ add row 7  id: 4  v: d",
			append(before[:4:4], []any{1, "new"}, []any{3, "c"}, []any{4, "d"}),
		},
	} {
		s.Book(func(book *sheetsim.Book) {
			tab := book.AddTab(released.title, released.rows...)
			claim := fmt.Sprintf(`{"tab_id":%d,%s}`, id, released.claim)
			tab.ID, tab.Metadata = id, []sheetsim.Metadata{{ID: id, Key: "sheetsync.claim", Value: claim}}
		})
		stage.WantText(t, s.Start("show", released.run).WantExit(0).Said(), released.shown)
		s.Start("undo", released.run).WantExit(0)
		s.Book(func(book *sheetsim.Book) {
			stage.Want(t, released.title, fmt.Sprint(book.Tab(released.title).Values()), fmt.Sprint(before))
		})
	}
}
