package sink

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/api/drive/v3"

	"sheetsync/sink/auth"
)

const spreadsheetType = "application/vnd.google-apps.spreadsheet"

// ErrNoSpreadsheet means that Drive has no spreadsheet of the name that was asked for.
var ErrNoSpreadsheet = errors.New("there is no spreadsheet")

// File names a spreadsheet in Drive.
type File struct{ Name, Folder string }

// creations remembers the spreadsheets just made, which Drive's search may not list yet.
type creations struct {
	lock chan struct{}
	made map[File]creation
}

type creation struct {
	id string
	at time.Time
}

func newCreations() creations { return creations{make(chan struct{}, 1), map[File]creation{}} }

// Find returns the ID of the one spreadsheet with a name, in shared drives too.
func (s *Session) Find(ctx context.Context, file File) (id string, err error) {
	err = s.retry(ctx, func() (err error) {
		id, err = s.find(ctx, file, auth.FindFiles)
		return err
	})
	return id, err
}

// FindOrCreate makes the spreadsheet if Find would find none.
func (s *Session) FindOrCreate(ctx context.Context, file File) (id string, err error) {
	created := s.client.created
	select {
	case created.lock <- struct{}{}:
		defer func() { <-created.lock }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	// Each attempt searches first, since a creation that failed may have applied.
	err = s.retry(ctx, func() (err error) {
		if id, err = s.find(ctx, file, auth.CreateFiles); !errors.Is(err, ErrNoSpreadsheet) {
			return err
		}
		if made := created.made[file]; time.Since(made.at) < 10*time.Minute {
			id = made.id
			return nil
		}
		if id, err = s.create(ctx, file); err == nil {
			created.made[file] = creation{id, time.Now()}
			s.made = id
		}
		return err
	})
	return id, err
}

func (s *Session) create(ctx context.Context, file File) (id string, err error) {
	wanted := &drive.File{Name: file.Name, MimeType: spreadsheetType}
	if file.Folder != "" {
		wanted.Parents = []string{file.Folder}
	}
	err = s.drive(ctx, auth.CreateFiles, func(api *drive.Service) error {
		made, err := api.Files.Create(wanted).SupportsAllDrives(true).Fields("id").Context(ctx).Do()
		if err == nil {
			id = made.Id
		}
		return err
	})
	return id, err
}

func (s *Session) find(ctx context.Context, file File, scope auth.Scope) (string, error) {
	var found listing
	err := s.drive(ctx, scope, func(api *drive.Service) (err error) {
		found, err = search(ctx, api, fmt.Sprintf("name = '%s'", escape(file.Name)), file.Folder)
		return err
	})
	switch {
	case err != nil:
		return "", err
	case len(found.ids) == 1:
		return found.ids[0], nil
	case len(found.ids) > 1:
		return "", fmt.Errorf("%d spreadsheets are named %q (%s); set folder, or give the link as spreadsheet",
			len(found.ids), file.Name, strings.Join(found.ids, ", "))
	case found.isIncomplete:
		return "", fmt.Errorf("the search for %q did not cover every drive, so it may be in one of the others; "+
			"set folder, or give the link as spreadsheet", file.Name)
	default:
		return "", fmt.Errorf("%w named %q that %s can see; check the name, share it, or set create: true",
			ErrNoSpreadsheet, file.Name, s.Account())
	}
}

var escape = strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace

// listing is what a search has found. If it is incomplete, finding nothing proves nothing.
type listing struct {
	ids          []string
	isIncomplete bool
}

// search looks for spreadsheets in all drives and, if those are too many for Drive, in that of any folder alone.
func search(ctx context.Context, api *drive.Service, query, folder string) (listing, error) {
	query += fmt.Sprintf(" and mimeType = '%s' and trashed = false", spreadsheetType)
	if folder != "" {
		query += fmt.Sprintf(" and '%s' in parents", escape(folder))
	}
	found, err := list(ctx, api.Files.List().Q(query).Corpora("allDrives"))
	if err != nil || !found.isIncomplete || folder == "" {
		return found, err
	}
	parent, err := api.Files.Get(folder).SupportsAllDrives(true).Fields("driveId").Context(ctx).Do()
	switch {
	case err != nil:
		return listing{}, err
	case parent.DriveId == "":
		return list(ctx, api.Files.List().Q(query).Corpora("user"))
	default:
		return list(ctx, api.Files.List().Q(query).Corpora("drive").DriveId(parent.DriveId))
	}
}

func list(ctx context.Context, call *drive.FilesListCall) (found listing, err error) {
	call = call.SupportsAllDrives(true).IncludeItemsFromAllDrives(true)
	call = call.Fields("nextPageToken,incompleteSearch,files(id)")
	err = call.Pages(ctx, func(page *drive.FileList) error {
		for _, file := range page.Files {
			found.ids = append(found.ids, file.Id)
		}
		found.isIncomplete = found.isIncomplete || page.IncompleteSearch
		return nil
	})
	return found, err
}

// drive makes one call to Drive, whose quota is its own and too large to need pacing.
func (s *Session) drive(ctx context.Context, scope auth.Scope, call func(*drive.Service) error) error {
	x := exchange{scope: scope, client: s.client}
	service, err := drive.NewService(ctx, x.options("https://www.googleapis.com", "/drive/v3/")...)
	if err != nil {
		return err
	}
	return s.classify(ctx, call(service), nil, scope)
}
