package syncer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sheetsync/internal/config"
	"sheetsync/internal/history"
	"sheetsync/internal/reconcile"
	"sheetsync/internal/report"
	"sheetsync/internal/run"
	"sheetsync/internal/spreadsheet"
	"sheetsync/internal/writeback"
	"sheetsync/mapping/journal"
	"sheetsync/mapping/plan"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/undo"
)

// Undo takes back a run of a sync, and pauses the sync. It fails only if the history cannot give that run.
func Undo(ctx context.Context, env *run.Env, id string) (report.Report, error) {
	past, entries, err := env.History.Load(ctx, id)
	if err != nil {
		return report.Report{}, err
	}
	if len(past.Parts) > 0 {
		return undoParts(ctx, env, past)
	}
	entries = slices.DeleteFunc(entries, func(entry journal.Entry) bool { return !entry.IsOfRows() })
	if len(entries) == 0 {
		return report.Report{}, problem.NoChanges(past.Run)
	}
	if file := env.File; past.Target != file.Target && (past.Target != "" && file.Target != "" || file.IsSandboxed) {
		return report.Report{}, problem.UndoUnderOtherTarget(past.Run, past.Target)
	}
	// The file may have changed or dropped the sync since, so only the journal says where and how it wrote.
	job := &config.Job{Place: config.Place{Name: past.Name}, Spreadsheet: past.Spreadsheet, Zone: time.UTC}
	r := env.Start(ctx, job)
	r.Report.Undoes, r.Report.Part = past.Run, past.Part
	return r.Do(ctx, func() error { return undoTab(ctx, r, past, entries) }), nil
}

// undoParts takes back each part that a run of a split has changed.
func undoParts(ctx context.Context, env *run.Env, past history.Stored) (report.Report, error) {
	changed := slices.DeleteFunc(past.Parts, func(part report.Report) bool {
		return part.Run == "" || part.Changed()+part.CellsWritten == 0
	})
	if len(changed) == 0 {
		return report.Report{}, problem.NoChanges(past.Run)
	}
	r := env.Start(ctx, &config.Job{Place: config.Place{Name: past.Name}, Zone: time.UTC})
	r.Report.Undoes = past.Run
	return r.Do(ctx, func() error {
		for _, part := range changed {
			undone, err := Undo(ctx, env, part.Run)
			if err != nil {
				return problem.Join(err, r.Report.AddUpParts())
			}
			r.Report.Parts = append(r.Report.Parts, undone)
			r.Session.Reads += undone.Reads
			r.Session.Writes += undone.Writes
		}
		return r.Report.AddUpParts()
	}), nil
}

func undoTab(ctx context.Context, r *run.Run, past history.Stored, entries []journal.Entry) error {
	t := &tab{Run: r, file: spreadsheet.Of(r), store: writeback.Open(r)}
	t.target = &reconcile.Target{OpenBook: t.file.Open, GID: &past.TabID}
	defer t.link()
	if err := t.target.Open(ctx); err != nil {
		return err
	}
	if past.IsIncomplete {
		r.Report.Details.Add(problem.JournalIncomplete())
	}
	today := undo.Sync{Name: past.Name, Zone: t.target.Book().Zone}
	if sync := r.File.Syncs[past.Name]; sync != nil {
		today.Inputs, r.Job.BatchRows = sync.Spec().Inputs, sync.BatchRows
	}
	if t.store != nil && len(t.store.Identifier) == entries[0].Parts {
		if err := t.store.Reload(ctx); err != nil {
			return err
		}
		today.Store = t.store
	}
	u := undo.New(today, cmp.Or(r.Report.Run, "of "+past.Run), entries)
	t.target.Request = plan.Request{Spec: u.Spec, Flags: undo.Flags}
	task := t.task(u.Records)
	task.Undo = u
	return t.take(reconcileAll(ctx, r.DryRun, task)[0])
}
