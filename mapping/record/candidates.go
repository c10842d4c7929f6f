package record

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"sheetsync/model/value"
)

// Candidates takes some rows of a table, and proposes an identifier for it.
type Candidates struct {
	names  []string
	hashes [][]uint64 // of each column's values
	isWeak []bool     // the column has a blank, or holds what is measured and not assigned
	seed   maphash.Seed
}

// Columns implements Consumer.
func (c *Candidates) Columns(names []string) error {
	c.names, c.seed = names, maphash.MakeSeed()
	c.hashes, c.isWeak = make([][]uint64, len(names)), make([]bool, len(names))
	return nil
}

// Row implements Consumer.
func (c *Candidates) Row(values []value.Value) error {
	for i, v := range values {
		text := string(KeyOf(false, v.String()))
		isMeasure := v.Kind == value.Float || v.Kind == value.Decimal && strings.Contains(text, ".")
		c.isWeak[i] = c.isWeak[i] || text == "" || isMeasure || v.Kind == value.Bool
		c.hashes[i] = append(c.hashes[i], maphash.String(c.seed, text))
	}
	return nil
}

// Names returns the table's columns.
func (c *Candidates) Names() []string { return c.names }

// Rows is how many it has taken.
func (c *Candidates) Rows() int {
	if len(c.hashes) == 0 {
		return 0
	}
	return len(c.hashes[0])
}

// Identifier returns one column or two that tell the rows apart, or none. A column that is not named like an
// identifier may do so by chance, and so counts only if it stands first.
func (c *Candidates) Identifier() []string {
	var likely []int
	for i, name := range c.names {
		if !c.isWeak[i] && (rankAsIdentifier(name) < unlikely || i < 2) {
			likely = append(likely, i)
		}
	}
	slices.SortStableFunc(likely, func(a, b int) int {
		return cmp.Compare(rankAsIdentifier(c.names[a]), rankAsIdentifier(c.names[b]))
	})
	for _, i := range likely {
		if (rankAsIdentifier(c.names[i]) < unlikely || i == 0) && c.tellsApart(i, i) {
			return []string{c.names[i]}
		}
	}
	for n, i := range likely {
		for _, other := range likely[n+1:] {
			if c.tellsApart(i, other) {
				return []string{c.names[min(i, other)], c.names[max(i, other)]}
			}
		}
	}
	return nil
}

const unlikely = 3

func rankAsIdentifier(name string) int {
	hasEnding := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool {
			return strings.HasSuffix(strings.ToLower(name), ending)
		})
	}
	switch {
	case strings.EqualFold(name, "id"):
		return 0
	case hasEnding("_id", " id", "uuid", "_key") || strings.HasSuffix(name, "Id"):
		return 1
	case hasEnding("code", "sku", "email"):
		return 2
	default:
		return unlikely
	}
}

func (c *Candidates) tellsApart(one, other int) bool {
	pairs := map[[2]uint64]bool{}
	for row := range c.Rows() {
		pairs[[2]uint64{c.hashes[one][row], c.hashes[other][row]}] = true
	}
	return len(pairs) == c.Rows()
}
