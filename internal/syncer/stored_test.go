package syncer_test

import (
	"fmt"
	"testing"

	. "sheetsync/integration/world"

	"sheetsync/internal/sheetsim"
)

// The markers and the claim are stored in users' tabs, so the texts here must always be understood.

// claimOfVersion1 is what 27e6054 stored for the columns id and v.
const claimOfVersion1 = `{"tab_id":7,"sync":"main","tab":"Data","headers":["TJRIXg","pWFFJw"]}`

func storeClaim(w *World, claim string, others ...sheetsim.Metadata) {
	w.Edit(func(tab *sheetsim.Tab) {
		tab.ID = 7
		tab.Metadata = append([]sheetsim.Metadata{{ID: 1, Key: "sheetsync.claim", Value: claim}}, others...)
	})
}

func TestStoredMarkers(t *testing.T) {
	w := NewWorld(t, []any{"id", "renamed"})
	storeClaim(w, claimOfVersion1,
		sheetsim.Metadata{ID: 2, Key: "sheetsync.marker", Value: "7 300 ABC"},
		sheetsim.Metadata{ID: 3, Key: "sheetsync.marker", Value: "7 45 ABC"},
		sheetsim.Metadata{ID: 4, Key: "sheetsync.marker", Value: "8 999 ABC"},
		sheetsim.Metadata{ID: 5, Key: "another.tool", Value: "x"})
	w.Edit(func(tab *sheetsim.Tab) { tab.Title = "Moved" })
	w.Refuse("", Rows{{"id", "v"}}, `"v" is gone`)
	w.Settle("", []any{"id"}, []any{1})
	w.Book(func(book *sheetsim.Book) {
		stored := book.Tab("Moved").Metadata
		Want(t, "kept", fmt.Sprint(len(stored), stored[0].ID, stored[1].ID), "4 2 5")
		Want(t, "the next marker", fmt.Sprint(stored[2].ID, " ", stored[2].Value[:6]), "1331428766 7 301 ")
	})
}

func TestATabOfVersion1GoesOnWithoutAStopOrARewrite(t *testing.T) {
	for _, mode := range []string{"upsert", "mirror", "overwrite"} {
		// The last row looks like a typed total, and the second like a heading.
		synced := Rows{{"id", "v"}, {"a", 1}, {"Interns"}, {"b", 2}, {"c", 4}, {"d", 7}}
		w := NewWorld(t, synced...)
		storeClaim(w, claimOfVersion1)
		synced[2] = []any{"Interns", nil}
		report := w.Settle("mode: "+mode, synced...)
		Want(t, mode+": writes and cells", [2]int{report.Writes, report.CellsWritten}, [2]int{1, 0})

		changed := Rows{{"id", "v"}, {"a", 5}, {"Interns", 5}, {"b", 5}, {"c", 5}, {"d", 5}}
		w.Settle("mode: "+mode, changed...)
		w.WantTab(changed...)
	}
}

func TestWhatARunStoresInItsClaim(t *testing.T) {
	w := NewWorld(t, []any{"Title"}, []any{"id", "v", "old"}, []any{"a", 1}, []any{"b", 2}, []any{"c", 4},
		[]any{"All", 7}, []any{}, []any{"Rate", "Value"}, []any{"USD", 2})
	w.Edit(func(tab *sheetsim.Tab) { tab.ID = 7 })
	const keys = "mode: mirror, start: A2, fields: {v: {format: '0.0'}"
	w.Settle(keys+", old: old}", []any{"id", "v", "old"}, []any{"a", 1, nil}, []any{"b", 2, nil}, []any{"c", 4, nil})
	w.Settle(keys+"}", []any{"id", "v"}, []any{"a", 1}, []any{"b", 2}, []any{"c", 4}, []any{"Interns", nil})
	w.Edit(func(tab *sheetsim.Tab) {
		Want(t, "the claim", tab.Metadata[len(tab.Metadata)-1].Value, `{"tab_id":7,"sync":"main","tab":"Data",`+
			`"headers":["TJRIXg","pWFFJw"],"formats":{"TJRIXg":{"now":"0.0"}},"version":3,"identifier":["pWFFJw"],`+
			`"former":["y6BrVz"],"fields":"yB0UCg","start_row":1,"total":"pSrOQg",`+
			`"second":"P1dM5j","query":"PGpnYA","base":{"of":"1gp6kr9","own":"list:iKyyMEBV6HCAgg6Bv5Jlsjn8KvO_kwT-",`+
			`"theirs":"list:VNtYIy3s"},"values":{"of":"zl5mu7","sum":99679911603204,"paired":22071686990320,`+
			`"pairs":"list:3yflsFwmj9rCoKNmggdopRKH"}}`)
	})
}

