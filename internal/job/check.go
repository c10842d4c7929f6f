package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sheetsync/internal/config"
	"sheetsync/mapping"
	"sheetsync/model"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// Check finds what would keep the jobs from running. The runner must be one for dry runs.
// Offline, it finds only what the file shows: syncs that write the same column.
func (r *Runner) Check(ctx context.Context, jobs []*config.Job, offline bool) config.Problems {
	c := checker{writers: map[columnID]*config.Job{}, unreachable: map[string]bool{}, useGoogle: !offline && r.file.HasGoogle()}
	r.google.Attempts = min(r.google.Attempts, 3) // someone is waiting for the answer
	for _, job := range jobs {
		if job.Broken {
			continue
		}
		c.run = r.start(ctx, job)
		switch useWarehouse := !offline && !c.unreachable[job.Warehouse]; {
		case job.Sync != nil:
			c.checkSync(ctx, useWarehouse)
		case useWarehouse && c.useGoogle:
			// Only a dry run can show whether the values fit.
			c.flag(c.importTabs(ctx), "tab", "tabs", "spreadsheet", "spreadsheet_name")
		}
	}
	return c.problems
}

type checker struct {
	*run
	problems config.Problems
	writers  map[columnID]*config.Job

	// What has failed once for all jobs is not tried again.
	unreachable map[string]bool // warehouses
	useGoogle   bool
}

type columnID struct{ spreadsheet, tab, header string }

// flag puts an error, or each of several, at the line that it concerns, or else at the first of the job's keys that is set.
func (c *checker) flag(err error, keys ...string) {
	if several, ok := err.(interface{ Unwrap() []error }); ok && err.Error() == errors.Join(several.Unwrap()...).Error() {
		for _, one := range several.Unwrap() {
			c.flag(one, keys...)
		}
		return
	}
	place := &c.job.Place
	switch missing, isMissing := errors.AsType[mapping.MissingColumn](err); {
	case err == nil:
		return
	case isMissing && missing.Header != "":
		place, err = &c.job.Sync.Fields[missing.Header].Place, missing.Cause
	case isMissing:
		keys, err = []string{"identifier"}, missing.Cause
	case errors.As(err, new(model.ConnectError)):
		place, c.unreachable[c.job.Warehouse] = &c.file.Warehouses[c.job.Warehouse].Place, true
	case errors.Is(err, sink.ErrSignIn):
		place, keys, c.useGoogle = &c.file.Google.Place, []string{"credentials"}, false
	}
	c.problems = append(c.problems, place.Problem(errors.New(c.file.Redact(err.Error())), keys...))
}

func (c *checker) checkSync(ctx context.Context, useWarehouse bool) {
	s := &syncRun{run: c.run, sync: c.job.Sync}
	spec := s.sync.Spec("")
	var headers []string
	for _, field := range spec.Fields {
		if !slices.Contains(s.sync.Identifier, field.From) {
			headers = append(headers, field.Header)
		}
	}
	if useWarehouse && c.describe(ctx, s) {
		headers = s.records.Headers()[len(spec.Identifier):]
	}
	tab := strings.ToLower(strings.TrimSpace(c.to.Tab))
	if c.to.GID != nil {
		tab = fmt.Sprint("#", *c.to.GID)
	}
	if c.useGoogle {
		c.flag(s.openTab(ctx), "spreadsheet", "spreadsheet_name")
	}
	if s.tab != nil && s.tab.IsGrid {
		tab = fmt.Sprint("#", s.tab.ID)
		c.flag(c.checkHeader(ctx, s), "tab", "spreadsheet", "spreadsheet_name")
	}
	for _, header := range headers {
		id := columnID{cmp.Or(c.to.ID, c.job.Spreadsheet, c.to.Name), tab, grid.HeaderKey(header)}
		if other := c.writers[id]; other != nil && (!other.Sync.Mode.OnlyAdds() || !s.sync.Mode.OnlyAdds()) {
			c.flag(fmt.Errorf("the sync %s also writes the column %q of this tab, and each would undo the other; "+
				"give the column to one of them", other.Name, header), "fields", "tab")
		}
		c.writers[id] = c.job
	}
}

// describe matches the query's columns with the fields, and reports whether they fit.
func (c *checker) describe(ctx context.Context, s *syncRun) bool {
	records := c.sample(0)
	if err := c.runModel(ctx, warehouse.Describe, records); err != nil && !errors.Is(err, errEnough) {
		c.flag(err, config.QueryKeys...)
		return false
	}
	s.records = records.Records
	return true
}

func (c *checker) checkHeader(ctx context.Context, s *syncRun) error {
	if s.records == nil {
		return nil
	}
	return c.untilStill(ctx, func() error {
		if s.tab == nil {
			return nil
		}
		top, err := s.readTop(ctx)
		if err != nil {
			return err
		}
		return s.records.CheckHeader(top, s.claim())
	}, func() error { return s.openTab(ctx) })
}
