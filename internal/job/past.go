package job

import (
	"context"
	"slices"
	"strings"
	"time"

	"sheetsync/internal/history"
	"sheetsync/mapping"
)

// Past is a history in terms of reports.
type Past struct{ *history.Store }

// Begin stores a run's first report, and returns its id.
func (p Past) Begin(ctx context.Context, report Report) (string, error) {
	id := history.NewID()
	if p.IsLasting() {
		report.Run = id
	}
	return id, p.Store.Begin(ctx, stored{Report: report}.encode(id))
}

// Reports returns the latest reports of some jobs, newest first.
func (p Past) Reports(ctx context.Context, jobs []string, limit int) ([]Report, error) {
	reports := []Report{}
	for _, job := range jobs {
		runs, err := p.Runs(ctx, job, limit)
		if err != nil {
			return nil, err
		}
		for _, run := range runs {
			s, err := parseStored(run)
			if err != nil {
				return nil, err
			}
			reports = append(reports, s.Report)
		}
	}
	slices.SortStableFunc(reports, func(a, b Report) int { return b.Started.Compare(a.Started) })
	return reports[:min(len(reports), limit)], nil
}

func (p Past) load(ctx context.Context, id string) (stored, []mapping.Entry, error) {
	run, err := p.Run(ctx, id)
	if err != nil {
		return stored{}, nil, err
	}
	s, err := parseStored(run)
	if err != nil {
		return stored{}, nil, err
	}
	journal, err := p.Journal(ctx, run.ID)
	return s, journal, err
}

// Show returns a run's report, with what it changed as its plan.
func (p Past) Show(ctx context.Context, id string) (Report, error) {
	s, journal, err := p.load(ctx, id)
	s.Plan = &mapping.Description{NewTab: s.IsNewTab, NewColumns: []string{}, Rows: []mapping.RowChange{}}
	for _, entry := range journal {
		entry.Describe(s.Plan)
	}
	return s.Report, err
}

// RecordChange is what one run did to one record.
type RecordChange struct {
	Run     string    `json:"run"`
	Started time.Time `json:"started"`
	mapping.RowChange
}

// Record returns the changes to one record of a sync, newest first. Its identifier's parts stand between slashes.
func (p Past) Record(ctx context.Context, job, identifier string) ([]RecordChange, error) {
	plain := func(id string) string { return strings.ReplaceAll(strings.TrimSpace(id), " / ", "/") }
	runs, err := p.changingWithParts(ctx, job)
	if err != nil {
		return nil, err
	}
	changes := []RecordChange{}
	for _, run := range runs {
		report, err := p.Show(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		for _, row := range slices.Backward(report.Plan.Rows) {
			if row.ID != "" && plain(row.ID) == plain(identifier) {
				changes = append(changes, RecordChange{run.ID, run.Started, row})
			}
		}
	}
	return changes, nil
}

func (p Past) changingWithParts(ctx context.Context, job string) (runs []history.Run, err error) {
	labels, err := p.Jobs(ctx)
	for _, label := range labels {
		if err == nil && (label == job || IsOfPart(label, job)) {
			var more []history.Run
			more, err = p.Changing(ctx, label)
			runs = append(runs, more...)
		}
	}
	slices.SortStableFunc(runs, func(a, b history.Run) int { return b.Started.Compare(a.Started) })
	return runs, err
}
