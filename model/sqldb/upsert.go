package sqldb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sheetsync/model"
	"sheetsync/model/decode"
	"sheetsync/model/value"
)

// standing is how a row of a load stands to the table.
type standing uint8

const (
	added standing = iota
	unchanged
	changed
)

// upsert needs no unique index, and leaves the table's other rows and columns alone.
func (l *loading) upsert(ctx context.Context, dryRun bool) (model.Loaded, error) {
	standings, err := l.compare(ctx)
	if err != nil {
		return model.Loaded{}, err
	}
	counts := map[standing]int{}
	for _, s := range standings {
		counts[s]++
	}
	loaded := model.Loaded{Added: counts[added], Updated: counts[changed], Unchanged: counts[unchanged]}
	if dryRun {
		return loaded, nil
	}
	if loaded.Updated > 0 {
		if err := l.update(ctx, func(i int) bool { return standings[i] == changed }); err != nil {
			return loaded, err
		}
	}
	return loaded, l.insert(ctx, l.session.Table, func(i int) bool { return standings[i] == added })
}

// update copies the wanted rows of the load over the table's, by way of a temporary table.
func (l *loading) update(ctx context.Context, wanted func(i int) bool) error {
	const stage = "sheetsync_stage"
	var matches, others []string
	for i, column := range l.load.Columns {
		if name := l.Syntax.Name(column.Name); slices.Contains(l.load.Identifier, i) {
			matches = append(matches, fmt.Sprintf("t.%s = s.%[1]s", name))
		} else {
			others = append(others, name)
		}
	}
	if err := l.session.Run(ctx, l.Target.Stage(stage, l.columnList(), l.session.Table)); err != nil {
		return err
	}
	if err := l.insert(ctx, stage, wanted); err != nil {
		return err
	}
	return l.session.Run(ctx, l.Target.Update(l.session.Table, stage, strings.Join(matches, " and "), others))
}

func (l *loading) compare(ctx context.Context) ([]standing, error) {
	selected := make([]string, len(l.load.Columns))
	for i, column := range l.load.Columns {
		selected[i] = "null" // a dry run has added no column
		if _, found := l.existing.Column(column.Name); found {
			selected[i] = l.Syntax.Name(column.Name)
		}
	}
	rows, err := l.session.QueryxContext(ctx, "select "+strings.Join(selected, ", ")+" from "+l.session.Table)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := columnsOf(rows)
	if err != nil {
		return nil, err
	}
	comparer := newComparer(l.load)
	return comparer.standings, l.scan(rows, columns, comparer)
}

// comparer reads a table, and notes how each row of a load stands to it.
type comparer struct {
	load      model.Load
	index     map[string]int
	standings []standing
	row       []value.Value
}

func newComparer(load model.Load) *comparer {
	c := &comparer{
		load:      load,
		index:     make(map[string]int, load.Rows),
		standings: make([]standing, load.Rows),
		row:       make([]value.Value, len(load.Columns)),
	}
	for i := range load.Rows {
		load.Row(i, c.row)
		c.index[c.key(c.row)] = i
	}
	return c
}

func (*comparer) Columns([]string) error { return nil }

func (c *comparer) Row(values []value.Value) error {
	i, found := c.index[c.key(values)]
	if !found {
		return nil
	}
	c.load.Row(i, c.row)
	c.standings[i] = max(c.standings[i], unchanged)
	for column := range values {
		if !slices.Contains(c.load.Identifier, column) && c.spell(values, column) != c.spell(c.row, column) {
			c.standings[i] = changed
		}
	}
	return nil
}

func (c *comparer) key(row []value.Value) string {
	key := ""
	for _, column := range c.load.Identifier {
		key += strings.TrimRight(c.spell(row, column), " ") + "\x1f" // char(n) pads
	}
	return key
}

// spell gives a value the one form that it has before loading and after.
func (c *comparer) spell(row []value.Value, column int) string {
	v := row[column]
	switch kind := c.load.Columns[column].Kind; {
	case v.Kind == value.Null:
		return "\x00"
	case kind == value.Bool:
		v = decode.Bool(v.String())
	case kind == value.Decimal && strings.Contains(v.Text, "."):
		v.Text = strings.TrimSuffix(strings.TrimRight(v.Text, "0"), ".")
	case v.IsTemporal():
		v.Kind = kind
		if kind == value.Instant {
			v.Time = v.Time.UTC()
		}
	}
	return v.String()
}
