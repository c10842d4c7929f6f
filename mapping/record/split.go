package record

import (
	"fmt"
	"time"

	"sheetsync/mapping/fold"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// Splitter takes a whole result, and sorts its rows into parts by one column.
// It holds values and not cells, since each part's spreadsheet may have a time zone of its own.
type Splitter struct {
	Parts []*Part // in the order in which they first came

	column   string
	zone     *time.Location // in which moments are spelt as names
	maxParts int
	maxCells int

	names   []string
	source  int
	byValue map[string]*Part
	read    int
	rejects problem.Sample
}

// Part is the rows that have one value.
type Part struct {
	Value string
	Rows  int

	values packed
}

// NewSplitter returns one that splits by a column.
func NewSplitter(column string, zone *time.Location, maxParts, maxCells int) *Splitter {
	return &Splitter{column: column, zone: zone, maxParts: maxParts, maxCells: maxCells,
		byValue: map[string]*Part{}}
}

// Columns implements Consumer.
func (s *Splitter) Columns(names []string) (err error) {
	s.names = names
	if s.source, err = findColumn(names, s.column); err != nil {
		return fmt.Errorf("split_by: %w", err)
	}
	return nil
}

// Row implements Consumer.
func (s *Splitter) Row(values []value.Value) error {
	s.read++
	if size := (grid.Size{Rows: s.read, Columns: len(s.names)}); size.Cells() > s.maxCells {
		return problem.ResultTooBig(size, grid.Room{Limit: s.maxCells})
	}
	v := values[s.source]
	text := v.Text // with any spaces, so that two values never become one part
	if v.Kind != value.Text {
		text = spellValue(v, s.zone)
	}
	part := s.byValue[text]
	switch {
	case part == nil && fold.Part(text) == "":
		s.rejects.Add(problem.ResultRow(s.read).Because("it has no " + problem.Quote(s.column) + " to split by"))
		return nil
	case part == nil && len(s.Parts) == s.maxParts:
		return problem.TooManyParts(s.column, s.maxParts)
	case part == nil:
		part = &Part{Value: text}
		s.byValue[text] = part
		s.Parts = append(s.Parts, part)
	}
	part.Rows++
	for _, v := range values {
		part.values = part.values.add(v)
	}
	return nil
}

// Read is how many rows the query gave.
func (s *Splitter) Read() int { return s.read }

// Rejects are those that belong to no part.
func (s *Splitter) Rejects() problem.Sample { return s.rejects }

// Replay gives the rows of one part to a consumer.
func (s *Splitter) Replay(part *Part, into Consumer) error {
	if err := into.Columns(s.names); err != nil {
		return err
	}
	row := make([]value.Value, len(s.names))
	for rest := part.values; len(rest) > 0; {
		for i := range row {
			row[i] = rest.next()
		}
		if err := into.Row(row); err != nil {
			return err
		}
	}
	return nil
}

// Cells is how many values a part has.
func (s *Splitter) Cells(part *Part) int { return part.Rows * len(s.names) }
