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
	Total                       // likewise, and it sums up records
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

// NewSurvey surveys a tab in which the table's place is known.
func NewSurvey(records *Records, tab *grid.Snapshot, place Place) Survey {
	t := &table{Place: place, records: records, tab: tab}
	t.findEnd()
	survey := Survey{
		Place:    place,
		Mode:     records.spec.Mode,
		NoHeader: records.spec.NoHeader,
		Parts:    len(records.identifier.parts),
		End:      t.end,
		Rows:     make([]Standing, len(tab.Rows)),
		Key:      records.identifier.ofRow,
		Decides:  records.decides,
	}
	for row := place.Header + 1; row < len(tab.Rows); row++ {
		survey.Rows[row] = t.standing(row)
	}
	return survey
}

// Standing returns what the sync makes of a row, which may lie outside the tab's content.
func (s Survey) Standing(row int) Standing {
	if row < 0 || row >= len(s.Rows) {
		return Surrounding
	}
	return s.Rows[row]
}

func (t *table) standing(row int) Standing {
	mode := t.records.spec.Mode
	key := t.key(row)
	_, known := t.records.index[key]
	switch {
	case row >= t.end && layout.IsTotal(t.tab.Row(row).Cells(nil, 0), row):
		return Total
	case row >= t.end, mode.Keyed && key == "":
		return Surrounding
	case !known && t.mayDelete(row):
		return Dispensable
	case mode.Positional(), t.records.decides(key):
		return Synced
	default:
		return Kept
	}
}

func (r *Records) decides(key string) bool {
	if record, known := r.index[key]; known {
		return record != rejected
	}
	return key != "" && r.spec.Mode.Clears
}
