package undo

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/journal"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// byKey finds each row by its identifier, so it is right after any sort.
func byKey(c *comparison) *diff.Diff {
	d := diff.New(c.Table)
	if d.Drags = dragBack(c); d.Drags != nil {
		return d
	}
	diff.Headers(d, c.gone)
	var removed []int
	seen := map[record.Key]int{}
	for row := c.Layout.First; row < c.Layout.End; row++ {
		key := c.Key(row)
		if traces := c.run.byKey[key]; c.IsRecord(row) && seen[key] < len(traces) {
			if t := traces[seen[key]]; t.op != grid.Insert {
				undoRow(d, c, row, t)
			} else if c.mayRemove(row, t) {
				removed = append(removed, row)
			}
			seen[key]++
		}
	}
	var deleted []*trace
	for _, t := range c.run.traces {
		switch seen[t.key]--; {
		case seen[t.key] >= 0:
		case t.op == grid.Delete:
			deleted = append(deleted, t)
		case t.op == grid.Update:
			c.left.Add(t.key.Example().Because("its row is gone"))
			d.Skipped = append(d.Skipped, t.record)
		}
	}
	putBackInPlace(d, c, deleted)
	d.Delete(removed)
	return d
}

// undoRow plans for a row that the run has updated, or that it has deleted and that is there again.
func undoRow(d *diff.Diff, c *comparison, row int, t *trace) {
	switch {
	case t.op == grid.Update:
		restore(d, c, row, t)
	case !c.holds(row, t.old):
		c.left.Add(problem.Row(row).Because(problem.Quote(t.key.Spelt()) + " is there again, with other values"))
		d.Skipped = append(d.Skipped, t.record)
	}
}

// restore gives each cell that still holds what the run wrote what it held before.
func restore(d *diff.Diff, c *comparison, row int, t *trace) {
	change := grid.Change{Op: grid.Update, Row: row, Record: t.record, Old: c.Tab.Row(row)}
	cells := change.Old.Cells(nil, c.Width())
	for _, field := range t.written {
		if field < c.Parts || !c.hasColumn(field) {
			continue
		}
		at := grid.Address{Row: row, Column: c.Columns[field]}
		have, old, written := &cells[at.Column], reentered(t.old.At(field), row-t.row), t.new.At(field)
		if isAsWritten(*have, written) {
			restoreCell(&change, at.Column, have, old, written)
		} else if !isAsWritten(*have, old) {
			c.left.Add(problem.Cell(at).Was(old))
		}
	}
	if change.Values != nil || change.Formats != nil {
		change.New = grid.NewRow(cells...)
		d.Add(change)
	}
}

// restoreCell leaves a format or a link that someone has set since the run.
func restoreCell(change *grid.Change, column int, have *grid.Cell, old, written grid.Cell) {
	format := have.Format
	isBare := have.IsBlank() && format == (grid.Format{}) // as in a row that a repair has put back
	hasRunsFormat := (format == written.Format || isBare) && format != old.Format
	hasRunsLink := have.Link == written.Link && have.Link != old.Link
	if hasRunsFormat || hasRunsLink {
		format, have.Link = old.Format, old.Link
		change.Formats = grid.Including(change.Formats, column)
	}
	if !have.Holds(old) {
		old.Noted = have.Noted
		*have = old
		change.Values = grid.Including(change.Values, column)
	}
	have.Format = format
}

// putBackInPlace puts each deleted row back where it stood, or else at the end.
func putBackInPlace(d *diff.Diff, c *comparison, deleted []*trace) {
	if deleted == nil {
		return
	}
	rows := c.rowsByKey()
	slices.SortStableFunc(deleted, func(a, b *trace) int { return a.row - b.row })
	places, reached, spared := map[*trace]int{}, map[journal.Anchors]int{}, sparedUnder(c.run)
	for _, t := range deleted {
		place, isReached := reached[t.anchors]
		if !isReached {
			place = c.placeUnder(t.anchors, rows)
			for end := place + spared[t.anchors]; place < end && c.IsRecord(place); {
				place++
			}
		}
		for isBackAlready(c, place, t) {
			place++
		}
		places[t], reached[t.anchors] = place, place
	}
	slices.SortStableFunc(deleted, func(a, b *trace) int { return places[a] - places[b] })
	for n, t := range deleted {
		d.Add(c.putBack(t, places[t]+n))
	}
}

