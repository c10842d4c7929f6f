package job

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"sheetsync/internal/sheetsim"
)

const (
	intoTabs  = "mode: mirror, split_by: region, tab: '{{region}}'"
	intoFiles = "mode: mirror, split_by: region, spreadsheet_name: 'Deals {{region}}', create: true"
	sharing   = intoFiles + ", share: {column: manager, role: writer}"
)

// deals returns a result in which each of some regions has one row, whose identifiers count from 1.
func deals(regions ...any) rows {
	result := rows{{"id", "region"}}
	for i, region := range regions {
		result = append(result, []any{i + 1, region})
	}
	return result
}

// managed adds to each row the address of its region's manager.
func managed(result rows, managers map[any]string) rows {
	with := rows{append(slices.Clone(result[0]), "manager")}
	for _, row := range result[1:] {
		with = append(with, append(slices.Clone(row), managers[row[1]]))
	}
	return with
}

// parts returns the identifiers in each tab of the spreadsheet, and in each that has been made.
func (w *world) parts() map[string]string {
	parts := map[string]string{}
	note := func(name string, tab *sheetsim.Tab) {
		var ids []string
		for _, row := range tab.Values()[min(1, len(tab.Values())):] {
			ids = append(ids, fmt.Sprint(row[:min(1, len(row))]...))
		}
		parts[name] = strings.Join(ids, " ")
	}
	w.book(func(book *sheetsim.Book) {
		for _, tab := range book.Tabs[1:] {
			note(tab.Title, tab)
		}
	})
	for name, id := range w.made() {
		w.sheets.Edit(id, func(book *sheetsim.Book) { note(strings.TrimPrefix(name, "Deals "), book.Tabs[0]) })
	}
	return parts
}

func (w *world) wantParts(expected string) {
	w.t.Helper()
	want(w.t, "the parts", fmt.Sprint(w.parts()), "map["+expected+"]")
}

// access returns who, apart from its owner, has access to a part's spreadsheet.
func (w *world) access(region string) string {
	var grants []string
	w.sheets.Edit(w.made()["Deals "+region], func(book *sheetsim.Book) {
		for _, p := range book.Permissions[1:] {
			grants = append(grants, strings.TrimSuffix(p.Address, "@example.com")+":"+p.Role)
		}
	})
	slices.Sort(grants)
	return strings.Join(grants, " ")
}

func eitherSplit(t *testing.T, test func(t *testing.T, w *world, keys string)) {
	for name, keys := range map[string]string{"tabs": intoTabs, "files": intoFiles} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, newWorld(t), keys) })
		})
	}
}

func TestRecordsFollowTheirValues(t *testing.T) {
	eitherSplit(t, func(t *testing.T, w *world, keys string) {
		report := w.settle(keys, deals("EMEA", "APAC", "EMEA", "US", "US")...)
		want(t, "rows, added and parts", [3]int{report.Rows, report.Added, len(report.Parts)}, [3]int{5, 5, 3})
		w.wantParts("APAC:2 EMEA:1 3 US:4 5")

		// The small part empties, since the guards judge the whole.
		report = w.settle(keys, deals("EMEA", "US", "EMEA", "US", "US")...)
		want(t, "added, deleted and parts", [3]int{report.Added, report.Deleted, len(report.Parts)}, [3]int{1, 1, 3})
		w.wantParts("APAC: EMEA:1 3 US:4 5 2")
		w.refuse(keys, deals("EMEA"), "max_delete")
		w.refuse(keys+", min_rows: 6", deals("EMEA", "US", "EMEA", "US", "US"), "min_rows")
	})
}

func TestWhatASplitRefusesMakesNothing(t *testing.T) {
	eitherSplit(t, func(t *testing.T, w *world, keys string) {
		w.refuse(keys, deals("EMEA", "emea"), `"EMEA" and "emea"`)
		w.refuse(keys, deals("EMEA", "EMEA "), "would give one name")
		w.refuse(keys+", max_parts: 2", deals("a", "b", "c"), "max_parts")
		w.refuse(keys, rows{{"id", "area"}, {1, "a"}}, "split_by", "region")
		w.refuse(keys+", identifier: nope", deals("a"), "nope")
		if long := strings.Repeat("x", 100); keys == intoTabs {
			w.refuse(keys, deals(long+"a", long+"b"), "would give one name")
		}
		w.wantParts("")
		report := w.sync(keys, deals("{{today}}", nil, " ")...)
		want(t, "status, rows and rejected", fmt.Sprintln(report.Status, report.Rows, report.Rejected), "partial 3 2\n")
		w.wantParts("{{today}}:1")
	})
}

