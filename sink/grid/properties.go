package grid

import "slices"

// Properties are what a tab has apart from its cells, as it was when its spreadsheet was opened.
type Properties struct {
	Title        string
	Frozen       int // rows
	Merges       Merges
	Tables       []NativeTable
	Locks        []Lock
	Warnings     []Warning
	IsFiltered   bool // a filter is on, and some requests skip the rows that it hides
	HasCharts    bool
	DecimalComma bool // in the spreadsheet's locale, whose formulas then have ; between arguments
}

// NativeTable is a range that Sheets knows as a Table.
type NativeTable struct {
	ID, Name string
	Area
	HasFooter bool
	Typed     []int // the columns whose type decides their number format
}

// Table returns the native Table with an ID, or else the zero one.
func (p Properties) Table(id string) NativeTable {
	for _, table := range p.Tables {
		if table.ID == id {
			return table
		}
	}
	return NativeTable{}
}

// HasType reports whether a cell lies in a typed column of a native Table.
func (p Properties) HasType(at Address) bool {
	return slices.ContainsFunc(p.Tables, func(table NativeTable) bool {
		return at.Row > table.Top && at.Row < table.Bottom && slices.Contains(table.Typed, at.Column)
	})
}

// BodyEnd is the row under its last record.
func (t NativeTable) BodyEnd() int {
	if t.HasFooter {
		return t.Bottom - 1
	}
	return t.Bottom
}

// Merges are the merged cells of a tab, by each row that they reach.
type Merges map[int][]Area

// NewMerges indexes merged ranges.
func NewMerges(areas ...Area) Merges {
	merges := Merges{}
	for _, area := range areas {
		for row := area.Top; row < area.Bottom; row++ {
			merges[row] = append(merges[row], area)
		}
	}
	return merges
}

// MergeAt returns the merge that a cell is part of. Only its first cell holds a value.
func (p Properties) MergeAt(at Address) (Area, bool) {
	for _, merge := range p.Merges[at.Row] {
		if merge.Contains(at) {
			return merge, true
		}
	}
	return Area{}, false
}

// IsLocked reports whether the account may not edit a cell.
func (p Properties) IsLocked(at Address) bool {
	return slices.ContainsFunc(p.Locks, func(lock Lock) bool { return lock.Covers(at) })
}
