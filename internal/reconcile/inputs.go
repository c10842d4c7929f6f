package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"sheetsync/mapping"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/inputs"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/mapping/repair"
	"sheetsync/mapping/scan"
	"sheetsync/mapping/table"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// Inputs are what people had typed in a tab at one moment.
type Inputs struct {
	inputs.Typed
	Annotated *grid.Snapshot // nil unless all of the tab was read in that detail, which a change to its notes takes
}

// InputStore is what a warehouse holds of a sync's inputs.
type InputStore interface {
	// Reload brings it up to date. A rival stores inputs before it deletes their row, so a row that is found missing
	// gets the latest.
	Reload(context.Context) error
	// In returns it as a tab has shown it, given what the tab's claim says of that.
	In(tab *sink.Tab, last *claim.Shown) inputs.Store
	// Commit stores what a batch is to write, before that is sent. It returns what the batch's claim must say.
	Commit(context.Context, *sink.Tab, claim.Claim, []inputs.Write) (_ claim.Shown, hasStored bool, _ error)
}

// ReadInputs reads what people have typed. A tab that is missing has nothing. Before the query, the records are nil:
// it then reads the tab as a plan would, where that tells the inputs too, and leaves that reading with the target.
// If it verifies, it makes sure that no batch has come between the tab's claim and its cells.
func ReadInputs(ctx context.Context, t *Target, records *record.Set, verifies bool) (Inputs, error) {
	return readInputs(ctx, t, records, verifies, func() (*grid.Snapshot, error) {
		switch own := t.Claim(); {
		case own == nil || records != nil || t.Spec.StoresAdded || !own.HasInputsReady(t.Spec.Inputs):
			return nil, nil
		case t.IsSmall():
			return readSmallForm(ctx, t, len(own.Headers))
		default:
			return readLargeForm(ctx, t, len(own.Headers))
		}
	})
}

// ReadAnnotated is ReadInputs with all of the tab's notes.
func ReadAnnotated(ctx context.Context, t *Target, records *record.Set) (Inputs, error) {
	return readInputs(ctx, t, records, false, func() (*grid.Snapshot, error) { return nil, nil })
}

// readInputs reads all of the tab as it is shown, unless readLess gives enough of it.
func readInputs(
	ctx context.Context, t *Target, records *record.Set, verifies bool, readLess func() (*grid.Snapshot, error),
) (read Inputs, err error) {
	err = t.untilStill(ctx, func() error {
		read = Inputs{inputs.Typed{Tab: &grid.Snapshot{}, Records: records}, &grid.Snapshot{}}
		if t.Tab() == nil {
			return nil
		}
		content, err := readLess()
		if read.Annotated = nil; content == nil && err == nil {
			var whole Content
			whole, err = readWhole(ctx, t.tab, sink.Annotated)
			content, read.Annotated = whole.Snapshot, whole.Snapshot
		}
		if err != nil {
			return err
		}
		read.Typed, err = findInputs(t, content, records, t.Flags.Force)
		if verifies || errors.Is(err, problem.IdentifiersSorted(problem.Sample{})) {
			return cmp.Or(checkUnwritten(ctx, t), err)
		}
		return err
	})
	return read, err
}

func findInputs(t *Target, content *grid.Snapshot, records *record.Set, isForced bool) (inputs.Typed, error) {
	tab := t.tabIn(content)
	options := table.Options{Adopt: t.Flags.Adopt, Store: t.requestFor(tab).Store}
	return inputs.Find(t.Spec, tab, records, t.book.Zone, options, isForced)
}

// Identify gives an identifier to each new row that name has one for, and takes back any that goes astray.
func Identify(
	ctx context.Context, t *Target, records *record.Set, name func(Inputs) map[int]string, j Journal,
) (problems problem.List, err error) {
	err = t.untilStill(ctx, func() error {
		read, err := ReadAnnotated(ctx, t, records)
		if err != nil {
			return err
		}
		plan, before := inputs.Identify(read.Typed, read.Annotated, name(read)), read.Annotated.Clone()
		hasApplied, err := sendOutside(ctx, t.tab, Content{Snapshot: read.Annotated, detail: sink.Annotated}, plan, j)
		if err != nil && hasApplied {
			problems.Add(takeBackPuts(ctx, t, before, plan)...)
		}
		return err
	})
	return problems, err
}

