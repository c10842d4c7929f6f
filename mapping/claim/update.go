package claim

import (
	"slices"

	"sheetsync/mapping/base"
	"sheetsync/sink/grid"
)

// Update keeps a tab's claims true while a plan applies. The base changes in the same batch as the cells, so each
// batch stores the claim anew.
type Update struct {
	Next   Claim   // without the sketches, which come from the base
	Others []Claim // the other syncs' claims that change along with it
	Adopts bool    // those are stored even if the sync's own stays as it is

	Columns       []int // of the fields
	ClearsSamples bool  // the tab stays marked as a copy until the plan's last batch

	Base        *base.Base // nil in a mode that has none
	Theirs      base.Packed
	Unlisted    base.Others
	KeepsValues bool
	SharesWith  string // the other sync whose claim has had the table's rows, if any

	unsent int // the plan's changes to rows
	found  int
	vars   string
}

// Begin returns the update for a plan, and a table of so many records under a claim that may be nil.
// Until the plan's last batch, the claim says what it takes to judge the rest as the whole was judged.
func (u Update) Begin(plan grid.Plan, records int, last *Claim) Update {
	if u.unsent = countRows(plan); last == nil {
		u.vars = u.Next.Vars
		return u
	}
	u.vars, u.found = last.Vars, last.Found
	if u.found == 0 && plan.Count(grid.Insert) > 0 && plan.Count(grid.Delete) > 0 {
		u.found = records
	}
	return u
}

func countRows(plan grid.Plan) int {
	return len(plan.Changes) - plan.Count(grid.Stretch) - plan.Count(grid.Head)
}

// After returns the update as it stands once a batch has applied to a tab.
func (u Update) After(batch grid.Plan, tab *grid.Snapshot) Update {
	if u.Base != nil {
		u.Base = new(u.Base.After(batch, tab))
	}
	if u.unsent -= countRows(batch); u.Next.Append != nil {
		u.Next.Append = new(u.Next.Append.after(batch, u.Columns))
	}
	return u
}

func (a Append) after(batch grid.Plan, columns []int) Append {
	for _, change := range slices.Backward(batch.Changes) {
		if change.Record >= a.Added {
			a.Added, a.Last = change.Record+1, RowDigest(change.New.Pick(columns))
		}
	}
	return a
}

// Changes returns what a tab's metadata lacks.
func (u Update) Changes(tab grid.Properties) []grid.Metadata {
	entries, texts := map[string][]grid.Metadata{}, map[string]string{} // by sync
	var others []Claim
	for entry, c := range stored(tab) {
		entries[c.Sync], texts[c.Sync] = append(entries[c.Sync], entry), encode(c, tab.ID)
		if n := slices.IndexFunc(u.Others, func(other Claim) bool { return other.Sync == c.Sync }); n >= 0 {
			c.Headers = u.Others[n].Headers
		}
		if c.Sync != u.Next.Sync {
			others = append(others, c)
		}
	}
	changesTo := func(claims []Claim) (deletes []grid.Metadata) {
		var stores []grid.Metadata
		for _, c := range claims {
			text := encode(c, tab.ID)
			if text != texts[c.Sync] {
				deletes = append(deletes, entries[c.Sync]...)
			}
			if text != texts[c.Sync] && len(c.Headers) > 0 {
				stores = append(stores, grid.Metadata{Key: grid.ClaimKey, Value: text})
			}
		}
		return append(deletes, stores...)
	}
	all := append([]Claim{u.withBase(others)}, others...)
	const forAStamp = 200
	shrinkUntil(all, func() bool { return sizeAfter(tab, changesTo(all))+forAStamp <= tab.MetadataRoom })
	if changesTo(all[:1]) == nil && !u.Adopts && !tab.IsCopy() {
		return nil
	}
	return append(u.unmark(tab), changesTo(all)...)
}

// unmark returns the change that takes from a tab its mark as a new copy, if it has one.
func (u Update) unmark(tab grid.Properties) []grid.Metadata {
	return slices.DeleteFunc(slices.Clone(tab.Metadata), func(entry grid.Metadata) bool {
		return entry.Key != grid.CopyKey || u.ClearsSamples && u.unsent > 0
	})
}

// withBase returns the next claim with its base. The rows stay in another sync's claim for as long as they are right
// there, and are otherwise taken from it.
func (u Update) withBase(others []Claim) Claim {
	next := u.Next
	next.Rows, next.Values = nil, nil
	if u.unsent > 0 {
		next.Vars, next.Found = u.vars, u.found
	}
	if u.Base == nil {
		return next
	}
	rows, values := u.Base.Stored()
	rows.Theirs, rows.Others = u.Theirs, u.Unlisted
	if next.Rows = &rows; u.KeepsValues {
		next.Values = &values
	}
	for i, other := range others {
		switch {
		case other.Sync != u.SharesWith || other.Rows == nil:
		case *other.Rows == rows && len(other.Headers) > 0:
			next.Rows = nil
		default:
			others[i].Rows = nil
		}
	}
	return next
}

// shrinkUntil has a tab's claims do without what they can, until they fit: first each one's sketch of values, and
// then all of its base. So no tab is refused for its base.
func shrinkUntil(claims []Claim, fits func() bool) {
	dropPairs := func(c *Claim) {
		if c.Values != nil {
			c.Values = &base.Values{Of: c.Values.Of, Sum: c.Values.Sum, Paired: c.Values.Paired}
		}
	}
	dropRows := func(c *Claim) { c.Rows, c.Values = nil, nil }
	dropRest := func(c *Claim) { c.Unfilled, c.Sparse, c.Sections = nil, nil, nil }
	for _, drop := range []func(*Claim){dropPairs, dropRows, dropRest} {
		for i := range claims {
			if fits() {
				return
			}
			drop(&claims[i])
		}
	}
}
