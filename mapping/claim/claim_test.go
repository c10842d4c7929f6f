package claim_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"sheetsync/integration/sketch"
	"sheetsync/mapping"
	"sheetsync/mapping/base"
	"sheetsync/mapping/claim"
	"sheetsync/sink/grid"
)

func tabWith(stored ...string) grid.Properties {
	tab := grid.Properties{ID: 7, MetadataRoom: 300}
	for i, value := range stored {
		tab.Metadata = append(tab.Metadata, grid.Metadata{ID: int64(i + 1), Key: "sheetsync.claim", Value: value})
	}
	return tab
}

// wantClaim expects a stored text to be read as a claim, and that claim to be written as the same text.
func wantClaim(t *testing.T, stored string, want claim.Claim) {
	t.Helper()
	if got := claim.Of(tabWith(stored), "main"); !reflect.DeepEqual(got, &want) {
		t.Errorf("the claim is\n%+v, want\n%+v", got, want)
	}
	if written := claim.Store(tabWith(), want)[0].Value; written != stored {
		t.Errorf("it is written as %s", written)
	}
}

// 27e6054 wrote claims of this form.
func TestClaimOfVersion1(t *testing.T) {
	wantClaim(t, `{"tab_id":7,"sync":"main","tab":"Data","headers":["pWFFJw"],"formats":{"pWFFJw":{"now":"0"}}}`,
		claim.Claim{
			Sync: "main", Tab: "Data", Headers: []string{claim.HeaderDigest("ID")},
			Formats: map[string]claim.Pattern{"pWFFJw": {Now: "0"}},
		})
}

// 152c030 wrote this text.
func TestClaimOfVersion2(t *testing.T) {
	const stored = `{"tab_id":7,"sync":"main","tab":"Data","headers":["TJRIXg","pWFFJw"],` +
		`"formats":{"TJRIXg":{"now":"0.0","former":["0"]}},"version":2,"identifier":["pWFFJw"],"former":["y6BrVz"],` +
		`"fields":"yB0UCg","start_row":1,"only_adds":true,"rows":3,"records":["fe9lzj"],"total":"pSrOQg",` +
		`"second":"P1dM5j","target":"prod","builds":{"orders":"marts"},"notes":["BzwWNM"],"paused":"abcd1234",` +
		`"widths":{"TJRIXg":50},"pivoted":["TJRIXg"],"series":"q1qpcH","part":"a","reformats":true,` +
		`"inputs":{"BzwWNM":"ZoqRcp"},"filled":["5S6KgX"],"key_types":["number"]}`
	id, v := claim.HeaderDigest("id"), claim.HeaderDigest("v")
	want := claim.Claim{
		Sync: "main", Tab: "Data", Headers: []string{v, id}, Version: 2, Identifier: []string{id},
		Formats: map[string]claim.Pattern{v: {Now: "0.0", Former: []string{"0"}}},
		Former:  []string{claim.HeaderDigest("old")}, Fields: "yB0UCg", StartRow: 1, OnlyAdds: true,
		Written: 3, Records: []string{"fe9lzj"}, Total: "pSrOQg", Second: "P1dM5j",
		Target: "prod", Builds: claim.Builds{Schemas: map[string]string{"orders": "marts"}},
		Notes: []string{"BzwWNM"}, Paused: "abcd1234",
		Widths: map[string]int{v: 50}, Pivoted: []string{v}, Series: "q1qpcH", Part: "a", Reformats: true,
		Inputs: map[string]string{"BzwWNM": "ZoqRcp"}, Filled: []string{"5S6KgX"}, KeyTypes: []mapping.Type{"number"},
	}
	sketch.WantEveryField(t, want, "Formulas", "Stuck", "HasSpareRow", "HasEdits", "Above", "Doubles", "Unfilled",
		"Sections", "LastRun", "PausesAll", "Accepted", "Edition", "Rows", "Values", "Names", "Shown", "Opened")
	wantClaim(t, stored, want)
}

