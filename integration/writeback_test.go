package integration

import (
	"testing"

	"sheetsync/integration/stage"
	"sheetsync/internal/sheetsim"
)

func TestEveryTypeOfInputMakesTheRoundTrip(t *testing.T) {
	onEachTarget(t, func(t *testing.T, s *stage.Stage) {
		s.DB.Run("create table accounts (id integer); insert into accounts values (1), (2), (3)")
		s.Configure(`syncs:
  accounts:
    query: select id, n.status as seen from accounts left join notes n using (id) order by id
    mode: mirror
    fields: {id: {type: number}, seen: seen}
    inputs:
      Status: {one_of: [won]}
      Text: {}
      Number: {type: number}
      Seats: {type: integer}
      Done: {type: boolean}
      Day: {type: date}
      Moment: {type: datetime}
      Hour: {type: time}
      Took: {type: duration}
    writeback: {table: notes}`)
		s.Start("check").WantExit(0)
		stage.WantText(t, s.Now(0, "--dry-run").Problems[0], "which the first run makes")
		s.Now(0)

		shown := func(kind string, n float64) sheetsim.Cell {
			return sheetsim.Cell{Value: n, Format: &sheetsim.Format{Type: kind, Pattern: "any"}}
		}
		s.Edit(func(tab *sheetsim.Tab) {
			tab.Set(1, 2, "won", " it's 東京🙂\n\\ ", 0.1, 12, true, shown("DATE", 46388), shown("DATE_TIME", 46388.75),
				shown("TIME", 0.25), "36:00")
		})
		stage.Want(t, "inputs stored", s.Now(0).Stored, 9)
		stage.Want(t, "what this run's query saw", s.Values()[1][1], any("won"))

		s.DB.Run("delete from accounts where id = 1")
		stage.Want(t, "rows deleted", s.Now(0).Deleted, 1)
		s.DB.Run("insert into accounts values (1)")
		s.Now(0)
		s.WantTab(s.Values()[0], []any{2}, []any{3},
			[]any{1, "won", "won", " it's 東京🙂\n\\ ", 0.1, 12, true, 46388, 46388.75, 0.25, 1.5})
		stage.Want(t, "writes of the next run", s.Now(0).Writes, 0)
		stage.Want(t, "changes", s.DB.Dump("select count(*) from notes_changes"), "9")
	})
}

func TestRivalsRecordEachChangeOnce(t *testing.T) {
	onEachTarget(t, func(t *testing.T, s *stage.Stage) {
		s.AddTab("Data", []any{"id", "Notes"}, []any{1, "a"}, []any{2, "b"})
		s.Configure("syncs: {accounts: {query: select 1 as id, inputs: {Notes: {}}, writeback: {table: notes}}}")
		var rivals []*stage.Process
		for range 4 {
			rivals = append(rivals, s.Start("--now"))
		}
		for _, rival := range rivals {
			rival.WantExit(0)
		}
		// The names of the columns are a stored format.
		const changes = "select id, input, old_value, new_value from notes_changes where seen_at is not null order " +
			"by id"
		stage.Want(t, "changes", s.DB.Dump(changes), "1|notes|NULL|a\n2|notes|NULL|b")
		stage.Want(t, "inputs", s.DB.Dump("select id, notes from notes where updated_at is not null order by id"),
			"1|a\n2|b")
	})
}

func TestAJoinThatTripsOverTheIdentifiersTypeIsExplained(t *testing.T) {
	t.Parallel()
	s := stage.New(t, stage.Postgres.Database(t))
	s.AddTab("Data", []any{"id", "Note"}, []any{7, "typed"})
	const sync = "syncs: {s: {query: 'select id, note as seen from (select 7 as id) a left join notes using (id)', " +
		"inputs: {Note: {}}, writeback: notes"
	s.Configure(sync + "}}")
	stage.WantText(t, s.Now(1).Error, "notes holds id as text")
	s.Configure(sync + ", fields: {id: {type: number}}, all_columns: true}}")
	s.Now(0)
	s.WantTab([]any{"id", "Note", "seen"}, []any{7, "typed", "typed"})
}
