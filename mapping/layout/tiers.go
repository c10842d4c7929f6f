package layout

import (
	"slices"
	"strings"

	"sheetsync/mapping/fold"
	"sheetsync/sink/grid"
)

// A header can have several rows, in which each heading stands over some columns of the next.
//
//	Team   Plan        Actual          Team, Plan Q1, Plan Q2, Actual Q1, Actual Q2
//	       Q1    Q2    Q1    Q2

// extent returns the rows of the header that a line is part of.
func (t top) extent(i int) grid.Area {
	first, last := i, i
	for first > 0 && t.joins(first-1) {
		first--
	}
	for last+1 < len(t.lines) && t.joins(last) {
		last++
	}
	rows := t.rowsOf(first, last)
	for _, merge := range t.tab.Merges[rows.Bottom-1] {
		if t.isBlank(merge.Bottom-1) && merge.Top >= rows.Top {
			rows.Bottom = max(rows.Bottom, merge.Bottom)
		}
	}
	return rows
}

// joins reports whether a line and the next are rows of one header.
func (t top) joins(i int) bool {
	upper, lower := t.lines[i], t.lines[i+1]
	if t.isApart(i+1) || !t.isLabels(i+1) {
		return false
	}
	isSubdivided := t.heads(i+1) || hasDuplicates(lower.cells) || lower.row+1 == t.tab.Frozen
	var across, down, plain int
	for column, cell := range upper.cells {
		switch merge, _ := t.tab.MergeAt(grid.Address{Row: upper.row, Column: column}); {
		case IsEmpty(cell):
		case merge.Bottom > lower.row:
			down++
		case lower.countIn(merge) > 1:
			across++
		case !IsEmpty(lower.at(column)):
			plain++
		}
	}
	isTitle := upper.filled == 1 && upper.firstColumn() <= lower.firstColumn()
	switch {
	case isTitle && !t.hasMergeFromAbove(upper):
		return false
	case across > 0 || down > 0:
		return down > 0 && (across > 0 || isSubdivided) || plain == 0 && isSubdivided
	default:
		return t.heads(i+1) && t.isLabels(i) && t.subdivides(upper, lower)
	}
}

func (t top) hasMergeFromAbove(l line) bool {
	return slices.ContainsFunc(t.tab.Merges[l.row], func(merge grid.Area) bool { return merge.Top < l.row })
}

// subdivides reports whether a line, without any merge to show it, splits the headings above it.
func (t top) subdivides(upper, lower line) bool {
	fillsGap := false
	for column, cell := range lower.cells {
		fillsGap = fillsGap || !IsEmpty(cell) && IsEmpty(upper.at(column)) && column > upper.firstColumn()
	}
	isUnlabelled := lower.firstColumn() > upper.firstColumn()
	return fillsGap && (isUnlabelled || hasDuplicates(lower.cells)) ||
		hasDuplicates(upper.cells) && hasDuplicates(lower.cells)
}

func hasDuplicates(cells []grid.Cell) bool {
	seen := map[string]bool{}
	for _, cell := range cells {
		key := fold.Header(Displayed(cell))
		if key != "" && seen[key] {
			return true
		}
		seen[key] = true
	}
	return false
}

// Titles returns what a header calls each column, as it displays. Its rows are joined from the top down.
func Titles(tab *grid.Snapshot, header grid.Area) []string {
	width := 0
	for row := header.Top; row < header.Bottom; row++ {
		width = max(width, tab.Row(row).Width())
	}
	titles := make([]string, width)
	for row := header.Bottom - 1; row >= header.Top; row-- {
		uses := map[string]int{}
		for _, title := range titles {
			uses[fold.Header(title)]++
		}
		var heading string // the last to the left
		for column, cell := range tab.Row(row).Cells(nil, width)[:width] {
			text := fold.Trim(Displayed(cell))
			merge, isMerged := tab.MergeAt(grid.Address{Row: row, Column: column})
			isSpanned := isMerged && merge.Top == row && column > merge.Left
			// Without merges, a heading reaches as far as it is needed to tell the columns apart.
			isNeeded := text == "" && tab.Merges[row] == nil && uses[fold.Header(titles[column])] > 1
			if titles[column] != "" && (isSpanned || isNeeded) {
				text = heading
			}
			if !isSpanned {
				heading = text
			}
			titles[column] = strings.TrimSpace(text + " " + titles[column])
		}
	}
	return titles
}
