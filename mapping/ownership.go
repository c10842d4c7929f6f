package mapping

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// Every question of whose a column is comes down to comparing the claims, the tab and the result.

// findFormer finds the columns that the sync once wrote. Each stays its own until it is renamed, deleted or taken over.
func (t *table) findFormer(others []grid.Claim) {
	neighbours := t.inSameTable(others)
	if t.claim == nil && t.records.spec.Adopt {
		t.claim = t.predecessor(neighbours)
	}
	if t.claim == nil || t.records.spec.NoHeader {
		return
	}
	for column, cell := range t.tab.Row(t.Header).Cells(nil, 0) {
		header := t.headerDigest(column)
		isTaken := slices.ContainsFunc(neighbours, func(other grid.Claim) bool {
			return other.Sync != t.claim.Sync && holds(&other, header)
		})
		isInUse := slices.Contains(t.Columns, column) || slices.Contains(t.inputs, column)
		if column >= t.Left && !cell.IsBlank() && !isInUse && everHeld(t.claim, header) && !isTaken {
			t.former = append(t.former, column)
		}
	}
}

// hasLeftUnasked reports whether a former column went from the result without the file having changed, or anyone
// having accepted that. Readers would go on trusting it.
func (t *table) hasLeftUnasked(column int) bool {
	spec := t.records.spec
	header := t.headerDigest(column)
	wasDecided := spec.Adopt || t.claim.Fields != spec.fieldsDigest() || !holds(t.claim, header)
	isInResult := slices.ContainsFunc(t.records.columns, func(name string) bool {
		return sameName(name, t.tab.Row(t.Header).At(column).String())
	})
	isExcluded := spec.excludes(t.tab.Row(t.Header).At(column).String())
	isExpected := wasDecided || isInResult || isExcluded || t.wasPivoted(column)
	return spec.TakesAllColumns() && !spec.Mode.Positional() && !isExpected
}

// wasPivoted reports whether a former column is that of a value which has left the sync's pivot.
func (t *table) wasPivoted(column int) bool {
	return t.records.spec.Pivot != nil && slices.Contains(t.claim.Pivoted, t.headerDigest(column))
}

// checkOwnership stops a run that would freeze a column which readers trust, or take over somebody else's.
func (t *table) checkOwnership(others []grid.Claim) error {
	spec := t.records.spec
	if spec.Adopt || t.isNew() {
		return nil
	}
	for i, f := range t.records.fields {
		hasHeader := !slices.Contains(t.added, i)
		if holds(t.claim, f.digest) && !hasHeader {
			return problem.HeaderGone(f.Header, t.Header, t.unsyncedHeaders())
		}
		if f.identity || !hasHeader || holds(t.claim, f.digest) {
			continue
		}
		if other := t.writerOf(i, others); other != nil {
			return problem.ColumnClaimed(other.Sync, f.Header, t.Columns[i])
		}
		if t.isNewToClaim(i) && !f.isListed && t.isFilled(t.Columns[i]) {
			return problem.ColumnTakeover(f.Header, t.Columns[i])
		}
	}
	return nil
}

func (t *table) isNewToClaim(i int) bool {
	wasOurs := slices.ContainsFunc(t.digestsOf(i), func(header string) bool { return everHeld(t.claim, header) })
	return t.claim != nil && !t.records.spec.NoHeader && !wasOurs
}

func (t *table) unsyncedHeaders() (headers []string) {
	for column, cell := range t.tab.Row(t.Header).Cells(nil, 0) {
		if column >= t.Left && !cell.IsBlank() && !t.isSynced(column) && !slices.Contains(t.inputs, column) {
			headers = append(headers, layout.Displayed(cell))
		}
	}
	return headers
}

func (t *table) isFilled(column int) bool {
	return slices.ContainsFunc(grid.Span(t.layout.First, t.layout.End), func(row int) bool {
		cell := t.tab.Row(row).At(column)
		return t.layout.Label(row).Role == layout.Record && !cell.IsBlank() && !cell.IsUnticked()
	})
}

