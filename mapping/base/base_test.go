package base_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"sheetsync/integration/sketch"
	"sheetsync/mapping/base"
	"sheetsync/sink/grid"
)

func someDigests(random *rand.Rand, count int) (digests []base.Digest) {
	for range count {
		digests = append(digests, base.Digest(1+random.Uint64N(1<<48-1)))
	}
	return digests
}

func sketchOf(digests []base.Digest) (s base.Sketch) {
	for _, d := range digests {
		s.Add(d, 1)
	}
	return s
}

// compare takes some digests out of a set, adds others, and reports whether the sketch tells which.
func compare(t *testing.T, random *rand.Rand, size, missing, extra int) bool {
	t.Helper()
	before, added := someDigests(random, size), someDigests(random, extra)
	before, added = append(before, before[size-1]), append(added, before[size-1], before[size-1])
	got, isKnown := sketchOf(before).Pack().Sketch().Compare(append(before[missing:], added...))
	if isKnown && (!maps.Equal(got.Extra, grid.CountEach(added)) ||
		!maps.Equal(got.Missing, grid.CountEach(before[:missing]))) {
		t.Fatalf("of %d rows, with %d missing and %d extra, it tells %v", size, missing, extra, got)
	}
	return isKnown
}

func TestASketchTellsWhatDiffersOrSaysThatItCannot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for name, c := range map[string]struct{ size, missing, extra, atLeast, atMost int }{
		"a hundred differences":     {2000, 50, 50, 200, 200},
		"a hundred and fifty":       {2000, 0, 150, 198, 200},
		"far too many":              {2000, 200, 200, 0, 0},
		"any number in a small set": {100, 90, 2000, 200, 200},
	} {
		told := 0
		for range 200 {
			if compare(t, random, c.size, c.missing, c.extra) {
				told++
			}
		}
		if told < c.atLeast || told > c.atMost {
			t.Errorf("%s: it tells in %d of 200 trials", name, told)
		}
	}
}

func TestASketchIsPackedAlikeHoweverItCameTogether(t *testing.T) {
	digests := someDigests(rand.New(rand.NewPCG(2, 0)), 1000)
	shrunk := sketchOf(digests)
	for _, d := range digests[3:] {
		shrunk.Add(d, -1)
	}
	if got, want := shrunk.Pack(), sketchOf(digests[:3]).Pack(); got != want || len(got) > 30 {
		t.Errorf("it is packed as %s, want %s", got, want)
	}
}

var digester = base.Digester{
	Key:    base.Columns{base.ColumnOf(0, "id")},
	Values: base.Columns{base.ColumnOf(1, "v"), base.ColumnOf(2, "w")},
}

func digestOf(drawn string) base.Row { return digester.Of(sketch.Tab(drawn).Row(0).Cells(nil, 0)) }

func TestWhatADigestMinds(t *testing.T) {
	for _, same := range [][2]string{
		{"7|45658|a", "'7|45658{yyyy-mm-dd}|a|a note"}, {"7|=A1|a", "7|=B2*2|a"}, {"7|0.3", "7|0.30000000000000004"},
	} {
		if digestOf(same[0]) != digestOf(same[1]) {
			t.Errorf("%s differs from %s", same[0], same[1])
		}
	}
	for _, other := range []string{"8|1|a", "7|'1|a", "7|a|1", "7|1|A", "7|1", "7|=1|a"} {
		if digestOf(other).Pair() == digestOf("7|1|a").Pair() {
			t.Errorf("%s is taken for 7|1|a", other)
		}
	}
}

// Tabs hold these, so no later release may work them out otherwise.
func TestBaseOfVersion3(t *testing.T) {
	b := base.Base{Digester: digester}
	for _, drawn := range []string{"7|1.5|text", "café|TRUE|=A1", "9"} {
		b.Add(digestOf(drawn), 1)
	}
	const few = "{p4gayj list:Optg9LM-oaSU_cZbawPxH1vV  } " +
		"{1l82sxc 264294621718029 195811516595289 list:6Nc7fJzYceSnb3rZ}"
	if got := fmt.Sprint(b.Stored()); got != few {
		t.Errorf("three rows are stored as %s", got)
	}
	for n := range 500 {
		b.Add(digestOf(fmt.Sprint(n, "|", n)), 1)
	}
	rows, _ := b.Stored()
	got := fmt.Sprintf("%.30s %d %.8x", rows.Own, len(rows.Own), sha256.Sum256([]byte(rows.Own)))
	if got != "slots:yNjKkxMcAwAG_JrkV8Gl4F8M 4102 a00f11ae586a2772" {
		t.Errorf("many are stored as %s", got)
	}
}
