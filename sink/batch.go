package sink

import (
	"encoding/json"
	"slices"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// MaxBatchBytes is the size of request that Google advises.
const MaxBatchBytes = 2_000_000

// Fit returns how many of the plan's changes make the next batch. A batch holds whole rows, so at least one.
func (t *Tab) Fit(plan grid.Plan, maxRows, maxBytes int) int {
	// What is not rows: the marker, the ranges to check, the metadata to prune, and the claim.
	const envelopeBytes = 32 << 10
	maxBytes -= envelopeBytes + requestBytes*len(t.metadata.foreign)
	if plan.Claim != nil {
		maxBytes -= 2 * 30_000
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
		if i > 0 && (i >= maxRows || e.bytes > maxBytes || !plan.CanJoin(i, t.Size)) {
			return i
		}
	}
	return len(plan.Changes)
}

// encode returns the body of a batch's request, which asks for the given areas in reply.
func (t *Tab) encode(batch grid.Plan, m marker, areas []grid.Area) ([]byte, error) {
	e := newEncoder(t)
	for _, change := range batch.Changes {
		e.add(change)
	}
	upkeep, err := t.upkeep(m, batch.Claim)
	if err != nil {
		return nil, err
	}
	shaping, size := t.shape(batch, e)
	first := slices.Concat(t.create(batch), []*sheets.Request{t.mark(m)}, upkeep, shaping)
	head, err := json.Marshal(&sheets.BatchUpdateSpreadsheetRequest{
		IncludeSpreadsheetInResponse: true,
		ResponseIncludeGridData:      true,
		ResponseRanges:               t.ranges(areas, size),
	})
	if err != nil {
		return nil, err
	}
	body := append(make([]byte, 0, len(head)+e.bytes+requestBytes*len(first)), head[:len(head)-1]...)
	body = append(body, `,"requests":[`...)
	add := func(request *sheets.Request) {
		var encoded []byte
		if err == nil {
			encoded, err = request.MarshalJSON()
		}
		body = append(append(body, encoded...), ',')
	}
	for _, request := range first {
		add(request)
	}
	for _, b := range e.blocks {
		body = append(b.appendRequest(body, t.ID), ',')
	}
	for _, p := range e.paints {
		add(p.request(t))
	}
	return append(body[:len(body)-1], "]}"...), err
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
	return append(requests, t.repeat(grid.Area{Top: batch.Header, Bottom: batch.Header + 1, Right: t.Size.Columns}, "userEnteredFormat.textFormat.bold", bold))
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
	if t.probe > batch.Count(grid.Insert) {
		// Insert all the plan's rows and delete them again, so that Google refuses now what it would refuse halfway.
		all := span{size.Rows, size.Rows + t.probe}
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
			requests = append(requests, t.repeat(grid.Area{Top: rows.top, Bottom: rows.bottom, Right: size.Columns}, "userEnteredFormat", &sheets.CellData{}))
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
	return &sheets.Request{InsertDimension: &sheets.InsertDimensionRequest{Range: t.rowRange(rows), InheritFromBefore: inherit}}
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
