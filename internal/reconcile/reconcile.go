// Package reconcile brings one tab in step with a sync's records. It knows no YAML and no SQL.
//
// A Reconciler works in rounds: it reads its Target, repairs what an earlier round wrote in the wrong
// place, diffs, and has a sender write and check the plan. Any surprise starts another round with the
// same records, so that one loop is retry, verification and repair. It ends with a Result.
package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"sheetsync/mapping"
	"sheetsync/mapping/problem"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// Grace is how long a write in flight, its check and its repair may go on after the program is told to stop.
const Grace = 20 * time.Second

// Options say how to reconcile.
type Options struct {
	DryRun    bool
	IsSurvey  bool           // a dry run whose plan nobody reads
	BatchRows int            // the most rows in one write; 0 for as many as fit
	Stamp     *Stamp         // a cell that the plan must keep clear of
	Journal   Journal        // may be nil
	Progress  func(Progress) // called after each batch
	// Recall, which may be nil, brings the stored inputs up to date before each plan.
	// A rival stores inputs before it deletes their row, so a row that is found missing gets the latest.
	Recall func(context.Context) error
}

// Progress is how far the writing has come.
type Progress struct {
	Batches     int
	Sent, Total int // changes to rows
}

// Result is what a Reconciler did, also if it failed.
type Result struct {
	Counts
	Sorted   int // rows that were moved into order
	Problems problem.List

	// Of a dry run.
	Plan    *mapping.Description
	HasWork bool
	Figures mapping.Figures // for the guards of the whole result
}

// Reconciler brings one tab in step, once.
type Reconciler struct {
	records *mapping.Records
	target  *Target
	options Options

	diff       *mapping.Diff // the latest
	opened     []grid.Gap    // by the last round
	journalist mapping.Journalist
	size       batchSize
	unchecked  []*uncheckedWrite // the latest last
	tally      tally
	progress   Progress
	result     Result
}

// New returns a reconciler for a target that is open.
func New(records *mapping.Records, target *Target, options Options) *Reconciler {
	return &Reconciler{records: records, target: target, options: options, size: newBatchSize(options.BatchRows)}
}

// Run reads, diffs and writes until the tab is in step.
func (r *Reconciler) Run(ctx context.Context) (Result, error) {
	err := r.converge(ctx)
	for _, write := range r.unchecked {
		r.result.Problems.Add(write.problems()...)
	}
	r.result.Counts = r.tally.counts(r.records)
	if full, isFull := errors.AsType[sink.Full](err); isFull && r.diff != nil {
		room := r.target.Room()
		room.Limit = full.Limit
		err = r.diff.Overflow(room)
	}
	return r.result, err
}

func (r *Reconciler) converge(ctx context.Context) error {
	grace, cancel := withGrace(ctx)
	defer cancel()
	// A repair is urgent: it outlives the order to stop, for a while.
	current := func() context.Context {
		if len(r.unchecked) > 0 {
			return grace
		}
		return ctx
	}
	rounds := newRounds(r.target.Session)
	for {
		s, err := r.readAndRepair(current(), grace)
		if err == nil {
			err = r.diffAndWrite(ctx, grace, s)
		}
		if !errors.Is(err, sink.ErrMoved) {
			return err
		}
		rounds.count(err, r.tally.left)
		if err := rounds.pause(current(), err, len(r.unchecked) > 0); err != nil {
			return err
		}
		if err := r.reopen(current()); err != nil {
			return err
		}
	}
}

// withGrace returns a context that ends some Grace after ctx does.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	grace, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(Grace, func() { cancel(sink.ErrStopped) }) })
	return grace, func() {
		stop()
		cancel(nil)
	}
}

func (r *Reconciler) reopen(ctx context.Context) error {
	earlier := r.target.tab
	if err := r.target.Open(ctx); err != nil {
		return err
	}
	if now := r.target.tab; now == nil || now.ID != earlier.ID {
		r.unchecked = nil // they went with their tab
	}
	return nil
}

// readAndRepair returns a sender for the tab, once that holds no misplaced write.
func (r *Reconciler) readAndRepair(ctx, grace context.Context) (*sender, error) {
	r.target.planTab(r.records)
	read := r.target.readEnough
	if len(r.unchecked) > 0 {
		read = r.target.readAll
	}
	content, err := read(ctx, r.records)
	if err != nil {
		return nil, err
	}
	s := newSender(r.target, content, &r.size)
	batches := r.progress.Batches
	if err := r.repair(ctx, grace, s); err != nil {
		return nil, err
	}
	// Sheets has rewritten the formulas and Tables if the repair moved rows, and the diff goes by them.
	followsRows := len(s.content.Tables) > 0 || slices.ContainsFunc(s.content.Rows, grid.Row.HasFormula)
	if r.progress.Batches > batches && followsRows {
		return nil, sink.ErrMoved
	}
	return s, nil
}

// verdict is a plan, if one could be made, and what stops it.
type verdict struct {
	diff      *mapping.Diff
	objection error
}

// judge compares the records with the tab.
func (r *Reconciler) judge(content Content) verdict {
	tab := r.target.holding(content.Snapshot)
	tab.Opened, tab.IsNew = r.opened, r.target.tab.Missing
	tab.MayBeSkimmed = !r.target.isSmall(r.records)
	diff, err := mapping.Compare(r.records, tab, r.tally.isAdded)
	if err != nil {
		return verdict{objection: err}
	}
	bounds := r.target.bounds(r.options.Stamp)
	bounds.HasBegun = r.progress.Batches > 0
	return verdict{diff, cmp.Or(diff.Guard(bounds), guardClaimRoom(r.target.tab, diff))}
}

