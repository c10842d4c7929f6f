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

	Base        *base.Base // nil in a mode that has none
	Theirs      base.Packed
	Unlisted    base.Others
	KeepsValues bool
	SharesWith  string // the other sync whose claim has had the table's rows, if any
}

// After returns the update as it stands once a batch has applied to a tab.
func (u Update) After(batch grid.Plan, tab *grid.Snapshot) Update {
	if u.Base != nil {
		u.Base = new(u.Base.After(batch, tab))
	}
	return u
}

// Changes returns what a tab's metadata lacks.
func (u Update) Changes(tab grid.Properties) []grid.Metadata {
	_, others := Read(tab, u.Next.Sync)
	for i, other := range others {
		if n := slices.IndexFunc(u.Others, func(c Claim) bool { return c.Sync == other.Sync }); n >= 0 {
			others[i].Headers = u.Others[n].Headers
		}
	}
	all := append([]Claim{u.withBase(others)}, others...)
	shrinkToFit(tab, all)
	changed := slices.DeleteFunc(slices.Clone(all), func(c Claim) bool { return isStored(tab, c) })
	if isStored(tab, all[0]) && !u.Adopts {
		return nil
	}
	return Store(tab, changed...)
}

// withBase returns the next claim with its base. The rows stay in another sync's claim for as long as they are right
// there, and are otherwise taken from it.
func (u Update) withBase(others []Claim) Claim {
	next := u.Next
	next.Rows, next.Values = nil, nil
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

// shrinkToFit has a tab's claims do without what they can, until they fit: first each one's sketch of values, and
// then all of its base. So no tab is refused for its base.
func shrinkToFit(tab grid.Properties, claims []Claim) {
	const forAStamp = 200
	fits := func() bool { return sizeAfter(tab, Store(tab, claims...))+forAStamp <= tab.MetadataRoom }
	dropPairs := func(c *Claim) {
		if c.Values != nil {
			c.Values = &base.Values{Of: c.Values.Of, Sum: c.Values.Sum, Paired: c.Values.Paired}
		}
	}
	dropRows := func(c *Claim) { c.Rows, c.Values = nil, nil }
	dropRest := func(c *Claim) { c.Unfilled, c.Sections = nil, nil }
	for _, drop := range []func(*Claim){dropPairs, dropRows, dropRest} {
		for i := range claims {
			if fits() {
				return
			}
			drop(&claims[i])
		}
	}
}

// isStored reports whether a tab has a claim as it is.
func isStored(tab grid.Properties, c Claim) bool {
	own := Of(tab, c.Sync)
	return own != nil && len(c.Headers) > 0 && encode(*own, tab.ID) == encode(c, tab.ID)
}
