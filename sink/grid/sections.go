package grid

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
