package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"sheetsync/internal/reconcile"
	"sheetsync/mapping"
	"sheetsync/mapping/ingest"
	"sheetsync/mapping/problem"
	"sheetsync/model"
	"sheetsync/model/value"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// maxReadings bounds how often a run reads its inputs anew, because rivals have stored some meanwhile.
const maxReadings = 20

// form is a tab in which people type inputs.
type form struct {
	*reconcile.Target
	reading  reconcile.Reading
	version  int // that the ledger had before the reading
	finding  *ingest.Finding
	problems problem.List
	err      error // that keeps its inputs from being stored, and its rows from being written
}

// forms are the tabs of one sync.
type forms []*form

// openLedger gives the run a ledger, which is yet to be read, if its sync stores inputs.
func (r *run) openLedger() {
	switch sync := r.file.Syncs[r.job.Name]; {
	case sync == nil || sync.Writeback == nil:
	case !r.file.MayLoad(sync.Writeback.Warehouse):
		r.report.Details.Add(problem.NotInSandbox(r.file.Target, sync.Writeback.Warehouse))
	default:
		writeback := r.file.Writeback(sync)
		writeback.Adopt, writeback.Force = r.options.Adopt, r.options.Force
		r.ledger = ingest.NewLedger(writeback)
	}
}

// storeAlone stores the inputs of a sync that has one tab.
func (r *run) storeAlone(ctx context.Context, target *reconcile.Target) error {
	if r.ledger == nil {
		return nil
	}
	only := &form{Target: target}
	err := r.store(ctx, forms{only})
	r.report.Details.Add(only.problems...)
	return cmp.Or(only.err, err)
}

// storeParts stores the inputs of all the parts that there are, whatever the query will return. It returns
// what keeps a part from being written, by its key. The spreadsheet is nil if each part has its own.
func (r *run) storeParts(ctx context.Context, book *sink.Book) (map[string]error, error) {
	if r.ledger == nil {
		return nil, nil
	}
	known := &split{run: r, whole: r.target(), result: &mapping.Splitter{}}
	if err := known.findParts(ctx, book); err != nil {
		return nil, err
	}
	var all forms
	for _, p := range known.parts {
		all = append(all, &form{Target: p.target, err: p.err})
	}
	err := r.store(ctx, all)
	failures := map[string]error{}
	for i, p := range known.parts {
		failures[p.key()] = all[i].err
		for _, found := range all[i].problems {
			r.report.Details.Add(found.InParts([]string{p.rows.Value}))
		}
	}
	return failures, err
}

// store stores what people have typed, and notes the cells that it cannot.
//
// An edit counts only if its tab was read after all that the ledger holds was stored, or an older reading could
// replace a newer. So a tab that shows any is read again, and Google is never called while the table is locked.
func (r *run) store(ctx context.Context, all forms) error {
	stale := all.sound()
	for range maxReadings {
		for _, f := range stale {
			r.read(ctx, f)
		}
		var edits []ingest.Edit
		err := r.revise(ctx, r.options.DryRun, func() []ingest.Edit {
			stale, edits = all.compare(r.ledger)
			return edits
		})
		if errors.Is(err, model.ErrChanged) {
			r.ledger.Version = -1 // it has edits that the warehouse has not
			continue
		}
		if err != nil {
			return err
		}
		if stale != nil {
			continue
		}
		if r.report.Stored += len(edits); r.options.DryRun {
			r.report.Edits = append(r.report.Edits, edits...)
		}
		for _, f := range all.sound() {
			f.problems, f.err = f.finding.Problems, f.finding.Refusal
		}
		for _, f := range all.sound() {
			r.annotate(ctx, f, all)
		}
		return nil
	}
	return problem.WritebackCrowded(r.ledger.Table)
}

// read reads the inputs of a tab, also if an undo has paused its sync.
func (r *run) read(ctx context.Context, f *form) {
	unpaused := f.Spec
	unpaused.Force = true
	if f.err = unpaused.CheckClaim(nil); f.err == nil {
		f.version = r.ledger.Version
		f.reading, f.err = f.ReadInputs(ctx)
	}
}

func (all forms) sound() forms {
	return slices.DeleteFunc(slices.Clone(all), func(f *form) bool { return f.err != nil })
}

