package sink

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"google.golang.org/api/drive/v3"

	"sheetsync/sink/auth"
)

// What is here changes a file's properties in Drive. Each call also brings those of its File up to date.

// madeAs returns the properties of a file that a sync has made under a name.
func madeAs(name Name) map[string]string {
	return map[string]string{
		nameProperty: name.digest(), titleProperty: digest(name.Title),
		makerProperty: digest(name.Maker), partProperty: name.Identity.text(),
	}
}

// Own marks a file as a sync's under a name. If it is to be renamed, and people have not done so, it gets that title.
func (d Drive) Own(ctx context.Context, file *File, name Name, mayRename bool) error {
	patch := &drive.File{AppProperties: madeAs(name)}
	switch {
	case mayRename && file.IsOutdated(name):
		patch.Name = name.Title
	case file.Title != name.Title && file.properties[titleProperty] != "":
		delete(patch.AppProperties, titleProperty) // so that a title of people's never passes for ours
	}
	return d.tag(ctx, file, patch)
}

// Identify gives a file its maker's present name, and says what it is for.
func (d Drive) Identify(ctx context.Context, file *File, maker string, id Identity) error {
	return d.setProperties(ctx, file, map[string]string{makerProperty: digest(maker), partProperty: id.text()})
}

// HandOver gives a file its maker's present name. It loses its leftover, since its tab has yet to follow.
func (d Drive) HandOver(ctx context.Context, file *File, maker string) error {
	patch := &drive.File{AppProperties: map[string]string{makerProperty: digest(maker)}}
	patch.NullFields = []string{"AppProperties." + leftProperty}
	return d.tag(ctx, file, patch)
}

// Join marks a file as a part of a split.
func (d Drive) Join(ctx context.Context, file *File, series string) error {
	return d.setProperties(ctx, file, map[string]string{seriesProperty + digest(series): "1"})
}

// StartSharing says that grants are under way, so that nobody goes by the file's readers.
func (d Drive) StartSharing(ctx context.Context, file *File) error {
	return d.setProperties(ctx, file, map[string]string{sharingProperty: "1"})
}

// NoteReaders says for whom a run has shared a file, and whether no other grant can be under way.
func (d Drive) NoteReaders(ctx context.Context, file *File, readers Readers, started time.Time, isSure bool) error {
	noted := fmt.Sprint(readers, " ", started.UnixMicro())
	patch := &drive.File{AppProperties: map[string]string{readersProperty: noted}}
	if isSure {
		patch.NullFields = []string{"AppProperties." + sharingProperty}
	} else {
		patch.AppProperties[sharingProperty] = "1"
	}
	return d.tag(ctx, file, patch)
}

// NoteLeftover says what a part's file still holds.
func (d Drive) NoteLeftover(ctx context.Context, file *File, left Leftover) error {
	return d.setProperties(ctx, file, map[string]string{leftProperty: string(left)})
}

// ForgetLeftover takes that note away, if the file has it.
func (d Drive) ForgetLeftover(ctx context.Context, id string) error {
	patch := &drive.File{AppProperties: map[string]string{}, NullFields: []string{"AppProperties." + leftProperty}}
	patch.ForceSendFields = []string{"AppProperties"}
	_, err := d.update(ctx, id, patch)
	return err
}

// Refresh reads a file's properties again.
func (d Drive) Refresh(ctx context.Context, file *File) error {
	return d.session.retry(ctx, func() error {
		return d.call(ctx, auth.FindFiles, func(api *drive.Service) error {
			now, err := api.Files.Get(file.ID).SupportsAllDrives(true).Fields(fileFields).Context(ctx).Do()
			if err == nil {
				file.properties = now.AppProperties
			}
			return err
		})
	})
}

func (d Drive) setProperties(ctx context.Context, file *File, properties map[string]string) error {
	return d.tag(ctx, file, &drive.File{AppProperties: properties})
}

// tag sends a patch, unless it would change nothing. It marks the file as finished, and takes away the properties that
// came with a copy.
func (d Drive) tag(ctx context.Context, file *File, patch *drive.File) error {
	patch.AppProperties[idProperty] = file.ID
	for key := range file.properties {
		isCopied := !file.isOwn() || !file.IsFinished() && strings.HasPrefix(key, seriesProperty)
		if isCopied && strings.HasPrefix(key, "sheetsync.") && patch.AppProperties[key] == "" {
			patch.NullFields = append(patch.NullFields, "AppProperties."+key)
		}
	}
	after := map[string]string{}
	maps.Copy(after, file.properties)
	maps.Copy(after, patch.AppProperties)
	if maps.Equal(after, file.properties) && patch.NullFields == nil && patch.Name == "" {
		return nil
	}
	updated, err := d.update(ctx, file.ID, patch)
	if err == nil {
		file.Title, file.properties = updated.Title, updated.properties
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
