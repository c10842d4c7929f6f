package sqldb

import (
	"context"
	"fmt"

	"github.com/jmoiron/sqlx"

	"sheetsync/model"
	"sheetsync/model/value"
)

// Loader is a Source that imports can write to.
type Loader struct {
	*Source
	Writer *sqlx.DB // the one of the source's pools that may write
	Syntax model.Syntax
	Target Target
}

// loading is one load of one table.
type loading struct {
	*Loader
	session  *Session
	existing *value.Table // nil if the table is missing
	comment  string       // the one that it has
	load     model.Load
}

// Load implements model.Loader.
func (l *Loader) Load(ctx context.Context, table string, dryRun bool, plan model.Planner) (model.Loaded, error) {
	session, err := openSession(ctx, l.Writer, l.Syntax, table)
	if err != nil {
		return model.Loaded{}, err
	}
	defer session.close()
	loading := &loading{Loader: l, session: session}
	if err := loading.inspect(ctx); err != nil {
		return model.Loaded{}, fmt.Errorf("cannot inspect the table: %w", err)
	}
	if loading.load, err = plan(loading.existing); err != nil {
		return model.Loaded{}, err
	}
	loaded, err := loading.run(ctx, dryRun)
	if err != nil {
		return model.Loaded{}, fmt.Errorf("loading failed, and the table has its old rows: %w", err)
	}
	return loaded, nil
}

func (l *loading) run(ctx context.Context, dryRun bool) (model.Loaded, error) {
	if !dryRun {
		if err := l.shape(ctx); err != nil {
			return model.Loaded{}, err
		}
	}
	if err := l.session.Begin(ctx); err != nil {
		return model.Loaded{}, err
	}
	changeRows := l.insertAll
	if l.load.Mode != model.Append && l.load.Identifier != nil && l.existing != nil {
		changeRows = l.merge
	}
	loaded, err := changeRows(ctx, dryRun)
	if err != nil || dryRun {
		return loaded, err
	}
	return loaded, l.session.tx.Commit()
}

// insertAll adds every row, in place of the table's own if the mode is replace.
func (l *loading) insertAll(ctx context.Context, dryRun bool) (model.Loaded, error) {
	loaded := model.Loaded{Added: l.load.Rows}
	replaces := l.load.Mode == model.Replace && l.existing != nil
	if replaces {
		loaded.Deleted = l.existing.Rows
	}
	if dryRun {
		return loaded, nil
	}
	if replaces {
		// DELETE, since TRUNCATE commits on some engines and shows readers an empty table on others.
		if err := l.session.Run(ctx, "delete from "+l.session.Table); err != nil {
			return loaded, err
		}
	}
	return loaded, l.insert(ctx, func(int) bool { return true })
}

// insert adds the wanted rows of the load to the table.
func (l *loading) insert(ctx context.Context, wanted func(i int) bool) error {
	return l.Target.Insert(ctx, l.session, l.session.Table, l.columnList(), func(yield func([]value.Value) bool) {
		row := make([]value.Value, len(l.load.Columns))
		for i := range l.load.Rows {
			if !wanted(i) {
				continue
			}
			l.load.Row(i, row)
			if !yield(row) {
				return
			}
		}
	})
}

func (l *loading) columnList() string {
	names := make([]string, len(l.load.Columns))
	for i, column := range l.load.Columns {
		names[i] = column.Name
	}
	return l.Syntax.Names(names, ", ")
}
