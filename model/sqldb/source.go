// Package sqldb is what the engines with a database/sql driver share.
//
// A Source runs models in read-only transactions. A Loader adds imports to it, and leaves
// to a Target the statements that differ between engines, which run in a Session.
package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"sheetsync/model"
	"sheetsync/model/decode"
	"sheetsync/model/value"
)

// Source is a warehouse behind a database/sql driver. All but Pool and Decoder is optional.
type Source struct {
	Pool    *sqlx.DB
	Decoder func(typeName string) decode.Func

	// Spare is a second pool of the engine's, which closes with the first.
	Spare *sqlx.DB
	// NoTransactions says that the engine has no read-only ones.
	NoTransactions bool
	// Bind takes the place of Argument.
	Bind func(value.Value) any
	// Describe learns a result's types ahead, where the result itself would not tell enough.
	Describe func(context.Context, model.Statement) ([]Column, error)
	// Cast returns an expression around %s for a type that must be converted on the server, or "".
	Cast func(typeName string) string
	// Watch cancels the transaction's query on the server if ctx ends, where the driver does not.
	Watch func(context.Context, *sqlx.Tx) (stop func(), err error)
}

// OpenPool returns a pool that keeps few connections, and none for long.
func OpenPool(connector driver.Connector) *sqlx.DB {
	db := sql.OpenDB(connector)
	db.SetMaxIdleConns(4)
	db.SetConnMaxIdleTime(2 * time.Minute)
	return sqlx.NewDb(db, "")
}

// Close implements model.Source.
func (s *Source) Close() error {
	if s.Spare != nil {
		return errors.Join(s.Pool.Close(), s.Spare.Close())
	}
	return s.Pool.Close()
}

// Query implements model.Source.
func (s *Source) Query(ctx context.Context, statement model.Statement, into model.Consumer) error {
	var described []Column
	if s.Describe != nil {
		// If describing fails in any other way, the query itself gives the better message.
		var err error
		if described, err = s.Describe(ctx, statement); errors.As(err, new(model.ConnectError)) {
			return err
		}
		statement = s.withCasts(statement, described)
	}
	return s.readOnly(ctx, s.Pool, statement, func(rows *sqlx.Rows, columns []Column) error {
		if len(described) == len(columns) {
			columns = described
		}
		return s.scan(rows, columns, into)
	})
}

// DescribeIn returns a Describe that runs statements for no rows.
func (s *Source) DescribeIn(pool *sqlx.DB) func(context.Context, model.Statement) ([]Column, error) {
	return func(ctx context.Context, statement model.Statement) (described []Column, err error) {
		err = s.readOnly(ctx, pool, statement.WithoutRows(), func(_ *sqlx.Rows, columns []Column) error {
			described = columns
			return nil
		})
		return described, err
	}
}

// readOnly runs one prepared statement, which cannot hold a second, in a transaction that cannot write.
func (s *Source) readOnly(
	ctx context.Context, pool *sqlx.DB, statement model.Statement, use func(*sqlx.Rows, []Column) error,
) error {
	session, end, err := s.beginReadOnly(ctx, pool)
	if err != nil {
		return err
	}
	defer end()
	prepared, err := sqlx.PreparexContext(ctx, session, statement.SQL)
	if err != nil {
		return model.QueryError(err)
	}
	defer prepared.Close()
	rows, err := prepared.QueryxContext(ctx, s.arguments(statement)...)
	if err != nil {
		return model.QueryError(err)
	}
	defer rows.Close()
	columns, err := columnsOf(rows)
	if err != nil {
		return err
	}
	return use(rows, columns)
}

func (s *Source) beginReadOnly(ctx context.Context, pool *sqlx.DB) (_ sqlx.PreparerContext, end func(), _ error) {
	if s.NoTransactions {
		return pool, func() {}, nil
	}
	tx, err := pool.BeginTxx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, nil, model.ConnectError{Cause: err}
	}
	if s.Watch == nil {
		return tx, func() { rollBack(tx) }, nil
	}
	stop, err := s.Watch(ctx, tx)
	if err != nil {
		rollBack(tx)
		return nil, nil, err
	}
	return tx, func() {
		stop()
		rollBack(tx)
	}, nil
}

// rollBack ends a transaction that has either committed or failed for a better-known reason.
func rollBack(tx *sqlx.Tx) { _ = tx.Rollback() }

func (s *Source) withCasts(statement model.Statement, columns []Column) model.Statement {
	var names, expressions []string
	needed := false
	for i, column := range columns {
		name := "c" + strconv.Itoa(i)
		expression := name
		if s.Cast != nil && s.Cast(column.Type) != "" {
			expression = fmt.Sprintf(s.Cast(column.Type), name)
			needed = true
		}
		names = append(names, name)
		expressions = append(expressions, expression)
	}
	if needed {
		statement.SQL = fmt.Sprintf("with sheetsync_model(%s) as (\n%s\n) select %s from sheetsync_model",
			strings.Join(names, ", "), statement.SQL, strings.Join(expressions, ", "))
	}
	return statement
}

func (s *Source) arguments(statement model.Statement) []any {
	bind := s.Bind
	if bind == nil {
		bind = Argument
	}
	args := make([]any, len(statement.Args))
	for i, arg := range statement.Args {
		args[i] = bind(arg)
	}
	return args
}
