package spreadsheet

import (
	"context"
	"slices"
	"strings"

	"sheetsync/internal/config"
	"sheetsync/mapping/claim"
	"sheetsync/sink"
)

// A file of version 1 has only digests of its name. So the names that the sync has had are tried on it, and its claim
// gives its value and target. That is done once, and stored.

// superseded is the period of a file that was made under a name which the sync no longer has.
const superseded = "0"

// identify works out what some files of version 1 are for, and takes those that are the run's.
func identify(ctx context.Context, m *Made, files []sink.File) error {
	slices.SortFunc(files, func(a, b sink.File) int { return strings.Compare(b.Created, a.Created) })
	editions, r := editionsOf(m, files), m.run
	isUnnamed := func(file sink.File) bool { _, isNamed := editions[file.ID]; return !isNamed }
	named := slices.DeleteFunc(slices.Clone(files), isUnnamed)
	for _, file := range append(named, slices.DeleteFunc(files, func(f sink.File) bool { return !isUnnamed(f) })...) {
		isInFolder := file.Folder == r.To.Folder || file.IsMadeAs(sink.Name{Title: file.Title, Folder: r.To.Folder})
		if isUnnamed(file) && (m.own.Vars != "" || !isInFolder) {
			continue // it may be for other values of the vars
		}
		book, err := r.Session.Open(ctx, file.ID)
		if err != nil {
			m.add(file, m.unclaimed()) // whoever opens it next will tell of that
			continue
		}
		claims := Claims(book, r.Job.Name)
		if claims == nil {
			m.add(file, m.unclaimed())
			continue
		}
		id := m.identityBy(claims[0], editions[file.ID], isUnnamed(file))
		if !r.DryRun {
			if err := r.Session.Drive().Identify(ctx, &file, r.Job.Name, id); err != nil {
				return err
			}
		}
		m.add(file, id)
	}
	return context.Cause(ctx)
}

// unclaimed stands in for the identity of a file that does not say which value it is for.
func (m *Made) unclaimed() sink.Identity {
	return sink.Identity{Folder: m.own.Folder, Vars: m.own.Vars, Period: superseded, Value: "?"}
}

// identityBy returns that of a file with a claim. If its name is none of the sync's, the pattern has changed. It is
// then carried on if the value has no other, and names have no date.
func (m *Made) identityBy(own claim.Claim, edition claim.Edition, isUnnamed bool) sink.Identity {
	id := m.own
	if id.Target, id.Period = sink.DigestOf(own.Target), edition.Period; m.run.Job.SplitsFiles() {
		id.Value = valueDigest(own.Part)
	}
	if isUnnamed && (m.current[id.Value] != nil || m.own.Period != "" || id.Value == "") {
		id.Period = superseded
	}
	return id
}

// editionsOf returns the editions of the files whose names the sync has had, by their IDs.
func editionsOf(m *Made, files []sink.File) map[string]claim.Edition {
	editions, now := map[string]claim.Edition{}, m.run.Report.Started
	for days := 0; days <= config.DaysBack && len(editions) < len(files) && (days == 0 || m.own.Period != ""); days++ {
		then := m.run.Job.DaysAgo(days)
		name := sink.Name{Title: then.Destination(now).Name, Folder: m.run.To.Folder}
		for _, job := range then.Names() {
			series := then.Series(job, now)
			for _, file := range files {
				if _, isKnown := editions[file.ID]; !isKnown && (file.IsIn(series) || file.IsMadeAs(name)) {
					editions[file.ID] = then.FileEdition(now)
				}
			}
		}
	}
	return editions
}
