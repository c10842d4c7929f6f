package simulation_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "sheetsync/integration/world"

	"sheetsync/internal/sheetsim"
	"sheetsync/sink/grid"
)

// TestSimulationOfWholeUndos takes back one run of a sync that may sort, pivot, split, share or keep snapshots, and
// whose writes may fail. With no edit since, all that people can see of any spreadsheet must be as it was.
func TestSimulationOfWholeUndos(t *testing.T) {
	eachSeed(t, *seeds/5, func(t *testing.T, seed uint64) (*simulation, []string) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := &simulation{World: NewWorld(t), random: random, plot: plot{name: "whole undo"}}
		defer s.Remember()()
		s.SmallTab, s.Google = pick(random, 0, 1), "share_domains: [example.com]"
		return s, s.playWholeUndo(drawKeys(random))
	})
}

// drawKeys returns a sync's keys, in which DAY stands for the day of the run.
func drawKeys(random *rand.Rand) string {
	mode := pick(random, "mirror", "mirror", "mirror", "upsert", "overwrite", "append", "add")
	keys := fmt.Sprint("max_delete: 100%, allow: [twins, emptying], batch_rows: ", pick(random, 2, 100))
	keys += ", mode: " + mode
	if mode != "overwrite" {
		keys += pick(random, "", ", sort: team", ", sort: -id")
	}
	return keys + pick(random, ", exclude: [month]", ", pivot: {columns: month, values: amount}") + pick(random, "", "",
		", split_by: team, tab: '{{team}}'",
		", split_by: team, spreadsheet_name: '{{team}}', create: true, share: {column: manager}",
		", tab: 'S {{today}}', keep: 1, vars: {today: 2025-03-0DAY}")
}

func (s *simulation) drawResult(keys string) Rows {
	result := Rows{{"id", "team", "manager", "month", "amount"}}
	months := s.random.Perm(5)[:2+s.random.IntN(2)]
	if !strings.Contains(keys, "pivot") {
		months = months[:1]
	}
	for i, id := range s.random.Perm(12)[:4+s.random.IntN(6)] {
		team := []string{"a", "b", pick(s.random, "a", "b", "c")}[min(i, 2)]
		for _, month := range months {
			result = append(result, []any{id, team, fmt.Sprintf("m%d@example.com", id%4), fmt.Sprint("2025-0", month+1),
				100 + s.random.IntN(3)})
		}
	}
	return result
}

var blankLine = regexp.MustCompile(`(?m)^id.*\|\*?\||\n\nTotal`)

func (s *simulation) playWholeUndo(keys string) []string {
	s.story = append(s.story, keys)
	s.Sync(strings.Replace(keys, "DAY", "1", 1), s.drawResult(keys)...)
	s.eachBook(func(book *sheetsim.Book) { s.decorate(book, !strings.Contains(keys, "keep")) })
	before := s.lookAtAll()

	ctx, stop := context.WithCancel(s.T.Context())
	defer stop()
	s.Inject = func(call sheetsim.Call) sheetsim.Fault {
		if !call.Changes() || s.random.IntN(6) > 0 {
			return sheetsim.Fault{}
		}
		return pick(s.random, sheetsim.Fault{Status: 503}, sheetsim.Fault{Status: 503, Applied: true, After: stop},
			sheetsim.Fault{Drop: true, Applied: true})
	}
	keys = strings.Replace(keys, "DAY", "2", 1)
	run := s.SyncUntil(ctx, keys, s.drawResult(keys)...)
	s.Inject = nil
	between := s.lookAtAll()
	s.story = append(s.story, fmt.Sprint(before, "\n", run.Outcome(), run.Error, run.Problems, "\n", between))
	// A run that is stopped just after it has inserted a blank column or a spare row leaves that.
	hasGap := ctx.Err() != nil && blankLine.MatchString(fmt.Sprint(between))
	if s.outcome = "nothing to undo"; hasGap || judgeWhole(before, between, Report{}) == nil {
		return nil
	}
	undo := s.Undo(run)
	after := s.lookAtAll()
	s.story = append(s.story, fmt.Sprint(undo.Outcome(), undo.Error, undo.Problems, "\n", after))
	s.outcome = string(undo.Status)
	faults := judgeWhole(before, after, undo)
	if next := s.Sync(keys, s.drawResult(keys)...); fmt.Sprint(s.lookAtAll()) != fmt.Sprint(after) &&
		!strings.Contains(keys, "share") || next.Changed() > 0 {
		faults = append(faults, "the sync is not paused: "+next.Outcome())
	}
	return faults
}