func TestAClaimThatFormatsAreMissing(t *testing.T) {
	w := NewWorld(t, []any{"id", "v"}, []any{1, 45720})
	w.SmallTab = 1
	storeClaim(w, `{"tab_id":7,"sync":"main","tab":"Data","headers":["TJRIXg","pWFFJw"],"version":2,"reformats":true}`)
	Want(t, "updated", w.Settle("", []any{"id", "v"}, []any{1, Date("2025-03-04")}).Updated, 1)
}

func TestStoredFiles(t *testing.T) {
	w := NewWorld(t)
	w.Google = "share_domains: example.com"
	w.Sheets.Edit("made1", func(book *sheetsim.Book) {
		book.Title = "Renamed"
		book.Properties = map[string]string{
			"sheetsync.id": "made1", "sheetsync.in.8eb158958dbf957fd0f5a941": "1",
			"sheetsync.maker": "0d6e4079e36703ebd37c0072", "sheetsync.name": "4461f7e5630e04ba6d2d25cb",
		}
		book.Permissions = []sheetsim.Permission{{Address: "old@example.com", Role: "writer"}}
		book.Metadata = []sheetsim.Metadata{
			{ID: 1, Key: "sheetsync.grant", Value: "982530bd 1798761600 old@example.com old@example.com"},
		}
		tab := book.AddTab("Data", []any{"id"}, []any{1})
		tab.Metadata = []sheetsim.Metadata{{ID: 2, Key: "sheetsync.claim",
			Value: `{"tab_id":0,"sync":"main","tab":"Data",` +
				`"headers":["pWFFJw"],"version":2,"widths":{"pWFFJw":50},"pivoted":["TJRIXg"],"part":"a"}`}}
	})
	left := w.Settle(Sharing+", max_delete: 100%, fields: {id: id}", Managed(Deals("b"), nil)...).Parts[0]
	Want(t, "the part that has left", fmt.Sprintln(left.Part, left.Deleted, left.Revoked), "a 1 [old@example.com]\n")
	Want(t, "its spreadsheet, once it is back",
		IDOf(w.Settle(Sharing+", fields: {id: id}", Managed(Deals("b", "a"), nil)...).Parts[0]),
		"made1")
}

func TestAFileOfVersion2(t *testing.T) {
	inSharingWorld(t, func(w *World) {
		stored := func(id, period, readers string, metadata ...sheetsim.Metadata) {
			w.Sheets.Edit(id, func(book *sheetsim.Book) {
				book.Title, book.Metadata = "Deals a", metadata
				book.Permissions = []sheetsim.Permission{{Address: sheetsim.Account, Role: "owner"}}
				book.Properties = map[string]string{
					"sheetsync.id": id, "sheetsync.maker": "0d6e4079e36703ebd37c0072",
					"sheetsync.name": "4461f7e5630e04ba6d2d25cb", "sheetsync.title": "c389e7967d3ba26f4791debe",
					"sheetsync.part": "2,,,," + period + ",ca978112ca1bbdca", "sheetsync.readers": readers,
				}
				tab := book.AddTab("Data", []any{"id"}, []any{"sample"})
				tab.ID, tab.Metadata = 7, []sheetsim.Metadata{{ID: 2, Key: "sheetsync.copy", Value: `{"tab_id":7}`}}
			})
		}
		stored("made1", "1999-12-31/a", "none 946684800000000",
			sheetsim.Metadata{ID: 1, Key: "sheetsync.former", Value: "982530bd 71d4f55f"})
		stored("made2", "2000-01-01/qifaSW", "none 946684800000000",
			sheetsim.Metadata{ID: 1, Key: "sheetsync.withheld", Value: "0d6e4079 xpfSmB"})
		report := w.Sync(byRegion+"'{{region}} {{today}}'", managed("a:ann", "a:bo")...)
		WantText(t, report.Problems[0], `"region"`)
		wantAccess(w, "Deals a[ann] a 2000-01-01[ann bo]")
		w.Sheets.Edit("made2", func(book *sheetsim.Book) {
			Want(t, "the tab", fmt.Sprint(book.Tabs[0].Values()), "[[id] [1] [2]]")
			Want(t, "the readers", book.Properties["sheetsync.readers"], "8c903106a2af24a9b6b02e39 946684800000000")
		})
	})
}

func TestTabsOfVersion2OutlastTheirPattern(t *testing.T) {
	w := NewWorld(t)
	w.Book(func(book *sheetsim.Book) {
		for id, part := range []string{"a", "b"} {
			tab := book.AddTab(part, []any{"id"}, []any{id + 1})
			tab.Metadata = []sheetsim.Metadata{{ID: id + 1, Key: "sheetsync.claim", Value: fmt.Sprintf(
				`{"tab_id":%d,"sync":"main","tab":%q,"headers":["pWFFJw"],"version":2,"series":"q1qpcH","part":%[2]q}`,
				tab.ID, part)}}
		}
	})
	w.Settle("mode: mirror, split_by: region, tab: 'In {{region}}', fields: {id: }", Deals("a", "a")...)
	wantParts(w, "In a:1 2 b:")
}