func (r *Reconciler) diffAndWrite(ctx, grace context.Context, s *sender) error {
	if recall := r.options.Recall; recall != nil {
		if err := recall(ctx); err != nil {
			return err
		}
	}
	v, err := r.readAndJudge(ctx, s)
	if err != nil {
		return err
	}
	diff, objection := v.diff, v.objection
	if diff == nil || objection != nil && !r.options.DryRun {
		return objection
	}
	r.diff = diff
	if claims := compacted(s.tab); claims != nil && !diff.Plan.IsEmpty() && !r.options.DryRun {
		plan := grid.Plan{Settings: grid.Settings{Claims: claims}}
		return cmp.Or(sendAlone(grace, s.tab, plan, func() error { return nil }), sink.ErrMoved)
	}
	if gaps, opened := diff.Gaps(); gaps != nil && !r.options.DryRun {
		r.opened = opened
		return openGaps(ctx, grace, s, diff.Plan.Header, gaps)
	}
	r.result.Problems.Add(diff.Problems...)
	r.tally.plan(diff, r.records.Size().Rows)
	if r.options.DryRun {
		return cmp.Or(objection, r.foresee(ctx, diff, s.content.Snapshot))
	}
	if err := r.write(ctx, grace, s, diff); err != nil || !r.records.Sorts() {
		return err
	}
	return r.sort(ctx, grace, s, diff)
}

// guardClaimRoom stops a plan whose claim would come to fill the tab's metadata.
func guardClaimRoom(tab *sink.Tab, diff *mapping.Diff) error {
	if size := tab.ClaimSize(diff.Plan.Claims); size > tab.ClaimRoom() && size > tab.ClaimSize(nil) {
		return problem.NoRoomForClaim(diff.Size().Columns, size, tab.ClaimRoom())
	}
	return nil
}

// compacted returns the claims to store again, if they are past their budget in the form of an earlier release.
// Until then, a tab that has filled takes no batch at all.
func compacted(tab *sink.Tab) []grid.Claim {
	if size := tab.ClaimSize(nil); size > tab.ClaimRoom() && tab.ClaimSize(tab.Claims()) < size {
		return tab.Claims()
	}
	return nil
}

// openGaps inserts blank columns, which do no harm wherever they land. The next round fills them.
func openGaps(ctx, grace context.Context, s *sender, header int, gaps []grid.Gap) error {
	check := func() error { return checks{rowCheck(header)}.verify(ctx, s.tab, s.content.Snapshot) }
	return cmp.Or(sendAlone(grace, s.tab, grid.Plan{Gaps: gaps}, check), sink.ErrMoved)
}

// foresee gives a dry run its result.
func (r *Reconciler) foresee(ctx context.Context, diff *mapping.Diff, content *grid.Snapshot) error {
	r.tally.count(diff.Plan)
	r.result.HasWork = !diff.Plan.IsEmpty()
	if r.options.IsSurvey || r.target.Spec.Part != "" {
		r.result.Figures = diff.Figures()
	}
	if !r.options.IsSurvey {
		r.result.Plan = new(diff.Describe())
		r.result.Plan.NewTab = r.target.tab.Missing
	}
	if !r.records.Sorts() {
		return nil
	}
	content = content.Clone()
	content.Apply(diff.Plan)
	order, err := r.planOrder(ctx, diff, content)
	if order != nil {
		r.result.Sorted, r.result.HasWork = order.Moves(), true
	}
	return err
}

func (r *Reconciler) write(ctx, grace context.Context, s *sender, diff *mapping.Diff) error {
	if err := r.target.readStyles(ctx, s.content, diff); err != nil {
		return err
	}
	if err := s.checkLift(ctx, &diff.Plan); err != nil {
		return err
	}
	// The round after this one takes from the claim that formats are missing.
	isFinal := diff.IsFinal && (!diff.Reformats || r.progress.Batches > 0)
	r.target.tab.Reserve(diff.Size())
	r.progress.Total = r.progress.Sent + len(diff.Plan.Changes)
	r.journalist.Follow(diff, r.progress.Sent > 0)
	count := func(batch grid.Plan) {
		r.tally.count(batch)
		r.progress.Sent += len(batch.Changes) - batch.Count(grid.Stretch)
	}
	err := r.send(ctx, grace, s, diff.Plan, diff.Place, witness{r.options.Journal, &r.journalist, count})
	r.result.Problems.Add(s.problems...)
	if err == nil && (!isFinal || s.mustReread) {
		return sink.ErrMoved
	}
	return err
}

// send sends a plan, and keeps what a repair will need if a batch fails its check.
func (r *Reconciler) send(
	ctx, grace context.Context, s *sender, plan grid.Plan, place mapping.Place, w witness,
) error {
	applied := w.applied
	w.applied = func(batch grid.Plan) {
		applied(batch)
		r.result.Problems.Shift(batch.Shift())
		r.tally.countCells(batch)
		r.progress.Batches++
		r.options.Progress(r.progress)
	}
	failed, err := s.send(ctx, grace, plan, w)
	if failed != nil {
		write := &uncheckedWrite{
			before:   s.content.Snapshot,
			diff:     r.diff,
			place:    place,
			batch:    *failed,
			sequence: s.tab.Sequence(),
		}
		r.unchecked = append(r.unchecked, write)
	}
	return err
}
