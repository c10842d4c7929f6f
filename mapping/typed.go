package mapping

import (
	"slices"
	"strings"
	"time"

	"sheetsync/mapping/layout"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// Typed is where people's inputs stand in a tab. It is found before the query runs, and so without its help.
type Typed struct {
	Tab      *grid.Snapshot // with each row's identifier as the query has it
	Part     string         // of the split that it is for
	Columns  []int          // the identifier's, and then each input's; negative where the tab has none yet
	IsFilled []bool         // for each input, whether a blank cell is one that somebody has emptied
	Rows     []TypedRow
}

// TypedRow is a row that has an identifier.
type TypedRow struct {
	Row      int
	IsRecord bool // by its looks; only the query could say that any other is one
}

// FindTyped finds the inputs in a tab that was read as it is shown.
func FindTyped(spec Spec, tab Tab, zone *time.Location) (Typed, error) {
	typed := Typed{Tab: tab.Clone(), Part: spec.Part}
	records, err := spec.withoutResult(zone)
	if err != nil {
		return typed, err
	}
	t, err := findHeader(records, tab)
	if err != nil || t.isNew() {
		return typed, err
	}
	if err := t.checkInputs(tab.Others); err != nil {
		return typed, err
	}
	typed.Columns = slices.Concat(t.Columns, t.inputs)
	for i := range t.inputs {
		typed.IsFilled = append(typed.IsFilled, spec.isFilledIn(t.claim, i))
	}
	t.readLayoutAlone()
	for row := t.Header + 1; row < t.layout.Second; row++ {
		role := t.layout.Label(row).Role
		if t.key(row) == "" || role == layout.Total || role == layout.Header {
			continue
		}
		typed.Rows = append(typed.Rows, TypedRow{row, role == layout.Record})
		for part, cell := range t.identifierOf(row) {
			if cell != tab.Row(row).At(t.Columns[part]) {
				typed.Tab.Rows[row] = typed.Tab.Rows[row].With(t.Columns[part], cell)
			}
		}
	}
	return typed, nil
}

// withoutResult returns no records, of only the identifier's fields.
func (s Spec) withoutResult(zone *time.Location) (*Records, error) {
	bare := Spec{
		Name: s.Name, Mode: s.Mode, Identifier: s.Identifier, Start: s.Start, IgnoreCase: s.IgnoreCase,
		Inputs: s.Inputs, Stored: s.Stored, Adopt: s.Adopt,
	}
	for _, name := range s.Identifier {
		bare.Fields = append(bare.Fields, Field{Header: s.IdentifierField(name).Header, From: name})
	}
	records := NewRecords(bare, zone)
	return records, records.Columns(s.Identifier)
}

// IdentifierField returns the field for one of the identifier's columns, as far as the file tells it.
func (s Spec) IdentifierField(name string) Field {
	if i := slices.IndexFunc(s.Fields, func(f Field) bool { return strings.EqualFold(f.From, name) }); i >= 0 {
		return s.Fields[i]
	}
	return Field{Header: name, From: name}
}

// readLayoutAlone labels the rows with no more than the claim to go by.
func (t *table) readLayoutAlone() {
	evidence := t.evidence()
	t.findFormer(nil) // which, with no other field, are all the synced columns
	evidence.Columns = slices.Concat(t.Columns, t.former)
	evidence.IsOwn = t.rememberedRecords()
	evidence.IsKnown = func(row int) bool { return t.records.spec.Stored.Cells(t.identifierOf(row)) != nil }
	t.layout = layout.Read(t.tab, evidence)
}

// keyTypes says of each part of the identifier whether the query has text, numbers or dates in it.
// Without a record to show that, the claim does.
func (t *table) keyTypes() []string {
	if t.knownKeyTypes != nil {
		return t.knownKeyTypes
	}
	for part, f := range t.records.identifier.parts {
		kind := Number
		switch hasRecords := len(t.records.rows) > 0 && t.records.undo == nil; {
		case !hasRecords && t.claim != nil && len(t.claim.KeyTypes) == t.parts():
			kind = Type(t.claim.KeyTypes[part])
		case !hasRecords || f.hasText:
			kind = Text
		case f.hasDates:
			kind = Date
		}
		t.knownKeyTypes = append(t.knownKeyTypes, string(kind))
	}
	return t.knownKeyTypes
}

// identifierOf returns the identifier of one of the tab's rows.
func (t *table) identifierOf(row int) []grid.Cell {
	return t.plainIdentifier(pick(t.identified(row), t.Columns[:t.parts()]))
}

// plainIdentifier takes an identifier from the first of some cells. Whatever formats people have given them,
// a number comes as a number and a date as a date.
func (t *table) plainIdentifier(cells []grid.Cell) []grid.Cell {
	cells = cells[:t.parts()]
	for part, kind := range t.keyTypes() {
		cell := &cells[part]
		switch {
		case cell.Kind == grid.Number && Type(kind) == Number:
			*cell = grid.NumberCell(cell.Number)
		case cell.Kind == grid.Number && Type(kind) == Date:
			*cell = grid.TextCell(grid.SerialText(cell.Number))
		case cell.Kind == grid.Text && Type(kind) == Date:
			if v, isTime := t.records.converter.parseTime(layout.Trim(cell.Text)); isTime {
				*cell = grid.TextCell(timeCell(v).String())
			}
		}
	}
	return cells
}

// ValueCell returns the cell that shows a value from a warehouse, or a blank one if none can.
func ValueCell(v value.Value, zone *time.Location) grid.Cell {
	cell, _ := converter{zone: zone}.cell(&field{}, v)
	return cell
}
