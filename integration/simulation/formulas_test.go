package simulation_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	. "sheetsync/integration/world"
	"sheetsync/internal/sheetsim"
)

// TestSimulationOfFormulas has records come, go, change their sections and be sorted under formulas of every kind,
// while writes fail, runs are stopped half way, and some are undone. It judges the formulas by what they calculate.
func TestSimulationOfFormulas(t *testing.T) {
	eachSeed(t, *seeds/8, func(t *testing.T, seed uint64) (*simulation, []string) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := &simulation{World: NewWorld(t), random: random, plot: plot{name: "formulas"}}
		defer s.Remember()()
		s.SmallTab, s.Sheets.Quirks = pick(random, 0, 1), sheetsim.QuirksOf(random.Int())
		result := amounts(random, []int{1, 2, 3, 4, 5})
		for i, team := range []string{"a", "a", "b", "b", "b"} {
			result[1+i][2] = team
		}
		book := newWorkbook(s.World, random, result)
		keys := fmt.Sprint("max_delete: 100%, allow: [twins], batch_rows: ", pick(random, 1, 2, 100), pick(random,
			", mode: mirror", ", mode: mirror", ", mode: mirror, sort: amount", ", mode: upsert, sort: -amount"))
		if book.split == 0 && random.IntN(5) == 0 {
			keys = "max_delete: 100%, mode: overwrite"
		}
		if book.split == 0 {
			keys += ", exclude: team"
		} else {
			keys += pick(random, "", "", ", section_by: team", ", section_by: team, exclude: team")
		}
		s.story = append(s.story, keys)
		s.Sync(keys, result...)
		for range 6 {
			if faults := append(s.playRun(keys, book), book.faults()...); faults != nil {
				return s, faults
			}
		}
		return s, nil
	})
}

func amounts(random *rand.Rand, ids []int) Rows {
	result := Rows{{"id", "amount", "team"}}
	for _, id := range ids {
		result = append(result, []any{id, 1 + id*100 + random.IntN(2)*1000, pick(random, "a", "b")})
	}
	return result
}

// playRun syncs some records, or none. The run may be stopped or undone.
func (s *simulation) playRun(keys string, book *workbook) (faults []string) {
	ids := s.random.Perm(9)[:pick(s.random, 0, 1, 2, 3, 5, 8)]
	for i := range ids {
		ids[i]++
	}
	ctx, stop := context.WithCancel(s.T.Context())
	defer stop()
	s.Inject = func(call sheetsim.Call) sheetsim.Fault {
		if !call.Changes() || s.random.IntN(5) > 0 {
			return sheetsim.Fault{}
		}
		return pick(s.random, sheetsim.Fault{Status: 503}, sheetsim.Fault{Drop: true, Applied: true},
			sheetsim.Fault{After: stop})
	}
	s.Options.Force = true // past the pause of an undo
	result, before := amounts(s.random, ids), s.records()
	report := s.SyncUntil(ctx, keys, result...)
	s.Inject, s.Options.Force = nil, false
	s.story = append(s.story, fmt.Sprint(ids, " ", report.Outcome(), report.Error, report.Problems))
	if report.Status != OK && ctx.Err() == nil {
		faults = append(faults, fmt.Sprint("the run is ", report.Status, ": ", report.Error, report.Problems))
	}
	if report.Status == OK && book.split > 0 {
		faults = append(faults, book.strays(result)...)
	}
	if report.Added+report.Deleted > 0 && s.random.IntN(4) == 0 {
		undo := s.Undo(report)
		s.story = append(s.story, fmt.Sprint(undo.Outcome(), undo.Error, undo.Problems))
		if after := s.records(); after != before {
			faults = append(faults, fmt.Sprintf("the undo has left\n%s, and not\n%s", after, before))
		}
	}
	s.Edit(func(tab *sheetsim.Tab) { s.story = append(s.story, fmt.Sprint(tab.Values())) })
	return faults
}

// records spells the first two columns of the tab, without its blank rows and its formulas.
func (s *simulation) records() (text string) {
	s.Edit(func(tab *sheetsim.Tab) {
		for _, row := range look(tab).rows {
			if len(row) > 1 && row[0] != "" {
				text += fmt.Sprint(row[:2])
			}
		}
	})
	return text
}
