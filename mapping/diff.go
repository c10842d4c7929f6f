package mapping

import (
	"fmt"
	"slices"

	"sheetsync/internal/phrase"
	"sheetsync/sink/grid"
)

// Diff is the plan that brings a tab in step with the records, and what was learnt in making it.
type Diff struct {
	Draft
	Skipped   []int // the records that the mode does not write
	Unmatched int   // the tab's records that the query did not return
	Doubled   bool  // the tab holds an identifier twice
	Problems  []string
}

// Draft is a plan that knows where the table stood when it was made, and so can be undone.
type Draft struct {
	Plan    grid.Plan
	records *Records
	table   table
}

// differ makes one Diff.
type differ struct {
	*Records
	Diff
	tab      *grid.Snapshot
	patterns []grid.Pattern // of each field
	byColumn []int          // the fields from left to right

	inserts []int         // records
	leavers []grid.Change // clears and deletes
	have    []grid.Cell
	want    []grid.Cell
}

// Diff compares the records with a tab. In append mode, it leaves out those that are already written.
//
// With the identifier id, in upsert mode:
//
//	query        tab                       plan
//	id  plan     1  id     Notes  plan
//	7   free     2  9      call   pro      update C2 to "team"
//	9   team     3  4             free     leave: 4 is not in the query
//	             4  Total         =COUNTA  insert 7 and "free" above this footer
func (r *Records) Diff(tab *grid.Snapshot, claim *grid.Claim, written func(record int) bool) (Diff, error) {
	t, err := r.locate(tab, claim)
	if err != nil {
		return Diff{}, err
	}
	d := differ{Records: r, tab: tab, Diff: Diff{Draft: Draft{records: r, table: t}}, byColumn: grid.Span(0, len(r.fields))}
	d.Plan = grid.Plan{Header: t.header, Keys: r.keys(t), Identified: r.spec.Mode.HasIdentifier()}
	slices.SortFunc(d.byColumn, func(a, b int) int { return t.columns[a] - t.columns[b] })

	claim, outdated := r.claim(claim)
	if outdated {
		d.Plan.Claim = claim
	}
	for _, f := range r.fields {
		d.patterns = append(d.patterns, claim.Formats[digest(f)])
	}

	d.head()
	switch r.spec.Mode {
	case Append:
		d.appendAll(written)
	case Overwrite:
		err = d.matchByPlace()
	default:
		err = d.matchByIdentifier()
	}
	if err != nil {
		return Diff{}, err
	}
	d.order()
	return d.Diff, nil
}

// InTheWay reports whether a cell lies in the table, or in a row that moves with it.
func (d Diff) InTheWay(at grid.Address) bool {
	return at.Row > d.table.header || at.Row == d.table.header && slices.Contains(d.table.columns, at.Column)
}

func (d *differ) head() {
	if len(d.table.added) == 0 {
		return
	}
	change := grid.Change{Op: grid.Head, Row: d.table.header, Record: grid.NoRecord, Old: d.tab.Row(d.table.header)}
	cells := change.Old.Cells(nil, d.width())
	for _, i := range d.table.added {
		column := d.table.columns[i]
		cells[column].Kind, cells[column].Text = grid.Text, d.fields[i].Header
		change.Values = append(change.Values, column)
	}
	change.New = grid.NewRow(cells...)
	d.Plan.Changes = append(d.Plan.Changes, change)
}

func (d *differ) width() int { return d.table.columns[d.byColumn[len(d.byColumn)-1]] + 1 }

func (d *differ) appendAll(written func(record int) bool) {
	for record, row := range d.rows {
		switch {
		case row.Width() == 0:
			d.Skipped = append(d.Skipped, record)
		case !written(record):
			d.inserts = append(d.inserts, record)
		}
	}
}

