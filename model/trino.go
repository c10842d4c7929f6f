package model

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/trinodb/trino-go-client/trino"

	"sheetsync/internal/value"
)

var trinoEngine = engine{syntax: syntax{token: tokens(standardComment, plainQuotes), quote: `"`}, open: openTrino}

func openTrino(u *url.URL, _ Settings) (source, error) {
	config, err := trino.ParseDSN(trinoDSN(u))
	if err != nil {
		return nil, ConnectError{err}
	}
	connector, err := trino.NewConnector(config)
	if err != nil {
		return nil, ConnectError{err}
	}
	return &sqlSource{db: openPool(connector), decoder: trinoDecoder, bind: bindTrino}, nil
}

func trinoDSN(u *url.URL) string {
	options := u.Query()
	_, hasPassword := u.User.Password()
	setDefault(options, "tls", fmt.Sprint(hasPassword || !isLocal(u.Hostname())))
	setDefault(options, "source", "sheetsync")
	setDefault(options, "timezone", "UTC")                                // a zone without gaps, in which every wall clock exists
	setDefault(options, "request_retry_timeout", connectTimeout.String()) // the driver would try a dead server for minutes
	if u.Scheme = "https"; options.Get("tls") == "false" {
		u.Scheme = "http"
	}
	options.Del("tls")
	u.RawQuery = options.Encode()
	return u.String()
}

// bindTrino keeps dates typed, since Trino compares no date with text.
func bindTrino(v value.Value) any {
	t := v.Time
	switch v.Kind {
	case value.Date:
		return trino.Date(t.Date())
	case value.DateTime:
		return trino.Timestamp(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond())
	case value.Instant:
		return t
	case value.Decimal:
		return trino.Numeric(v.Text)
	default:
		return argument(v)
	}
}

func trinoDecoder(typeName string) decoder {
	if strings.HasSuffix(typeName, ")") { // only arrays, maps and rows keep their arguments
		return func(raw any) value.Value { return value.OfText(string(appendTrino(nil, raw))) }
	}
	return byType(map[string]decoder{
		"DECIMAL": asDecimal, "NUMBER": asDecimal, "REAL": asReal, "JSON": asJSON, "VARBINARY": asHex,
		"DATE": asTime(value.Date), "TIME": asTime(value.Time), "TIME WITH TIME ZONE": asTime(value.Time), "TIMESTAMP": asTime(value.DateTime),
	})(typeName)
}

func appendTrino(text []byte, raw any) []byte {
	switch v := raw.(type) {
	case nil:
		return appendJSON(text, value.Value{})
	case []any:
		return appendList(text, len(v), nil, func(text []byte, i int) []byte { return appendTrino(text, v[i]) })
	case trino.Row:
		return appendList(text, v.Len(), v.Name, func(text []byte, i int) []byte { return appendTrino(text, v.Value(i)) })
	case map[string]any:
		keys := slices.Sorted(maps.Keys(v))
		return appendList(text, len(keys), func(i int) string { return keys[i] }, func(text []byte, i int) []byte { return appendTrino(text, v[keys[i]]) })
	case fmt.Stringer:
		if t, ok := v.(time.Time); ok {
			return appendJSON(text, value.OfTime(value.Instant, t))
		}
		return appendJSON(text, value.OfDecimal(v.String())) // a json.Number
	default:
		return appendJSON(text, asHex(raw))
	}
}
