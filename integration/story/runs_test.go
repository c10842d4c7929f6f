package story

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"sheetsync/integration/world"
	"sheetsync/internal/config"
	"sheetsync/internal/job"
	"sheetsync/internal/sheetsim"
	"sheetsync/internal/syncer"
)

// load reads the file anew, as each start of the program does.
func (s *story) load() (*job.Runner, *config.Job) {
	s.Results["deals"], s.Results[""] = s.result(), s.result()
	maps.Copy(s.given, s.grants())
	runner, jobs := s.Load(s.file.String())
	return runner, jobs[0]
}

func (s *story) note(what string, r world.Report) world.Report {
	s.reports = append(append(s.reports, r), r.Parts...)
	for _, found := range r.Details {
		s.isTotalShort = s.isTotalShort || s.hasAddedRow && found.Code == "total_short"
	}
	s.hasFailed = r.Status == world.Failed
	s.tell("%s is %s: %s %s %q", what, r.Status, r.Outcome(), r.Error, r.Problems)
	return r
}

func (s *story) run(what string) world.Report {
	runner, sync := s.load()
	defer runner.Close()
	return s.note(what, runner.Run(s.T.Context(), sync))
}

// runWell runs the sync with nothing in its way, and then again.
func (s *story) runWell() {
	before := s.shownByPart()
	r := s.run("a run")
	s.hasRun, s.Options.Resume = true, false
	s.hold(healthIsQuiet, r.Status == world.OK, "a healthy run is %s: %s %q", r.Status, r.Error, r.Problems)
	s.judgeTyped()
	s.judgeOK()
	s.judgeCounts(r, before)
	if s.isOver || s.file.isMode("append") {
		return
	}
	seen := s.lookAtAll()
	again := s.run("a second run")
	writesAnyway := s.file.has("panel") || s.file.has("stamp") ||
		s.hasGap && again.CellsWritten == 0 // the rows around that may have come to look like sections
	s.hold(healthIsQuiet, again.Status == world.OK && again.Changed() == 0 && (again.Writes == 0 || writesAnyway),
		"a second run is %s, with %d writes: %s %q", again.Status, again.Writes, again.Error, again.Problems)
	s.hold(healthIsQuiet, fmt.Sprint(seen) == fmt.Sprint(s.lookAtAll()), "a second run has changed a tab")
}

// line is one worker's connection. Its seeded delays put rivals in an order that a seed repeats.
type line struct {
	story *story
	kill  context.CancelFunc

	mu        sync.Mutex
	random    *rand.Rand
	failRate  float64
	callsLeft int // before its worker dies
}

func (l *line) RoundTrip(request *http.Request) (*http.Response, error) {
	l.mu.Lock()
	l.callsLeft--
	delay, left := time.Duration(l.random.Int64N(int64(time.Second))), l.callsLeft
	late := pick(l.random, time.Second, 10*time.Second, 3*time.Minute) + delay
	fault := pick(l.random, sheetsim.Fault{Status: 429}, sheetsim.Fault{Status: 500}, sheetsim.Fault{Drop: true},
		sheetsim.Fault{Status: 503, Applied: true}, sheetsim.Fault{Drop: true, Applied: true},
		sheetsim.Fault{Status: 503, Late: late})
	if l.random.Float64() >= l.failRate {
		fault = sheetsim.Fault{}
	}
	l.mu.Unlock()
	switch time.Sleep(delay); {
	case left < 0:
		return nil, context.Canceled
	case left == 0:
		l.kill()
		fault = sheetsim.Fault{Drop: true, Late: 1 + delay}
	}
	befall := func(call sheetsim.Call) sheetsim.Fault {
		if call.Token {
			return sheetsim.Fault{}
		}
		fault.After = func() { l.story.overhear(call) }
		return fault
	}
	return sheetsim.Transport{Handler: l.story.Sheets.Faulty(befall)}.RoundTrip(request)
}

