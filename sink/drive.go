package sink

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"sheetsync/sink/auth"

	"google.golang.org/api/drive/v3"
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
		id, err = s.search(ctx, file, auth.FindFiles)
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
		if id, err = s.search(ctx, file, auth.CreateFiles); !errors.Is(err, ErrNoSpreadsheet) {
			return err
		}
		if made := created.made[file]; time.Since(made.at) < 10*time.Minute {
			id = made.id
			return nil
		}
		if id, err = s.create(ctx, file); err == nil {
			created.made[file] = creation{id, time.Now()}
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
	err = s.drive(ctx, auth.CreateFiles, func(ctx context.Context, files *drive.FilesService) error {
		made, err := files.Create(wanted).SupportsAllDrives(true).Fields("id").Context(ctx).Do()
		if err == nil {
			id = made.Id
		}
		return err
	})
	return id, err
}

func (s *Session) search(ctx context.Context, file File, scope auth.Scope) (string, error) {
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	query := fmt.Sprintf("name = '%s' and mimeType = '%s' and trashed = false", escape(file.Name), spreadsheetType)
	if file.Folder != "" {
		query += fmt.Sprintf(" and '%s' in parents", escape(file.Folder))
	}
	var ids []string
	incomplete := false
	err := s.drive(ctx, scope, func(ctx context.Context, files *drive.FilesService) error {
		return files.List().Q(query).Corpora("allDrives").SupportsAllDrives(true).IncludeItemsFromAllDrives(true).
			Fields("nextPageToken,incompleteSearch,files(id)").Pages(ctx, func(page *drive.FileList) error {
			for _, found := range page.Files {
				ids = append(ids, found.Id)
			}
			incomplete = incomplete || page.IncompleteSearch
			return nil
		})
	})
	switch {
	case err != nil:
		return "", err
	case len(ids) > 1:
		return "", fmt.Errorf("%d spreadsheets are named %q (%s); set folder, or give the link as spreadsheet",
			len(ids), file.Name, strings.Join(ids, ", "))
	case incomplete:
		return "", fmt.Errorf("the search for %q did not cover every drive; give the link as spreadsheet", file.Name)
	case len(ids) == 0:
		return "", fmt.Errorf("%w named %q that %s can see; check the name, share it, or set create: true",
			ErrNoSpreadsheet, file.Name, s.Account())
	}
	return ids[0], nil
}

// drive makes one call to Drive, whose quota is its own and too large to need pacing.
func (s *Session) drive(
	ctx context.Context, scope auth.Scope, call func(context.Context, *drive.FilesService) error,
) error {
	x := exchange{scope: scope, client: s.client}
	service, err := drive.NewService(ctx, x.options("https://www.googleapis.com", "/drive/v3/")...)
	if err != nil {
		return err
	}
	return s.classify(ctx, call(ctx, service.Files), nil, scope)
}
