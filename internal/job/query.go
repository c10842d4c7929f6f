package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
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

// countAfter is how many records of a result are held before the rest are only counted. A narrow result
// can have many more and still fit, but one that does not would take gigabytes to find that out.
const countAfter = 1_200_000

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
	feed, err := r.source(ctx, &target.Spec, target.Zone(), warehouse.Query)
	if err != nil {
		return nil, explainQuery(err)
	}
	records, err := r.collect(ctx, target, feed, cmp.Or(r.countAfter, countAfter))
	if err == nil && records.OnlyCounts() {
		records, err = r.collect(ctx, target, feed, math.MaxInt) // it fits after all
	}
	if err != nil {
		return nil, explainQuery(err)
	}
	r.track(func(p *Progress) { p.Rows = records.Read() })
	r.report.Details.Add(records.Problems()...)
	return records, nil
}

func explainQuery(err error) error {
	if errors.Is(err, model.ErrQuery) {
		return fmt.Errorf("%w; nothing was written, and sheetsync preview tries the query alone", err)
	}
	return err
}

// feed gives a sync's result to a consumer.
type feed func(mapping.Consumer) error

// source returns the feed of the sync's result. A pivot's query runs at once, since the spec needs its columns.
func (r *run) source(ctx context.Context, spec *mapping.Spec, zone *time.Location, call modelCall) (feed, error) {
	if spec.Pivot == nil {
		return func(into mapping.Consumer) error { return r.runModel(ctx, call, into) }, nil
	}
	pivot := mapping.NewPivoter(*spec, zone, r.file.Google.CellLimit)
	err := r.runModel(ctx, call, pivot)
	spec.Pivoted = pivot.Headers()
	return pivot.Replay, err
}

// collect takes the result once, and holds no more than some of its records.
func (r *run) collect(
	ctx context.Context, target *reconcile.Target, feed feed, maxHeld int,
) (*mapping.Records, error) {
	records := mapping.NewRecords(target.Spec, target.Zone())
	room := target.Room()
	adds, isNarrowed := records.Mode().Adds, false
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	awaitTab := func() {}
	err := feed(consumer{records, func() error {
		if records.Read()%10_000 == 0 {
			r.track(func(p *Progress) { p.Rows = records.Read() })
		}
		const indexCost = 4 // of a record, in cells
		switch size := records.Size(); {
		case adds && size.Cells() > room.Cells():
			return problem.ResultTooBig(size, room)
		case adds && size.Rows > maxHeld:
			records.CountOnly()
		case adds && records.Read() == 1:
			awaitTab = target.ReadAhead(reading, records) // the warehouse has done its work, and only sends
		case !adds && !isNarrowed && size.Rows*(size.Columns+indexCost) > narrowAfter:
			isNarrowed = true
			return target.Narrow(ctx, records)
		}
		return nil
	}})
	if err != nil {
		stopReading()
	}
	awaitTab()
	return records, err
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