func (d *differ) matchByIdentifier() error {
	found := make([]bool, len(d.rows))
	strangers := map[string]bool{}
	var doubled phrase.Sample
	live := 0
	for row := d.table.header + 1; row < d.table.end; row++ {
		key := d.tabKey(d.tab.Row(row), d.table.columns)
		record, known := d.index[key]
		switch {
		case key == "" || known && record == rejected:
		case !known:
			d.Unmatched++
			if strangers[key] {
				doubled.Add("%s", quote(key))
			}
			strangers[key] = true
			if d.dropsLeavers() && d.leave(row) {
				live++
			}
		default:
			live++
			if found[record] {
				doubled.Add("%s", quote(key))
			}
			found[record] = true
			if d.spec.Mode != Add {
				d.update(row, int(record))
			}
		}
	}
	for record, inTab := range found {
		switch {
		case !inTab && d.spec.Mode != Update:
			d.inserts = append(d.inserts, record)
		case !inTab || d.spec.Mode == Add:
			d.Skipped = append(d.Skipped, record)
		}
	}
	d.Doubled = doubled.Count > 0
	if d.Doubled {
		d.Problems = append(d.Problems, fmt.Sprintf("the tab holds an identifier more than once, and those rows are treated alike: %s", doubled))
	}
	return d.spec.MaxDelete.Check(len(d.leavers), live)
}

func (d *differ) matchByPlace() error {
	first, count := d.table.header+1, len(d.rows)
	for count > 0 && d.rows[count-1].Width() == 0 {
		count-- // a blank row at the end is no row to the next run
	}
	writesFormulas := slices.ContainsFunc(d.fields, func(f field) bool { return f.hasFormulas })
	for row := first; row < d.table.end; row++ {
		if column, typed := d.table.typedBeside(d.tab.Row(row), d.table.left); typed {
			return fmt.Errorf("someone typed in %s, and overwrite cannot keep that beside its row, so nothing was written; "+
				"use mode: mirror with an identifier, or move it to another tab", grid.Address{Row: row, Column: column})
		}
		if !writesFormulas && isTotal(d.table.synced(d.tab.Row(row), d.have), row) {
			return fmt.Errorf("row %d sums up the rows above it but has more under it, so nothing was written; move it to the end", row+1)
		}
		if row-first < count {
			d.update(row, row-first)
		} else {
			d.leave(row)
		}
	}
	d.inserts = grid.Span(d.table.end-first, count)
	return d.spec.MaxDelete.Check(d.table.end-first-count, d.table.end-first)
}

func (d *differ) update(row, record int) {
	d.want = d.rows[record].Cells(d.want, len(d.fields))
	if change, differs := d.rewrite(row); differs {
		change.Op, change.Record, change.New = grid.Update, record, d.share(change.New, record)
		d.Plan.Changes = append(d.Plan.Changes, change)
	}
}

// share saves the memory of a row that is just its record, as in a tab that nobody has rearranged.
func (d *differ) share(row grid.Row, record int) grid.Row {
	if row == d.rows[record] {
		return d.rows[record]
	}
	return row
}

// rewrite returns the change that makes a row's synced cells those of d.want.
func (d *differ) rewrite(row int) (grid.Change, bool) {
	change := grid.Change{Row: row, Old: d.tab.Row(row)}
	d.have = change.Old.Cells(d.have, d.width())
	for _, i := range d.byColumn {
		if d.fields[i].identity {
			continue
		}
		column := d.table.columns[i]
		have, want := d.have[column], d.want[i]
		if !have.Holds(want) {
			change.Values = append(change.Values, column)
			d.have[column] = want
		}
		d.have[column].Noted, d.have[column].Format = have.Noted, reformat(have.Format, want, d.patterns[i])
		if d.have[column].Format != have.Format {
			change.Formats = append(change.Formats, column)
		}
	}
	if change.Values == nil && change.Formats == nil {
		return change, false
	}
	change.New = grid.NewRow(d.have...)
	return change, true
}

// order completes the plan: updates down the tab, then inserts, then deletes up the tab.
func (d *differ) order() {
	var deletes []grid.Change
	for _, change := range d.leavers {
		if change.Op == grid.Delete {
			deletes = append(deletes, change)
		} else {
			d.Plan.Changes = append(d.Plan.Changes, change)
		}
	}
	if len(deletes) < len(d.leavers) {
		slices.SortStableFunc(d.Plan.Changes, func(a, b grid.Change) int { return a.Row - b.Row })
	}
	d.insert()
	slices.Reverse(deletes)
	d.Plan.Changes = append(d.Plan.Changes, deletes...)
}
