package grid

import "slices"

// Sections are the runs of records between a table's headings and totals, down the tab.
// A table without records has one of no rows, where the first would go.
type Sections []Area

// All returns the rows from the first record to the last.
func (s Sections) All() Area {
	if len(s) == 0 {
		return Area{}
	}
	return WholeRows(s[0].Top, s[len(s)-1].Bottom)
}

// At returns the section that a row joins if it is inserted there, or else all of them.
func (s Sections) At(row int) Area {
	if i, isInOne := slices.BinarySearchFunc(s, row, byRow); isInOne {
		return s[i]
	}
	return s.All()
}

func byRow(section Area, row int) int {
	switch {
	case section.Bottom < row:
		return -1
	case section.Top > row:
		return 1
	default:
		return 0
	}
}

// After returns the sections once some rows have been inserted.
func (s Sections) After(insertion Insertion) Sections {
	s = slices.Clone(s)
	for i, section := range s {
		if section.Top > insertion.At {
			s[i].Top += insertion.Count
		}
		s[i].Bottom = insertion.Row(section.Bottom)
	}
	return s
}
