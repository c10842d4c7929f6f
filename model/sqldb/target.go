package sqldb

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"sheetsync/model/value"
)

// Target is the statements of a load that differ between engines. Each concerns the session's table.
// Names that it is given are quoted already.
type Target interface {
	// Lock keeps other imports from the table until the session ends, and bounds the wait for any other lock.
	// It begins the transaction, if the engine can change a table's shape inside one.
	Lock(ctx context.Context, s *Session) error
	// Inspect returns the table's columns, which are none if it is missing, and its comment.
	Inspect(ctx context.Context, s *Session) (columns []Column, comment string, err error)
	// Dependents returns the tables that a delete would cascade to.
	Dependents(ctx context.Context, s *Session) ([]string, error)
	// Type returns the SQL type for a kind of column.
	Type(kind value.Kind, isIdentifier bool) string
	// Create makes the table. Options follow its list of columns.
	Create(ctx context.Context, s *Session, columns, options, comment string) error
	Comment(ctx context.Context, s *Session, comment string) error
	Retype(ctx context.Context, s *Session, column, to string) error
	// Insert adds rows to the named table, which may be the stage.
	Insert(ctx context.Context, s *Session, table, columns string, rows Rows) error
	// Stage returns the statement that makes an empty temporary table with some columns of another.
	Stage(stage, columns, table string) string
	// Update returns the statement that copies columns from the stage s to the table t, where match holds.
	Update(table, stage, match string, columns []string) string
	// Delete returns the statement that deletes the rows whose keys are among the stage's.
	Delete(table, stage string, keys, staged []string) string
}

// LockWait is how long a load waits for somebody else's lock, in seconds. Readers may be queueing behind it.
const LockWait = 20

// Rows yields rows in one buffer.
type Rows = iter.Seq[[]value.Value]

// Standard has the methods of a Target that most engines can share.
type Standard struct{}

// Stage implements Target.
func (Standard) Stage(stage, columns, table string) string {
	return fmt.Sprintf("create temporary table %s as select %s from %s limit 0", stage, columns, table)
}

// Update implements Target.
func (Standard) Update(table, stage, match string, columns []string) string {
	return fmt.Sprintf("update %s as t set %s from %s as s where %s", table, Assignments("", columns), stage, match)
}

// Delete implements Target.
func (Standard) Delete(table, stage string, keys, staged []string) string {
	const statement = "delete from %s where (%s) in (select %s from %s)"
	return fmt.Sprintf(statement, table, strings.Join(keys, ", "), strings.Join(staged, ", "), stage)
}

// Assignments returns a SET list that takes each column from the stage s.
func Assignments(prefix string, columns []string) string {
	list := make([]string, len(columns))
	for i, column := range columns {
		list[i] = prefix + column + " = s." + column
	}
	return strings.Join(list, ", ")
}

// Insert implements Target, with many rows in each statement.
func (Standard) Insert(ctx context.Context, s *Session, table, columns string, rows Rows) error {
	const mostArguments, mostBytes = 900, 1 << 20
	var args []any
	var count, size int
	flush := func() error {
		if count == 0 {
			return nil
		}
		tuples := repeatList("("+repeatList("?", len(args)/count)+")", count)
		_, err := s.ExecContext(ctx, fmt.Sprintf("insert into %s (%s) values %s", table, columns, tuples), args...)
		args, count, size = args[:0], 0, 0
		return err
	}
	for row := range rows {
		for _, v := range row {
			if v.Kind == value.Instant {
				v = value.OfTime(value.DateTime, v.Time.UTC()) // the zone of the session
			}
			args = append(args, Argument(v))
			size += len(v.Text)
		}
		count++
		if len(args) < mostArguments && size < mostBytes {
			continue
		}
		if err := flush(); err != nil {
			return err
		}
	}
	return flush()
}

func repeatList(item string, count int) string { return strings.Repeat(","+item, count)[1:] }
