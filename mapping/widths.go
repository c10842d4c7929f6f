package mapping

import (
	"github.com/mattn/go-runewidth"

	"sheetsync/sink/grid"
)

// About how many pixels Sheets takes.
const (
	usualWidth = 100
	widestOwn  = 400 // that a column gets unasked
	perLetter  = 8
	margins    = 16
)

// planWidths sets each width once, when the file gives or changes it, so that people may change it afterwards.
// It returns the widths for the claim.
func (p *planner) planWidths() (set map[string]int) {
	// A tab that was made for the sync has no column to spare.
	isNewTab := p.isNew() && p.tab.Size.Columns <= p.width()
	widths := map[int]int{}
	for i, f := range p.records.fields {
		switch needed := p.neededWidth(i); {
		case f.Width > 0:
			if set == nil {
				set = map[string]int{}
			}
			set[f.digest] = f.Width
			if p.claim == nil || p.claim.Widths[f.digest] != f.Width {
				widths[p.Columns[i]] = f.Width
			}
		case isNewTab && needed > usualWidth:
			widths[p.Columns[i]] = min(needed, widestOwn)
		}
	}
	for _, i := range p.addedInputs {
		if needed := widthFor(runewidth.StringWidth(p.records.spec.Inputs[i].Header)); isNewTab && needed > usualWidth {
			widths[p.inputs[i]] = min(needed, widestOwn)
		}
	}
	p.diff.Plan.Widths = widths
	return set
}

// neededWidth is what a field's header takes, or its dates.
func (p *planner) neededWidth(i int) int {
	f := p.records.fields[i]
	letters := runewidth.StringWidth(f.Header)
	switch {
	case f.hasDates && f.Format != "":
		letters = max(letters, len(f.Format)+len("September")-len("mmmm"))
	case f.hasTimes:
		letters = max(letters, len(grid.DateTimeFormat.Pattern))
	}
	return widthFor(letters)
}

func widthFor(letters int) int { return margins + perLetter*letters }