func TestOnePartsFailureSparesTheOthers(t *testing.T) {
	w := newWorld(t)
	w.settle(intoTabs, deals("a", "b", "c")...)
	w.book(func(book *sheetsim.Book) { book.Tab("b").Set(0, 0, "key") })
	report := w.sync(intoTabs, deals("a", "b", "c", "a", "b", "c")...)
	want(t, "the statuses", fmt.Sprintln(report.Status, report.Parts[1].Status), "partial failed\n")
	wantText(t, strings.Join(report.Problems, ""), `part "b": `)
	want(t, "the alert names a value", strings.Contains(report.Trouble(), `"b"`), false)
	w.wantParts("a:1 4 b:2 c:3 6")
}

func TestOnePartRunsAlone(t *testing.T) {
	eitherSplit(t, func(t *testing.T, w *world, keys string) {
		w.settle(keys, deals("a", "b", "b", "b")...)
		w.options.Part = "A"
		want(t, "parts", len(w.settle(keys, deals("b", "b", "b", "b")...).Parts), 1)
		w.wantParts("a: b:2 3 4")
		w.options.Part = "z"
		w.refuse(keys, deals("b"), "no such part")
	})
}

func TestANewColumnIsHeldBackFromANewPartToo(t *testing.T) {
	eitherSplit(t, func(t *testing.T, w *world, keys string) {
		w.settle(keys, deals("a")...)
		report := w.sync(keys, []any{"id", "region", "salary"}, []any{1, "a", 9}, []any{2, "b", 9})
		want(t, "problems and cells", [2]int{len(report.Problems), report.CellsWritten}, [2]int{1, 4})
		wantText(t, report.Problems[0], `parts "a", "b": `, "salary")
	})
}

func TestARenameSendsNoRowToAnotherPart(t *testing.T) {
	eitherSplit(t, func(t *testing.T, w *world, keys string) {
		w.settle(keys, deals("a", "a")...)
		if keys == intoTabs {
			w.book(func(book *sheetsim.Book) { book.Tab("a").Title = "b" })
			wantText(t, strings.Join(w.sync(keys, deals("a", "a", "b", "a")...).Problems, ""), "another part")
			w.wantParts("b:1 2 4")
			return
		}
		id := w.made()["Deals a"]
		w.sheets.Edit(id, func(book *sheetsim.Book) { book.Title = "Deals b" })
		w.settle(keys, deals("a", "a", "b", "a")...)
		w.sheets.Edit(id, func(book *sheetsim.Book) { book.Title = "Deals a" })
		w.wantParts("a:1 2 4 b:3")
	})
}

func TestEarlierDaysAreNoPartsThatHaveLeft(t *testing.T) {
	w := newWorld(t)
	const keys = "mode: mirror, split_by: region, keep: 2, tab: '{{region}} {{day:%d %b}}', vars: {day: 2027-01-0%d}"
	for day := 1; day <= 3; day++ {
		w.settle(strings.Replace(keys, "%d}", fmt.Sprint(day, "}"), 1), deals("a", "b")...)
	}
	w.wantParts("a 02 Jan:1 a 03 Jan:1 b 02 Jan:2 b 03 Jan:2")
}

func TestUnchangedTabsShareTheirReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, regions := newWorld(t), []any{}
		for n := range 100 {
			regions = append(regions, n, n, n)
		}
		w.settle(intoTabs, deals(regions...)...)
		want(t, "reads", w.sync(intoTabs, deals(regions...)...).Reads, 2)
		w.book(func(book *sheetsim.Book) {
			for _, tab := range book.Tabs[1:] {
				tab.Set(4, 0, "Total", formula("=SUM(B2:B4)", 0))
			}
		})
		want(t, "reads where values leave doubts", w.sync(intoTabs, deals(regions...)...).Reads, 3)
	})
}

func sharedWorld(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.google = "share_domains: example.com"
		test(t, w)
	})
}

func TestAccessFollowsTheData(t *testing.T) {
	sharedWorld(t, func(t *testing.T, w *world) {
		managers := map[any]string{"a": "One@Example.com; two@example.com", "b": "two@example.com"}
		w.options.DryRun = true
		report := w.sync(sharing, managed(deals("a", "a", "b"), managers)...)
		want(t, "what a dry run would grant", fmt.Sprint(report.Parts[1].Granted, len(w.made())), "[two@example.com] 0")
		wantText(t, strings.Join(report.Problems, ""), "Deals a", "Deals b")

		w.options.DryRun = false
		w.settle(sharing, managed(deals("a", "a", "b"), managers)...)
		want(t, "access", w.access("a")+", "+w.access("b"), "one:writer two:writer, two:writer")
		w.sheets.Edit(w.made()["Deals a"], func(book *sheetsim.Book) {
			want(t, "the header, and an email", fmt.Sprint(book.Tabs[0].Values()[0], book.Permissions[1].Notified),
				"[id region] false")
			book.Permissions = append(book.Permissions,
				sheetsim.Permission{Address: "guest@example.com", Role: "reader"})
		})

		managers["a"] = "one@example.com, guest@example.com"
		w.settle(sharing, managed(deals("a", "a"), managers)...)
		want(t, "access after a change", w.access("a")+", "+w.access("b"), "guest:reader one:writer, ")
		w.settle(intoFiles+", share: {column: manager, role: commenter}", managed(deals("a", "a"), managers)...)
		want(t, "access in a new role", w.access("a"), "guest:reader one:commenter")
		w.refuse(sharing, managed(deals(), managers), "max_delete")
		want(t, "access after a guard has stopped the run", w.access("a"), "guest:reader one:commenter")
		w.settle(intoFiles, deals("a", "a")...)
		want(t, "access without share", w.access("a"), "guest:reader")
	})
}

