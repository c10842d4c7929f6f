package ingest

import (
	"iter"
	"slices"
	"strings"

	"sheetsync/mapping"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// Edit is an input that differs from the stored one.
type Edit struct {
	ID    string `json:"id"`
	Input string `json:"input"` // its header
	Old   string `json:"old"`
	New   string `json:"new"`

	identifier  []value.Value
	row, column int
	old, value  value.Value
	parts       []string // in which the record stood
}

// Finding is how the inputs of one tab stand to a ledger.
type Finding struct {
	Edits    []Edit
	Problems problem.List
	Refusal  error // of the guard

	mapping.Typed
	table *Table
	bare  []place // the rows that have no input, nor ever had
	isBad map[grid.Address]bool
}

// entry is a row of one of the tabs.
type entry struct {
	*Finding
	row    place
	values []value.Value
}

// Compare compares some tabs with the ledger. They are judged together, since a record may stand in several.
func (l *Ledger) Compare(tabs []mapping.Typed) (findings []*Finding) {
	for _, typed := range tabs {
		findings = append(findings, l.examine(typed))
	}
	keys, entries := l.gather(findings)
	for i := len(l.Identifier); i < len(l.columns); i++ {
		losses := map[*Finding]loss{}
		for _, key := range keys {
			l.compare(entries[key], l.rows[key], i, losses)
		}
		for finding, loss := range losses {
			if loss.isSuspect() && !l.Force && finding.Refusal == nil {
				finding.Refusal = problem.InputEmptied(l.columns[i].header, loss.emptied, loss.of)
			}
		}
	}
	for _, finding := range findings {
		slices.SortStableFunc(finding.Edits, func(a, b Edit) int { return a.row - b.row })
		finding.Problems.AddFor(finding.table.badCells(), problem.BadInputs)
	}
	return findings
}

// gather returns the rows of each identifier that has any input, and those identifiers' keys from the top down.
func (l *Ledger) gather(findings []*Finding) (keys []string, entries map[string][]entry) {
	entries = map[string][]entry{}
	for _, finding := range findings {
		for e := range finding.entries(finding.table.rows) {
			key := l.key(e.values)
			if entries[key] == nil {
				keys = append(keys, key)
			}
			entries[key] = append(entries[key], e)
		}
	}
	for _, finding := range findings {
		for e := range finding.entries(finding.bare) {
			if key := l.key(e.values); entries[key] != nil {
				entries[key] = append(entries[key], e)
			}
		}
	}
	return keys, entries
}

// loss counts how many of an input's values have been emptied in one tab.
type loss struct{ emptied, of int }

func (l loss) isSuspect() bool { return l.emptied >= 10 && 5*l.emptied >= 4*l.of }

// examine checks a tab's cells as an import does.
func (l *Ledger) examine(typed mapping.Typed) *Finding {
	t := &Table{tab: typed.Tab, zone: l.Zone, columns: slices.Clone(l.columns)}
	t.Identifier = grid.Span(0, len(l.Identifier))
	for i, column := range typed.Columns {
		if t.columns[i].at.Column = column; column < 0 {
			t.columns[i].at.Column, t.columns[i].rule = grid.MaxColumns, Rule{}
		}
	}
	finding := &Finding{Typed: typed, table: t, isBad: map[grid.Address]bool{}}
	for _, row := range typed.Rows {
		at := place{row: int32(row.Row)}
		cells := t.cellsOf(at)
		identifier, inputs := cells[:len(l.Identifier)], cells[len(l.Identifier):]
		if row.IsRecord && l.requiresAny() || slices.ContainsFunc(inputs, layout.IsEntry) || l.find(identifier) != nil {
			t.rows = append(t.rows, at)
		} else {
			finding.bare = append(finding.bare, at)
		}
	}
	t.flagErrors()
	t.checkRules()
	t.checkTypes()
	for _, f := range t.faults {
		finding.isBad[f.at] = true
	}
	return finding
}

func (l *Ledger) requiresAny() bool {
	return slices.ContainsFunc(l.Inputs, func(rule Rule) bool { return rule.Required })
}

// flagErrors keeps a formula that fails from emptying a stored value.
func (t *Table) flagErrors() {
	for _, row := range t.rows {
		for i, cell := range t.cellsOf(row) {
			if cell.Kind == grid.Error {
				t.faults = append(t.faults, fault{at: t.addressOf(row, i), row: row, column: i, reason: "is an error"})
			}
		}
	}
}

// entries yields those of some rows that have a sound identifier.
func (f *Finding) entries(rows []place) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for _, row := range rows {
			e, isSound := entry{Finding: f, row: row}, true
			for i, cell := range f.table.cellsOf(row) {
				v, fits := f.table.convert(i, cell)
				e.values = append(e.values, v)
				isSound = isSound && (!f.table.columns[i].isIdentifier || fits && v.Kind != value.Null)
			}
			if isSound && !yield(e) {
				return
			}
		}
	}
}

func (e entry) hasBad(column int) bool { return e.isBad[e.table.addressOf(e.row, column)] }

// isSilent reports whether a cell says nothing of its input: it has yet to be given the stored value.
func (e entry) isSilent(column int) bool {
	v := e.values[column]
	isBlank := v.Kind == value.Null || v.Kind == value.Bool && !v.Bool
	return e.Columns[column] < 0 || isBlank && !e.hasBad(column) && !e.IsFilled[column-len(e.table.Identifier)]
}

// compare notes the edit, if there is one, that the rows of one identifier make in a column.
func (l *Ledger) compare(rows []entry, storedRow []value.Value, column int, losses map[*Finding]loss) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(e entry) bool {
		return e.isSilent(column) || !e.hasBad(column) && l.isOutdated(e.Part, storedRow, column, e.values[column])
	})
	if len(rows) == 0 {
		return
	}
	c, first := &l.columns[column], rows[0]
	stored, typed := valueIn(storedRow, column), first.values[column]
	differs := func(e entry) bool {
		return e.hasBad(column) != first.hasBad(column) || !c.isSame(e.values[column], typed)
	}
	if slices.ContainsFunc(rows, differs) {
		for _, e := range rows {
			const reason = "differs from that of another row with the same identifier"
			at := e.table.addressOf(e.row, column)
			e.table.faults = append(e.table.faults, fault{at: at, row: e.row, column: column, reason: reason})
		}
		return
	}
	isEdit := !first.hasBad(column) && !c.isSame(stored, typed)
	if loss := losses[first.Finding]; !c.isSame(stored, value.Value{}) {
		if loss.of++; isEdit && typed.Kind == value.Null {
			loss.emptied++
		}
		losses[first.Finding] = loss
	}
	if isEdit {
		edit := first.edit(column, stored)
		for _, e := range rows {
			edit.parts = append(edit.parts, mapping.PartKey(e.Part))
		}
		first.Edits = append(first.Edits, edit)
	}
}

func (e entry) edit(column int, stored value.Value) Edit {
	identifier := e.values[:len(e.table.Identifier)]
	var parts []string
	for _, part := range identifier {
		parts = append(parts, part.String())
	}
	return Edit{
		ID: strings.Join(parts, " / "), Input: e.table.columns[column].header,
		Old: stored.String(), New: e.values[column].String(),
		identifier: identifier, row: int(e.row.row), column: column, old: stored, value: e.values[column],
	}
}

// Notes returns the notes that must change, for each cell that is not stored to say why, and for no other to.
func (f *Finding) Notes(job string) map[grid.Address]string {
	return f.table.notes(inputNoteStart + job)
}
