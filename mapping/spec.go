// Package mapping turns a query's rows into records, and compares them with a tab to make a plan.
// It does no I/O.
//
// A Spec says how one sync writes its tab, and its Mode what it does to rows. Records holds the
// result as cells. Compare makes a Diff of the records and a Tab, and guards judge its plan.
//
// A field is a column that the sync writes. A record is a row that stands for one identifier, in
// the query or in the tab. The table is the header and the records; the rest is its surroundings.
package mapping

import (
	"sheetsync/sink/grid"
)

// Type is what a field's values are converted to. The zero Type keeps the warehouse's.
type Type string

// The types.
const (
	Text     Type = "text"
	Number   Type = "number"
	Date     Type = "date"
	DateTime Type = "datetime"
	Boolean  Type = "boolean"
	Formula  Type = "formula"
)

// Choices lists the types.
func (Type) Choices() []string {
	return []string{"text", "number", "date", "datetime", "boolean", "formula"}
}

// Field maps a column of the query to a header.
type Field struct {
	Header string
	From   string
	Format string // a Sheets number pattern
	Type   Type
	Width  int    // in pixels
	Link   string // the query's column that holds where its text leads
}

// Spec says how one sync writes its tab.
type Spec struct {
	Name       string
	Tab        string
	Mode       Mode
	Identifier []string
	Fields     []Field // none means every column, under its own name

	AllColumns        bool // the columns that Fields does not list come too
	Exclude           []string
	ExcludesByDefault bool                     // Exclude is for many syncs, so that a result need not have its columns
	AddsColumns       bool                     // also those that turn up unasked
	AsksFor           func(column string) bool // whether the query names a column, and does not only get it through a wildcard
	Precedent         *grid.Claim              // which says what columns the sync has had; nil on its first run

	Pivot   *Pivot
	Pivoted []string // the headers that it has made, which are the result's last columns
	ShareBy string   // the column that says who may see the rows
	SplitBy string
	Series  string // stands for the names that the parts of a split share
	Part    string // of the split that the tab is for
	Sort    []SortKey

	Inputs []Input
	Stored Stored // nil without a writeback
	Warns  bool   // people who edit a synced column

	Target       string
	Builds       map[string]string // the schema of each dbt model that it reads
	Descriptions map[string]string // for notes on the headers, by lower-case column

	Start      grid.Address
	NoHeader   bool
	AsListed   bool // keep the fields in their order
	LastWins   bool // rows that share an identifier are expected
	IgnoreCase bool
	ParseText  bool

	DecimalComma bool // in the spreadsheet's locale

	MinRows   int
	Allow     []Allowance
	Force     bool // pass the guards
	MaxDelete Limit
	Adopt     bool // accept the tab's headers as they are
}
