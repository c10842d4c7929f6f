// Package databricks has the Engine for Databricks.
//
// It opens a URL such as:
//
//	databricks://token:TOKEN@HOST/sql/1.0/warehouses/ID
package databricks

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	_ "github.com/databricks/databricks-sql-go" // which takes some of its options only in a DSN
	dbsqlerr "github.com/databricks/databricks-sql-go/errors"
	"github.com/jmoiron/sqlx"
	"github.com/rs/zerolog"

	"sheetsync/model"
	"sheetsync/model/decode"
	"sheetsync/model/sqldb"
	"sheetsync/model/value"
)

// Engine is Databricks.
var Engine = model.Engine{
	Class: class,
	Syntax: model.Syntax{
		Tokens: model.Tokens(model.StandardComments,
			`[rR]'[^']*'|[rR]"[^"]*"`, model.EscapedSingle, model.EscapedDouble, model.Backticks),
		NestsComments: true,
		// These may follow WITH or FROM.
		Writes: regexp.MustCompile(` (insert) (?:into|overwrite|table) |\) (update|delete|merge|insert) [^,)]`),
		Quote:  "`",
		Parameter: model.Typed(":p", map[value.Kind]string{
			value.Integer:  "int",
			value.Decimal:  "decimal",
			value.Date:     "date",
			value.DateTime: "timestamp_ntz",
			value.Instant:  "timestamp",
		}),
	},
	Open: open,
}

func open(u *url.URL, _ model.Settings) (model.Source, error) {
	zerolog.SetGlobalLevel(zerolog.Disabled) // the driver's errors are returned as well
	address, err := dsn(u)
	if err != nil {
		return nil, err
	}
	pool, err := sqlx.Open("databricks", address)
	if err != nil {
		return nil, model.ConnectError{Cause: err}
	}
	pool.SetMaxIdleConns(0) // a session ends with its warehouse, and the driver would keep it
	source := &sqldb.Source{Pool: pool, Decoder: decoder, Transaction: sqldb.NoTransaction, Unprepared: true}
	source.Bind = func(n int, v value.Value) any { return sql.Named(fmt.Sprint("p", n), sqldb.Exact(v)) }
	plain := *source
	source.Refine = func(ctx context.Context, statement model.Statement, columns []sqldb.Column) {
		findWallClocks(ctx, &plain, statement, columns)
	}
	return source, nil
}

func dsn(u *url.URL) (string, error) {
	options := u.Query()
	err := model.CheckOptions(options,
		"catalog", "schema", "timezone", "authType", "clientID", "clientSecret", "useCloudFetch", "tls")
	token, hasToken := u.User.Password()
	switch authType := strings.ToLower(options.Get("authType")); {
	case err != nil:
		return "", err
	case strings.Trim(u.Path, "/") == "" || !hasToken && authType != "oauthm2m":
		return "", errors.New("the URL must read databricks://token:TOKEN@HOST/sql/1.0/warehouses/ID, " +
			"or have authType=OauthM2M with clientID and clientSecret in place of the token")
	case hasToken:
		u.User = url.UserPassword("token", token)
	}
	u.Scheme = "https"
	if cmp.Or(model.TakeOption(options, "tls"), fmt.Sprint(!model.IsLocal(u.Hostname()))) == "false" {
		u.Scheme = "http"
	}
	u.Host = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "443"))
	options.Set("enableTelemetry", "false")             // or the workspace would decide
	model.SetDefault(options, "useCloudFetch", "false") // so that results come from the workspace alone
	model.SetDefault(options, "timezone", "UTC")
	u.RawQuery = options.Encode()
	return u.String(), nil
}

// findWallClocks asks which timestamps have no zone, since a result gives all of them one type.
// If the server will not say, they are taken to have one.
func findWallClocks(ctx context.Context, source model.Source, statement model.Statement, columns []sqldb.Column) {
	if !slices.ContainsFunc(columns, func(c sqldb.Column) bool { return c.Type == "TIMESTAMP" }) {
		return
	}
	statement.SQL = "describe query " + statement.SQL
	at := 0
	_ = source.Query(ctx, statement, model.RowFunc(func(row []value.Value) error {
		if at < len(columns) && len(row) > 1 && strings.EqualFold(row[1].Text, "timestamp_ntz") {
			columns[at].Type = "TIMESTAMP_NTZ"
		}
		at++
		return nil
	}))
}

var decoder = decode.ByType(map[string]decode.Func{
	"DECIMAL":       decode.Decimal,
	"FLOAT":         decode.Real,
	"BINARY":        decode.Hex,
	"ARRAY":         decode.JSON,
	"MAP":           decode.JSON,
	"STRUCT":        decode.JSON,
	"DATE":          decode.Time(value.Date),
	"TIMESTAMP_NTZ": decode.Time(value.DateTime),
})

func class(err error) string {
	if e, ok := errors.AsType[dbsqlerr.DBExecutionError](err); ok && e.SqlState() != "" {
		return "SQLSTATE " + e.SqlState()
	}
	return ""
}
