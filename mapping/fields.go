package mapping

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// field is a Field that has found its column in the query's result.
type field struct {
	Field
	source     int  // the column of the result
	rank       int  // its place in the file or the query
	identity   bool // it is part of the identifier
	isListed   bool // in the file's fields
	isPivoted  bool
	linkSource int // the column of the result, if it has a Link

	key, looseKey string // the header, as headers are compared
	digest        string // the key, as claims have it

	// What its values turned out to include.
	hasFormulas, hasDates, hasTimes, hasText, hasISOText, hasUnits bool
}

// observe notes what one of the field's values is like.
func (f *field) observe(cell grid.Cell) {
	f.hasFormulas = f.hasFormulas || cell.Formula != ""
	f.hasText = f.hasText || cell.Kind == grid.Text
	f.hasDates = f.hasDates || cell.Format.IsTemporal()
	f.hasTimes = f.hasTimes || cell.Format == grid.DateTimeFormat
	f.hasUnits = f.hasUnits || cell.Format != grid.Format{} && !cell.Format.IsTemporal()
	if f.identity && !f.hasISOText {
		_, f.hasISOText = value.ParseISO(cell.Text)
	}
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

// resolve returns the fields in the order of a new tab: the identifier, then the rest.
func (s Spec) resolve(columns []string) (selection, error) {
	own := len(columns) - len(s.Pivoted)
	selected, err := s.selectFields(columns[:own])
	fields := selected.fields
	for n, header := range s.Pivoted {
		f := field{Field: s.Pivot.Field, source: own + n, isPivoted: true}
		f.Header, f.From = header, header
		fields = append(fields, f)
	}
	for i := range fields {
		fields[i].rank = i
	}
	var identity []field
	for _, name := range s.Identifier {
		source, missing := findColumn(columns[:own], name)
		if missing != nil {
			err = errors.Join(err, MissingColumn{Cause: missing})
			continue
		}
		part := field{Field: Field{Header: columns[source], From: name}, source: source}
		if i := slices.IndexFunc(fields, func(f field) bool { return f.source == source }); i >= 0 {
			part = fields[i]
			fields = slices.Delete(fields, i, i+1)
		}
		if part.Type == Formula {
			return selection{}, problem.FormulaIdentifier(name)
		}
		part.identity = true
		identity = append(identity, part)
	}
	if err != nil {
		return selection{}, err
	}
	if !s.AsListed {
		alphabet := collate.New(language.Und, collate.Loose)
		others := fields[:len(fields)-len(s.Pivoted)]
		slices.SortStableFunc(others, func(a, b field) int { return alphabet.CompareString(a.Header, b.Header) })
	}
	selected.fields = slices.Concat(identity, fields)
	if i := slices.IndexFunc(selected.fields, func(f field) bool { return s.isInput(f.Header) }); i >= 0 {
		return selection{}, problem.InputSynced(selected.fields[i].Header, s.Name)
	}
	return selected, keyHeaders(selected.fields)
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

func keyHeaders(fields []field) error {
	if len(fields) == 0 || len(fields) > grid.MaxColumns {
		return problem.ColumnCount(len(fields))
	}
	headers := map[string]string{}
	for i, f := range fields {
		key := layout.HeaderKey(f.Header)
		if key == "" {
			return problem.UnnamedColumn(f.source)
		}
		if other, taken := headers[key]; taken {
			return problem.HeadersAlike(other, f.Header)
		}
		headers[key] = f.Header
		fields[i].key = key
		fields[i].looseKey = layout.LooseKey(f.Header)
		fields[i].digest = digest(key)
	}
	return nil
}
