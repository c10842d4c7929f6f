package ingest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sheetsync/mapping"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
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

// Ledger is the inputs that a warehouse holds. It is a mapping.Stored.
type Ledger struct {
	Writeback
	// Version is how many changes its log has. It is negative until the ledger has been read.
	Version int
	Exists  bool

	columns   []column                 // the identifier's, and then the inputs
	former    []column                 // the same, with the types that the table has for them
	rows      map[string][]value.Value // by key
	edits     map[string][]Edit        // those that this run has stored, by key
	pasted    map[string][]value.Value // the rows whose keys have invisible marks, by their keys without
	isRetyped bool
}

// NewLedger returns one that is empty.
func NewLedger(writeback Writeback) *Ledger {
	l := &Ledger{Writeback: writeback, Version: -1, edits: map[string][]Edit{}}
	l.chooseColumns(nil)
	return l
}

// chooseColumns gives each the type that the file names, or else the one that it has, or else text.
func (l *Ledger) chooseColumns(existing *value.Table) {
	l.columns, l.former, l.isRetyped = nil, nil, false
	for i, rule := range slices.Concat(l.Identifier, l.Inputs) {
		c := column{header: rule.Header, rule: rule, isIdentifier: i < len(l.Identifier), isForced: rule.Type != ""}
		c.Column = value.Column{Name: rule.Name, Kind: cmp.Or(kinds[rule.Type], value.Text)}
		former := c
		if old, isOld := existing.Column(rule.Name); isOld {
			former.Column, c.Name = old, old.Name
		}
		if !c.isForced || c.Kind == former.Kind || c.isIdentifier && former.Kind != value.Text {
			c.Column = former.Column
		}
		c.Imported, c.IsUntyped = true, false
		l.isRetyped = l.isRetyped || c.Kind != former.Kind
		l.columns, l.former = append(l.columns, c), append(l.former, former)
	}
}

// Read takes what the warehouse holds, unless nothing has been stored since it last did.
// A table that is missing is nil.
func (l *Ledger) Read(table, log *value.Table, read value.Scan) error {
	if err := l.permit(table, log); err != nil {
		return err
	}
	version := 0
	if log != nil {
		version = log.Rows
	}
	if l.Exists = table != nil && log != nil; version == l.Version {
		return nil
	}
	l.chooseColumns(table)
	l.rows, l.pasted = map[string][]value.Value{}, map[string][]value.Value{}
	if err := read(l.tableColumns(), l.take); err != nil {
		return err
	}
	l.Version = version
	return nil
}

func (l *Ledger) permit(tables ...*value.Table) error {
	for i, table := range tables {
		name := []string{l.Table, l.Log}[i]
		if table != nil && !table.Owned && !l.Adopt {
			return problem.WritebackNotOurs(name)
		}
		for _, part := range l.Identifier {
			if _, found := table.Column(part.Name); !found && table != nil && table.Rows > 0 {
				return problem.WritebackLacks(name, part.Name)
			}
		}
	}
	return nil
}

// take gives each value of a row the form that it would have if it came from a cell.
func (l *Ledger) take(values []value.Value) error {
	row := slices.Clone(values)
	for i := range l.columns {
		c := &l.columns[i]
		v, fits := c.convert(l.former[i].cellOf(values[i], l.Zone), l.Zone)
		if !fits {
			return problem.StoredMisfit(l.Table, c.Name, c.Kind.String(), values[i].String())
		}
		row[i] = v
	}
	l.add(row)
	return nil
}

func (l *Ledger) add(row []value.Value) {
	key := l.key(row)
	l.rows[key] = row
	parts := strings.Split(key, "\x1f")
	for i, part := range parts {
		parts[i] = layout.Visible(part)
	}
	if look := strings.Join(parts, "\x1f"); look != key {
		l.pasted[look] = row
	}
}

// cellOf returns the cell for a value of the column, however the warehouse's driver has spelt that.
func (c *column) cellOf(v value.Value, zone *time.Location) grid.Cell {
	text := c.Spell(v)
	seconds, notNumber := strconv.ParseFloat(text, 64)
	moment, isISO := value.ParseISO(text)
	switch {
	case v.Kind == value.Null:
		return grid.Cell{}
	case c.Kind == value.Bool:
		return grid.BoolCell(text == "true")
	case c.Kind == value.Duration && notNumber == nil:
		const secondsPerDay = 24 * 60 * 60
		elapsed := grid.Format{Type: grid.TimeFormat.Type, Pattern: "[h]:mm:ss"}
		return grid.Cell{Kind: grid.Number, Number: seconds / secondsPerDay, Format: elapsed}
	case c.Kind == value.Integer || c.Kind == value.Decimal:
		return mapping.ValueCell(value.OfDecimal(text), zone)
	case c.Kind >= value.Date && isISO:
		return mapping.ValueCell(moment, zone)
	default:
		return grid.TextCell(text)
	}
}

// key is the same for all the spellings of the identifier with which some values start.
func (l *Ledger) key(values []value.Value) (key string) {
	for i := range l.Identifier {
		key += mapping.KeyPart(strings.TrimSuffix(l.columns[i].Key(values[i]), "T00:00:00"), l.IgnoreCase) + "\x1f"
	}
	return key
}

