package simulation_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "sheetsync/integration/world"

	"sheetsync/internal/sheetsim"
)

// TestSimulationOfInputs has people type inputs at any moment, while rivals sync a changing result, calls fail
// and workers die. What stood in a tab when a run began must afterwards stand there or be stored, under its
// identifier. The log must hold only what people typed, each value once and in their order.
func TestSimulationOfInputs(t *testing.T) {
	eachSeed(t, *seeds/10, func(t *testing.T, seed uint64) (*simulation, []string) {
		s := &inputSimulation{simulation: newPlot(t, seed), typed: map[string][]string{}}
		return s.simulation, s.play()
	})
}

type inputSimulation struct {
	*simulation
	typed map[string][]string // for each identifier, in order
	count int
}

func (s *inputSimulation) play() (faults []string) {
	s.oracle = &oracle{}
	s.Notes = filepath.Join(s.T.TempDir(), "notes.db")
	s.Google = "retry: {attempts: 40}"
	s.SmallTab = s.random.IntN(2)
	s.keys = pick(s.random, "mode: mirror", "mode: mirror", IntoTabs) + ToNotes +
		", inputs: {Notes: {}, Done: {type: boolean}}, protect: warn, max_delete: 100%, allow: twins, batch_rows: 2"
	s.log(s.plot.name, s.failRate, s.keys)
	for range 5 {
		before := s.standing()
		s.race(s.nextResult())
		time.Sleep(time.Hour) // for any late copy to land
		faults = append(faults, s.judgeKept(before)...)
		s.Book(s.loseRow)
	}
	s.failRate, s.plot = 0, plot{workers: 1}
	s.Results["main"] = s.nextResult()
	if report := s.Sync(s.keys, s.Results["main"]...); report.Status == Failed {
		return append(faults, report.Error)
	}
	return append(faults, s.judgeLog()...)
}

func (s *inputSimulation) nextResult() Rows {
	result := Rows{{"id", "region"}}
	for id := range 6 {
		if id == 0 || s.random.IntN(3) > 0 {
			result = append(result, []any{id, pick(s.random, regions[:2]...)})
		}
	}
	return result
}

func (s *inputSimulation) race(result Rows) {
	s.Results["main"] = result
	var running sync.WaitGroup
	for range s.plot.workers {
		ctx, kill := context.WithCancel(s.T.Context())
		line := &line{simulation: s.simulation, random: rand.New(rand.NewPCG(s.random.Uint64(), 0)), kill: kill}
		if s.plot.kill {
			line.lifetime = 2 + s.random.IntN(20)
		}
		s.Options.Transport = line
		runner, jobs := s.Runner(map[string]string{"main": s.keys})
		running.Go(func() {
			defer kill()
			defer runner.Close()
			time.Sleep(line.delay())
			report := runner.Run(ctx, jobs[0])
			s.log("a run is", report.Status, report.Stored, report.Problems, report.Error)
		})
	}
	for range 4 {
		time.Sleep(time.Duration(s.random.Int64N(int64(2 * time.Second))))
		s.Book(s.typeInput)
	}
	running.Wait()
	s.Options.Transport = nil
}

func (s *inputSimulation) log(args ...any) {
	if *oneSeed != 0 {
		s.T.Log(args...)
	}
}

// someRow picks a record's row, as a person would who looks at the spreadsheet.
func (s *inputSimulation) someRow(book *sheetsim.Book) (tab *sheetsim.Tab, row int) {
	tab = pick(s.random, book.Tabs...)
	if rows := len(tab.Values()); rows > 1 {
		return tab, 1 + s.random.IntN(rows-1)
	}
	return nil, 0
}

func (s *inputSimulation) typeInput(book *sheetsim.Book) {
	if tab, row := s.someRow(book); tab != nil {
		s.count++
		id, text := tab.At(row, 0).Shown(), fmt.Sprint("note ", s.count)
		tab.Set(row, 2, text)
		s.typed[id] = append(s.typed[id], text)
		s.log("a person types", text, "for", id, "in", tab.Title, tab.Values())
	}
}