// race has some workers run the sync at once, over bad lines.
func (s *story) race(workers int, areDoomed bool) []world.Report {
	reports := make([]world.Report, workers)
	var running sync.WaitGroup
	for i := range reports {
		ctx, kill := context.WithCancel(s.T.Context())
		l := &line{story: s, kill: kill, random: rand.New(rand.NewPCG(s.random.Uint64(), 0)), callsLeft: 1e6}
		if l.failRate = pick(s.random, 0, 0.1, 0.3); areDoomed {
			l.callsLeft = 3 + s.random.IntN(12)
		}
		s.Options.Transport = l
		runner, sync := s.load()
		running.Go(func() {
			defer kill()
			defer runner.Close()
			reports[i] = runner.Run(ctx, sync)
		})
	}
	running.Wait()
	s.Options.Transport = nil
	time.Sleep(5 * time.Minute) // for any late copy to land
	for _, r := range reports {
		s.note(fmt.Sprintf("one of %d runs in trouble (doomed: %t)", workers, areDoomed), r)
	}
	return reports
}

func (s *story) runInTrouble() {
	switch s.random.IntN(7) {
	case 0:
		seen := s.lookAtAll()
		s.OnQuery = func(string) error { return errors.New("the warehouse is down") }
		r := s.run("a run without its warehouse")
		s.OnQuery = nil
		s.hold(okIsRight, r.Status == world.Failed, "a run whose query has failed is %s", r.Status)
		s.judgeRestored(nothingIsLost, seen, s.lookAtAll())
	case 1, 2, 3:
		s.race(1, true)
	default:
		for _, r := range s.race(1+s.random.IntN(2), false) {
			s.hold(healthIsQuiet, r.Status == world.OK, "a run that only met faults and rivals is %s: %s %q",
				r.Status, r.Error, r.Problems)
		}
		s.judgeOK()
	}
}

// runAmongPeople has a person do one thing while a run is under way.
func (s *story) runAmongPeople() {
	deed := pick(s.random, (*story).typeNote, (*story).typeInput, (*story).sortRows, (*story).addRow)
	callsLeft, known, underWrite := 2+s.random.IntN(5), len(s.typed), false
	s.SetFaults(func(call sheetsim.Call) sheetsim.Fault {
		if callsLeft--; callsLeft != 0 || s.file.has("create") && s.file.has("split_by") { // whose calls have no order
			return s.overhear(call)
		}
		s.do(deed)
		for _, value := range s.typed[known:] {
			value.mayGo = value.mayGo || s.goesUnseen(value, call)
		}
		underWrite = call.Write
		return s.overhear(call)
	})
	r := s.run("a run among people")
	s.SetFaults(s.overhear)
	for _, found := range r.Details {
		admitsHit := slices.Contains([]string{"blank_hit", "delete_astray", "write_astray"}, string(found.Code))
		for _, value := range s.typed[known:] {
			value.mayGo = value.mayGo || underWrite && admitsHit
		}
	}
	// What it has named is for a person to mend.
	s.isOver = s.isOver || r.Status != world.OK
}

// goesUnseen reports whether a value that is typed just before a call may be lost without a word: in a copy of
// a template before its samples go, in a row or tab that the call deletes, or in an input that it may write.
func (s *story) goesUnseen(value *typed, call sheetsim.Call) bool {
	deletes := func(what string) bool { return bytes.Contains(call.Body, []byte("delete"+what)) }
	isCopied := s.file.has("template_tab") || s.file.has("template")
	return isCopied && !value.isInFilledTab || deletes("Sheet") ||
		deletes("Dimension") && !value.isInNewRow || call.Write && value.isInput
}

