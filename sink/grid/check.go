package grid

import (
	"hash/maphash"
	"math"
	"slices"
)

// PageCells is about the most cells that one read should ask for.
const PageCells = 1 << 20

// Check compares part of the live tab with a snapshot, to learn whether anything has moved.
type Check struct {
	Area    Area
	Rows    []int // the rows that count; nil for all of the area
	Columns []int // likewise
	Strict  bool  // the results of formulas count
}

// Checks are read together, in one request.
type Checks []Check

// ColumnCheck checks some columns, given in ascending order, from row top up to bottom.
func ColumnCheck(columns []int, top, bottom int) Check {
	return Check{Area: Area{top, bottom, columns[0], columns[len(columns)-1] + 1}, Columns: columns}
}

// Areas returns what must be read.
func (checks Checks) Areas() []Area {
	areas := make([]Area, len(checks))
	for i, check := range checks {
		areas[i] = check.Area
	}
	return areas
}

// Fit reports whether one request can read the checks in a grid of the given size.
func (checks Checks) Fit(size Size) bool {
	cells := 0
	for _, check := range checks {
		cells += check.Area.Within(size).Cells()
	}
	return cells <= 2*PageCells
}

// Pass reports whether the view shows what the snapshot has.
func (checks Checks) Pass(want *Snapshot, view View) bool {
	return !slices.ContainsFunc(checks, func(check Check) bool { return !check.pass(want, view) })
}

func (c Check) pass(want *Snapshot, view View) bool {
	rows := c.Rows
	if rows == nil {
		bottom := len(want.Rows)
		for _, block := range view {
			bottom = max(bottom, block.Top+len(block.Rows))
		}
		rows = Span(c.Area.Top, min(c.Area.Bottom, bottom))
	}
	width := 0
	if c.Area.Right != End {
		width = c.Area.Right
	}
	var wanted, seen []Cell
	for _, row := range rows {
		seen = view.Cells(row, seen, width)
		wanted = want.Row(row).Cells(wanted, len(seen))
		seen = append(seen, make([]Cell, len(wanted)-len(seen))...)
		columns := c.Columns
		if columns == nil {
			columns = Span(c.Area.Left, min(c.Area.Right, len(wanted)))
		}
		for _, column := range columns {
			if !c.same(wanted[column], seen[column]) {
				return false
			}
		}
	}
	return true
}

func (c Check) same(want, seen Cell) bool {
	if c.Strict {
		return want.SameValue(seen)
	}
	return want.Resembles(seen) && (want.Noted || !seen.Noted)
}

// Span lists the numbers from first up to end.
func Span(first, end int) []int {
	numbers := make([]int, max(0, end-first))
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}

// Before returns what must hold for the batch to land where it is meant to: the header, the keys
// of the rows that it updates and of those around an insert, and all of each row that it deletes.
func (p Plan) Before() Checks {
	checks := p.anchors()
	var deleted []int
	for _, change := range slices.Backward(p.Changes) {
		if change.Op == Delete {
			deleted = append(deleted, change.Row)
		}
	}
	for _, rows := range clusters(deleted) {
		checks = append(checks, Check{Area: WholeRows(rows[0], rows[len(rows)-1]+1), Rows: rows})
	}
	if first, _, ok := p.inserted(); ok {
		checks = append(checks, ColumnCheck(p.Keys, max(0, first-1), first+1))
	}
	return checks
}

// After returns what holds once the batch has landed where it was meant to.
func (p Plan) After() Checks {
	checks := p.anchors()
	switch first, last, ok := p.inserted(); {
	case ok:
		checks = append(checks, ColumnCheck(p.Keys, max(0, first-1), first+1), ColumnCheck(p.Keys, last, last+2))
	case p.Starts(Delete):
		// A sort can put any row under a delete and leave its neighbours as they were.
		roll := ColumnCheck(p.Keys, 0, End)
		roll.Strict = p.Identified
		checks = append(checks, roll)
	case p.Starts(Head):
		// Whatever stands under a new header is someone else's, and about to be overwritten.
		checks = append(checks, ColumnCheck(p.Changes[0].Values, p.Header, End))
	}
	return checks
}

// anchors are the checks that are the same before and after.
func (p Plan) anchors() Checks {
	header := max(0, p.Header)
	checks := Checks{{Area: WholeRows(header, header+1)}}
	var updated []int
	for _, change := range p.Changes {
		if change.Op == Update || change.Op == Clear {
			updated = append(updated, change.Row)
		}
	}
	if !p.Identified {
		updated = withNeighbours(updated) // a row that was written whole looks right wherever it landed
	}
	for _, rows := range clusters(updated) {
		check := ColumnCheck(p.Keys, rows[0], rows[len(rows)-1]+1)
		check.Rows, check.Strict = rows, p.Identified
		checks = append(checks, check)
	}
	return checks
}

func withNeighbours(rows []int) []int {
	var all []int
	for _, row := range rows {
		all = append(all, max(0, row-1), row, row+1)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (p Plan) inserted() (first, last int, ok bool) {
	i := slices.IndexFunc(p.Changes, func(change Change) bool { return change.Op == Insert })
	if i < 0 {
		return 0, 0, false
	}
	return p.Changes[i].Row, p.Changes[len(p.Changes)-1].Row, true
}

// clusters splits ascending rows at their widest gaps, into few enough ranges for a URL.
func clusters(rows []int) [][]int {
	if len(rows) == 0 {
		return nil
	}
	const most, narrowest = 8, 100
	gap := max(narrowest, (rows[len(rows)-1]-rows[0])/most)
	var found [][]int
	start := 0
	for i := range rows {
		if i+1 == len(rows) || rows[i+1]-rows[i] > gap {
			found, start = append(found, rows[start:i+1]), i+1
		}
	}
	return found
}

// Witnesses returns columns, from the left, that tell the rows apart as well as all columns
// do. Where the rows have no identifier, these show whether any of them moved.
func (s *Snapshot) Witnesses() []int {
	width := s.Width()
	whole := make([]uint64, len(s.Rows))
	var cells []Cell
	for i, row := range s.Rows {
		cells = row.Cells(cells, width)
		for _, cell := range cells[:width] {
			whole[i] = cell.Mix(whole[i])
		}
	}
	var witnesses []int
	sofar := make([]uint64, len(s.Rows))
	for column, told, all := 0, 0, distinct(whole); column < max(1, width) && told < max(1, all); column++ {
		for i, row := range s.Rows {
			sofar[i] = row.At(column).Mix(sofar[i])
		}
		if now := distinct(sofar); now > told || column == 0 {
			witnesses, told = append(witnesses, column), now
		}
	}
	return witnesses
}

func distinct(hashes []uint64) int {
	return len(slices.Compact(slices.Sorted(slices.Values(hashes))))
}

var seed = maphash.MakeSeed()

// Mix folds c into a hash of the cells before it. Cells that resemble each other fold alike.
func (c Cell) Mix(hash uint64) uint64 {
	var own uint64
	switch {
	case c.Formula != "":
		own = 1
	case c.Spilled || c.Kind == Empty:
	case c.Kind == Text || c.Kind == Error:
		own = maphash.String(seed, c.Text)
	default:
		own = math.Float64bits(Round(c.Number)) + uint64(c.Kind)
	}
	return maphash.Comparable(seed, [2]uint64{hash, own})
}
