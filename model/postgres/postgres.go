// Package postgres has the Engine for PostgreSQL, and Redshift, which speaks its protocol.
package postgres

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/lib/pq"

	"sheetsync/model"
	"sheetsync/model/decode"
	"sheetsync/model/sqldb"
	"sheetsync/model/value"
)

// Engine is PostgreSQL.
var Engine = model.Engine{Class: class, Syntax: syntax, Open: open, LongestName: 63, Schema: schema}

func schema(u *url.URL) string {
	first, _, _ := strings.Cut(u.Query().Get("search_path"), ",")
	return cmp.Or(strings.TrimSpace(first), "public")
}

var syntax = model.Syntax{
	Tokens:   model.Tokens(model.StandardComments, `[eE]'(?:\\.|''|[^'\\])*'`, model.PlainQuotes, model.DollarQuote),
	Quote:    `"`,
	Fold:     strings.ToLower,
	Numbered: true,
}

func open(u *url.URL, _ model.Settings) (model.Source, error) {
	source, err := connect(u)
	if err != nil {
		return nil, err
	}
	source.Describe = source.DescribeIn(source.Pool)
	source.Cast = cast
	source.Decoder = func(typeName string) decode.Func {
		if cast(typeName) != "" {
			return fromToJSON
		}
		return decoder(typeName)
	}
	return &sqldb.Loader{Source: source, Writer: source.Pool, Syntax: syntax, Target: target{}}, nil
}

// cast leaves it to the server to spell its arrays, composites and enums, which the driver cannot.
func cast(typeName string) string {
	if typeName == "" || typeName == "RECORD" || strings.HasPrefix(typeName, "_") {
		return "to_json(%s)"
	}
	return ""
}

var decoder = decode.ByType(map[string]decode.Func{
	"NUMERIC":   decode.Decimal,
	"OID":       decode.Decimal,
	"FLOAT4":    decode.Real,
	"JSON":      decode.JSON,
	"JSONB":     decode.JSON,
	"BYTEA":     decode.Hex,
	"DATE":      decode.Time(value.Date),
	"TIME":      decode.Time(value.Time),
	"TIMETZ":    decode.Time(value.Time),
	"TIMESTAMP": decode.Time(value.DateTime),
})

// fromToJSON unwraps the strings that to_json makes of enums and the like.
var fromToJSON = decode.FromText(func(text string) value.Value {
	var plain string
	if json.Unmarshal([]byte(text), &plain) == nil {
		return value.OfText(plain)
	}
	return decode.JSON(text)
})

func connect(u *url.URL) (*sqldb.Source, error) {
	connector, err := pq.NewConnector(dsn(u))
	if err != nil {
		return nil, model.ConnectError{Cause: err}
	}
	return &sqldb.Source{Pool: sqldb.OpenPool(connector), Decoder: decoder}, nil
}

func dsn(u *url.URL) string {
	options := u.Query()
	tls := "verify-full"
	if model.IsLocal(cmp.Or(options.Get("host"), u.Hostname(), os.Getenv("PGHOST"))) {
		tls = "disable"
	}
	model.SetDefault(options, "sslmode", cmp.Or(os.Getenv("PGSSLMODE"), tls))
	model.SetDefault(options, "connect_timeout", fmt.Sprint(model.ConnectTimeout.Seconds()))
	model.SetDefault(options, "application_name", "sheetsync")
	u.Scheme = "postgres"
	u.RawQuery = options.Encode()
	return u.String()
}

func class(err error) string {
	if e, ok := errors.AsType[*pq.Error](err); ok {
		return fmt.Sprintf("%s, %s", e.Code.Name(), e.Code)
	}
	return ""
}
