package guard

import (
	"sheetsync/mapping/diff"
	"sheetsync/sink/grid"
)

// stance is what a run's own side has changed since the last, which decides how much the data may move.
type stance struct {
	isStrict bool // it is a first run, or the query or the identifier is another
	mayLeap  bool // the query reads the clock, or one of its vars has another value
}

func stanceOf(d *diff.Diff) stance {
	last, next := d.Table.Tab.Claim, d.Claims.Next
	if last == nil {
		return stance{isStrict: d.Live+d.Unmatched > 0} // a blank tab has nothing to be strict about
	}
	isKnown := last.Query != "" // earlier releases did not say
	return stance{
		isStrict: isKnown && last.Query != next.Query,
		mayLeap:  d.Table.Spec.Limits.ReadsClock || isKnown && last.Vars != next.Vars,
	}
}

// with returns the stance of two plans that are judged together.
func (s stance) with(other stance) stance {
	return stance{s.isStrict || other.isStrict, s.mayLeap || other.mayLeap}
}

// mindsLosses reports whether it is suspect that rows or values go.
func (s stance) mindsLosses() bool { return s.isStrict || !s.mayLeap }

// NeedsAllRows reports whether the guards cannot judge a plan that was made from only some of a table's rows.
func NeedsAllRows(d *diff.Diff) bool {
	mayShareNames := d.Unmatched > 0 && d.Plan.CountRecords(grid.Insert) >= minNames
	return mayShareNames && stanceOf(d).isStrict || equalTwins(d).Count > 0
}
