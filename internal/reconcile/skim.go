package reconcile

import (
	"context"

	"sheetsync/mapping"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// skim reads a tab as plain values, and then in full what those leave in doubt.
// Wherever that does not work out, it reads all of the tab in full.
func (t *Target) skim(ctx context.Context, records *mapping.Records) (Content, error) {
	skim := mapping.NewSkim(records)
	pages := t.pages(records, sink.Values)
	pages.AfterPage = func(sofar *grid.Snapshot) { skim.Sift(t.holding(sofar)) }
	content, err := pages.Read(ctx)
	if err != nil {
		return Content{}, err
	}
	content.skim = skim
	content.isWhole = false
	doubts, isWorthIt := skim.Doubts()
	fullPages := 1 + len(content.Rows)/PageRows(records.Size().Columns)
	if !isWorthIt || len(doubts) > 2*fullPages*sink.MostAreas {
		return t.readAll(ctx, records)
	}
	if doubts == nil {
		return content, nil
	}
	var seen grid.View
	requests, err := t.tab.ReadPages(ctx, sink.Reading{Areas: doubts, PageCells: sink.PageCells},
		func(page grid.View) { seen = append(seen, page...) })
	if err != nil {
		return Content{}, err
	}
	if !skim.Settle(doubts, seen) {
		return t.readAll(ctx, records)
	}
	content.Size, content.Properties = t.tab.Size, t.tab.Properties
	content.isWhole = requests == 1
	return content, nil
}

// readAndJudge reads more of a skimmed tab, for as long as a write or a stop would rest on values alone.
func (r *Reconciler) readAndJudge(ctx context.Context, s *sender) (verdict, error) {
	v := r.judge(s.content)
	if s.content.skim == nil {
		return v, nil
	}
	isSupported := func(v verdict) bool { return v.objection == nil && s.content.skim.Supports(v.diff) }
	if isSupported(v) && v.diff.Plan.Count(grid.Delete) > 0 && !r.options.DryRun {
		// This is what it would take to put any row back, should a delete hit it.
		formats := r.target.pages(r.records, sink.Formats).reading()
		if _, err := s.tab.ReadPages(ctx, formats, s.content.AddFormats); err != nil {
			return verdict{}, err
		}
		s.verified = false
		v = r.judge(s.content)
	}
	if isSupported(v) {
		return v, nil
	}
	s.content = Content{} // so that the tab is not held twice
	content, err := r.target.readAll(ctx, r.records)
	if err != nil {
		return verdict{}, err
	}
	*s = *newSender(r.target, content, &r.size)
	return r.judge(content), nil
}