// compare returns the tabs that must be read again or, if there is none, the edits to store.
func (all forms) compare(ledger *ingest.Ledger) (stale forms, edits []ingest.Edit) {
	var tabs []mapping.Typed
	sound := all.sound()
	for _, f := range sound {
		tabs = append(tabs, f.reading.Typed)
	}
	for i, finding := range ledger.Compare(tabs) {
		f := sound[i]
		if f.finding = finding; finding.Edits != nil && f.version != ledger.Version {
			stale = append(stale, f)
		} else if finding.Refusal == nil {
			edits = append(edits, finding.Edits...)
		}
	}
	if stale != nil {
		return stale, nil
	}
	return nil, edits
}

// revise reads the ledger, and stores any edits while its table is locked.
func (r *run) revise(ctx context.Context, dryRun bool, edits func() []ingest.Edit) error {
	sync := r.file.Syncs[r.job.Name]
	w, err := r.warehouse(sync.Writeback.Warehouse)
	if err != nil {
		return err
	}
	limit := time.Duration(sync.QueryTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, problem.QueryTimeout(limit))
	defer cancel()
	reviser := func(stored model.Stored) (model.Load, model.Load, error) {
		if err := r.ledger.Read(stored.Table, stored.Log, stored.Scan); err != nil {
			return model.Load{}, model.Load{}, err
		}
		table, log := r.ledger.Store(edits(), time.Now())
		return r.loadOf(model.Upsert, table), r.loadOf(model.Append, log), nil
	}
	if err := w.Revise(ctx, r.ledger.Table, r.ledger.Log, dryRun, reviser); err != nil {
		return fmt.Errorf("writeback to %s: %w", r.ledger.Table, cmp.Or(context.Cause(ctx), err))
	}
	return nil
}

func (r *run) loadOf(mode model.LoadMode, rows ingest.Rows) model.Load {
	return model.Load{
		Mode: mode, Columns: rows.Columns, Identifier: grid.Span(0, len(r.ledger.Identifier)), Adopt: r.options.Adopt,
		Rows: len(rows.Values), Row: func(i int, into []value.Value) { copy(into, rows.Values[i]) },
	}
}

// recall brings the ledger up to date.
func (r *run) recall(ctx context.Context) error {
	return r.revise(ctx, true, func() []ingest.Edit { return nil })
}

// annotate tells the people in the sheet which cells are not stored. If it cannot, the others still are.
func (r *run) annotate(ctx context.Context, f *form, all forms) {
	if r.options.DryRun {
		return
	}
	write := func() error {
		problems, err := reconcile.Annotate(ctx, f.Tab(), f.reading.Content, f.finding.Notes(r.job.Name))
		f.problems.Add(problems...)
		return err
	}
	lookAgain := func(ctx context.Context) (err error) {
		if err = f.Open(ctx); err == nil {
			f.reading, err = f.ReadInputs(ctx)
		}
		all.compare(r.ledger) // only for the notes
		return err
	}
	if err := reconcile.UntilStill(ctx, r.session, write, lookAgain); err != nil && !errors.Is(err, sink.ErrStopped) {
		f.problems.Add(problem.NoFeedback(err.Error()))
	}
}

// awaitsLedger reports whether a query has failed for want of the tables that a dry run does not make.
func (r *run) awaitsLedger(err error) bool {
	return errors.Is(err, model.ErrQuery) && r.options.DryRun && r.ledger != nil && !r.ledger.Exists &&
		r.namesLedger(err.Error())
}

func (r *run) namesLedger(text string) bool {
	name := strings.Trim(r.ledger.Table[strings.LastIndex(r.ledger.Table, ".")+1:], "\"`")
	return strings.Contains(strings.ToLower(text), strings.ToLower(name))
}

var ofText = regexp.MustCompile(`(?i)\b(text|string|character varying)\b`)

// explainJoin adds the likely cause to the error of a query that joins the ledger, and trips over a text.
func (r *run) explainJoin(err error) error {
	if !errors.Is(err, model.ErrQuery) || r.ledger == nil || r.ledger.TextIdentifier() == "" ||
		!r.namesLedger(r.job.Sync.Query) || !ofText.MatchString(err.Error()) {
		return err
	}
	return fmt.Errorf("%w\n%s holds %s as text: cast the other side of the join to text, or give that field a type",
		err, r.ledger.Table, r.ledger.TextIdentifier())
}
