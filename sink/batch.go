package sink

import (
	"encoding/json"
	"fmt"
	"slices"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// Packer encodes plans for one tab. It is a copy of what that takes, so it can work while a batch is in flight.
type Packer struct {
	tab     int64
	foreign int // pieces of metadata that the next batch prunes
	grid.Properties
}

// Packer returns one for the tab as it is now.
func (t *Tab) Packer() Packer { return Packer{t.ID, len(t.metadata.foreign), t.Properties} }

// Packed is a plan that fits one request, with its cells encoded.
type Packed struct {
	grid.Plan
	cells *encoder
}

// Bytes is about the size of the request, before it is compressed.
func (p Packed) Bytes() int { return p.cells.bytes }

// Pack encodes a batch.
func (p Packer) Pack(batch grid.Plan) Packed {
	e := newEncoder(p, batch)
	for _, change := range batch.Changes {
		e.add(change)
	}
	return Packed{batch, e}
}

// Fit returns how many of the plan's first changes one request of maxBytes holds. That is at least one.
func (p Packer) Fit(plan grid.Plan, maxBytes int) int {
	// What is not rows: the marker, the ranges to check, the metadata to prune, and the claim.
	const envelopeBytes, rangeBytes = 32 << 10, 24
	maxBytes -= envelopeBytes + requestBytes*(p.foreign+len(plan.Widths)+2*len(plan.Warnings)) +
		2*MaxAreas*(rangeBytes+len(p.Title))
	if plan.Claims != nil {
		maxBytes -= 2 * maxMetadata
	}
	for _, note := range plan.Notes {
		maxBytes -= requestBytes + 2*len(note.Text)
	}
	for _, rule := range plan.Rules {
		maxBytes -= validationBytes(rule.Validation)
	}
	if plan.Lift.IsSet() {
		maxBytes -= 6 * requestBytes
	}
	insertBytes := 2 * requestBytes // for each run of new rows
	for _, control := range plan.Validations {
		insertBytes += validationBytes(control)
	}
	fillBytes := 0
	for _, fill := range plan.Fills {
		fillBytes += 64 + 4*len(fill.Text)
	}
	for _, total := range plan.Totals {
		maxBytes -= 2*requestBytes + 4*len(total.Text)
	}
	e := newEncoder(p, plan)
	e.onlyCounts = true
	for i, change := range plan.Changes {
		e.add(change)
		if change.Op == grid.Insert {
			e.bytes += fillBytes
		}
		if i > 0 && e.bytes+insertBytes*len(e.inserts)+requestBytes*len(e.deletes) > maxBytes {
			return i
		}
	}
	return len(plan.Changes)
}

// encode returns the body of a batch's request. Its metadata goes first, and it asks for any areas in reply.
func (t *Tab) encode(batch Packed, metadata []*sheets.Request, areas []grid.Area) ([]byte, error) {
	shaping, _ := t.shape(batch.Plan)
	before, err := marshalEach(slices.Concat(t.create(), metadata, t.setRules(batch.Rules), shaping,
		t.setRules(newRowRules(batch))))
	if err != nil {
		return nil, err
	}
	after, err := marshalEach(slices.Concat(t.resizeTable(batch.Plan), t.noteRequests(batch.Notes),
		t.setWidths(batch.Widths), t.setWarnings(batch.Warnings), t.openGaps(batch.Gaps), t.reorder(batch.Order)))
	if err != nil {
		return nil, err
	}
	body := append(make([]byte, 0, len(before)+batch.Bytes()+len(after)), `{"requests":[`...)
	body = append(batch.cells.appendRequests(append(body, before...)), after...)
	body[len(body)-1] = ']'
	if areas == nil {
		return append(body, '}'), nil
	}
	ranges, err := json.Marshal(t.ranges(areas))
	const wantReply = `,"includeSpreadsheetInResponse":true,"responseIncludeGridData":true,"responseRanges":%s}`
	return fmt.Appendf(body, wantReply, ranges), err
}

// marshalEach returns the JSON of requests, with a comma after each.
func marshalEach(requests []*sheets.Request) (list []byte, err error) {
	for _, request := range requests {
		encoded, err := request.MarshalJSON()
		if err != nil {
			return nil, err
		}
		list = append(append(list, encoded...), ',')
	}
	return list, nil
}

// resizeTable comes after the cells, so that a new column has its header by then.
func (t *Tab) resizeTable(batch grid.Plan) []*sheets.Request {
	area, mustResize := batch.TableAfter()
	if !mustResize {
		return nil
	}
	table := &sheets.Table{TableId: batch.Table.ID, Range: gridRange(t.ID, area)}
	return []*sheets.Request{{UpdateTable: &sheets.UpdateTableRequest{Table: table, Fields: "range"}}}
}

func (t *Tab) noteRequests(notes []grid.Note) (requests []*sheets.Request) {
	for _, note := range notes {
		start := &sheets.GridCoordinate{SheetId: t.ID, RowIndex: int64(note.At.Row), ColumnIndex: int64(note.At.Column)}
		start.ForceSendFields = []string{"SheetId", "RowIndex", "ColumnIndex"}
		rows := []*sheets.RowData{{Values: []*sheets.CellData{{Note: note.Text}}}}
		requests = append(requests,
			&sheets.Request{UpdateCells: &sheets.UpdateCellsRequest{Start: start, Rows: rows, Fields: "note"}})
	}
	return requests
}