func (s *simulation) eachBook(do func(*sheetsim.Book)) {
	for _, id := range s.Sheets.Books() {
		s.Sheets.Edit(id, do)
	}
}

// decorate does to the synced tabs what people do, and keeps no row from being deleted.
func (s *simulation) decorate(book *sheetsim.Book, addsFormulas bool) {
	for _, tab := range slices.Clone(book.Tabs) {
		values := tab.Values()
		if len(values) < 2 {
			continue
		}
		last, width := len(values), len(values[0])
		for range 6 {
			row, column := 1+s.random.IntN(last-1), s.random.IntN(width)
			cell := tab.At(row, column)
			cell.Highlight, cell.Bold = sheetsim.Colour{Red: float32(s.random.IntN(2))}, s.random.IntN(3) == 0
			if column == 1 {
				cell.Link = "https://example.com"
			}
			tab.Set(row, column, cell)
		}
		if addsFormulas && last > 3 && s.random.IntN(3) > 0 {
			s.addFormulas(book, tab, last, width)
		}
	}
}

func (s *simulation) addFormulas(book *sheetsim.Book, tab *sheetsim.Tab, last, width int) {
	var amounts []string
	for column, header := range tab.Values()[0] {
		if name := grid.ColumnName(column); header == "amount" || strings.HasPrefix(fmt.Sprint(header), "2025") {
			amounts = append(amounts, name)
			tab.Set(last, column, Formula(fmt.Sprintf("=SUM(%s2:%[1]s%d)", name, last), 0))
		}
	}
	tab.Set(last, 0, "Total")
	left, right := amounts[0], amounts[len(amounts)-1]
	book.AddTab("Of "+tab.Title, []any{Formula(fmt.Sprintf("=SUM(%s!%s2:%s%d)", tab.Title, left, right, last), 0)})
	if s.random.IntN(2) == 0 {
		tab.Set(0, width, "Sum")
		for row := 1; row < last; row++ {
			tab.Set(row, width, Formula(fmt.Sprintf("=SUM(%s%d:%s%[2]d)", left, row+1, right), 0))
		}
	}
}

// lookAtAll spells each tab, and each grant, under a name of its own.
func (s *simulation) lookAtAll() map[string]string {
	all := map[string]string{}
	s.eachBook(func(book *sheetsim.Book) {
		for _, tab := range book.Tabs {
			all[book.Title+"/"+tab.Title] = spellTab(tab)
		}
		for _, permission := range book.Permissions {
			if permission.Role != "owner" {
				all[book.Title+" for "+permission.Address] = permission.Role + "\n"
			}
		}
	})
	return all
}

func spellTab(tab *sheetsim.Tab) string {
	text := "\n"
	for row, values := range tab.Values() {
		for column, value := range values {
			cell := tab.At(row, column)
			text += fmt.Sprint(value) + map[bool]string{true: "*"}[cell.Bold] +
				map[bool]string{true: "!"}[cell.Highlight != sheetsim.Colour{}] + cell.Link + "|"
		}
		text += "\n"
	}
	return text
}

// judgeWhole lets a tab that the run made stay with its header, and access stay away if the undo says so.
func judgeWhole(before, after map[string]string, undo Report) (faults []string) {
	said := strings.Join(undo.Problems, " ")
	if undo.Status == Failed || undo.Status == Partial && !strings.Contains(said, "never gives") {
		faults = append(faults, fmt.Sprint("the undo is ", undo.Status, ": ", undo.Error, said))
	}
	for _, name := range sortedKeys(before) {
		_, address, isGrant := strings.Cut(name, " for ")
		if before[name] != after[name] && (!isGrant || !strings.Contains(said, address)) {
			faults = append(faults, fmt.Sprintf("%s was%s\nand is%s", name, before[name], after[name]))
		}
	}
	for _, name := range sortedKeys(after) {
		if before[name] == "" && (strings.Contains(name, " for ") || strings.Count(after[name], "\n") > 2) {
			faults = append(faults, name+" has stayed"+after[name])
		}
	}
	return faults
}
