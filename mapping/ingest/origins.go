package ingest

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"sheetsync/mapping/fold"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
)

// A table remembers the origin of each column, so that no move in the tab can swap or rename two.
// A header tells most columns apart. Those whose headers are the same, or missing, go by their
// first values, or else by the header to their left, or else by their order.

// digest is part of a stored format.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:3])
}

func headerDigest(header string) string { return digest(fold.Header(header)) }

// filledBy returns the table's columns that a header has filled.
func filledBy(s source, header string) (columns []value.Column) {
	if s.existing == nil {
		return nil
	}
	wanted := headerDigest(header)
	for _, old := range s.existing.Columns {
		if old.Origin.Header == wanted {
			columns = append(columns, old)
		}
	}
	return columns
}

// matchOrigins gives the columns their origins, and the names that they have in the table.
func matchOrigins(s source, columns []column, records []int) error {
	groups := traceOrigins(s, columns, records)
	isRecalled := map[*column]bool{}
	isTaken := map[string]bool{}
	for _, group := range groups {
		olds := filledBy(s, group[0].header)
		pairs := pair(olds, group)
		if len(pairs) < min(len(olds), len(group)) && group[0].header != "" && !s.spec.Adopt {
			return problem.HeadersIndistinct(group[0].header, group[0].at, group[len(group)-1].at)
		}
		for c, old := range pairs {
			if !isRenamed(s, old.Name) {
				c.rename(old.Name)
			}
			isRecalled[c], isTaken[strings.ToLower(old.Name)] = true, true
		}
	}
	for i := range columns {
		c := &columns[i]
		for !isRecalled[c] && isTaken[strings.ToLower(c.Name)] {
			c.rename(Fit(c.Name, s.spec.Naming.suffix(c.at.String()), s.spec.LongestName))
			isRecalled[c] = len(c.Name) >= s.spec.LongestName // if it is still taken, that is reported
		}
	}
	return nil
}

// isRenamed reports whether it is the file that gives a column its name.
func isRenamed(s source, name string) bool {
	return slices.ContainsFunc(s.spec.Rules, func(rule Rule) bool { return strings.EqualFold(rule.Name, name) })
}

// rename replaces a name that goes by a column's place, under which the file may mean another.
func (c *column) rename(name string) {
	if c.header == "" || c.aliases[0] != c.header {
		c.aliases[0] = name
	}
	if c.header == "" {
		c.aliases = c.aliases[:1]
	}
	c.aliases = append(c.aliases, name)
	c.Name = name
}

// traceOrigins returns the columns by header.
func traceOrigins(s source, columns []column, records []int) (groups [][]*column) {
	indexes := map[string]int{}
	for i := range columns {
		c := &columns[i]
		c.Origin = value.Origin{Header: headerDigest(c.header), Neighbour: neighbourOf(columns[:i], *c)}
		if _, isKnown := indexes[c.Origin.Header]; !isKnown {
			indexes[c.Origin.Header] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexes[c.Origin.Header]] = append(groups[indexes[c.Origin.Header]], c)
	}
	for _, group := range groups {
		for i, c := range group {
			if len(group) > 1 || c.header == "" {
				c.Origin.Values, c.Origin.Rank, c.Origin.Of = firstValues(s, c.at.Column, records), i, len(group)
			}
		}
	}
	return groups
}

// neighbourOf stands for the nearest other header to the left and, for a column without one, how far that is.
func neighbourOf(left []column, c column) string {
	neighbour := column{}
	for _, other := range left {
		if other.header != "" && fold.Header(other.header) != fold.Header(c.header) {
			neighbour = other
		}
	}
	if c.header == "" {
		return digest(fmt.Sprint(fold.Header(neighbour.header), c.at.Column-neighbour.at.Column))
	}
	return headerDigest(neighbour.header)
}

func firstValues(s source, column int, records []int) string {
	const sampled = 3
	var values []string
	for i := 0; i < len(records) && len(values) < sampled; i++ {
		if cell := s.tab.Row(records[i]).At(column); !layout.IsEmpty(cell) {
			values = append(values, cell.String())
		}
	}
	return digest(strings.Join(values, "\x1f"))
}

// pair matches the tab's columns of one header with the table's, as far as that is sure.
func pair(olds []value.Column, group []*column) map[*column]value.Column {
	var most map[*column]value.Column
	for _, mark := range []func(value.Origin) string{
		func(o value.Origin) string { return o.Values },
		func(o value.Origin) string { return fmt.Sprint(o.Neighbour, max(1, o.Of)) },
		func(o value.Origin) string { return fmt.Sprint(o.Rank, max(1, o.Of)) },
		func(o value.Origin) string { return o.Neighbour },
	} {
		if pairs := pairBy(olds, group, mark); len(pairs) > len(most) {
			most = pairs
		}
	}
	return most
}

// pairBy matches the columns whose mark is found once on each side.
func pairBy(olds []value.Column, group []*column, mark func(value.Origin) string) map[*column]value.Column {
	before, now := map[string][]value.Column{}, map[string][]*column{}
	for _, old := range olds {
		before[mark(old.Origin)] = append(before[mark(old.Origin)], old)
	}
	for _, c := range group {
		now[mark(c.Origin)] = append(now[mark(c.Origin)], c)
	}
	pairs := map[*column]value.Column{}
	for key, columns := range now {
		if len(columns) == 1 && len(before[key]) == 1 {
			pairs[columns[0]] = before[key][0]
		}
	}
	return pairs
}
