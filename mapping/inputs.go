package mapping

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// Input is one of people's columns that the sync makes. It writes a cell there only to bring back a stored value.
type Input struct {
	Header     string
	Validation grid.Validation
}

// Stored is what a warehouse holds of the inputs, by the cells of a record's identifier.
type Stored interface {
	// Name says where.
	Name() string
	// Cells returns a cell for each input, or nil if the record has never had any.
	Cells(identifier []grid.Cell) []grid.Cell
	// Pasted returns a stored identifier that differs from this one only by the invisible marks of pasted text, or nil.
	Pasted(identifier []grid.Cell) []grid.Cell
	// Holds reports whether a cell of one input would be no change.
	Holds(identifier []grid.Cell, input int, cell grid.Cell) bool
	// IsOutdated reports whether a cell in one part holds what this run has replaced with an edit from another.
	// Nobody typed that: a rival has moved the record there since, with the inputs that it knew.
	IsOutdated(part string, identifier []grid.Cell, input int, cell grid.Cell) bool
}

// inputFields returns the inputs as fields, so that their headers are found in the same way.
func (s Spec) inputFields() (fields []field) {
	for _, input := range s.Inputs {
		fields = append(fields, headed(input.Header))
	}
	return fields
}

// headed returns a field that has only a header.
func headed(header string) field {
	key := layout.HeaderKey(header)
	return field{Field: Field{Header: header}, key: key, looseKey: layout.LooseKey(header), digest: digest(key)}
}

func (s Spec) isInput(column string) bool {
	return slices.ContainsFunc(s.Inputs, func(input Input) bool { return sameName(input.Header, column) })
}

// claimsInput reports whether the tab has had the input with this digest.
func claimsInput(claim *grid.Claim, header string) (isClaimed bool) {
	if claim != nil {
		_, isClaimed = claim.Inputs[header]
	}
	return isClaimed
}

// filledMark stands in a claim for an input whose cells have been given their values from one table.
func (s Spec) filledMark(input int) string {
	if s.Stored == nil {
		return ""
	}
	return digest(s.Stored.Name() + separator + layout.HeaderKey(s.Inputs[input].Header))
}

// isFilledIn reports whether a blank cell of an input is one that somebody has emptied.
// In a column that is new to the sync, it is one that has yet to get its stored value.
func (s Spec) isFilledIn(claim *grid.Claim, input int) bool {
	return claim != nil && slices.Contains(claim.Filled, s.filledMark(input))
}

// hasInputsReady reports whether a claim shows that no old row needs anything done for the inputs.
func (s Spec) hasInputsReady(claim *grid.Claim) bool {
	for i, f := range s.inputFields() {
		hasControl := claimsInput(claim, f.digest) && claim.Inputs[f.digest] == controlDigest(s.Inputs[i].Validation)
		if !hasControl || s.Stored != nil && !s.isFilledIn(claim, i) {
			return false
		}
	}
	return true
}

// needsColumn reports whether an input is to get a column in this round. One that comes back to an old table waits
// until the claim has forgotten it, or another run could take its blank cells for edits.
func (t *table) needsColumn(input int) bool {
	mustWait := t.records.spec.isFilledIn(t.claim, input) && !t.isNew()
	return t.inputs[input] == absent && t.records.undo == nil && !mustWait
}

// checkInputs stops a run that has lost sight of an input, or would take a warehouse's values for people's.
func (t *table) checkInputs(others []grid.Claim) error {
	if t.records.spec.Adopt || t.isNew() {
		return nil
	}
	for i, f := range t.records.spec.inputFields() {
		if claimsInput(t.claim, f.digest) && (t.inputs[i] == absent || slices.Contains(t.addedInputs, i)) {
			return problem.InputGone(f.Header, t.Header, t.unsyncedHeaders())
		}
		for _, other := range t.inSameTable(others) {
			if holds(&other, f.digest) && t.inputs[i] != absent {
				return problem.InputSynced(f.Header, other.Sync)
			}
		}
	}
	return nil
}

// unstored returns a row's cells without the inputs that the warehouse has, which nobody would have to type again.
func (t *table) unstored(row int, cells []grid.Cell) []grid.Cell {
	spec := t.records.spec
	for i, column := range t.inputs {
		switch {
		case spec.Stored == nil || column == absent:
		case spec.Stored.Holds(t.identifierOf(row), i, cells[column]):
			cells[column] = grid.Cell{}
		case spec.isFilledIn(t.claim, i) && !cells[column].IsComputed():
			cells[column] = grid.BoolCell(true) // even if it is blank: that it was emptied is yet to be stored
		}
	}
	return cells
}

