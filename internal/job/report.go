package job

import (
	"log/slog"
	"strings"
	"time"

	"sheetsync/internal/reconcile"
	"sheetsync/mapping"
	"sheetsync/mapping/ingest"
	"sheetsync/mapping/problem"
)

// Status is how a run ended.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Partial Status = "partial" // it ran to the end, but something needs a person
	Failed  Status = "failed"

	Unfinished Status = "unfinished" // only in the history: it is still running, or was killed
)

// Report is what one run did. Its JSON is what --json prints.
type Report struct {
	Name         string               `json:"name"`
	Part         string               `json:"part,omitempty"` // the value that this is the run of, in a split
	Target       string               `json:"target,omitempty"`
	Run          string               `json:"run,omitempty"`    // its id in the history
	Undoes       string               `json:"undoes,omitempty"` // the run that it takes back
	Started      time.Time            `json:"started"`
	Status       Status               `json:"status"`
	Rows         int                  `json:"rows"`
	Added        int                  `json:"added"`
	Updated      int                  `json:"updated"`
	Unchanged    int                  `json:"unchanged"`
	Skipped      int                  `json:"skipped"`
	Deleted      int                  `json:"deleted"`
	Cleared      int                  `json:"cleared"`
	Rejected     int                  `json:"rejected"`
	Unmatched    int                  `json:"unmatched"`
	Sorted       int                  `json:"sorted,omitempty"`
	Stored       int                  `json:"stored,omitempty"` // edits of inputs
	CellsWritten int                  `json:"cells_written"`
	Reads        int                  `json:"reads"`
	Writes       int                  `json:"writes"`
	Retries      int                  `json:"retries"`
	Seconds      float64              `json:"seconds"`
	URL          string               `json:"url"`
	Problems     []string             `json:"problems"`
	Details      problem.List         `json:"details"` // of each of the problems
	Error        string               `json:"error"`
	ErrorDetails *problem.Problem     `json:"error_details,omitempty"`
	Plan         *mapping.Description `json:"plan,omitempty"`    // of a sync's dry run
	Edits        []ingest.Edit        `json:"edits,omitempty"`   // that it would store
	Granted      []string             `json:"granted,omitempty"` // the addresses that got access
	Revoked      []string             `json:"revoked,omitempty"`
	Parts        []Report             `json:"parts,omitempty"`

	Interrupted bool `json:"-"` // it failed only because the program was told to stop
}

// take adds what a reconciler did.
func (r *Report) take(result reconcile.Result) {
	r.Rows = result.Rows
	r.Added = result.Added
	r.Updated = result.Updated
	r.Unchanged = result.Unchanged
	r.Skipped = result.Skipped
	r.Deleted = result.Deleted
	r.Cleared = result.Cleared
	r.Rejected = result.Rejected
	r.Unmatched = result.Unmatched
	r.CellsWritten = result.CellsWritten
	r.Sorted = result.Sorted
	r.Plan = result.Plan
	r.Details.Add(result.Problems...)
}

// add adds the counts of a part.
func (r *Report) add(part Report) {
	r.Rows += part.Rows
	r.Added += part.Added
	r.Updated += part.Updated
	r.Unchanged += part.Unchanged
	r.Skipped += part.Skipped
	r.Deleted += part.Deleted
	r.Cleared += part.Cleared
	r.Rejected += part.Rejected
	r.Unmatched += part.Unmatched
	r.Sorted += part.Sorted
	r.CellsWritten += part.CellsWritten
}

// Label is the job's name, and that of the part if the report is of one.
func (r Report) Label() string {
	if r.Part == "" {
		return r.Name
	}
	return r.Name + partMark + r.Part
}

const partMark = " / "

// IsOfPart reports whether a label is that of one of a job's parts.
func IsOfPart(label, job string) bool { return strings.HasPrefix(label, job+partMark) }

// IsEventful reports whether a run has changed anything, or has anything to say.
func (r Report) IsEventful() bool {
	return r.Changed()+r.Sorted+r.Stored+r.CellsWritten+len(r.Granted)+len(r.Revoked)+len(r.Details) > 0 ||
		r.Status != OK
}

// Count is one of a report's figures.
type Count struct {
	Name string
	Rows int
}

// Counts lists what became of the rows.
func (r Report) Counts() []Count {
	return []Count{
		{"added", r.Added}, {"updated", r.Updated}, {"unchanged", r.Unchanged}, {"skipped", r.Skipped},
		{"deleted", r.Deleted}, {"cleared", r.Cleared}, {"rejected", r.Rejected},
	}
}

// Changed is how many rows the run has changed.
func (r Report) Changed() int { return r.Added + r.Updated + r.Deleted + r.Cleared }

// Outcome says what became of the rows.
func (r Report) Outcome() string {
	var counts []string
	for _, count := range r.Counts() {
		if count.Rows > 0 {
			counts = append(counts, problem.Number(count.Rows)+" "+count.Name)
		}
	}
	if r.Sorted > 0 {
		counts = append(counts, problem.Number(r.Sorted)+" sorted")
	}
	outcome := problem.Count(r.Rows, "row")
	switch {
	case r.Status == Unfinished:
		return "it is still running, or was killed"
	case r.Undoes != "":
		outcome = "undo of " + r.Undoes
	}
	if counts != nil {
		outcome += ": " + strings.Join(counts, ", ")
	}
	if r.Stored > 0 {
		outcome += "; " + problem.Count(r.Stored, "input") + " stored"
	}
	return outcome
}

// Log writes the report as one line.
func (r Report) Log(log *slog.Logger) {
	log = log.With("job", r.Name, "status", string(r.Status), "rows", r.Rows)
	if r.Target != "" {
		log = log.With("target", r.Target)
	}
	if r.Run != "" {
		log = log.With("run", r.Run)
	}
	for _, count := range r.Counts() {
		log = log.With(count.Name, count.Rows)
	}
	log = log.With("unmatched", r.Unmatched, "cells_written", r.CellsWritten)
	log = log.With("reads", r.Reads, "writes", r.Writes, "retries", r.Retries, "seconds", r.Seconds)
	if r.Stored > 0 {
		log = log.With("stored", r.Stored)
	}
	if len(r.Problems) > 0 {
		log = log.With("problems", r.Problems)
	}
	switch r.Status {
	case Failed:
		log.Error("run failed", "error", r.Error)
	case Partial:
		log.Warn("run finished with problems")
	default:
		log.Info("run finished")
	}
}
