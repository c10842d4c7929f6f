package journal

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/record"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// These say where rows stood, so that an undo can put them back there.

// deletesOf returns the places and styles of the rows that a plan deletes, by the row that each delete names.
func deletesOf(d *diff.Diff, slots []int, extras map[grid.Address]grid.Extra) map[int]Edit {
	t, anchors, deletes := d.Table, map[int]Anchors{}, map[int]Edit{}
	under := map[Anchors]int{}
	for n, row := range d.Deleted {
		edit := Edit{Styles: stylesOf(extras, row, t.Tab.Size.Columns)}
		if t.Spec.Mode.Keyed {
			anchors[row] = anchorsAbove(t, row, anchors)
			edit.Anchors, edit.Slot = anchors[row], under[anchors[row]]
			under[edit.Anchors]++
		} else {
			edit.Slot, _ = slices.BinarySearch(slots, row)
		}
		deletes[d.Plan.Changes[len(d.Plan.Changes)-1-n].Row] = edit // the deletes end the plan, up the tab
	}
	return deletes
}

// movesOf returns where the rows of some drags stand, down the tab.
func movesOf(t *table.Table, drags []grid.RowDrag) (moves []Move) {
	anchors := map[int]Anchors{}
	for _, drag := range slices.SortedFunc(slices.Values(drags), func(a, b grid.RowDrag) int { return a.Row - b.Row }) {
		anchors[drag.Row] = anchorsAbove(t, drag.Row, anchors)
		moves = append(moves, Move{KeyOf(t.Tab.Row(drag.Row), t.Columns, t.Parts), anchors[drag.Row]})
	}
	return moves
}

// sortedBy returns the keys of the rows that an order sorts, or nil if it drags them.
func sortedBy(order grid.Order, tab *grid.Snapshot, entry Entry) (keys []record.Key) {
	for row := order.Top; order.Drags == nil && row < order.Rows().Bottom; row++ {
		keys = append(keys, KeyOf(tab.Row(row), entry.Columns, entry.Parts))
	}
	return keys
}

// anchorsAbove returns the anchors of one row, given those of the deleted rows above it.
func anchorsAbove(t *table.Table, row int, deleted map[int]Anchors) (anchors Anchors) {
	for row--; row > t.HeaderRow && !t.IsRecord(row); row-- {
		switch {
		case anchors.Heading != "":
		case t.Layout.Label(row).Role == layout.Blank:
			anchors.Blanks++
		default:
			anchors.Heading = table.WordsOf(t.Tab.Row(row))
		}
	}
	switch theirs, isDeleted := deleted[row]; {
	case isDeleted && anchors.Heading == "":
		return Anchors{theirs.Above, theirs.Heading, theirs.Blanks + anchors.Blanks}
	case isDeleted:
		anchors.Above = theirs.Above
	case row > t.HeaderRow:
		anchors.Above = record.PlainKeys(t.Parts).OfRow(t.Tab.Row(row), t.Columns)
	}
	return anchors
}
