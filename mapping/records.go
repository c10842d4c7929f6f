package mapping

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sheetsync/internal/phrase"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// rejected stands in the index for an identifier whose only rows could not be written.
// It is still in the query, so its row in the tab must not be taken for one that left.
const rejected = -1

// Records collects a query's result as cells, one record for each identifier.
// Call Columns once, and then Add for each row.
type Records struct {
	spec   Spec
	zone   *time.Location
	fields []field
	rows   []grid.Row       // the cells of each record, in the order of fields
	index  map[string]int32 // each identifier's place in rows
	wanted sieve
	cells  []grid.Cell

	read      int
	rejects   phrase.Sample
	conflicts phrase.Sample
}

// NewRecords starts a result for a spreadsheet in the given time zone.
func NewRecords(spec Spec, zone *time.Location) *Records {
	return &Records{spec: spec, zone: zone, index: map[string]int32{}}
}

// Columns matches the fields with the result's columns.
func (r *Records) Columns(names []string) (err error) {
	r.fields, err = r.spec.resolve(names)
	r.cells = make([]grid.Cell, len(r.fields))
	return err
}

// Add takes one row of the result. A row that cannot be written is rejected.
func (r *Records) Add(values []value.Value) {
	r.read++
	fault := r.fill(values)
	key := r.recordKey(r.cells)
	switch {
	case fault != nil && key != "":
		r.rejects.Add("%s (%v)", quote(key), fault)
		if _, known := r.index[key]; !known {
			r.index[key] = rejected
		}
	case fault != nil:
		r.rejects.Add("row %d (%v)", r.read, fault)
	case !r.spec.Mode.HasIdentifier():
		r.rows = append(r.rows, grid.NewRow(r.cells...))
	case key == "":
		r.rejects.Add("row %d (its identifier is empty)", r.read)
	case r.wanted.passes(key):
		r.keep(key, grid.NewRow(r.cells...))
	}
}

func (r *Records) fill(values []value.Value) error {
	clear(r.cells)
	for i := range r.fields {
		f := &r.fields[i]
		cell, err := r.cell(f, values[f.source])
		if err != nil {
			return fmt.Errorf("%s %w", phrase.Quote(f.Header), err)
		}
		f.hasFormulas = f.hasFormulas || cell.Formula != ""
		f.hasDates = f.hasDates || cell.Format.IsTemporal()
		if f.identity && !f.hasISOText {
			_, f.hasISOText = value.ParseISO(cell.Text)
		}
		r.cells[i] = cell
	}
	return nil
}

func (r *Records) keep(key string, row grid.Row) {
	at, known := r.index[key]
	if !known || at == rejected {
		r.index[key] = int32(len(r.rows))
		r.rows = append(r.rows, row)
		return
	}
	if !r.spec.LastWins && !r.sameValues(r.rows[at], row) {
		r.conflicts.Add("%s", quote(key))
	}
	r.rows[at] = row
}

func (r *Records) sameValues(a, b grid.Row) bool {
	parts, width := len(r.spec.Identifier), len(r.fields)
	return a == b || slices.EqualFunc(a.Cells(nil, width)[parts:], b.Cells(nil, width)[parts:], grid.Cell.Holds)
}

// Read is how many rows the query gave.
func (r *Records) Read() int { return r.read }

// Rejected is how many of them cannot be written.
func (r *Records) Rejected() int { return r.rejects.Count }

// Size is the number of records and of fields.
func (r *Records) Size() grid.Size { return grid.Size{Rows: len(r.rows), Columns: len(r.fields)} }

// Headers returns the fields' headers in the order of a new tab.
func (r *Records) Headers() []string {
	headers := make([]string, len(r.fields))
	for i, f := range r.fields {
		headers[i] = f.Header
	}
	return headers
}

// Cells returns a record's cells in the order of Headers.
func (r *Records) Cells(record int) []grid.Cell { return r.rows[record].Cells(nil, len(r.fields)) }

// Faults describes the rows of the query that make the job partial.
func (r *Records) Faults() []string {
	var faults []string
	if r.rejects.Count > 0 {
		faults = append(faults, fmt.Sprintf("%s of the query could not be written: %s", phrase.Count(r.rejects.Count, "row"), r.rejects))
	}
	if r.conflicts.Count > 0 {
		faults = append(faults, fmt.Sprintf("the query gives different rows the same identifier, and the last of each was used: %s; "+
			"make the identifier unique, or set duplicates: last", r.conflicts))
	}
	return faults
}

// sieve holds, for each part of the identifier, every reading of the tab's cells. A nil sieve passes all.
type sieve []map[string]bool

func (s sieve) passes(key string) bool {
	if s == nil {
		return true
	}
	for i, part := range strings.SplitN(key, separator, len(s)) {
		if !s[i][part] {
			return false
		}
	}
	return true
}

// Narrow drops the records that match no row of the tab, now and as they come.
// In update mode only matches count, so a result of any size can then be read.
func (r *Records) Narrow(tab *grid.Snapshot, claim *grid.Claim) error {
	table, err := r.findHeader(tab, claim)
	if err != nil {
		return err
	}
	r.wanted = make(sieve, len(r.spec.Identifier))
	for part := range r.wanted {
		r.wanted[part] = map[string]bool{}
		for _, row := range tab.Rows {
			// The values still to come may turn out to be dates or not.
			for _, guess := range []field{{}, {hasDates: true}} {
				r.wanted[part][r.fold(r.reading(&guess, row.At(table.columns[part])))] = true
			}
		}
	}
	rows, index := r.rows, r.index
	r.rows, r.index = nil, map[string]int32{}
	for key, at := range index {
		if at == rejected {
			r.index[key] = rejected
		}
	}
	for _, row := range rows {
		if key := r.recordKey(row.Cells(r.cells, len(r.fields))); r.wanted.passes(key) {
			r.keep(key, row)
		}
	}
	return nil
}
