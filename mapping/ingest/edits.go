package ingest

import (
	"iter"
	"slices"

	"sheetsync/mapping/fold"
	"sheetsync/mapping/inputs"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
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

// Finding is how the inputs of one tab stand to a store.
type Finding struct {
	Edits    []Edit
	Problems problem.List
	Refusal  error // of the guard

	inputs.Typed
	reader *reader
	rows   []place // that have any input, or once had
	faults faults
	bare   []place // the rows that have no input, nor ever had
	isBad  map[grid.Address]bool
}

// entry is a row of one of the tabs.
type entry struct {
	*Finding
	row    place
	values []value.Value
}

// Compare compares some tabs with the store. They are judged together, since a record may stand in several.
func (s *InputStore) Compare(tabs []inputs.Typed) (findings []*Finding) {
	for _, typed := range tabs {
		findings = append(findings, s.examine(typed))
	}
	keys, entries := s.gather(findings)
	for i := len(s.Identifier); i < len(s.columns); i++ {
		losses := map[*Finding]loss{}
		for _, key := range keys {
			s.compare(entries[key], s.rows[key], i, losses)
		}
		for finding, loss := range losses {
			if loss.isSuspect() && !s.Force && finding.Refusal == nil {
				finding.Refusal = problem.InputEmptied(s.columns[i].header, loss.emptied, loss.of)
			}
		}
	}
	for _, finding := range findings {
		slices.SortStableFunc(finding.Edits, func(a, b Edit) int { return a.row - b.row })
		finding.faults = finding.faults.inOrder()
		finding.Problems.AddFor(finding.faults.sample(s.columns), problem.BadInputs)
	}
	return findings
}

// gather returns the rows of each identifier that has any input, and those identifiers' keys from the top down.
func (s *InputStore) gather(findings []*Finding) (keys []record.Key, entries map[record.Key][]entry) {
	entries = map[record.Key][]entry{}
	for _, finding := range findings {
		for e := range finding.entries(finding.rows) {
			key := s.key(e.values)
			if entries[key] == nil {
				keys = append(keys, key)
			}
			entries[key] = append(entries[key], e)
		}
	}
	for _, finding := range findings {
		for e := range finding.entries(finding.bare) {
			if key := s.key(e.values); entries[key] != nil {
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
func (s *InputStore) examine(typed inputs.Typed) *Finding {
	parts := len(s.Identifier)
	r := &reader{tab: typed.Tab, zone: s.Zone, columns: slices.Clone(s.columns), identifier: grid.Span(0, parts)}
	for i, column := range typed.Columns {
		if r.columns[i].at.Column = column; column < 0 {
			r.columns[i].at.Column, r.columns[i].rule = grid.MaxColumns, Rule{}
		}
	}
	finding := &Finding{Typed: typed, reader: r, isBad: map[grid.Address]bool{}}
	for _, row := range typed.Rows {
		at := place{row: int32(row.Row)}
		cells := r.cellsOf(at)
		hasEntry := slices.ContainsFunc(cells[parts:], layout.IsEntry)
		if row.IsRecord && s.requiresAny() || hasEntry || s.find(cells[:parts]) != nil {
			finding.rows = append(finding.rows, at)
		} else {
			finding.bare = append(finding.bare, at)
		}
	}
	misfits, _ := checkTypes(r, finding.rows)
	finding.faults = slices.Concat(flagErrors(r, finding.rows), checkRules(r, finding.rows), misfits)
	for _, f := range finding.faults {
		finding.isBad[f.at] = true
	}
	return finding
}

func (s *InputStore) requiresAny() bool {
	return slices.ContainsFunc(s.Inputs, func(rule Rule) bool { return rule.Required })
}

// flagErrors keeps a formula that fails from emptying a stored value.
func flagErrors(r *reader, rows []place) (errorCells faults) {
	for _, row := range rows {
		for i, cell := range r.cellsOf(row) {
			if cell.Kind == grid.Error {
				at := r.addressOf(row, i)
				errorCells = append(errorCells, fault{at: at, row: row, column: i, reason: "is an error"})
			}
		}
	}
	return errorCells
}

// entries yields those of some rows that have a sound identifier.
func (f *Finding) entries(rows []place) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for _, row := range rows {
			e, isSound := entry{Finding: f, row: row}, true
			for i, cell := range f.reader.cellsOf(row) {
				v, fits := f.reader.convert(i, cell)
				e.values = append(e.values, v)
				isSound = isSound && (!f.reader.columns[i].isIdentifier || fits && v.Kind != value.Null)
			}
			if isSound && !yield(e) {
				return
			}
		}
	}
}

func (e entry) hasBad(column int) bool { return e.isBad[e.reader.addressOf(e.row, column)] }

// isSilent reports whether a cell says nothing of its input: it has yet to be given the stored value.
func (e entry) isSilent(column int) bool {
	v := e.values[column]
	isBlank := v.Kind == value.Null || v.Kind == value.Bool && !v.Bool
	return e.Columns[column] < 0 || isBlank && !e.hasBad(column) && !e.IsFilled[column-len(e.reader.identifier)]
}

// compare notes the edit, if there is one, that the rows of one identifier make in a column.
func (s *InputStore) compare(rows []entry, storedRow []value.Value, column int, losses map[*Finding]loss) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(e entry) bool {
		return e.isSilent(column) || !e.hasBad(column) && s.isOutdated(e.Part, storedRow, column, e.values[column])
	})
	if len(rows) == 0 {
		return
	}
	c, first := &s.columns[column], rows[0]
	stored, typed := valueIn(storedRow, column), first.values[column]
	differs := func(e entry) bool {
		return e.hasBad(column) != first.hasBad(column) || !c.isSame(e.values[column], typed)
	}
	if slices.ContainsFunc(rows, differs) {
		for _, e := range rows {
			const reason = "differs from that of another row with the same identifier"
			at := e.reader.addressOf(e.row, column)
			e.faults = append(e.faults, fault{at: at, row: e.row, column: column, reason: reason})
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
			edit.parts = append(edit.parts, fold.Part(e.Part))
		}
		first.Edits = append(first.Edits, edit)
	}
}

func (e entry) edit(column int, stored value.Value) Edit {
	identifier := e.values[:len(e.reader.identifier)]
	var parts []string
	for _, part := range identifier {
		parts = append(parts, part.String())
	}
	return Edit{
		ID: record.KeyOf(false, parts...).Spelt(), Input: e.reader.columns[column].header,
		Old: stored.String(), New: e.values[column].String(),
		identifier: identifier, row: int(e.row.row), column: column, old: stored, value: e.values[column],
	}
}

// Notes returns the notes that must change, for each cell that is not stored to say why, and for no other to.
func (f *Finding) Notes(job string) map[grid.Address]string {
	return notesFor(f.faults, f.Tab, inputNoteStart, job)
}
