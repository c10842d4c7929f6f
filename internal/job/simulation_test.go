package job

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"sheetsync/internal/sheetsim"
)

var (
	seeds   = flag.Int("seeds", 1000, "how many seeds the simulation runs")
	oneSeed = flag.Int("seed", 0, "replay this seed of the simulation alone, and print its story")
)

// TestSimulation runs syncs of random tables into random tabs on virtual time, while
// calls fail, people edit, rivals write and workers die. A plain model judges the result.
func TestSimulation(t *testing.T) {
	first, last := 1, *seeds
	if *oneSeed != 0 {
		first, last = *oneSeed, *oneSeed
	}
	outcomes, failures := map[string]int{}, 0
	for seed := first; seed <= last; seed++ {
		var s *simulation
		var faults []string
		synctest.Test(t, func(t *testing.T) {
			s = newSimulation(t, uint64(seed))
			faults = s.play()
		})
		outcomes[s.plot.name+": "+s.outcome]++
		if *oneSeed != 0 {
			t.Log("\n" + strings.Join(s.story, "\n"))
		}
		if faults != nil {
			failures++
			t.Errorf("%s, %s: %s\nreplay: go test ./internal/job -run TestSimulation -seed %d", s.plot.name, s.mode, faults[0], seed)
		}
	}
	for _, outcome := range sortedKeys(outcomes) {
		t.Logf("%6d  %s", outcomes[outcome], outcome)
	}
	t.Logf("%d seeds, %d failed", last-first+1, failures)
}

// plot is a kind of trouble.
type plot struct {
	name    string
	edits   int
	workers int
	kill    bool
	split   bool // two syncs own a column each
}

var plots = []plot{
	{name: "faults alone", workers: 1},
	{name: "one edit", workers: 1, edits: 1},
	{name: "one edit", workers: 1, edits: 1},
	{name: "one edit", workers: 1, edits: 1},
	{name: "three workers", workers: 3},
	{name: "two syncs", workers: 2, split: true},
	{name: "a kill", workers: 1, kill: true},
	{name: "two edits", workers: 1, edits: 2},
	{name: "an edit beside a rival", workers: 2, edits: 1},
}

// isHard reports whether the plot may end in a report instead of the right tab.
func (p plot) isHard() bool { return p.edits > 1 || p.edits > 0 && p.workers > 1 }

type simulation struct {
	*world
	*oracle
	random   *rand.Rand
	plot     plot
	keys     string
	failRate float64

	cues    []cue
	calls   int
	writes  int
	story   []string
	outcome string
}

