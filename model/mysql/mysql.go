// Package mysql has the Engine for MySQL and MariaDB.
package mysql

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

	"sheetsync/model"
	"sheetsync/model/decode"
	"sheetsync/model/sqldb"
	"sheetsync/model/value"
)

// Engine is MySQL.
var Engine = model.Engine{Class: class, Syntax: syntax, Open: open, LongestName: 64, Schema: database}

func database(u *url.URL) string { return strings.TrimPrefix(u.Path, "/") }

var syntax = model.Syntax{
	Tokens: model.Tokens(`--\s[^\n]*|#[^\n]*|/\*.*?\*/`, model.EscapedSingle, model.EscapedDouble, model.Backticks),
	Quote:  "`",
}

func open(u *url.URL, _ model.Settings) (model.Source, error) {
	config, err := configOf(u)
	if err != nil {
		return nil, err
	}
	reader, err := mysql.NewConnector(config)
	if err != nil {
		return nil, model.ConnectError{Cause: err}
	}
	// The driver tells a TINYINT(1) only by turning every value in it into a boolean,
	// so that view is used to describe a query and never to read it.
	_ = config.Apply(mysql.TinyInt1IsBool(true)) // this option cannot fail
	describer, err := mysql.NewConnector(config)
	if err != nil {
		return nil, model.ConnectError{Cause: err}
	}
	source := &sqldb.Source{Pool: sqldb.OpenPool(reader), Spare: sqldb.OpenPool(describer), Decoder: decoder}
	source.Describe = source.DescribeIn(source.Spare)
	source.Watch = func(ctx context.Context, tx *sqlx.Tx) (func(), error) { return killOnCancel(ctx, tx, source.Spare) }
	return &sqldb.Loader{Source: source, Writer: source.Pool, Syntax: syntax, Target: target{}}, nil
}

// killOnCancel is needed because the driver only closes the socket, and the server would run on.
func killOnCancel(ctx context.Context, tx *sqlx.Tx, spare *sqlx.DB) (stop func(), err error) {
	var id int64
	if err := tx.GetContext(ctx, &id, "select connection_id()"); err != nil {
		return nil, model.ConnectError{Cause: err}
	}
	return model.OnCancel(ctx, func(ctx context.Context) {
		_, _ = spare.ExecContext(ctx, fmt.Sprintf("kill query %d", id)) // it may have ended already
	}), nil
}

func configOf(u *url.URL) (*mysql.Config, error) {
	options := u.Query()
	model.SetDefault(options, "tls", fmt.Sprint(!model.IsLocal(u.Hostname())))
	model.SetDefault(options, "timeout", model.ConnectTimeout.String())
	options.Set("time_zone", "'+00:00'") // so that a TIMESTAMP arrives in a known zone
	address := net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "3306"))
	config, err := mysql.ParseDSN("tcp(" + address + ")/?" + options.Encode())
	if err != nil {
		return nil, model.ConnectError{Cause: err}
	}
	config.User = u.User.Username()
	config.Passwd, _ = u.User.Password()
	config.DBName = strings.TrimPrefix(u.Path, "/")
	config.ParseTime = false
	config.MultiStatements = false
	config.Logger = &mysql.NopLogger{}
	return config, nil
}

var decoder = decode.ByType(map[string]decode.Func{
	"BOOLEAN":         decode.Bool,
	"DECIMAL":         decode.Decimal,
	"UNSIGNED BIGINT": decode.Decimal,
	"BIT":             decode.FromText(fromBits),
	"JSON":            decode.JSON,
	"DATE":            decodeTime(value.Date),
	"DATETIME":        decodeTime(value.DateTime),
	"TIMESTAMP":       decodeTime(value.Instant),
	"TIME":            decode.ISO,
	"BINARY":          decode.Hex,
	"VARBINARY":       decode.Hex,
	"TINYBLOB":        decode.Hex,
	"BLOB":            decode.Hex,
	"MEDIUMBLOB":      decode.Hex,
	"LONGBLOB":        decode.Hex,
	"GEOMETRY":        decode.Hex,
	"VECTOR":          decode.Hex,
})

func fromBits(bits string) value.Value {
	return value.OfDecimal(new(big.Int).SetBytes([]byte(bits)).String())
}

func decodeTime(kind value.Kind) decode.Func {
	return decode.FromText(func(text string) value.Value {
		if strings.HasPrefix(text, "0000-00-00") {
			return value.Value{} // MySQL's way to say no date
		}
		v := decode.ISO(text)
		if v.IsTemporal() {
			v.Kind = kind
		}
		return v
	})
}

func class(err error) string {
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return fmt.Sprintf("error %d, %s", e.Number, e.SQLState[:])
	}
	return ""
}
