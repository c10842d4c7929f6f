package ingest

import (
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

const (
	searchedRows = 50 // that are not blank
	mostTitles   = 6  // rows in one block above the header
)

// line is a row that is not blank, near the top of a tab.
type line struct {
	row           int
	cells         []grid.Cell
	filled, texts int
}

func (l line) isAllText() bool { return l.texts == l.filled }

// heads reports whether l is all text, and stands over something else in the next line.
func (l line) heads(rest []line) bool {
	if !l.isAllText() || len(rest) == 0 {
		return false
	}
	for column, below := range rest[0].cells[:min(len(l.cells), len(rest[0].cells))] {
		if !isBlank(l.cells[column]) && (below.Kind == grid.Number || below.Kind == grid.Bool) {
			return true
		}
	}
	return false
}

func findHeader(tab *grid.Snapshot, spec Spec, existing *value.Table) (int, error) {
	lines := topLines(tab, 0)
	if lines == nil {
		return 0, problem.TabEmpty()
	}
	if spec.SkipRows != nil {
		lines = topLines(tab, *spec.SkipRows)
		if lines == nil {
			return 0, problem.NothingLeft(*spec.SkipRows)
		}
		return lines[0].row, nil
	}
	if row, ok := knownHeader(lines, spec, existing); ok {
		return row, nil
	}
	return guessHeader(lines)
}

func topLines(tab *grid.Snapshot, from int) []line {
	var lines []line
	for row := from; row < len(tab.Rows) && len(lines) < searchedRows; row++ {
		l := line{row: row, cells: tab.Rows[row].Cells(nil, 0)}
		for _, cell := range l.cells {
			if isBlank(cell) {
				continue
			}
			l.filled++
			if cell.Kind == grid.Text {
				l.texts++
			}
		}
		if l.filled > 0 {
			lines = append(lines, l)
		}
	}
	return lines
}

// knownHeader returns the first row with the most headers that the file or the table names.
func knownHeader(lines []line, spec Spec, existing *value.Table) (row int, ok bool) {
	known := map[string]bool{}
	for _, header := range slices.Concat(spec.Identifier, spec.Exclude) {
		known[layout.HeaderKey(header)] = true
	}
	for _, rule := range spec.Rules {
		known[layout.HeaderKey(rule.Header)] = true
	}
	most := 0
	for _, l := range lines {
		count := 0
		for _, cell := range l.cells {
			header := layout.Displayed(cell)
			old, _ := existing.Column(spec.Naming.Name(header))
			if !isBlank(cell) && (old.Imported || known[layout.HeaderKey(header)]) {
				count++
			}
		}
		// A lone word may be a title that repeats a header.
		if count > most &&
			(l.filled > 1 || !slices.ContainsFunc(lines, func(other line) bool { return other.filled > 2 })) {
			row, most = l.row, count
		}
	}
	return row, most > 0
}

// guessHeader takes the first line, unless a wider one soon after shows it to be a title.
func guessHeader(lines []line) (int, error) {
	first, widest := lines[0], lines[0].filled
	for i := 1; i < min(len(lines), mostTitles+1); i++ {
		next := lines[i]
		if next.filled <= widest {
			continue
		}
		var (
			apart     = next.row > lines[i-1].row+1 // a blank row stands between
			heads     = next.heads(lines[i+1:])
			muchWider = next.filled >= 2*widest
			alone     = i == 1      // only one line stands above it
			lone      = widest == 1 // each line above it has one cell
		)
		switch {
		case lone && apart,
			next.isAllText() && apart && (alone || heads || muchWider),
			next.isAllText() && lone && (alone || heads || next.filled > 2),
			next.isAllText() && alone && !first.isAllText() && (heads || muchWider):
			return guessHeader(lines[i:])
		case lone && (alone || next.filled > 2 || next.isAllText()),
			next.isAllText() && (muchWider || alone && heads):
			return 0, problem.HeaderInDoubt(first.row, next.row)
		}
		break // it is data, with a cell under no header
	}
	return confirmHeader(lines)
}

// confirmHeader takes the first line, unless it or the next looks too much like the other kind.
func confirmHeader(lines []line) (int, error) {
	first := lines[0]
	switch {
	case first.texts == 0:
		return 0, problem.HeaderWithoutText(first.row)
	case len(lines) > 2 && lines[1].row > first.row+1 && lines[1].filled == first.filled && lines[1].isAllText() &&
		(first.filled == 1 || lines[1].heads(lines[2:])):
		return 0, problem.HeaderInDoubt(first.row, lines[1].row)
	}
	return first.row, nil
}
