package sink

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"google.golang.org/api/drive/v3"

	"sheetsync/sink/auth"
)

// CreateOptions says how to make a spreadsheet.
type CreateOptions struct {
	Name
	Maker    string         // the sync
	Template string         // the ID of one to copy
	Zone     *time.Location // nil to keep the template's
	Tab      string         // the name of its first, unless it has a template
}

// creations remembers the spreadsheets just made, which Drive's search may not list yet.
type creations struct {
	lock chan struct{}
	made map[string]creation // by their names' digests
}

type creation struct {
	File
	at time.Time
}

func newCreations() creations { return creations{make(chan struct{}, 1), map[string]creation{}} }

// FindOrCreate makes the spreadsheet if Find would find none.
//
// Drive cannot make a file exactly once. So each is made unfinished, and is used only after a second
// search has shown it to be the oldest of its name, and it has been initialized. The others are its Twins.
func (d Drive) FindOrCreate(ctx context.Context, plan CreateOptions) (file File, err error) {
	created := d.session.client.created
	select {
	case created.lock <- struct{}{}:
		defer func() { <-created.lock }()
	case <-ctx.Done():
		return File{}, context.Cause(ctx)
	}
	// Each attempt searches first, since a creation that failed may have applied.
	err = d.session.retry(ctx, func() (err error) {
		file, err = d.findRecent(ctx, plan.Name)
		if !errors.Is(err, ErrNoSpreadsheet) {
			return err
		}
		if file, err = d.create(ctx, plan); err != nil {
			return err
		}
		created.made[plan.digest()] = creation{file, time.Now()}
		file, err = d.findRecent(ctx, plan.Name)
		return err
	})
	if err == nil && !file.IsFinished() {
		err = d.finish(ctx, &file, plan)
		created.made[plan.digest()] = creation{file, time.Now()}
	}
	return file, err
}

// Trash moves a spreadsheet to the bin.
func (d Drive) Trash(ctx context.Context, file File) error {
	_, err := d.update(ctx, file.ID, &drive.File{Trashed: true})
	return err
}

// findRecent is find, with any file that this client has just made.
func (d Drive) findRecent(ctx context.Context, name Name) (File, error) {
	found, err := d.find(ctx, name, auth.CreateFiles)
	recent := d.session.client.created.made[name.digest()]
	listed := append(slices.Clone(found.Twins), found)
	isListed := slices.ContainsFunc(listed, func(f File) bool { return f.ID == recent.ID })
	if err != nil && !errors.Is(err, ErrNoSpreadsheet) || isListed || time.Since(recent.at) > 10*time.Minute {
		return found, err
	}
	chosen, _ := Choose(append(listed, recent.File), name)
	return chosen, nil
}

func (d Drive) create(ctx context.Context, plan CreateOptions) (file File, err error) {
	wanted := &drive.File{Name: plan.Title, AppProperties: map[string]string{
		nameProperty: plan.digest(), makerProperty: digest(plan.Maker), idProperty: unfinished,
	}}
	if plan.Folder != "" {
		wanted.Parents = []string{plan.Folder}
	}
	err = d.call(ctx, auth.CreateFiles, func(api *drive.Service) (err error) {
		var made *drive.File
		if plan.Template != "" {
			call := api.Files.Copy(plan.Template, wanted)
			made, err = call.SupportsAllDrives(true).Fields(fileFields).Context(ctx).Do()
		} else {
			wanted.MimeType = spreadsheetType
			made, err = api.Files.Create(wanted).SupportsAllDrives(true).Fields(fileFields).Context(ctx).Do()
		}
		if err == nil {
			file = fileOf(made)
		}
		return err
	})
	return file, err
}

func (d Drive) finish(ctx context.Context, file *File, plan CreateOptions) error {
	book, err := d.session.Open(ctx, file.ID)
	if err != nil {
		return err
	}
	if err := book.initialize(ctx, plan); err != nil {
		return err
	}
	return d.Tag(ctx, file, plan.Series, "")
}

// Tag marks a file as finished and, if they are given, as a part of a split and as made by a sync.
// It takes away the properties that came with a copy.
func (d Drive) Tag(ctx context.Context, file *File, series, maker string) error {
	patch := &drive.File{AppProperties: map[string]string{idProperty: file.ID}}
	if series != "" {
		patch.AppProperties[seriesProperty+digest(series)] = "1"
	}
	if maker != "" {
		patch.AppProperties[makerProperty] = digest(maker)
	}
	for key := range file.properties {
		isCopied := !file.isOwn() || !file.IsFinished() && strings.HasPrefix(key, seriesProperty)
		if isCopied && strings.HasPrefix(key, "sheetsync.") && patch.AppProperties[key] == "" {
			patch.NullFields = append(patch.NullFields, "AppProperties."+key)
		}
	}
	updated, err := d.update(ctx, file.ID, patch)
	if err == nil {
		file.properties = updated.properties
	}
	return err
}

func (d Drive) update(ctx context.Context, id string, patch *drive.File) (file File, err error) {
	err = d.change(ctx, func(api *drive.Service) error {
		updated, err := api.Files.Update(id, patch).SupportsAllDrives(true).Fields(fileFields).Context(ctx).Do()
		if err == nil {
			file = fileOf(updated)
		}
		return err
	})
	return file, err
}
