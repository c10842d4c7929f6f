package model

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/jmoiron/sqlx"

	"sheetsync/model/value"
)

// LoadMode is what an import does with the rows that a table has.
type LoadMode string

// The load modes.
const (
	Replace LoadMode = "replace"
	Append  LoadMode = "append"
	Upsert  LoadMode = "upsert"
)

// Choices lists the load modes.
func (LoadMode) Choices() []string { return []string{"replace", "append", "upsert"} }

// Load is rows for a table, and the columns that it must have to hold them.
type Load struct {
	Mode         LoadMode
	Columns      []value.Column // one whose kind differs from the table's is retyped
	Identifier   []int          // which of them
	Rows         int
	Row          func(i int, into []value.Value)
	CreateClause string
	Adopt        bool
}

// Loaded counts what a load did.
type Loaded struct{ Added, Updated, Unchanged, Deleted int }

// target is how to load tables into one kind of warehouse.
type target struct {
	longestName      int // in bytes
	transactionalDDL bool
	loadsInSpare     bool
	types            map[value.Kind]string
	keyText          string // the type of a text identifier, if ordinary text cannot be indexed

	lock    func(*loader) error // against other imports of the table
	inspect func(*loader) (columns []declared, comment string, err error)
	// A comment is set by a statement of its own, or is an option of the table.
	comment       func(l *loader, text string) error
	commentOption func(text string) string
	retype        func(l *loader, column, to string) error
	insert        func(l *loader, table, columns string, rows rowSource) error
	stage         string // makes an empty temporary table, given its name, columns and model
	update        func(table, stage, match string, columns []string) string
}

type rowSource = iter.Seq[[]value.Value]

// LongestName is the most bytes that the name of a table or column may have.
func (d Dialect) LongestName() int { return d.target.longestName }

// loader is one load of one table.
type loader struct {
	*target
	syntax syntax
	source *sqlSource
	ctx    context.Context
	conn   *sqlx.Conn
	tx     *sqlx.Tx
	db     interface { // the transaction, once there is one
		sqlx.QueryerContext
		sqlx.ExecerContext
		PrepareContext(context.Context, string) (*sql.Stmt, error)
	}
	parts      []string
	name       string // quoted
	oldComment string
}

// Load locks a table, asks plan what to load given the table as it is (nil if it is
// missing), and changes its rows in one transaction: readers see the old ones or the new.
// A dry run only counts.
func (w *Warehouse) Load(ctx context.Context, table string, dryRun bool, plan func(*value.Table) (Load, error)) (Loaded, error) {
	if source, ok := w.source.(*sqlSource); ok && dryRun && source.isUnmade != nil && source.isUnmade() {
		load, err := plan(nil)
		return Loaded{Added: load.Rows}, err
	}
	l, err := w.loader(ctx, table)
	if err != nil {
		return Loaded{}, err
	}
	defer l.close()
	existing, err := l.describe()
	if err != nil {
		return Loaded{}, fmt.Errorf("cannot inspect the table: %w", err)
	}
	load, err := plan(existing)
	if err != nil {
		return Loaded{}, err
	}
	loaded, err := l.load(load, existing, dryRun)
	if err != nil {
		return Loaded{}, fmt.Errorf("loading failed, and the table has its old rows: %w", err)
	}
	return loaded, nil
}

