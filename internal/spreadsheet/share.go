package spreadsheet

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sheetsync/internal/report"
	"sheetsync/internal/run"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/sink"
)

// Access is who is to have access to a spreadsheet, once its rows are written.
type Access struct {
	run     *run.Run
	sharing *sink.Sharing
	wanted  []string
}

// Revoke takes away the sync's grants that neither the recipients nor the config file give any more.
// Before it takes any, trust must pass, unless that is nil.
func (f *File) Revoke(ctx context.Context, book *sink.Book, recipients []string, trust func() error) (Access, error) {
	r, share := f.run, f.run.Job.Sync.Share
	access := Access{run: r}
	// Grants outlast the key in the file, and go once it is gone.
	hasShared := r.Job.Sync.Create && book.HasGrants() && f.found.IsMadeBy(r.Job.Name)
	if share == nil && !hasShared {
		return access, nil
	}
	if err := f.checkMaker(ctx, book); err != nil {
		return access, err
	}
	if share != nil {
		var refused problem.Sample
		access.wanted, refused = record.Addresses(slices.Concat(recipients, share.Emails), r.File.Google.ShareDomains)
		r.Report.Details.AddFor(refused, problem.AddressesRefused)
	}
	var err error
	access.sharing, err = revoke(ctx, r, book, access.wanted, trust)
	return access, err
}

// checkMaker keeps a sync from sharing a spreadsheet that it has not made.
func (f *File) checkMaker(ctx context.Context, book *sink.Book) error {
	switch r := f.run; {
	case book.ID == "" || f.found.IsMadeBy(r.Job.Name):
		return nil
	case !f.found.IsMade() || !r.Adopt:
		return problem.NotOursToShare()
	case r.DryRun:
		return nil
	default:
		return r.Session.Drive().Tag(ctx, &f.found, "", r.Job.Name)
	}
}

// RevokeAll takes back every grant of a run's sync on a spreadsheet that no rows are for.
func RevokeAll(ctx context.Context, r *run.Run, file sink.File) error {
	if !r.Job.Sync.Create || !file.IsMadeBy(r.Job.Name) {
		return nil
	}
	book, err := r.Session.Open(ctx, file.ID)
	if err == nil && book.HasGrants() {
		_, err = revoke(ctx, r, book, nil, nil)
	}
	return err
}

func revoke(
	ctx context.Context, r *run.Run, book *sink.Book, wanted []string, trust func() error,
) (*sink.Sharing, error) {
	const failed = "nothing was written, since it is not sure that only the right people have access: %w"
	sharing, err := book.Sharing(ctx)
	if err != nil {
		return nil, fmt.Errorf(failed, err)
	}
	excess := sharing.Excess(wanted)
	if excess != nil && trust != nil && !r.DryRun {
		if err := trust(); err != nil {
			return nil, err
		}
	}
	if !r.DryRun {
		if err := sharing.Revoke(ctx, wanted); err != nil {
			return nil, fmt.Errorf(failed, err)
		}
	}
	r.Report.Revoked = append(r.Report.Revoked, excess...)
	return sharing, nil
}

// Grant gives access to those who lack it.
func (a Access) Grant(ctx context.Context) error {
	r, share := a.run, a.run.Job.Sync.Share
	if share == nil {
		return nil
	}
	missing := a.sharing.Missing(a.wanted, string(share.Role))
	if r.DryRun {
		r.Report.Granted = missing
		return nil
	}
	refusals, err := a.sharing.Grant(ctx, missing, string(share.Role), share.Notify)
	if err != nil {
		return fmt.Errorf("the rows are in step, but the spreadsheet could not be shared: %w", err)
	}
	refused := problem.LongSample()
	for _, address := range slices.Sorted(maps.Keys(refusals)) {
		refused.Add(problem.Value(address).Because(refusals[address].Error()))
	}
	r.Report.Details.AddFor(refused, problem.GrantsRefused)
	r.Report.Granted = slices.DeleteFunc(missing, func(address string) bool { return refusals[address] != nil })
	return nil
}

// TakeBack takes away the access that a past run has given, and names those from whom that took it.
func TakeBack(ctx context.Context, r *run.Run, book *sink.Book, past report.Report) error {
	lost := problem.LongSample()
	for _, address := range past.Revoked {
		lost.Add(problem.Value(address))
	}
	if r.Report.Details.AddFor(lost, problem.AccessNotRestored); past.Granted == nil {
		return nil
	}
	isGiven := func(address string) bool { return slices.Contains(past.Granted, address) }
	_, err := revoke(ctx, r, book, slices.DeleteFunc(book.Grantees(), isGiven), nil)
	return err
}
