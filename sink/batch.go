package sink

import (
	"encoding/json"
	"fmt"
	"slices"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// MaxBatchBytes is the size of request that Google advises.
const MaxBatchBytes = 2_000_000

// Fit returns how many of the plan's first changes one request of maxBytes holds. That is at least one.
func (t *Tab) Fit(plan grid.Plan, maxBytes int) int {
	// What is not rows: the marker, the ranges to check, the metadata to prune, and the claim.
	const envelopeBytes = 32 << 10
	maxBytes -= envelopeBytes + requestBytes*len(t.metadata.foreign)
	if plan.Claims != nil {
		maxBytes -= 2 * mostMetadata
	}
	for _, note := range plan.Notes {
		maxBytes -= requestBytes + 2*len(note.Text)
	}
	fillBytes := 0
	for _, fill := range plan.Fills {
		fillBytes += 64 + 4*len(fill.Text)
	}
	for _, total := range plan.Totals {
		maxBytes -= 2*requestBytes + 4*len(total.Text)
	}
	e := newEncoder(t)
	for i, change := range plan.Changes {
		e.add(change)
		if change.Op == grid.Insert {
			e.bytes += fillBytes
		}
		if i > 0 && e.bytes+requestBytes*(len(e.inserts)+len(e.deletes)) > maxBytes {
			return i
		}
	}
	return len(plan.Changes)
}

// encode returns the body of a batch's request. Its metadata goes first, and it asks for any areas in reply.
func (t *Tab) encode(batch grid.Plan, metadata []*sheets.Request, areas []grid.Area) ([]byte, error) {
	e := newEncoder(t)
	for _, change := range batch.Changes {
		e.add(change)
	}
	shaping, size := t.shape(batch)
	before, err := marshalEach(slices.Concat(t.create(batch), metadata, shaping))
	if err != nil {
		return nil, err
	}
	after, err := marshalEach(append(e.paintRequests(t), t.noteRequests(batch.Notes)...))
	if err != nil {
		return nil, err
	}
	body := append(make([]byte, 0, len(before)+e.bytes), `{"requests":[`...)
	body = append(body, before...)
	for _, b := range e.blocks {
		body = append(b.appendRequest(body, t.ID), ',')
	}
	body = append(body, after...)
	body[len(body)-1] = ']'
	if areas == nil {
		return append(body, '}'), nil
	}
	ranges, err := json.Marshal(t.ranges(areas, size))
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
