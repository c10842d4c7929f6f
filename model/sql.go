package model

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

	"sheetsync/model/value"
)

// sqlSource is a warehouse behind a database/sql driver.
type sqlSource struct {
	db      *sqlx.DB
	decoder func(typeName string) decoder

	// The rest is optional.
	noTransactions bool // the engine has no read-only ones
	bind           func(value.Value) any
	// describe learns a result's types ahead, where the result itself would not tell enough.
	describe func(context.Context, statement) ([]column, error)
	// cast returns an expression around %s for a type that must be converted on the server, or "".
	cast func(typeName string) string
	// watch cancels the transaction's query on the server if ctx ends, where the driver does not.
	watch func(context.Context, *sqlx.Tx) (stop func(), err error)
	// isUnmade reports that the database is a file which only a load would create.
	isUnmade func() bool
	// spare is the engine's second pool, if it has one.
	spare *sqlx.DB
}

type column struct{ name, typeName string }

// ErrQuery is a query that the warehouse refused, or that broke off.
var ErrQuery = errors.New("the query failed")

// ConnectError is a failure to reach or sign in to a warehouse.
type ConnectError struct{ cause error }

func (e ConnectError) Unwrap() error { return e.cause }

func (e ConnectError) Error() string {
	next := "check its URL and password, and that it is running"
	if text := strings.ToLower(e.cause.Error()); strings.Contains(text, "tls") || strings.Contains(text, "ssl") {
		next = "TLS with a verified certificate is the default for other machines; docs/warehouses.md shows how to trust a private one, or turn it off"
	}
	return fmt.Sprintf("cannot connect to the warehouse: %v; %s", e.cause, next)
}

func openPool(connector driver.Connector) *sqlx.DB {
	db := sql.OpenDB(connector)
	db.SetMaxIdleConns(4)
	db.SetConnMaxIdleTime(2 * time.Minute)
	return sqlx.NewDb(db, "")
}

func (s *sqlSource) Close() error {
	if s.spare != nil {
		return errors.Join(s.db.Close(), s.spare.Close())
	}
	return s.db.Close()
}

func (s *sqlSource) query(ctx context.Context, st statement, into Consumer) error {
	var described []column
	if s.describe != nil {
		// If describing fails, the query itself gives the better message.
		var err error
		if described, err = s.describe(ctx, st); errors.As(err, new(ConnectError)) {
			return err
		}
		st = s.withCasts(st, described)
	}
	return s.readOnly(ctx, s.db, st, func(rows *sqlx.Rows, columns []column) error {
		if len(described) == len(columns) {
			columns = described
		}
		return s.scan(rows, columns, into)
	})
}

// readOnly runs one prepared statement, which cannot hold a second, in a transaction that cannot write.
func (s *sqlSource) readOnly(ctx context.Context, db *sqlx.DB, st statement, use func(*sqlx.Rows, []column) error) error {
	var session sqlx.PreparerContext = db
	if !s.noTransactions {
		tx, err := db.BeginTxx(ctx, &sql.TxOptions{ReadOnly: true})
		if err != nil {
			return ConnectError{err}
		}
		defer rollBack(tx)
		session = tx
		if s.watch != nil {
			stop, err := s.watch(ctx, tx)
			if err != nil {
				return err
			}
			defer stop()
		}
	}
	prepared, err := sqlx.PreparexContext(ctx, session, st.sql)
	if err != nil {
		return queryError(err)
	}
	defer prepared.Close()
	rows, err := prepared.QueryxContext(ctx, s.arguments(st)...)
	if err != nil {
		return queryError(err)
	}
	defer rows.Close()
	columns, err := columnsOf(rows)
	if err != nil {
		return err
	}
	return use(rows, columns)
}

func columnsOf(rows *sqlx.Rows) ([]column, error) {
	types, err := rows.ColumnTypes()
	columns := make([]column, len(types))
	for i, t := range types {
		columns[i] = column{t.Name(), strings.ToUpper(t.DatabaseTypeName())}
	}
	return columns, queryError(err)
}

// rollBack ends a transaction that has either committed or failed for a better-known reason.
func rollBack(tx *sqlx.Tx) { _ = tx.Rollback() }

func queryError(err error) error {
	if err == nil || errors.As(err, new(ConnectError)) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrQuery, err)
}

// describeIn describes statements by running them for no rows.
func (s *sqlSource) describeIn(db *sqlx.DB) func(context.Context, statement) ([]column, error) {
	return func(ctx context.Context, st statement) (described []column, err error) {
		err = s.readOnly(ctx, db, st.withoutRows(), func(_ *sqlx.Rows, columns []column) error {
			described = columns
			return nil
		})
		return described, err
	}
}

func (s *sqlSource) withCasts(st statement, columns []column) statement {
	names, expressions, needed := make([]string, len(columns)), make([]string, len(columns)), false
	for i, c := range columns {
		names[i] = "c" + strconv.Itoa(i)
		expressions[i] = names[i]
		if s.cast != nil && s.cast(c.typeName) != "" {
			expressions[i], needed = fmt.Sprintf(s.cast(c.typeName), names[i]), true
		}
	}
	if needed {
		st.sql = fmt.Sprintf("with sheetsync_model(%s) as (\n%s\n) select %s from sheetsync_model",
			strings.Join(names, ", "), st.sql, strings.Join(expressions, ", "))
	}
	return st
}

func (s *sqlSource) arguments(st statement) []any {
	bind := s.bind
	if bind == nil {
		bind = argument
	}
	args := make([]any, len(st.args))
	for i, arg := range st.args {
		args[i] = bind(arg)
	}
	return args
}

// argument returns what to hand a driver for a value. Dates go as text, which no zone can shift.
func argument(v value.Value) any {
	switch v.Kind {
	case value.Null:
		return nil
	case value.Bool:
		return v.Bool
	case value.Float:
		return v.Float
	case value.Integer, value.Decimal:
		if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			return n
		}
		if f, err := strconv.ParseFloat(v.Text, 64); err == nil {
			return f
		}
	case value.DateTime:
		return strings.Replace(v.String(), "T", " ", 1)
	default:
	}
	return v.String()
}

func (s *sqlSource) scan(rows *sqlx.Rows, columns []column, into Consumer) error {
	names, targets := make([]string, len(columns)), make([]any, len(columns))
	values := make([]value.Value, len(columns))
	for i, c := range columns {
		names[i], targets[i] = c.name, &scanner{s.decoder(c.typeName), &values[i]}
	}
	if err := into.Columns(names); err != nil {
		return err
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return queryError(err)
		}
		if err := into.Row(values); err != nil {
			return err
		}
	}
	return queryError(rows.Err())
}

// scanner decodes a driver's value straight into its place.
type scanner struct {
	decode decoder
	into   *value.Value
}

func (s *scanner) Scan(raw any) error {
	*s.into = value.Value{}
	if raw != nil {
		*s.into = s.decode(raw)
	}
	return nil
}
