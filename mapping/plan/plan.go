// Package plan holds the steps of a sync's plan, in order. Each step is a function of another package, which takes
// the diff so far and adds to it.
//
//	query       tab                              plan
//	id  seats   1  id     seats        Status
//	9   25      2  9      20                     diff:     update B2
//	7   10      3  Total  =SUM(B2:B2)            diff:     insert 7 and 10 in row 3
//	                                             inputs:   with its stored Status
//	                                             formula:  stretch the total
//	                                             claim:    remember the columns, and the base
//
// The guards judge the plan afterwards, since a dry run shows a plan that they stop.
package plan

import (
	"slices"

	"sheetsync/mapping"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/diff"
	"sheetsync/mapping/formula"
	"sheetsync/mapping/inputs"
	"sheetsync/mapping/record"
	"sheetsync/mapping/section"
	"sheetsync/mapping/style"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Request is what one run asks of one tab, apart from its records.
type Request struct {
	Spec   mapping.Spec
	Flags  mapping.Flags
	Origin claim.Origin
	Store  inputs.Store // nil without a writeback
}

// Round is what a run knows of a tab, apart from its content. A run plans again whenever the tab surprises it.
type Round struct {
	IsNewTab  bool // the run makes the tab, so nothing refers to it yet
	IsOldCopy bool // an earlier run has copied it from its template, so people may have been at it
	SmallRows int  // past so many rows, later runs may read only the tab's values; 0 for no such limit

	Remote   []grid.Remote         // the formulas outside the tab, if they have been read
	Opened   []grid.Gap            // the columns that the last round has inserted for new fields
	WasAdded func(record int) bool // in an earlier round; may be nil
	Append   *claim.Append         // as the last plan had it, if the run has written
	TakenOut []int                 // the records that a repair has taken out and the claim still counts
}

// Bind finds a sync's table in a tab, and fails if the sync may not write it.
func Bind(r Request, records *record.Set, tab table.Tab, round Round) (*table.Table, error) {
	header, err := table.Locate(r.Spec, records, tab)
	if err != nil {
		return nil, err
	}
	options := table.Options{
		Adopt: r.Flags.Adopt, Store: r.Store, Remote: round.Remote, Opened: round.Opened, WasAdded: round.WasAdded,
		HasSamples: tab.IsCopy() && r.Origin.Part != "" && r.Spec.Mode.Adds,
	}
	return table.Bind(header, records, options)
}

// Sync returns the plan that brings a tab in step with some records.
func Sync(r Request, records *record.Set, tab table.Tab, round Round) (*diff.Diff, error) {
	t, err := Bind(r, records, tab, round)
	if err != nil {
		return nil, err
	}
	sections := section.Find(t)
	d, err := planRows(r, t, sections, round)
	if err != nil {
		return nil, err
	}
	formulas := formula.Follow(d, round.IsNewTab)
	diff.JoinNativeTable(d)
	diff.NameLeftColumns(d)
	diff.NameEdits(d)
	diff.NameUnidentified(d)
	if round.IsOldCopy && tab.IsCopy() {
		diff.NameSamples(d)
	}
	if r.Store != nil {
		inputs.Restore(d, r.Store, r.Origin.Part)
		inputs.Follow(d, r.Store)
		inputs.FormatNewColumns(d)
	}
	style.Warn(d)
	switch {
	case records.SortBy == nil:
	case sections.HaveValues():
		d.Sort = style.SortSections
	default:
		d.Sort = style.Sort
	}

	next := table.Remember(t, r.Origin, d.Dropped)
	next.Sections, next.Append = sections.Remember(), d.Append
	next.Notes = style.Describe(d)
	next.Widths = style.SetWidths(d)
	next.Inputs, next.Names = inputs.SetValidations(d), inputs.Names(t)
	if r.Store != nil {
		next.KeyTypes = t.KeyTypes
	}
	formula.FollowDrags(d, &formulas)
	formula.Remember(d, formulas, &next)
	isLarge := round.SmallRows > 0 && d.Size().Rows > round.SmallRows
	d.Reformats = isLarge && d.Plan.Linked == nil && slices.ContainsFunc(d.Plan.Changes, setsOnlyAFormat)
	next.Reformats = d.Reformats

	d.Claims = table.Track(t, next).Begin(d.Plan, d.Live, tab.Claim)
	d.Claims.Others, d.Claims.Adopts = table.OtherClaims(t), r.Flags.Adopt
	d.Claims.ClearsSamples = d.IsOfSamples
	if isLarge && !r.Spec.Mode.Updates {
		d.Claims.KeepsValues = false // later runs may not read them
	}
	diff.NameTheirs(d, r.Flags.Force || r.Spec.StoresAdded)
	d.Plan.Metadata = d.Claims.Changes(tab.Properties)
	return d, nil
}

// planRows is the first step. A new part starts with no records, so in a copy of a template that takes two rounds.
func planRows(r Request, t *table.Table, sections section.Sections, round Round) (*diff.Diff, error) {
	if t.HasSamples {
		if d := diff.Samples(t); d != nil {
			return d, nil
		}
	}
	d, err := diff.Rows(t, diff.Options{
		WasAdded: round.WasAdded, PlaceOf: sections.PlaceOf,
		Run: r.Origin.Run, Append: round.Append, TakenOut: round.TakenOut,
	})
	if err == nil {
		sections.Move(d)
	}
	return d, err
}

// Repaired returns a sync's table once a batch that went astray has been repaired, or nil if its base cannot be mended.
func Repaired(r Request, records *record.Set, repaired table.Tab, written table.Written) *table.Table {
	// No added row may get into the base: its formulas are as yet out of date, and a subtotal may look like a record.
	r.Spec.DeletesAdded = false
	header, err := table.Locate(r.Spec, records, repaired)
	if err != nil || repaired.Claim == nil || written.Batch.Starts(grid.Head) {
		return nil
	}
	t, err := table.Bind(header, records, table.Options{Adopt: true, AddsNoInputs: true, Written: &written})
	if err != nil || !t.IsComplete() {
		return nil // the next plan will say what is wrong
	}
	return t
}

// Misplaced is a batch that went astray, and is being repaired.
type Misplaced struct {
	table.Written
	Planned *table.Table // as the plan that it belongs to had that
	Rewinds bool         // an append goes back to where it stood before the batch
}

// MendBase returns the update that gives a repaired table its base again. The batch has stored the base as it should
// have left the rows.
func MendBase(t *table.Table, write Misplaced) claim.Update {
	next := *t.Tab.Claim
	inserts := write.Batch.Only(grid.Insert)
	if next.Append != nil && inserts != nil && write.Rewinds {
		next.Append = new(*next.Append)
		next.Append.Added = max(0, inserts[0].Record)
	}
	update := table.Track(t, next)
	update.KeepsValues = t.Tab.Claim.Values != nil
	formula.Watch(write.Planned, &update.Next)
	return update
}

// setsOnlyAFormat reports whether a change has a cell whose value would not show that the change is yet to be made.
func setsOnlyAFormat(change grid.Change) bool {
	return change.Op != grid.Insert &&
		slices.ContainsFunc(change.Formats, func(column int) bool { return !slices.Contains(change.Values, column) })
}

// Dress is the last step of a plan that is to be sent. It needs the extras of the rows that style.Samples names.
func Dress(d *diff.Diff, extras map[grid.Address]grid.Extra) {
	inputs.ValidateNewRows(d, extras)
	style.Share(d, extras)
	style.ShareAcross(d, extras)
}
