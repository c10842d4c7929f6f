package job

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sheetsync/internal/reconcile"
	"sheetsync/mapping"
	"sheetsync/mapping/problem"
	"sheetsync/sink"
)

// split is one run of a sync that has a tab or a spreadsheet for each value of a column.
type split struct {
	*run
	whole  *reconcile.Target // which has the spec that the parts share, and in a split into tabs their spreadsheet
	only   string            // the value of the one part to run, if any
	result *mapping.Splitter
	parts  []*part
	strays []sink.File // of the split, that no longer say which part they were for
	opened time.Time
}

// part is the run of one of those, which is an ordinary sync.
type part struct {
	*run
	rows     *mapping.Part
	target   *reconcile.Target
	audience []string
	survey   reconcile.Result
	err      error // that keeps it from being written
}

// split runs the query once, looks at every part, lets the guards judge them all together, and then writes each.
func (r *run) split(ctx context.Context) error {
	s := &split{run: r, whole: r.target(), only: r.options.Part, opened: time.Now()}
	var book *sink.Book
	var err error
	if !r.job.SplitsFiles() {
		// A wrong link fails here, before the query costs money.
		if book, err = r.openOrForesee(ctx); err != nil {
			return err
		}
	}
	unstored, err := r.storeParts(ctx, book)
	if err != nil {
		return err
	}
	if err := s.query(ctx); err != nil {
		return err
	}
	// What has been typed during a long query would stay behind in the old part of a record that moves.
	if time.Since(s.opened) > staleAfter {
		if unstored, err = r.storeParts(ctx, book); err != nil {
			return err
		}
	}
	if err := s.findParts(ctx, book); err != nil {
		return err
	}
	for _, p := range s.parts {
		p.err = cmp.Or(p.err, unstored[p.key()])
	}
	figures, err := s.surveyParts(ctx)
	if err != nil {
		return err
	}
	objection := figures.Guard(s.whole.Spec)
	if objection != nil && !r.options.DryRun {
		return objection
	}
	err = s.writeParts(ctx, book)
	for _, stray := range s.strays {
		err = cmp.Or(err, s.revokeAll(ctx, stray))
	}
	return cmp.Or(objection, err)
}

func (s *split) query(ctx context.Context) error {
	sync := s.job.Sync
	s.result = mapping.NewSplitter(sync.SplitBy, s.job.Zone, sync.MaxParts, s.file.Google.CellLimit)
	feed, err := s.source(ctx, &s.whole.Spec, s.job.Zone, warehouse.Query)
	if err == nil {
		err = feed(s.result)
	}
	if err != nil {
		return explainQuery(err)
	}
	s.track(func(p *Progress) { p.Rows = s.result.Read() })
	if rejects := s.result.Rejects(); s.only == "" {
		s.report.Rows, s.report.Rejected = rejects.Count, rejects.Count
		s.report.Details.AddFor(rejects, problem.RowsRejected)
	}
	return nil
}

func (s *split) records(p *part) (*mapping.Records, error) {
	return s.result.Records(p.rows, p.target.Spec, p.target.Zone())
}

// surveyParts makes a dry run of each part, a few at a time, and adds up what they would do.
func (s *split) surveyParts(ctx context.Context) (figures mapping.Figures, err error) {
	// What is wrong with the columns is wrong with the whole.
	if _, err := s.result.Records(&mapping.Part{}, s.whole.Spec, s.job.Zone); err != nil {
		return figures, err
	}
	for _, rows := range s.result.Parts {
		if !slices.ContainsFunc(s.parts, func(p *part) bool { return p.rows == rows }) {
			figures.Add(mapping.UnseenFigures(rows.Rows))
		}
	}
	for rest := s.parts; len(rest) > 0 && ctx.Err() == nil; {
		count := s.countTogether(rest)
		s.surveyTogether(ctx, rest[:count])
		rest = rest[count:]
	}
	for _, p := range s.parts {
		if p.err != nil {
			p.survey.Figures = mapping.UnseenFigures(p.rows.Rows)
		}
		figures.Add(p.survey.Figures)
	}
	return figures, context.Cause(ctx)
}

// countTogether returns how many of the first parts can share their reads.
func (s *split) countTogether(parts []*part) int {
	var tabs []*sink.Tab
	for i, p := range parts {
		if p.err == nil && p.target.Tab() != nil {
			tabs = append(tabs, p.target.Tab())
		}
		if i > 0 && (s.job.SplitsFiles() || len(tabs) == 0 || !sink.FitTogether(tabs)) {
			return i
		}
	}
	return len(parts)
}

