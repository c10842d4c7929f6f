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

// TestSimulationOfSplits has rivals sync a changing result into parts, while calls to Sheets and Drive fail, Drive's
// search lags and workers die. Between runs days pass, names are respelt, the sync is renamed and files go to the bin.
// No row may ever stand in a part that no result gave it. In the end today's rows and access are the last result's,
// and no other file has a grant that it does not give.
func TestSimulationOfSplits(t *testing.T) {
	eachSeed(t, *seeds/10, func(t *testing.T, seed uint64) (*simulation, []string) {
		s := &splitSimulation{simulation: newPlot(t, seed), given: map[string]bool{}}
		return s.simulation, s.play()
	})
}

type splitSimulation struct {
	*simulation
	given map[string]bool // each region with each identifier and address that any result gave it

	name, word, date string // of the sync, and before and after the region in its files' names
	binned           []string
}

var regions = []any{"a", "b", "c"}

func (s *splitSimulation) play() (faults []string) {
	s.oracle = &oracle{}
	s.Google = "retry: {attempts: 40}, share_domains: example.com"
	s.keys = pick(s.random, IntoTabs+", exclude: manager", Sharing, Sharing) +
		", max_delete: 100%, allow: twins, batch_rows: 2"
	s.name, s.word, s.date = "main", "Deals", pick(s.random, "", " {{today}}")
	s.Sheets.SearchLag = pick(s.random, 0, 0, 5*time.Second)
	var result Rows
	for range 3 {
		s.moveOn()
		result = s.nextResult()
		s.race(result)
		time.Sleep(time.Hour) // for any late copy to land
		faults = append(faults, s.judge(func(fact string) bool { return s.given[fact] })...)
	}
	s.failRate, s.plot = 0, plot{workers: 1}
	report := s.race(result)[0]
	if s.Options.Force = strings.Contains(report.Error, "raise the grants"); s.Options.Force {
		report = s.race(result)[0] // as a result may by chance
	}
	if report.Status == Failed {
		return append(faults, report.Error+strings.Join(report.Problems, "; "))
	}
	wanted := factsOf(result, !strings.Contains(s.keys, "exclude"))
	faults = append(faults, s.judgeOthers(wanted)...)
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

// moveOn changes one thing that a split might forget its files by.
func (s *splitSimulation) moveOn() {
	switch made := s.books(); s.random.IntN(6) {
	case 0:
		s.word += "s"
	case 1:
		if s.name == "main" {
			s.name, s.keys = "next", s.keys+", renamed_from: main"
		}
	case 2:
		if id := pick(s.random, made...).ID; id != "book" {
			s.Sheets.Edit(id, func(book *sheetsim.Book) { book.Trashed, s.binned = true, append(s.binned, id) })
		}
	default:
		time.Sleep(24 * time.Hour)
	}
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
	s.Results[s.name] = result
	keys := strings.Replace(s.keys, "Deals {{region}}", s.word+" {{region}}"+s.date, 1)
	reports := make([]Report, s.plot.workers)
	var running sync.WaitGroup
	for i := range reports {
		ctx, kill := context.WithCancel(s.T.Context())
		line := &line{simulation: s.simulation, random: rand.New(rand.NewPCG(s.random.Uint64(), 0)), kill: kill}
		if s.plot.kill || s.plot.edits > 1 {
			line.lifetime = 2 + s.random.IntN(40)
		}
		s.Options.Transport = line
		runner, jobs := s.Runner(map[string]string{s.name: keys})
		running.Go(func() {
			defer kill()
			time.Sleep(line.delay())
			reports[i] = runner.Run(ctx, jobs[0])
		})
	}
	running.Wait()
	if *oneSeed != 0 {
		s.T.Log(s.name, keys, time.Now(), s.Sheets.SearchLag, result)
		for _, report := range reports {
			s.T.Log("a run is", report.Status, report.Problems, report.Error)
		}
		for _, book := range s.books() {
			s.T.Log(book.ID, book.Title, book.Tabs[0].Values(), book.Permissions, book.Trashed, book.Properties)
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
	for _, book := range slices.DeleteFunc(s.books(), s.isOther) {
		region, isMade := regionOf(book)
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

func regionOf(book sheetsim.Book) (_ string, isMade bool) {
	return append(strings.Fields(book.Title), "", "")[1], book.ID != "book"
}

// isOther reports whether a spreadsheet is of another day, or in the bin.
func (s *splitSimulation) isOther(book sheetsim.Book) bool {
	isOfToday := strings.HasSuffix(book.Title, time.Now().UTC().Format(time.DateOnly))
	return book.Trashed || s.date != "" && book.ID != "book" && !isOfToday
}

// judgeOthers expects each grant in those to be one of today's.
func (s *splitSimulation) judgeOthers(wanted []string) (faults []string) {
	for _, book := range s.books() {
		region, _ := regionOf(book)
		for _, p := range book.Permissions[min(1, len(book.Permissions)):] {
			if s.isOther(book) && !slices.Contains(wanted, region+" is open to "+p.Address) {
				faults = append(faults, book.Title+" is still open to "+p.Address)
			}
		}
	}
	return faults
}

// books returns copies of the spreadsheets, without those that a run has put in the bin.
func (s *splitSimulation) books() (books []sheetsim.Book) {
	for _, id := range append(s.Sheets.Books(), s.binned...) {
		s.Sheets.Edit(id, func(book *sheetsim.Book) { books = append(books, *book) })
	}
	return books
}
