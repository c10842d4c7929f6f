package ingest

import (
	"cmp"
	"slices"
	"time"

	"sheetsync/mapping/fold"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// Writeback says where a sync stores its inputs. Each of its rules has a name.
type Writeback struct {
	Table, Log string
	Identifier []Rule
	Inputs     []Rule
	IgnoreCase bool
	Adopt      bool
	Force      bool // pass the guard
	Zone       *time.Location
}

// The columns that the two tables have besides the identifier and the inputs. They are a stored format.
var (
	updatedAt  = value.Column{Name: "updated_at", Kind: value.DateTime, Imported: true}
	logColumns = []value.Column{
		{Name: "input", Kind: value.Text, Imported: true},
		{Name: "old_value", Kind: value.Text, Imported: true},
		{Name: "new_value", Kind: value.Text, Imported: true},
		{Name: "seen_at", Kind: value.DateTime, Imported: true},
	}
)

// ReservedNames returns the names that no input may have, and the further ones that no identifier may.
func ReservedNames() (ofTable, ofLog []string) {
	for _, column := range logColumns {
		ofLog = append(ofLog, column.Name)
	}
	return []string{updatedAt.Name}, ofLog
}

// InputStore is the inputs that a warehouse holds. It is an inputs.Store.
type InputStore struct {
	Writeback
	// Version is how many changes its log has. It is negative until the store has been read.
	Version int
	Exists  bool

	columns   []column                     // the identifier's, and then the inputs
	former    []column                     // the same, with the types that the table has for them
	rows      map[record.Key][]value.Value // by key
	edits     map[record.Key][]Edit        // those that this run has stored, by key
	pasted    map[record.Key][]value.Value // the rows whose keys have invisible marks, by their keys without
	isRetyped bool
}

// NewInputStore returns a store that is empty.
func NewInputStore(writeback Writeback) *InputStore {
	s := &InputStore{Writeback: writeback, Version: -1, edits: map[record.Key][]Edit{}}
	s.chooseColumns(nil)
	return s
}

// chooseColumns gives each column the type that the file names, or else the type that it has, or else text.
func (s *InputStore) chooseColumns(existing *value.Table) {
	s.columns, s.former, s.isRetyped = nil, nil, false
	for i, rule := range slices.Concat(s.Identifier, s.Inputs) {
		c := column{header: rule.Header, rule: rule, isIdentifier: i < len(s.Identifier), isForced: rule.Type != ""}
		c.Column = value.Column{Name: rule.Name, Kind: cmp.Or(kinds[rule.Type], value.Text)}
		former := c
		if old, isOld := existing.Column(rule.Name); isOld {
			former.Column, c.Name = old, old.Name
		}
		if !c.isForced || c.Kind == former.Kind || c.isIdentifier && former.Kind != value.Text {
			c.Column = former.Column
		}
		c.Imported, c.IsUntyped = true, false
		s.isRetyped = s.isRetyped || c.Kind != former.Kind
		s.columns, s.former = append(s.columns, c), append(s.former, former)
	}
}

// Read takes what the warehouse holds, unless nothing has been stored since it last did.
// A table that is missing is nil.
func (s *InputStore) Read(table, log *value.Table, read value.Scan) error {
	if err := s.permit(table, log); err != nil {
		return err
	}
	version := 0
	if log != nil {
		version = log.Rows
	}
	if s.Exists = table != nil && log != nil; version == s.Version {
		return nil
	}
	s.chooseColumns(table)
	s.rows, s.pasted = map[record.Key][]value.Value{}, map[record.Key][]value.Value{}
	if err := read(s.tableColumns(), s.take); err != nil {
		return err
	}
	s.Version = version
	return nil
}

func (s *InputStore) permit(tables ...*value.Table) error {
	for i, table := range tables {
		name := []string{s.Table, s.Log}[i]
		if table != nil && !table.Owned && !s.Adopt {
			return problem.WritebackNotOurs(name)
		}
		for _, part := range s.Identifier {
			if _, found := table.Column(part.Name); !found && table != nil && table.Rows > 0 {
				return problem.WritebackLacks(name, part.Name)
			}
		}
	}
	return nil
}

// take gives each value of a row the form that it would have if it came from a cell.
func (s *InputStore) take(values []value.Value) error {
	row := slices.Clone(values)
	for i := range s.columns {
		c := &s.columns[i]
		v, fits := c.convert(s.former[i].cellOf(values[i], s.Zone), s.Zone)
		if !fits {
			return problem.StoredMisfit(s.Table, c.Name, c.Kind.String(), values[i].String())
		}
		row[i] = v
	}
	s.add(row)
	return nil
}

func (s *InputStore) add(row []value.Value) {
	key := s.key(row)
	if s.rows[key] = row; key.Look() != key {
		s.pasted[key.Look()] = row
	}
}

// key returns the key of the identifier with which some values start.
func (s *InputStore) key(values []value.Value) record.Key {
	parts := make([]string, len(s.Identifier))
	for i := range parts {
		parts[i] = s.columns[i].keyPart(values[i])
	}
	return record.KeyOf(s.IgnoreCase, parts...)
}

// find returns the row for an identifier's cells, or nil.
func (s *InputStore) find(identifier []grid.Cell) []value.Value {
	if key := s.keyOfCells(identifier); key != "" {
		return s.rows[key]
	}
	return nil
}

// keyOfCells is empty for cells that do not fit the identifier's types.
func (s *InputStore) keyOfCells(identifier []grid.Cell) record.Key {
	values := make([]value.Value, len(identifier))
	for i, cell := range identifier {
		var fits bool
		if values[i], fits = s.columns[i].convert(cell, s.Zone); !fits {
			return ""
		}
	}
	return s.key(values)
}

// Pasted implements inputs.Store.
func (s *InputStore) Pasted(identifier []grid.Cell) (cells []grid.Cell) {
	row := s.pasted[s.keyOfCells(identifier)]
	for i := 0; i < len(identifier) && row != nil; i++ {
		cells = append(cells, s.columns[i].cellOf(row[i], s.Zone))
	}
	return cells
}

// TextIdentifier returns the name of a part of the identifier that is text only for want of a type, or "".
func (s *InputStore) TextIdentifier() string {
	for _, c := range s.columns[:len(s.Identifier)] {
		if c.Kind == value.Text && !c.isForced {
			return c.Name
		}
	}
	return ""
}

// Name implements inputs.Store.
func (s *InputStore) Name() string { return s.Table }

// Cells implements inputs.Store.
func (s *InputStore) Cells(identifier []grid.Cell) (cells []grid.Cell) {
	row := s.find(identifier)
	for i := len(identifier); i < len(s.columns) && row != nil; i++ {
		cells = append(cells, s.columns[i].cellOf(row[i], s.Zone))
	}
	return cells
}

// Holds implements inputs.Store.
func (s *InputStore) Holds(identifier []grid.Cell, input int, cell grid.Cell) bool {
	i := len(identifier) + input
	typed, fits := s.columns[i].convert(cell, s.Zone)
	return fits && s.columns[i].isSame(valueIn(s.find(identifier), i), typed)
}

// IsOutdated implements inputs.Store.
func (s *InputStore) IsOutdated(part string, identifier []grid.Cell, input int, cell grid.Cell) bool {
	column := len(identifier) + input
	typed, fits := s.columns[column].convert(cell, s.Zone)
	return fits && s.isOutdated(part, s.find(identifier), column, typed)
}

// isOutdated is IsOutdated for a value, and its record's row in the store, which may be nil.
func (s *InputStore) isOutdated(part string, row []value.Value, column int, typed value.Value) bool {
	c := &s.columns[column]
	if row == nil || c.isSame(row[column], typed) {
		return false
	}
	return slices.ContainsFunc(s.edits[s.key(row)], func(edit Edit) bool {
		return edit.column == column && c.isSame(edit.old, typed) && !slices.Contains(edit.parts, fold.Part(part))
	})
}

func valueIn(row []value.Value, column int) value.Value {
	if row == nil {
		return value.Value{}
	}
	return row[column]
}

func (s *InputStore) tableColumns() (columns []value.Column) {
	for _, c := range s.columns {
		columns = append(columns, c.Column)
	}
	return append(columns, updatedAt)
}

// Rows are some rows for a table, whose first columns are the identifier's.
type Rows struct {
	Columns []value.Column
	Values  [][]value.Value
}

// Store makes some edits in the store. It returns the rows that change in the table, and the new ones of the log.
func (s *InputStore) Store(edits []Edit, now time.Time) (table, log Rows) {
	parts, columns := len(s.Identifier), s.tableColumns()
	seen := value.OfTime(value.DateTime, now.UTC().Truncate(time.Millisecond))
	changed := map[record.Key]bool{}
	var entries [][]value.Value
	for _, edit := range edits {
		key := s.key(edit.identifier)
		if s.rows[key] == nil {
			s.add(slices.Concat(edit.identifier, make([]value.Value, len(columns)-parts)))
		}
		s.edits[key] = append(s.edits[key], edit)
		row := s.rows[key]
		row[edit.column], changed[key] = edit.value, true
		entries = append(entries, slices.Concat(row[:parts],
			[]value.Value{value.OfText(s.columns[edit.column].rule.Name), textOrNull(edit.Old), textOrNull(edit.New),
				seen}))
	}
	var rows [][]value.Value
	for key, row := range s.rows {
		if changed[key] || s.isRetyped {
			row[len(row)-1] = seen
			rows = append(rows, row)
		}
	}
	s.Version += len(entries)
	return Rows{columns, rows}, Rows{slices.Concat(columns[:parts], logColumns), entries}
}

func textOrNull(text string) value.Value {
	if text == "" {
		return value.Value{}
	}
	return value.OfText(text)
}
