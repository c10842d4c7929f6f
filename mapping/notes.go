package mapping

import (
	"slices"
	"strings"

	"sheetsync/sink/grid"
)

// descriptionOf returns the note that a field's header is to have, if any.
func (t *table) descriptionOf(f field) string {
	if t.records.spec.NoHeader {
		return ""
	}
	return t.records.spec.Descriptions[strings.ToLower(t.records.columns[f.source])]
}

// planNotes gives each header its column's description, and takes away those that are out of date.
// The claim knows which notes are the sync's own. Any other is a person's, and stays.
func (p *planner) planNotes() (own []string) {
	wanted := map[int]string{}
	for i, f := range p.records.fields {
		wanted[p.Columns[i]] = p.descriptionOf(f)
	}
	for column := range max(p.width(), p.tab.Row(p.Header).Width()) {
		at := grid.Address{Row: p.Header, Column: column}
		have, want := p.tab.Extras[at].Note, wanted[column]
		isOwn := have == "" || p.claim != nil && slices.Contains(p.claim.Notes, digest(have))
		if have != want && isOwn && !p.tab.IsProtected(at) {
			p.diff.Plan.Notes = append(p.diff.Plan.Notes, grid.Note{At: at, Text: want})
		}
		if want != "" && (isOwn || have == want) {
			own = append(own, digest(want))
		}
	}
	slices.Sort(own)
	return own
}
