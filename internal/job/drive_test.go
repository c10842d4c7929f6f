package job

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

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

func TestASpreadsheetInUseIsNotFurnished(t *testing.T) {
	for name, use := range map[string]func(*sheetsim.Book){
		"a value": func(book *sheetsim.Book) { book.Tabs[0].Set(900, 20, "x") },
		"a note":  func(book *sheetsim.Book) { book.Tabs[0].Set(0, 0, sheetsim.Cell{Note: "x"}) },
		"a zone":  func(book *sheetsim.Book) { book.Zone = "Europe/Berlin" },
	} {
		w := newWorld(t)
		w.book(func(book *sheetsim.Book) {
			book.Title = "Report"
			use(book)
		})
		w.settle(byName+", timezone: Asia/Tokyo", numbered(1, 1)...)
		w.book(func(book *sheetsim.Book) {
			want(t, name+" is kept", len(book.Tabs) == 2 && book.Zone != "Asia/Tokyo", true)
		})
	}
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
