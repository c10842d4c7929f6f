// Package base is what a table held when a run last left it. It holds digests, never values, and a few thousand
// characters serve for a table of any size.
//
// A Sketch of the rows' digests, less the same sketch of the tab as it is now, gives back just the rows that differ:
//
//	the base     the tab now     by identifiers     by values
//	7  10        7   10
//	9  20        9   25                             9 has had other values
//	4  3                         4 is missing
//	             90  5           90 is extra
//
// A Base is the form that follows a plan's batches. Rows and Values are the forms that a claim stores.
package base

import (
	"sheetsync/sink/grid"
)

// Rows says which of a table's rows a sync has written. The syncs of one table share it. Its JSON is a stored format.
type Rows struct {
	Of     string `json:"of"`               // the columns that the digests are of
	Own    Packed `json:"own"`              // the sketch of their keys
	Theirs Packed `json:"theirs,omitempty"` // the keys of people's rows that look like records
	Others Others `json:"others,omitempty"`
}

// MaxTheirs is how many of people's rows a claim lists.
const MaxTheirs = 500

// Others says what the rows are that look like records, and are neither a sync's nor listed. Mostly there are none.
type Others string

// What such rows can be.
const (
	Peoples Others = "people's"
	InDoubt Others = "in doubt"
)

// Values says what one sync's columns held. Its JSON is a stored format.
type Values struct {
	Of     string `json:"of"`
	Sum    Digest `json:"sum"`             // of the rows' values, whichever rows have them
	Paired Digest `json:"paired"`          // of the rows' values, each with its key
	Pairs  Packed `json:"pairs,omitempty"` // the sketch of those, if the tab has room for it
}

// Base is a table's base while it changes.
type Base struct {
	Digester
	keys, pairs Sketch
	sum, paired Digest
}

// Add adds a row some times, which may be negative.
func (b *Base) Add(row Row, times int) {
	if row.Key == None {
		return
	}
	pair := row.Pair()
	b.keys.Add(row.Key, times)
	b.pairs.Add(pair, times)
	b.sum = (b.sum + row.Values*Digest(times)) & mask
	b.paired = (b.paired + pair*Digest(times)) & mask
}

// After returns the base as a batch leaves it. A batch changes no row but the sync's own.
func (b Base) After(batch grid.Plan, tab *grid.Snapshot) Base {
	var cells []grid.Cell
	digest := func(row grid.Row) Row {
		cells = row.Cells(cells, 0)
		return b.Of(cells)
	}
	for _, change := range batch.Changes {
		if change.Op == grid.Head || change.Op == grid.Stretch {
			continue
		}
		old, written := digest(change.Old), digest(change.New)
		if b.IsKeyed() && old.Key == None && change.Op != grid.Insert {
			old.Key = digest(tab.WithMergedDown(change.Row, b.Key.Indexes())).Key
			written.Key = old.Key
		}
		if b.Add(old, -1); change.Op != grid.Delete {
			b.Add(written, 1)
		}
	}
	return b
}

// Sums returns the order-free sums of the rows' values: by themselves, and each with its key.
func (b *Base) Sums() (sum, paired Digest) { return b.sum, b.paired }

// Stored returns the base as a claim has it, without people's rows.
func (b Base) Stored() (Rows, Values) {
	values := Values{Of: b.Values.Name(), Sum: b.sum, Paired: b.paired, Pairs: b.pairs.Pack()}
	return Rows{Of: b.Name(), Own: b.keys.Pack()}, values
}
