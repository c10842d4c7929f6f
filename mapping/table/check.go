package table

import (
	"slices"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// checkFields stops a run that would freeze a column which readers trust, or take over somebody else's.
func checkFields(t *Table) error {
	own, neighbours := t.Tab.Claim, claimsInSameTable(t.Header)
	for field, f := range t.Fields {
		if own.Holds(f.Digest) && !t.HasHeader(field) {
			return problem.HeaderGone(f.Header, t.HeaderRow, peoplesHeaders(t.Header))
		}
		if f.IsKey || !t.HasHeader(field) || own.Holds(f.Digest) {
			continue
		}
		if other := writerOf(t.Header, field, neighbours); other != nil {
			return problem.ColumnClaimed(other.Sync, f.Header, t.Columns[field])
		}
		isNewToClaim := own != nil && !t.Spec.NoHeader && !slices.ContainsFunc(t.digestsOf(field), own.EverHeld)
		if isNewToClaim && !f.IsListed && hasValues(t, t.Columns[field]) {
			return problem.ColumnTakeover(f.Header, t.Columns[field])
		}
	}
	return nil
}

// checkInputs stops a run that has lost sight of an input, or would take a warehouse's values for people's.
func checkInputs(h *Header) error {
	for i, input := range h.Spec.Inputs {
		header := claim.HeaderDigest(input.Header)
		if h.Tab.Claim.HasInput(header) && (h.Inputs[i] == Absent || slices.Contains(h.AddedInputs, i)) {
			return problem.InputGone(input.Header, h.HeaderRow, peoplesHeaders(h))
		}
		for _, other := range claimsInSameTable(h) {
			if other.Holds(header) && h.Inputs[i] != Absent {
				return problem.InputSynced(input.Header, other.Sync)
			}
		}
	}
	return nil
}

func peoplesHeaders(h *Header) (headers []string) {
	for column, cell := range h.Titles.Cells(nil, 0) {
		if !cell.IsBlank() && h.ColumnOwner(column) == People {
			headers = append(headers, layout.Displayed(cell))
		}
	}
	return headers
}

func hasValues(t *Table, column int) bool {
	return slices.ContainsFunc(grid.Span(t.Layout.First, t.Layout.End), func(row int) bool {
		cell := t.Tab.Row(row).At(column)
		return t.Layout.Label(row).Role == layout.Record && !cell.IsBlank() && !cell.IsUnticked()
	})
}

// writerOf returns the claim of another sync that would undo what this sync writes in a field's column, or nil.
// Syncs that only add rows undo nothing, and a claim of version 1 does not say whether its sync does more.
func writerOf(h *Header, field int, neighbours []claim.Claim) *claim.Claim {
	for _, other := range neighbours {
		bothOnlyAdd := !h.Spec.Mode.Updates && (other.OnlyAdds || other.Version == 0)
		isWritten := func(header string) bool { return slices.Contains(other.OwnHeaders(), header) }
		if !bothOnlyAdd && slices.ContainsFunc(h.digestsOf(field), isWritten) {
			return &other
		}
	}
	return nil
}

// CheckDoubles fails if a new column has a header like one of the sync's, and the base shows that the table has been
// found in the wrong one.
func CheckDoubles(t *Table) error {
	o, edits := &t.ownership, t.Edits
	if t.Adopts || t.Tab.Claim == nil || len(t.doubles) <= t.Tab.Claim.Doubles {
		return nil
	}
	own := 0
	for row := range o.isOwn {
		if o.isOwn[row] && !edits.Rows[row] {
			own++
		}
	}
	if o.isUnsure || edits.AreUntold || len(o.missing)+len(edits.former) > max(1, own) {
		return t.doubles[0]
	}
	return nil
}
