package style

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"sheetsync/mapping/claim"
	"sheetsync/mapping/diff"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// Describe gives each header its column's description as a note, and takes away the notes that are out of date.
// It returns the notes for the claim, which so knows the sync's own. Any other note is a person's, and stays.
func Describe(d *diff.Diff) (own []string) {
	t, wanted := d.Table, map[int]string{}
	for field, f := range t.Fields {
		if !t.Spec.NoHeader {
			wanted[t.Columns[field]] = t.Spec.Look.Descriptions[strings.ToLower(f.Column)]
		}
	}
	for column := range max(t.Width(), t.Tab.Row(t.HeaderRow).Width()) {
		at := grid.Address{Row: t.HeaderRow, Column: column}
		have, want := t.Tab.Extras[at].Note, wanted[column]
		isOwn := have == "" || t.Tab.Claim.HasNote(have)
		if have != want && isOwn && !t.Tab.IsProtected(at) {
			d.Plan.Notes = append(d.Plan.Notes, grid.Note{At: at, Text: want})
		}
		if want != "" && (isOwn || have == want) {
			own = append(own, claim.Digest(want))
		}
	}
	slices.Sort(own)
	return own
}

// About how many pixels Sheets takes.
const (
	usualWidth = 100
	widestOwn  = 400 // that a column gets unasked
	perLetter  = 8
	margins    = 16
)

// SetWidths sets each width once, when the file gives or changes it, so that people may change it afterwards.
// It returns the widths for the claim.
func SetWidths(d *diff.Diff) (set map[string]int) {
	t := d.Table
	d.Plan.Widths = map[int]int{}
	// A tab that was made for the sync has no column to spare.
	isMadeTab := t.IsNew() && t.Tab.Size.Columns <= t.Width()
	widen := func(column, letters int) {
		if needed := margins + perLetter*letters; isMadeTab && needed > usualWidth {
			d.Plan.Widths[column] = min(needed, widestOwn)
		}
	}
	for field, f := range t.Fields {
		if f.Width == 0 {
			widen(t.Columns[field], lettersOf(f))
			continue
		}
		if set == nil {
			set = map[string]int{}
		}
		if set[f.Digest] = f.Width; t.Tab.Claim == nil || t.Tab.Claim.Widths[f.Digest] != f.Width {
			d.Plan.Widths[t.Columns[field]] = f.Width
		}
	}
	for _, input := range t.AddedInputs {
		widen(t.Inputs[input], runewidth.StringWidth(t.Spec.Inputs[input].Header))
	}
	return set
}

// lettersOf is how many letters a field's header takes, or its dates.
func lettersOf(f record.Field) int {
	letters := runewidth.StringWidth(f.Header)
	switch {
	case f.Has.Dates && f.Format != "":
		return max(letters, len(f.Format)+len("September")-len("mmmm"))
	case f.Has.Times:
		return max(letters, len(grid.DateTimeFormat.Pattern))
	default:
		return letters
	}
}

// Warn keeps a warning on each run of synced columns if the file asks for that, and else keeps none.
func Warn(d *diff.Diff) {
	t, wanted := d.Table, areasToWarnOf(d)
	label, end := warningStart+t.Spec.Name, t.Layout.End+d.Plan.Count(grid.Insert)
	for _, warning := range WarningsOf(t.Tab.Properties, t.Spec.Name) {
		if warning.Area.Bottom >= end {
			warning.Area.Bottom = grid.End // Google may spell an open end as the grid's
		}
		if i := slices.Index(wanted, warning.Area); i >= 0 && warning.Label == label {
			wanted = slices.Delete(wanted, i, i+1)
		} else {
			d.Plan.Warnings = append(d.Plan.Warnings, warning)
		}
	}
	for _, area := range wanted {
		d.Plan.Warnings = append(d.Plan.Warnings, grid.WarningRange{Label: label, Area: area})
	}
}

const warningStart = "Synced by sheetsync: "

// WarningsOf returns the warnings that a sync has put on a tab, also under a former name.
func WarningsOf(tab grid.Properties, sync string) []grid.WarningRange {
	return slices.DeleteFunc(slices.Clone(tab.Warnings), func(warning grid.WarningRange) bool {
		name, isOurs := strings.CutPrefix(warning.Label, warningStart)
		return !isOurs || cmp.Or(tab.Renames[name], name) != sync
	})
}

func areasToWarnOf(d *diff.Diff) (areas []grid.Area) {
	t := d.Table
	if !t.Spec.Look.Warns {
		return nil
	}
	size, top := d.Size(), t.HeaderRow
	if t.Spec.NoHeader {
		top = min(top+1, size.Rows-1)
	}
	isOutside := func(column int) bool { return column >= size.Columns }
	for _, run := range grid.Runs(slices.DeleteFunc(slices.Sorted(slices.Values(t.Columns)), isOutside), 1) {
		areas = append(areas, grid.Area{Top: top, Bottom: grid.End, Left: run[0], Right: grid.Reach(run)})
	}
	return areas
}
