package mapping

import (
	"maps"
	"strings"

	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

// sieve holds, for each part of the identifier, every reading of the tab's cells. A nil sieve passes all.
type sieve []map[string]bool

func (s sieve) passes(key string) bool {
	if s == nil {
		return true
	}
	for i, part := range strings.SplitN(key, separator, len(s)) {
		if !s[i][layout.Visible(part)] {
			return false
		}
	}
	return true
}

func newSieve(id identifier, tab *grid.Snapshot, columns []int) sieve {
	s := make(sieve, len(id.parts))
	for part := range s {
		s[part] = map[string]bool{}
		for _, row := range tab.Rows {
			// The values still to come may turn out to be dates or not.
			for _, guess := range []field{{}, {hasDates: true}} {
				for _, text := range id.readings(&guess, row.At(columns[part])) {
					s[part][text] = true
				}
			}
		}
	}
	return s
}

// Narrow drops the records that match no row of the tab, now and as they come.
// In a mode that adds no rows only matches count, so a result of any size can then be read.
func (r *Records) Narrow(tab Tab) error {
	t, err := findHeader(r, tab)
	if err != nil {
		return err
	}
	r.wanted = newSieve(r.identifier, tab.Snapshot, t.Columns)
	maps.DeleteFunc(r.index, func(_ string, at int32) bool { return at != rejected })
	rows := r.rows
	r.rows = nil
	for _, row := range rows {
		if key := r.identifier.ofRecord(row.Cells(r.buffer, len(r.fields))); r.wanted.passes(key) {
			r.keep(key, row)
		} else {
			r.sieved++
		}
	}
	return nil
}
