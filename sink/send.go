package sink

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// Send sends a batch once, and knows by the time it returns whether the batch applied.
//
// It calls ready when the quota allows the write, and sends nothing if that fails.
// If the batch applied, the error is nil and the view shows the given areas just after,
// or is nil if the reply was lost. Otherwise the batch never will apply, unless the
// error says so; after a transient error it may be sent again.
func (t *Tab) Send(ctx context.Context, batch grid.Plan, areas []grid.Area, ready func(waited bool) error) (grid.View, error) {
	s := t.book.session
	turn, err := s.await(ctx, s.client.writes)
	if err != nil {
		return nil, err
	}
	m := t.nextMarker()
	var body []byte
	if err = ready(turn.waited); err == nil {
		body, err = t.encode(batch, m, areas)
	}
	if err != nil {
		turn.release()
		return nil, err
	}

	s.Writes++
	var seen reply
	err = s.try(ctx, turn, exchange{body: body, decode: seen.decode}, func(ctx context.Context, api *sheets.SpreadsheetsService) error {
		_, err := api.BatchUpdate(t.book.ID, &sheets.BatchUpdateSpreadsheetRequest{}).
			Fields("updatedSpreadsheet(sheets(" + propertyFields + "," + enteredFields + "))").Context(ctx).Do()
		return err
	})
	switch {
	case hasFate(err, unknown):
		return nil, t.settle(ctx, m, err)
	case hasFate(err, invalid):
		return nil, t.inquire(ctx, m, err)
	case err != nil:
		return nil, err
	}
	t.applied(m)
	sheet, ok := seen.sheet(t.ID)
	if !ok {
		return nil, nil
	}
	t.update(sheet.Properties)
	return sheet.view(), nil
}

func (t *Tab) applied(m marker) {
	t.metadata.applied(m)
	t.Missing, t.probe = false, 0
}

// settle decides a write whose outcome is unknown, by sending its marker alone.
// Either that applies, and the write never can, or a marker got there first.
func (t *Tab) settle(ctx context.Context, m marker, sendErr error) error {
	if !t.Missing {
		void := marker{m.id, m.number, voidToken}
		err := t.book.session.rewrite(ctx, t.book.ID, t.mark(void))
		if err == nil {
			t.metadata.markers = append(t.metadata.markers, void)
			return sendErr
		}
		if !hasFate(err, invalid) {
			return unsettled(sendErr, err)
		}
	}
	return t.inquire(ctx, m, sendErr)
}

// inquire reads whose marker took m's place, and returns nil if it was m itself.
func (t *Tab) inquire(ctx context.Context, m marker, sendErr error) error {
	later, err := t.book.session.Open(ctx, t.book.ID)
	switch {
	case err != nil && IsTransient(sendErr):
		return unsettled(sendErr, err)
	case err != nil:
		return err
	}
	var markers []marker
	now := later.ByID(t.ID)
	if now != nil {
		markers = now.metadata.markers
	}
	i := slices.IndexFunc(markers, func(other marker) bool { return other.number >= m.number })
	switch {
	case i >= 0 && markers[i] == m:
		t.applied(m)
		t.Title, t.Size, t.frozen = now.Title, now.Size, now.frozen
		return nil
	case i >= 0 && IsTransient(sendErr) && now.Sequence() >= m.number+keptMarkers:
		return unsettled(sendErr, fmt.Errorf("other runs have written %d times since", now.Sequence()-m.number))
	case i >= 0 && IsTransient(sendErr) && markers[i] == marker{m.id, m.number, voidToken}:
		t.metadata.markers = append(t.metadata.markers, markers[i])
		return sendErr
	case i >= 0:
		return ErrRival
	case t.differs(later):
		return ErrMoved
	case IsTransient(sendErr) && !t.Missing:
		return unsettled(sendErr, fmt.Errorf("marker %d was refused", m.number))
	default:
		return sendErr
	}
}

// unsettled wraps neither error, so that nobody takes it for one after which to send again.
func unsettled(sendErr, settleErr error) error {
	return fmt.Errorf("a write failed (%s) and may still land, since its outcome could not be settled: %s", sendErr.Error(), settleErr.Error())
}

// Stamp writes one cell that belongs to no row, so it needs no marker. A format that the cell has stays.
func (t *Tab) Stamp(ctx context.Context, at grid.Address, cell grid.Cell) error {
	area := grid.Area{Top: at.Row, Bottom: at.Row + 1, Left: at.Column, Right: at.Column + 1}
	requests, fields := t.create(grid.Plan{}), valueField+","+formatField
	if !t.Missing {
		view, err := t.Look(ctx, area)
		if err != nil {
			return err
		}
		if view.Cells(at.Row, nil, area.Right)[at.Column].Format != (grid.Format{}) {
			fields = valueField
		}
		requests, _ = t.shape(grid.Plan{Header: at.Row, Changes: []grid.Change{{Op: grid.Head}}}, &encoder{columns: area.Right})
	}
	err := t.book.session.rewrite(ctx, t.book.ID, append(requests, &sheets.Request{UpdateCells: &sheets.UpdateCellsRequest{
		Start:  &sheets.GridCoordinate{SheetId: t.ID, RowIndex: int64(at.Row), ColumnIndex: int64(at.Column), ForceSendFields: []string{"SheetId"}},
		Fields: fields,
		Rows: []*sheets.RowData{{Values: []*sheets.CellData{{
			UserEnteredValue:  &sheets.ExtendedValue{NumberValue: &cell.Number},
			UserEnteredFormat: cellFormat(cell.Format),
		}}}},
	}})...)
	if hasFate(err, invalid) {
		return t.blame(ctx, err)
	}
	return err
}
