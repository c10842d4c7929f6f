package history

import (
	"context"
	"slices"

	"sheetsync/internal/report"
	"sheetsync/mapping/journal"
	"sheetsync/sink"
)

// Recorder keeps one run in the history. The run never depends on that: a failure is only told.
type Recorder struct {
	store  *Store
	warn   func(error) // is told of the first failure
	stored Stored
	id     string

	areUndoable []bool // for each entry so far
	isBroken    bool
}

// StartRecorder stores that a run has started, with its report so far.
func (s *Store) StartRecorder(ctx context.Context, first report.Report, warn func(error)) *Recorder {
	first.Status, first.Problems = report.Unfinished, []string{}
	r := &Recorder{store: s, warn: warn, stored: Stored{Report: first}}
	var err error
	if r.id, err = s.Remember(ctx, first); !r.fails(err) && s.IsLasting() {
		r.stored.Run = r.id
	}
	return r
}

// RunID is the id under which the run can be shown and undone, or "" if it cannot.
func (r *Recorder) RunID() string { return r.stored.Run }

func (r *Recorder) fails(err error) bool {
	if err != nil && !r.isBroken {
		r.isBroken = true
		r.warn(err)
	}
	return err != nil
}

// Store adds an entry to the run's journal.
func (r *Recorder) Store(ctx context.Context, tab *sink.Tab, entry journal.Entry) {
	if r.isBroken {
		r.stored.IsIncomplete = true
		return
	}
	if entry.IsUndoable() && !slices.Contains(r.areUndoable, true) {
		r.stored.Spreadsheet, r.stored.TabID, r.stored.IsNewTab = tab.Book().ID, tab.ID, tab.Missing
		r.fails(r.store.Update(ctx, r.stored.encode(r.id)))
	}
	r.areUndoable = append(r.areUndoable, entry.IsUndoable())
	r.stored.IsIncomplete = r.fails(r.store.Append(ctx, r.id, len(r.areUndoable), entry))
}

// Retract removes the last entry, whose batch has not applied.
func (r *Recorder) Retract(ctx context.Context) {
	if !r.isBroken && !r.fails(r.store.Retract(ctx, r.id, len(r.areUndoable))) {
		r.areUndoable = r.areUndoable[:len(r.areUndoable)-1]
	}
}

// Finish stores the run's last report.
func (r *Recorder) Finish(ctx context.Context, last report.Report) {
	r.stored.Report = last
	r.fails(r.store.Update(ctx, r.stored.encode(r.id)))
}

// NoteAsLatest makes the finished run the one by which its job's schedule and alerts go.
func (r *Recorder) NoteAsLatest(ctx context.Context) {
	r.fails(r.store.NoteRun(ctx, r.stored.Name, r.stored.Started, r.stored.Status == report.OK))
}
