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
	if plan.Claim != nil {
		maxBytes -= 2 * mostMetadata
	}
	fillBytes := 0
	for _, fill := range plan.Fills {
		fillBytes += 64 + 4*len(fill.Formula)
	}
	e := newEncoder(t)
	for i, change := range plan.Changes {
		e.add(change)
		if change.Op == grid.Insert {
			e.bytes += fillBytes
		}
		if i > 0 && e.bytes > maxBytes {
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
	shaping, size := t.shape(batch, e)
	before, err := marshalEach(slices.Concat(t.create(batch), metadata, shaping))
	if err != nil {
		return nil, err
	}
	after, err := marshalEach(e.paintRequests(t))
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

// create returns the requests that make a missing tab, with a bold header that stays in view.
func (t *Tab) create(batch grid.Plan) []*sheets.Request {
	if !t.Missing {
		return nil
	}
	size := &sheets.GridProperties{RowCount: int64(t.Size.Rows), ColumnCount: int64(t.Size.Columns)}
	requests := []*sheets.Request{{AddSheet: &sheets.AddSheetRequest{
		Properties: &sheets.SheetProperties{SheetId: t.ID, Title: t.Title, GridProperties: size},
	}}}
	if !batch.Starts(grid.Head) {
		return requests
	}
	const mostFrozen = 10 // more would fill the window
	if batch.Header < mostFrozen {
		size.FrozenRowCount = int64(batch.Header + 1)
	}
	bold := &sheets.CellData{UserEnteredFormat: &sheets.CellFormat{TextFormat: &sheets.TextFormat{Bold: true}}}
	header := grid.Area{Top: batch.Header, Bottom: batch.Header + 1, Right: t.Size.Columns}
	return append(requests, t.repeat(header, "userEnteredFormat.textFormat.bold", bold))
}

// shape returns the requests that grow and shrink the grid for a batch, and the size that it ends with.
func (t *Tab) shape(batch grid.Plan, e *encoder) (requests []*sheets.Request, size grid.Size) {
	size = t.Size
	grow := func(dimension string, have *int, want int) {
		if want > *have {
			requests = append(requests, &sheets.Request{AppendDimension: &sheets.AppendDimensionRequest{
				SheetId: t.ID, Dimension: dimension, Length: int64(want - *have), ForceSendFields: []string{"SheetId"},
			}})
			*have = want
		}
	}
	grow("COLUMNS", &size.Columns, e.columns)
	if batch.Starts(grid.Head) {
		grow("ROWS", &size.Rows, batch.Header+1)
	}
	if t.reserved > batch.Count(grid.Insert) {
		// Inserting the rows and deleting them again proves that they fit.
		all := span{size.Rows, size.Rows + t.reserved}
		requests = append(requests, t.insertRows(all, true), t.deleteRows(all))
	}
	for _, rows := range e.inserts {
		underHeader := rows.top == batch.Header+1 || rows.top == 0
		if rows.top == batch.Header+1 {
			grow("ROWS", &size.Rows, rows.top)
		}
		// At the end of the grid, there is only the row above to inherit from.
		atEnd := rows.top >= size.Rows
		requests = append(requests, t.insertRows(rows, atEnd || !underHeader))
		if atEnd && underHeader {
			inserted := grid.Area{Top: rows.top, Bottom: rows.bottom, Right: size.Columns}
			requests = append(requests, t.repeat(inserted, "userEnteredFormat", &sheets.CellData{}))
		}
		size.Rows += rows.bottom - rows.top
	}
	if deletes := batch.Count(grid.Delete); deletes > 0 {
		grow("ROWS", &size.Rows, t.frozen+1+deletes) // one row must stay that is not frozen
		size.Rows -= deletes
	}
	for _, rows := range e.deletes {
		requests = append(requests, t.deleteRows(rows))
	}
	return requests, size
}

func (t *Tab) insertRows(rows span, inherit bool) *sheets.Request {
	return &sheets.Request{
		InsertDimension: &sheets.InsertDimensionRequest{Range: t.rowRange(rows), InheritFromBefore: inherit},
	}
}

func (t *Tab) deleteRows(rows span) *sheets.Request {
	return &sheets.Request{DeleteDimension: &sheets.DeleteDimensionRequest{Range: t.rowRange(rows)}}
}

func (t *Tab) rowRange(rows span) *sheets.DimensionRange {
	return &sheets.DimensionRange{
		SheetId: t.ID, Dimension: "ROWS", StartIndex: int64(rows.top), EndIndex: int64(rows.bottom),
		ForceSendFields: []string{"SheetId", "StartIndex"},
	}
}

func (t *Tab) repeat(area grid.Area, fields string, cell *sheets.CellData) *sheets.Request {
	return &sheets.Request{RepeatCell: &sheets.RepeatCellRequest{Cell: cell, Fields: fields, Range: &sheets.GridRange{
		SheetId:       t.ID,
		StartRowIndex: int64(area.Top), EndRowIndex: int64(area.Bottom),
		StartColumnIndex: int64(area.Left), EndColumnIndex: int64(area.Right),
		ForceSendFields: []string{"SheetId", "StartRowIndex", "StartColumnIndex"},
	}}}
}
