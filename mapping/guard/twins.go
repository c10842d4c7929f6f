package guard

import (
	"slices"
	"strings"
	"unicode"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// twins are a plan's new rows that may be old records under other identifiers, which would double the tab.
type twins struct {
	equal problem.Sample // to one old row, in all but the identifier

	// Only a strict run looks for these.
	respelt problem.Sample // whose identifier is an old one in another form
	named   problem.Sample // that have an old row's name
	moved   problem.Sample // old rows that would get the name of another
	beside  int            // how many of those moves part a name from people's cells
}

func twinsOf(d *diff.Diff, s stance) twins {
	found := twins{equal: equalTwins(d)}
	if !s.isStrict || !d.Table.Spec.Mode.Keyed {
		return found
	}
	p := pairingOf(d)
	found.respelt = p.respelt()
	for _, names := range nameColumns(d.Table) {
		if named := p.named(names); named.Count > found.named.Count {
			found.named = named
		}
		if moved, beside := names.moves(d); beside > found.beside {
			found.moved, found.beside = moved, beside
		}
	}
	return found
}

func (t *twins) add(other twins) {
	t.equal.Join(other.equal)
	t.respelt.Join(other.respelt)
	t.named.Join(other.named)
	t.moved.Join(other.moved)
	t.beside += other.beside
}

// check fails if most of so many new rows are twins, or if names would leave people's cells behind.
func (t twins) check(inserts int) error {
	areMost := func(found problem.Sample, least int) bool { return found.Count >= least && 2*found.Count > inserts }
	switch {
	case areMost(t.equal, minRows):
		return problem.Twins(t.equal, inserts, "each equal a record in the tab in all but the identifier")
	case areMost(t.respelt, 1):
		return problem.Twins(t.respelt, inserts, "may be in the tab already, under an identifier in another form")
	case areMost(t.named, minNames):
		return problem.Twins(t.named, inserts, "each have the name of a record in the tab, under another identifier")
	case t.moved.Count >= minNames && t.beside > 0:
		return problem.NamesMoved(t.moved)
	default:
		return nil
	}
}

// pairing is a plan's new rows, and the rows that the query no longer returns.
type pairing struct {
	*table.Table
	arrivals []grid.Row
	leavers  []int
	periods  []int // the columns of the identifier that tell one period from the next
}

func pairingOf(d *diff.Diff) pairing {
	t := d.Table
	p := pairing{Table: t}
	if d.Unmatched == 0 {
		return p
	}
	for _, change := range d.Plan.Changes {
		if change.Op == grid.Insert && change.Record != grid.NoRecord {
			p.arrivals = append(p.arrivals, change.New)
		}
	}
	if p.arrivals == nil {
		return p
	}
	for row := t.Layout.First; row < t.Layout.End; row++ {
		if t.IsRecord(row) && t.Match(row) == record.Unmatched {
			p.leavers = append(p.leavers, row)
		}
	}
	for part, column := range t.Columns[:t.Parts] {
		varies := func(row grid.Row) bool { return !row.At(column).Holds(p.arrivals[0].At(column)) }
		if isDated(t.Fields[part]) || t.Parts > 1 && !slices.ContainsFunc(p.arrivals, varies) {
			p.periods = append(p.periods, column)
		}
	}
	return p
}

func isDated(f record.Field) bool { return f.Has.Dates || f.Has.ISOText }

// inOnePeriod reports whether two rows are of the same period. The same values in another are no twins, but a snapshot.
func (p pairing) inOnePeriod(arrival grid.Row, leaver int) bool {
	differs := func(column int) bool { return !p.Identified(leaver).At(column).Holds(arrival.At(column)) }
	return !slices.ContainsFunc(p.periods, differs)
}

func (p pairing) twin(arrival grid.Row, leaver int) problem.Example {
	return problem.Twin(p.KeyIn(arrival, p.Columns).Spelt(), p.Key(leaver).Spelt(), leaver)
}

// equalTwins finds the new rows that each equal exactly one record which has left, in everything but the identifier.
func equalTwins(d *diff.Diff) (found problem.Sample) {
	t := d.Table
	if len(t.ExistingColumns()) <= t.Parts || slices.ContainsFunc(t.Fields[:t.Parts], isDated) {
		return found
	}
	const several = -1
	p, columns := pairingOf(d), t.ExistingColumns()[t.Parts:]
	blank, leavers := grid.Row{}.Hash(columns), map[uint64]int{}
	for _, row := range p.leavers {
		if hash := t.Tab.Row(row).Hash(columns); hash != blank {
			_, isTaken := leavers[hash]
			if leavers[hash] = row; isTaken {
				leavers[hash] = several
			}
		}
	}
	for _, arrival := range p.arrivals {
		hash := arrival.Hash(columns)
		if row, isFound := leavers[hash]; isFound && row != several && p.inOnePeriod(arrival, row) {
			found.Add(p.twin(arrival, row))
			delete(leavers, hash)
		}
	}
	return found
}

// form is an identifier without its letter case and padding: C-007 has the prefix "c-" and the rest "7".
type form struct{ prefix, rest string }

func formOf(key record.Key) (f form) {
	isMark := func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, part := range key.Parts() {
		part = strings.TrimLeftFunc(strings.ToLower(part), isMark)
		if digit := strings.IndexFunc(part, unicode.IsDigit); digit >= 0 && part[:digit] != "-" {
			f.prefix, part = f.prefix+part[:digit], strings.TrimLeft(part[digit:], "0")
		}
		f.rest += part + "\n"
	}
	return f
}

// respelt finds the new rows whose identifier differs from that of a leaver only in case, padding or a prefix.
// A-1 and B-1 may well be two things, so those must also have some value in common.
func (p pairing) respelt() (found problem.Sample) {
	byForm, byRest := map[form]int{}, map[string]int{}
	for _, row := range p.leavers {
		f := formOf(p.Key(row))
		byForm[f], byRest[f.rest] = row, row
	}
	for _, arrival := range p.arrivals {
		f := formOf(p.KeyIn(arrival, p.Columns))
		row, isFound := byForm[f]
		if !isFound {
			row, isFound = byRest[f.rest]
			isNumbered := strings.Trim(f.rest, "0123456789\n") == ""
			hasOnePrefix := f.prefix == "" || formOf(p.Key(row)).prefix == ""
			isFound = isFound && (hasOnePrefix || isNumbered && p.share(arrival, row))
		}
		if isFound {
			found.Add(p.twin(arrival, row))
		}
	}
	return found
}

// share reports whether two rows have a value in common, apart from their identifiers.
func (p pairing) share(arrival grid.Row, leaver int) bool {
	return slices.ContainsFunc(p.Columns[p.Parts:], func(column int) bool {
		return !arrival.At(column).IsBlank() && p.Tab.Row(leaver).At(column).Holds(arrival.At(column))
	})
}

// named finds the new rows that have the name of a leaver.
func (p pairing) named(names names) (found problem.Sample) {
	for _, arrival := range p.arrivals {
		row, isFound := names.rows[nameIn(arrival.At(names.column))]
		if isFound && p.Match(row) == record.Unmatched && p.inOnePeriod(arrival, row) {
			found.Add(p.twin(arrival, row))
		}
	}
	return found
}
