package model

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/trinodb/trino-go-client/trino"

	"sheetsync/model/value"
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
	u.Scheme = "https"
	if options.Get("tls") == "false" {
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

var trinoScalar = byType(map[string]decoder{
	"DECIMAL": asDecimal, "NUMBER": asDecimal, "REAL": asReal, "JSON": asJSON, "VARBINARY": asHex,
	"DATE": asTime(value.Date), "TIME": asTime(value.Time), "TIME WITH TIME ZONE": asTime(value.Time), "TIMESTAMP": asTime(value.DateTime),
})

func trinoDecoder(typeName string) decoder {
	if !strings.HasSuffix(typeName, ")") { // only arrays, maps and rows keep their arguments
		return trinoScalar(typeName)
	}
	nested := parseTrinoType(trinoTypeToken.FindAllString(typeName, -1))
	return func(raw any) value.Value { return value.OfText(string(nested.appendJSON(nil, raw))) }
}

// trinoType is a type such as ROW(PRICE DECIMAL(9, 2), TAGS ARRAY(VARCHAR)).
type trinoType struct {
	words     []string // a field's name first, if it has one
	arguments []*trinoType
}

var trinoTypeToken = regexp.MustCompile(`(?:"[^"]*")+|\w+|[(),]`)

func parseTrinoType(tokens []string) *trinoType {
	open := []*trinoType{{}}
	for _, token := range tokens {
		if token == "," || token == ")" {
			open = open[:len(open)-1]
		}
		switch last := open[len(open)-1]; token {
		case "(", ",":
			last.arguments = append(last.arguments, &trinoType{})
			open = append(open, last.arguments[len(last.arguments)-1])
		case ")":
		default:
			last.words = append(last.words, token)
		}
	}
	return open[0]
}

func (t *trinoType) appendJSON(text []byte, raw any) []byte {
	switch v := raw.(type) {
	case nil:
		return appendJSON(text, value.Value{})
	case json.Number:
		return append(text, v...)
	case []any:
		return appendList(text, len(v), nil, func(text []byte, i int) []byte { return t.arguments[0].appendJSON(text, v[i]) })
	case trino.Row:
		return appendList(text, v.Len(), v.Name, func(text []byte, i int) []byte { return t.arguments[i].appendJSON(text, v.Value(i)) })
	case map[string]any:
		keys := slices.Sorted(maps.Keys(v))
		return appendList(text, len(keys), func(i int) string { return keys[i] },
			func(text []byte, i int) []byte { return t.arguments[1].appendJSON(text, v[keys[i]]) })
	default:
		return appendJSON(text, trinoScalar(t.words[len(t.words)-1])(raw))
	}
}
