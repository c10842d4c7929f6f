package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"sheetsync/model/value"
)

var postgres = engine{
	syntax: syntax{
		token: tokens(standardComment, `[eE]'(?:\\.|''|[^'\\])*'`, plainQuotes, dollarQuote),
		quote: `"`, fold: strings.ToLower, numbered: true,
	},
	open: func(u *url.URL, _ Settings) (source, error) {
		s, err := openPostgres(u)
		if err != nil {
			return nil, err
		}
		// The server knows how to spell its arrays, composites and enums; the driver does not.
		s.describe = s.describeIn(s.db)
		s.cast = func(typeName string) string {
			if typeName == "" || typeName == "RECORD" || strings.HasPrefix(typeName, "_") {
				return "to_json(%s)"
			}
			return ""
		}
		s.decoder = func(typeName string) decoder {
			if s.cast(typeName) != "" {
				return fromToJSON
			}
			return postgresDecoder(typeName)
		}
		return s, nil
	},
	target: &postgresTarget,
}

var postgresDecoder = byType(map[string]decoder{
	"NUMERIC": asDecimal, "OID": asDecimal, "FLOAT4": asReal, "JSON": asJSON, "JSONB": asJSON, "BYTEA": asHex,
	"DATE": asTime(value.Date), "TIME": asTime(value.Time), "TIMETZ": asTime(value.Time), "TIMESTAMP": asTime(value.DateTime),
})

// fromToJSON unwraps the strings that to_json makes of enums and the like.
var fromToJSON = fromText(func(text string) value.Value {
	var plain string
	if json.Unmarshal([]byte(text), &plain) == nil {
		return value.OfText(plain)
	}
	return asJSON(text)
})

func openPostgres(u *url.URL) (*sqlSource, error) {
	connector, err := pq.NewConnector(postgresDSN(u))
	if err != nil {
		return nil, ConnectError{err}
	}
	return &sqlSource{db: openPool(connector), decoder: postgresDecoder}, nil
}

func postgresDSN(u *url.URL) string {
	options := u.Query()
	tls := "verify-full"
	if isLocal(cmp.Or(options.Get("host"), u.Hostname(), os.Getenv("PGHOST"))) {
		tls = "disable"
	}
	setDefault(options, "sslmode", cmp.Or(os.Getenv("PGSSLMODE"), tls))
	setDefault(options, "connect_timeout", fmt.Sprint(connectTimeout.Seconds()))
	setDefault(options, "application_name", "sheetsync")
	u.Scheme, u.RawQuery = "postgres", options.Encode()
	return u.String()
}

func setDefault(options url.Values, key, fallback string) {
	options.Set(key, cmp.Or(options.Get(key), fallback))
}

var postgresTarget = target{
	longestName:      63,
	transactionalDDL: true,
	types: map[value.Kind]string{
		value.Text: "text", value.Integer: "bigint", value.Decimal: "numeric", value.Bool: "boolean",
		value.Date: "date", value.Time: "time", value.DateTime: "timestamp",
	},
	lock: func(l *loader) error {
		_, err := l.db.ExecContext(l.ctx, "select pg_advisory_xact_lock(hashtext('sheetsync'), hashtext($1))", l.name)
		return err
	},
	inspect: func(l *loader) (columns []declared, comment string, err error) {
		err = sqlx.SelectContext(l.ctx, l.db, &columns, `select attname as name, format_type(atttypid, null) as type from pg_attribute
			where attrelid = to_regclass($1) and attnum > 0 and not attisdropped order by attnum`, l.name)
		if err == nil {
			err = sqlx.GetContext(l.ctx, l.db, &comment, "select coalesce(obj_description(to_regclass($1), 'pg_class'), '')", l.name)
		}
		return columns, comment, err
	},
	comment: func(l *loader, text string) error {
		return l.exec("comment on table %s is %s", l.name, pq.QuoteLiteral(text))
	},
	retype: func(l *loader, column, to string) error {
		return l.exec("alter table %s alter %[2]s type %[3]s using %[2]s::text::%[3]s", l.name, column, to)
	},
	insert: copyRows,
	stage:  "create temporary table %s on commit drop as select %s from %s limit 0",
	update: updateFrom,
}

func copyRows(l *loader, table, columns string, rows rowSource) error {
	stream, err := l.db.PrepareContext(l.ctx, fmt.Sprintf("copy %s (%s) from stdin", table, columns))
	if err != nil {
		return err
	}
	defer stream.Close()
	// The transaction watches the context; a watcher for each row would cost more than the row.
	ctx := context.WithoutCancel(l.ctx)
	var args []any
	for row := range rows {
		args = args[:0]
		for _, v := range row {
			args = append(args, nil)
			if v.Kind != value.Null {
				args[len(args)-1] = v.String()
			}
		}
		if _, err := stream.ExecContext(ctx, args...); err != nil {
			return err
		}
	}
	_, err = stream.ExecContext(l.ctx)
	return err
}
