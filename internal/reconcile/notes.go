package reconcile

import (
	"context"
	"maps"
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// Annotate sets notes in a tab that was read as Annotated. It fails with sink.ErrMoved if the tab has
// changed, and then the notes must be worked out anew. The problems say what a misplaced note may have cost.
// The journal may be nil.
func Annotate(
	ctx context.Context, tab *sink.Tab, content *grid.Snapshot, notes map[grid.Address]string, j Journal,
) (problem.List, error) {
	const notesPerBatch = 500
	inOrder := slices.SortedFunc(maps.Keys(notes), grid.Address.Compare)
	for cells := range slices.Chunk(inOrder, notesPerBatch) {
		var plan grid.Plan
		for _, at := range cells {
			plan.Notes = append(plan.Notes, grid.Note{At: at, Text: notes[at]})
		}
		hasApplied, err := sendOutside(ctx, tab, Content{Snapshot: content, detail: sink.Annotated}, plan, j)
		if err != nil && hasApplied {
			return lostNotes(ctx, tab, content), err
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// lostNotes quotes the notes that the tab should have, and has no more.
func lostNotes(ctx context.Context, tab *sink.Tab, expected *grid.Snapshot) (problems problem.List) {
	now, err := readWhole(ctx, tab, sink.Annotated)
	if err != nil {
		return nil
	}
	left := map[string]int{}
	for _, extra := range now.Extras {
		left[extra.Note]++
	}
	var lost problem.Sample
	for at, extra := range expected.Extras {
		if left[extra.Note]--; extra.Note != "" && left[extra.Note] < 0 {
			lost.Add(problem.Cell(at).Was(grid.TextCell(extra.Note)))
		}
	}
	problems.AddFor(lost, problem.NotesLost)
	return problems
}