// loseRow deletes a row or a tab, if that loses nothing which has yet to be stored.
func (s *inputSimulation) loseRow(book *sheetsim.Book) {
	tab, row := s.someRow(book)
	if tab == nil {
		return
	}
	stored := s.storedNotes()
	isStored := func(cells []any) bool { return len(cells) < 3 || stored[fmt.Sprint(cells[0])] == cells[2] }
	isUnstored := func(cells []any) bool { return !isStored(cells) }
	if s.random.IntN(4) == 0 && !slices.ContainsFunc(tab.Values()[1:], isUnstored) {
		book.Tabs = slices.DeleteFunc(book.Tabs, func(other *sheetsim.Tab) bool { return other == tab })
	} else if isStored(tab.Values()[row]) {
		tab.DeleteRows(row, 1)
	}
}

// standing returns the notes in the tabs, for each identifier.
func (s *inputSimulation) standing() map[string][]string {
	notes := map[string][]string{}
	s.Book(func(book *sheetsim.Book) {
		for _, tab := range book.Tabs {
			s.log("the tab", tab.Title, "is", tab.Values())
			for row := 1; row < len(tab.Values()); row++ {
				if id, note := tab.At(row, 0).Shown(), tab.At(row, 2).Shown(); note != "" {
					notes[id] = append(notes[id], note)
				}
			}
		}
	})
	return notes
}

func (s *inputSimulation) storedNotes() map[string]string {
	notes := map[string]string{}
	if s.Ask("select count(*) from sqlite_schema where name = 'notes'") == "0" {
		return notes
	}
	for line := range strings.SplitSeq(s.Ask("select concat(id, ':', notes) from notes"), "; ") {
		id, note, _ := strings.Cut(line, ":")
		notes[id] = note
	}
	return notes
}

// judgeKept lets a value go only if a person has typed another for its record since.
func (s *inputSimulation) judgeKept(before map[string][]string) (faults []string) {
	now, stored := s.standing(), s.storedNotes()
	s.log("the table has", stored)
	for id, notes := range before {
		for _, note := range notes {
			since := s.typed[id][max(0, slices.Index(s.typed[id], note)):]
			isKept := func(note string) bool { return stored[id] == note || slices.Contains(now[id], note) }
			if !slices.ContainsFunc(since, isKept) && len(since) == 1 {
				faults = append(faults, fmt.Sprintf("%q of %s is lost", note, id))
			}
		}
	}
	for id, notes := range now {
		if slices.ContainsFunc(notes, func(note string) bool { return !slices.Contains(s.typed[id], note) }) {
			faults = append(faults, fmt.Sprintf("%s has %q, and people typed %q", id, notes, s.typed[id]))
		}
	}
	return faults
}

func (s *inputSimulation) judgeLog() (faults []string) {
	last := map[string]string{}
	log := s.Ask("select concat_ws(':', id, ifnull(old_value, ''), ifnull(new_value, '')) from notes_changes")
	for line := range strings.FieldsFuncSeq(log, func(r rune) bool { return r == ';' }) {
		parts := strings.Split(strings.TrimSpace(line), ":")
		id, old, now := parts[0], parts[1], parts[2]
		if old != last[id] || slices.Index(s.typed[id], now) <= slices.Index(s.typed[id], old) {
			faults = append(faults, fmt.Sprintf("the log has %s, and people typed %q: %s", line, s.typed[id], log))
		}
		last[id] = now
	}
	stored := s.storedNotes()
	for id, notes := range s.standing() {
		if notes = slices.Compact(notes); stored[id] != last[id] || len(notes) == 1 && notes[0] != stored[id] &&
			!strings.Contains(s.keys, "split_by") {
			faults = append(faults, fmt.Sprintf("%s has %q, and %q is stored", id, notes, stored[id]))
		}
	}
	return faults
}
