package sink

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/api/drive/v3"

	"sheetsync/sink/auth"
)

const spreadsheetType = "application/vnd.google-apps.spreadsheet"

// The properties that a file gets in Drive are a stored format. Their values are digests.
const (
	nameProperty   = "sheetsync.name"  // the name and folder that it was made under
	makerProperty  = "sheetsync.maker" // the sync that made it
	seriesProperty = "sheetsync.in."   // and a split's digest, with the value 1
	// idProperty is the file's own ID, which a copy's is not. Until the file is initialized it is unfinished.
	idProperty = "sheetsync.id"
	unfinished = "new"
)

// ErrNoSpreadsheet means that Drive has no spreadsheet of the name that was asked for.
var ErrNoSpreadsheet = errors.New("there is no spreadsheet")

// Drive finds, makes and marks spreadsheets.
type Drive struct{ session *Session }

// Drive returns the session's way to Google Drive.
func (s *Session) Drive() Drive { return Drive{s} }

// Name names a spreadsheet in Drive.
type Name struct {
	Title, Folder string
	Series        string // stands for the split that it is a part of, if any
}

func (n Name) digest() string { return digest(n.Folder + "/" + strings.ToLower(n.Title)) }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// File is a spreadsheet as Drive lists it.
type File struct {
	ID, Title string
	Twins     []File // younger ones that rival workers made under the same name

	created    string
	properties map[string]string
}

// IsFinished reports whether a file is ready for use. Only one whose making was cut short is not.
func (f File) IsFinished() bool { return f.properties[idProperty] != unfinished }

// isOwn reports whether the properties are the file's own, and did not come with a copy.
func (f File) isOwn() bool { return f.properties[idProperty] == f.ID || !f.IsFinished() }

// IsMade reports whether any sync made the file.
func (f File) IsMade() bool { return f.isOwn() && f.properties[nameProperty] != "" }

// IsMadeBy reports whether the named sync did.
func (f File) IsMadeBy(sync string) bool {
	return f.IsMade() && f.properties[makerProperty] == digest(sync)
}

// IsMadeAs reports whether the file was made under a name, whatever it is called now.
func (f File) IsMadeAs(name Name) bool {
	return f.IsMade() && f.properties[nameProperty] == name.digest()
}

// IsIn reports whether the file is a part of a split.
func (f File) IsIn(series string) bool {
	return f.properties[idProperty] == f.ID && f.properties[seriesProperty+digest(series)] != ""
}

// Find returns the spreadsheet that was made under a name, or else the one that has it, in shared drives too.
func (d Drive) Find(ctx context.Context, name Name) (found File, err error) {
	err = d.session.retry(ctx, func() (err error) {
		found, err = d.find(ctx, name, auth.FindFiles)
		return err
	})
	return found, err
}

func (d Drive) find(ctx context.Context, name Name, scope auth.Scope) (File, error) {
	made, err := d.search(ctx, scope, hasProperty(nameProperty, name.digest()), name.Folder)
	if file, isFound := Choose(made.files, name); isFound || err != nil {
		return file, err
	}
	query := fmt.Sprintf("name = '%s'", escape(name.Title))
	if name.Folder != "" {
		query += fmt.Sprintf(" and '%s' in parents", escape(name.Folder))
	}
	named, err := d.search(ctx, scope, query, name.Folder)
	// Another part's file stays that part's, whatever someone calls it.
	files := slices.DeleteFunc(named.files, func(f File) bool {
		return name.Series != "" && f.IsMade() && f.IsIn(name.Series)
	})
	switch {
	case err != nil:
		return File{}, err
	case len(files) == 1:
		return files[0], nil
	case len(files) > 1:
		var ids []string
		for _, file := range files {
			ids = append(ids, file.ID)
		}
		return File{}, fmt.Errorf("%d spreadsheets are named %q (%s); set folder, or give the link as spreadsheet",
			len(ids), name.Title, strings.Join(ids, ", "))
	case named.isIncomplete || made.isIncomplete:
		return File{}, fmt.Errorf("the search for %q did not cover every drive, so it may be in one of the others; "+
			"set folder, or give the link as spreadsheet", name.Title)
	default:
		return File{}, fmt.Errorf("%w named %q that %s can see; check the name, share it, or set create: true",
			ErrNoSpreadsheet, name.Title, d.session.Account())
	}
}

