package mapping

import (
	"fmt"
	"reflect"
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// digest stands for a header's key, or other text. It is part of a stored format, as layout.HeaderKey is.
var digest = grid.Digest

// holds reports whether a claim's sync writes the column with this digest.
func holds(claim *grid.Claim, header string) bool {
	return claim != nil && slices.Contains(claim.Headers, header)
}

// everHeld reports whether it does, or once did.
func everHeld(claim *grid.Claim, header string) bool {
	return holds(claim, header) || claim != nil && slices.Contains(claim.Former, header)
}

// headerDigest returns the digest of a column's header as it stands in the tab.
func (t *table) headerDigest(column int) string {
	return digest(layout.HeaderKey(t.tab.Row(t.Header).At(column).String()))
}

// digestsOf returns a field's own digest, and that of its header in the tab if that only looks like it.
func (t *table) digestsOf(i int) []string {
	own := t.records.fields[i].digest
	if t.records.spec.NoHeader || slices.Contains(t.added, i) {
		return []string{own}
	}
	return slices.Compact([]string{own, t.headerDigest(t.Columns[i])})
}

// newClaim returns what the tab should remember once the plan has applied.
func (t *table) newClaim() grid.Claim {
	spec := t.records.spec
	claim := grid.Claim{
		Sync:     spec.Name,
		Tab:      spec.Tab,
		Formats:  t.patterns(),
		Version:  grid.ClaimVersion,
		Fields:   spec.fieldsDigest(),
		StartRow: spec.Start.Row,
		OnlyAdds: !spec.Mode.Updates,
		Target:   spec.Target,
		Builds:   spec.Builds,
		Series:   spec.Series,
		Part:     spec.Part,
	}
	for i, f := range t.records.fields {
		claim.Headers = append(claim.Headers, t.digestsOf(i)...)
		if f.identity {
			claim.Identifier = append(claim.Identifier, t.digestsOf(i)...)
		}
		if f.isPivoted {
			claim.Pivoted = append(claim.Pivoted, t.digestsOf(i)...)
		}
	}
	for _, column := range t.former {
		if t.wasPivoted(column) {
			claim.Pivoted = append(claim.Pivoted, t.headerDigest(column))
		}
		if t.hasLeftUnasked(column) {
			claim.Headers = append(claim.Headers, t.headerDigest(column)) // so that each run says so
		} else {
			claim.Former = append(claim.Former, t.headerDigest(column))
		}
	}
	if t.layout.TypedTotal >= 0 {
		claim.Total = t.wordsOf(t.layout.TypedTotal)
	}
	if t.layout.SecondHeader >= 0 {
		claim.Second = t.wordsOf(t.layout.SecondHeader)
	}
	if spec.Mode.Positional() {
		claim.Rows = t.records.rowsInOrder()
		claim.Records = slices.Clone(t.oddRows())
	} else if spec.Mode.Keyed {
		claim.Records = t.recordsToRemember()
	}
	claim.Records = slices.Sorted(slices.Values(claim.Records[:min(len(claim.Records), maxRemembered)]))
	slices.Sort(claim.Headers)
	slices.Sort(claim.Former)
	slices.Sort(claim.Pivoted)
	return claim
}

func (s Spec) fieldsDigest() string {
	var listed []string
	for _, f := range s.Fields {
		listed = append(listed, layout.HeaderKey(f.Header))
	}
	if listed == nil {
		return ""
	}
	slices.Sort(listed)
	return digest(fmt.Sprint(s.AllColumns, listed))
}

// patterns returns the formats that the file gives the fields now, with those that it gave them before.
func (t *table) patterns() (patterns map[string]grid.Pattern) {
	for _, f := range t.records.fields {
		pattern := grid.Pattern{Now: f.Format}
		if everHeld(t.claim, f.digest) {
			pattern = withPattern(t.claim.Formats[f.digest], f.Format)
		}
		if pattern.Now == "" && pattern.Former == nil {
			continue
		}
		if patterns == nil {
			patterns = map[string]grid.Pattern{}
		}
		patterns[f.digest] = pattern
	}
	return patterns
}

// withPattern notes that a field's pattern is now another. The former pattern "" stands for the stock formats.
func withPattern(pattern grid.Pattern, now string) grid.Pattern {
	const remembered = 3
	if pattern.Now == now {
		return pattern
	}
	former := append([]string{pattern.Now}, pattern.Former...)
	former = slices.DeleteFunc(former, func(p string) bool { return p == now })
	return grid.Pattern{Now: now, Former: former[:min(len(former), remembered)]}
}

// isOutdated reports whether a stored claim must be replaced.
// One of version 1 that is true as far as it goes waits for a run that writes anyway.
func isOutdated(stored *grid.Claim, claim grid.Claim, writesAnyway bool) bool {
	if stored != nil && stored.Version == 0 && !writesAnyway && claim.Target == "" && claim.Builds == nil {
		claim = grid.Claim{Sync: claim.Sync, Tab: claim.Tab, Headers: claim.Headers, Formats: claim.Formats}
	}
	return !reflect.DeepEqual(stored, &claim)
}
