package table

import (
	"maps"
	"slices"

	"sheetsync/mapping/base"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// Edits are how a table's synced cells differ from its base.
type Edits struct {
	Rows      map[int]bool // that hold something which the sync did not leave there
	AreUntold bool         // some rows do, and they are too many to tell which

	// Unidentified are the rows whose identifier someone has emptied, by their records.
	Unidentified map[int]int
	// HoldsBack says that there may be more such rows, so that no record is to be added.
	HoldsBack bool

	exchanged []int       // the rows that have each other's values; maybe none is known
	isSorted  bool        // three or more have
	former    base.Counts // what the edited rows held: their pairs or, without an identifier, their keys
	digester  base.Digester
}

// WasLeftAs reports whether an edited row held some cells when the sync last left it.
func (e Edits) WasLeftAs(cells grid.Row) bool {
	if len(e.former) == 0 {
		return false
	}
	digest := e.digester.Of(cells.Cells(nil, 0))
	if !e.digester.IsKeyed() {
		return e.former[digest.Key] > 0
	}
	return e.former[digest.Pair()] > 0
}

// Covers reports whether the base knows what a column held.
func (e Edits) Covers(column int) bool { return slices.Contains(e.digester.Values.Indexes(), column) }

// CheckOrder fails if someone has sorted a table's identifiers without their rows.
func (e Edits) CheckOrder() error {
	if !e.isSorted {
		return nil
	}
	var rows problem.Sample
	for _, row := range e.exchanged {
		rows.Add(problem.RowNumber(row))
	}
	return problem.IdentifiersSorted(rows)
}

// minExchanged is how many rows it takes for an exchange to be no correction.
const minExchanged = 3

// findEdits compares the values of a keyed table's own rows with its base.
func findEdits(t *Table) (edits Edits) {
	o, own := &t.ownership, t.Tab.Claim
	edits.digester = o.digester
	if o.stored == nil || own == nil || own.Values == nil || own.Values.Of != o.digester.Values.Name() {
		return edits
	}
	edits.Rows = map[int]bool{}
	now := base.Base{Digester: o.digester}
	var rows []int
	for row, digest := range o.digests {
		isReturned := t.Match(row) != record.Unmatched
		switch {
		case o.owns(row) || o.isUnsure && isReturned:
			now.Add(digest, 1)
			rows = append(rows, row)
		case isReturned:
			edits.Rows[row] = true // it has been people's until now
		}
	}
	if sum, paired := now.Sums(); paired != own.Values.Paired {
		edits.compare(o.digests, rows, *own.Values, sum == own.Values.Sum)
	}
	return edits
}

// compare finds which of some rows have been edited, given that any has.
func (e *Edits) compare(digests []base.Row, rows []int, stored base.Values, hasSameValues bool) {
	pairs := make([]base.Digest, len(rows))
	for i, row := range rows {
		pairs[i] = digests[row].Pair()
	}
	difference, isKnown := stored.Pairs.Sketch().Compare(pairs)
	if !isKnown || stored.Pairs == "" {
		e.AreUntold, e.isSorted = true, hasSameValues
		return
	}
	var edited []int
	for i, row := range rows {
		if difference.Extra.Take(pairs[i]) {
			e.Rows[row], edited = true, append(edited, row)
		}
	}
	if e.former, e.exchanged = difference.Missing, edited; !hasSameValues {
		e.exchanged = inCycles(digests, edited, e.former)
	}
	e.isSorted = len(e.exchanged) >= minExchanged
}

// inCycles returns those of some edited rows that have handed their values round, whatever the others have done.
// Values that several of them hold show nothing.
func inCycles(digests []base.Row, edited []int, former base.Counts) (cycling []int) {
	holders := map[base.Digest]int{}
	for _, row := range edited {
		holders[digests[row].Values]++
	}
	giver := map[int]int{}
	for _, row := range edited {
		hadThem := func(other int) bool {
			return former[base.Row{Key: digests[other].Key, Values: digests[row].Values}.Pair()] > 0
		}
		if i := slices.IndexFunc(edited, hadThem); i >= 0 && holders[digests[row].Values] == 1 {
			giver[row] = edited[i]
		}
	}
	for _, row := range slices.Sorted(maps.Keys(giver)) {
		at, hasGiver := giver[row], true
		for steps := 0; hasGiver && at != row && steps < len(giver); steps++ {
			at, hasGiver = giver[at]
		}
		if hasGiver && at == row {
			cycling = append(cycling, row)
		}
	}
	return cycling
}
