package mapping

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// rejected stands in the index for an identifier whose only rows could not be written.
// It is still in the query, so its row in the tab must not be taken for one that left.
const rejected = -1

// Records collects a query's result as cells, one record for each identifier.
// Call Columns once, and then Add for each row.
type Records struct {
	spec       Spec
	converter  converter
	fields     []field // the identifier's first
	identifier identifier
	columns    []string // of the result
	withheld   []string // those that turned up unasked
	shadowed   []string // those that have the name of an input

	rows    []grid.Row       // the cells of each record, in the order of fields
	index   map[string]int32 // each identifier's place in rows
	wanted  sieve
	counted *counter // nil while records are held
	undo    *undo    // nil for a query's records
	buffer  []grid.Cell

	sortBy      []int // fields
	shareSource int
	audience    map[string]bool // the values of the column that says who may see the rows
	unlinked    problem.Sample

	read      int
	sieved    int // the rows that match none of the tab
	rejects   problem.Sample
	conflicts problem.Sample
}

// NewRecords starts a result for a spreadsheet in the given time zone.
func NewRecords(spec Spec, zone *time.Location) *Records {
	return &Records{audience: map[string]bool{}, spec: spec,
		converter: converter{zone, spec.ParseText, spec.DecimalComma},
		index:     map[string]int32{}}
}

// Columns matches the fields with the result's columns.
func (r *Records) Columns(names []string) error {
	selected, err := r.spec.resolve(names)
	if err != nil {
		return err
	}
	fields := selected.fields
	r.columns = names
	r.fields = fields
	r.withheld, r.shadowed = selected.withheld, selected.shadowed
	r.identifier = identifier{fields[:len(r.spec.Identifier)], r.spec.IgnoreCase, r.converter}
	r.buffer = make([]grid.Cell, len(fields))
	if _, err := findColumn(names, r.spec.SplitBy); err != nil && r.spec.SplitBy != "" {
		return fmt.Errorf("split_by: %w", err)
	}
	if r.sortBy, err = r.spec.sortFields(fields); err != nil || r.spec.ShareBy == "" {
		return err
	}
	if r.shareSource, err = findColumn(names, r.spec.ShareBy); err != nil {
		return fmt.Errorf("share: %w", err)
	}
	return nil
}

// Add takes one row of the result. A row that cannot be written is rejected.
func (r *Records) Add(values []value.Value) {
	r.read++
	if r.spec.ShareBy != "" && values[r.shareSource].Kind != value.Null {
		r.audience[values[r.shareSource].String()] = true
	}
	fault := r.convert(values, r.buffer)
	key := r.identifier.ofRecord(r.buffer)
	switch {
	case fault != nil && key != "":
		r.rejects.Add(named(key).Because(fault.Error()))
		if _, known := r.index[key]; !known {
			r.index[key] = rejected
		}
	case fault != nil:
		r.rejects.Add(problem.ResultRow(r.read).Because(fault.Error()))
	case r.counted != nil:
		r.counted.add(key)
	case !r.spec.Mode.Keyed:
		r.rows = append(r.rows, grid.NewRow(r.buffer...))
	case key == "":
		r.rejects.Add(problem.ResultRow(r.read).Because("its identifier is empty"))
	case r.wanted.passes(key):
		r.keep(key, grid.NewRow(r.buffer...))
	default:
		r.sieved++
	}
}

// convert fills cells from a row of the result, up to the first value that no cell can hold.
func (r *Records) convert(values []value.Value, cells []grid.Cell) error {
	clear(cells)
	for i := range r.fields {
		f := &r.fields[i]
		cell, err := r.converter.cell(f, values[f.source])
		if err != nil {
			return fmt.Errorf("%s %w", problem.Quote(f.Header), err)
		}
		if f.Link != "" && !cell.IsBlank() {
			cell.Link = r.link(values[f.linkSource])
		}
		f.observe(cell)
		cells[i] = cell
	}
	return nil
}

var safeLink = regexp.MustCompile(`(?i)^(https?://|mailto:)[^\s\p{Cc}]+$`)

// link returns where a cell leads. Any scheme but these could run something on a reader's machine.
func (r *Records) link(v value.Value) string {
	const longest = 2000
	link := strings.ReplaceAll(layout.Trim(strings.ToValidUTF8(v.Text, "")), " ", "%20")
	if safeLink.MatchString(link) && len(link) <= longest {
		return link
	}
	if link != "" {
		r.unlinked.Add(problem.ResultRow(r.read).Because(problem.Quote(v.Text)))
	}
	return ""
}

// Audience returns the values of the column that says who may see the rows.
func (r *Records) Audience() []string { return slices.Sorted(maps.Keys(r.audience)) }

func (r *Records) keep(key string, row grid.Row) {
	at, known := r.index[key]
	if !known || at == rejected {
		r.index[key] = int32(len(r.rows))
		r.rows = append(r.rows, row)
		return
	}
	if !r.spec.LastWins && !r.sameValues(r.rows[at], row) {
		r.conflicts.Add(named(key))
	}
	r.rows[at] = row
}

func (r *Records) sameValues(a, b grid.Row) bool {
	values := func(row grid.Row) []grid.Cell { return row.Cells(nil, len(r.fields))[len(r.identifier.parts):] }
	return a == b || slices.EqualFunc(values(a), values(b), grid.Cell.Holds)
}

// Mode is how the records are to be written.
func (r *Records) Mode() Mode { return r.spec.Mode }

// OnlyAdds reports whether the records change no row that the tab has.
func (r *Records) OnlyAdds() bool { return !r.spec.Mode.Updates && r.undo == nil && !r.Sorts() }

// Read is how many rows the query gave.
func (r *Records) Read() int { return r.read }

// Rejected is how many of them cannot be written.
func (r *Records) Rejected() int { return r.rejects.Count }

// Size is the number of records and of fields.
func (r *Records) Size() grid.Size {
	if r.counted != nil {
		return grid.Size{Rows: r.counted.count, Columns: len(r.fields)}
	}
	return grid.Size{Rows: len(r.rows), Columns: len(r.fields)}
}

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

// Problems names the columns and rows of the result that will not be written.
func (r *Records) Problems() (problems problem.List) {
	if r.withheld != nil {
		problems.Add(problem.ColumnsWithheld(r.withheld))
	}
	if r.shadowed != nil {
		problems.Add(problem.ColumnsShadowed(r.shadowed))
	}
	problems.AddFor(r.rejects, problem.RowsRejected)
	problems.AddFor(r.conflicts, problem.IdentifierConflict)
	problems.AddFor(r.unlinked, problem.LinksRefused)
	return problems
}
