package record

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"sheetsync/mapping"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/fold"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// Field is a column that a sync writes, once it has found its column in the query's result.
type Field struct {
	mapping.Field
	Column    string // its name in the result
	Rank      int    // its place in the file or the query
	IsKey     bool   // it is part of the identifier
	IsListed  bool   // in the file's fields
	IsPivoted bool
	Value     grid.Cell // a pivot's header as a date or a number, if it spells one

	// The forms of its header.
	Folded, Loose, Digest string

	Has Traits

	source, linkSource int // columns of the result
}

// Traits are what a field's values have turned out to include.
type Traits struct {
	Values                 int // how many
	Formulas, Dates, Times bool
	Text, ISOText          bool
	Units                  bool // money or percentages
}

// Headed returns a field of which only the header is known.
func Headed(header string) Field {
	f := Field{Field: mapping.Field{Header: header}}
	f.foldHeader()
	return f
}

func (f *Field) foldHeader() {
	f.Folded, f.Loose = fold.Header(f.Header), fold.Loose(f.Header)
	f.Digest = claim.Digest(f.Folded)
}

// observe notes what one of the field's values is like.
func (f *Field) observe(cell grid.Cell) {
	has := &f.Has
	if !cell.IsBlank() {
		has.Values++
	}
	has.Formulas = has.Formulas || cell.Formula != ""
	has.Text = has.Text || cell.Kind == grid.Text
	has.Dates = has.Dates || cell.Format.IsTemporal()
	has.Times = has.Times || cell.Format == grid.DateTimeFormat
	has.Units = has.Units || cell.Format != grid.Format{} && !cell.Format.IsTemporal()
	if f.IsKey && !has.ISOText {
		_, has.ISOText = value.ParseISO(cell.Text)
	}
}

// Parts is how many of some fields are the identifier's, which come first.
func Parts(fields []Field) (parts int) {
	for parts < len(fields) && fields[parts].IsKey {
		parts++
	}
	return parts
}

// MissingColumn is an identifier, or a field, that names no column of the query.
type MissingColumn struct {
	Header string // of the field
	Cause  error
}

func (e MissingColumn) Unwrap() error { return e.Cause }

func (e MissingColumn) Error() string {
	if e.Header == "" {
		return fmt.Sprintf("identifier: %v", e.Cause)
	}
	return fmt.Sprintf("field %q: %v", e.Header, e.Cause)
}

// arrange returns the fields in the order of a new tab: the identifier, the others, and a pivot's columns.
func arrange(spec mapping.Spec, fields []Field, columns, pivoted []string) (_ []Field, err error) {
	for n, header := range pivoted {
		f := Field{Field: spec.Selection.Pivot.Field, source: len(columns) + n, IsPivoted: true}
		f.Header, f.From, f.Column, f.Value = header, header, header, headerValue(header)
		fields = append(fields, f)
	}
	for i := range fields {
		fields[i].Rank = i
	}
	var parts []Field
	for _, name := range spec.Identifier.Columns {
		source, missing := findColumn(columns, name)
		if missing != nil {
			err = problem.Join(err, MissingColumn{Cause: missing})
			continue
		}
		column := columns[source]
		part := Field{Field: mapping.Field{Header: column, From: name}, Column: column, source: source}
		if i := slices.IndexFunc(fields, func(f Field) bool { return f.source == source }); i >= 0 {
			part = fields[i]
			fields = slices.Delete(fields, i, i+1)
		}
		if part.Type == mapping.Formula {
			return nil, problem.FormulaIdentifier(name)
		}
		part.IsKey = true
		parts = append(parts, part)
	}
	if !spec.Selection.AsListed {
		alphabet := collate.New(language.Und, collate.Loose)
		others := fields[:len(fields)-len(pivoted)]
		slices.SortStableFunc(others, func(a, b Field) int { return alphabet.CompareString(a.Header, b.Header) })
	}
	return slices.Concat(parts, fields), err
}

// findColumn prefers the exact name, but lets id find the ID of a warehouse that folds names.
func findColumn(columns []string, name string) (int, error) {
	if i := slices.Index(columns, name); i >= 0 {
		return i, nil
	}
	alike := func(column string) bool { return strings.EqualFold(column, name) }
	i := slices.IndexFunc(columns, alike)
	switch {
	case i < 0:
		return 0, problem.NoSuchColumn(name, columns)
	case slices.ContainsFunc(columns[i+1:], alike):
		return 0, problem.AmbiguousColumn(name)
	}
	return i, nil
}

// foldHeaders gives the fields the forms of their headers, and fails unless a tab can tell those apart.
func foldHeaders(spec mapping.Spec, fields []Field) error {
	if i := slices.IndexFunc(fields, func(f Field) bool { return spec.IsInput(f.Header) }); i >= 0 {
		return problem.InputSynced(fields[i].Header, spec.Name)
	}
	if len(fields) == 0 || len(fields) > grid.MaxColumns {
		return problem.ColumnCount(len(fields))
	}
	headers := map[string]string{}
	for i := range fields {
		f := &fields[i]
		if f.foldHeader(); f.Folded == "" {
			return problem.UnnamedColumn(f.source)
		}
		if other, isTaken := headers[f.Folded]; isTaken {
			return problem.HeadersAlike(other, f.Header)
		}
		headers[f.Folded] = f.Header
	}
	return nil
}

// SortField is a field to keep the records in the order of.
type SortField struct {
	Field      int
	Descending bool
}

func findSortFields(keys []mapping.SortKey, fields []Field) (found []SortField, err error) {
	for _, key := range keys {
		i := slices.IndexFunc(fields, func(f Field) bool { return fold.Same(f.From, key.Name) })
		if i < 0 {
			i = slices.IndexFunc(fields, func(f Field) bool { return fold.Same(f.Header, key.Name) })
		}
		if i < 0 || fields[i].Type == mapping.Formula {
			var names []string
			for _, f := range fields {
				names = append(names, f.From)
			}
			return nil, problem.NoColumnToSortBy(key.Name, names)
		}
		found = append(found, SortField{i, key.Descending})
	}
	return found, nil
}
