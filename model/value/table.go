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
}

// Table is a warehouse table that exists.
type Table struct {
	Columns []Column
	Rows    int
	Owned   bool // sheetsync created or adopted it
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
