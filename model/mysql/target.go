package mysql

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"

	"sheetsync/model"
	"sheetsync/model/sqldb"
	"sheetsync/model/value"
)

// target is the sqldb.Target for MySQL, where a change of a table's shape commits by itself.
type target struct{ sqldb.Standard }

const exactText = " character set utf8mb4 collate utf8mb4_bin"

var types = map[value.Kind]string{
	value.Text:     "mediumtext" + exactText,
	value.Integer:  "bigint",
	value.Decimal:  "double",
	value.Bool:     "boolean",
	value.Duration: "double comment 'seconds'",
	value.Date:     "date",
	value.Time:     "time(3)",
	value.DateTime: "datetime(3)",
}

func (target) Type(kind value.Kind, isIdentifier bool) string {
	if kind == value.Text && isIdentifier {
		return "varchar(255)" + exactText // mediumtext cannot be indexed
	}
	return types[kind]
}

func (target) Lock(ctx context.Context, s *sqldb.Session) error {
	// Without strict mode, a value that does not fit is cut short instead of refused.
	const settings = "set session sql_mode = concat(@@sql_mode, ',STRICT_ALL_TABLES'), " +
		"lock_wait_timeout = %d, innodb_lock_wait_timeout = %[1]d"
	if err := s.Run(ctx, fmt.Sprintf(settings, sqldb.LockWait)); err != nil {
		return err
	}
	var current string
	if err := sqlx.GetContext(ctx, s, &current, "select coalesce(database(), '')"); err != nil {
		return err
	}
	// The name of a lock is short, and the server may not mind a table's letter case.
	name := sha256.Sum256([]byte(strings.ToLower("sheetsync." + cmp.Or(s.Schema, current) + "." + s.Name)))
	var granted bool
	err := sqlx.GetContext(ctx, s, &granted, "select get_lock(?, 1800)", hex.EncodeToString(name[:]))
	if err == nil && !granted {
		return errors.New("another import has been loading the table for half an hour")
	}
	return err
}

func (target) Inspect(ctx context.Context, s *sqldb.Session) (columns []sqldb.Column, comment string, err error) {
	const (
		where       = " where table_schema = coalesce(nullif(?, ''), database()) and table_name = ?"
		getComment  = "select table_comment from information_schema.tables" + where
		listColumns = `select column_name as name, coalesce(collation_name, '') as "collation",
				if(column_type = 'double' and column_comment = 'seconds', 'duration', column_type) as type
			from information_schema.columns` + where +
			" and column_name <> '" + rowNumber + "' order by ordinal_position"
	)
	if err := sqlx.SelectContext(ctx, s, &columns, listColumns, s.Schema, s.Name); err != nil || columns == nil {
		return nil, "", err
	}
	err = sqlx.GetContext(ctx, s, &comment, getComment, s.Schema, s.Name)
	return columns, comment, err
}

func (target) Dependents(ctx context.Context, s *sqldb.Session) (tables []string, err error) {
	const list = `select distinct table_name from information_schema.referential_constraints
		where unique_constraint_schema = coalesce(nullif(?, ''), database()) and referenced_table_name = ?
			and table_name <> referenced_table_name and delete_rule in ('CASCADE', 'SET NULL', 'SET DEFAULT')`
	err = sqlx.SelectContext(ctx, s, &tables, list, s.Schema, s.Name)
	return tables, err
}

// rowNumber is the key of a table that needs none, on a server that insists. SELECT * leaves it out.
const rowNumber = "sheetsync_row"

func (target) Create(ctx context.Context, s *sqldb.Session, columns, options, comment string) error {
	create := func(columns string) error {
		return s.Run(ctx,
			fmt.Sprintf("create table %s (%s) comment = %s %s", s.Table, columns, model.Escaped(comment), options))
	}
	const needsKey, needsKeyOnMariaDB = 3750, 1173
	err := create(columns)
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok && (e.Number == needsKey || e.Number == needsKeyOnMariaDB) {
		return create(columns + ", " + rowNumber + " bigint auto_increment primary key invisible")
	}
	return err
}

func (target) Comment(ctx context.Context, s *sqldb.Session, comment string) error {
	return s.Run(ctx, fmt.Sprintf("alter table %s comment = %s", s.Table, model.Escaped(comment)))
}

func (target) Stage(stage, columns, table string) string {
	return fmt.Sprintf("create temporary table %s (%s bigint auto_increment primary key) select %s from %s limit 0",
		stage, rowNumber, columns, table)
}

func (target) Retype(ctx context.Context, s *sqldb.Session, column string, _ value.Kind, to string) error {
	return s.Run(ctx, fmt.Sprintf("alter table %s modify %s %s", s.Table, column, to))
}

func (target) Update(table, stage, match string, columns []string) string {
	return fmt.Sprintf("update %s as t join %s as s on %s set %s", table, stage, match,
		sqldb.Assignments("t.", columns))
}

// Delete names its table twice, since only then does MariaDB read the stage just once.
func (target) Delete(table, stage string, keys, staged []string) string {
	const statement = "delete %s from %[1]s where (%s) in (select %s from %s)"
	return fmt.Sprintf(statement, table, strings.Join(keys, ", "), strings.Join(staged, ", "), stage)
}