func TestDataCannotHandAFileToAStranger(t *testing.T) {
	sharedWorld(t, func(t *testing.T, w *world) {
		strangers := []string{
			"x@example.com.evil.test", "x@sub.example.com", "x@notexample.com", "anyone", "example.com", "@example.com",
			"x@evil.test@example.com", "x@exаmple.com", "x%evil.test@example.com",
		}
		report := w.sync(sharing, managed(deals("a"),
			map[any]string{"a": strings.Join(strangers, " ") + " in@example.com"})...)
		want(t, "status and access", fmt.Sprintln(report.Status, w.access("a")), "partial in:writer\n")
		wantText(t, strings.Join(report.Problems, ""), strangers...)

		w.book(func(book *sheetsim.Book) { book.Title = "Deals Board" })
		report = w.sync(sharing, managed(deals("a", "Board"), map[any]string{"Board": "in@example.com"})...)
		wantText(t, strings.Join(report.Problems, ""), "did not make")
		w.book(func(book *sheetsim.Book) {
			want(t, "tabs, grants and properties", [3]int{len(book.Tabs), len(book.Permissions), len(book.Properties)},
				[3]int{1, 0, 0})
		})
	})
}

func TestAccessGoesBeforeRowsAreWrittenAndThoughThePartFails(t *testing.T) {
	for _, keys := range []string{sharing,
		strings.NewReplacer("split_by: region,", "", "{{region}}", "a").Replace(sharing)} {
		sharedWorld(t, func(t *testing.T, w *world) {
			w.settle(keys, managed(deals("a"), map[any]string{"a": "old@example.com"})...)
			atWrite := "no write"
			w.once(sheetsim.Fault{Status: 403, Before: func() { atWrite = w.access("a") }})
			report := w.sync(keys, managed(deals("a", "a"), map[any]string{"a": "new@example.com"})...)
			want(t, "status, and access at the write and after", fmt.Sprint(report.Status, atWrite, w.access("a")),
				"failed")
		})
	}
}

func TestAliasesAndAddressesThatDriveRefuses(t *testing.T) {
	sharedWorld(t, func(t *testing.T, w *world) {
		w.sheets.Accounts = map[string]string{"alias@example.com": "main@example.com", "none@example.com": ""}
		result := func(addresses string) rows { return managed(deals("a"), map[any]string{"a": addresses}) }
		wantText(t, strings.Join(w.sync(sharing, result("alias@example.com none@example.com")...).Problems, ""),
			"none@example.com", "notify: true")
		want(t, "revoked", len(w.settle(sharing, result("alias@example.com")...).Parts[0].Revoked), 0)
		want(t, "access", w.access("a"), "main:writer")
		w.settle(sharing, result("")...)
		want(t, "access afterwards", w.access("a"), "")
	})
}

func TestAPartsFileHasItsOwnZone(t *testing.T) {
	w := newWorld(t)
	result := rows{{"id", "region", "at"}, {1, "a", date("2025-03-04T00:00:00Z")},
		{2, "b", date("2025-03-04T00:00:00Z")}}
	w.settle(intoFiles, result...)
	w.sheets.Edit(w.made()["Deals a"], func(book *sheetsim.Book) { book.Zone = "Asia/Tokyo" })
	w.settle(intoFiles, result...)
	var shown []string
	for _, name := range slices.Sorted(maps.Keys(w.made())) {
		w.sheets.Edit(w.made()[name], func(book *sheetsim.Book) {
			shown = append(shown, book.Tabs[0].At(1, 1).Shown())
		})
	}
	want(t, "the moments", fmt.Sprint(shown), "[2025-03-04 09:00:00 2025-03-04 00:00:00]")
}

func TestASplitIsUndoneWholeOrByPart(t *testing.T) {
	for _, keys := range []string{intoTabs, intoFiles} {
		w := newWorld(t)
		defer w.remember()()
		w.settle(keys, deals("a", "b", "c")...)
		run := w.sync(keys, deals("a", "a", "c", "b")...)
		want(t, "the part's undo", w.undo(run.Parts[0]).Status, OK)
		w.wantParts("a:1 b:4 c:3")
		want(t, "the job's", w.undo(run).Status, OK)
		w.wantParts("a:1 b:2 c:3")
		wantText(t, strings.Join(w.sync(keys, deals("a", "a", "c", "c")...).Problems, ""), `part "b"`, "paused")
		w.wantParts("a:1 b:2 c:3 4")
	}
}