// Choose returns the one of some files that was made under a name. Of several, every worker chooses the same.
func Choose(files []File, name Name) (chosen File, isFound bool) {
	made := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !f.IsMadeAs(name) })
	if len(made) == 0 {
		return File{}, false
	}
	rank := func(f File) string { return fmt.Sprint(!f.IsFinished(), f.created, f.ID) }
	slices.SortFunc(made, func(a, b File) int { return cmp.Compare(rank(a), rank(b)) })
	chosen = made[0]
	chosen.Twins = made[1:]
	return chosen, true
}

// Series returns the spreadsheets that have been parts of a split.
func (d Drive) Series(ctx context.Context, series, folder string) (files []File, err error) {
	err = d.session.retry(ctx, func() error {
		found, err := d.search(ctx, auth.FindFiles, hasProperty(seriesProperty+digest(series), "1"), folder)
		if err == nil && found.isIncomplete {
			return errors.New("the search for the split's spreadsheets did not cover every drive; set folder")
		}
		files = slices.DeleteFunc(found.files, func(f File) bool { return !f.IsIn(series) })
		return err
	})
	return files, err
}

var escape = strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace

func hasProperty(key, value string) string {
	return fmt.Sprintf("appProperties has { key='%s' and value='%s' }", key, value)
}

// listing is what a search has found. If it is incomplete, finding nothing proves nothing.
type listing struct {
	files        []File
	isIncomplete bool
}

// search looks for spreadsheets in all drives and, if those are too many for Drive, in that of any folder alone.
func (d Drive) search(ctx context.Context, scope auth.Scope, query, folder string) (found listing, err error) {
	query += fmt.Sprintf(" and mimeType = '%s' and trashed = false", spreadsheetType)
	err = d.call(ctx, scope, func(api *drive.Service) (err error) {
		found, err = list(ctx, api.Files.List().Q(query).Corpora("allDrives"))
		if err != nil || !found.isIncomplete || folder == "" {
			return err
		}
		parent, err := api.Files.Get(folder).SupportsAllDrives(true).Fields("driveId").Context(ctx).Do()
		switch {
		case err != nil:
		case parent.DriveId == "":
			found, err = list(ctx, api.Files.List().Q(query).Corpora("user"))
		default:
			found, err = list(ctx, api.Files.List().Q(query).Corpora("drive").DriveId(parent.DriveId))
		}
		return err
	})
	return found, err
}

const fileFields = "id,name,createdTime,appProperties"

func fileOf(file *drive.File) File {
	return File{ID: file.Id, Title: file.Name, created: file.CreatedTime, properties: file.AppProperties}
}

func list(ctx context.Context, call *drive.FilesListCall) (found listing, err error) {
	call = call.SupportsAllDrives(true).IncludeItemsFromAllDrives(true).PageSize(100)
	call = call.Fields("nextPageToken,incompleteSearch,files(" + fileFields + ")")
	err = call.Pages(ctx, func(page *drive.FileList) error {
		for _, file := range page.Files {
			found.files = append(found.files, fileOf(file))
		}
		found.isIncomplete = found.isIncomplete || page.IncompleteSearch
		return nil
	})
	return found, err
}

// call makes one call to Drive, whose quota is its own and too large to need pacing.
func (d Drive) call(ctx context.Context, scope auth.Scope, do func(*drive.Service) error) error {
	x := exchange{scope: scope, client: d.session.client}
	service, err := drive.NewService(ctx, x.options("https://www.googleapis.com", "/drive/v3/")...)
	if err != nil {
		return err
	}
	return d.session.classify(ctx, do(service), nil, scope)
}

// change makes a call to Drive that does no harm if it applies twice, until it succeeds or cannot.
func (d Drive) change(ctx context.Context, do func(*drive.Service) error) error {
	return d.session.retry(ctx, func() error { return d.call(ctx, auth.CreateFiles, do) })
}
