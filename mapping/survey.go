package mapping

import (
	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// Standing is what a sync makes of one row of a tab.
type Standing uint8

// The standings.
const (
	Surrounding Standing = iota // it is no record, and the sync never writes it
	Below                       // likewise, and it stands under the table
	Kept                        // it is a record that the sync leaves as it is
	Synced                      // it is a record whose synced cells the sync decides
	Dispensable                 // it is one that the sync would delete or write anew, with nothing of people's in it
)

// Survey is what a sync makes of a tab, as plain data. A repair needs no more than this.
type Survey struct {
	Place
	Mode     Mode
	NoHeader bool
	Parts    int        // how many of the columns are the identifier's
	End      int        // the row under the last record
	Rows     []Standing // of each row of the tab

	// Key returns the key of a row whose identifier stands in the given columns, or "" if it has none.
	Key func(row grid.Row, columns []int) string
	// Decides reports whether the sync decides what the synced cells of the record with this key hold.
	Decides func(key string) bool
}

// Survey surveys the tab at a later moment, at which the table's place is known.
func (d *Diff) Survey(tab *grid.Snapshot, place Place) Survey {
	t := d.tableIn(tab, place)
	survey := Survey{
		Place:    place,
		Mode:     t.records.spec.Mode,
		NoHeader: t.records.spec.NoHeader,
		Parts:    t.parts(),
		End:      t.layout.End,
		Rows:     make([]Standing, len(tab.Rows)),
		Key:      t.keyIn,
		Decides:  t.records.decides,
	}
	for row := place.Header + 1; row < len(tab.Rows); row++ {
		survey.Rows[row] = t.standing(row)
	}
	return survey
}

func (d *Diff) tableIn(tab *grid.Snapshot, place Place) *table {
	t := &table{Place: place, records: d.table.records, tab: tab, claim: d.table.claim, aliases: d.table.aliases}
	search := headerSearch{t.records.spec, t.records.fields, Tab{Snapshot: tab, Claim: t.claim}}
	_, t.inputs, _ = search.columnsWithInputs(grid.Address{Row: place.Header, Column: place.Left}) // in doubt, none
	t.findFormer(nil)
	t.matchRows()
	t.readLayout()
	return t
}

// Standing returns what the sync makes of a row, which may lie outside the tab's content.
func (s Survey) Standing(row int) Standing {
	if row < 0 || row >= len(s.Rows) {
		return Surrounding
	}
	return s.Rows[row]
}

func (t *table) standing(row int) Standing {
	switch label := t.layout.Label(row); {
	case row >= t.layout.End && (label.Role == layout.Total || label.Role == layout.Below):
		return Below
	case !label.IsRecord():
		return Surrounding
	case t.matches[row] == unmatched && t.mayDelete(row) && !t.hasPeoplesFormula(row):
		return Dispensable
	case t.records.spec.Mode.Positional(), t.records.decides(t.key(row)):
		return Synced
	default:
		return Kept
	}
}

// hasPeoplesFormula reports whether a synced cell holds a formula that the sync did not write.
// It may be a total's, whose text in a snapshot has not followed the rows that were deleted since.
func (t *table) hasPeoplesFormula(row int) bool {
	for i, cell := range t.synced(t.tab.Row(row)) {
		if cell.Formula != "" && !t.records.fields[i].hasFormulas {
			return true
		}
	}
	return false
}

func (r *Records) decides(key string) bool {
	if record, known := r.index[key]; known {
		return record != rejected
	}
	return key != "" && r.spec.Mode.Clears
}
