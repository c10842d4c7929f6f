package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"sheetsync/mapping"
	"sheetsync/mapping/fold"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// Pivoter takes a whole result, and gives it on pivoted.
type Pivoter struct {
	spec     mapping.Spec
	options  Options // whose zone is that in which moments are spelt as headers
	maxCells int

	others         []string // the columns that stay
	isUsed         []bool   // of each of those
	header, amount int      // of the result

	groups  []group
	index   map[string]int         // of groups, by their packed values
	headers map[string]value.Value // by their text
	read    int
	buffer  packed
}

// group is the rows that are the same in all the other columns that the sync uses.
type group struct {
	others string
	cells  packed // a header and its value, for each of them
}

// NewPivoter returns one for a sync that has a pivot.
func NewPivoter(spec mapping.Spec, options Options, maxCells int) *Pivoter {
	return &Pivoter{
		spec: spec, options: options, maxCells: maxCells, index: map[string]int{}, headers: map[string]value.Value{},
	}
}

// Columns implements Consumer.
func (p *Pivoter) Columns(names []string) (err error) {
	if err := checkDistinct(names); err != nil {
		return err
	}
	pivot := p.spec.Selection.Pivot
	if p.header, err = findColumn(names, pivot.Columns); err == nil {
		p.amount, err = findColumn(names, pivot.Values)
	}
	if err != nil {
		return fmt.Errorf("pivot: %w", err)
	}
	for i, name := range names {
		if i != p.header && i != p.amount {
			p.others = append(p.others, name)
		}
	}
	p.isUsed = usedColumns(p.spec, p.options, p.others)
	return nil
}

// Row implements Consumer.
func (p *Pivoter) Row(values []value.Value) error {
	p.read++
	header := values[p.header]
	text := spellValue(header, p.options.Zone)
	if text == "" {
		return problem.PivotWithoutValue(p.spec.Selection.Pivot.Columns, p.read)
	}
	p.headers[text] = header
	p.buffer = p.buffer[:0]
	isUsed := p.isUsed
	for i, v := range values {
		if i == p.header || i == p.amount {
			continue
		}
		if !isUsed[0] {
			v = value.Value{} // or it would part rows that look the same
		}
		p.buffer, isUsed = p.buffer.add(v), isUsed[1:]
	}
	at, isKnown := p.index[string(p.buffer)]
	if !isKnown {
		at = len(p.groups)
		p.groups = append(p.groups, group{others: string(p.buffer)})
		p.index[p.groups[at].others] = at
	}
	p.groups[at].cells = p.groups[at].cells.add(value.OfText(text)).add(values[p.amount])
	size := grid.Size{Rows: len(p.groups), Columns: len(p.others) + len(p.headers)}
	switch {
	case size.Columns > grid.MaxColumns:
		return problem.ColumnCount(size.Columns)
	case max(size.Cells(), p.read) > p.maxCells:
		return problem.ResultTooBig(size, grid.Room{Limit: p.maxCells})
	}
	return nil
}

// spellValue returns a value as it stands in a header or a name. A midnight is just its day.
func spellValue(v value.Value, zone *time.Location) string {
	if v.Kind == value.Instant {
		v.Time = v.Time.In(zone)
	}
	hour, minute, second := v.Time.Clock()
	switch {
	case v.Kind == value.Null:
		return ""
	case v.Kind >= value.DateTime && hour+minute+second+v.Time.Nanosecond() == 0:
		return v.Time.Format(time.DateOnly)
	default:
		return fold.Trim(v.String())
	}
}

// Headers returns those of the new columns, in the order of their values.
func (p *Pivoter) Headers() []string {
	alphabet := collate.New(language.Und, collate.Numeric)
	number := func(v value.Value) float64 {
		if v.Kind == value.Text {
			return 0
		}
		n, _ := strconv.ParseFloat(v.String(), 64) // 0 for any other kind
		return n
	}
	calendar := calendarRanks(slices.Collect(maps.Keys(p.headers)))
	return slices.SortedFunc(maps.Keys(p.headers), func(a, b string) int {
		first, second := p.headers[a], p.headers[b]
		return cmp.Or(first.Time.Compare(second.Time), cmp.Compare(number(first), number(second)),
			calendar[a]-calendar[b], alphabet.CompareString(a, b), cmp.Compare(a, b))
	})
}

// Replay gives the pivoted result to a consumer, with its rows in the order in which they first came.
func (p *Pivoter) Replay(into Consumer) error {
	headers := p.Headers()
	if err := into.Columns(slices.Concat(p.others, headers)); err != nil {
		return err
	}
	places := map[string]int{}
	for n, header := range headers {
		places[header] = len(p.others) + n
	}
	row := make([]value.Value, len(p.others)+len(headers))
	isSet := make([]bool, len(row))
	for _, g := range p.groups {
		clear(row)
		clear(isSet)
		for i, others := 0, packed(g.others); len(others) > 0; i++ {
			row[i] = others.next()
		}
		for cells := g.cells; len(cells) > 0; {
			header := cells.next().Text
			if isSet[places[header]] && !p.spec.Identifier.LastWins {
				return problem.PivotCellTwice(header, row[0].String())
			}
			row[places[header]], isSet[places[header]] = cells.next(), true
		}
		if err := into.Row(row); err != nil {
			return err
		}
	}
	return nil
}
