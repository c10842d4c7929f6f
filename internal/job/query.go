package job

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sheetsync/mapping"
	"sheetsync/model"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// narrowAfter is how many cells of a result update mode holds before it reads the tab, to learn which rows matter.
const narrowAfter = 600_000

// query runs the whole query. Nothing is written unless it ends without error.
func (s *syncRun) query(ctx context.Context) error {
	spec := s.sync.Spec(s.to.Tab)
	spec.Adopt = s.options.Adopt
	s.records = mapping.NewRecords(spec, s.book.Zone)
	err := s.runModel(ctx, warehouse.Query, &collector{syncRun: s, ctx: ctx, room: s.book.Room(s.tab)})
	if errors.Is(err, model.ErrQuery) {
		return fmt.Errorf("%w; nothing was written, and sheetsync preview tries the query alone", err)
	}
	if err != nil {
		return err
	}
	s.progress.Rows = s.records.Read()
	s.fault(s.records.Faults()...)
	return nil
}

// runModel runs or describes the sync's query, within its time limit.
func (r *run) runModel(ctx context.Context, how func(warehouse, context.Context, model.Query, model.Consumer) error, into model.Consumer) error {
	w, err := r.warehouse(r.job.Warehouse)
	if err != nil {
		return err
	}
	limit := time.Duration(r.job.Sync.QueryTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit,
		fmt.Errorf("the query was cancelled after query_timeout (%s); make it faster, or raise the limit", limit))
	defer cancel()
	return how(w, ctx, r.job.Sync.Model(r.report.Started), into)
}

// collector keeps a result from outgrowing what its tab can use.
type collector struct {
	*syncRun
	ctx      context.Context
	room     int
	narrowed bool
}

func (c *collector) Columns(names []string) error { return c.records.Columns(names) }

func (c *collector) Row(values []value.Value) error {
	c.records.Add(values)
	if c.records.Read()%10_000 == 0 {
		c.progress.Rows = c.records.Read()
		c.advance()
	}
	switch size := c.records.Size(); {
	case c.sync.Mode != mapping.Update && size.Cells() > c.room:
		return errors.New("the query's result is too big, so it was stopped and nothing was written: its first " +
			c.book.Overflow(size, c.room) + "; filter or aggregate it, or sync fewer fields")
	case c.sync.Mode == mapping.Update && !c.narrowed && size.Rows*(size.Columns+4) > narrowAfter:
		c.narrowed = true
		return c.narrow()
	}
	return nil
}

func (c *collector) narrow() error {
	var tab *grid.Snapshot
	err := c.untilStill(c.ctx, func() (err error) {
		tab, err = c.readAll(c.ctx)
		return err
	}, func() error { return c.openTab(c.ctx) })
	if err != nil {
		return err
	}
	return c.records.Narrow(tab, c.claim())
}