// find returns the row for an identifier's cells, or nil.
func (l *Ledger) find(identifier []grid.Cell) []value.Value { return l.rows[l.keyOfCells(identifier)] }

// keyOfCells is empty for cells that do not fit the identifier's types.
func (l *Ledger) keyOfCells(identifier []grid.Cell) string {
	values := make([]value.Value, len(identifier))
	for i, cell := range identifier {
		var fits bool
		if values[i], fits = l.columns[i].convert(cell, l.Zone); !fits {
			return ""
		}
	}
	return l.key(values)
}

// Pasted implements mapping.Stored.
func (l *Ledger) Pasted(identifier []grid.Cell) (cells []grid.Cell) {
	row := l.pasted[l.keyOfCells(identifier)]
	for i := 0; i < len(identifier) && row != nil; i++ {
		cells = append(cells, l.columns[i].cellOf(row[i], l.Zone))
	}
	return cells
}

// TextIdentifier returns the name of a part of the identifier that is text only for want of a type, or "".
func (l *Ledger) TextIdentifier() string {
	for _, c := range l.columns[:len(l.Identifier)] {
		if c.Kind == value.Text && !c.isForced {
			return c.Name
		}
	}
	return ""
}

// Name implements mapping.Stored.
func (l *Ledger) Name() string { return l.Table }

// Cells implements mapping.Stored.
func (l *Ledger) Cells(identifier []grid.Cell) (cells []grid.Cell) {
	row := l.find(identifier)
	for i := len(identifier); i < len(l.columns) && row != nil; i++ {
		cells = append(cells, l.columns[i].cellOf(row[i], l.Zone))
	}
	return cells
}

// Holds implements mapping.Stored.
func (l *Ledger) Holds(identifier []grid.Cell, input int, cell grid.Cell) bool {
	i := len(identifier) + input
	typed, fits := l.columns[i].convert(cell, l.Zone)
	return fits && l.columns[i].isSame(valueIn(l.find(identifier), i), typed)
}

// IsOutdated implements mapping.Stored.
func (l *Ledger) IsOutdated(part string, identifier []grid.Cell, input int, cell grid.Cell) bool {
	column := len(identifier) + input
	typed, fits := l.columns[column].convert(cell, l.Zone)
	return fits && l.isOutdated(part, l.find(identifier), column, typed)
}

// isOutdated is IsOutdated for a value, and its record's row in the ledger, which may be nil.
func (l *Ledger) isOutdated(part string, row []value.Value, column int, typed value.Value) bool {
	c := &l.columns[column]
	if row == nil || c.isSame(row[column], typed) {
		return false
	}
	return slices.ContainsFunc(l.edits[l.key(row)], func(edit Edit) bool {
		return edit.column == column && c.isSame(edit.old, typed) && !slices.Contains(edit.parts, mapping.PartKey(part))
	})
}

func valueIn(row []value.Value, column int) value.Value {
	if row == nil {
		return value.Value{}
	}
	return row[column]
}

// isSame takes a checkbox that is not ticked for one that nobody has touched.
func (c *column) isSame(a, b value.Value) bool {
	if c.Kind == value.Bool {
		return a.Bool == b.Bool
	}
	return grid.WithoutControls(c.Spell(a)) == grid.WithoutControls(c.Spell(b))
}

func (l *Ledger) tableColumns() (columns []value.Column) {
	for _, c := range l.columns {
		columns = append(columns, c.Column)
	}
	return append(columns, updatedAt)
}

// Rows are some rows for a table, whose first columns are the identifier's.
type Rows struct {
	Columns []value.Column
	Values  [][]value.Value
}

// Store makes some edits in the ledger. It returns the rows that change in the table, and the new ones of the log.
func (l *Ledger) Store(edits []Edit, now time.Time) (table, log Rows) {
	parts, columns := len(l.Identifier), l.tableColumns()
	seen := value.OfTime(value.DateTime, now.UTC().Truncate(time.Millisecond))
	changed := map[string]bool{}
	var entries [][]value.Value
	for _, edit := range edits {
		key := l.key(edit.identifier)
		if l.rows[key] == nil {
			l.add(slices.Concat(edit.identifier, make([]value.Value, len(columns)-parts)))
		}
		l.edits[key] = append(l.edits[key], edit)
		row := l.rows[key]
		row[edit.column], changed[key] = edit.value, true
		entries = append(entries, slices.Concat(row[:parts],
			[]value.Value{value.OfText(l.columns[edit.column].rule.Name), textOrNull(edit.Old), textOrNull(edit.New),
				seen}))
	}
	var rows [][]value.Value
	for key, row := range l.rows {
		if changed[key] || l.isRetyped {
			row[len(row)-1] = seen
			rows = append(rows, row)
		}
	}
	l.Version += len(entries)
	return Rows{columns, rows}, Rows{slices.Concat(columns[:parts], logColumns), entries}
}

func textOrNull(text string) value.Value {
	if text == "" {
		return value.Value{}
	}
	return value.OfText(text)
}
