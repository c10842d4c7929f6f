package simulation_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "sheetsync/integration/world"

	"sheetsync/internal/sheetsim"
)

// TestSimulationOfSplits has rivals sync a changing result into parts, while calls fail and workers die.
// No row may ever stand in a part that no result gave it, and in the end rows and access are the last result's.
func TestSimulationOfSplits(t *testing.T) {
	eachSeed(t, *seeds/10, func(t *testing.T, seed uint64) (*simulation, []string) {
		s := &splitSimulation{simulation: newPlot(t, seed), given: map[string]bool{}}
		return s.simulation, s.play()
	})
}

type splitSimulation struct {
	*simulation
	given map[string]bool // each region with each identifier and address that any result gave it
}

var regions = []any{"a", "b", "c"}

func (s *splitSimulation) play() (faults []string) {
	s.oracle = &oracle{}
	s.Google = "retry: {attempts: 40}, share_domains: example.com"
	s.keys = pick(s.random, IntoTabs+", exclude: manager", Sharing, Sharing) +
		", max_delete: 100%, allow: twins, batch_rows: 2"
	s.Sheets.SearchLag = pick(s.random, 0, 0, 5*time.Second)
	var result Rows
	for range 3 {
		result = s.nextResult()
		s.race(result)
		time.Sleep(time.Hour) // for any late copy to land
		faults = append(faults, s.judge(func(fact string) bool { return s.given[fact] })...)
	}
	s.failRate, s.plot = 0, plot{workers: 1}
	if report := s.race(result)[0]; report.Status == Failed {
		return append(faults, report.Error+strings.Join(report.Problems, "; "))
	}
	wanted := factsOf(result, !strings.Contains(s.keys, "exclude"))
	faults = append(faults, s.judge(func(fact string) bool {
		i := slices.Index(wanted, fact)
		if i >= 0 {
			wanted = slices.Delete(wanted, i, i+1)
		}
		return i >= 0
	})...)
	if len(wanted) > 0 {
		faults = append(faults, fmt.Sprint("the parts lack ", wanted))
	}
	return faults
}

func (s *splitSimulation) nextResult() Rows {
	var of []any
	for range 1 + s.random.IntN(7) {
		of = append(of, pick(s.random, regions...))
	}
	managers := map[any]string{}
	for _, region := range regions {
		managers[region] = fmt.Sprintf("m%d@example.com", s.random.IntN(4))
	}
	result := Managed(Deals(of...), managers)
	for _, fact := range factsOf(result, true) {
		s.given[fact] = true
	}
	return result
}

func factsOf(result Rows, withAccess bool) (facts []string) {
	for _, row := range result[1:] {
		facts = append(facts, fmt.Sprint(row[1], " has ", row[0]))
		if withAccess {
			facts = append(facts, fmt.Sprint(row[1], " is open to ", row[2]))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(facts)))
}

func (s *splitSimulation) race(result Rows) []Report {
	s.Results["main"] = result
	reports := make([]Report, s.plot.workers)
	var running sync.WaitGroup
	for i := range reports {
		ctx, kill := context.WithCancel(s.T.Context())
		line := &line{simulation: s.simulation, random: rand.New(rand.NewPCG(s.random.Uint64(), 0)), kill: kill}
		if s.plot.kill || s.plot.edits > 1 {
			line.lifetime = 2 + s.random.IntN(40)
		}
		s.Options.Transport = line
		runner, jobs := s.Runner(map[string]string{"main": s.keys})
		running.Go(func() {
			defer kill()
			time.Sleep(line.delay())
			reports[i] = runner.Run(ctx, jobs[0])
		})
	}
	running.Wait()
	if *oneSeed != 0 {
		s.T.Log(s.keys, s.Sheets.SearchLag, result)
		for _, report := range reports {
			s.T.Log("a run is", report.Status, report.Problems, report.Error)
		}
		for _, book := range s.books() {
			s.T.Log(book.ID, book.Title, book.Tabs[0].Values(), book.Permissions)
		}
	}
	return reports
}

// judge asks of each row and each grant whether it is right.
func (s *splitSimulation) judge(isRight func(fact string) bool) (faults []string) {
	check := func(fact ...any) {
		if !isRight(fmt.Sprint(fact...)) {
			faults = append(faults, fmt.Sprint(fact...))
		}
	}
	for _, book := range s.books() {
		region, isMade := strings.CutPrefix(book.Title, "Deals ")
		for _, p := range book.Permissions[min(1, len(book.Permissions)):] {
			check(region, " is open to ", p.Address)
		}
		for _, tab := range book.Tabs {
			if !isMade {
				region = tab.Title
			}
			for _, row := range tab.Values()[min(1, len(tab.Values())):] {
				if row[1] != region {
					faults = append(faults, fmt.Sprint(row, " stands in ", region))
				}
				check(region, " has ", row[0])
			}
		}
	}
	return faults
}

// books returns copies of the spreadsheets that are not in the bin.
func (s *splitSimulation) books() (books []sheetsim.Book) {
	for _, id := range s.Sheets.Books() {
		s.Sheets.Edit(id, func(book *sheetsim.Book) { books = append(books, *book) })
	}
	return books
}
