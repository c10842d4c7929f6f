package grid

import "slices"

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

// Starts reports whether the first change has the given op.
func (p Plan) Starts(op Op) bool { return len(p.Changes) > 0 && p.Changes[0].Op == op }

// CanJoin reports whether the change at i may share a batch with those before it. New headers
// and deletes go in batches of their own, and a batch spans no more rows than one read can check.
func (p Plan) CanJoin(i int, size Size) bool {
	first, next := p.Changes[0], p.Changes[i]
	switch {
	case first.Op == Head || (first.Op == Delete) != (next.Op == Delete):
		return false
	case next.Op == Delete:
		return (first.Row-next.Row)*size.Columns < PageCells
	case next.Op == Insert:
		return true
	default:
		return (next.Row-first.Row)*(p.Keys[len(p.Keys)-1]+1-p.Keys[0]) < PageCells
	}
}

// Cut returns the first n changes as a batch, and the rest. The claim never goes with
// new headers, which may yet turn out to be misplaced, but with the batch after them.
func (p Plan) Cut(n int) (batch, rest Plan) {
	batch, rest = p, p
	batch.Changes, rest.Changes = p.Changes[:n], p.Changes[n:]
	if p.Starts(Head) {
		batch.Claim = nil
	} else {
		rest.Claim = nil
	}
	if inserts := batch.Count(Insert); inserts > 0 && len(p.Fills) > 0 {
		batch.Changes, rest.Fills = slices.Clone(batch.Changes), slices.Clone(p.Fills)
		fillDown(batch.Changes[n-inserts:], rest.Fills)
	}
	return batch, rest
}

// fillDown gives the inserts their formulas, and leaves each fill as Sheets will have
// rewritten it. That depends on the rows inserted so far, so it is done batch by batch.
func fillDown(inserts []Change, fills []Fill) {
	values := slices.Clone(inserts[0].Values)
	for i, fill := range fills {
		fills[i].Formula = afterInsert(fill.Formula, inserts[0].Row, len(inserts))
		values = append(values, fill.From.Column)
	}
	slices.Sort(values)
	var cells []Cell
	for i, insert := range inserts {
		cells = insert.New.Cells(cells, values[len(values)-1]+1)
		for _, fill := range fills {
			cells[fill.From.Column].Formula = Drag(fill.Formula, insert.Row-fill.From.Row)
		}
		inserts[i].New, inserts[i].Values = NewRow(cells...), values
	}
}