func takeBackPuts(ctx context.Context, t *Target, before *grid.Snapshot, batch grid.Plan) (problems problem.List) {
	ctx, cancel := withGrace(ctx)
	defer cancel()
	now, err := readWhole(ctx, t.tab, sink.Annotated)
	if err == nil {
		var plan grid.Plan
		plan, problems = repair.Puts(before, now.Snapshot, batch)
		plan.Keys = batch.Keys
		_, err = sendOutside(ctx, t.tab, now, plan, nil)
	}
	if err != nil {
		return problem.List{problem.WriteUnchecked(batch.Rows())}
	}
	return problems
}

// commit returns the hook that stores what each batch of a table's plan writes into the inputs, or nil without a store.
func (r *reconciler) commit(t *table.Table) func(context.Context, grid.Plan, *claim.Claim) (bool, error) {
	if r.Target.Inputs == nil {
		return nil
	}
	return func(ctx context.Context, batch grid.Plan, next *claim.Claim) (hasStored bool, _ error) {
		shown, hasStored, err := r.Target.Inputs.Commit(ctx, r.Target.tab, *next, inputs.Writes(t, batch))
		next.Shown = &shown
		return hasStored, err
	}
}

// inputColumns returns the columns of the identifier and the inputs, if the top of a tab has them all.
func inputColumns(t *Target, content *grid.Snapshot) (_ scan.Shown, isFound bool) {
	top := *content
	top.Rows = top.Rows[:min(len(top.Rows), table.TopRows(t.Spec))]
	typed, err := findInputs(t, &top, nil, true)
	if err != nil || typed.Columns == nil || slices.Min(typed.Columns) < 0 {
		return scan.Shown{}, false
	}
	parts := len(t.Spec.Identifier.Columns)
	shown := scan.Shown{Columns: grid.Distinct(typed.Columns), Displayed: slices.Clone(typed.Columns[:parts])}
	if types := t.Claim().KeyTypes; len(types) == parts {
		for part, column := range typed.Columns[:parts] {
			if types[part] == mapping.Number {
				shown.Numeric = append(shown.Numeric, column)
			}
		}
	}
	for i, input := range t.Spec.Inputs {
		if input.IsText || input.Validation.Kind == grid.Dropdown {
			shown.Displayed = append(shown.Displayed, typed.Columns[parts+i])
		}
	}
	return shown, true
}

func readSmallForm(ctx context.Context, t *Target, fields int) (*grid.Snapshot, error) {
	t.tab.MindsComments = t.Spec.Mode.Deletes
	content, err := pagesOf(t.tab, sink.Styled, fields).Read(ctx)
	if err != nil {
		return nil, err
	}
	t.keepForPlan(content, beforeQuery)
	// A native Table gives its cells formats that nobody has entered.
	if columns, isFound := inputColumns(t, content.Snapshot); !isFound || content.Tables != nil ||
		!columns.IsPlain(content.Snapshot) {
		return nil, nil
	}
	return content.Snapshot, nil
}

func readLargeForm(ctx context.Context, t *Target, fields int) (*grid.Snapshot, error) {
	r := shownReader{tab: t.tab, detail: sink.Annotated, topRows: table.TopRows(t.Spec)}
	if err := r.readTop(ctx); err != nil {
		return nil, err
	}
	var isFound bool
	if r.Shown, isFound = inputColumns(t, r.top); !isFound {
		return nil, nil
	}
	values, err := pagesOf(t.tab, sink.Values, fields).Read(ctx)
	if err != nil {
		return nil, err
	}
	t.keepForPlan(values, beforeQuery)
	content := values.Clone()
	if isSettled, err := r.complete(ctx, content); err != nil || !isSettled {
		return nil, err
	}
	return content, nil
}

// checkUnwritten fails if a batch has changed a tab since it was opened, so that its claim is not that of its cells.
func checkUnwritten(ctx context.Context, t *Target) error {
	sequence := t.tab.Sequence()
	if err := t.Open(ctx); err != nil || t.Tab() != nil && !t.tab.WrittenSince(sequence) {
		return err
	}
	return sink.ErrConcurrentWrite
}
