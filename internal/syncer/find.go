package syncer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/fold"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/sink"
)

// finder gives each value of a split its tab or spreadsheet.
type finder struct {
	whole   *tab
	only    string // the value of the one part to run, if any
	parts   []*part
	claims  []claim.Claim // of all the parts that there are
	orphans []sink.File
}

// findParts returns a part for each of the result's values, and for each value that has left the result, in the order
// of their values. The spreadsheet is nil if each part has its own. Orphans are spreadsheets that are no part's.
func findParts(
	ctx context.Context, whole *tab, book *sink.Book, values []*record.Part, only string,
) (parts []*part, orphans []sink.File, err error) {
	f := &finder{whole: whole, only: only}
	if err := f.addValues(values); err != nil {
		return nil, nil, err
	}
	if book != nil {
		f.findTabs(book)
	} else if err := f.findFiles(ctx); err != nil {
		return nil, nil, err
	}
	if parts, err = f.selected(); err != nil {
		return nil, nil, err
	}
	whole.target.PriorClaim = claim.Together(f.claims)
	for _, p := range parts {
		p.target.Siblings = whole.target.PriorClaim
		measure([]*part{p}, func() { p.err = p.findTab(ctx, cmp.Or(book, p.target.Book())) })
	}
	f.spreadPause(parts)
	slices.SortStableFunc(parts, func(a, b *part) int { return strings.Compare(a.key(), b.key()) })
	return parts, f.orphans, nil
}

// spreadPause pauses every part, new ones too, if an undo of the whole split has left its pause in any.
func (f *finder) spreadPause(parts []*part) {
	series := f.whole.Job.Series(f.whole.Report.Started)
	claims := slices.DeleteFunc(slices.Clone(f.claims), func(c claim.Claim) bool { return c.Series != series })
	for _, p := range parts {
		if prior := p.target.PriorClaim; prior != nil {
			claims = append(claims, *prior) // which may be that of an earlier day
		}
	}
	if i := slices.IndexFunc(claims, func(c claim.Claim) bool { return c.PausesAll }); i >= 0 {
		for _, p := range parts {
			p.target.Origin.Paused = claims[i].Paused
		}
	}
}

// addValues fails if two values would go to one name.
func (f *finder) addValues(values []*record.Part) error {
	named := map[string]*part{}
	for _, rows := range values {
		p, err := newPart(f.whole, rows)
		if err != nil {
			return err
		}
		name := fold.Part(p.To.Tab)
		if p.Job.SplitsFiles() {
			name = fold.Part(p.To.Name)
		}
		if other := named[name]; other != nil {
			return problem.PartsAlike(p.Job.Sync.SplitBy, other.rows.Value, rows.Value)
		}
		named[name], f.parts = p, append(f.parts, p)
	}
	return nil
}

// partFor returns the part for a value, or nil.
func (f *finder) partFor(value string) *part {
	key := fold.Part(value)
	if i := slices.IndexFunc(f.parts, func(p *part) bool { return p.key() == key }); i >= 0 {
		return f.parts[i]
	}
	return nil
}

// partOrLeaver is partFor, and adds a part without rows for a value that has left. It is nil if that has no name.
func (f *finder) partOrLeaver(value string) *part {
	if p := f.partFor(value); p != nil {
		return p
	}
	p, err := newPart(f.whole, &record.Part{Value: value})
	if err == nil {
		f.parts = append(f.parts, p)
	}
	return p
}

func (f *finder) findTabs(book *sink.Book) {
	job := f.whole.Job
	f.claims = claimsIn(book, job.Name)
	for _, own := range f.claims {
		isTaken := slices.ContainsFunc(f.parts, func(p *part) bool { return sink.SameTitle(p.To.Tab, own.Tab) })
		if own.Series == job.Series(f.whole.Report.Started) && !isTaken {
			f.partOrLeaver(own.Part)
		}
	}
}

// findFiles opens the spreadsheets that have been parts. Each says itself which part it is for.
func (f *finder) findFiles(ctx context.Context) error {
	r := f.whole.Run
	files, err := r.Session.Drive().Series(ctx, r.Job.Series(r.Report.Started), r.To.Folder)
	if err != nil {
		return err
	}
	owners := map[string]*part{}
	for _, p := range f.parts {
		if file, isFound := sink.Choose(files, p.file.Name()); isFound {
			p.file.Use(file)
			owners[file.ID] = p
		}
	}
	if only := f.partFor(f.only); only != nil && only.To.ID != "" {
		files = []sink.File{only.file.Found()}
	}
	for _, file := range files {
		book, err := r.Session.Open(ctx, file.ID)
		if err != nil {
			if owners[file.ID] == nil {
				r.Report.Details.Add(problem.FileUnread(sink.Link(file.ID), err))
			}
			continue
		}
		own := claimsIn(book, r.Job.Name)
		f.claims = append(f.claims, own...)
		if p := cmp.Or(owners[file.ID], f.ownerOf(file, own, files)); p != nil {
			_ = p.target.Use(book) // which is done again, once its siblings are known
		} else if own == nil && f.only == "" {
			f.orphans = append(f.orphans, file)
		}
	}
	return context.Cause(ctx)
}

// ownerOf returns the part that a spreadsheet's claims name, unless that part has another spreadsheet.
func (f *finder) ownerOf(file sink.File, claims []claim.Claim, files []sink.File) *part {
	i := slices.IndexFunc(claims, func(own claim.Claim) bool { return own.Part != "" })
	if i < 0 {
		return nil
	}
	p := f.partOrLeaver(claims[i].Part)
	if p != nil && p.To.ID == "" {
		made, isMade := sink.Choose(files, p.file.Name())
		if !isMade {
			made = file // which someone made by hand
		}
		p.file.Use(made)
	}
	if p == nil || p.To.ID != file.ID {
		return nil
	}
	return p
}

// selected returns all the parts, or only the part that --part names.
func (f *finder) selected() ([]*part, error) {
	if f.only == "" {
		return f.parts, nil
	}
	if only := f.partFor(f.only); only != nil {
		return []*part{only}, nil
	}
	var values []string
	for _, p := range f.parts {
		values = append(values, p.rows.Value)
	}
	return nil, problem.NoSuchPart(f.only, values)
}
