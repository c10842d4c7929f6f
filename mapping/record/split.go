package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"sheetsync/mapping"
	"sheetsync/mapping/fold"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// Splitter takes a whole result, and sorts its rows into parts by one column.
// It holds values and not cells, since each part's spreadsheet may have a time zone of its own.
type Splitter struct {
	Parts []*Part // in the order in which they first came

	spec    mapping.Spec
	options SplitOptions

	names       []string
	source      int
	nameSources []int
	byValue     map[string]*Part
	read        int
	rejects     problem.Sample
}

// SplitOptions are what a Splitter must know of the run.
type SplitOptions struct {
	Zone               *time.Location // in which moments are spelt as names
	Pivoted            []string       // the headers that a pivot has made, which are the result's last columns
	MaxParts, MaxCells int
}

// Part is the rows that have one value.
type Part struct {
	Value string
	Names map[string]string // its values in the columns that it is named by
	Rows  int

	values     packed
	hasPivoted map[int]bool // by their places among those headers
}

// NewSplitter returns one for a sync that has a split.
func NewSplitter(spec mapping.Spec, options SplitOptions) *Splitter {
	return &Splitter{spec: spec, options: options, byValue: map[string]*Part{}}
}

// Columns implements Consumer.
func (s *Splitter) Columns(names []string) (err error) {
	s.names = names
	if s.source, err = findColumn(names, s.spec.Selection.SplitBy); err != nil {
		return fmt.Errorf("split_by: %w", err)
	}
	s.nameSources, err = findNameColumns(s.spec.Selection, names)
	return err
}

func findNameColumns(selection mapping.Selection, names []string) (sources []int, _ error) {
	for _, column := range selection.NamedBy {
		source, err := findColumn(names, column)
		if err != nil {
			return nil, fmt.Errorf("a name uses {{%s}}, which is no var: %w", column, err)
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// Row implements Consumer.
func (s *Splitter) Row(values []value.Value) error {
	s.read++
	if size := (grid.Size{Rows: s.read, Columns: len(s.names)}); size.Cells() > s.options.MaxCells {
		return problem.ResultTooBig(size, grid.Room{Limit: s.options.MaxCells})
	}
	v, column := values[s.source], s.spec.Selection.SplitBy
	text := v.Text // with any spaces, so that two values never become one part
	if v.Kind != value.Text {
		text = spellValue(v, s.options.Zone)
	}
	part := s.byValue[text]
	switch {
	case part == nil && fold.Part(text) == "":
		s.rejects.Add(problem.ResultRow(s.read).Because("it has no " + problem.Quote(column) + " to split by"))
		return nil
	case part == nil && len(s.Parts) == s.options.MaxParts:
		return problem.TooManyParts(column, s.options.MaxParts)
	case part == nil:
		part = &Part{Value: text, Names: map[string]string{}, hasPivoted: map[int]bool{}}
		s.byValue[text] = part
		s.Parts = append(s.Parts, part)
	}
	part.Rows++
	for _, v := range values {
		part.values = part.values.add(v)
	}
	for i, v := range values[len(values)-len(s.options.Pivoted):] {
		part.hasPivoted[i] = part.hasPivoted[i] || v.Kind != value.Null
	}
	return s.takeNames(part, values)
}

// takeNames fails if a row has another value to name its part by than the rows before it.
func (s *Splitter) takeNames(part *Part, values []value.Value) error {
	for i, column := range s.spec.Selection.NamedBy {
		name, known := spellValue(values[s.nameSources[i]], s.options.Zone), part.Names[column]
		if name != "" && known != "" && name != known {
			return problem.PartNamesDiffer(column, part.Value, known, name)
		}
		part.Names[column] = cmp.Or(known, name)
	}
	return nil
}

// Read is how many rows the query gave.
func (s *Splitter) Read() int { return s.read }

// Rejects are those that belong to no part.
func (s *Splitter) Rejects() problem.Sample { return s.rejects }

// Cells is how many values a part has.
func (s *Splitter) Cells(part *Part) int { return part.Rows * len(s.names) }

// Records returns the records of one part. Of a pivot's headers, it has only those for which it has a value.
func (s *Splitter) Records(part *Part, options Options) (*Set, error) {
	return s.records(part, s.spec, options)
}

func (s *Splitter) records(part *Part, spec mapping.Spec, options Options) (*Set, error) {
	first := len(s.names) - len(s.options.Pivoted)
	isOthers := func(source int) bool { return source >= first && !part.hasPivoted[source-first] }
	var names []string
	for _, source := range slices.DeleteFunc(grid.Span(0, len(s.names)), isOthers) {
		names = append(names, s.names[source])
	}
	options.Pivoted = names[first:]
	builder := NewBuilder(spec, options)
	err := builder.Columns(names)
	row := make([]value.Value, 0, len(names))
	for rest := part.values; len(rest) > 0 && err == nil; row = row[:0] {
		for source := range s.names {
			if v := rest.next(); !isOthers(source) {
				row = append(row, v)
			}
		}
		err = builder.Row(row)
	}
	return builder.Set(), err
}

// Keys returns the keys of all the parts' records, and names those that stand in two parts.
func (s *Splitter) Keys() (all map[Key]bool, shared problem.Sample) {
	spec := mapping.Spec{Mode: s.spec.Mode, Identifier: s.spec.Identifier}
	spec.Selection.Pivot = s.spec.Selection.Pivot
	for _, column := range spec.Identifier.Columns {
		f := s.spec.Selection.FieldOf(column)
		f.Link = ""
		spec.Selection.Fields = append(spec.Selection.Fields, f)
	}
	all = map[Key]bool{}
	for _, part := range s.Parts {
		records, _ := s.records(part, spec, Options{Zone: s.options.Zone}) // the part's own run will tell of any error
		for _, key := range slices.Sorted(maps.Keys(records.index)) {
			if all[key] {
				shared.Add(key.Example())
			}
			all[key] = true
		}
	}
	return all, shared
}
