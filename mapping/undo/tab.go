package undo

import (
	"slices"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/journal"
	"sheetsync/sink/grid"
)

// Tab is a tab that a run has deleted.
type Tab struct {
	journal.Tab
	entries []journal.Entry
}

// Tabs returns the tabs that some entries hold.
func Tabs(entries []journal.Entry) (tabs []Tab) {
	for _, entry := range entries {
		if entry.Tab == nil {
			continue
		}
		if len(tabs) == 0 || tabs[len(tabs)-1].ID != entry.Tab.ID {
			tabs = append(tabs, Tab{Tab: *entry.Tab})
		}
		last := &tabs[len(tabs)-1]
		last.entries = append(last.entries, entry)
	}
	return tabs
}

// Cells returns the plan that fills a new tab as this one was.
func (t Tab) Cells() grid.Plan {
	plan := grid.Plan{Header: max(0, t.Frozen-1), Keys: []int{0}, Looks: map[int][]grid.Style{}}
	for _, entry := range t.entries {
		for _, edit := range entry.Edits {
			change := grid.Change{Op: grid.Update, Row: edit.Row, Record: edit.Row, New: reenteredRow(edit.Old)}
			change.Values = grid.Span(0, change.New.Width())
			for column, cell := range change.New.Cells(nil, 0) {
				if cell.Format != (grid.Format{}) {
					change.Formats = append(change.Formats, column)
				}
			}
			if plan.Looks[edit.Row] = edit.Styles; edit.Row == t.Frozen-1 {
				change.Op = grid.Head // which a new tab freezes
				plan.Changes = slices.Insert(plan.Changes, 0, change)
			} else {
				plan.Changes = append(plan.Changes, change)
			}
		}
	}
	plan.Linked = grid.LinkedIn(plan.Changes)
	return plan
}

// Settings returns what makes a new tab with those cells the sync's again.
func (t Tab) Settings(made grid.Properties) (settings grid.Settings) {
	for _, aside := range t.entries[0].Asides {
		if aside.Action == "note" {
			settings.Notes = append(settings.Notes, grid.Note{At: aside.Cells.Corner(), Text: aside.Old})
		}
	}
	settings.Metadata = claim.Store(made, *t.Claim)
	return settings
}
