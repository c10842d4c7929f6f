package job

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"sheetsync/internal/history"
	"sheetsync/mapping"
	"sheetsync/sink"
)

// stored is a report as the history has it. Its JSON is a stored format.
type stored struct {
	Report
	Summaries    []string `json:"summaries"` // of each of the details, and then of the error
	Spreadsheet  string   `json:"spreadsheet,omitempty"`
	TabID        int64    `json:"tab_id,omitempty"`
	IsNewTab     bool     `json:"new_tab,omitempty"`
	IsIncomplete bool     `json:"incomplete,omitempty"` // the journal lacks its last entries
}

func (s stored) encode(id string) history.Run {
	for _, found := range s.Details {
		s.Summaries = append(s.Summaries, found.Summary)
	}
	if s.ErrorDetails != nil {
		s.Summaries = append(s.Summaries, s.ErrorDetails.Summary)
	}
	s.Parts = slices.DeleteFunc(slices.Clone(s.Parts), func(part Report) bool { return !part.IsEventful() })
	encoded, _ := json.Marshal(s) // it is plain data
	return history.Run{ID: id, Job: s.Label(), Started: s.Started, Report: encoded}
}

func parseStored(run history.Run) (s stored, err error) {
	if err := json.Unmarshal(run.Report, &s); err != nil {
		return s, fmt.Errorf("the report of the run %s is damaged: %w", run.ID, err)
	}
	for i := range min(len(s.Details), len(s.Summaries)) {
		s.Details[i].Summary = s.Summaries[i]
	}
	if s.ErrorDetails != nil && len(s.Summaries) > len(s.Details) {
		s.ErrorDetails.Summary = s.Summaries[len(s.Details)]
	}
	return s, nil
}

// recorder keeps one run in the history. The run never depends on that: a failure is only logged.
type recorder struct {
	run *run
	stored
	id       string
	entries  int
	isBroken bool
}

// record stores that the run has started. It returns nil if runs are not kept.
func (r *run) record(ctx context.Context) *recorder {
	store := r.options.History
	if store == nil || r.options.DryRun || !r.keeps {
		return nil
	}
	rec := &recorder{run: r, stored: stored{Report: r.report}}
	rec.Status, rec.Problems = Unfinished, []string{}
	var err error
	if rec.id, err = (Past{store}).Begin(ctx, rec.Report); !rec.warn(err) && store.IsLasting() {
		r.report.Run, rec.Run = rec.id, rec.id
	}
	return rec
}

func (rec *recorder) encode(report Report) history.Run {
	rec.Report = report
	return rec.stored.encode(rec.id)
}

// warn logs the first error, and reports whether there is one.
func (rec *recorder) warn(err error) bool {
	if err != nil && !rec.isBroken {
		rec.isBroken = true
		rec.run.options.Log.Warn("the history cannot store this run, so it cannot be undone in full",
			"job", rec.run.job.Name, "error", rec.run.file.Redact(err.Error()))
	}
	return err != nil
}

// Store implements reconcile.Journal.
func (rec *recorder) Store(ctx context.Context, tab *sink.Tab, entry mapping.Entry) {
	if rec.isBroken {
		rec.IsIncomplete = true
		return
	}
	store := rec.run.options.History
	if rec.entries == 0 {
		rec.Spreadsheet, rec.TabID, rec.IsNewTab = rec.run.to.ID, tab.ID, tab.Missing
		rec.warn(store.Update(ctx, rec.encode(rec.Report)))
	}
	rec.entries++
	rec.IsIncomplete = rec.warn(store.Append(ctx, rec.id, rec.entries, entry))
}

// Retract implements reconcile.Journal.
func (rec *recorder) Retract(ctx context.Context) {
	if !rec.isBroken && !rec.warn(rec.run.options.History.Retract(ctx, rec.id, rec.entries)) {
		rec.entries--
	}
}

func (rec *recorder) finish(ctx context.Context, report Report) {
	store := rec.run.options.History
	rec.warn(store.Update(ctx, rec.encode(report)))
	if !report.Interrupted && report.Undoes == "" && report.Part == "" && !rec.run.file.IsSandboxed {
		rec.warn(store.NoteRun(ctx, report.Name, report.Started, report.Status == OK))
	}
}
