package sheetsim

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const spreadsheetType = "application/vnd.google-apps.spreadsheet"

// SharedDrive starts the ID of every folder that lies in a shared drive.
const SharedDrive = "shared-"

var driveQuery = regexp.MustCompile(
	`^name = '((?:\\.|[^'\\])*)' and mimeType = '` + spreadsheetType + `' and trashed = false(?: ` +
		`and '([\w-]+)' in parents)?$`,
)

func (s *Server) drive(id string, c call) (object, error) {
	switch mayRead := c.method == http.MethodGet && c.hasScope("drive", "drive.metadata.readonly"); {
	case mayRead && strings.HasPrefix(id, SharedDrive):
		return object{"driveId": id}, nil // each such folder is a drive of its own
	case mayRead && id != "":
		return object{}, nil
	case mayRead:
		return s.listFiles(c)
	case c.method == http.MethodPost && c.hasScope("drive"):
		return s.createFile(c)
	default:
		return nil, errScope
	}
}

// listFiles gives one file a page, as Drive may, so that callers have to follow the pages.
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
	files := []object{}
	for _, id := range slices.Sorted(maps.Keys(s.books)) {
		book := s.books[id]
		if book.Title == name && book.Access != Unshared && (folder == "" || folder == book.Folder) &&
			isSearched(book.Folder) {
			files = append(files, object{"id": id})
		}
	}
	first, _ := strconv.Atoi(c.query.Get("pageToken")) // none is the first page
	page := object{"files": files[min(first, len(files)):min(first+1, len(files))]}
	page["incompleteSearch"] = isIncomplete
	if first+1 < len(files) {
		page["nextPageToken"] = strconv.Itoa(first + 1)
	}
	return page, nil
}

func (s *Server) createFile(c call) (object, error) {
	var file struct {
		Name     string   `json:"name"`
		MimeType string   `json:"mimeType"`
		Parents  []string `json:"parents"`
	}
	if err := c.decode(&file); err != nil || file.MimeType != spreadsheetType {
		return nil, invalid("Invalid Value")
	}
	folder := strings.Join(file.Parents, "")
	if s.NoStorage && !strings.HasPrefix(folder, SharedDrive) {
		return nil, &apiError{
			http.StatusForbidden,
			"PERMISSION_DENIED",
			"The user's Drive storage quota has been exceeded.",
			"storageQuotaExceeded",
		}
	}
	book := s.book("made" + strconv.Itoa(newID()))
	book.Title, book.Folder = file.Name, folder
	book.AddTab("Sheet1")
	return object{"id": book.ID}, nil
}
