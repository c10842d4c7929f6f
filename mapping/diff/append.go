package diff

import (
	"hash/fnv"
	"io"
	"slices"
	"strconv"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// Appended rows have no identifier, so only the claim can tell a retry which of them are in the tab already.

// addAll appends the records that neither this run has added, nor one that it goes on with.
func (c *comparison) addAll(options Options) {
	records := c.Table.Records
	if c.Append = appendOf(c.Diff, options); records.FilledLen() == 0 {
		c.Skipped = grid.Span(0, records.Len())
		return
	}
	isOverwritten := c.Append == options.Append // in the claim, so that only the run knows how far it has come
	added := c.Append.Added
	if options.Append != nil && c.Append.Run != options.Append.Run {
		added = records.Len() // a rival has finished this run's, and another has begun its own
	}
	for n := range records.Len() {
		_, isTakenOut := slices.BinarySearch(options.TakenOut, n)
		isInTab := n < added && !isTakenOut || (isTakenOut || isOverwritten) && options.WasAdded(n)
		if records.Row(n).Width() == 0 {
			c.Skipped = append(c.Skipped, n)
		} else if !isInTab {
			c.inserts = append(c.inserts, n)
		}
	}
}

// appendOf returns the append that a run works on. It is that of an unfinished run, if that had the same result.
func appendOf(d *Diff, options Options) *claim.Append {
	records, own := d.Table.Records, d.Table.Tab.Claim
	var last claim.Append
	if own != nil && own.Append != nil {
		last = *own.Append
	}
	next := claim.Append{Run: options.Run, Result: digestOf(records), Total: records.FilledLen(), Last: last.Last}
	switch isUnfinished := last.Added < last.Total; {
	case options.Append != nil && last.Result != next.Result:
		return options.Append // a rival with another result has written since
	case options.Append != nil:
		return &last // which a rival with the same result may have helped along
	case isUnfinished && last.Result == next.Result:
		d.Problems.Add(problem.AppendResumed(last.Run, last.Total))
		return &last
	case next.Total == 0 && own != nil:
		return own.Append
	case isUnfinished:
		d.Problems.Add(problem.AppendUnfinished(last.Run, last.Added, last.Total))
	}
	return &next
}

func digestOf(records *record.Set) string {
	hash := fnv.New64a()
	var cells []grid.Cell
	for n := range records.Len() {
		cells = records.Row(n).Cells(cells, len(records.Fields))
		for _, cell := range cells {
			_, _ = io.WriteString(hash, cell.Entered()+"\x1f") // a hash takes anything
		}
	}
	return strconv.FormatUint(hash.Sum64(), 36)
}
