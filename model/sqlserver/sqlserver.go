// Package sqlserver has the Engine for SQL Server and Synapse.
//
// It opens a URL such as:
//
//	sqlserver://USER:PASSWORD@HOST:1433?database=DATABASE
package sqlserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	mssql "github.com/microsoft/go-mssqldb"

	"sheetsync/model"
	"sheetsync/model/decode"
	"sheetsync/model/sqldb"
	"sheetsync/model/value"
)

// Engine is SQL Server.
var Engine = model.Engine{
	Class: class,
	Syntax: model.Syntax{
		Tokens:        model.Tokens(model.StandardComments, model.PlainQuotes, `\[(?:[^\]]|\]\])*\]`),
		NestsComments: true,
		Writes:        writes,
		Quote:         "[",
		Parameter: model.Typed("@p", map[value.Kind]string{
			value.Integer:  "int",
			value.Decimal:  "decimal",
			value.Date:     "date",
			value.Time:     "time",
			value.DateTime: "datetime2",
			value.Instant:  "datetimeoffset",
		}),
	},
	Open: open,
}

// T-SQL needs nothing between statements, so any reserved word that only another statement has is refused wherever
// it stands. That goes for one that follows a number without a space, too.
var writes = regexp.MustCompile(` (?:[0-9][0-9a-fx$]*|e[0-9]*)?(` + strings.Join([]string{
	"insert|update|delete|into|truncate|writetext|updatetext",
	"create|alter|drop|add|trigger|grant|revoke|deny|setuser|revert",
	"exec|execute|declare|set|if|while|goto|waitfor|raiserror",
	"begin|commit|rollback|save|backup|restore|checkpoint|dbcc|kill|reconfigure|shutdown",
	"openquery|opendatasource|next value for",
}, "|") + `) | (openrowset) \( (?:n )?'`)

func open(u *url.URL, _ model.Settings) (model.Source, error) {
	address, err := dsn(u)
	if err != nil {
		return nil, err
	}
	connector, err := mssql.NewConnector(address)
	if err != nil {
		return nil, model.ConnectError{Cause: err}
	}
	return server{&sqldb.Source{Pool: sqldb.OpenPool(connector), Decoder: decoder, Transaction: sqldb.RolledBack}}, nil
}

func dsn(u *url.URL) (string, error) {
	options := u.Query()
	// Unless it is told, the driver sends data in the clear, and accepts any certificate.
	encrypt := "true"
	if model.IsLocal(u.Hostname()) {
		encrypt = "disable"
	}
	defaults := map[string]string{
		"encrypt": encrypt, "app name": "sheetsync", "dial timeout": fmt.Sprint(model.ConnectTimeout.Seconds()),
	}
	for key, fallback := range defaults {
		options.Set(key, cmp.Or(model.TakeOption(options, key), fallback))
	}
	u.Scheme, u.Path, u.RawQuery = "sqlserver", strings.TrimSuffix(u.Path, "/"), options.Encode()
	return u.String(), model.CheckOptions(options, "database", "encrypt", "TrustServerCertificate", "certificate",
		"hostNameInCertificate", "ApplicationIntent", "MultiSubnetFailover", "app name", "dial timeout")
}

type server struct{ *sqldb.Source }

// Describe implements model.Describer.
func (s server) Describe(ctx context.Context, statement model.Statement, into model.Consumer) error {
	var declarations []string
	for i, arg := range statement.Args {
		kind := cmp.Or(map[value.Kind]string{value.Integer: "bigint", value.Bool: "bit"}[arg.Kind], "nvarchar(4000)")
		declarations = append(declarations, fmt.Sprintf("@p%d %s", i+1, kind))
	}
	describe := model.Statement{
		SQL:  "exec sp_describe_first_result_set @p1, @p2",
		Args: []value.Value{value.OfText(statement.SQL), value.OfText(strings.Join(declarations, ", "))},
	}
	var found description
	if err := s.Query(ctx, describe, &found); err != nil {
		return err
	}
	return into.Columns(found.names)
}

// description takes a result that has a row for each column of another.
type description struct {
	nameAt int
	names  []string
}

func (d *description) Columns(names []string) error {
	if d.nameAt = slices.Index(names, "name"); d.nameAt < 0 {
		return errors.New("the server has described the query without its columns' names")
	}
	return nil
}

func (d *description) Row(values []value.Value) error {
	d.names = append(d.names, values[d.nameAt].Text)
	return nil
}

var decoder = decode.ByType(map[string]decode.Func{
	"DECIMAL":          decode.Decimal,
	"MONEY":            decode.Decimal,
	"SMALLMONEY":       decode.Decimal,
	"REAL":             decode.Real,
	"DATE":             decode.Time(value.Date),
	"TIME":             decode.Time(value.Time),
	"DATETIME":         decode.Time(value.DateTime),
	"DATETIME2":        decode.Time(value.DateTime),
	"SMALLDATETIME":    decode.Time(value.DateTime),
	"BINARY":           decode.Hex,
	"VARBINARY":        decode.Hex,
	"IMAGE":            decode.Hex,
	"GEOGRAPHY":        decode.Hex,
	"GEOMETRY":         decode.Hex,
	"HIERARCHYID":      decode.Hex,
	"UNIQUEIDENTIFIER": decodeGUID,
})

func decodeGUID(raw any) value.Value {
	var guid mssql.UniqueIdentifier // which knows the order of its bytes
	if guid.Scan(raw) != nil {
		return decode.Hex(raw)
	}
	return value.OfText(guid.String())
}

func class(err error) string {
	if e, ok := errors.AsType[mssql.Error](err); ok {
		return fmt.Sprint("error ", e.Number)
	}
	return ""
}
