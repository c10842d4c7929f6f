package story

import (
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sheetsync/integration/world"
	"sheetsync/internal/sheetsim"
)

var (
	seeds    = flag.Int("seeds", 300, "how many stories to play")
	first    = flag.Int("first", 1, "the seed of the first")
	oneSeed  = flag.Int("seed", 0, "replay this story alone, and tell it")
	tellsAll = flag.Bool("requests", false, "tell each of its writes too")
	without  = flag.String("without", "", "the keys and steps that it goes without")
)

func TestStories(t *testing.T) {
	if *oneSeed != 0 {
		s := play(t, *oneSeed, strings.Split(*without, ","))
		if t.Log("\n" + strings.Join(s.told, "\n")); s.broken != nil {
			t.Error(s.broken)
		}
		return
	}
	debug.SetGCPercent(800) // each story leaves little behind
	lanes := runtime.GOMAXPROCS(0)
	for lane := range lanes {
		t.Run(fmt.Sprint(lane), func(t *testing.T) {
			t.Parallel()
			const enough = 25
			for seed, failures := *first+lane, 0; seed < *first+*seeds && failures < enough; seed += lanes {
				if s := play(t, seed, nil); s.broken != nil {
					s, failures = shrink(t, s), failures+1
					t.Errorf("%s\n%s\nreplay: go test ./integration/story -run TestStories -v -seed %d -without '%s'",
						s.broken, s.file, seed, strings.Join(s.without, ","))
				}
			}
		})
	}
}

// shrink leaves out each part of a story that the same promise breaks without.
func shrink(t *testing.T, s *story) *story {
	for hasShrunk := true; hasShrunk; {
		hasShrunk = false
		for _, part := range slices.Backward(s.parts) {
			less := play(t, s.seed, append(slices.Clip(s.without), part))
			if less.broken != nil && less.broken.promise == s.broken.promise && len(less.parts) < len(s.parts) {
				s, hasShrunk = less, true
			}
		}
	}
	return s
}

// story is one seed, as it is played.
type story struct {
	*world.World
	seed    int
	without []string
	parts   []string // that it has drawn, and could go without

	file   *file
	data   *data
	random *rand.Rand // of the present step

	typed   []*typed
	copies  []tabCopy
	given   map[grant]bool // by any result so far
	reports []world.Report
	hasRun  bool

	hasFailed           bool // the last run
	hasAddedRow, hasGap bool // by a person
	isTotalShort        bool // of such a row already, and a problem has said that it cannot follow

	isOver bool
	broken *breach
	told   []string
}

// The promises.
const (
	nothingIsLost = iota + 1
	okIsRight
	accessIsRight
	healthIsQuiet
	undoRestores
)

type breach struct {
	promise int
	text    string
}

func (b *breach) String() string { return fmt.Sprintf("promise %d is broken: %s", b.promise, b.text) }

// hold ends the story unless a promise holds.
func (s *story) hold(promise int, holds bool, format string, args ...any) {
	if !holds && s.broken == nil {
		s.broken, s.isOver = &breach{promise, fmt.Sprintf(format, args...)}, true
		s.tell("%s", s.broken)
	}
}

// dice returns the chance of one part of the story, which is the same whatever other parts are left out.
func (s *story) dice(part string) *rand.Rand {
	hash := fnv.New64()
	hash.Write([]byte(part))
	return rand.New(rand.NewPCG(uint64(s.seed), hash.Sum64()))
}

// has reports whether the story has a part that one in so many do.
func (s *story) has(part string, oneIn int) bool {
	isDrawn := !slices.Contains(s.without, part) && s.dice("has "+part).IntN(oneIn) == 0
	if isDrawn && !slices.Contains(s.parts, part) {
		s.parts = append(s.parts, part)
	}
	return isDrawn
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

var steps = []func(*story){
	(*story).moveData, (*story).moveData, (*story).moveData, (*story).moveData, (*story).loseWorkedDeal,
	(*story).work, (*story).work, (*story).work, (*story).work, (*story).work,
	(*story).keepHouse, (*story).keepHouse, (*story).keepHouse, (*story).keepHouse, (*story).importBack,
	(*story).editFile, (*story).editFile, (*story).rename, (*story).passDay,
	(*story).runWell, (*story).runWell, (*story).runWell, (*story).runInTrouble, (*story).runInTrouble,
	(*story).runAmongPeople, (*story).runAndUndo, (*story).runAndUndo,
}

func play(t *testing.T, seed int, without []string) *story {
	s := &story{seed: seed, without: without, given: map[grant]bool{}}
	synctest.Test(t, func(t *testing.T) {
		s.World = world.NewWorld(t)
		defer s.Remember()()
		s.setUp()
		s.take("first run", (*story).runWell)
		for n := range 12 + s.dice("length").IntN(8) {
			if name := fmt.Sprint("step", n); !s.isOver && s.has(name, 1) {
				s.take(name, pick(s.dice("kind of "+name), steps...))
			}
		}
		s.take("last run", (*story).runWell)
		if !s.isOver && s.has("retire", 4) {
			s.take("retire", (*story).retire)
		}
	})
	return s
}

func (s *story) setUp() {
	s.Notes = filepath.Join(s.T.TempDir(), "notes.db")
	s.Google = "retry: {attempts: 40}, share_domains: [example.com]"
	if s.has("quirks", 2) {
		s.Sheets.Quirks = sheetsim.QuirksOf(s.dice("quirks").Int())
	}
	if s.has("large", 3) {
		s.SmallTab = 1
	}
	s.Inject = s.overhear
	s.file = drawFile(s)
	s.data = drawData(s)
	s.random = s.dice("workbook")
	s.drawWorkbook()
	s.tell("%s", s.file)
}

func (s *story) take(name string, step func(*story)) {
	if s.isOver {
		return
	}
	s.random = s.dice(name)
	s.tell("== %s", name)
	step(s)
	s.judgeTyped()
	s.judgeCopies()
	s.judgePrivacy()
}

func (s *story) overhear(call sheetsim.Call) sheetsim.Fault {
	if *tellsAll && call.Write {
		s.tell("a write at %s: %s", time.Now().Format(time.TimeOnly), call.Body)
	}
	return sheetsim.Fault{}
}

// tell adds a line to the story, and the spreadsheets if they have changed.
func (s *story) tell(format string, args ...any) {
	if *oneSeed == 0 {
		return
	}
	s.told = append(s.told, fmt.Sprintf(format, args...))
	picture := s.picture()
	for _, earlier := range slices.Backward(s.told) {
		if earlier == picture {
			return
		} else if strings.HasPrefix(earlier, "    ") {
			break
		}
	}
	s.told = append(s.told, picture)
}
