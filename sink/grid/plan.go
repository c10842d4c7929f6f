package grid

import (
	"slices"
	"sort"
)

// Op is what a change does to its row.
type Op uint8

// The ops, in the order that a plan has them.
const (
	Head   Op = iota // write new headers
	Update           // write the cells that differ
	Clear            // empty the synced cells of a record that left the query
	Insert
	Delete
)

// NoRecord marks a change that writes no record of the query.
const NoRecord = -1

// Change is what happens to one row.
type Change struct {
	Op       Op
	Row      int // where the row is once the changes before this one have applied
	Record   int // which of the query's records this writes, or NoRecord
	Old, New Row
	Values   []int // the columns whose value is taken from New, ascending
	Formats  []int // the columns whose number format is
}

// Reach is how wide a row must be to hold the columns, which ascend.
func Reach(columns []int) int {
	if len(columns) == 0 {
		return 0
	}
	return columns[len(columns)-1] + 1
}

// Plan is a list of changes to one tab. Updates and inserts run down the tab, and deletes
// run up it, so that a plan can be cut anywhere. A batch is a plan that fits one request.
type Plan struct {
	Changes []Change
	Claim   *Claim // to be stored, if the tab's own is missing or outdated
	Fills   []Fill

	Header     int   // the header's row; -1 if the table starts at the top without one
	Keys       []int // the columns that tell rows apart, ascending
	Identified bool  // the keys are identifiers, whose values count even where formulas make them
}

// Claim is what a sync remembers in a tab's hidden metadata. Its JSON is a stored format.
type Claim struct {
	Sync    string             `json:"sync"`
	Tab     string             `json:"tab"`               // the name that the sync asked for
	Headers []string           `json:"headers"`           // a digest of each, since metadata is scarce
	Formats map[string]Pattern `json:"formats,omitempty"` // by digest
}

// Pattern tells the formats that a field's configuration put on cells from those that people set.
type Pattern struct {
	Now    string   `json:"now,omitempty"`
	Former []string `json:"former,omitempty"`
}

// Fill is a formula in one of people's columns that inserted rows get too.
type Fill struct {
	From    Address
	Formula string
}

// IsEmpty reports whether there is nothing to send.
func (p Plan) IsEmpty() bool { return len(p.Changes) == 0 && p.Claim == nil }

// Count returns how many changes have the given op.
func (p Plan) Count(op Op) int {
	count := 0
	for i := range p.Changes {
		if p.Changes[i].Op == op {
			count++
		}
	}
	return count
}

// Rows returns the rows from the first change to the last. The plan must have one.
func (p Plan) Rows() Area {
	first, last := p.Changes[0].Row, p.Changes[len(p.Changes)-1].Row
	return WholeRows(min(first, last), max(first, last)+1)
}

// Starts reports whether the first change has the given op.
func (p Plan) Starts(op Op) bool { return len(p.Changes) > 0 && p.Changes[0].Op == op }

// Shift returns where each row of a tab stands once a batch has applied. A deleted row gives way to the next.
func (p Plan) Shift() func(row int) int {
	var inserted, deleted []int // by the rows' numbers before the batch, ascending
	for _, change := range p.Changes {
		switch change.Op {
		case Insert:
			inserted = append(inserted, change.Row-len(inserted))
		case Delete:
			deleted = append(deleted, change.Row)
		default:
		}
	}
	slices.Reverse(deleted)
	return func(row int) int { return row + sort.SearchInts(inserted, row+1) - sort.SearchInts(deleted, row) }
}
