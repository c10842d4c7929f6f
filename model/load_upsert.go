package model

import (
	"fmt"
	"slices"
	"strings"

	"sheetsync/model/value"
)

// How a row of a load stands to the table.
type standing uint8

const (
	added standing = iota
	unchanged
	changed
)

// upsert needs no unique index, and leaves the table's other rows and columns alone.
func (l *loader) upsert(load Load, existing *value.Table, dryRun bool) (Loaded, error) {
	standings, err := l.compare(load, existing)
	if err != nil {
		return Loaded{}, err
	}
	counts := map[standing]int{}
	for _, s := range standings {
		counts[s]++
	}
	loaded := Loaded{Added: counts[added], Updated: counts[changed], Unchanged: counts[unchanged]}
	if dryRun {
		return loaded, nil
	}
	if loaded.Updated > 0 {
		if err := l.updateRows(load, load.rows(func(i int) bool { return standings[i] == changed })); err != nil {
			return loaded, err
		}
	}
	return loaded, l.insert(l, l.name, l.columnList(load.Columns), load.rows(func(i int) bool { return standings[i] == added }))
}

func (l *loader) updateRows(load Load, rows rowSource) error {
	const stage = "sheetsync_stage"
	var match, others []string
	for i, column := range load.Columns {
		if name := l.syntax.name(column.Name); slices.Contains(load.Identifier, i) {
			match = append(match, fmt.Sprintf("t.%s = s.%[1]s", name))
		} else {
			others = append(others, name)
		}
	}
	columns := l.columnList(load.Columns)
	if err := l.exec(l.stage, stage, columns, l.name); err != nil {
		return err
	}
	if err := l.insert(l, stage, columns, rows); err != nil {
		return err
	}
	return l.execAll(l.update(l.name, stage, strings.Join(match, " and "), others))
}

func updateFrom(table, stage, match string, columns []string) string {
	return fmt.Sprintf("update %s as t set %s from %s as s where %s", table, assignments("", columns), stage, match)
}

func assignments(prefix string, columns []string) string {
	list := make([]string, len(columns))
	for i, column := range columns {
		list[i] = prefix + column + " = s." + column
	}
	return strings.Join(list, ", ")
}

// comparer reads a table, and notes how each row of a load stands to it.
type comparer struct {
	load      Load
	index     map[string]int
	standings []standing
	row       []value.Value
}

func (l *loader) compare(load Load, existing *value.Table) ([]standing, error) {
	c := &comparer{load, make(map[string]int, load.Rows), make([]standing, load.Rows), make([]value.Value, len(load.Columns))}
	for i := range load.Rows {
		load.Row(i, c.row)
		c.index[c.key(c.row)] = i
	}
	selected := make([]string, len(load.Columns))
	for i, column := range load.Columns {
		selected[i] = "null" // a dry run has added no column
		if _, found := existing.Column(column.Name); found {
			selected[i] = l.syntax.name(column.Name)
		}
	}
	rows, err := l.db.QueryxContext(l.ctx, fmt.Sprintf("select %s from %s", strings.Join(selected, ", "), l.name))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := columnsOf(rows)
	if err != nil {
		return nil, err
	}
	return c.standings, l.source.scan(rows, columns, c)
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
		v = asBool(v.String())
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
