package model

import "sheetsync/model/value"

// LoadMode is what an import does with the rows that a table has.
type LoadMode string

// The load modes.
const (
	Replace LoadMode = "replace"
	Append  LoadMode = "append"
	Upsert  LoadMode = "upsert"
)

// Choices lists the load modes.
func (LoadMode) Choices() []string { return []string{"replace", "append", "upsert"} }

// Planner says what to load, given the table as it is, or nil if it is missing.
type Planner func(existing *value.Table) (Load, error)

// Load is rows for a table, and the columns that it must have to hold them.
type Load struct {
	Mode         LoadMode
	Columns      []value.Column // one whose kind differs from the table's is retyped
	Identifier   []int          // which of them
	Rows         int
	Spared       int // so many more rows are not loaded, but keep theirs in the table from being deleted
	Row          func(i int, into []value.Value)
	FormerRow    func(i int, into []value.Value) // as the table may have its identifier; may be nil
	CreateClause string
	Adopt        bool
}

// Loaded counts what a load did.
type Loaded struct{ Added, Updated, Unchanged, Deleted int }

// Reviser says what to load into a table and into the log of its changes, given both as they are.
type Reviser func(Stored) (table, log Load, err error)

// Stored is a table and its log, while they are locked. Either is nil if it is missing.
type Stored struct {
	Table, Log *value.Table
	Scan       value.Scan // of the table
}

// RowFunc is a Consumer that needs no names.
type RowFunc func([]value.Value) error

// Columns implements Consumer.
func (RowFunc) Columns([]string) error { return nil }

// Row implements Consumer.
func (f RowFunc) Row(values []value.Value) error { return f(values) }
