package bigquery

import (
	"encoding/base64"
	"errors"
	"strconv"
	"time"

	"google.golang.org/api/bigquery/v2"

	"sheetsync/model"
	"sheetsync/model/decode"
	"sheetsync/model/value"
)

func namesOf(fields []*bigquery.TableFieldSchema) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

func deliver(fields []*bigquery.TableFieldSchema, rows []*bigquery.TableRow, into model.Consumer) error {
	values := make([]value.Value, len(fields))
	for _, row := range rows {
		if len(row.F) != len(fields) {
			return model.QueryError(errors.New("a row does not match the result's schema"))
		}
		for i, cell := range row.F {
			switch cell.V.(type) {
			case nil:
				values[i] = value.Value{}
			case string:
				values[i] = decoder(fields[i].Type).Bounded(cell.V)
			default:
				values[i] = value.OfText(string(appendNested(nil, fields[i], cell.V)))
			}
		}
		if err := into.Row(values); err != nil {
			return err
		}
	}
	return nil
}

// Every scalar arrives as a string.
var decoder = decode.ByType(map[string]decode.Func{
	"INTEGER":    decode.Decimal,
	"INT64":      decode.Decimal,
	"NUMERIC":    decode.Decimal,
	"BIGNUMERIC": decode.Decimal,
	"FLOAT":      decode.Float,
	"FLOAT64":    decode.Float,
	"BOOLEAN":    decode.Bool,
	"BOOL":       decode.Bool,
	"JSON":       decode.JSON,
	"DATE":       decode.ISO,
	"TIME":       decode.ISO,
	"DATETIME":   decode.ISO,
	"TIMESTAMP": decode.FromText(func(text string) value.Value {
		if microseconds, err := strconv.ParseInt(text, 10, 64); err == nil {
			return value.OfTime(value.Instant, time.UnixMicro(microseconds).UTC())
		}
		return value.OfText(text)
	}),
	"BYTES": decode.FromText(func(text string) value.Value {
		if binary, err := base64.StdEncoding.DecodeString(text); err == nil {
			return decode.Hex(binary)
		}
		return value.OfText(text)
	}),
})

// appendNested unwraps an array, which is [{"v": …}], or a struct, which is {"f": [{"v": …}]}.
func appendNested(text []byte, field *bigquery.TableFieldSchema, raw any) []byte {
	inner := func(cell any) any {
		wrapper, _ := cell.(map[string]any)
		return wrapper["v"]
	}
	switch v := raw.(type) {
	case nil:
		return decode.AppendJSON(text, value.Value{})
	case []any:
		return decode.AppendList(text, len(v), nil,
			func(text []byte, i int) []byte { return appendNested(text, field, inner(v[i])) })
	case map[string]any:
		cells, _ := v["f"].([]any)
		return decode.AppendList(text, min(len(cells), len(field.Fields)),
			func(i int) string { return field.Fields[i].Name },
			func(text []byte, i int) []byte { return appendNested(text, field.Fields[i], inner(cells[i])) })
	}
	if field.Type == "JSON" {
		return append(text, decode.JSON(raw).Text...)
	}
	return decode.AppendJSON(text, decoder(field.Type)(raw))
}
