package sink

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"sheetsync/sink/grid"
)

// TabBatch is one tab's part of a write.
type TabBatch struct {
	Tab *Tab
	Packed
	Reply Reading // what to read back, as it is just after the write
}

// marked is a batch on its way.
type marked struct {
	TabBatch
	marker     marker
	ids        []int64     // for the metadata that it stores
	asked      []grid.Area // of the reply
	isWholeAsk bool        // those cover all that the batch wants
}

// Send makes one atomic write, with a marker for each of its tabs. It waits for its turn and for quota first,
// and then takes the batches from ready, so that the caller can check its tabs last thing. If there is none,
// nothing is sent. Their replies must have one detail.
//
// It sends the write once, and knows by the time it returns whether that has applied. If it has, the error is nil, and
// each batch has its reply, or nil if that was lost or could not be asked for. Otherwise the write never will apply,
// unless the error is Unsettled; after a transient error it may be sent again. Of several tabs, the error may
// be about any.
func (b *Book) Send(ctx context.Context, ready func() []TabBatch) ([]grid.View, error) {
	s := b.session
	defer s.takeTurn(ctx, b.ID)()
	ticket, err := s.await(ctx, s.client.writes)
	if err != nil {
		return nil, err
	}
	write := mark(ready())
	body, err := encodeWrite(write)
	if err != nil || len(write) == 0 {
		ticket.release()
		return nil, err
	}

	var answer reply
	call := batchUpdate(b.ID, "updatedSpreadsheet(sheets("+write[0].Reply.Detail.fields()+"))")
	err = s.try(ctx, ticket, exchange{body: body, decode: answer.decode}, call)
	s.client.turnOf(b.ID).writes.Add(1)
	if cells := replyCells(write); hasOutcome(err, tooMuch) && cells > int(smallestPage) {
		s.pageSize.shrink(cells) // the reply may have been what was too much
	}
	views := make([]grid.View, len(write))
	switch {
	case hasOutcome(err, unknown, tooMuch):
		return views, settle(ctx, b, write, err)
	case hasOutcome(err, invalid):
		return views, checkMarkers(ctx, b, write, err)
	case err != nil:
		return views, err
	}
	for i, batch := range write {
		batch.noteApplied()
		sheet, found := answer.sheet(batch.Tab.ID)
		if found {
			batch.Tab.observe(sheet)
		}
		if found && batch.isWholeAsk {
			views[i] = sheet.view()
		}
	}
	return views, nil
}

func mark(batches []TabBatch) (write []marked) {
	for _, batch := range batches {
		areas, isWhole := replyAreas(batch)
		write = append(write, marked{batch, nextMarker(batch.Tab), idsFor(batch.Tab, batch.Metadata), areas, isWhole})
	}
	return write
}

// encodeWrite returns the body of a write's request.
func encodeWrite(write []marked) (body []byte, err error) {
	body = []byte(`{"requests":[`)
	var ranges []string
	for _, batch := range write {
		if body, err = appendBatch(body, batch); err != nil {
			return nil, err
		}
		ranges = append(ranges, a1Ranges(batch.Tab, batch.asked)...)
	}
	body[len(body)-1] = ']'
	if ranges == nil {
		return append(body, '}'), nil
	}
	list, err := json.Marshal(ranges)
	const wantReply = `,"includeSpreadsheetInResponse":true,"responseIncludeGridData":true,"responseRanges":%s}`
	return fmt.Appendf(body, wantReply, list), err
}

func replyCells(write []marked) (cells int) {
	for _, batch := range write {
		cells += cellsIn(batch.asked, sizeAfter(batch.Tab, batch.Plan))
	}
	return cells
}

// noteApplied changes the batch's tab as the batch has.
func (m marked) noteApplied() {
	t := m.Tab
	t.Size = sizeAfter(t, m.Plan)
	t.markers = append(slices.DeleteFunc(t.markers, m.marker.outdates), m.marker)
	t.Metadata = metadataAfter(t.Metadata, m.Metadata, m.ids)
	t.copied, t.Missing, t.reserved = nil, false, 0
}
