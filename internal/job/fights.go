package job

import (
	"context"
	"slices"

	"sheetsync/internal/config"
	"sheetsync/internal/reconcile"
	"sheetsync/mapping"
	"sheetsync/mapping/problem"
	"sheetsync/model"
)

// The file has been checked for jobs that would undo each other. Here are
// the cases that show only once a spreadsheet is open, or a query has run.

// checkPeers fails if another sync of the file would write one of the same columns.
func (r *run) checkPeers(ctx context.Context, target *reconcile.Target, records *mapping.Records) error {
	for _, other := range config.InOrder(r.file.Syncs) {
		if other.Broken || !r.job.Sync.MayConflict(other, r.report.Started) {
			continue
		}
		peer := r.start(ctx, &other.Job)
		theirs := peer.target()
		if !target.SharesTab(theirs) {
			continue
		}
		headers := theirs.Spec.Listed()
		if theirs.Spec.TakesAllColumns() {
			// A query that fails writes nothing, and its own run says why.
			if described, _, err := peer.sample(ctx, theirs.Spec, warehouse.Describe, 0); err == nil {
				headers = described.Written()
			}
		}
		if header, isShared := mapping.SharedHeader(records.Written(), headers); isShared {
			return problem.ColumnShared(other.Name, header)
		}
	}
	return nil
}

// claimTable fails if another import of the file replaces the table too.
func (r *run) claimTable(table string) error {
	if r.job.Import.Mode != model.Replace || !r.job.Enabled {
		return nil
	}
	id := r.file.TableID(r.job.Warehouse, table)
	for _, other := range config.InOrder(r.file.Imports) {
		isSame := func(theirs string) bool { return r.file.TableID(other.Warehouse, theirs) == id }
		replaces := other != r.job.Import && other.Enabled && !other.Broken && other.Mode == model.Replace
		if replaces && slices.ContainsFunc(r.file.NamedTables(&other.Job, r.report.Started), isSame) {
			return problem.TableShared(other.Name, table)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if other, isTaken := r.replacers[id]; isTaken && other != r.job.Name {
		return problem.TableShared(other, table)
	}
	r.replacers[id] = r.job.Name
	return nil
}
