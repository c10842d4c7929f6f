package reconcile

import (
	"context"
	"sync"

	"sheetsync/mapping"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// ReadAhead starts to read the tab's values, if they fit one request, while the rest of a result comes in.
// Until wait has returned, nothing else may use the target.
func (t *Target) ReadAhead(ctx context.Context, records *mapping.Records) (wait func()) {
	if t.Tab() == nil || !t.maySkim(records) {
		return func() {}
	}
	pages := t.pages(records, sink.Values)
	pages.Identifier = nil // the records are not to be looked at yet
	if t.tab.Size.Rows > pages.Rows {
		return func() {}
	}
	read := inBackground(func() Content {
		content, err := pages.Read(ctx)
		if err != nil {
			return Content{} // the read in its turn will tell
		}
		return content
	})
	return func() { t.ahead = read() }
}

// inBackground starts some work, and returns a wait for its result. A panic comes out of that wait.
func inBackground[T any](work func() T) (wait func() T) {
	result, done := sync.OnceValue(work), make(chan struct{})
	go func() {
		defer close(done)
		defer func() { _ = recover() }()
		result()
	}()
	return func() T {
		<-done
		return result()
	}
}

func (t *Target) maySkim(records *mapping.Records) bool {
	return !t.isSmall(records) && mapping.MaySkim(records, t.tab.Claim(t.Spec.Name))
}

// readValues sifts each page as it comes, so that a row which is in step is not held twice.
func (t *Target) readValues(ctx context.Context, records *mapping.Records, skim *mapping.Skim) (Content, error) {
	pages := t.pages(records, sink.Values)
	pages.AfterPage = func(sofar *grid.Snapshot) { skim.Sift(t.holding(sofar)) }
	if content := t.ahead; content.Snapshot != nil {
		t.ahead = Content{}
		pages.AfterPage(content.Snapshot)
		return content, nil
	}
	return pages.Read(ctx)
}

// skim reads a tab as plain values, and then in full what those leave in doubt.
// Wherever that does not work out, it reads all of the tab in full.
func (t *Target) skim(ctx context.Context, records *mapping.Records) (Content, error) {
	skim := mapping.NewSkim(records)
	content, err := t.readValues(ctx, records, skim)
	if err != nil {
		return Content{}, err
	}
	content.skim = skim
	content.isWhole = false
	doubts, isWorthIt := skim.Doubts()
	fullPages := 1 + len(content.Rows)/PageRows(records.Size().Columns)
	if !isWorthIt || len(doubts) > 2*fullPages*sink.MaxAreas {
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