// writerOf returns the claim of another sync that would undo what this one writes in a field's column.
// Syncs that only add rows undo nothing, and version 1 does not say whether a sync does more.
func (t *table) writerOf(i int, others []grid.Claim) *grid.Claim {
	for _, other := range t.inSameTable(others) {
		bothOnlyAdd := !t.records.spec.Mode.Updates && (other.OnlyAdds || other.Version == 0)
		isWritten := func(header string) bool { return slices.Contains(ownHeaders(other), header) }
		if !bothOnlyAdd && slices.ContainsFunc(t.digestsOf(i), isWritten) {
			return &other
		}
	}
	return nil
}

// ownHeaders returns the headers of a claim, apart from those of its identifier, which syncs share.
func ownHeaders(claim grid.Claim) []string {
	return slices.DeleteFunc(slices.Clone(claim.Headers),
		func(h string) bool { return slices.Contains(claim.Identifier, h) })
}

// inSameTable leaves out the claims of syncs whose header stands elsewhere in the tab.
func (t *table) inSameTable(claims []grid.Claim) []grid.Claim {
	return slices.DeleteFunc(slices.Clone(claims), func(claim grid.Claim) bool {
		if t.records.spec.NoHeader {
			return claim.StartRow != t.records.spec.Start.Row
		}
		row, found := t.headerRowOf(claim, claim.Headers)
		return !found || row != t.Header
	})
}

// headerRowOf returns the first row from a claim's start that has the most of some headers.
func (t *table) headerRowOf(claim grid.Claim, headers []string) (best int, found bool) {
	most := 0
	for row := claim.StartRow; row < claim.StartRow+layout.HeaderRows; row++ {
		count := 0
		for key := range layout.Headers(t.tab.Row(row), 0) {
			if slices.Contains(headers, digest(key)) {
				count++
			}
		}
		if count > most {
			best, most = row, count
		}
	}
	return best, most > 0
}

// predecessor returns the claim whose every column this sync now writes, as when it has been renamed.
func (t *table) predecessor(neighbours []grid.Claim) *grid.Claim {
	for _, other := range neighbours {
		if len(t.withoutOurs(other).Headers) == 0 {
			return &other
		}
	}
	return nil
}

// withoutOurs returns another sync's claim, once this one has taken over the columns that both write.
// If that leaves it only an identifier, it has no headers.
func (t *table) withoutOurs(other grid.Claim) grid.Claim {
	var taken, shared []string
	for i, f := range t.records.fields {
		if f.identity {
			shared = append(shared, t.digestsOf(i)...)
		} else {
			taken = append(taken, t.digestsOf(i)...)
		}
	}
	left := other
	left.Headers = slices.DeleteFunc(slices.Clone(other.Headers),
		func(h string) bool { return slices.Contains(taken, h) })
	hasOwn := slices.ContainsFunc(ownHeaders(left), func(h string) bool { return !slices.Contains(shared, h) })
	if !hasOwn && len(left.Headers) < len(other.Headers) {
		left.Headers = nil
	}
	return left
}

// updateOthers returns the other syncs' claims that change: those that --adopt takes
// columns from, and those that no longer hold any, which go so that the metadata never fills.
func (t *table) updateOthers(others []grid.Claim) (changed []grid.Claim) {
	spec := t.records.spec
	for _, other := range others {
		updated := other
		if spec.Adopt && len(t.inSameTable([]grid.Claim{other})) > 0 {
			updated = t.withoutOurs(other)
		}
		if t.holdsNoColumn(other) {
			updated.Headers = nil
		}
		if len(updated.Headers) != len(other.Headers) {
			changed = append(changed, updated)
		}
	}
	return changed
}

func (t *table) holdsNoColumn(other grid.Claim) bool {
	headers := ownHeaders(other)
	if len(headers) == 0 {
		headers = other.Headers
	}
	// A header further down may not have been read, and a sync without one has none to find.
	isInSight := other.StartRow <= t.records.spec.Start.Row && !t.records.spec.NoHeader
	_, found := t.headerRowOf(other, headers)
	return isInSight && !found
}
