// Package trino has the Engine for Trino.
//
// It opens a URL such as:
//
//	trino://USER:PASSWORD@HOST:443/CATALOG/SCHEMA
package trino

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/trinodb/trino-go-client/trino"

	"sheetsync/model"
	"sheetsync/model/decode"
	"sheetsync/model/sqldb"
	"sheetsync/model/value"
)

// Engine is Trino.
var Engine = model.Engine{
	Class: class,
	Syntax: model.Syntax{
		Tokens: model.Tokens(model.StandardComments, model.PlainQuotes), Quote: `"`, Literal: model.Literal,
	},
	Open: open,
}

func open(u *url.URL, _ model.Settings) (model.Source, error) {
	config, err := trino.ParseDSN(dsn(u))
	if err != nil {
		return nil, model.ConnectError{Cause: err}
	}
	connector, err := trino.NewConnector(config)
	if err != nil {
		return nil, model.ConnectError{Cause: err}
	}
	return &sqldb.Source{Pool: sqldb.OpenPool(connector), Decoder: decoder}, nil
}

func dsn(u *url.URL) string {
	options := u.Query()
	_, hasPassword := u.User.Password()
	model.SetDefault(options, "tls", fmt.Sprint(hasPassword || !model.IsLocal(u.Hostname())))
	model.SetDefault(options, "source", "sheetsync")
	model.SetDefault(options, "timezone", "UTC") // a zone without gaps, in which every wall clock exists
	// The driver would try a dead server for minutes.
	model.SetDefault(options, "request_retry_timeout", model.ConnectTimeout.String())
	u.Scheme = "https"
	if options.Get("tls") == "false" {
		u.Scheme = "http"
	}
	options.Del("tls")
	u.RawQuery = options.Encode()
	return u.String()
}

var scalarDecoder = decode.ByType(map[string]decode.Func{
	"DECIMAL":             decode.Decimal,
	"NUMBER":              decode.Decimal,
	"REAL":                decode.Real,
	"JSON":                decode.JSON,
	"VARBINARY":           decode.Hex,
	"DATE":                decode.Time(value.Date),
	"TIME":                decode.Time(value.Time),
	"TIME WITH TIME ZONE": decode.Time(value.Time),
	"TIMESTAMP":           decode.Time(value.DateTime),
})

func decoder(typeName string) decode.Func {
	if !strings.HasSuffix(typeName, ")") { // only arrays, maps and rows keep their arguments
		return scalarDecoder(typeName)
	}
	nested := parseType(typeToken.FindAllString(typeName, -1))
	return func(raw any) value.Value { return value.OfText(string(nested.appendJSON(nil, raw))) }
}

// nestedType is a type such as ROW(PRICE DECIMAL(9, 2), TAGS ARRAY(VARCHAR)).
type nestedType struct {
	words     []string // a field's name first, if it has one
	arguments []*nestedType
}

var typeToken = regexp.MustCompile(`(?:"[^"]*")+|\w+|[(),]`)

func parseType(tokens []string) *nestedType {
	open := []*nestedType{{}}
	for _, token := range tokens {
		if token == "," || token == ")" {
			open = open[:len(open)-1]
		}
		switch last := open[len(open)-1]; token {
		case "(", ",":
			last.arguments = append(last.arguments, &nestedType{})
			open = append(open, last.arguments[len(last.arguments)-1])
		case ")":
		default:
			last.words = append(last.words, token)
		}
	}
	return open[0]
}

func (t *nestedType) appendJSON(text []byte, raw any) []byte {
	switch v := raw.(type) {
	case nil:
		return decode.AppendJSON(text, value.Value{})
	case json.Number:
		return append(text, v...)
	case []any:
		return decode.AppendList(text, len(v), nil,
			func(text []byte, i int) []byte { return t.arguments[0].appendJSON(text, v[i]) })
	case trino.Row:
		return decode.AppendList(text, v.Len(), v.Name,
			func(text []byte, i int) []byte { return t.arguments[i].appendJSON(text, v.Value(i)) })
	case map[string]any:
		keys := slices.Sorted(maps.Keys(v))
		return decode.AppendList(text, len(keys), func(i int) string { return keys[i] },
			func(text []byte, i int) []byte { return t.arguments[1].appendJSON(text, v[keys[i]]) })
	default:
		return decode.AppendJSON(text, scalarDecoder(t.words[len(t.words)-1])(raw))
	}
}

func class(err error) string {
	if e, ok := errors.AsType[*trino.ErrTrino](err); ok {
		return e.ErrorName
	}
	return ""
}
