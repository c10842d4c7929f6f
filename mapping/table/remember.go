package table

import (
	"slices"

	"sheetsync/mapping/base"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// Remember returns what a tab should remember of its columns and rows once it is in step, apart from the base.
// The former columns that are dropped have lost their headers by then.
func Remember(t *Table, origin claim.Origin, dropped []int) claim.Claim {
	c := claim.Claim{
		Sync:     t.Spec.Name,
		Tab:      origin.Tab,
		Formats:  Patterns(t.Fields, t.Tab.Claim),
		Version:  claim.Version,
		Fields:   claim.FieldsDigest(t.Spec.Selection),
		StartRow: t.Spec.Start.Row,
		Above:    t.above,
		Doubles:  len(t.doubles),
		OnlyAdds: !t.Spec.Mode.Updates,
		Target:   origin.Target,
		Builds:   claim.BuildsOf(origin.Builds),
		Edition:  origin.Edition,
		Part:     origin.Part,
		Shown:    t.Tab.Claim.LastShown(),
		HasEdits: keepsEdits(t),
		LastRun:  claim.LastRun{Query: origin.Query, Vars: origin.Vars, Sparse: sparseHeaders(t)},
	}
	if origin.IsSnapshot && !t.Spec.Mode.Clears {
		c.Returned = t.Records.Len()
	}
	rememberFields(t, &c)
	rememberFormer(t, dropped, &c)
	rememberRows(t, &c)
	for _, headers := range [][]string{c.Headers, c.Former, c.Pivoted, c.Unfilled} {
		slices.Sort(headers)
	}
	return c
}

// keepsEdits reports whether this run or an earlier one leaves an edited row as it is.
func keepsEdits(t *Table) bool {
	mode := t.Spec.Mode
	for row := range t.Edits.Rows {
		if !mode.Updates || !mode.Clears && t.HasLeft(row) {
			return true
		}
	}
	return !mode.Updates && t.Edits.AreUntold || t.Tab.Claim != nil && t.Tab.Claim.HasEdits
}

// Track returns the update that stores a claim with the table's base, which is as yet that of the rows as they stand.
func Track(t *Table, next claim.Claim) claim.Update {
	o := &t.ownership
	update := claim.Update{Next: next, Columns: t.Columns, SharesWith: o.holder}
	if !hasBase(t.Header) {
		return update
	}
	if o.stored != nil {
		update.Theirs, update.Unlisted = o.stored.Theirs, o.stored.Others
	}
	digests, now := o.digests, &base.Base{Digester: digesterOf(t.Header, titlesAfter(t.Header), &next)}
	if !slices.Equal(now.Key, o.digester.Key) || !slices.Equal(now.Values, o.digester.Values) {
		digests = digestsOf(t.Header, now.Digester)
	}
	for row, digest := range digests {
		if t.IsOurs(row) {
			now.Add(digest, 1)
		}
	}
	for n, row := range t.Edits.Unidentified {
		now.Add(base.Row{Key: digestOfRecord(t, n).Key, Values: digests[row].Values}, 1)
	}
	update.Base, update.KeepsValues = now, t.Spec.Mode.Keyed
	return update
}

// titlesAfter returns the headers once the new fields have theirs.
func titlesAfter(h *Header) grid.Row {
	cells := h.Titles.Cells(nil, h.Width())
	for field, title := range NewTitles(h) {
		cells[h.Columns[field]] = title
	}
	return grid.NewRow(cells...)
}

// IsUnfilled reports whether the sync has never had a value for a field's column, and has none now.
// A claim before version 3 does not say, and then only a blank column is taken for one.
func IsUnfilled(t *Table, field int) bool {
	own, f := t.Tab.Claim, t.Fields[field]
	switch {
	case f.Has.Values > 0 || f.IsKey:
		return false
	case !own.EverHeld(f.Digest):
		return true
	case own.Version < claim.Version:
		return !hasValues(t, t.Columns[field])
	default:
		return slices.Contains(own.Unfilled, f.Digest)
	}
}

// sparseHeaders returns the headers of the columns that this run or an earlier one leaves under a fifth filled.
func sparseHeaders(t *Table) (headers []string) {
	const minRecords = 3
	for _, f := range t.Fields {
		isSparse := t.Records.Read >= minRecords && 5*f.Has.Values < t.Records.Read
		if t.Spec.Mode.Updates && !f.IsPivoted && (isSparse || t.Tab.Claim.WasSparse(f.Digest)) {
			headers = append(headers, f.Digest)
		}
	}
	slices.Sort(headers)
	return headers
}

func rememberFields(t *Table, c *claim.Claim) {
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
		if t.Spec.Mode.Updates && IsUnfilled(t, field) {
			c.Unfilled = append(c.Unfilled, f.Digest)
		}
	}
}

func rememberFormer(t *Table, dropped []int, c *claim.Claim) {
	for _, column := range t.Former {
		if slices.Contains(dropped, column) {
			continue
		}
		if WasPivoted(t.Header, column) {
			c.Pivoted = append(c.Pivoted, t.digestAt(column))
		}
		if t.Spec.Selection.Excludes(t.Title(column).String()) && IsAccepted(t, column) {
			c.Accepted = grid.Distinct(c.Accepted, []string{t.digestAt(column)})
		}
		if HasLeftUnasked(t, column) {
			c.Headers = append(c.Headers, t.digestAt(column)) // so that each run says so
		} else {
			c.Former = append(c.Former, t.digestAt(column))
		}
	}
}

func rememberRows(t *Table, c *claim.Claim) {
	if row := t.Layout.TypedTotal; row >= 0 {
		c.Total = WordsOf(t.Tab.Row(row))
	}
	if row := t.Layout.SecondHeader; row >= 0 {
		c.Second = WordsOf(t.Tab.Row(row))
	}
	if t.Spec.Mode.Positional() {
		c.Written = t.Records.FilledLen()
	}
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
