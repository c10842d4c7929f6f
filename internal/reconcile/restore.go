package reconcile

import (
	"context"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/undo"
	"sheetsync/sink/grid"
)

// These are the steps of an undo that are about no table's rows.

// Pause stores a pause in the claim of a target's tab.
func Pause(ctx context.Context, t *Target, pause undo.Pause) error {
	return t.untilStill(ctx, func() error {
		own := t.claimIn(t.tab)
		if own == nil || own.Paused == pause.ID {
			return nil
		}
		own.Paused, own.PausesAll = pause.ID, pause.IsOfAll
		return sendSettings(ctx, t.tab, grid.Settings{Metadata: claim.Store(t.tab.Properties, *own)})
	})
}

// Restore makes a deleted tab again, in a target's spreadsheet, and says what has come of that.
func Restore(ctx context.Context, t *Target, gone undo.Tab, isDryRun bool) (problem.List, error) {
	switch other := t.book.ByTitle(gone.Title); {
	case t.book.ByID(gone.ID) != nil || other != nil && t.claimIn(other) != nil:
		return nil, nil // it was not deleted after all, or is back already
	case other != nil:
		return problem.List{problem.TabNotRestored(gone.Title)}, nil
	case isDryRun:
		return problem.List{problem.TabRestored(gone.Title, true)}, nil
	}
	tab := t.book.NewTab(gone.Title, grid.Size{Rows: gone.Rows, Columns: gone.Columns})
	content := Content{Snapshot: tab.Blank(), isWhole: true}
	_, err := sendOutside(ctx, tab, content, gone.Cells(), nil)
	if err == nil {
		// The claim goes last, so that a tab which is only half filled is never the sync's.
		_, err = sendOutside(ctx, tab, content, grid.Plan{Settings: gone.Settings(tab.Properties)}, nil)
	}
	if err != nil {
		return nil, err
	}
	return problem.List{problem.TabRestored(gone.Title, false)}, nil
}
