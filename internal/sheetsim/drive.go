package sheetsim

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const spreadsheetType = "application/vnd.google-apps.spreadsheet"

// SharedDrive starts the ID of every folder that lies in a shared drive.
const SharedDrive = "shared-"

var driveQuery = regexp.MustCompile(`^(?:name = '((?:\\.|[^'\\])*)'(?: and '([\w-]+)' in parents)?` +
	`|appProperties has \{ key='([\w.]+)' and value='(\w+)' \})` +
	` and mimeType = '` + spreadsheetType + `' and trashed = false$`)

// Books returns the IDs of the spreadsheets that are not in the bin.
func (s *Server) Books() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.books)), func(id string) bool { return s.books[id].Trashed })
}

func (s *Server) drive(path string, c call) (object, error) {
	id, rest, _ := strings.Cut(path, "/")
	book, isRead := s.books[id], c.method == http.MethodGet
	switch {
	case !c.hasScope("drive") && (!isRead || !c.hasScope("drive.metadata.readonly")):
		return nil, errScope
	case id == "" && isRead:
		return s.listFiles(c)
	case id == "":
		return s.createFile(nil, c)
	case book == nil && isRead && strings.HasPrefix(id, SharedDrive):
		return object{"driveId": id}, nil // each such folder is a drive of its own
	case book == nil && isRead && rest == "":
		return object{}, nil
	case book == nil || book.Access == Unshared || c.query.Get("supportsAllDrives") != "true":
		return nil, errNotFound
	case rest == "copy":
		return s.createFile(book, c)
	case book.Access == Viewer && !isRead:
		return nil, errForbidden
	case rest == "":
		return book.updateFile(c)
	default:
		return s.permissions(book, strings.TrimPrefix(strings.TrimPrefix(rest, "permissions"), "/"), c)
	}
}

func (b *Book) renderFile() object {
	return object{
		"id": b.ID, "name": b.Title, "appProperties": b.Properties,
		"createdTime": b.Created.UTC().Format("2006-01-02T15:04:05.000Z"),
	}
}

func (s *Server) listFiles(c call) (object, error) {
	query := driveQuery.FindStringSubmatch(c.query.Get("q"))
	if query == nil {
		return nil, invalid("Invalid Value")
	}
	name, folder := strings.NewReplacer(`\\`, `\`, `\'`, `'`).Replace(query[1]), query[2]
	allDrives := c.query.Get("supportsAllDrives") == "true" && c.query.Get("includeItemsFromAllDrives") == "true"
	isIncomplete := s.ManyDrives && c.query.Get("corpora") == "allDrives"
	isSearched := func(folder string) bool {
		if !strings.HasPrefix(folder, SharedDrive) {
			return c.query.Get("corpora") != "drive"
		}
		return allDrives && (c.query.Get("corpora") == "allDrives" && !isIncomplete || c.query.Get("driveId") == folder)
	}
	var files []object
	for _, id := range slices.Sorted(maps.Keys(s.books)) {
		book := s.books[id]
		matches := book.Title == name && (folder == "" || folder == book.Folder)
		if query[3] != "" {
			matches = book.Properties[query[3]] == query[4]
		}
		isListed := book.Access != Unshared && !book.Trashed && time.Since(book.Created) >= s.SearchLag
		if matches && isListed && isSearched(book.Folder) {
			files = append(files, book.renderFile())
		}
	}
	page := pageOf("files", files, c)
	page["incompleteSearch"] = isIncomplete
	return page, nil
}

// pageOf gives fewer than were asked for, as Drive may, so that callers have to follow the pages.
func pageOf(key string, all []object, c call) object {
	const size = 3
	first, _ := strconv.Atoi(c.query.Get("pageToken")) // none is the first page
	page := object{key: all[min(first, len(all)):min(first+size, len(all))]}
	if first+size < len(all) {
		page["nextPageToken"] = strconv.Itoa(first + size)
	}
	return page
}

// createFile makes a spreadsheet, or copies one with its metadata under the same ids.
func (s *Server) createFile(template *Book, c call) (object, error) {
	var file struct {
		Name       string            `json:"name"`
		MimeType   string            `json:"mimeType"`
		Parents    []string          `json:"parents"`
		Properties map[string]string `json:"appProperties"`
	}
	if err := c.decode(&file); err != nil || file.MimeType != spreadsheetType && template == nil {
		return nil, invalid("Invalid Value")
	}
	folder := cmp.Or(strings.Join(file.Parents, ""), cmp.Or(template, &Book{}).Folder)
	if s.NoStorage && !strings.HasPrefix(folder, SharedDrive) {
		return nil, errNoStorage
	}
	book := s.book("made" + strconv.Itoa(newID()))
	book.Title, book.Folder, book.Created, book.Properties = file.Name, folder, time.Now(), map[string]string{}
	book.Permissions = []Permission{{Address: Account, Role: "owner"}}
	if template == nil {
		book.AddTab("Sheet1")
	} else {
		template.CopyTo(book, s.CopiesProperties)
	}
	maps.Copy(book.Properties, file.Properties)
	return book.renderFile(), nil
}

// CopyTo gives another spreadsheet all that a copy of b has.
func (b *Book) CopyTo(other *Book, withProperties bool) {
	other.Locale, other.Zone, other.Metadata = b.Locale, b.Zone, slices.Clone(b.Metadata)
	for _, tab := range b.Tabs {
		other.Tabs = append(other.Tabs, tab.clone())
	}
	if withProperties && b.Properties != nil {
		other.Properties = maps.Clone(b.Properties)
	}
}

func (b *Book) updateFile(c call) (object, error) {
	const maxProperties, longestProperty = 30, 124
	var patch struct {
		Trashed    bool               `json:"trashed"`
		Properties map[string]*string `json:"appProperties"`
	}
	if err := c.decode(&patch); err != nil || c.method != http.MethodPatch {
		return nil, invalid("Invalid Value")
	}
	properties := map[string]string{}
	maps.Copy(properties, b.Properties)
	for key, value := range patch.Properties {
		if delete(properties, key); value != nil {
			properties[key] = *value
		}
		if len(key+properties[key]) > longestProperty || len(properties) > maxProperties {
			return nil, invalid("The property is too long, or there are too many.")
		}
	}
	b.Properties, b.Trashed = properties, b.Trashed || patch.Trashed
	return b.renderFile(), nil
}
