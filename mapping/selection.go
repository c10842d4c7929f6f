package mapping

import (
	"slices"
	"strings"

	"sheetsync/mapping/fold"
)

// Selection says which of a result's columns a sync writes, and how.
type Selection struct {
	Fields     []Field // none means every column, under its own name
	AllColumns bool    // the columns that Fields does not list come too
	AsListed   bool    // a new tab has the fields in their order, and not in that of the alphabet
	ParseText  bool

	Exclude           []string
	ExcludesByDefault bool // Exclude is for many syncs, so that a result need not have its columns

	// AsksFor reports whether the query names a column, and does not only get it through a wildcard. It may be nil.
	AsksFor     func(column string) bool
	AddsColumns bool // also those that the query does not ask for

	Pivot     *Pivot
	SplitBy   string
	NamedBy   []string // the columns whose values stand in the names of its parts
	SectionBy string   // the column whose values have a section each; it need not be written
	ShareBy   string   // the column that says who may see the rows
}

// TakesAllColumns reports whether columns come that the file does not list.
func (s Selection) TakesAllColumns() bool { return len(s.Fields) == 0 || s.AllColumns }

// Excludes reports whether the file keeps a column out of the tab.
func (s Selection) Excludes(column string) bool {
	return slices.ContainsFunc(s.Exclude, func(name string) bool { return fold.Same(name, column) })
}

// FieldOf returns the field for one of the query's columns, as far as the file tells it.
func (s Selection) FieldOf(column string) Field {
	if i := slices.IndexFunc(s.Fields, func(f Field) bool { return strings.EqualFold(f.From, column) }); i >= 0 {
		return s.Fields[i]
	}
	return Field{Header: column, From: column}
}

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

// Pivot makes a column for each value of one of the query's, and fills it from another.
//
//	id  month    amount         id  2025-01  2025-02
//	7   2025-02  5              7   3        5
//	7   2025-01  3              9            4
//	9   2025-02  4
type Pivot struct {
	Columns, Values string
	Format          string // a Sheets number pattern, for the new headers that are dates or numbers
	Field           Field  // the format, type and width of the new columns
}

// SharedHeader returns the first of some headers that would find the same column as any of some others.
func SharedHeader(headers, others []string) (string, bool) {
	for _, header := range headers {
		if slices.ContainsFunc(others, func(other string) bool { return fold.Header(header) == fold.Header(other) }) {
			return header, true
		}
	}
	return "", false
}
