package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sheetsync/mapping"
	"sheetsync/mapping/problem"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// findParts gives each value of the result its tab or spreadsheet, and adds the parts whose values have left it.
// The spreadsheet is nil if each part has its own.
func (s *split) findParts(ctx context.Context, book *sink.Book) (err error) {
	if err := s.nameParts(); err != nil {
		return err
	}
	var claims []grid.Claim
	if book != nil {
		claims = s.findTabs(book)
	} else if claims, err = s.findFiles(ctx); err != nil {
		return err
	}
	if err := s.selectPart(); err != nil {
		return err
	}
	s.whole.Spec.Precedent = mapping.Together(claims)
	for _, p := range s.parts {
		p.target.Siblings = s.whole.Spec.Precedent
		p.measure(func() { p.err = p.findTab(ctx, cmp.Or(book, p.target.Book())) })
	}
	slices.SortStableFunc(s.parts, func(a, b *part) int { return strings.Compare(a.key(), b.key()) })
	return nil
}

func (p *part) key() string { return mapping.PartKey(p.rows.Value) }

// hasLeft reports whether the result no longer has the part's value.
func (p *part) hasLeft() bool { return p.rows.Rows == 0 }

func (s *split) partFor(value string) *part {
	key := mapping.PartKey(value)
	if i := slices.IndexFunc(s.parts, func(p *part) bool { return p.key() == key }); i >= 0 {
		return s.parts[i]
	}
	return nil
}

func (s *split) nameParts() error {
	named := map[string]*part{}
	for _, rows := range s.result.Parts {
		p, err := s.addPart(rows)
		if err != nil {
			return err
		}
		name := mapping.PartKey(p.to.Tab)
		if s.job.SplitsFiles() {
			name = mapping.PartKey(p.to.Name)
		}
		if other := named[name]; other != nil {
			return problem.PartsAlike(s.job.Sync.SplitBy, other.rows.Value, rows.Value)
		}
		named[name] = p
	}
	return nil
}

func (s *split) addPart(rows *mapping.Part) (*part, error) {
	to, err := s.job.PartDestination(s.report.Started, rows.Value)
	if err != nil {
		return nil, fmt.Errorf("split_by: %w", err)
	}
	to.ID = s.to.ID
	own := &run{Runner: s.Runner, job: s.job, to: to, session: s.session, ledger: s.ledger, tracker: s.tracker,
		isPart: true}
	own.report = Report{Name: s.job.Name, Part: rows.Value, Target: s.file.Target, Started: s.report.Started,
		Details: problem.List{}}
	p := &part{run: own, rows: rows, target: own.target()}
	p.target.OpenBook = own.openOrForesee // nothing is made before the guards have passed
	p.target.Spec.Pivoted = s.whole.Spec.Pivoted
	p.target.Spec.Part, p.target.Spec.Series = rows.Value, s.job.Series(s.report.Started)
	s.parts = append(s.parts, p)
	return p, nil
}

// claimsIn returns what the sync remembers in the tabs of a spreadsheet.
func (s *split) claimsIn(book *sink.Book) (claims []grid.Claim) {
	for _, tab := range book.Tabs {
		if claim := tab.Claim(s.job.Name); claim != nil {
			claims = append(claims, *claim)
		}
	}
	return claims
}

func (s *split) findTabs(book *sink.Book) []grid.Claim {
	claims := s.claimsIn(book)
	for _, claim := range claims {
		isTaken := slices.ContainsFunc(s.parts, func(p *part) bool { return sink.SameTitle(p.to.Tab, claim.Tab) })
		if claim.Series == s.job.Series(s.report.Started) && !isTaken && s.partFor(claim.Part) == nil {
			_, _ = s.addPart(&mapping.Part{Value: claim.Part}) // it has been named before
		}
	}
	return claims
}

