package sink

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// Batch is one atomic write.
type Batch struct {
	Packed
	Reply []grid.Area // what to read back, as it is just after the write
	// Ready is called when the write's turn has come, and it is not sent if that fails.
	Ready func(waited bool) error
}

// Send sends a batch once, and knows by the time it returns whether the batch applied.
//
// If it did, the error is nil, and the view is the reply, or nil if that was lost or could not be asked for.
// Otherwise the batch never will apply, unless the error says so; after a transient error it may be sent again.
func (t *Tab) Send(ctx context.Context, batch Batch) (grid.View, error) {
	s := t.book.session
	began := time.Now()
	defer s.takeTurn(ctx, t.book.ID)()
	ticket, err := s.await(ctx, s.client.writes)
	if err != nil {
		return nil, err
	}
	if err := batch.Ready(time.Since(began) > shortWait); err != nil {
		ticket.release()
		return nil, err
	}
	m := t.nextMarker()
	areas, isWhole := t.replyAreas(batch)
	body, err := t.encode(batch.Packed, t.metadataRequests(m, batch.Claims), areas)
	if err != nil {
		ticket.release()
		return nil, err
	}

	var seen reply
	call := batchUpdate(t.book.ID, "updatedSpreadsheet(sheets("+Entered.fields()+"))")
	err = s.try(ctx, ticket, exchange{body: body, decode: seen.decode}, call)
	if cells := cellsIn(areas, t.sizeAfter(batch.Plan)); hasOutcome(err, tooMuch) && cells > int(smallestPage) {
		s.pageSize.shrink(cells) // the reply may have been what was too much
	}
	switch {
	case hasOutcome(err, unknown, tooMuch):
		return nil, t.settle(ctx, batch.Plan, m, err)
	case hasOutcome(err, invalid):
		return nil, t.checkMarker(ctx, batch.Plan, m, err)
	case err != nil:
		return nil, err
	}
	t.applied(batch.Plan, m)
	sheet, found := seen.sheet(t.ID)
	if found {
		t.observe(sheet)
	}
	if !found || !isWhole {
		return nil, nil
	}
	return sheet.view(), nil
}

// shortWait is one after which what was last seen of a tab is as good as new.
const shortWait = time.Second

func (t *Tab) applied(batch grid.Plan, m marker) {
	t.Size = t.sizeAfter(batch)
	t.metadata.applied(m)
	t.Missing = false
	t.reserved = 0
}

// settle decides a write whose outcome is unknown, by sending its marker alone.
// Either that applies, and the write never can, or a marker got there first.
func (t *Tab) settle(ctx context.Context, batch grid.Plan, m marker, sendErr error) error {
	if !t.Missing {
		void := marker{m.id, m.number, voidToken}
		err := t.sendRepeatedly(ctx, grid.Plan{}, t.mark(void))
		if err == nil {
			t.metadata.markers = append(t.metadata.markers, void)
			return sendErr
		}
		if !hasOutcome(err, invalid) {
			return unsettled(sendErr, err)
		}
	}
	return t.checkMarker(ctx, batch, m, sendErr)
}

// checkMarker reads whose marker took m's place, and returns nil if it was m itself.
func (t *Tab) checkMarker(ctx context.Context, batch grid.Plan, m marker, sendErr error) error {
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
	isTaken := i >= 0
	wasUnknown := IsTransient(sendErr)
	switch {
	case isTaken && markers[i] == m:
		t.applied(batch, m)
		t.resized = t.resized || now.Size != t.Size
		t.Title = now.Title
		t.Size = now.Size
		t.Frozen = now.Frozen
		t.Tables = now.Tables
		return nil
	case isTaken && wasUnknown && now.Sequence() >= m.number+keptMarkers:
		return unsettled(sendErr, fmt.Errorf("other runs have written %d times since", now.Sequence()-m.number))
	case isTaken && wasUnknown && markers[i] == marker{m.id, m.number, voidToken}:
		t.metadata.markers = append(t.metadata.markers, markers[i])
		return sendErr
	case isTaken:
		return ErrConcurrentWrite
	case t.differs(later):
		return ErrMoved
	case wasUnknown && !t.Missing:
		return unsettled(sendErr, fmt.Errorf("marker %d was refused", m.number))
	default:
		return sendErr
	}
}

// unsettled wraps neither error, so that nobody takes it for one after which to send again.
func unsettled(sendErr, settleErr error) error {
	const text = "a write failed (%s) and may still land, since its outcome could not be settled: %s"
	return APIError{unsettledSummary, fmt.Sprintf(text, sendErr, settleErr)}
}

const unsettledSummary = "a write failed and may still land"

// IsUnsettled reports whether Send failed with a batch that may yet apply.
func IsUnsettled(err error) bool {
	trouble, _ := errors.AsType[APIError](err)
	return trouble.Summary == unsettledSummary
}

// Stamp writes a cell that belongs to no row, so it needs no marker. If the cell has no format, the tab's stays.
func (t *Tab) Stamp(ctx context.Context, at grid.Address, cell grid.Cell) error {
	cells := make([]grid.Cell, at.Column+1)
	cells[at.Column] = cell
	column := []int{at.Column}
	change := grid.Change{Op: grid.Update, Row: at.Row, New: grid.NewRow(cells...), Values: column}
	if cell.Format != (grid.Format{}) {
		change.Formats = column
	}
	if !t.Missing {
		change.Op = grid.Head // for which the grid grows
	}
	err := t.sendRepeatedly(ctx, grid.Plan{Header: at.Row, Changes: []grid.Change{change}})
	if hasOutcome(err, invalid) {
		return t.diagnose(ctx, err)
	}
	return err
}

// sendRepeatedly sends what does no harm if it applies twice.
func (t *Tab) sendRepeatedly(ctx context.Context, plan grid.Plan, metadata ...*sheets.Request) error {
	bare := *t
	bare.reserved = 0
	body, err := bare.encode(t.Packer().Pack(plan), metadata, nil)
	if err != nil {
		return err
	}
	return t.book.session.rewrite(ctx, t.book.ID, body)
}
