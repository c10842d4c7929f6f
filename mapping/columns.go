package mapping

import (
	"errors"
	"slices"
	"strings"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
)

// selection is which of a result's columns a sync writes.
type selection struct {
	fields   []field  // in the order of the file or the query
	withheld []string // the columns that turned up unasked
	shadowed []string // those that have the name of an input
}

// selectFields matches the listed fields with the result's columns, and adds those that come unlisted.
func (s Spec) selectFields(columns []string) (selection, error) {
	if err := checkDistinct(columns); err != nil {
		return selection{}, err
	}
	fields, err := s.listedFields(columns)
	if err != nil || !s.TakesAllColumns() {
		return selection{fields: fields}, err
	}
	selected := selection{fields: fields}
	for source, name := range columns {
		isListed := slices.ContainsFunc(fields, func(f field) bool { return f.source == source })
		switch {
		case isListed || s.excludes(name) || s.onlyShares(name):
		case s.isInput(name):
			selected.shadowed = append(selected.shadowed, name)
		case s.withholds(name):
			selected.withheld = append(selected.withheld, name)
		default:
			selected.fields = append(selected.fields, field{Field: Field{Header: name, From: name}, source: source})
		}
	}
	slices.SortStableFunc(selected.fields, func(a, b field) int { return a.source - b.source })
	return selected, s.checkExclude(columns, selected.fields)
}

func checkDistinct(columns []string) error {
	seen := map[string]bool{}
	for _, column := range columns {
		if seen[column] {
			return problem.ColumnTwice(column)
		}
		seen[column] = true
	}
	return nil
}

func (s Spec) listedFields(columns []string) (fields []field, err error) {
	for _, listed := range s.Fields {
		source, missing := findColumn(columns, listed.From)
		if missing != nil {
			err = errors.Join(err, MissingColumn{listed.Header, missing})
		}
		f := field{Field: listed, source: source, isListed: true, hasFormulas: listed.Type == Formula}
		if listed.Link != "" {
			if f.linkSource, missing = findColumn(columns, listed.Link); missing != nil {
				err = errors.Join(err, MissingColumn{listed.Header, missing})
			}
		}
		fields = append(fields, f)
	}
	return fields, err
}

// TakesAllColumns reports whether columns come that the file does not list.
func (s Spec) TakesAllColumns() bool { return len(s.Fields) == 0 || s.AllColumns }

func (s Spec) excludes(column string) bool {
	return slices.ContainsFunc(s.Exclude, func(name string) bool { return sameName(name, column) })
}

// onlyShares reports whether a column is there to say who may see the rows, and for nothing else.
func (s Spec) onlyShares(column string) bool {
	isIt := func(name string) bool { return strings.EqualFold(name, column) }
	return isIt(s.ShareBy) && !slices.ContainsFunc(s.Identifier, isIt) && !isIt(s.SplitBy)
}

func sameName(a, b string) bool { return layout.LooseKey(a) == layout.LooseKey(b) }

// checkExclude keeps a slip in exclude from publishing the column that it means.
// A column that is simply gone from the result stops only a sync's first run.
func (s Spec) checkExclude(columns []string, published []field) error {
	var candidates []string
	for _, f := range published {
		if !f.isListed && !slices.Contains(s.Identifier, f.From) {
			candidates = append(candidates, f.From)
		}
	}
	for _, name := range s.Exclude {
		if slices.ContainsFunc(columns, func(column string) bool { return sameName(name, column) }) {
			continue
		}
		_, isNearOne := problem.Nearest(name, candidates)
		if s.Precedent == nil && (isNearOne || !s.ExcludesByDefault) {
			return problem.NoColumnToExclude(name, columns)
		}
	}
	return nil
}

// withholds reports whether a column has turned up in the result without the analyst's doing.
// Somebody else added it to a table, and it may be a salary.
func (s Spec) withholds(column string) bool {
	isWanted := s.AddsColumns || s.Adopt || slices.ContainsFunc(s.Identifier, func(name string) bool {
		return strings.EqualFold(name, column)
	})
	if isWanted || s.Precedent == nil || everHeld(s.Precedent, digest(layout.HeaderKey(column))) {
		return false
	}
	return s.AsksFor == nil || !s.AsksFor(column)
}

// Listed returns the headers that the file lists, apart from the identifier's.
func (s Spec) Listed() (headers []string) {
	for _, f := range s.Fields {
		if !slices.ContainsFunc(s.Identifier, func(name string) bool { return strings.EqualFold(name, f.From) }) {
			headers = append(headers, f.Header)
		}
	}
	return headers
}

// Written returns the headers of the fields, apart from the identifier's.
func (r *Records) Written() []string { return r.Headers()[len(r.identifier.parts):] }

// SharedHeader returns one of the headers that would find the same column as one of the others.
func SharedHeader(headers, others []string) (string, bool) {
	for _, header := range headers {
		if slices.ContainsFunc(others,
			func(other string) bool { return layout.HeaderKey(header) == layout.HeaderKey(other) }) {
			return header, true
		}
	}
	return "", false
}
