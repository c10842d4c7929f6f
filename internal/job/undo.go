package job

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"sheetsync/internal/config"
	"sheetsync/internal/reconcile"
	"sheetsync/mapping"
	"sheetsync/mapping/problem"
)

// Undo takes back a run of a sync, and pauses the sync. It fails only if the history cannot give that run.
func (r *Runner) Undo(ctx context.Context, id string) (Report, error) {
	past, journal, err := Past{r.options.History}.load(ctx, id)
	if err != nil {
		return Report{}, err
	}
	if len(past.Parts) > 0 {
		return r.undoParts(ctx, past)
	}
	if len(journal) == 0 {
		return Report{}, problem.NoChanges(past.Run)
	}
	if past.Target != r.file.Target && (past.Target != "" && r.file.Target != "" || r.file.IsSandboxed) {
		return Report{}, problem.UndoUnderOtherTarget(past.Run, past.Target)
	}
	// The file may have changed or dropped the sync since, so only the journal says where and how it wrote.
	job := &config.Job{Place: config.Place{Name: past.Name}, Spreadsheet: past.Spreadsheet, Zone: time.UTC}
	if sync := r.file.Syncs[past.Name]; sync != nil {
		job.BatchRows = sync.BatchRows
	}
	run := r.start(ctx, job)
	run.report.Undoes, run.report.Part = past.Run, past.Part
	return run.do(ctx, func(ctx context.Context) error { return run.undo(ctx, past, journal) }), nil
}

// undoParts takes back each part that a run of a split has changed.
func (r *Runner) undoParts(ctx context.Context, past stored) (Report, error) {
	changed := slices.DeleteFunc(past.Parts, func(part Report) bool {
		return part.Run == "" || part.Changed()+part.CellsWritten == 0
	})
	if len(changed) == 0 {
		return Report{}, problem.NoChanges(past.Run)
	}
	run := r.start(ctx, &config.Job{Place: config.Place{Name: past.Name}, Zone: time.UTC})
	run.report.Undoes = past.Run
	return run.do(ctx, func(ctx context.Context) error {
		for _, part := range changed {
			undone, err := r.Undo(ctx, part.Run)
			if err != nil {
				return errors.Join(err, run.report.addUpParts())
			}
			run.report.Parts = append(run.report.Parts, undone)
			run.session.Reads += undone.Reads
			run.session.Writes += undone.Writes
		}
		return run.report.addUpParts()
	}), nil
}

func (r *run) undo(ctx context.Context, past stored, journal []mapping.Entry) error {
	spec := mapping.Spec{Name: past.Name, Start: journal[0].Start}
	if sync := r.file.Syncs[past.Name]; sync != nil {
		spec.Inputs = sync.Spec("").Inputs
	}
	if r.openLedger(); r.ledger != nil && len(r.ledger.Identifier) == journal[0].Parts {
		spec.Stored = r.ledger
	}
	target := &reconcile.Target{
		Session:  r.session,
		OpenBook: r.open,
		Spec:     spec,
		GID:      &past.TabID,
	}
	defer r.link(target)
	if err := target.Open(ctx); err != nil {
		return err
	}
	if past.IsIncomplete {
		r.report.Details.Add(problem.JournalIncomplete())
	}
	if spec.Stored != nil && r.options.DryRun {
		if err := r.recall(ctx); err != nil {
			return err
		}
	}
	records := mapping.NewUndo(spec, cmp.Or(r.report.Run, "of "+past.Run), journal, target.Zone())
	result, err := reconcile.New(records, target, r.reconcileOptions()).Run(ctx)
	r.report.take(result)
	return err
}
