package sqldb

import (
	"context"
	"slices"
	"strings"

	"sheetsync/model"
	"sheetsync/model/value"
)

// standing is how a row of a load stands to the table.
type standing uint8

const (
	unseen standing = iota
	unchanged
	changed
	added
)

// comparer reads a table, and notes how each row of a load stands to it.
type comparer struct {
	load      model.Load
	index     map[string]int
	row       []value.Value
	standings []standing
	changes   []change
	respells  bool // some identifier must be rewritten

	// Of the rows that replace deletes.
	deleted     int
	leavers     [][]value.Value
	hasNullKeys bool

	strangers []stranger
}

// change is a row of the load, and the table's spelling of the identifier that it goes to.
type change struct {
	row int
	key []value.Value
}

// stranger is a row of the table that has a row of the load's identifier, as that displays.
type stranger = change

func (l *loading) compare(ctx context.Context) (*comparer, error) {
	c := newComparer(l.load)
	err := l.read(ctx, l.load.Columns, c.take)
	c.finish()
	return c, err
}

// read gives some columns of the table's rows. One that it did not have is NULL.
func (l *loading) read(ctx context.Context, wanted []value.Column, into model.RowFunc) error {
	if l.existing == nil {
		return nil
	}
	selected := make([]string, len(wanted))
	for i, column := range wanted {
		selected[i] = "null"
		if old, found := l.existing.Column(column.Name); found {
			selected[i] = l.Syntax.Name(old.Name)
		}
	}
	rows, err := l.session.QueryxContext(ctx, "select "+strings.Join(selected, ", ")+" from "+l.session.Table)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := columnsOf(rows)
	if err != nil {
		return err
	}
	return l.scan(rows, columns, into)
}

func newComparer(load model.Load) *comparer {
	c := &comparer{
		load:      load,
		index:     make(map[string]int, load.Rows),
		standings: make([]standing, load.Rows),
		row:       make([]value.Value, len(load.Columns)),
	}
	for i := load.Rows + load.Spared - 1; i >= 0; i-- {
		load.Row(i, c.row)
		c.index[c.key(c.row)] = i
	}
	for i := 0; i < load.Rows && load.FormerRow != nil; i++ {
		load.FormerRow(i, c.row)
		if _, isTaken := c.index[c.key(c.row)]; !isTaken {
			c.index[c.key(c.row)] = ^i
		}
	}
	return c
}

func (c *comparer) take(values []value.Value) error {
	replaces := c.load.Mode == model.Replace
	switch i, found := c.index[c.key(values)]; {
	case !found:
		c.leave(c.keyValues(values))
	case i < 0:
		c.strangers = append(c.strangers, stranger{^i, c.keyValues(values)})
	case i >= c.load.Rows:
	case replaces && c.standings[i] != unseen:
		// No statement can tell two such rows apart, so both go, and one is added.
		c.leave(c.keyValues(values))
		if c.standings[i] != added {
			c.load.Row(i, c.row)
			c.leave(c.keyValues(c.row))
		}
		c.standings[i] = added
	case c.differs(i, values):
		c.standings[i] = changed
		c.changes = append(c.changes, change{i, c.keyValues(values)})
	default:
		c.standings[i] = max(c.standings[i], unchanged)
	}
	return nil
}

func (c *comparer) leave(key []value.Value) {
	if c.load.Mode != model.Replace {
		return
	}
	c.deleted++
	if slices.ContainsFunc(key, func(v value.Value) bool { return v.Kind == value.Null }) {
		c.hasNullKeys = true
	} else {
		c.leavers = append(c.leavers, key)
	}
}

// finish gives the strangers to the rows that have found no other, and adds the rest.
func (c *comparer) finish() {
	for _, s := range c.strangers {
		if c.standings[s.row] != unseen {
			c.leave(s.key)
			continue
		}
		c.standings[s.row] = changed
		c.changes = append(c.changes, s)
		c.respells = true
	}
	for i, standing := range c.standings {
		if standing == unseen {
			c.standings[i] = added
		}
	}
}

func (c *comparer) differs(i int, values []value.Value) bool {
	c.load.Row(i, c.row)
	for n, column := range c.load.Columns {
		if !slices.Contains(c.load.Identifier, n) && column.Spell(values[n]) != column.Spell(c.row[n]) {
			return true
		}
	}
	return false
}

func (c *comparer) key(row []value.Value) (key string) {
	for _, i := range c.load.Identifier {
		key += c.load.Columns[i].Key(row[i]) + "\x1f"
	}
	return key
}

func (c *comparer) keyValues(row []value.Value) []value.Value {
	key := make([]value.Value, len(c.load.Identifier))
	for part, i := range c.load.Identifier {
		key[part] = row[i]
	}
	return key
}

func (c *comparer) counts() model.Loaded {
	var counts [added + 1]int
	for _, standing := range c.standings {
		counts[standing]++
	}
	return model.Loaded{
		Added:     counts[added],
		Updated:   counts[changed],
		Unchanged: counts[unchanged],
		Deleted:   c.deleted,
	}
}