func (s *story) runAndUndo() {
	s.moveData()
	before, readers := s.lookAtAll(), s.allReaders()
	if s.file.has("added_rows") && strings.Contains(fmt.Sprint(before), "typed") {
		return // such a row comes back as a record, with the formulas of one
	}
	// An undo brings back no samples, and leaves the totals of a pivot's column that a killed run has begun.
	keepsFormulas := slices.ContainsFunc(s.todaysTables(), table.isUnfilled) || s.hasFailed && s.file.has("pivot")
	r := s.race(1, s.random.IntN(4) == 0)[0]
	if r.Changed()+r.Sorted == 0 {
		return
	}
	runner, _ := s.load()
	undo, err := runner.Undo(s.T.Context(), r.Run)
	runner.Close()
	s.hold(undoRestores, err == nil, "the run cannot be undone: %v", err)
	s.note("its undo", undo)
	for _, found := range undo.Details {
		s.hold(undoRestores, found.Severity == "info" ||
			strings.Contains(found.Text, "never gives"), "the undo says: %s", found)
	}
	s.hold(undoRestores, undo.Status != world.Failed, "the undo has failed: %s", undo.Error)
	after := s.lookAtAll()
	if keepsFormulas {
		dropFormulas(before)
		dropFormulas(after)
	}
	if s.losesPlaces() {
		dropOtherRows(before)
		dropOtherRows(after)
	}
	s.judgeRestored(undoRestores, before, after)
	for reader := range s.allReaders() {
		s.hold(undoRestores, readers[reader], "%s keeps access", reader)
	}
	s.judgeTyped()
	if s.Options.Resume = true; !s.isOver {
		s.runWell()
	}
}

// losesPlaces reports whether an undo may leave people's rows in other places among the records.
func (s *story) losesPlaces() bool {
	return s.hasGap && s.file.has("sort") || (s.hasGap || s.hasAddedRow) && s.file.isMode("overwrite")
}

// importBack loads a synced tab into a table, as people have kept it.
func (s *story) importBack() {
	tables := slices.DeleteFunc(s.todaysTables(), func(t table) bool { return len(t.records()) < 3 })
	if len(tables) == 0 {
		return
	}
	t, name := pick(s.random, tables...), fmt.Sprint("imported", s.random.Uint32())
	runner, jobs := s.Load(fmt.Sprintf("imports: {back: {spreadsheet: '%s', tab: '%s', table: %s, warehouse: notes}}",
		t.book.ID, t.tab.Title, name))
	defer runner.Close()
	r := runner.Run(s.T.Context(), jobs[0])
	s.tell("an import of %s is %s: %s %s %q", t, r.Status, r.Outcome(), r.Error, r.Problems)
	if s.hold(healthIsQuiet, r.Status == world.OK, "an import is %s: %s %q", r.Status, r.Error, r.Problems); s.isOver {
		return
	}
	var want, got []string
	for _, row := range t.records() {
		if t.text(row, "name") == "" && t.text(row, "tag") == "" {
			return // an identifier alone may pass for a remark
		}
		want = append(want, t.key(row))
	}
	for id := range strings.SplitSeq(s.Ask("select lower(coalesce(id, '')) from "+name), "; ") {
		s.hold(okIsRight, !strings.HasSuffix(id, "total") && id != "id", "an import has loaded %q", id)
		if dealForm.MatchString(id) {
			got = append(got, id)
		}
	}
	s.hold(okIsRight, slices.Equal(got, want), "an import has loaded %q of %q", got, want)
}

func (s *story) passDay() {
	const day = 24 * time.Hour
	time.Sleep(time.Until(time.Now().Truncate(day).Add(day)))
	s.tell("a day passes")
}

func (s *story) retire() {
	seen := s.lookAtAll()
	runner, _ := s.load()
	defer runner.Close()
	r := s.note("its retirement", syncer.Retire(s.T.Context(), runner.Env, s.file.name))
	s.hold(healthIsQuiet, r.Status == world.OK, "the retirement is %s: %s %q", r.Status, r.Error, r.Problems)
	s.hold(accessIsRight, len(s.allReaders()) == 0, "%v keep access to a retired sync", s.allReaders())
	s.judgeRestored(nothingIsLost, seen, s.lookAtAll())
}
