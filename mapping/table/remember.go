package table

import (
	"slices"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/record"
)

// Remember returns what a tab should remember of its columns and rows once it is in step.
// The former columns that are dropped have lost their headers by then.
func Remember(t *Table, origin claim.Origin, dropped []int) claim.Claim {
	c := claim.Claim{
		Sync:     t.Spec.Name,
		Tab:      origin.Tab,
		Formats:  Patterns(t.Fields, t.Tab.Claim),
		Version:  claim.Version,
		Fields:   claim.FieldsDigest(t.Spec.Selection),
		StartRow: t.Spec.Start.Row,
		OnlyAdds: !t.Spec.Mode.Updates,
		Target:   origin.Target,
		Builds:   origin.Builds,
		Series:   origin.Series,
		Part:     origin.Part,
	}
	rememberColumns(t, dropped, &c)
	rememberRows(t, &c)
	return c
}

func rememberColumns(t *Table, dropped []int, c *claim.Claim) {
	titles := NewTitles(t.Header)
	for field, f := range t.Fields {
		digests := t.digestsOf(field)
		if title, isNew := titles[field]; isNew {
			digests = slices.Compact(append(digests, claim.HeaderDigest(title.String())))
		}
		c.Headers = append(c.Headers, digests...)
		if f.IsKey {
			c.Identifier = append(c.Identifier, digests...)
		}
		if f.IsPivoted {
			c.Pivoted = append(c.Pivoted, digests...)
		}
	}
	for _, column := range t.Former {
		if slices.Contains(dropped, column) {
			continue
		}
		if WasPivoted(t.Header, column) {
			c.Pivoted = append(c.Pivoted, t.digestAt(column))
		}
		if HasLeftUnasked(t, column) {
			c.Headers = append(c.Headers, t.digestAt(column)) // so that each run says so
		} else {
			c.Former = append(c.Former, t.digestAt(column))
		}
	}
	slices.Sort(c.Headers)
	slices.Sort(c.Former)
	slices.Sort(c.Pivoted)
}

func rememberRows(t *Table, c *claim.Claim) {
	if row := t.Layout.TypedTotal; row >= 0 {
		c.Total = WordsOf(t.Tab.Row(row))
	}
	if row := t.Layout.SecondHeader; row >= 0 {
		c.Second = WordsOf(t.Tab.Row(row))
	}
	var labels []string
	if t.Spec.Mode.Positional() {
		c.Rows, labels = t.Records.FilledLen(), t.oddRows
	} else if t.Spec.Mode.Keyed {
		labels = recordsToRemember(t)
	}
	c.Records = slices.Sorted(slices.Values(labels[:min(len(labels), maxRemembered)]))
}

// Patterns returns the formats that the file gives some fields now, with those that a claim says it gave them before.
func Patterns(fields []record.Field, own *claim.Claim) (patterns map[string]claim.Pattern) {
	for _, f := range fields {
		pattern := claim.Pattern{Now: f.Format}
		if own.EverHeld(f.Digest) {
			pattern = own.Formats[f.Digest].Then(f.Format)
		}
		if pattern.Now == "" && pattern.Former == nil {
			continue
		}
		if patterns == nil {
			patterns = map[string]claim.Pattern{}
		}
		patterns[f.Digest] = pattern
	}
	return patterns
}
