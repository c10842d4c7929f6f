package spreadsheet

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"sheetsync/internal/run"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/fold"
	"sheetsync/mapping/problem"
	"sheetsync/sink"
)

// Made is the files that a sync has ever made for a run's target, folder and vars, of any date.
type Made struct {
	run   *run.Run
	own   sink.Identity // of the run's files, but for their values
	files []madeFile    // the latest period first

	current map[string][]sink.File // those of the run's own edition that are not in the bin, by their values
}

type madeFile struct {
	sink.File
	sink.Identity
}

// identityOf returns that of the file for one value, or for "" without a split.
func identityOf(r *run.Run, value string) sink.Identity {
	edition := r.Job.FileEdition(r.Report.Started)
	return sink.Identity{
		Folder: sink.DigestOf(r.To.Folder), Target: sink.DigestOf(r.File.Target),
		Vars: edition.Vars, Period: edition.Period, Value: valueDigest(value),
	}
}

func valueDigest(value string) string { return sink.DigestOf(fold.Part(value)) }

// FindMade searches Drive, its bin too. A sync that does not go by name has made nothing that it could find.
func FindMade(ctx context.Context, r *run.Run) (*Made, error) {
	m := &Made{run: r, current: map[string][]sink.File{}}
	if !r.Job.GoesByName() {
		return m, nil
	}
	files, err := r.Session.Drive().MadeBy(ctx, r.To.Folder, r.Job.Names()...)
	if err != nil {
		return nil, err
	}
	m.own = identityOf(r, "")
	var unknown []sink.File
	for _, file := range files {
		if !file.IsMadeBy(r.Job.Name) && file.IsFinished() && !r.DryRun {
			if err := r.Session.Drive().HandOver(ctx, &file, r.Job.Name); err != nil {
				return nil, err
			}
		}
		if id, isKnown := file.Identity(); isKnown {
			m.add(file, id)
		} else if file.IsFinished() {
			unknown = append(unknown, file)
		}
	}
	err = identify(ctx, m, unknown)
	slices.SortStableFunc(m.files, func(a, b madeFile) int { return strings.Compare(b.Period, a.Period) })
	return m, err
}

// add takes a file, unless it is of another folder or target, or for other values of the same vars.
// One that was made without a target is any target's, as its tab is.
func (m *Made) add(file sink.File, id sink.Identity) {
	count := func(vars string) string { before, _, _ := strings.Cut(vars, ":"); return before }
	isOthers := id.Vars != m.own.Vars && count(id.Vars) == count(m.own.Vars)
	if id.Folder != m.own.Folder || id.Target != m.own.Target && id.Target != "" || isOthers {
		return
	}
	m.files = append(m.files, madeFile{file, id})
	if !file.IsTrashed && id.Vars == m.own.Vars && id.Period == m.own.Period {
		m.current[id.Value] = append(m.current[id.Value], file)
	}
}

// Of returns the run's file for a value.
func (m *Made) Of(value string) (sink.File, bool) { return sink.Oldest(m.current[valueDigest(value)]) }

// Current returns the run's file for each value that has one.
func (m *Made) Current() (files []sink.File) {
	for _, value := range slices.Sorted(maps.Keys(m.current)) {
		if chosen, _ := sink.Oldest(m.current[value]); value != "" {
			files = append(files, chosen)
		}
	}
	return files
}

// Earlier opens a value's latest file of an earlier date that the sync has written, or returns nil.
func (m *Made) Earlier(ctx context.Context, value string) (*sink.Book, error) {
	value = valueDigest(value)
	for _, f := range m.files {
		if f.Value != value || f.Vars != m.own.Vars || f.Period >= m.own.Period || f.IsTrashed {
			continue
		}
		book, err := m.run.Session.Open(ctx, f.ID)
		if err != nil || Claims(book, m.run.Job.Name) != nil {
			return book, err
		}
	}
	return nil, nil
}

// Claims returns what a sync remembers in the tabs of a spreadsheet, which may be nil.
func Claims(book *sink.Book, sync string) (claims []claim.Claim) {
	if book == nil {
		return nil
	}
	for _, tab := range book.Tabs {
		if own := claim.Of(tab.Properties, sync); own != nil {
			claims = append(claims, *own)
		}
	}
	return claims
}

// isBehind reports whether the run is for an earlier date than some of the sync's files, so that its data is old.
func (m *Made) isBehind() bool {
	day := func(period string) string { return period[:min(len(period), len(time.DateOnly))] }
	return !m.run.Job.FollowsClock() && m.files != nil && day(m.files[0].Period) > day(m.own.Period)
}

// Sweep is what a run wants of the files that it does not write.
type Sweep struct {
	InUse    []string            // the IDs of those that it does
	Readers  map[string][]string // whom today's data gives each value; "" without a split
	Only     string              // the value of the one part to mind, if any
	MayGrant bool                // again, to those who have had access
	Trust    func() error        // must pass before any access is taken away; may be nil
}

// Sweep takes away the access that today's data does not give, in the files of other days, of other names, or in the
// bin. It opens only those that were last shared for other readers.
func (m *Made) Sweep(ctx context.Context, s Sweep) error {
	r, readers := m.run, map[string][]string{}
	for value, addresses := range s.Readers {
		readers[valueDigest(value)] = addresses
	}
	only, isBehind := valueDigest(s.Only), m.isBehind()
	for _, f := range m.files {
		wanted := readers[f.Value]
		isOther := only != "" && f.Value != only || isBehind && f.Period != m.own.Period
		if isOther || slices.Contains(s.InUse, f.ID) || !f.IsFinished() || f.IsSharedFor(readersOf(r, wanted)) {
			continue
		}
		book, err := r.Session.Open(ctx, f.ID)
		if err != nil {
			r.Report.Details.Add(problem.FileUnread(sink.Link(f.ID), err))
			continue
		}
		access := Access{run: r, file: &f.File, wanted: wanted, isClosed: true}
		if err := access.revoke(ctx, book, s.Trust); err != nil {
			return err
		}
		if s.MayGrant {
			if err := access.Grant(ctx); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}