func TestClaimOfVersion3(t *testing.T) {
	const stored = `{"tab_id":7,"sync":"main","tab":"Data","headers":["a","b","c","d","e","f","g","id"],"version":3,` +
		`"former":["h"],"builds":{"m":"marts"},"tables":{"m":"orders"},` +
		`"widths":{"id":20},"formulas":{"fee":{"at":"C3","text":"=B3*2"}},` +
		`"names":{"n":"h"},"shown":{"store":"s","name":"old","generation":2},"stuck":["pSrOQg"],` +
		`"spare_row":true,"edits":true,"pauses_all":true,"above":1,"doubles":2,"unfilled":["a"],` +
		`"sections":{"by":"b","values":{"north":"n"}},"opened":{"5":2},` +
		`"accepted":["h"],"edition":{"vars":"1:a","period":"2025-03-01/b"},` +
		`"query":"q","vars":"v","sparse":["a"],"returned":3,"found":4,` +
		`"append":{"run":"abcd1234","result":"r","total":9,"added":5,"last":"l"},"copy":true,` +
		`"base":{"of":"1gp6kr9","own":"list:iKyyMEBV","theirs":"list:VNtYIy3s","others":"in doubt"},` +
		`"values":{"of":"zl5mu7","sum":7,"paired":9,"pairs":"list:3yflsFwm"},` +
		`"groups":[{"of":"6b","format":{"now":"0"},"width":50,"pivoted":true}]}`
	days := []string{"a", "b", "c", "d", "e", "f", "g", "h"}
	want := claim.Claim{
		Sync: "main", Tab: "Data", Headers: slices.Concat(days[:7], []string{"id"}), Former: days[7:], Pivoted: days,
		Version: claim.Version, Formats: map[string]claim.Pattern{}, Widths: map[string]int{"id": 20},
		Formulas: map[string]claim.Formula{"fee": {At: grid.Address{Row: 2, Column: 2}.Area(), Text: "=B3*2"}},
		Stuck:    []string{"pSrOQg"}, HasSpareRow: true, HasEdits: true, Above: 1, Doubles: 2, Unfilled: []string{"a"},
		Names: map[string]string{"n": "h"}, Shown: &claim.Shown{Store: "s", Name: "old", Generation: 2},
		Builds:    claim.BuildsOf([]claim.Build{{Model: "m", Schema: "marts", Table: "orders"}}),
		Sections:  &claim.Sections{By: "b", Values: map[string]string{"north": "n"}},
		Opened:    map[int]int{5: 2},
		PausesAll: true, Accepted: []string{"h"}, Edition: &claim.Edition{Vars: "1:a", Period: "2025-03-01/b"},
		LastRun: claim.LastRun{
			Query: "q", Vars: "v", Sparse: []string{"a"}, Returned: 3, Found: 4, IsCopy: true,
			Append: &claim.Append{Run: "abcd1234", Result: "r", Total: 9, Added: 5, Last: "l"},
		},
		Rows:   &base.Rows{Of: "1gp6kr9", Own: "list:iKyyMEBV", Theirs: "list:VNtYIy3s", Others: base.InDoubt},
		Values: &base.Values{Of: "zl5mu7", Sum: 7, Paired: 9, Pairs: "list:3yflsFwm"},
	}
	for _, day := range days {
		want.Formats[day], want.Widths[day] = claim.Pattern{Now: "0"}, 50
	}
	wantClaim(t, stored, want)
}

func TestStoringAClaimLeavesThoseOfOtherSyncs(t *testing.T) {
	tab := tabWith(`{"sync":"other","headers":["a"]}`, `{"sync":"main","headers":["b"]}`, "no claim")
	changes := claim.Store(tab, claim.Claim{Sync: "main", Headers: []string{"c"}})
	if got := fmt.Sprint(len(changes), changes[0].ID, changes[1].ID); got != "2 2 0" {
		t.Errorf("the changes are %+v", changes)
	}
	if err := claim.CheckRoom(tab, changes, 1); err != nil {
		t.Error(err)
	}
	wide := claim.Store(tab, claim.Claim{Sync: "main", Headers: slices.Repeat([]string{"pWFFJw"}, 30)})
	if claim.CheckRoom(tab, wide, 30) == nil {
		t.Error("a claim past the budget has room")
	}
}