func (s *split) surveyTogether(ctx context.Context, parts []*part) {
	var together []reconcile.Part
	records := map[*part]*mapping.Records{}
	for _, p := range parts {
		if p.target.Book() == nil {
			continue // it could not be opened
		}
		var err error
		if records[p], err = s.records(p); err != nil {
			p.err = err
			continue
		}
		p.audience = records[p].Audience()
		p.report.Details.Add(records[p].Problems()...)
		if p.err == nil {
			together = append(together, reconcile.Part{Target: p.target, Records: records[p]})
		}
	}
	reconcile.ReadTogether(ctx, together)
	for _, p := range parts {
		if p.err == nil {
			p.measure(func() { p.survey, p.err = p.run.survey(ctx, p.target, records[p]) })
		}
	}
}

// writeParts goes on past a part that fails. The spreadsheet is nil if each part has its own.
func (s *split) writeParts(ctx context.Context, book *sink.Book) (err error) {
	for i, p := range s.parts {
		isStale := book != nil && (book.ID == "" || time.Since(s.opened) > staleAfter)
		if isStale && p.survey.HasWork && !s.options.DryRun {
			s.to.Tab, s.opened = p.to.Tab, time.Now() // for the first tab of one that is made
			if book, err = s.openOrCreate(ctx); err != nil {
				break
			}
			for _, later := range s.parts[i:] {
				later.to.ID = book.ID
				later.err = cmp.Or(later.err, later.target.Use(book))
			}
		}
		if err = context.Cause(ctx); err != nil {
			break
		}
		p.keeps = p.survey.HasWork && p.err == nil
		s.report.Parts = append(s.report.Parts, p.do(ctx, func(ctx context.Context) (err error) {
			defer p.link(p.target)
			p.measure(func() { err = s.write(ctx, p) })
			return err
		}))
	}
	if err := cmp.Or(err, s.report.addUpParts()); err != nil || book == nil {
		return err
	}
	return s.stampWhole(ctx, book)
}

func (s *split) write(ctx context.Context, p *part) error {
	if s.job.SplitsFiles() && !s.options.DryRun && p.err == nil {
		if err := p.prepareFile(ctx, time.Since(s.opened) > staleAfter); err != nil {
			return err
		}
	}
	if p.target.Book() == nil {
		return p.err
	}
	return p.whileShared(ctx, p.target.Book(), p.audience, trusted, func() error {
		if p.hasLeft() && p.target.Tab() == nil {
			return nil
		}
		if p.err != nil || !p.survey.HasWork || s.options.DryRun {
			p.report.take(p.survey)
		} else if records, err := s.records(p); err != nil {
			p.err = err
		} else {
			p.err = p.reconcile(ctx, p.target, records)
		}
		if p.err != nil {
			return p.err
		}
		if p.hasLeft() && !p.target.Spec.Mode.Clears {
			p.report.Details.Add(problem.PartLeft())
		}
		return p.tidyUp(ctx, p.target)
	})
}

// prepareFile makes a part's spreadsheet if it has none, and sees to it that later runs find it among the split's.
func (p *part) prepareFile(ctx context.Context, isStale bool) error {
	p.target.OpenBook = p.openOrCreate
	if p.to.ID == "" || isStale && p.survey.HasWork {
		if err := p.target.Open(ctx); err != nil {
			return err
		}
	}
	mayUse := p.job.Sync.Share == nil || p.found.IsMade()
	if series := p.target.Spec.Series; mayUse && !p.found.IsIn(series) {
		return p.session.Tag(ctx, &p.found, series, "")
	}
	return nil
}

// stampWhole writes the stamp that the tabs of one spreadsheet share.
func (s *split) stampWhole(ctx context.Context, book *sink.Book) error {
	if s.stamp() == nil || book.ID == "" || s.options.DryRun || s.only != "" ||
		s.report.Details.Has(problem.Warning) {
		return nil
	}
	_ = s.whole.Use(book) // it has no tab of its own
	return s.writeStamp(ctx, s.whole)
}

// measure adds to a part's report the requests of one step. The parts share their session.
func (p *part) measure(step func()) {
	before := p.session.Usage
	step()
	p.report.Reads += p.session.Reads - before.Reads
	p.report.Writes += p.session.Writes - before.Writes
	p.report.Retries += p.session.Retries - before.Retries
}
