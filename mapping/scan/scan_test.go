package scan_test

import (
	"fmt"
	"strings"
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/integration/sketch"
	"sheetsync/mapping/scan"
)

// numbered draws a header and 300 records, each of whose v is its id.
func numbered() string {
	lines := []string{"id|v"}
	for id := range 300 {
		lines = append(lines, fmt.Sprintf("%d|%[1]d", id))
	}
	return strings.Join(lines, " / ")
}

func TestValuesLeaveLittleToReadInFull(t *testing.T) {
	query := numbered()
	// Any write takes both ends of the table too, where its surroundings are.
	for name, c := range map[string]struct{ tab, want string }{
		"in step":     {query, "[] true"},
		"one differs": {strings.Replace(query, " 150|150 ", " 150|0 ", 1), "[1:21 152:152 282:2147483647] true"},
	} {
		s := scene.Scene{Earlier: query, Before: c.tab}
		spec, tab := s.Request(t).Spec, s.Tab(t)
		values := scan.NewValues(spec, sketch.Records(t, spec, query, tab.Claim))
		values.AddRows(tab)
		if got := fmt.Sprint(values.AreasToRead()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestEdgesDoOnlyUnderAKnownHeader(t *testing.T) {
	for top, want := range map[string]bool{"id|v / 1|a": true, "id / 1": false, "": false} {
		s := scene.Scene{Mode: "add", Earlier: "id|v / 1|a", Before: top}
		spec, tab := s.Request(t).Spec, s.Tab(t)
		fields := sketch.Records(t, spec, s.Earlier, tab.Claim).Fields
		if _, mayDo := scan.EdgesOf(spec, fields, tab); mayDo != want {
			t.Errorf("the edges of %q may do: %t", top, mayDo)
		}
	}
}

func TestOnlyANumberOfNoKnownTypeNeedsItsFormat(t *testing.T) {
	shown := scan.Shown{Columns: []int{0, 2}, Numeric: []int{0}}
	for tab, want := range map[string]bool{
		"id|v|Due / 1|10|soon / 2|20":     false,
		"id|v|2027 / 1|10|soon":           false,
		"id|v|Due / 1|10|soon / 2||46001": true,
	} {
		if got := shown.NeedsFormats(sketch.Tab(tab), 1); got != want {
			t.Errorf("%q needs formats: %t", tab, got)
		}
	}
}
