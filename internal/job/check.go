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
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/model"
	"sheetsync/sink"
	"sheetsync/sink/auth"
)

// Check finds what would keep the jobs from running. The runner must be one for dry runs.
// Offline, it finds only what the file shows: syncs that write the same column.
func (r *Runner) Check(ctx context.Context, jobs []*config.Job, offline bool) config.Problems {
	r.google.Attempts = min(r.google.Attempts, 3) // someone is waiting for the answer
	c := checker{
		offline:     offline,
		useGoogle:   !offline && r.file.HasGoogle(),
		unreachable: map[string]bool{},
		writers:     map[columnID]*config.Job{},
	}
	for _, job := range jobs {
		switch {
		case job.Broken:
		case job.Sync != nil:
			c.checkSync(ctx, r.start(ctx, job))
		default:
			c.checkImport(ctx, r.start(ctx, job))
		}
	}
	return c.problems
}

type checker struct {
	problems config.Problems
	writers  map[columnID]*config.Job
	offline  bool

	// What has failed once for all jobs is not tried again.
	useGoogle   bool
	unreachable map[string]bool // warehouses
}

type columnID struct{ spreadsheet, tab, header string }

func (c *checker) useWarehouse(r *run) bool { return !c.offline && !c.unreachable[r.job.Warehouse] }

// checkImport makes a dry run, since only that can show whether the values fit.
func (c *checker) checkImport(ctx context.Context, r *run) {
	if c.useWarehouse(r) && c.useGoogle {
		c.flag(r, r.importTabs(ctx), "tab", "tabs", "spreadsheet", "spreadsheet_name")
	}
}

func (c *checker) checkSync(ctx context.Context, r *run) {
	target := r.target()
	records := c.describe(ctx, r)
	if c.useGoogle {
		c.flag(r, target.Open(ctx), "spreadsheet", "spreadsheet_name")
	}
	if records != nil {
		c.flag(r, target.CheckHeader(ctx, records), "tab", "spreadsheet", "spreadsheet_name")
	}
	c.checkWriters(r, tabID(r.to, target.Tab()), writtenHeaders(target.Spec, records))
}

// describe returns records without rows, or nil if the query's columns are not known or do not fit the fields.
func (c *checker) describe(ctx context.Context, r *run) *mapping.Records {
	if !c.useWarehouse(r) {
		return nil
	}
	records, _, err := r.sample(ctx, warehouse.Describe, 0)
	c.flag(r, err, config.QueryKeys...)
	return records
}

// writtenHeaders returns the headers of a sync apart from its identifier's, as far as they are known.
func writtenHeaders(spec mapping.Spec, records *mapping.Records) (headers []string) {
	if records != nil {
		return records.Headers()[len(spec.Identifier):]
	}
	for _, field := range spec.Fields {
		if !slices.Contains(spec.Identifier, field.From) {
			headers = append(headers, field.Header)
		}
	}
	return headers
}

// tabID returns the surest way that there is to tell a tab from the others.
func tabID(to config.Destination, found *sink.Tab) string {
	switch {
	case found != nil:
		return fmt.Sprint("#", found.ID)
	case to.GID != nil:
		return fmt.Sprint("#", *to.GID)
	default:
		return strings.ToLower(strings.TrimSpace(to.Tab))
	}
}

func (c *checker) checkWriters(r *run, tab string, headers []string) {
	updates := func(job *config.Job) bool { return job.Sync.Mode.Mode().Updates }
	for _, header := range headers {
		id := columnID{cmp.Or(r.to.ID, r.job.Spreadsheet, r.to.Name), tab, layout.HeaderKey(header)}
		if other := c.writers[id]; other != nil && (updates(other) || updates(r.job)) {
			c.flag(r, problem.ColumnShared(other.Name, header), "fields", "tab")
		}
		c.writers[id] = r.job
	}
}

// flag puts each error at the line that it concerns, or else at the first of the job's keys that is set.
func (c *checker) flag(r *run, err error, keys ...string) {
	for _, err := range split(err) {
		place, keys := &r.job.Place, keys
		switch missing, isMissing := errors.AsType[mapping.MissingColumn](err); {
		case isMissing && missing.Header != "":
			place = &r.job.Sync.Fields[missing.Header].Place
			err = missing.Cause
		case isMissing:
			keys = []string{"identifier"}
			err = missing.Cause
		case errors.As(err, new(model.ConnectError)):
			place = &r.file.Warehouses[r.job.Warehouse].Place
			c.unreachable[r.job.Warehouse] = true
		case errors.Is(err, auth.ErrSignIn):
			place, keys = &r.file.Google.Place, []string{"credentials"}
			c.useGoogle = false
		}
		c.problems = append(c.problems, place.Problem(errors.New(r.file.Redact(err.Error())), keys...))
	}
}

// split returns the errors that errors.Join made one of.
func split(err error) (errs []error) {
	if err == nil {
		return nil
	}
	several, hasSeveral := err.(interface{ Unwrap() []error })
	if !hasSeveral || err.Error() != errors.Join(several.Unwrap()...).Error() {
		return []error{err}
	}
	for _, one := range several.Unwrap() {
		errs = append(errs, split(one)...)
	}
	return errs
}