// giveInputs writes their stored inputs into the rows that the plan inserts.
func (p *planner) giveInputs() {
	stored := p.records.spec.Stored
	if stored == nil {
		return
	}
	var inserts []*grid.Change
	var values, formats []int // the same for all rows, so that they make one request
	for i := range p.diff.Plan.Changes {
		change := &p.diff.Plan.Changes[i]
		if change.Op != grid.Insert || change.Record == grid.NoRecord {
			continue
		}
		inserts = append(inserts, change)
		for input, cell := range p.storedFor(change.Record) {
			column := p.inputs[input]
			if column == absent || cell.IsBlank() && change.New.At(column).IsBlank() {
				continue
			}
			values = including(values, column)
			if !p.showsAs(p.neighbour(), column, cell) {
				formats = including(formats, column)
			}
			change.New = change.New.With(column, cell)
		}
	}
	for _, change := range inserts {
		change.Values, change.Formats = including(change.Values, values...), including(change.Formats, formats...)
	}
}

// storedFor returns the inputs of a record that gets a new row. Failing its own, it has those that were typed
// in a row whose identifier only looked like it, unless that is a record too. In a split, that cannot be known.
func (t *table) storedFor(record int) []grid.Cell {
	spec, identifier := t.records.spec, t.plainIdentifier(t.records.Cells(record))
	cells, pasted := spec.Stored.Cells(identifier), spec.Stored.Pasted(identifier)
	if cells != nil || pasted == nil || spec.Part != "" {
		return cells
	}
	if _, isRecord := t.records.index[t.records.identifier.ofRecord(pasted)]; isRecord {
		return nil
	}
	return spec.Stored.Cells(pasted)
}

// showsAs reports whether the format of one of the tab's cells is of the kind that a stored value needs.
func (t *table) showsAs(row, column int, cell grid.Cell) bool {
	have := t.tab.Row(row).At(column).Format
	if cell.Format.IsTemporal() {
		return have.Type == cell.Format.Type
	}
	return cell.Kind != grid.Number || !have.IsTemporal()
}

// including returns ascending columns with some more.
func including(columns []int, more ...int) []int {
	if !slices.ContainsFunc(more, func(column int) bool { return !slices.Contains(columns, column) }) {
		return columns
	}
	return grid.Distinct(columns, more)
}

// fillInputs gives old rows the stored values that they lack. That waits for a round with nothing else to do.
// It returns the claim's marks for the inputs that need it no more.
func (p *planner) fillInputs() (filled []string) {
	spec := p.records.spec
	if spec.Stored == nil {
		return nil
	}
	var changes []grid.Change
	mayLack := spec.Part != "" || !spec.hasInputsReady(p.claim)
	for row := p.layout.First; row < p.layout.End && mayLack; row++ {
		if change := p.fill(row); change.Values != nil {
			changes = append(changes, change)
		}
	}
	if len(p.diff.Plan.Changes) == 0 {
		p.diff.Plan.Changes = changes
	}
	for i, column := range p.inputs {
		if column != absent && (changes == nil || spec.isFilledIn(p.claim, i)) {
			filled = append(filled, spec.filledMark(i))
		}
	}
	p.diff.IsFinal = p.diff.IsFinal && changes == nil && len(filled) == len(p.inputs)
	return filled
}

// lacks reports whether a cell of an input is to be given its stored value.
func (t *table) lacks(row, input int, stored grid.Cell) bool {
	if t.inputs[input] == absent {
		return false
	}
	spec, at := t.records.spec, grid.Address{Row: row, Column: t.inputs[input]}
	have := t.tab.Row(row).At(at.Column)
	if merge, isMerged := t.tab.MergeAt(at); have.IsComputed() || isMerged && merge.Corner() != at {
		return false
	}
	if !spec.isFilledIn(t.claim, input) {
		return stored.IsTyped() && !have.IsTyped()
	}
	return spec.Stored.IsOutdated(spec.Part, t.identifierOf(row), input, have)
}

func (p *planner) fill(row int) grid.Change {
	change := grid.Change{Op: grid.Update, Row: row, Record: grid.NoRecord, Old: p.tab.Row(row), New: p.tab.Row(row)}
	stored := p.records.spec.Stored.Cells(p.identifierOf(row))
	if stored == nil || p.layout.Label(row).Role != layout.Record {
		return change
	}
	for i, want := range stored {
		if !p.lacks(row, i, want) {
			continue
		}
		column := p.inputs[i]
		have := change.Old.At(column)
		if p.showsAs(row, column, want) {
			want.Format = have.Format
		} else {
			change.Formats = including(change.Formats, column)
		}
		want.Noted = have.Noted
		change.Values, change.New = including(change.Values, column), change.New.With(column, want)
	}
	return change
}

// isWrittenBack reports whether a column is an input whose cells in new rows come from the warehouse.
func (t *table) isWrittenBack(column int) bool {
	return t.records.spec.Stored != nil && slices.Contains(t.inputs, column)
}
