package sqldb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sheetsync/model"
	"sheetsync/model/value"
)

// merge changes only the rows that differ. It needs no unique index, and leaves the table's other columns alone.
func (l *loading) merge(ctx context.Context, dryRun bool) (model.Loaded, error) {
	c, err := l.compare(ctx)
	if err != nil {
		return model.Loaded{}, err
	}
	if dryRun {
		return c.counts(), nil
	}
	if err := l.deleteRows(ctx, c); err != nil {
		return model.Loaded{}, err
	}
	if err := l.updateRows(ctx, c); err != nil {
		return model.Loaded{}, err
	}
	return c.counts(), l.insert(ctx, func(i int) bool { return c.standings[i] == added })
}

// keyColumns returns the identifier's columns, and their names in a stage.
func (l *loading) keyColumns() (own, staged []string) {
	for part, i := range l.load.Identifier {
		own = append(own, l.Syntax.Name(l.load.Columns[i].Name))
		staged = append(staged, fmt.Sprint("sheetsync_key_", part))
	}
	return own, staged
}

// stage fills a temporary table with rows: the table's own spelling of an identifier, and then any other columns.
func (l *loading) stage(ctx context.Context, name string, others []string, rows Rows) error {
	own, staged := l.keyColumns()
	selected := slices.Concat(own, others)
	for part := range own {
		selected[part] += " as " + staged[part]
	}
	if err := l.session.Run(ctx, l.Target.Stage(name, strings.Join(selected, ", "), l.session.Table)); err != nil {
		return err
	}
	return l.Target.Insert(ctx, l.session, name, strings.Join(slices.Concat(staged, others), ", "), rows)
}

func (l *loading) deleteRows(ctx context.Context, c *comparer) error {
	const stage = "sheetsync_leavers"
	own, staged := l.keyColumns()
	var statements []string
	if c.hasNullKeys {
		nulls := strings.Join(own, " is null or ") + " is null"
		statements = append(statements, fmt.Sprintf("delete from %s where %s", l.session.Table, nulls))
	}
	if len(c.leavers) > 0 {
		if err := l.stage(ctx, stage, nil, slices.Values(c.leavers)); err != nil {
			return err
		}
		statements = append(statements, l.Target.Delete(l.session.Table, stage, own, staged))
	}
	return l.session.Run(ctx, statements...)
}

func (l *loading) updateRows(ctx context.Context, c *comparer) error {
	const stage = "sheetsync_stage"
	changes := slices.DeleteFunc(c.changes, func(change change) bool { return c.standings[change.row] == added })
	if len(changes) == 0 {
		return nil
	}
	var written []int
	var names []string
	for i, column := range l.load.Columns {
		if c.respells || !slices.Contains(l.load.Identifier, i) {
			written, names = append(written, i), append(names, l.Syntax.Name(column.Name))
		}
	}
	err := l.stage(ctx, stage, names, func(yield func([]value.Value) bool) {
		var staged []value.Value
		for _, change := range changes {
			l.load.Row(change.row, c.row)
			staged = append(staged[:0], change.key...)
			for _, i := range written {
				staged = append(staged, c.row[i])
			}
			if !yield(staged) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	own, staged := l.keyColumns()
	for part := range own {
		own[part] = fmt.Sprintf("t.%s = s.%s", own[part], staged[part])
	}
	return l.session.Run(ctx, l.Target.Update(l.session.Table, stage, strings.Join(own, " and "), names))
}
