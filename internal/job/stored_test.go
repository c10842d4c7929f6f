package job

import (
	"fmt"
	"testing"

	"sheetsync/internal/sheetsim"
)

// The markers and the claim are stored in users' tabs, so the texts here must always be understood.

// claimOfVersion1 is what 27e6054 stored for the columns id and v.
const claimOfVersion1 = `{"tab_id":7,"sync":"main","tab":"Data","headers":["TJRIXg","pWFFJw"]}`

func (w *world) store(claim string, others ...sheetsim.Metadata) {
	w.edit(func(tab *sheetsim.Tab) {
		tab.ID = 7
		tab.Metadata = append([]sheetsim.Metadata{{ID: 1, Key: "sheetsync.claim", Value: claim}}, others...)
	})
}

func TestStoredMarkers(t *testing.T) {
	w := newWorld(t, []any{"id", "renamed"})
	w.store(claimOfVersion1,
		sheetsim.Metadata{ID: 2, Key: "sheetsync.marker", Value: "7 300 ABC"},
		sheetsim.Metadata{ID: 3, Key: "sheetsync.marker", Value: "7 45 ABC"},
		sheetsim.Metadata{ID: 4, Key: "sheetsync.marker", Value: "8 999 ABC"},
		sheetsim.Metadata{ID: 5, Key: "another.tool", Value: "x"})
	w.edit(func(tab *sheetsim.Tab) { tab.Title = "Moved" })
	w.refuse("", rows{{"id", "v"}}, `"v" is gone`)
	w.settle("", []any{"id"}, []any{1})
	w.book(func(book *sheetsim.Book) {
		stored := book.Tab("Moved").Metadata
		want(t, "kept", fmt.Sprint(len(stored), stored[0].ID, stored[1].ID), "4 2 5")
		want(t, "the next marker", fmt.Sprint(stored[2].ID, " ", stored[2].Value[:6]), "1331428766 7 301 ")
	})
}

func TestATabOfVersion1GoesOnWithoutAStopOrARewrite(t *testing.T) {
	for _, mode := range []string{"upsert", "mirror", "overwrite"} {
		// The last row looks like a typed total, and the second like a heading.
		synced := rows{{"id", "v"}, {"a", 1}, {"Interns"}, {"b", 2}, {"c", 4}, {"d", 7}}
		w := newWorld(t, synced...)
		w.store(claimOfVersion1)
		synced[2] = []any{"Interns", nil}
		want(t, mode+": writes", w.settle("mode: "+mode, synced...).Writes, 0)

		changed := rows{{"id", "v"}, {"a", 5}, {"Interns", 5}, {"b", 5}, {"c", 5}, {"d", 5}}
		w.settle("mode: "+mode, changed...)
		w.wantTab(changed...)
	}
}

func TestClaimOfVersion2(t *testing.T) {
	w := newWorld(t, []any{"Title"}, []any{"id", "v", "old"}, []any{"a", 1}, []any{"b", 2}, []any{"c", 4},
		[]any{"All", 7}, []any{}, []any{"Rate", "Value"}, []any{"USD", 2})
	w.edit(func(tab *sheetsim.Tab) { tab.ID = 7 })
	const keys = "mode: mirror, start: A2, fields: {v: {format: '0.0'}"
	w.settle(keys+", old: old}", []any{"id", "v", "old"}, []any{"a", 1, nil}, []any{"b", 2, nil}, []any{"c", 4, nil})
	w.settle(keys+"}", []any{"id", "v"}, []any{"a", 1}, []any{"b", 2}, []any{"c", 4}, []any{"Interns", nil})
	w.edit(func(tab *sheetsim.Tab) {
		want(t, "the claim", tab.Metadata[len(tab.Metadata)-1].Value, `{"tab_id":7,"sync":"main","tab":"Data",`+
			`"headers":["TJRIXg","pWFFJw"],"formats":{"TJRIXg":{"now":"0.0"}},"version":2,"identifier":["pWFFJw"],`+
			`"former":["y6BrVz"],"fields":"yB0UCg","start_row":1,"records":["fe9lzj"],"total":"pSrOQg",`+
			`"second":"P1dM5j"}`)
	})
}

func TestClaimOfInputs(t *testing.T) {
	w := newRoundTrip(t)
	w.settle("inputs: {Status: {one_of: [open]}, Notes: {}}"+writeback, accounts(1)...)
	w.edit(func(tab *sheetsim.Tab) {
		wantText(t, tab.Metadata[len(tab.Metadata)-1].Value,
			`"inputs":{"BzwWNM":"ZoqRcp","q1qpcH":""},"filled":["5S6KgX","DRdAgB"],"key_types":["number"]}`)
	})
}

func TestAClaimThatFormatsAreMissing(t *testing.T) {
	w := newWorld(t, []any{"id", "v"}, []any{1, 45720})
	w.smallTab = 1
	w.store(`{"tab_id":7,"sync":"main","tab":"Data","headers":["TJRIXg","pWFFJw"],"version":2,"reformats":true}`)
	want(t, "updated", w.settle("", []any{"id", "v"}, []any{1, date("2025-03-04")}).Updated, 1)
}

func TestStoredFiles(t *testing.T) {
	w := newWorld(t)
	w.google = "share_domains: example.com"
	w.sheets.Edit("made1", func(book *sheetsim.Book) {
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
	left := w.settle(sharing+", max_delete: 100%, fields: {id: id}", managed(deals("b"), nil)...).Parts[0]
	want(t, "the part that has left", fmt.Sprintln(left.Part, left.Deleted, left.Revoked), "a 1 [old@example.com]\n")
	want(t, "its spreadsheet, once it is back",
		idOf(w.settle(sharing+", fields: {id: id}", managed(deals("b", "a"), nil)...).Parts[0]),
		"made1")
}
