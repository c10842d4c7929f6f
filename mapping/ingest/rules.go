package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// fault is a bad cell: it breaks a rule, or does not fit its column's type.
type fault struct {
	at       grid.Address
	row      place
	column   int
	reason   string // what is wrong with it, as in "is empty"
	isMisfit bool
}

func byAddress(f fault, at grid.Address) int {
	return cmp.Or(f.at.Row-at.Row, f.at.Column-at.Column)
}

func (t *Table) isFaulty(at grid.Address) bool {
	_, found := slices.BinarySearchFunc(t.faults, at, byAddress)
	return found
}

func (t *Table) checkRules() {
	for i, c := range t.columns {
		if !c.rule.checksValues() {
			continue
		}
		firsts := map[string]grid.Address{}
		for _, row := range t.rows {
			cells, at := t.cellsOf(row), t.addressOf(row, i)
			if t.lacksIdentifier(cells) && !c.isIdentifier {
				continue
			}
			text := layout.Trim(spell(cells[i]))
			reason := c.rule.judge(cells[i], text)
			if first, isTaken := firsts[text]; reason == "" && isTaken && first != at {
				reason = "is in " + first.String() + " already"
			} else if c.rule.Unique && reason == "" && text != "" {
				firsts[text] = at
			}
			if reason != "" {
				t.faults = append(t.faults, fault{at: at, row: row, column: i, reason: reason})
			}
		}
	}
}

func (r Rule) checksValues() bool {
	return r.Required || r.Unique || r.OneOf != nil || r.Min != nil || r.Max != nil || r.Pattern != nil
}

// judge says what is wrong with a cell by itself, if anything is.
func (r Rule) judge(cell grid.Cell, text string) string {
	isChoice := func(choice string) bool {
		return choice == text || cell.Kind == grid.Bool && strings.EqualFold(choice, text)
	}
	switch {
	case text == "" && r.Required:
		return "must have a value"
	case text == "":
		return ""
	case r.OneOf != nil && !slices.ContainsFunc(r.OneOf, isChoice):
		return "must be one of " + problem.Names(r.OneOf)
	case r.Pattern != nil && !r.Pattern.form.MatchString(text):
		return "must match the pattern " + r.Pattern.text
	case r.Min != nil && !r.Min.admits(cell, 1):
		return "must be at least " + r.Min.cell.String()
	case r.Max != nil && !r.Max.admits(cell, -1):
		return "must be at most " + r.Max.cell.String()
	default:
		return ""
	}
}

// admits reports whether a cell is of the bound's kind, and at it or on the side of it that a sign gives.
func (b Bound) admits(cell grid.Cell, sign int) bool {
	cell, isOrdered := ordered(cell)
	isSameKind := cell.Format.IsTemporal() == b.cell.Format.IsTemporal()
	return isOrdered && isSameKind && cmp.Compare(grid.Round(cell.Number), grid.Round(b.cell.Number)) != -sign
}

// ordered returns the number or the date that a cell holds or spells.
func ordered(cell grid.Cell) (grid.Cell, bool) {
	text := layout.Trim(cell.Text)
	if cell.Kind != grid.Text {
		return cell, cell.Kind == grid.Number
	}
	if v, isISO := value.ParseISO(text); isISO && v.Kind != value.Time {
		return grid.Cell{Kind: grid.Number, Number: grid.Serial(v.Time), Format: grid.DateFormat}, true
	}
	number, err := strconv.ParseFloat(text, 64)
	return grid.NumberCell(number), err == nil && layout.ClassOf(cell) == layout.Numbers
}

func (t *Table) checkTypes() {
	var errorCells problem.Sample
	for _, row := range t.rows {
		cells := t.cellsOf(row)
		if t.lacksIdentifier(cells) {
			continue
		}
		for i, cell := range cells {
			if cell.Kind == grid.Error {
				errorCells.Add(problem.Cell(t.addressOf(row, i)).Because(cell.Text))
			}
			if _, fits := t.convert(i, cell); !fits {
				reason := "does not fit the type " + t.columns[i].Kind.String()
				t.faults = append(t.faults, fault{t.addressOf(row, i), row, i, reason, true})
			}
		}
	}
	t.Problems.AddFor(errorCells, problem.ErrorCells)
}

func (t *Table) faultyRows() map[place]bool {
	isFaulty := map[place]bool{}
	for _, f := range t.faults {
		isFaulty[f.row] = true
	}
	return isFaulty
}

// rejectFaults sets the rows with bad cells aside, and names every such cell.
func (t *Table) rejectFaults() {
	if t.faults == nil {
		return
	}
	isFaulty := t.faultyRows()
	t.rows = slices.DeleteFunc(t.rows, func(row place) bool {
		if isFaulty[row] {
			t.rejected = append(t.rejected, row)
		}
		return isFaulty[row]
	})
	if cells := t.badCells(); t.spec.SkipsBad {
		t.Problems.Add(problem.BadRowsSkipped(cells, len(t.rejected)))
	} else {
		t.Refusal = problem.BadCells(cells, t.fix())
	}
}

// badCells puts the faults in order, one for each cell, and names them.
func (t *Table) badCells() problem.Sample {
	slices.SortStableFunc(t.faults, func(a, b fault) int { return byAddress(a, b.at) })
	t.faults = slices.CompactFunc(t.faults, func(a, b fault) bool { return a.at == b.at })
	cells := problem.LongSample()
	for _, f := range t.faults {
		cells.Add(problem.BadCell(f.at, t.columns[f.column].Name, f.reason))
	}
	return cells
}

// fix returns the line of YAML that would let the first misfit load, or "" if there is none.
func (t *Table) fix() string {
	i := slices.IndexFunc(t.faults, func(f fault) bool { return f.isMisfit })
	if i < 0 {
		return ""
	}
	switch c := t.columns[t.faults[i].column]; {
	case !t.mayRetype():
		return fmt.Sprintf("exclude: [%q]", c.aliases[0])
	case c.rule.Name != "":
		return fmt.Sprintf("columns: {%q: {name: %q, type: text}}", c.aliases[0], c.Name)
	default:
		return fmt.Sprintf("columns: {%q: {type: text}}", c.aliases[0])
	}
}
