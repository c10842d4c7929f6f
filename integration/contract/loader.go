package contract

import (
	"fmt"
	"testing"

	"sheetsync/model"
	"sheetsync/model/value"
)

// LoadOf returns a load of numbered rows. Its columns are id, and then v, which holds the texts.
func LoadOf(mode model.LoadMode, kind value.Kind, texts ...string) model.Load {
	return model.Load{
		Mode: mode,
		Columns: []value.Column{
			{Name: "id", Kind: value.Integer, Imported: true},
			{Name: "v", Kind: kind, Imported: true},
		},
		Identifier: []int{0},
		Rows:       len(texts),
		Row: func(i int, into []value.Value) {
			into[0] = value.OfInt(int64(i + 1))
			into[1] = value.Value{Kind: kind, Text: texts[i]}
		},
	}
}

// Load runs a load that must succeed, and returns the table as the planner saw it.
func Load(t *testing.T, w *model.Warehouse, table string, load model.Load) (model.Loaded, *value.Table) {
	t.Helper()
	var seen *value.Table
	loaded, err := w.Load(t.Context(), table, false, func(existing *value.Table) (model.Load, error) {
		seen = existing
		return load, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return loaded, seen
}

func (s suite) wantRows(t *testing.T, table, want string) {
	t.Helper()
	result := Query(t, s.warehouse, model.Query{SQL: "select id, v from " + table + " order by id, v"})
	if got := fmt.Sprint(result.Rows); got != want {
		t.Errorf("the table holds %s, want %s", got, want)
	}
}

func (s suite) eachModeLoads(t *testing.T) {
	for _, step := range []struct {
		load   model.Load
		loaded model.Loaded
		rows   string
	}{
		{LoadOf(model.Replace, value.Text, "a", "it's"), model.Loaded{Added: 2}, "[[1 a] [2 it's]]"},
		{LoadOf(model.Replace, value.Text, "a", "b"), model.Loaded{Added: 2, Deleted: 2}, "[[1 a] [2 b]]"},
		{
			LoadOf(model.Upsert, value.Text, "a", "B", "c"),
			model.Loaded{Added: 1, Updated: 1, Unchanged: 1}, "[[1 a] [2 B] [3 c]]",
		},
		{LoadOf(model.Append, value.Text, "z"), model.Loaded{Added: 1}, "[[1 a] [1 z] [2 B] [3 c]]"},
	} {
		if step.load.Mode != model.Upsert {
			step.load.Identifier = nil
		}
		if loaded, _ := Load(t, s.warehouse, "modes", step.load); loaded != step.loaded {
			t.Errorf("%s counts %+v, want %+v", step.load.Mode, loaded, step.loaded)
		}
		s.wantRows(t, "modes", step.rows)
	}
}

func (s suite) columnsAreAddedAndRetyped(t *testing.T) {
	narrow := LoadOf(model.Append, value.Integer)
	narrow.Columns = narrow.Columns[:1]
	Load(t, s.warehouse, "shapes", narrow)
	Load(t, s.warehouse, "shapes", LoadOf(model.Append, value.Integer, "7"))
	Load(t, s.warehouse, "shapes", LoadOf(model.Append, value.Text, "x"))
	s.wantRows(t, "shapes", "[[1 7] [1 x]]")

	_, table := Load(t, s.warehouse, "shapes", LoadOf(model.Append, value.Text))
	if v, _ := table.Column("v"); !table.Owned || table.Rows != 2 || v.Kind != value.Text || !v.Imported {
		t.Errorf("the table is %+v", table)
	}
}

func (s suite) aDryRunChangesNothing(t *testing.T) {
	Load(t, s.warehouse, "dry", LoadOf(model.Upsert, value.Text, "a"))
	loaded, err := s.warehouse.Load(t.Context(), "dry", true, func(*value.Table) (model.Load, error) {
		return LoadOf(model.Upsert, value.Text, "b", "c"), nil
	})
	if err != nil || loaded != (model.Loaded{Added: 1, Updated: 1}) {
		t.Errorf("got %+v and %v", loaded, err)
	}
	s.wantRows(t, "dry", "[[1 a]]")
}

func (s suite) aTableAndItsLogChangeTogether(t *testing.T) {
	var seen Result
	revise := func(table, log model.Load) error {
		seen = Result{}
		return s.warehouse.Revise(t.Context(), "kept", "kept_log", false,
			func(stored model.Stored) (model.Load, model.Load, error) {
				return table, log, stored.Scan(table.Columns, seen.Row)
			})
	}
	for _, text := range []string{"1", "2"} {
		if err := revise(LoadOf(model.Upsert, value.Text, text),
			LoadOf(model.Append, value.Integer, text)); err != nil {
			t.Fatal(err)
		}
	}
	if got := fmt.Sprint(seen.Rows); got != "[[1 1]]" {
		t.Errorf("the reviser saw %s", got)
	}
	broken := LoadOf(model.Append, value.Integer, "3")
	broken.Row = func(_ int, into []value.Value) { into[0], into[1] = value.OfInt(1), value.OfText("no number") }
	// SQLite takes anything in any column.
	if err := revise(LoadOf(model.Upsert, value.Text, "3"), broken); err == nil && s.Stranger == nil {
		return
	}
	s.wantRows(t, "kept", "[[1 2]]")
	s.wantRows(t, "kept_log", "[[1 1] [1 2]]")
}
