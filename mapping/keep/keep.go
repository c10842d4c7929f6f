// Package keep says whether one of a sync's older tabs may be deleted: only if people have left nothing in it.
//
//	    A      B      C        D
//	1   Stock                             a title that came with the template
//	2   id     count  Status
//	3   7      10              FALSE      an input that nobody has touched
//	4   9      20     recount             C4 is people's, so the tab is spared
package keep

import (
	"cmp"
	"fmt"
	"slices"

	"sheetsync/mapping"
	"sheetsync/mapping/panel"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Own is what a tab may hold besides its sync's table.
type Own struct {
	Stamp    *grid.Address  // the cell that the file names; nil for none
	Template *grid.Snapshot // the tab that it was copied from; nil for none

	IsStored func(grid.Address) bool // says so of an input that a writeback has; nil for none
}

// HasRecords reports whether the top of a tab shows any record of the sync that has claimed it.
func HasRecords(spec mapping.Spec, top table.Tab) bool {
	t := table.ByClaim(spec, top)
	return t != nil && t.Layout.End > t.Layout.First
}

// ReasonToSpare says what a claimed tab holds of people's, or returns "" if it holds nothing.
func ReasonToSpare(spec mapping.Spec, tab table.Tab, own Own) string {
	t, template := table.ByClaim(spec, tab), cmp.Or(own.Template, &grid.Snapshot{})
	switch {
	case tab.Charts > template.Charts:
		return "it has a chart"
	case len(tab.Others) > 0:
		return "another sync writes it too"
	case t == nil:
		return "its header is gone"
	}
	stamp, copied := grid.Address{Row: -1}, contentOf(template)
	if own.Stamp != nil {
		stamp = panel.StampIn(tab.Properties, *own.Stamp).Find(tab.Snapshot)
	}
	for at, cell := range panel.Without(tab.Snapshot).Cells() {
		note := tab.Extras[at].Note
		switch {
		case cell.Noted && !tab.Claim.HasNote(note) && !copied[content{column: at.Column, note: note}]:
			return fmt.Sprintf("%s has a note or a comment", at)
		case own.IsStored != nil && own.IsStored(at):
		case !isSyncs(t, at, cell) && at != stamp && !copied[contentOfCell(at, cell)]:
			return fmt.Sprintf("%s is no synced cell", at)
		}
	}
	if tab.Claim.HasEdits || table.IsChanged(t) {
		return "someone has added a row, or changed a synced cell"
	}
	return ""
}

// isSyncs reports whether a cell holds nothing but what the sync has put there.
func isSyncs(t *table.Table, at grid.Address, cell grid.Cell) bool {
	owner := t.Owner(at)
	isUntouchedInput := owner == table.Input && (at.Row == t.HeaderRow || cell.IsUnticked() && !cell.IsComputed())
	return owner.IsSynced() || isUntouchedInput || cell.IsBlank() || cell.Spilled
}

// content is a value, a formula or a note in some column. Its row does not count, since new records push it down.
type content struct {
	column               int
	value, formula, note string
}

func contentOfCell(at grid.Address, cell grid.Cell) content {
	if cell.Formula != "" {
		return content{column: at.Column, formula: grid.Shape(cell.Formula)}
	}
	return content{column: at.Column, value: cell.String()}
}

func contentOf(template *grid.Snapshot) map[content]bool {
	all := map[content]bool{}
	for at, cell := range template.Cells() {
		all[contentOfCell(at, cell)] = true
		if note := template.Extras[at].Note; note != "" {
			all[content{column: at.Column, note: note}] = true
		}
	}
	return all
}

// ReasonOfDependants names a formula elsewhere that would break if a tab were deleted, or returns "" if none would.
func ReasonOfDependants(title string, remote []grid.Remote) string {
	reaches := func(ref grid.Reference) bool { return ref.Reaches(title, "") }
	for _, formula := range remote {
		isElsewhere := formula.Tab != nil && formula.Home() != title
		if isElsewhere && slices.ContainsFunc(grid.References(formula.Text), reaches) {
			return formula.Place() + " refers to it"
		}
	}
	return ""
}
