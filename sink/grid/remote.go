package grid

// Remote is a formula outside the cells of a table's own tab. A range that something else holds, such as a filter,
// counts as one, which reads as its reference. A conditional format has one for each of its ranges and conditions.
type Remote struct {
	Formula
	Tab         *Properties // in which its cell or its holder stands; nil for a named range
	Holder      Holder      // zero for the formula of a cell
	IsProtected bool        // it cannot be written
}

// Holder is something that has ranges, and is no cell's formula.
type Holder struct {
	Kind  HolderKind
	ID    string // tells it from others of its kind, unless its cell does
	Cells Area   // that have a dropdown, or for which a condition is written
	Spec  string // the JSON of a dropdown or a pivot table, which is only sent back
}

// HolderKind is spelt as messages have it.
type HolderKind string

// The kinds of holder.
const (
	NamedRange        HolderKind = "named range"
	Chart             HolderKind = "chart"
	ConditionalFormat HolderKind = "conditional format"
	Filter            HolderKind = "filter"
	FilterView        HolderKind = "filter view"
	Slicer            HolderKind = "slicer"
	RangeDropdown     HolderKind = "dropdown"
	PivotTable        HolderKind = "pivot table"
)

// OnlyShows reports whether such a holder is about how its cells look. If they all go, so may it.
func (k HolderKind) OnlyShows() bool { return k == ConditionalFormat || k == Filter || k == FilterView }

// IsInCells reports whether such a holder is read with the cells, and not with the spreadsheet's properties.
func (k HolderKind) IsInCells() bool { return k == "" || k == RangeDropdown || k == PivotTable }

// Home is the tab that a reference without a tab's name is to.
func (r Remote) Home() string {
	if r.Tab == nil {
		return ""
	}
	return r.Tab.Title
}

// Place says where the formula stands, for a message.
func (r Remote) Place() string {
	cell := QuoteTitle(r.Home()) + "!" + r.At.String()
	switch kind := r.Holder.Kind; {
	case kind == NamedRange:
		return "the named range " + r.Holder.ID
	case !kind.IsInCells():
		return "a " + string(kind) + " in " + QuoteTitle(r.Home())
	case kind != "":
		return "the " + string(kind) + " in " + cell
	default:
		return cell
	}
}

// Rewritten is a remote formula as it stands and reads before a batch, and after.
type Rewritten struct{ Old, New *Remote }
