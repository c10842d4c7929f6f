package keep_test

import (
	"strings"
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/integration/sketch"
	"sheetsync/mapping"
	"sheetsync/mapping/keep"
	"sheetsync/sink/grid"
)

func TestATabIsSparedForWhateverIsPeoples(t *testing.T) {
	own := keep.Own{Template: sketch.Tab("Stock / id|count"), Stamp: &grid.Address{Column: 2}}
	for tab, cell := range map[string]string{
		"Stock||45000{yyyy-mm-dd} / id|count|Status / 7|10|FALSE / 9|20": "",
		"Stock / id|count|Status / 7|10 / 9|20|recount":                  "C4",
		"Stock, final / id|count|Status / 7|10":                          "A1",
		"Stock / id|count|Status / 7|10^":                                "B3",
		"Stock / id|count|Status / 7|10 / Total|=SUM(B3:B3)":             "A4",
		"Stock / id|count|Status|Mine / 7|10":                            "D2",
		"Stock / id|count|Status / 7|11":                                 "changed a synced cell",
	} {
		s := scene.Scene{Spec: mapping.Spec{Inputs: []mapping.Input{{Header: "Status"}}}, Before: tab}
		s.Earlier = "id|count / 7|10 / 9|20"
		reason := keep.ReasonToSpare(s.Request(t).Spec, s.Tab(t), own)
		if !strings.Contains(reason, cell) || (reason == "") != (cell == "") {
			t.Errorf("%s is spared because %q, want %q", tab, reason, cell)
		}
	}
}

func TestAHeaderAloneIsNoSnapshot(t *testing.T) {
	for tab, want := range map[string]bool{"id|v": false, "id|v / Total|=SUM(B3:B)": false, "id|v / 1|2": true} {
		s := scene.Scene{Earlier: "id|v / 1|2", Before: tab}
		if got := keep.HasRecords(s.Request(t).Spec, s.Tab(t)); got != want {
			t.Errorf("%s has records: %t", tab, got)
		}
	}
}
