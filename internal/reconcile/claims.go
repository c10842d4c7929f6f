package reconcile

import (
	"context"
	"slices"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/style"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// These change whose a spreadsheet's tabs are, and no cell.

// Release removes a sync's claims and warnings from a spreadsheet. It returns the titles of the tabs that had any.
func Release(ctx context.Context, book *sink.Book, sync string, isDryRun bool) ([]string, error) {
	return changeEach(ctx, book, isDryRun, func(tab grid.Properties) grid.Settings {
		return grid.Settings{Metadata: claim.Store(tab, claim.Claim{Sync: sync}), Warnings: style.WarningsOf(tab, sync)}
	})
}

// CarryOver stores a renamed sync's claims under its present name, also in the tabs that it no longer writes.
func CarryOver(ctx context.Context, book *sink.Book, sync string) error {
	_, err := changeEach(ctx, book, false, func(tab grid.Properties) grid.Settings {
		return grid.Settings{Metadata: claim.Rename(tab, sync)}
	})
	return err
}

// changeEach gives each tab the settings that it lacks, and returns the titles of those that lacked any.
func changeEach(
	ctx context.Context, book *sink.Book, isDryRun bool, lacks func(grid.Properties) grid.Settings,
) (titles []string, err error) {
	reopen := func(ctx context.Context) (err error) {
		book, err = book.Session().Open(ctx, book.ID)
		return err
	}
	err = UntilStill(ctx, book.Session(), func() error {
		for _, tab := range book.Tabs {
			plan := grid.Plan{Settings: lacks(tab.Properties)}
			if plan.IsEmpty() {
				continue
			}
			if !isDryRun {
				if err := sendSettings(ctx, tab, plan.Settings); err != nil {
					return err
				}
			}
			titles = append(titles, tab.Title)
		}
		return nil
	}, reopen)
	return titles, err
}

func sendSettings(ctx context.Context, tab *sink.Tab, settings grid.Settings) error {
	_, err := sendOutside(ctx, tab, Content{Snapshot: tab.Blank(), isWhole: true}, grid.Plan{Settings: settings}, nil)
	return err
}

// IsOutdated reports whether a target's tab still has the name that the sync gave it, and could take today's.
func IsOutdated(t *Target) bool {
	hasName := func(other *sink.Tab) bool { return other != t.tab && sink.SameTitle(other.Title, t.Origin.Tab) }
	return t.IsClaimed() && t.tab.Title == t.claimIn(t.tab).Tab && t.tab.Title != t.Origin.Tab &&
		!slices.ContainsFunc(t.book.Tabs, hasName)
}

// FirstUsed returns the first of some tabs, all of one spreadsheet, that has anything in its first rows, or nil.
// A header alone, in a tab that a sync has begun to write, does not count.
func FirstUsed(ctx context.Context, tabs []*sink.Tab) (*sink.Tab, error) {
	const rows = 1000
	var reads []sink.TabRead
	for _, tab := range tabs {
		if tab.IsGrid {
			top := sink.Reading{Detail: sink.Values, Areas: []grid.Area{grid.WholeRows(0, min(rows, tab.Size.Rows))}}
			reads = append(reads, sink.TabRead{Tab: tab, Reading: top})
		}
	}
	if reads == nil {
		return nil, nil
	}
	for i, seen := range tabs[0].Book().Read(ctx, reads...) {
		if seen.Err != nil {
			return nil, seen.Err
		}
		tab, content := reads[i].Tab, reads[i].Tab.Blank()
		content.Merge(seen.View)
		filled := slices.DeleteFunc(content.Rows, func(row grid.Row) bool { return row.Width() == 0 })
		if isBegun := tab.Sequence() > 0 && len(tab.Metadata) == 0; len(filled) > 1 || len(filled) == 1 && !isBegun {
			return tab, nil
		}
	}
	return nil, nil
}
