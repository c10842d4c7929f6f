package doctor

import (
	"cmp"
	"context"
	"errors"
	"time"

	"sheetsync/internal/reconcile"
	"sheetsync/mapping"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/model/value"
	"sheetsync/sink"
	"sheetsync/sink/probe"
)

var syncCheck = probe.Check{
	Name:    "sync",
	Assumes: "A mirror adds, updates and deletes rows, and a second run finds nothing to write.",
	IfNot:   "Syncs are not safe to rely on.",
	Examine: mirrorTwice,
}

func mirrorTwice(ctx context.Context, s *probe.Scratch) {
	day := value.OfTime(value.Date, time.Date(2025, time.March, 4, 0, 0, 0, 0, time.UTC))
	row := func(id int64, day, note value.Value) []value.Value { return []value.Value{value.OfInt(id), day, note} }
	var null value.Value
	quoted, equals, tenth := value.OfText("'a"), value.OfText("=b"), value.OfFloat(0.1)
	for _, step := range []struct {
		rows [][]value.Value
		want [3]int // added, updated and deleted
	}{
		{[][]value.Value{row(1, day, quoted), row(2, null, equals), row(3, day, tenth)}, [3]int{3, 0, 0}},
		{[][]value.Value{row(2, day, equals), row(3, day, tenth), row(4, null, null)}, [3]int{1, 1, 1}},
	} {
		result := mirror(ctx, s, step.rows)
		got := [3]int{result.Added, result.Updated, result.Deleted}
		s.Expect(got == step.want, "a run added, updated and deleted %v rows, and not %v", got, step.want)
		s.Expect(len(result.Problems) == 0, "a run had problems")
		again := mirror(ctx, s, step.rows)
		s.Expect(again.CellsWritten == 0, "a second run wrote %d cells", again.CellsWritten)
	}
}

func mirror(ctx context.Context, s *probe.Scratch, rows [][]value.Value) (result reconcile.Result) {
	s.Do(func() (err error) {
		target := &reconcile.Target{
			OpenBook: func(ctx context.Context) (*sink.Book, error) { return s.Session.Open(ctx, s.Book) },
			GID:      &s.ID,
		}
		target.Spec = mapping.Spec{
			Name: "doctor", Mode: mapping.ModeName("mirror").Mode(),
			Identifier: mapping.Identifier{Columns: []string{"id"}},
			Limits:     mapping.Limits{MaxDelete: mapping.DefaultLimit},
		}
		if err := target.Open(ctx); err != nil {
			return err
		}
		builder := record.NewBuilder(target.Spec, record.Options{Zone: target.Book().Zone})
		err = builder.Columns([]string{"id", "day", "note"})
		for _, row := range rows {
			err = cmp.Or(err, builder.Row(row))
		}
		if err != nil {
			return err
		}
		result = reconcile.Apply(ctx, reconcile.Task{Target: target, Records: builder.Set(), BatchRows: 2})[0]
		if stop, isOwn := errors.AsType[problem.Problem](result.Err); isOwn {
			s.Expect(false, "a run stopped: %s", stop.Code)
			return nil
		}
		return result.Err
	})
	return result
}
