package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// Annotate sets notes in a tab that was read as Annotated. It fails with sink.ErrMoved if the tab has
// changed, and then the notes must be worked out anew. The problems say what a misplaced one may have cost.
func Annotate(
	ctx context.Context, tab *sink.Tab, content *grid.Snapshot, notes map[grid.Address]string,
) (problem.List, error) {
	const notesPerBatch = 500
	inOrder := slices.SortedFunc(maps.Keys(notes), func(a, b grid.Address) int {
		return cmp.Or(a.Row-b.Row, a.Column-b.Column)
	})
	for cells := range slices.Chunk(inOrder, notesPerBatch) {
		var batch grid.Plan
		for _, at := range cells {
			batch.Notes = append(batch.Notes, grid.Note{At: at, Text: notes[at]})
		}
		stand := func() error { return verifyNoted(ctx, tab, content, cells) }
		if err := sendAlone(ctx, tab, batch, stand); err != nil {
			return nil, err
		}
		for _, note := range batch.Notes {
			content.SetNote(note)
		}
		if err := stand(); err != nil {
			return lostNotes(ctx, tab, content), err
		}
	}
	return nil, nil
}

// verifyNoted fails with sink.ErrMoved unless some cells have the notes, and their rows the values, that they had.
func verifyNoted(ctx context.Context, tab *sink.Tab, content *grid.Snapshot, cells []grid.Address) error {
	var rows []int
	for _, at := range cells {
		rows = append(rows, at.Row)
	}
	var all checks
	for _, rows := range clusters(slices.Compact(rows)) {
		all = append(all, check{area: grid.WholeRows(rows[0], grid.Reach(rows)), rows: rows})
	}
	view, err := tab.Read(ctx, sink.Reading{Detail: sink.Annotated, Areas: all.areas()})
	if err != nil {
		return err
	}
	seen := view.Extras()
	hasOtherNote := func(at grid.Address) bool { return seen[at].Note != content.Extras[at].Note }
	if !all.pass(content, view) || slices.ContainsFunc(cells, hasOtherNote) {
		return sink.ErrMoved
	}
	return nil
}

// lostNotes quotes the notes that the tab had, and has no more.
func lostNotes(ctx context.Context, tab *sink.Tab, before *grid.Snapshot) (problems problem.List) {
	now, err := readWhole(ctx, tab, sink.Annotated)
	if err != nil {
		return nil
	}
	left := map[string]int{}
	for _, extra := range now.Extras {
		left[extra.Note]++
	}
	var lost problem.Sample
	for at, extra := range before.Extras {
		if left[extra.Note]--; extra.Note != "" && left[extra.Note] < 0 {
			lost.Add(problem.Cell(at).Was(grid.TextCell(extra.Note)))
		}
	}
	problems.AddFor(lost, problem.NotesLost)
	return problems
}