// findFiles opens the spreadsheets that have been parts. Each says itself which part it is for.
func (s *split) findFiles(ctx context.Context) (claims []grid.Claim, err error) {
	files, err := s.session.Series(ctx, s.job.Series(s.report.Started), s.to.Folder)
	if err != nil {
		return nil, err
	}
	owners := map[string]*part{}
	for _, p := range s.parts {
		if file, isFound := sink.Choose(files, p.name()); isFound {
			p.found, p.to.ID = file, file.ID
			owners[file.ID] = p
		}
	}
	if only := s.partFor(s.only); only != nil && only.to.ID != "" {
		files = []sink.File{only.found}
	}
	for _, file := range files {
		book, err := s.session.Open(ctx, file.ID)
		if err != nil && owners[file.ID] == nil {
			s.report.Details.Add(problem.FileUnread(sink.Link(file.ID), err))
		}
		if err != nil {
			continue
		}
		own := s.claimsIn(book)
		claims = append(claims, own...)
		if p := cmp.Or(owners[file.ID], s.ownerOf(file, own, files)); p != nil {
			_ = p.target.Use(book) // which is done again, once its siblings are known
		} else if own == nil && s.only == "" {
			s.strays = append(s.strays, file)
		}
	}
	return claims, context.Cause(ctx)
}

// ownerOf returns the part that a spreadsheet's claims name, unless that has another. The part may have left.
func (s *split) ownerOf(file sink.File, claims []grid.Claim, files []sink.File) *part {
	i := slices.IndexFunc(claims, func(claim grid.Claim) bool { return claim.Part != "" })
	if i < 0 {
		return nil
	}
	p := s.partFor(claims[i].Part)
	if p == nil {
		p, _ = s.addPart(&mapping.Part{Value: claims[i].Part}) // it has been named before
	}
	if p != nil && p.to.ID == "" {
		if p.found, _ = sink.Choose(files, p.name()); p.found.ID == "" {
			p.found = file // which someone made by hand
		}
		p.to.ID = p.found.ID
	}
	if p == nil || p.to.ID != file.ID {
		return nil
	}
	return p
}

// selectPart leaves only the one that --part names.
func (s *split) selectPart() error {
	if s.only == "" {
		return nil
	}
	if only := s.partFor(s.only); only != nil {
		s.parts = []*part{only}
		return nil
	}
	var values []string
	for _, p := range s.parts {
		values = append(values, p.rows.Value)
	}
	return problem.NoSuchPart(s.only, values)
}

// findTab finds a part's tab, in a spreadsheet that is nil unless it has been opened already.
func (p *part) findTab(ctx context.Context, book *sink.Book) (err error) {
	if book == nil {
		if book, err = p.openOrForesee(ctx); err != nil {
			return err
		}
	}
	for _, tab := range book.Tabs {
		claim := tab.Claim(p.job.Name)
		if p.job.SplitsFiles() && claim != nil && claim.Part != "" && mapping.PartKey(claim.Part) != p.key() {
			return problem.OtherPart(claim.Part)
		}
	}
	if template := p.job.Sync.TemplateTab; template != "" && sink.SameTitle(template, p.to.Tab) {
		return problem.TemplateTabSynced(template)
	}
	if err := p.target.Use(book); err != nil || p.job.Sync.TemplateTab == "" {
		return err
	}
	return p.target.CopyTemplate(ctx, p.job.Sync.TemplateTab, true)
}

// addUpParts gives a split's report the totals and the problems of its parts. It fails if all of them have.
func (r *Report) addUpParts() error {
	var problems problem.List
	parts := map[string][]string{} // that have each problem, by its text
	failures := 0
	for _, p := range r.Parts {
		r.add(p)
		own := slices.Clone(p.Details)
		if p.ErrorDetails != nil {
			failure := *p.ErrorDetails
			failure.Text, failure.Severity = strings.TrimPrefix(p.Error, p.Name+": "), problem.Warning
			own = append(own, failure)
			failures++
		}
		for _, found := range own {
			problems.Add(found)
			parts[found.Text] = append(parts[found.Text], p.Part)
		}
	}
	for _, found := range problems {
		r.Details.Add(found.InParts(parts[found.Text]))
	}
	if failures > 0 && failures == len(r.Parts) {
		return problem.AllPartsFailed()
	}
	return nil
}
