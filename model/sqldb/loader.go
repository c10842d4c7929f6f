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
	loaded   model.Loaded
}

// Load implements model.Loader.
func (l *Loader) Load(ctx context.Context, table string, dryRun bool, plan model.Planner) (model.Loaded, error) {
	tables, err := l.lock(ctx, table)
	if err != nil {
		return model.Loaded{}, err
	}
	loading := tables[0]
	defer loading.session.close()
	if loading.load, err = plan(loading.existing); err != nil {
		return model.Loaded{}, err
	}
	if err := tables.run(ctx, dryRun); err != nil {
		return model.Loaded{}, fmt.Errorf("loading failed, and the table has its old rows: %w", err)
	}
	return loading.loaded, nil
}

// Revise implements model.Loader.
func (l *Loader) Revise(ctx context.Context, table, log string, dryRun bool, revise model.Reviser) error {
	tables, err := l.lock(ctx, table, log)
	if err != nil {
		return err
	}
	main, changes := tables[0], tables[1]
	defer main.session.close()
	scan := func(columns []value.Column, take func([]value.Value) error) error {
		return main.read(ctx, columns, take)
	}
	main.load, changes.load, err = revise(model.Stored{Table: main.existing, Log: changes.existing, Scan: scan})
	if err != nil || dryRun {
		return err
	}
	return tables.run(ctx, false)
}

// loadings are the tables of one transaction.
type loadings []*loading

// lock locks the first of some tables, which stands for them all, and inspects each. The caller closes their session.
func (l *Loader) lock(ctx context.Context, names ...string) (tables loadings, err error) {
	session, err := openSession(ctx, l.Writer, l.Syntax, names[0])
	if err != nil {
		return nil, err
	}
	err = l.Target.Lock(ctx, session)
	for _, name := range names {
		table := &loading{Loader: l, session: session.sessionFor(l.Syntax, name)}
		if tables = append(tables, table); err == nil {
			err = table.inspect(ctx)
		}
	}
	if err != nil {
		session.close()
		return nil, fmt.Errorf("cannot inspect the table: %w", err)
	}
	return tables, nil
}

// run shapes all the tables first, since on some engines that commits.
func (tables loadings) run(ctx context.Context, dryRun bool) (err error) {
	for _, table := range tables {
		if err == nil && !dryRun {
			err = table.shape(ctx)
		}
	}
	session := tables[0].session
	if err == nil {
		err = session.Begin(ctx)
	}
	for _, table := range tables {
		if err == nil {
			table.loaded, err = table.changeRows(ctx, dryRun)
		}
	}
	if err != nil || dryRun {
		return err
	}
	return session.tx.Commit()
}

func (l *loading) changeRows(ctx context.Context, dryRun bool) (model.Loaded, error) {
	switch mode := l.load.Mode; {
	case mode != model.Replace && l.load.Rows == 0:
		return model.Loaded{}, nil
	case mode != model.Append && l.load.Identifier != nil && l.existing != nil:
		return l.merge(ctx, dryRun)
	default:
		return l.insertAll(ctx, dryRun)
	}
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
