package table

import (
	"cmp"
	"slices"

	"sheetsync/mapping/base"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// ownership is what the base says of each row of a tab.
type ownership struct {
	stored *base.Rows // nil if there is no base, and structure must decide
	holder string     // the other sync whose claim has it, if any

	digester base.Digester // of the columns as the claim has them
	digests  []base.Row    // by row
	isOwn    []bool        // by row; nil if nothing is known
	missing  base.Counts   // the keys of the rows that the sync left, and that are gone
	isUnsure bool          // too many rows have come or gone to tell, and only those that surely are the sync's count
}

func (o *ownership) owns(row int) bool { return row >= 0 && row < len(o.isOwn) && o.isOwn[row] }

// key returns the digest by which the base knows a row.
func (o *ownership) key(row int) base.Digest {
	if row < 0 || row >= len(o.digests) {
		return base.None
	}
	return o.digests[row].Key
}

// IsTheirs reports whether a row is one that people have added, and that the query does not return.
func (t *Table) IsTheirs(row int) bool { return !t.Spec.DeletesAdded && t.IsAdded(row) }

// IsAdded is IsTheirs, whether or not the row is to be deleted.
func (t *Table) IsAdded(row int) bool {
	o := &t.ownership
	return o.isOwn != nil && o.key(row) != base.None && !o.owns(row) && t.Match(row) == record.Unmatched
}

// IsOurs reports whether a row is a record that the sync answers for.
func (t *Table) IsOurs(row int) bool { return t.IsRecord(row) && !t.IsTheirs(row) }

// hasBase reports whether a mode keeps a base. One that only appends never looks at a row again.
func hasBase(h *Header) bool { return h.Spec.Mode.Keyed || h.Spec.Mode.Updates }

// digesterOf returns the digester of the columns that a claim holds, under some headers.
func digesterOf(h *Header, titles grid.Row, c *claim.Claim) (d base.Digester) {
	columns, cells := slices.Concat(h.Columns, h.Former), titles.Cells(nil, h.Width())
	if h.Spec.NoHeader && c != nil {
		columns = grid.Span(h.Left, h.Left+max(h.Parts, len(c.Headers)))
	}
	for i, column := range columns {
		name := grid.ColumnName(i)
		if !h.Spec.NoHeader {
			name = claim.HeaderDigest(cells[column].String())
		}
		switch {
		case i < h.Parts:
			d.Key = append(d.Key, base.ColumnOf(column, name))
		case h.Spec.NoHeader || c.Holds(name) || c == nil && i < len(h.Columns) && h.HasHeader(i):
			d.Values = append(d.Values, base.ColumnOf(column, name))
		}
	}
	return d
}

// digestsOf returns the digests of each row under a header.
func digestsOf(h *Header, digester base.Digester) []base.Row {
	digests := make([]base.Row, len(h.Tab.Rows))
	var cells []grid.Cell
	for row := h.HeaderRow + 1; row < len(digests); row++ {
		cells = h.Identified(row).Cells(cells, 0)
		digests[row] = digester.Of(cells)
	}
	return digests
}

// storedRows returns the base of a table's rows, and the other sync whose claim has it, if any.
func storedRows(h *Header, digester base.Digester) (_ *base.Rows, holder string) {
	isOfTable := func(c *claim.Claim) bool { return c != nil && c.Rows != nil && c.Rows.Of == digester.Name() }
	switch {
	case h.IsNew() && !h.Spec.NoHeader:
		return nil, ""
	case isOfTable(h.Tab.Claim):
		if h.Tab.Claim.Sync != h.Spec.Name {
			holder = h.Tab.Claim.Sync // which --adopt takes over
		}
		return h.Tab.Claim.Rows, holder
	}
	for _, other := range claimsInSameTable(h) {
		if isOfTable(&other) {
			return other.Rows, other.Sync
		}
	}
	return nil, ""
}

// findOwnRows compares a tab with its base.
//
// A sketch can only correct a good guess, so there are several: the rows that the query returns, those that are
// records by their structure, and all. People's rows that are listed are in none.
func findOwnRows(t *Table, structure func() *layout.Table) {
	o := &t.ownership
	if !hasBase(t.Header) {
		return
	}
	o.digester = digesterOf(t.Header, t.Titles, t.Tab.Claim)
	o.digests = digestsOf(t.Header, o.digester)
	if o.stored, o.holder = storedRows(t.Header, o.digester); o.stored == nil {
		return
	}
	isReturned := func(row int) bool { return t.Match(row) != record.Unmatched }
	looksLikeRecord := func(row int) bool { return structure().Label(row).Role == layout.Record }
	guesses := []func(row int) bool{isReturned, func(int) bool { return true }, looksLikeRecord}
	sketch, listed := o.stored.Own.Sketch(), grid.CountEach(o.stored.Theirs.List())
	for _, guess := range guesses {
		isGuessed := make([]bool, len(o.digests))
		var keys []base.Digest
		for row, digest := range o.digests {
			if isGuessed[row] = digest.Key != base.None && listed[digest.Key] == 0 && guess(row); isGuessed[row] {
				keys = append(keys, digest.Key)
			}
		}
		if difference, isKnown := sketch.Compare(keys); isKnown {
			o.isOwn, o.missing = corrected(o.digests, isGuessed, difference), difference.Missing
			break
		}
	}
	if o.isUnsure = o.isOwn == nil; o.isUnsure {
		o.isOwn = surelyOwn(t, structure, listed)
	}
}

// corrected returns which rows are the sync's, given a guess and how that differs from the base. Of rows that are
// alike, the first are. What it leaves of the difference is the rows that are missing.
func corrected(digests []base.Row, isOwn []bool, difference base.Difference) []bool {
	for row := len(digests) - 1; row >= 0 && len(difference.Extra) > 0; row-- {
		isOwn[row] = isOwn[row] && !difference.Extra.Take(digests[row].Key)
	}
	for row := 0; row < len(digests) && len(difference.Missing) > 0; row++ {
		isOwn[row] = isOwn[row] || difference.Missing.Take(digests[row].Key)
	}
	return isOwn
}

// surelyOwn returns the rows that count as the sync's where the base cannot tell. With an identifier there is none
// but those that the query returns. Without one, they are the first, as many as the sync has left.
func surelyOwn(t *Table, structure func() *layout.Table, listed map[base.Digest]int) []bool {
	isOwn := make([]bool, len(t.Tab.Rows))
	if t.Spec.Mode.Keyed {
		return isOwn
	}
	left := cmp.Or(t.Tab.Claim, &claim.Claim{}).Written
	for row := t.HeaderRow + 1; row < len(isOwn) && left > 0; row++ {
		if structure().Label(row).Role == layout.Record && listed[t.ownership.key(row)] == 0 {
			isOwn[row], left = true, left-1
		}
	}
	return isOwn
}

// carryOwnership gives a table in a later snapshot, which only the run itself has changed, what an earlier one knew:
// every row is the sync's, but those that were not.
func carryOwnership(from, to *Table) {
	if !hasBase(from.Header) {
		return
	}
	others := base.Counts{}
	for row, digest := range from.ownership.digests {
		if digest.Key != base.None && !from.IsOurs(row) {
			others[digest.Key]++
		}
	}
	o := &to.ownership
	o.digester = digesterOf(to.Header, to.Titles, nil)
	o.digests = digestsOf(to.Header, o.digester)
	isOwn := make([]bool, len(o.digests))
	for row, digest := range o.digests {
		isOwn[row] = digest.Key != base.None
	}
	o.isOwn = corrected(o.digests, isOwn, base.Difference{Extra: others})
}

// Written is what a run knows of its rows, after a batch that may have gone astray and left the base wrong.
type Written struct {
	Before *Table // as it was before the batch
	Batch  grid.Plan

	Hit      map[int]bool // the rows that were there before, and in which the batch has landed
	TakenOut int          // of the batch's new rows, by its repair
}

// addWritten adds to a table's own rows those that were the sync's before a batch.
func addWritten(t *Table, w Written) {
	o, before := &t.ownership, w.Before
	known, others := base.Counts{}, base.Counts{}
	expected := w.Batch.CountRecords(grid.Insert) - w.TakenOut - w.Batch.CountRecords(grid.Delete)
	for row, digest := range digestsOf(before.Header, digesterOf(before.Header, before.Titles, t.Tab.Claim)) {
		if before.IsOurs(row) {
			known[digest.Key]++
			expected++
		} else {
			others[digest.Key]++
		}
	}
	var rest []int
	for row, digest := range o.digests {
		if digest.Key != base.None && (known[digest.Key] > 0 || !others.Take(digest.Key)) {
			// Without an identifier, a row that was hit may hold anything, even what another row still does.
			isHit := !t.Spec.Mode.Keyed && w.Hit[row]
			rest, o.isOwn[row] = append(rest, row), isHit || known.Take(digest.Key) || o.isOwn[row]
		}
	}
	if !t.Spec.Mode.Keyed {
		addMoved(t, rest, w.Batch, len(rest) > expected)
	}
}

// addMoved adds to a table's own rows those of some that a batch has made, though they have moved since, or Google has
// altered them. If people may have added rows, such a row must hold what was sent, and nothing else.
func addMoved(t *Table, rows []int, batch grid.Plan, mayHaveAdded bool) {
	sent, written := batch.Only(grid.Update, grid.Insert), grid.CountEach(batch.RowsWith(grid.Update, grid.Insert))
	for _, row := range rows {
		cells := t.Tab.Row(row)
		hasMade := func(change grid.Change) bool {
			return holdsValuesOf(cells, change) && (!mayHaveAdded || !hasOtherValues(cells, change.Values))
		}
		if !t.ownership.isOwn[row] {
			t.ownership.isOwn[row] = !mayHaveAdded && written[row] > 0 || slices.ContainsFunc(sent, hasMade)
		}
	}
}

// holdsValuesOf takes one formula for another, since Sheets rewrites those as their rows move.
func holdsValuesOf(row grid.Row, change grid.Change) bool {
	differs := func(column int) bool {
		have, sent := row.At(column), change.New.At(column)
		return !have.Holds(sent) && (have.Formula == "" || sent.Formula == "")
	}
	return change.Values != nil && !slices.ContainsFunc(change.Values, differs)
}

func hasOtherValues(row grid.Row, columns []int) bool {
	for column, cell := range row.Cells(nil, 0) {
		if cell.IsTyped() && !slices.Contains(columns, column) {
			return true
		}
	}
	return false
}
