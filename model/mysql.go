package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"

	"sheetsync/model/value"
)

var mysqlEngine = engine{
	syntax: syntax{token: tokens(`--\s[^\n]*|#[^\n]*|/\*.*?\*/`, escapedSingle, escapedDouble, backticks), quote: "`"},
	open:   openMySQL,
	target: &mysqlTarget,
}

func openMySQL(u *url.URL, _ Settings) (source, error) {
	config, err := mysqlConfig(u)
	if err != nil {
		return nil, err
	}
	reader, err := mysql.NewConnector(config)
	if err != nil {
		return nil, ConnectError{err}
	}
	// The driver tells a TINYINT(1) only by turning every value in it into a boolean,
	// so that view is used to describe a query and never to read it.
	_ = config.Apply(mysql.TinyInt1IsBool(true)) // this option cannot fail
	describer, err := mysql.NewConnector(config)
	if err != nil {
		return nil, ConnectError{err}
	}
	s := &sqlSource{db: openPool(reader), spare: openPool(describer), decoder: mysqlDecoder}
	s.describe = s.describeIn(s.spare)
	// On cancel the driver only closes the socket, and the server would run on.
	s.watch = func(ctx context.Context, tx *sqlx.Tx) (func(), error) {
		var id int64
		if err := tx.GetContext(ctx, &id, "select connection_id()"); err != nil {
			return nil, ConnectError{err}
		}
		return onCancel(ctx, func(ctx context.Context) {
			_, _ = s.spare.ExecContext(ctx, fmt.Sprintf("kill query %d", id)) // it may have ended already
		}), nil
	}
	return s, nil
}

func mysqlConfig(u *url.URL) (*mysql.Config, error) {
	options := u.Query()
	setDefault(options, "tls", fmt.Sprint(!isLocal(u.Hostname())))
	setDefault(options, "timeout", connectTimeout.String())
	options.Set("time_zone", "'+00:00'") // so that a TIMESTAMP arrives in a known zone
	config, err := mysql.ParseDSN("tcp(" + net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "3306")) + ")/?" + options.Encode())
	if err != nil {
		return nil, ConnectError{err}
	}
	config.User, config.DBName = u.User.Username(), strings.TrimPrefix(u.Path, "/")
	config.Passwd, _ = u.User.Password()
	config.ParseTime, config.MultiStatements, config.Logger = false, false, &mysql.NopLogger{}
	return config, nil
}

var mysqlDecoder = byType(map[string]decoder{
	"BOOLEAN": asBool, "DECIMAL": asDecimal, "UNSIGNED BIGINT": asDecimal, "JSON": asJSON,
	"DATE": mysqlTime(value.Date), "DATETIME": mysqlTime(value.DateTime), "TIMESTAMP": mysqlTime(value.Instant), "TIME": asISO,
	"BINARY": asHex, "VARBINARY": asHex, "TINYBLOB": asHex, "BLOB": asHex, "MEDIUMBLOB": asHex, "LONGBLOB": asHex, "GEOMETRY": asHex, "VECTOR": asHex,
	"BIT": fromText(func(bits string) value.Value { return value.OfDecimal(new(big.Int).SetBytes([]byte(bits)).String()) }),
})

func mysqlTime(kind value.Kind) decoder {
	return fromText(func(text string) value.Value {
		v := asISO(text)
		switch {
		case strings.HasPrefix(text, "0000-00-00"):
			return value.Value{} // MySQL's way to say no date
		case v.IsTemporal():
			v.Kind = kind
		}
		return v
	})
}

var mysqlTarget = target{
	longestName: 64,
	types: map[value.Kind]string{
		value.Text: "mediumtext character set utf8mb4 collate utf8mb4_bin", value.Integer: "bigint", value.Decimal: "double", value.Bool: "boolean",
		value.Date: "date", value.Time: "time(3)", value.DateTime: "datetime(3)",
	},
	keyText: "varchar(255) character set utf8mb4 collate utf8mb4_bin",
	lock: func(l *loader) error {
		// Without strict mode, a value that does not fit is cut short instead of refused.
		if err := l.exec("set session sql_mode = concat(@@sql_mode, ',STRICT_ALL_TABLES')"); err != nil {
			return err
		}
		var granted bool
		err := sqlx.GetContext(l.ctx, l.db, &granted, "select get_lock(md5(concat_ws('.', 'sheetsync', database(), ?)), 1800)", l.name)
		if err == nil && !granted {
			return errors.New("another import has been loading the table for half an hour")
		}
		return err
	},
	inspect: func(l *loader) (columns []declared, comment string, err error) {
		const where = " where table_schema = coalesce(nullif(?, ''), database()) and table_name = ?"
		err = sqlx.SelectContext(l.ctx, l.db, &columns,
			"select column_name as name, column_type as type from information_schema.columns"+where+" order by ordinal_position", l.schema(), l.bareName())
		if err == nil && columns != nil {
			err = sqlx.GetContext(l.ctx, l.db, &comment, "select table_comment from information_schema.tables"+where, l.schema(), l.bareName())
		}
		return columns, comment, err
	},
	commentOption: func(text string) string {
		return " comment = '" + strings.NewReplacer(`\`, `\\`, "'", "''").Replace(text) + "'"
	},
	retype: func(l *loader, column, to string) error {
		return l.exec("alter table %s modify %s %s", l.name, column, to)
	},
	insert: insertRows,
	stage:  "create temporary table %s as select %s from %s limit 0",
	update: func(table, stage, match string, columns []string) string {
		return fmt.Sprintf("update %s as t join %s as s on %s set %s", table, stage, match, assignments("t.", columns))
	},
}
