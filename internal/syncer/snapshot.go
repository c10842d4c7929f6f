package syncer

import (
	"context"

	"sheetsync/internal/reconcile"
	"sheetsync/mapping/guard"
	"sheetsync/mapping/record"
)

// snapshotLosses returns what readers would lose once keep has replaced the latest snapshot with a new one.
// That is nothing, unless the run is to make one.
func snapshotLosses(ctx context.Context, t *tab, records *record.Set) (guard.Stats, error) {
	if t.Job.Sync.Keep == 0 || t.Force || t.target.IsClaimed() {
		return guard.Stats{}, nil
	}
	earlier := reconcile.Predecessor(t.target, t.Job.EarlierTabs(t.Report.Started))
	if earlier == nil {
		return guard.Stats{}, nil
	}
	result := reconcile.Plan(ctx, reconcile.Task{Target: earlier, Records: records})[0]
	if !result.IsPlanned {
		return guard.Stats{}, context.Cause(ctx) // people may do as they like with an old tab
	}
	return result.Stats.OfReplacing(earlier.PriorClaim, t.target.Spec.Mode), nil
}

// checkSnapshot fails if a new snapshot lacks too much of the latest.
func checkSnapshot(ctx context.Context, t *tab, records *record.Set) error {
	losses, err := snapshotLosses(ctx, t, records)
	if err != nil {
		return err
	}
	if err = losses.CheckLosses(t.target.Spec.Limits); err != nil && t.DryRun {
		_ = t.take(reconcile.Plan(ctx, t.task(records))[0]) // a dry run shows the plan that is stopped
	}
	return err
}