// sparedUnder counts the rows under each anchor that the run was yet to delete when it was cut short.
func sparedUnder(r *run) map[journal.Anchors]int {
	spared := map[journal.Anchors]int{}
	for _, t := range r.traces {
		if count, isKnown := spared[t.anchors]; t.op == grid.Delete && (!isKnown || t.slot < count) {
			spared[t.anchors] = t.slot
		}
	}
	return spared
}

func (c *comparison) rowsByKey() map[record.Key]int {
	rows := map[record.Key]int{}
	for row := c.Layout.First; row < c.Layout.End; row++ {
		rows[c.Key(row)] = row
	}
	return rows
}

// isBackAlready reports whether a row is one that stood between a deleted row and its anchors, and has been put back.
func isBackAlready(c *comparison, row int, t *trace) bool {
	return c.IsRecord(row) && slices.ContainsFunc(c.run.byKey[c.Key(row)], func(other *trace) bool {
		return other.op == grid.Delete && other.anchors == t.anchors && other.row < t.row
	})
}

// placeUnder returns where a row belongs, given the rows of the records by key. Without its anchors, that is last.
func (c *comparison) placeUnder(anchors journal.Anchors, rows map[record.Key]int) int {
	above, isThere := rows[anchors.Above]
	usual := above + 1
	switch {
	case anchors.Above == "":
		above, usual = c.HeaderRow, topOfFirstSection(c.Table)
	case !isThere:
		return c.Layout.End
	}
	if anchors.Heading != "" {
		if above, isThere = headingUnder(c.Table, above, anchors.Heading); !isThere {
			return usual
		}
		usual = startOfSection(c.Table, above+1)
	}
	place, isFound := pastBlanks(c.Table, above+1, anchors.Blanks)
	if !isFound || c.IsRecord(above) && c.wasSortedPastBlanks() {
		return usual
	}
	return place
}

// headingUnder returns the first heading or total under a row that has some words.
func headingUnder(t *table.Table, above int, words string) (row int, isFound bool) {
	for row := above + 1; row < t.Layout.Second; row++ {
		isHeading := !t.IsRecord(row) && t.Layout.Label(row).Role != layout.Blank
		if isHeading && table.WordsOf(t.Tab.Row(row)) == words {
			return row, true
		}
	}
	return 0, false
}

// pastBlanks returns where so many blank rows end, if only records stand between a row and those.
func pastBlanks(t *table.Table, row, blanks int) (_ int, isFound bool) {
	end := t.Tab.Size.Rows
	for ; blanks > 0 && row < end; row++ {
		switch {
		case t.Layout.Label(row).Role == layout.Blank:
			blanks--
		case t.IsRecord(row):
			end = len(t.Tab.Rows) // if people have deleted the blank rows, those under the tab's content are others
		default:
			return 0, false
		}
	}
	return row, blanks == 0
}

func (c *comparison) wasSortedPastBlanks() bool {
	return c.run.sorting.keys != nil && (c.Tab.Claim == nil || c.Tab.Claim.Sections == nil || c.HasHeadings())
}

// topOfFirstSection is the place of the first record, unless the total of a section without any stands above that.
func topOfFirstSection(t *table.Table) int {
	isTotal := func(row int) bool { return t.Layout.Label(row).Role == layout.Total }
	if slices.ContainsFunc(grid.Span(t.HeaderRow+1, t.Layout.First), isTotal) {
		return t.HeaderRow + 1
	}
	return t.Layout.First
}

// startOfSection passes over blank rows, if a record follows them.
func startOfSection(t *table.Table, top int) int {
	row := top
	for row < t.Layout.End && t.Layout.Label(row).Role == layout.Blank {
		row++
	}
	if t.IsRecord(row) {
		return row
	}
	return top
}
