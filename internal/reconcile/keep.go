package reconcile

import (
	"context"
	"slices"

	"sheetsync/mapping"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// Keep says which of a sync's dated tabs stay.
type Keep struct {
	Count   int
	Earlier []string // the names that the sync has had for its tab, newest first
	Stamp   *Stamp
	IsEmpty bool // the run had no rows for its own tab
	DryRun  bool
}

// Prune deletes the sync's older tabs, past the newest few, unless people have made one of them their own.
func (t *Target) Prune(ctx context.Context, keep Keep) (problems problem.List, err error) {
	var deleted []string
	err = t.untilStill(ctx, func() error {
		past, err := t.pastKeep(ctx, keep)
		if err != nil {
			return err
		}
		for _, tab := range past {
			if slices.Contains(deleted, tab.Title) {
				continue
			}
			reason, err := t.reasonToSpare(ctx, tab, keep.Stamp)
			if err == nil && reason == "" && !keep.DryRun {
				err = tab.Delete(ctx)
			}
			switch {
			case err != nil:
				return err
			case reason != "":
				problems.Add(problem.TabSpared(tab.Title, reason))
			default:
				deleted = append(deleted, tab.Title)
			}
		}
		return nil
	})
	if deleted != nil {
		problems.Add(problem.TabsDeleted(deleted, keep.DryRun))
	}
	return problems, err
}

// IsInUse reports whether people have made any of the sync's tabs in a spreadsheet their own.
func (t *Target) IsInUse(ctx context.Context, book *sink.Book, stamp *Stamp) (bool, error) {
	for _, tab := range book.Tabs {
		if tab.Claim(t.Spec.Name) == nil {
			continue
		}
		if reason, err := t.reasonToSpare(ctx, tab, stamp); err != nil || reason != "" {
			return true, err
		}
	}
	return false, nil
}

// pastKeep returns the tabs that are older than those to keep. An empty tab never counts among those,
// or a day without rows would cost the last good snapshot.
func (t *Target) pastKeep(ctx context.Context, keep Keep) ([]*sink.Tab, error) {
	older, wanted := t.olderTabs(keep), keep.Count-1
	if keep.IsEmpty {
		wanted++
	}
	for ; wanted > 0 && len(older) > wanted; older = older[1:] {
		top, err := older[0].Read(ctx, sink.Reading{Areas: []grid.Area{grid.WholeRows(0, t.Spec.Start.Row+2*layout.HeaderRows)}})
		if err != nil {
			return nil, err
		}
		content := older[0].Blank()
		if content.Merge(top); mapping.HasRecords(t.Spec, (&Target{Spec: t.Spec, tab: older[0]}).holding(content)) {
			wanted--
		}
	}
	return older[min(len(older), wanted):], nil
}

// olderTabs goes by the names that the tabs were made under, so that a renamed one keeps its place in time.
func (t *Target) olderTabs(keep Keep) []*sink.Tab {
	age := func(tab *sink.Tab) int {
		claim := tab.Claim(t.Spec.Name)
		if claim == nil || t.tab != nil && tab.ID == t.tab.ID {
			return -1
		}
		return slices.IndexFunc(keep.Earlier, func(title string) bool { return sink.SameTitle(title, claim.Tab) })
	}
	ages := map[*sink.Tab]int{}
	var older []*sink.Tab
	for _, tab := range t.book.Tabs {
		if ages[tab] = age(tab); ages[tab] >= 0 {
			older = append(older, tab)
		}
	}
	slices.SortFunc(older, func(a, b *sink.Tab) int { return ages[a] - ages[b] })
	return older
}

func (t *Target) reasonToSpare(ctx context.Context, tab *sink.Tab, stamp *Stamp) (string, error) {
	claim := tab.Claim(t.Spec.Name)
	if !sink.SameTitle(tab.Title, claim.Tab) {
		return "it has been renamed", nil
	}
	content, err := readWhole(ctx, tab, sink.Entered)
	if err != nil {
		return "", err
	}
	held := (&Target{Spec: t.Spec, tab: tab}).holding(content.Snapshot)
	if stamp == nil || stamp.Tab != "" {
		return mapping.Foreign(t.Spec, held, nil), nil
	}
	return mapping.Foreign(t.Spec, held, &stamp.At), nil
}
