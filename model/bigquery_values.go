package model

import (
	"encoding/base64"
	"errors"
	"strconv"
	"time"

	"google.golang.org/api/bigquery/v2"

	"sheetsync/model/value"
)

func bigQueryNames(fields []*bigquery.TableFieldSchema) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

func bigQueryRows(fields []*bigquery.TableFieldSchema, rows []*bigquery.TableRow, into Consumer) error {
	values := make([]value.Value, len(fields))
	for _, row := range rows {
		if len(row.F) != len(fields) {
			return queryError(errors.New("a row does not match the result's schema"))
		}
		for i, cell := range row.F {
			switch cell.V.(type) {
			case nil:
				values[i] = value.Value{}
			case string:
				values[i] = bigQueryDecoder(fields[i].Type)(cell.V)
			default:
				values[i] = value.OfText(string(appendBigQuery(nil, fields[i], cell.V)))
			}
		}
		if err := into.Row(values); err != nil {
			return err
		}
	}
	return nil
}

// Every scalar arrives as a string.
var bigQueryDecoder = byType(map[string]decoder{
	"INTEGER": asDecimal, "INT64": asDecimal, "NUMERIC": asDecimal, "BIGNUMERIC": asDecimal, "FLOAT": asFloat, "FLOAT64": asFloat,
	"BOOLEAN": asBool, "BOOL": asBool, "JSON": asJSON, "DATE": asISO, "TIME": asISO, "DATETIME": asISO,
	"TIMESTAMP": fromText(func(text string) value.Value {
		if microseconds, err := strconv.ParseInt(text, 10, 64); err == nil {
			return value.OfTime(value.Instant, time.UnixMicro(microseconds).UTC())
		}
		return value.OfText(text)
	}),
	"BYTES": fromText(func(text string) value.Value {
		if binary, err := base64.StdEncoding.DecodeString(text); err == nil {
			return asHex(binary)
		}
		return value.OfText(text)
	}),
})

// appendBigQuery unwraps an array, which is [{"v": …}], or a struct, which is {"f": [{"v": …}]}.
func appendBigQuery(text []byte, field *bigquery.TableFieldSchema, raw any) []byte {
	inner := func(cell any) any {
		wrapper, _ := cell.(map[string]any)
		return wrapper["v"]
	}
	switch v := raw.(type) {
	case nil:
		return appendJSON(text, value.Value{})
	case []any:
		return appendList(text, len(v), nil, func(text []byte, i int) []byte { return appendBigQuery(text, field, inner(v[i])) })
	case map[string]any:
		cells, _ := v["f"].([]any)
		return appendList(text, min(len(cells), len(field.Fields)), func(i int) string { return field.Fields[i].Name },
			func(text []byte, i int) []byte { return appendBigQuery(text, field.Fields[i], inner(cells[i])) })
	}
	if field.Type == "JSON" {
		return append(text, asJSON(raw).Text...)
	}
	return appendJSON(text, bigQueryDecoder(field.Type)(raw))
}
