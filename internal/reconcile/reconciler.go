package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/diff"
	"sheetsync/mapping/formula"
	"sheetsync/mapping/guard"
	"sheetsync/mapping/journal"
	"sheetsync/mapping/plan"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/style"
	"sheetsync/mapping/table"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// reconciler takes one task through its rounds.
type reconciler struct {
	Task
	isDryRun    bool
	isOneOfMany bool

	diff      *diff.Diff    // the latest
	opened    []grid.Gap    // by the last round
	remote    []grid.Remote // as this round has read them
	appended  *claim.Append // that the run has written to
	takenOut  []int         // of its records, by repairs that could not rewind it
	entries   journal.Writer
	size      batchSize
	unchecked []*uncheckedWrite // the latest last
	tally     tally
	progress  Progress
	result    Result
}

// converge plays rounds until the tab is in step. No new batch goes out once ctx has ended.
func (r *reconciler) converge(ctx, grace context.Context) error {
	// A repair is urgent: it outlives the order to stop, for a while.
	current := func() context.Context {
		if len(r.unchecked) > 0 {
			return grace
		}
		return ctx
	}
	if wasInStep, err := r.wasInStep(ctx); wasInStep {
		return err
	}
	rounds := newRounds(r.Target.book.Session())
	for {
		isDone := false
		s, mustReread, err := r.readAndRepair(current(), grace)
		if err == nil && !mustReread {
			isDone, err = r.planAndWrite(ctx, grace, s)
		}
		if err == nil && isDone {
			return r.findDoubles(ctx)
		}
		if err != nil && !errors.Is(err, sink.ErrMoved) {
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

func (r *reconciler) finish(err error) Result {
	for _, write := range r.unchecked {
		r.result.Problems.Add(write.problems()...)
	}
	if full, isFull := errors.AsType[sink.Full](err); isFull && r.diff != nil {
		room := r.Target.Room()
		room.Limit = full.Limit
		err = guard.Overflow(r.diff, room)
	}
	r.result.Counts, r.result.Err = r.tally.counts(r.Records), err
	return r.result
}

func (r *reconciler) reopen(ctx context.Context) error {
	earlier := r.Target.tab
	err := r.Target.Open(ctx)
	if now := r.Target.tab; err == nil && (now == nil || now.ID != earlier.ID) {
		r.unchecked = nil // they went with their tab
	}
	return err
}

func (r *reconciler) reader() reader {
	return reader{tab: r.Target.tab, target: r.Target, records: r.Records}
}

// readAndRepair returns a sender for the tab, once that holds no misplaced write.
func (r *reconciler) readAndRepair(ctx, grace context.Context) (s *sender, mustReread bool, err error) {
	r.Target.planTab(len(r.Records.Fields))
	r.Target.tab.MindsComments = r.Target.Spec.Mode.Deletes || r.Undo != nil
	var content Content
	switch reader := r.reader(); {
	case len(r.unchecked) > 0 || r.Undo != nil:
		content, err = reader.readAll(ctx)
	case r.isDryRun && r.isOneOfMany:
		content, err = reader.readAmongMany(ctx)
	default:
		content, err = reader.readEnough(ctx)
	}
	if err != nil {
		return nil, false, err
	}
	s = newSender(r.Target.tab, content, &r.size)
	batches := r.progress.Batches
	if err := r.repair(ctx, grace, s); err != nil {
		return nil, false, err
	}
	// Sheets has rewritten the formulas and Tables if the repair moved rows, and the plan goes by them.
	followsRows := len(s.content.Tables) > 0 || slices.ContainsFunc(s.content.Rows, grid.Row.HasFormula)
	return s, r.progress.Batches > batches && followsRows, nil
}

// planAndWrite reports false if the tab is to be read again, since it takes another step to bring it in step.
func (r *reconciler) planAndWrite(ctx, grace context.Context, s *sender) (isDone bool, err error) {
	if r.Target.Inputs != nil && !r.isDryRun {
		if err := r.Target.Inputs.Reload(ctx); err != nil {
			return false, err
		}
	}
	r.remote = nil
	p, err := r.planOnEnough(ctx, s)
	if err == nil && p.diff != nil && (p.guardErr == nil || r.isDryRun) {
		p, err = r.planWithRemote(ctx, s, p)
	}
	if err != nil || p.diff == nil || p.guardErr != nil && !r.isDryRun {
		return false, cmp.Or(err, p.guardErr)
	}
	d := p.diff
	r.diff, r.Records = d, d.Table.Records
	if d.Cuts != nil && !r.isDryRun {
		return false, r.cut(ctx, grace, s, d)
	}
	if first := stepBefore(d); !first.IsEmpty() && !r.isDryRun {
		s.isVerified = false
		noteOpened := func(grid.Plan) { r.opened = table.Opened(first.Gaps, r.opened) }
		_, err := s.send(ctx, grace, first, batchHooks{applied: noteOpened})
		return false, err
	}
	r.result.Problems.Add(d.Problems...)
	r.result.Former = grid.Distinct(r.result.Former, table.FormerNames(d.Table))
	r.tally.plan(d)
	if r.isDryRun {
		err := r.describe(ctx, d)
		return true, cmp.Or(p.guardErr, err)
	}
	if isDone, err = r.write(ctx, grace, s, d); err != nil || !isDone || d.Sort == nil {
		return isDone, err
	}
	if formula.Matters(d) && slices.ContainsFunc(s.content.Rows, grid.Row.HasFormula) {
		return false, nil // Sheets has rewritten those, and the sort goes by them
	}
	return true, r.sort(ctx, grace, s, d)
}

// cut deletes some columns. No repair can take that back, so they are checked last thing before it.
func (r *reconciler) cut(ctx, grace context.Context, s *sender, d *diff.Diff) error {
	r.entries.Follow(d, journal.Round{HasWritten: r.progress.Sent > 0})
	s.isVerified = false
	plan := grid.Plan{Gaps: d.Cuts, Header: d.Plan.Header}
	failed, err := s.send(ctx, grace, plan, batchHooks{journal: r.Journal, entries: &r.entries})
	if failed != nil {
		r.result.Problems.Add(problem.CutAstray(plan.CutColumns()[0]))
	}
	return err
}

// stepBefore returns what must be sent before a plan can be made for good, which is mostly nothing.
// A tab whose metadata is full takes no other batch. Blank columns do no harm wherever they land.
func stepBefore(d *diff.Diff) grid.Plan {
	if compact := claim.Compact(d.Table.Tab.Properties); compact != nil && !d.Plan.IsEmpty() {
		return grid.Plan{Settings: grid.Settings{Metadata: compact}}
	}
	remembered := grid.Settings{Metadata: table.RememberGaps(d.Table)}
	return grid.Plan{Gaps: d.Table.Gaps, Header: d.Plan.Header, Settings: remembered}
}

// planned is a plan, if one could be made, and what stops it.
type planned struct {
	diff     *diff.Diff
	guardErr error
}

// plan compares the records with the tab, and lets the guards judge.
func (r *reconciler) plan(content Content) (p planned) {
	target, tab := r.Target, r.Target.tabIn(content.Snapshot)
	if request := target.requestFor(tab); r.Undo != nil {
		p.diff, p.guardErr = r.Undo.Plan(tab, request.Store, table.Options{Opened: r.opened, Remote: r.remote})
	} else {
		p.diff, p.guardErr = plan.Sync(request, r.Records, tab, plan.Round{
			IsNewTab: target.tab.Missing, IsOldCopy: target.IsOld,
			SmallRows: max(1, target.smallRows(len(r.Records.Fields))),
			Opened:    r.opened, Remote: r.remote, WasAdded: r.tally.wasAdded,
			Append: r.appended, TakenOut: r.takenOut,
		})
	}
	if p.guardErr != nil {
		return p
	}
	judged := guard.Context{
		Flags: target.Flags, Origin: target.Origin, PriorClaim: target.PriorClaim,
		Account: target.book.Session().Account(), Room: target.Room(), IsNew: target.tab.Missing,
		HasBegun: r.progress.Batches > 0,
	}
	if r.Stamp != nil && r.Stamp.tabIn(target) == target.tab {
		judged.Stamp = &r.Stamp.At
	}
	p.guardErr = guard.Check(p.diff, judged)
	return p
}

// planOnEnough reads more of a tab that was read as plain values, for as long as a write or a stop
// would rest on values alone.
func (r *reconciler) planOnEnough(ctx context.Context, s *sender) (planned, error) {
	p, values := r.plan(s.content), s.content.values
	if values == nil {
		return p, nil
	}
	isSupported := func(p planned) bool {
		return p.guardErr == nil && values.Supports(p.diff) && !sortsFormulas(p.diff)
	}
	if isSupported(p) && len(p.diff.Deleted) > 0 && !r.isDryRun && !s.content.hasFormats {
		// This is what it would take to put any row back, should a delete hit it.
		if err := r.reader().readFormats(ctx, s.content); err != nil {
			return planned{}, err
		}
		s.isVerified, s.content.hasFormats = false, true
		p = r.plan(s.content)
	}
	if isSupported(p) {
		return p, nil
	}
	s.content = Content{} // so that the tab is not held twice
	content, err := r.reader().readAll(ctx)
	if err != nil {
		return planned{}, err
	}
	*s = *newSender(s.tab, content, &r.size)
	return r.plan(content), nil
}

// sortsFormulas reports whether a plan leaves formulas to be sorted. Plain values do not show what those spill.
func sortsFormulas(d *diff.Diff) bool {
	t := d.Table
	if d.Sort == nil || !slices.ContainsFunc(t.Tab.Rows, grid.Row.HasFormula) {
		return false
	}
	order, _ := style.Order(d, t)
	return order != nil
}

// planWithRemote plans again with the formulas outside the tab, if they can matter and there are any.
func (r *reconciler) planWithRemote(ctx context.Context, s *sender, p planned) (planned, error) {
	own := p.diff.Table.Tab.Claim
	if s.tab.Missing || !formula.Matters(p.diff) && (own == nil || own.Stuck == nil) {
		return p, nil
	}
	found, err := sink.FindDependants(ctx, s.tab, s.content.mayHaveSources())
	if err != nil {
		return planned{}, err
	}
	if r.remote = found.Remote; r.remote != nil {
		if p, err = r.planOnEnough(ctx, s); err != nil || p.diff == nil {
			return p, err
		}
	}
	if found.HasRead && destroysUnseen(p.diff.Plan, found.Own) {
		s.isVerified = false
	}
	return p, nil
}

// destroysUnseen reports whether a plan's first batch may delete or write over anything but some formulas.
// That must have been seen in the very last request.
func destroysUnseen(plan grid.Plan, seen map[grid.Address]string) bool {
	formulas := slices.Clone(plan.Dependants.Cells)
	for _, column := range plan.Dependants.Columns {
		formulas = append(append(formulas, column.First), column.Copies...)
	}
	isUnseen := func(formula grid.Formula) bool { return formula.Text != "" && formula.Text != seen[formula.At] }
	return plan.Starts(grid.Delete) || plan.Lift.IsVacant && !plan.Lift.Swaps || slices.ContainsFunc(formulas, isUnseen)
}

// describe gives a dry run its result.
func (r *reconciler) describe(ctx context.Context, d *diff.Diff) error {
	r.tally.count(d.Plan)
	r.result.IsPlanned, r.result.Sorted = true, len(d.Drags)
	r.result.HasWork, r.result.Stats = !d.Plan.IsEmpty(), guard.StatsOfPart(d)
	if r.Describes {
		r.result.Description = journal.DescribePlan(d)
		r.result.Description.NewTab = r.Target.tab.Missing
	}
	if d.Sort == nil {
		return nil
	}
	order, err := r.planOrder(ctx, d.Table.In(d.Table.Tab.After(d.Plan), d.Table.Place))
	if order != nil {
		r.result.Sorted, r.result.HasWork = r.result.Sorted+order.Moves(), true
	}
	return err
}

// write sends a plan, and reports whether that has brought the tab in step.
func (r *reconciler) write(ctx, grace context.Context, s *sender, d *diff.Diff) (isDone bool, err error) {
	extras, err := r.readStyles(ctx, s, d)
	if err != nil {
		return false, err
	}
	if d.Deleted != nil && r.Target.book.HidesComments() {
		r.result.Problems.Add(problem.CommentsUnread())
	}
	plan.Dress(d, extras)
	// The round after this one takes from the claim that formats are missing.
	isFinal := d.IsFinal && (!d.Reformats || r.progress.Batches > 0)
	s.tab.Reserve(d.Size())
	r.progress.Total = r.progress.Sent + len(d.Plan.Changes)
	r.entries.Follow(d, journal.Round{HasWritten: r.progress.Sent > 0, Opened: r.opened, Extras: extras})
	count := func(batch grid.Plan) {
		if r.tally.count(batch); batch.Order != nil {
			r.result.Sorted += len(batch.Order.Drags)
		}
		r.appended = d.Append
		r.progress.Sent += len(batch.Changes) - batch.Count(grid.Stretch)
	}
	err = r.send(ctx, grace, s, d.Plan, d.Table.Place, batchHooks{
		journal: r.Journal, entries: &r.entries, applied: count, claims: &d.Claims, commit: r.commit(d.Table),
	})
	r.result.Problems.Add(s.problems...)
	return isFinal && !s.mustReread, err
}

// readStyles returns the styles that a plan's new rows go by and, for the journal, those of the rows that it deletes.
func (r *reconciler) readStyles(ctx context.Context, s *sender, d *diff.Diff) (map[grid.Address]grid.Extra, error) {
	areas := style.Samples(d)
	if r.Journal != nil && d.Deleted != nil && (areas != nil || !s.content.hasStylesOfLeavers) {
		for _, rows := range grid.Runs(d.Deleted, narrowestGap) {
			areas = append(areas, grid.WholeRows(rows[0], grid.Reach(rows)))
		}
		s.isVerified = s.isVerified && s.content.detail == sink.Styled
	}
	return r.reader().readStyles(ctx, s.content, areas)
}

// send sends a plan that changes rows, and keeps what a repair will need if a batch fails its check.
func (r *reconciler) send(
	ctx, grace context.Context, s *sender, plan grid.Plan, place table.Place, hooks batchHooks,
) error {
	applied := hooks.applied
	hooks.applied = func(batch grid.Plan) {
		applied(batch)
		r.result.Problems.Shift(batch.Shift())
		r.tally.countCells(batch)
		if r.progress.Batches++; r.Progress != nil {
			r.Progress(r.progress)
		}
	}
	failed, err := s.send(ctx, grace, plan, hooks)
	if failed != nil && mayHaveHit(*failed, s.content.Snapshot) {
		r.unchecked = append(r.unchecked, &uncheckedWrite{
			before: s.content.Snapshot, table: r.diff.Table, place: place, batch: *failed, sequence: s.tab.Sequence(),
		})
	}
	return err
}
