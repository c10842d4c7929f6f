package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"sheetsync/mapping/problem"
	"sheetsync/sink"
	"sheetsync/sink/auth"
)

// open reads the spreadsheet's properties, after finding it if it goes by name.
func (r *run) open(ctx context.Context) (book *sink.Book, err error) {
	if r.to.ID == "" {
		if r.found, err = r.session.Find(ctx, r.name()); err != nil {
			return nil, err
		}
		r.to.ID = r.found.ID
	}
	book, err = r.session.Open(ctx, r.to.ID)
	if errors.Is(err, auth.ErrSignIn) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("spreadsheet %s: %w", r.to.ID, err)
	}
	r.report.URL = cmp.Or(r.report.URL, book.URL())
	return book, nil
}

func (r *run) name() sink.Name {
	name := sink.Name{Title: r.to.Name, Folder: r.to.Folder}
	if r.job.SplitsFiles() {
		name.Series = r.job.Series(r.report.Started)
	}
	return name
}

// openOrForesee opens a sync's spreadsheet. A blank one stands in for one that is yet to be made.
func (r *run) openOrForesee(ctx context.Context) (*sink.Book, error) {
	book, err := r.open(ctx)
	isUnmade := errors.Is(err, sink.ErrNoSpreadsheet) || err == nil && !r.found.IsFinished()
	if !isUnmade || !r.job.Sync.Create {
		return book, err
	}
	if r.to.ID = ""; r.options.DryRun {
		r.report.Details.Add(problem.SpreadsheetToMake(r.to.Name))
	}
	return r.session.Unmade(r.job.Zone), nil
}

// openOrCreate opens a sync's spreadsheet, after making it if the sync may and this is no dry run.
func (r *run) openOrCreate(ctx context.Context) (_ *sink.Book, err error) {
	s := r.job.Sync
	if !s.Create || r.options.DryRun || r.to.ID != "" {
		return r.openOrForesee(ctx)
	}
	r.found, err = r.session.FindOrCreate(ctx, sink.CreateOptions{
		Name: r.name(), Maker: r.job.Name, Template: s.TemplateID(), Zone: s.NewZone(), Tab: r.to.Tab,
	})
	if err != nil {
		return nil, err
	}
	r.to.ID = r.found.ID
	return r.open(ctx)
}

// retireTwins deals with the spreadsheets that rivals made under the same name, before Drive's search showed this one.
// Each loses its grants, and goes to the bin unless people have used it.
func (r *run) retireTwins(ctx context.Context) error {
	var links []string
	for _, twin := range r.found.Twins {
		if !r.job.Sync.Create || r.options.DryRun || !twin.IsMadeBy(r.job.Name) {
			continue
		}
		if err := r.revokeAll(ctx, twin); err != nil {
			return err
		}
		book, err := r.session.Open(ctx, twin.ID)
		if err != nil {
			return err
		}
		switch isUsed, err := r.target().IsInUse(ctx, book, r.stamp()); {
		case errors.Is(err, sink.ErrMoved): // its worker is still at it, so it is a later run's to retire
		case err != nil:
			return err
		case isUsed:
			links = append(links, sink.Link(twin.ID))
		default:
			if err := r.session.Trash(ctx, twin); err != nil {
				return err
			}
		}
	}
	if links != nil {
		r.report.Details.Add(problem.TwinFiles(links))
	}
	return nil
}