// cue is when a person edits: at the nth write, or the nth call of any kind.
type cue struct {
	n              int
	atWrite, after bool
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	random := rand.New(rand.NewPCG(seed, 0))
	s := &simulation{world: newWorld(t), random: random, plot: pick(random, plots...), failRate: pick(random, 0, 0.1, 0.3)}
	modes := []string{"upsert", "upsert", "update", "add", "mirror", "mirror", "overwrite", "append"}
	if s.plot.split {
		modes = modes[:3]
	}
	s.oracle = newOracle(random, pick(random, modes...), s.plot.edits == 0)
	s.hard, s.google = s.plot.isHard(), "retry: {attempts: 40}"
	s.keys = fmt.Sprintf("mode: %s, max_delete: 100%%, batch_rows: %d, order: as_listed", s.mode, pick(random, 1, 2, 3, 5, 100))
	if s.clears {
		s.keys += ", missing: clear"
	}
	s.book(s.build)
	for i := range s.plot.edits {
		next := cue{n: 1 + random.IntN(3), atWrite: random.IntN(5) > 0, after: random.IntN(3) == 0}
		if i > 0 && random.IntN(2) == 0 {
			next.n = s.cues[0].n + random.IntN(2) // around the same write, or during its undo
		}
		s.cues = append(s.cues, next)
	}
	s.tell("%s; %s; %.0f%% of calls fail\nquery %v", s.plot.name, s.keys, s.failRate*100, s.result("id", "a", "b", "c"))
	return s
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (s *simulation) tell(format string, args ...any) {
	if *oneSeed == 0 {
		return
	}
	line := fmt.Sprintf(format, args...)
	s.edit(func(tab *sheetsim.Tab) {
		if tab != nil {
			for _, row := range tab.Values() {
				line += "\n    " + joined(row)
			}
		}
	})
	s.story = append(s.story, line)
}

func joined(row []any) string {
	texts := make([]string, len(row))
	for i, cell := range row {
		texts[i] = fmt.Sprint(cell)
	}
	return strings.Join(texts, "|")
}

// play runs the plot, and returns what is wrong with its result.
func (s *simulation) play() []string {
	if s.plot.kill {
		s.runWorkers(true)
		s.prefix = true
	}
	reports := s.runWorkers(false)
	time.Sleep(time.Hour) // for any late copy to land
	s.tell("reports %+v", reports)

	if slices.ContainsFunc(reports, func(r Report) bool { return r.Status != OK }) {
		s.outcome = "reported"
		if !s.plot.isHard() && (s.plot.edits == 0 || !s.messy) {
			return []string{fmt.Sprintf("the run should have been ok: %+v", reports)}
		}
		return s.judgeReport(reports)
	}
	s.outcome = "right"
	faults := s.judgeCounts(reports, s.plot)
	if s.mode == "append" {
		s.appends = len(reports)
	} else if s.edited {
		// An edit after the last check is the next run's to deal with, but it must have cost nobody anything.
		if s.mode != "overwrite" {
			faults = append(faults, s.judge(reports)...)
		}
		s.cues, s.failRate = nil, 0
		reports = append(reports, s.runWorkers(false)...)
	}
	return append(faults, s.judge(reports)...)
}

func (s *simulation) judge(reports []Report) (faults []string) {
	s.edit(func(tab *sheetsim.Tab) { faults = s.compare(tab.Values()) })
	// No client can know of a row that was typed between its last look and a write that hit it.
	said := fmt.Sprint(reports)
	mentioned := strings.Contains(said, "just inserted") || strings.Contains(said, "new or blank row")
	if s.plot.isHard() && mentioned && faults != nil && !slices.ContainsFunc(faults, func(fault string) bool { return !strings.Contains(fault, "typed") }) {
		s.outcome = "a known limit, mentioned"
		return nil
	}
	return faults
}

// judgeReport expects the problems to name each value of people's that the tab has lost.
func (s *simulation) judgeReport(reports []Report) (faults []string) {
	said := ""
	for _, report := range reports {
		said += strings.Join(report.Problems, " ") + report.Error
	}
	if !strings.Contains(said, "please check") && !strings.Contains(said, "please put right") && !strings.Contains(said, "nothing was written") {
		return []string{fmt.Sprintf("a run was not ok, and none names what to check: %+v", reports)}
	}
	s.edit(func(tab *sheetsim.Tab) {
		for _, lost := range s.lostValues(tab.Values()) {
			if !strings.Contains(said, lost) && !strings.Contains(said, " more") {
				faults = append(faults, fmt.Sprintf("%s is lost, and no report names it", lost))
			}
		}
	})
	return faults
}

func (s *simulation) runWorkers(doomed bool) []Report {
	reports := make([]Report, s.plot.workers)
	var running sync.WaitGroup
	for i := range reports {
		name, columns := "main", []string{"id", "a", "b", "c"}
		if s.plot.split {
			name, columns = fmt.Sprint("part", i), [][]string{{"id", "a", "c"}, {"id", "b"}}[i]
		}
		ctx, kill := context.WithCancel(s.t.Context())
		line := &line{simulation: s, name: fmt.Sprint("worker ", i), random: rand.New(rand.NewPCG(s.random.Uint64(), 0)), kill: kill}
		if doomed {
			line.lifetime = 2 + s.random.IntN(8)
		}
		s.results[name], s.options.Transport = s.result(columns...), line
		runner, jobs := s.runner(map[string]string{name: s.keys})
		running.Go(func() {
			defer kill()
			time.Sleep(line.delay())
			reports[i] = runner.Run(ctx, jobs[0])
		})
	}
	running.Wait()
	return reports
}

// line is one worker's connection. Its seeded delays put rivals in an order that a seed repeats.
type line struct {
	*simulation
	name     string
	random   *rand.Rand
	lifetime int // in calls; 0 for no end
	made     int
	kill     context.CancelFunc
}

func (l *line) delay() time.Duration {
	return time.Duration(1 + l.random.Int64N(int64(300*time.Millisecond)))
}

func (l *line) RoundTrip(request *http.Request) (*http.Response, error) {
	if l.lifetime > 0 && l.made >= l.lifetime {
		return nil, context.Canceled
	}
	time.Sleep(l.delay())
	defer time.Sleep(l.delay())
	return sheetsim.Transport{Handler: l.sheets.Faulty(l.befall)}.RoundTrip(request)
}

func (l *line) befall(call sheetsim.Call) sheetsim.Fault {
	l.mu.Lock()
	defer l.mu.Unlock()
	late := pick(l.random, time.Second, 10*time.Second, 181*time.Second, 5*time.Minute) + l.delay()
	var fault sheetsim.Fault
	l.made++
	switch {
	case l.made == l.lifetime:
		l.kill()
		return sheetsim.Fault{Drop: true, Late: pick(l.random, 1, 5*l.delay(), 20*l.delay())}
	case l.random.Float64() < l.failRate:
		fault = pick(l.random,
			sheetsim.Fault{Status: 429}, sheetsim.Fault{Status: 409}, sheetsim.Fault{Status: 500}, sheetsim.Fault{Status: 502, HTML: true},
			sheetsim.Fault{Status: 503, Applied: true}, sheetsim.Fault{Status: 503, Late: late},
			sheetsim.Fault{Drop: true}, sheetsim.Fault{Drop: true, Applied: true}, sheetsim.Fault{Hang: true, Late: late})
		if call.Token {
			return sheetsim.Fault{Status: 502, HTML: true}
		}
	case l.failRate > 0 && l.made == 6 && l.name == "worker 0":
		l.sheets.ExpireTokens()
	}
	if call.Token {
		return fault
	}
	l.calls++
	if call.Changes() {
		l.writes++
	}
	label := fmt.Sprintf("%s: write=%t changes=%t, fault %v", l.name, call.Write, call.Changes(), fault)
	isCue := func(c cue, calls, writes int) bool {
		return c.atWrite && call.Changes() && c.n == writes || !c.atWrite && c.n+2 == calls
	}
	act := func(after bool, calls, writes int) func() {
		return func() {
			if after && call.Write {
				l.tell("%s", label)
			}
			for _, c := range l.cues {
				if c.after == after && isCue(c, calls, writes) {
					var did string
					l.book(func(book *sheetsim.Book) { did = l.act(book) })
					l.tell("a person %s", did)
				}
			}
		}
	}
	fault.Before, fault.After = act(false, l.calls, l.writes), act(true, l.calls, l.writes)
	return fault
}
