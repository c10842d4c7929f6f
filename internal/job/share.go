package job

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sheetsync/mapping"
	"sheetsync/mapping/problem"
	"sheetsync/sink"
)

// whileShared does a sync's writing between the two halves of sharing. Access is taken away first, so
// that nobody sees rows that are not for them, and given last. Before any is taken, trust must pass.
func (r *run) whileShared(ctx context.Context, book *sink.Book, audience []string, trust, write func() error) error {
	if err := r.retireTwins(ctx); err != nil {
		return err
	}
	share := r.job.Sync.Share
	// Grants outlast the key in the file, and go once it is gone.
	hasShared := r.job.Sync.Create && book.HasGrants() && r.found.IsMadeBy(r.job.Name)
	if share == nil && !hasShared {
		return write()
	}
	if err := r.checkMaker(ctx, book); err != nil {
		return err
	}
	var wanted []string
	if share != nil {
		var refused problem.Sample
		wanted, refused = mapping.Addresses(slices.Concat(audience, share.Emails), r.file.Google.ShareDomains)
		r.report.Details.AddFor(refused, problem.AddressesRefused)
	}
	sharing, err := r.revoke(ctx, book, wanted, trust)
	if err != nil {
		return err
	}
	if err := write(); err != nil || share == nil {
		return err
	}
	return r.grant(ctx, sharing, wanted)
}

func (r *run) checkMaker(ctx context.Context, book *sink.Book) error {
	switch {
	case book.ID == "" || r.found.IsMadeBy(r.job.Name):
		return nil
	case !r.found.IsMade() || !r.options.Adopt:
		return problem.NotOursToShare()
	case r.options.DryRun:
		return nil
	default:
		return r.session.Tag(ctx, &r.found, "", r.job.Name)
	}
}

func (r *run) revoke(ctx context.Context, book *sink.Book, wanted []string, trust func() error) (*sink.Sharing, error) {
	const failed = "nothing was written, since it is not sure that only the right people have access: %w"
	sharing, err := book.Sharing(ctx)
	if err != nil {
		return nil, fmt.Errorf(failed, err)
	}
	excess := sharing.Excess(wanted)
	if excess != nil && !r.options.DryRun {
		if err := trust(); err != nil {
			return nil, err
		}
	}
	if !r.options.DryRun {
		if err := sharing.Revoke(ctx, wanted); err != nil {
			return nil, fmt.Errorf(failed, err)
		}
	}
	r.report.Revoked = append(r.report.Revoked, excess...)
	return sharing, nil
}

// revokeAll takes back every grant on a spreadsheet that no rows are for.
func (r *run) revokeAll(ctx context.Context, file sink.File) error {
	if !r.job.Sync.Create || !file.IsMadeBy(r.job.Name) {
		return nil
	}
	book, err := r.session.Open(ctx, file.ID)
	if err == nil && book.HasGrants() {
		_, err = r.revoke(ctx, book, nil, trusted)
	}
	return err
}

func trusted() error { return nil }

func (r *run) grant(ctx context.Context, sharing *sink.Sharing, wanted []string) error {
	share := r.job.Sync.Share
	missing := sharing.Missing(wanted, string(share.Role))
	if r.options.DryRun {
		r.report.Granted = missing
		return nil
	}
	refusals, err := sharing.Grant(ctx, missing, string(share.Role), share.Notify)
	if err != nil {
		return fmt.Errorf("the rows are in step, but the spreadsheet could not be shared: %w", err)
	}
	refused := problem.LongSample()
	for _, address := range slices.Sorted(maps.Keys(refusals)) {
		refused.Add(problem.Value(address).Because(refusals[address].Error()))
	}
	r.report.Details.AddFor(refused, problem.GrantsRefused)
	r.report.Granted = slices.DeleteFunc(missing, func(address string) bool { return refusals[address] != nil })
	return nil
}