func (w *Warehouse) loader(ctx context.Context, table string) (*loader, error) {
	source, ok := w.source.(*sqlSource)
	parts := w.syntax.tableParts(table)
	switch {
	case !ok || !w.CanLoad():
		return nil, errors.New("imports load into PostgreSQL, MySQL and SQLite only")
	case len(parts) == 0 || len(parts[len(parts)-1]) > w.LongestName():
		return nil, fmt.Errorf("the name of a table here has 1 to %d bytes; choose another than %q", w.LongestName(), table)
	}
	l := &loader{target: w.target, syntax: w.syntax, source: source, ctx: ctx, parts: parts, name: w.syntax.names(parts, ".")}
	pool := source.db
	if l.loadsInSpare {
		pool = source.spare
	}
	// After a restart of the server, each idle connection fails once.
	for tries := pool.Stats().Idle; ; tries-- {
		var err error
		if l.conn, err = pool.Connx(ctx); err != nil {
			return nil, ConnectError{err}
		}
		l.db, err = l.conn, l.conn.PingContext(ctx)
		if err == nil {
			return l, nil
		}
		l.close()
		if tries <= 0 {
			return nil, ConnectError{err}
		}
	}
}

// close discards the connection, and with it any lock, setting or temporary table.
func (l *loader) close() {
	if l.tx != nil {
		rollBack(l.tx)
	}
	_ = l.conn.Raw(func(any) error { return driver.ErrBadConn })
}

func (l *loader) begin() (err error) {
	if l.tx == nil {
		l.tx, err = l.conn.BeginTxx(l.ctx, nil)
		l.db = l.tx
	}
	return err
}

func (l *loader) load(load Load, existing *value.Table, dryRun bool) (Loaded, error) {
	loaded := Loaded{Added: load.Rows}
	if load.Mode == Replace && existing != nil {
		loaded.Deleted = existing.Rows
	}
	if !dryRun {
		if err := l.shape(load, existing); err != nil {
			return loaded, err
		}
	}
	if err := l.begin(); err != nil {
		return loaded, err
	}
	var err error
	switch {
	case load.Mode == Upsert && existing != nil:
		loaded, err = l.upsert(load, existing, dryRun)
	case dryRun:
	case load.Mode == Replace:
		// DELETE, since TRUNCATE commits on some engines and shows readers an empty table on others.
		if err := l.exec("delete from %s", l.name); err != nil {
			return loaded, err
		}
		fallthrough
	default:
		err = l.insert(l, l.name, l.columnList(load.Columns), load.rows(func(int) bool { return true }))
	}
	if err != nil || dryRun {
		return loaded, err
	}
	return loaded, l.tx.Commit()
}

func (load Load) rows(wanted func(i int) bool) rowSource {
	return func(yield func([]value.Value) bool) {
		row := make([]value.Value, len(load.Columns))
		for i := range load.Rows {
			if !wanted(i) {
				continue
			}
			load.Row(i, row)
			if !yield(row) {
				return
			}
		}
	}
}

// insertRows sends many rows in each statement, for engines without COPY.
func insertRows(l *loader, table, columns string, rows rowSource) error {
	const mostArguments, mostBytes = 900, 1 << 20
	var args []any
	count, size := 0, 0
	flush := func() error {
		if count == 0 {
			return nil
		}
		tuple := ",(" + strings.Repeat(",?", len(args)/count)[1:] + ")"
		_, err := l.db.ExecContext(l.ctx, fmt.Sprintf("insert into %s (%s) values %s", table, columns, strings.Repeat(tuple, count)[1:]), args...)
		args, count, size = args[:0], 0, 0
		return err
	}
	for row := range rows {
		for _, v := range row {
			if v.Kind == value.Instant {
				v = value.OfTime(value.DateTime, v.Time.UTC()) // the zone of the session
			}
			args, size = append(args, argument(v)), size+len(v.Text)
		}
		count++
		if len(args) >= mostArguments || size >= mostBytes {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

func (l *loader) exec(format string, parts ...any) error {
	return l.execAll(fmt.Sprintf(format, parts...))
}

func (l *loader) execAll(statements ...string) error {
	for _, statement := range statements {
		if _, err := l.db.ExecContext(l.ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) columnList(columns []value.Column) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return l.syntax.names(names, ", ")
}

func (l *loader) bareName() string { return l.parts[len(l.parts)-1] }

func (l *loader) schema() string { return strings.Join(l.parts[:len(l.parts)-1], ".") }
