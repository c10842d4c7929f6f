package job

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sheetsync/internal/reconcile"
	"sheetsync/mapping"
	"sheetsync/mapping/problem"
	"sheetsync/model"
	"sheetsync/model/value"
)

// narrowAfter is how many cells of a result a mode that adds no rows holds
// before it reads the tab, to learn which rows matter.
const narrowAfter = 600_000

// consumer gives a result to records, and asks after each row whether to go on.
type consumer struct {
	*mapping.Records
	afterRow func() error
}

func (c consumer) Row(values []value.Value) error {
	c.Add(values)
	return c.afterRow()
}

// query runs the whole query, and keeps its result from outgrowing what the tab can use.
// Nothing is written unless it ends without error.
func (r *run) query(ctx context.Context, target *reconcile.Target) (*mapping.Records, error) {
	records := mapping.NewRecords(target.Spec, target.Zone())
	room := target.Room()
	isNarrowed := false
	err := r.runModel(ctx, warehouse.Query, consumer{records, func() error {
		if records.Read()%10_000 == 0 {
			r.progress.Rows = records.Read()
			r.advance()
		}
		const indexCost = 4 // of a record, in cells
		switch size := records.Size(); {
		case records.Mode().Adds && size.Cells() > room.Cells():
			return problem.ResultTooBig(size, room)
		case !records.Mode().Adds && !isNarrowed && size.Rows*(size.Columns+indexCost) > narrowAfter:
			isNarrowed = true
			return target.Narrow(ctx, records)
		}
		return nil
	}})
	if errors.Is(err, model.ErrQuery) {
		return nil, fmt.Errorf("%w; nothing was written, and sheetsync preview tries the query alone", err)
	}
	if err != nil {
		return nil, err
	}
	r.progress.Rows = records.Read()
	r.report.Details.Add(records.Problems()...)
	return records, nil
}

// modelCall is a warehouse's Query or Describe.
type modelCall func(warehouse, context.Context, model.Query, model.Consumer) error

// runModel runs or describes the sync's query, within its time limit.
func (r *run) runModel(ctx context.Context, call modelCall, into model.Consumer) error {
	w, err := r.warehouse(r.job.Warehouse)
	if err != nil {
		return err
	}
	limit := time.Duration(r.job.Sync.QueryTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, problem.QueryTimeout(limit))
	defer cancel()
	return call(w, ctx, r.job.Sync.Model(r.report.Started), into)
}
