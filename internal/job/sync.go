package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"sheetsync/internal/config"
	"sheetsync/internal/phrase"
	"sheetsync/mapping"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// syncRun is one run of a sync.
type syncRun struct {
	*run
	sync    *config.Sync
	records *mapping.Records
	tab     *sink.Tab // nil while it is missing and its size is not known
	tally   tally

	stop, grace context.Context
	mishaps     []*mishap // the latest last
	verified    bool      // the last request has shown the tab as the next batch needs it
	batchBytes  int
}

func (s *syncRun) do(ctx context.Context) error {
	// A wrong link fails here, before the query costs money.
	if err := s.openTab(ctx); err != nil {
		return err
	}
	opened := time.Now()
	if err := s.query(ctx); err != nil {
		return err
	}
	defer func() { s.tally.report(&s.report, s.records) }()
	if time.Since(opened) > time.Minute {
		if err := s.openTab(ctx); err != nil {
			return err
		}
	}
	if err := s.converge(ctx); err != nil {
		return err
	}
	if s.sync.Stamp.IsSet && s.report.Status == OK && !s.options.DryRun {
		return s.stamp(ctx)
	}
	return nil
}

// openTab reads the spreadsheet's properties, and finds the sync's tab if it is there.
func (s *syncRun) openTab(ctx context.Context) error {
	err := s.open(ctx, s.sync.Create && !s.options.DryRun)
	if errors.Is(err, sink.ErrNoSpreadsheet) && s.sync.Create {
		s.note(fmt.Sprintf("the spreadsheet %q would be made", s.to.Name))
		s.book, err = s.session.Unmade(), nil
	}
	if err != nil {
		return err
	}
	earlier := s.tab
	s.tab = s.findTab()
	switch {
	case s.tab == nil && s.to.GID != nil:
		return fmt.Errorf("the spreadsheet has no tab with the link's gid %d; copy the link again with the tab open, or set tab", *s.to.GID)
	case s.tab == nil && s.sync.Mode == mapping.Update:
		return fmt.Errorf("the spreadsheet has no tab %q, and mode update makes none; %s", s.to.Tab, phrase.Suggest(s.to.Tab, s.book.Titles()))
	case s.tab != nil && !s.tab.IsGrid:
		return fmt.Errorf("the tab %q is a chart or a connected sheet, which has no cells to write; name another", s.tab.Title)
	case s.tab != nil:
		s.report.URL = s.tab.URL()
	}
	if earlier != nil && (s.tab == nil || s.tab.ID != earlier.ID) {
		s.mishaps = nil // they went with their tab
	}
	return nil
}

// findTab follows a tab that the sync has claimed, whatever it is called now.
func (s *syncRun) findTab() *sink.Tab {
	if s.to.GID != nil {
		return s.book.ByID(*s.to.GID)
	}
	claimed := func(tab *sink.Tab) bool {
		claim := tab.Claim(s.sync.Name)
		return claim != nil && sink.SameTitle(claim.Tab, s.to.Tab)
	}
	named := s.book.ByTitle(s.to.Tab)
	if named != nil && claimed(named) {
		return named
	}
	return cmp.Or(s.book.Find(claimed), named)
}

// planTab gives a missing tab its size: one row more than the header, since
// a tab cannot have only frozen rows, and new rows take that row's plain style.
func (s *syncRun) planTab() {
	if s.tab == nil {
		s.tab = s.book.NewTab(s.to.Tab, grid.Size{Rows: s.sync.Start.Row + 2, Columns: s.sync.Start.Column + s.records.Size().Columns})
	}
}

func (s *syncRun) claim() *grid.Claim { return s.tab.Claim(s.sync.Name) }

// stamp keeps the time of this run in a cell.
func (s *syncRun) stamp(ctx context.Context) error {
	at := s.sync.Stamp
	return s.untilStill(ctx, func() error {
		tab := s.stampTab()
		if tab == nil {
			tab = s.book.NewTab(at.Tab, grid.Size{Rows: at.Row + 100, Columns: at.Column + 10})
		}
		if err := tab.Stamp(ctx, at.Address, mapping.TimeCell(time.Now(), s.book.Zone)); err != nil {
			return fmt.Errorf("the rows are in step, but the stamp could not be written: %w", err)
		}
		return nil
	}, func() error { return s.openTab(ctx) })
}

func (s *syncRun) stampTab() *sink.Tab {
	if title := s.sync.Stamp.Tab; title != "" && !sink.SameTitle(title, s.to.Tab) {
		return s.book.ByTitle(title)
	}
	return s.tab
}
