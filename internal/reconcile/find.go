package reconcile

import (
	"reflect"
	"regexp"
	"slices"

	"sheetsync/mapping"
	"sheetsync/mapping/problem"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// find returns the tab that has the name asked for. Without one, it follows
// the tab that the sync has claimed under that name, whatever it is called now.
func (t *Target) find() (*sink.Tab, error) {
	if t.GID != nil {
		return t.book.ByID(*t.GID), nil
	}
	if named := t.book.ByTitle(t.Spec.Tab); named != nil {
		return named, nil
	}
	var renamed *sink.Tab
	var titles []string
	for _, tab := range t.book.Tabs {
		if claim := tab.Claim(t.Spec.Name); claim != nil && sink.SameTitle(claim.Tab, t.Spec.Tab) {
			renamed = tab
			titles = append(titles, tab.Title)
		}
	}
	if len(titles) > 1 {
		return nil, problem.SeveralRenamed(t.Spec.Tab, titles)
	}
	return renamed, nil
}

var date = regexp.MustCompile(`[0-9]{4}-[0-9]{2}(-[0-9]{2})?`)

// precedent returns the claim that says which columns the sync has had: that of its tab or,
// on a tab that is new to it, that of the latest one whose name differs at most in a date.
func (t *Target) precedent() (latest *grid.Claim) {
	if t.tab != nil && t.tab.Claim(t.Spec.Name) != nil {
		return t.tab.Claim(t.Spec.Name)
	}
	undated := func(title string) string { return date.ReplaceAllString(title, "{date}") }
	for _, tab := range t.book.Tabs {
		claim := tab.Claim(t.Spec.Name)
		if claim != nil && mapping.PartKey(claim.Part) != mapping.PartKey(t.Spec.Part) {
			continue
		}
		isSibling := claim != nil && sink.SameTitle(undated(claim.Tab), undated(t.Spec.Tab))
		// A date in words, such as Jan 2027, cannot be told from the rest of a name, nor put in order.
		isInWords := claim != nil && t.IsDated && !date.MatchString(t.Spec.Tab)
		if isInWords || isSibling && (latest == nil || claim.Tab >= latest.Tab) {
			latest = claim
		}
	}
	return latest
}

// otherClaims returns what other syncs remember in the tab.
func (t *Target) otherClaims() []grid.Claim {
	return slices.DeleteFunc(t.tab.Claims(), func(claim grid.Claim) bool { return claim.Sync == t.Spec.Name })
}

// SharesTab reports whether another sync of the same spreadsheet goes to the same tab, however it names it.
// The other target is then as if it had been opened.
func (t *Target) SharesTab(other *Target) bool {
	if t.book != nil {
		other.book = t.book
		other.tab, _ = other.find() // one that cannot tell its tab writes none
		other.Spec.Precedent = other.precedent()
	}
	if t.Tab() == nil {
		return other.tab == nil && reflect.DeepEqual(t.GID, other.GID) && sink.SameTitle(t.Spec.Tab, other.Spec.Tab)
	}
	return other.tab == t.tab
}
