package job

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sheetsync/internal/sheetsim"
)

const byName = "spreadsheet_name: Report, create: true"

func idOf(report Report) string { return strings.Split(report.URL, "/")[5] }

func TestACreatedSpreadsheetHasTheJobsZoneAndOnlyItsTab(t *testing.T) {
	for name, fault := range map[string]sheetsim.Fault{
		"no fault": {}, "a lost reply": {Drop: true, Applied: true}, "a failed run": {Status: 403},
	} {
		synctest.Test(t, func(t *testing.T) {
			const keys = byName + ", timezone: Asia/Tokyo, tab: sheet1"
			w := newWorld(t)
			w.inject = func(call sheetsim.Call) sheetsim.Fault {
				if !call.Write {
					return sheetsim.Fault{}
				}
				w.inject = nil
				return fault
			}
			result := rows{{"id", "at"}, {1, date("2025-03-04T00:00:00Z")}}
			if fault.Status != 0 {
				want(t, "the first run", w.sync(keys, result...).Status, Failed)
			}
			w.sheets.Edit(idOf(w.settle(keys, result...)), func(book *sheetsim.Book) {
				tab := book.Tabs[0]
				want(t, name, fmt.Sprintln(book.Zone, len(book.Tabs), tab.Title, tab.Columns, tab.Frozen,
					tab.At(0, 1).Bold,
					tab.At(1, 1).Bold, tab.At(1, 1).Shown()),
					"Asia/Tokyo 1 sheet1 2 1 true false 2025-03-04 09:00:00\n")
			})
		})
	}
}

// made returns the spreadsheets that runs have made, by their names.
func (w *world) made() map[string]string {
	ids := map[string]string{}
	for _, id := range w.sheets.Books() {
		w.sheets.Edit(id, func(book *sheetsim.Book) {
			if strings.HasPrefix(id, "made") && ids[book.Title] != "" {
				w.t.Errorf("two spreadsheets are named %q", book.Title)
			} else if strings.HasPrefix(id, "made") {
				ids[book.Title] = id
			}
		})
	}
	return ids
}

func TestACreatedSpreadsheetIsFoundAfterARenameAndItsCopyIsNot(t *testing.T) {
	w := newWorld(t)
	id := idOf(w.settle(byName, numbered(1, 1)...))
	var original sheetsim.Book
	w.sheets.Edit(id, func(book *sheetsim.Book) {
		book.Title = "Renamed"
		original = *book
	})
	w.sheets.Edit("copy", func(book *sheetsim.Book) { original.CopyTo(book, true) })
	want(t, "the spreadsheet", idOf(w.settle(byName, numbered(2, 1)...)), id)
	w.sheets.Edit(id, func(book *sheetsim.Book) { book.Trashed = true })
	if again := idOf(w.settle(byName, numbered(2, 1)...)); again == id || again == "copy" {
		t.Errorf("after its spreadsheet went to the bin, the sync writes %s", again)
	}
}

func TestARetryLeavesOneSpreadsheet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.sheets.SearchLag = time.Minute
		w.inject = func(call sheetsim.Call) sheetsim.Fault {
			if !strings.Contains(string(call.Body), "mimeType") {
				return sheetsim.Fault{}
			}
			w.inject = nil
			return sheetsim.Fault{Status: 503, Applied: true}
		}
		first := w.sync(byName, numbered(1, 1)...)
		time.Sleep(time.Hour)
		want(t, "the spreadsheet", idOf(w.settle(byName, numbered(1, 1)...)), idOf(first))
		want(t, "those that are left", len(w.made()), 1)
	})
}

func TestATemplateIsCopiedWithoutItsMarkersAndClaims(t *testing.T) {
	eitherWay(t, rows{{"Pipeline"}, {"id", "old", "Notes"}}, func(t *testing.T, w *world) {
		w.settle("", []any{"id", "old"})
		w.book(func(book *sheetsim.Book) {
			book.Zone, book.Tab("Other").Charts = "Asia/Tokyo", 1
			book.Tab("Data").DeleteColumns(1, 1) // which the template's claim would take for a header that is gone
		})
		report := w.settle(byName+", template: book", []any{"id", "old"}, []any{1, "a"})
		w.sheets.Edit(idOf(report), func(book *sheetsim.Book) {
			want(t, "the copy", fmt.Sprintln(book.Zone, book.Tab("Other").Charts, book.Tab("Data").Values()),
				"Asia/Tokyo 1 [[Pipeline] [id Notes old] [1  a]]\n")
		})
		w.wantTab([]any{"Pipeline"}, []any{"id", "Notes"})
	})
}

func TestATemplateTabIsCopied(t *testing.T) {
	w := newWorld(t)
	w.refuse("template_tab: Blank", numbered(1, 1), `no tab "Blank"`)
	w.book(func(book *sheetsim.Book) { book.AddTab("Blank", []any{"Pipeline"}, []any{"id", "Notes"}).Hidden = true })
	w.settle("template_tab: Blank", numbered(1, 1)...)
	w.wantTab([]any{"Pipeline"}, []any{"id", "Notes"}, []any{1})
	w.edit(func(tab *sheetsim.Tab) { want(t, "hidden", tab.Hidden, false) })
	w.refuse("template_tab: Data, tab: Next", numbered(1, 1), "a tab of its own")
}

func TestAnIncompleteSearchMakesNoSecondFile(t *testing.T) {
	const folder = sheetsim.SharedDrive + "1"
	w := newWorld(t)
	w.sheets.ManyDrives = true
	w.book(func(book *sheetsim.Book) { book.Title, book.Folder = "Report", folder })
	w.refuse(byName, numbered(1, 1), "did not cover every drive", "set folder")
	want(t, "the file in the folder", idOf(w.settle(byName+", folder: "+folder, numbered(1, 1)...)), "book")
	w.book(func(book *sheetsim.Book) { book.Folder = "" })
	want(t, "the file that is found all the same", idOf(w.settle(byName, numbered(1, 1)...)), "book")
}

func TestALoginFromGcloudNamesItsProject(t *testing.T) {
	w := newWorld(t)
	w.sheets.NeedsProject = true
	t.Setenv("GOOGLE_CLOUD_QUOTA_PROJECT", "")
	w.refuse("", numbered(1, 1), "set-quota-project")
	w.login = `"quota_project_id":"mine",`
	w.settle("", numbered(1, 1)...)
	w.login = ""
	t.Setenv("GOOGLE_CLOUD_QUOTA_PROJECT", "mine")
	w.settle("", numbered(2, 1)...)
}

func TestCheckFindsOutWhetherTheAccountCanWrite(t *testing.T) {
	for access, says := range map[sheetsim.Access]string{sheetsim.Editor: "", sheetsim.Viewer: "as an editor"} {
		w := newWorld(t, []any{"id"})
		w.settle("", numbered(1, 1)...)
		var before string
		w.book(func(book *sheetsim.Book) { book.Access, before = access, fmt.Sprint(*book.Tab("Data")) })
		w.options.DryRun = true
		runner, jobs := w.runner(map[string]string{"main": ""})
		problems := runner.Check(t.Context(), jobs)
		want(t, "problems", len(problems), min(1, len(says)))
		wantText(t, problems.Error(), says)
		w.edit(func(tab *sheetsim.Tab) { want(t, "the tab", fmt.Sprint(*tab), before) })
	}
}
