package job

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sheetsync/internal/config"
	"sheetsync/mapping"
	"sheetsync/model"
	"sheetsync/sink"
	"sheetsync/sink/auth"
)

// Check finds what would keep the jobs from running. The runner must be one for dry runs.
func (r *Runner) Check(ctx context.Context, jobs []*config.Job) config.Problems {
	r.google.Attempts = min(r.google.Attempts, 3) // someone is waiting for the answer
	c := checker{
		useGoogle:   r.file.HasGoogle(),
		unreachable: map[string]bool{},
		access:      map[string]error{},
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
	return r.file.Redacted(c.problems)
}

type checker struct {
	problems config.Problems

	// What has failed once for all jobs is not tried again.
	useGoogle   bool
	unreachable map[string]bool // warehouses

	access map[string]error // what keeps the account from writing each spreadsheet
}

// checkAccess leaves nothing behind in the spreadsheet.
func (c *checker) checkAccess(ctx context.Context, r *run, book *sink.Book) {
	if _, isKnown := c.access[book.ID]; !isKnown && book.ID != "" {
		if err := book.CheckAccess(ctx); err != nil {
			c.access[book.ID] = fmt.Errorf("spreadsheet %s: %w", book.ID, err)
		} else {
			c.access[book.ID] = nil
		}
	}
	c.flag(r, c.access[book.ID], "spreadsheet", "spreadsheet_name")
}

func (c *checker) useWarehouse(r *run) bool { return !c.unreachable[r.job.Warehouse] }

// checkImport makes a dry run, since only that can show whether the values fit.
func (c *checker) checkImport(ctx context.Context, r *run) {
	if !c.useWarehouse(r) || !c.useGoogle {
		return
	}
	err := r.importTabs(ctx)
	c.flag(r, err, "tab", "tabs", "spreadsheet", "spreadsheet_name")
	if err != nil || !r.job.Import.Feedback {
		return
	}
	r.session = r.google.Session(ctx.Done(), auth.WriteSheets)
	if book, err := r.open(ctx); err != nil {
		c.flag(r, err, "spreadsheet", "spreadsheet_name")
	} else {
		c.checkAccess(ctx, r, book)
	}
}

func (c *checker) checkSync(ctx context.Context, r *run) {
	target := r.target()
	var failure error
	isSplit := r.job.Sync.SplitBy != "" // whose parts are not known without its rows
	if c.useGoogle && isSplit {
		c.checkSplit(ctx, r)
	} else if c.useGoogle {
		failure = target.Open(ctx)
		c.flag(r, failure, "spreadsheet", "spreadsheet_name")
	}
	isOpen := c.useGoogle && failure == nil && !isSplit
	if isOpen {
		c.checkAccess(ctx, r, target.Book())
	}
	if template := r.job.Sync.TemplateID(); c.useGoogle && template != "" {
		_, err := r.session.Open(ctx, template)
		c.flag(r, err, "template")
	}
	if isOpen && r.job.Sync.TemplateTab != "" {
		c.flag(r, target.CopyTemplate(ctx, r.job.Sync.TemplateTab, true), "template_tab")
	}
	if !c.useWarehouse(r) {
		return
	}
	if r.openLedger(); r.ledger != nil {
		c.flag(r, r.recall(ctx), "writeback")
	}
	records, _, err := r.sample(ctx, target.Spec, warehouse.Describe, 0)
	if r.awaitsLedger(err) {
		return
	}
	if err != nil {
		c.flag(r, err, config.QueryKeys...)
		return
	}
	if isOpen {
		c.flag(r, target.Spec.CheckClaim(nil), "tab", "spreadsheet", "spreadsheet_name")
		c.flag(r, target.CheckHeader(ctx, records), "tab", "spreadsheet", "spreadsheet_name")
	}
	c.flag(r, r.checkPeers(ctx, target, records), "fields", "tab")
}

func (c *checker) checkSplit(ctx context.Context, r *run) {
	if r.job.SplitsFiles() {
		_, err := r.session.Series(ctx, r.name().Series, r.to.Folder)
		c.flag(r, err, "folder", "spreadsheet_name")
	} else if book, err := r.openOrForesee(ctx); err != nil {
		c.flag(r, err, "spreadsheet", "spreadsheet_name")
	} else {
		c.checkAccess(ctx, r, book)
	}
}

// flag puts each error at the line that it concerns, or else at the first of the job's keys that is set.
func (c *checker) flag(r *run, err error, keys ...string) {
	for _, err := range unjoin(err) {
		place, keys := &r.job.Place, keys
		switch missing, isMissing := errors.AsType[mapping.MissingColumn](err); {
		case isMissing && missing.Header != "":
			place = &r.job.Sync.Fields[missing.Header].Place
			err = missing.Cause
		case isMissing:
			keys = []string{"identifier"}
			err = missing.Cause
		case errors.As(err, new(model.ConnectError)):
			name := r.job.Warehouse
			if slices.Contains(keys, "writeback") {
				name = r.job.Sync.Writeback.Warehouse
			}
			place = &r.file.Warehouses[name].Place
			c.unreachable[name] = true
		case errors.Is(err, auth.ErrSignIn):
			place, keys = &r.file.Google.Place, []string{"credentials"}
			c.useGoogle = false
		}
		c.problems = append(c.problems, place.Problem(err, keys...))
	}
}

// unjoin returns the errors that errors.Join made one of.
func unjoin(err error) (errs []error) {
	if err == nil {
		return nil
	}
	several, hasSeveral := err.(interface{ Unwrap() []error })
	if !hasSeveral || err.Error() != errors.Join(several.Unwrap()...).Error() {
		return []error{err}
	}
	for _, one := range several.Unwrap() {
		errs = append(errs, unjoin(one)...)
	}
	return errs
}
