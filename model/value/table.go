package value

import (
	"slices"
	"strings"
)

// Column is a column of a warehouse table.
type Column struct {
	Name     string
	Kind     Kind // Null for a type that only the warehouse can check
	Imported bool // an import fills it from a header
	Origin   Origin
	Equality

	IsUntyped bool // it has only ever been blank, and is text for want of a value
	IsPinned  bool // a view or the like keeps its type from changing
}

// Origin is how an import knows a column of the tab again. Its texts are digests.
type Origin struct {
	Header, Neighbour string

	// Only where the header is missing, or not the only one of its kind.
	Values   string // the first few
	Rank, Of int
}

// Table is a warehouse table that exists.
type Table struct {
	Columns []Column
	Rows    int
	Owned   bool // sheetsync created or adopted it

	HasOrigins bool     // its mark is not of version 1
	Dependents []string // the tables that a delete would cascade to
}

// Column finds a column by name, whatever its letter case.
func (t *Table) Column(name string) (Column, bool) {
	if t == nil {
		return Column{}, false
	}
	i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
	}
	if i < 0 {
		return Column{}, false
	}
	return t.Columns[i], true
}

// Scan gives some columns of each of a table's rows to take, which must not keep the slice. One that it lacks is NULL.
type Scan func(columns []Column, take func([]Value) error) error
