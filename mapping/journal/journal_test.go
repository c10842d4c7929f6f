package journal_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/integration/sketch"
	"sheetsync/mapping"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/journal"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// fullEntry has every field that version 1 had, every operation and every kind of cell.
func fullEntry() journal.Entry {
	rows := sketch.Tab("1|=A2→1^|text|FALSE|#N/A| / 2.5|45000{yyyy-mm-dd}|TRUE|7{0.00}~7.00").Rows
	rare := grid.NewRow(
		grid.Cell{Kind: grid.Text, Text: "site", Link: "https://example.com"},
		grid.Cell{},
		grid.Cell{Kind: grid.Number, Number: 3, Spilled: true},
		grid.Cell{Kind: grid.Number, Number: 45000.5, Format: grid.DateTimeFormat},
		sketch.Cell("0.5{hh:mm:ss}"),
		grid.NumberCell(-1e20),
	)
	return journal.Entry{
		Round: 2, Mode: mapping.ModeName("mirror").Mode(), Start: grid.Address{Row: 2, Column: 1}, NoHeader: true,
		Header: 3, Headers: []string{"id", "v"}, Columns: []int{1, 2}, Parts: 1, Slots: 4, Earlier: []grid.Row{rare},
		Edits: []journal.Edit{
			{Op: grid.Head, Row: 1}, {Op: grid.Update, Row: 2}, {Op: grid.Clear, Row: 3}, {Op: grid.Insert, Row: 4},
			{
				Op: grid.Delete, Row: 5, Slot: 6, Old: rows[0], New: rows[1], Written: []int{1},
				Anchors: journal.Anchors{Above: "7", Heading: "North"},
			},
		},
	}
}

func wantEntry(t *testing.T, file string, want journal.Entry) []byte {
	t.Helper()
	stored, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := journal.Decode(stored); !reflect.DeepEqual(got, want) || err != nil {
		t.Errorf("the entry is\n%+v, %v; want\n%+v", got, err, want)
	}
	return stored
}

// 152c030 wrote this file.
func TestEntryOfVersion1(t *testing.T) {
	want := fullEntry()
	sketch.WantEveryField(t, want, "Asides", "Before", "Opened", "Moves", "Sorted", "Tab")
	sketch.WantEveryField(t, want.Edits[4], "Styles")
	for i := range want.Edits {
		want.Edits[i].Anchors.Blanks = journal.Uncounted
	}
	wantEntry(t, "testdata/version1.gob", want)
}

func TestEntryOfVersion2(t *testing.T) {
	want := fullEntry()
	want.Asides = []journal.Aside{{Action: "sort", Cells: grid.WholeRows(1, 3), Old: "a", New: "b", From: []int{1, 0}}}
	want.Edits[4].Styles = []grid.Style{"", "textFormat.bold=true"}
	want.Before, want.Opened, want.Sorted = &claim.LastRun{Query: "q"}, []int{2}, []record.Key{"7", "9"}
	want.Moves = []journal.Move{{Record: "9", Anchors: journal.Anchors{Above: "7", Heading: "North", Blanks: 1}}}
	own := &claim.Claim{Sync: "main", Tab: "Old", Headers: []string{"pWFFJw"}}
	want.Tab = &journal.Tab{ID: 7, Title: "Old", Rows: 9, Columns: 2, Frozen: 1, Claim: own}
	sketch.WantEveryField(t, want)
	sketch.WantEveryField(t, *want.Tab)
	sketch.WantEveryField(t, want.Asides[0])
	written, err := journal.Encode(want)
	if stored := wantEntry(t, "testdata/version2.json", want); string(written)+"\n" != string(stored) || err != nil {
		t.Errorf("it is written as %s, %v", written, err)
	}
}

func TestAnEntryThatIsNotUnderstoodIsRefused(t *testing.T) {
	for stored, says := range map[string]string{
		`{"version":3,"edits":"other"}`:         "a later release",
		`{"version":2,"edits":[{"op":"move"}]}`: `"move"`,
		`{"version":2,"edits":[{"op":"add"`:     "EOF",
	} {
		if _, err := journal.Decode([]byte(stored)); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%s gives %v", stored, err)
		}
	}
}

func TestAPlanInWords(t *testing.T) {
	d := scene.Scene{Mode: "mirror", Query: "id|v|w / 1|new| / 3|c|4", Before: "id|v / 1|old / 2|b"}.Rows(t)
	const want = "[w] [{update 2 1 [{v old new }]} {add 4 3 [{id  3 } {v  c } {w  4 }]} " +
		"{delete 3 2 [{id 2  } {v b  }]}]"
	if words := journal.DescribePlan(d); fmt.Sprint(words.NewColumns, words.Rows) != want {
		t.Errorf("the plan is %v", words)
	}
}

func TestALargeEntryIsTheSameJSONInGzip(t *testing.T) {
	want := fullEntry()
	want.Edits = slices.Repeat(want.Edits, 300)
	stored, err := journal.Encode(want)
	if got, decodeErr := journal.Decode(stored); !reflect.DeepEqual(got, want) || err != nil || decodeErr != nil {
		t.Fatalf("it comes back otherwise: %v, %v", err, decodeErr)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := io.ReadAll(unpacked); !bytes.HasPrefix(text, []byte(`{"version":2,"round":2,`)) || err != nil {
		t.Errorf("it holds %.40s, %v", text, err)
	}
}
