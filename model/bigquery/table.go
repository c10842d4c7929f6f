package bigquery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"google.golang.org/api/bigquery/v2"
	"google.golang.org/api/googleapi"

	"sheetsync/model"
	"sheetsync/model/load"
	"sheetsync/model/value"
)

// table is one table while it is loaded.
type table struct {
	*source
	ref *bigquery.TableReference
	load.Table
	load model.Load
}

var types = map[value.Kind]string{
	value.Text:     "STRING",
	value.Integer:  "INT64",
	value.Decimal:  "FLOAT64", // NUMERIC would keep nine decimals
	value.Float:    "FLOAT64",
	value.Bool:     "BOOL",
	value.Duration: "FLOAT64",
	value.Date:     "DATE",
	value.Time:     "TIME",
	value.DateTime: "DATETIME",
	value.Instant:  "TIMESTAMP",
}

var kinds = map[string]value.Kind{
	"STRING": value.Text, "INTEGER": value.Integer, "INT64": value.Integer, "BOOLEAN": value.Bool, "BOOL": value.Bool,
	"FLOAT": value.Decimal, "FLOAT64": value.Decimal, "NUMERIC": value.Decimal, "BIGNUMERIC": value.Decimal,
	"DATE": value.Date, "TIME": value.Time, "DATETIME": value.DateTime, "TIMESTAMP": value.Instant,
}

func (s *source) reference(name string) (*bigquery.TableReference, error) {
	parts := strings.Split(strings.Join(syntax.TableParts(name), "."), ".") // one pair of quotes may hold them all
	last := len(parts) - 1
	ref := &bigquery.TableReference{ProjectId: s.project, DatasetId: s.dataset, TableId: parts[last]}
	if last > 0 {
		ref.ProjectId, ref.DatasetId = cmp.Or(strings.Join(parts[:last-1], "."), s.project), parts[last-1]
	}
	if ref.DatasetId == "" {
		return nil, fmt.Errorf("the table %s needs a dataset: put one before its name, or in the warehouse's URL", name)
	}
	return ref, nil
}

func quote(ref *bigquery.TableReference) string {
	return syntax.Names([]string{ref.ProjectId, ref.DatasetId, ref.TableId}, ".")
}

func (s *source) inspect(ctx context.Context, name string) (*table, error) {
	ref, err := s.reference(name)
	if err != nil {
		return nil, err
	}
	t := &table{source: s, ref: ref}
	found, err := withRetry(ctx, s.api.Tables.Get(ref.ProjectId, ref.DatasetId, ref.TableId).Context(ctx).Do)
	if answer, ok := errors.AsType[*googleapi.Error](err); ok && answer.Code == http.StatusNotFound {
		return t, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot inspect the table: %w", err)
	}
	existing := &value.Table{Rows: int(found.NumRows)}
	for _, field := range cmp.Or(found.Schema, &bigquery.TableSchema{}).Fields {
		column := value.Column{Name: field.Name, Kind: kinds[field.Type]}
		column.HasScale, column.Scale = field.Type == "NUMERIC", 9
		if field.Precision > 0 {
			column.HasScale, column.Scale = true, int(field.Scale)
		}
		existing.Columns = append(existing.Columns, column)
	}
	t.Table, err = load.Inspect(existing, found.Description, func(names []string) ([]int, error) {
		for i, name := range names {
			names[i] = syntax.Name(name)
		}
		return t.count(ctx, names...)
	})
	return t, err
}

// count counts the table's values of each of some expressions, in one query.
func (t *table) count(ctx context.Context, expressions ...string) ([]int, error) {
	counts := make([]int, len(expressions))
	query := model.Statement{SQL: "select count(" + strings.Join(expressions, "), count(") + ") from " + quote(t.ref)}
	return counts, t.Query(ctx, query, model.RowFunc(func(row []value.Value) (err error) {
		for i := 0; i < len(counts) && err == nil; i++ {
			counts[i], err = strconv.Atoi(row[i].Text)
		}
		return err
	}))
}

// scanner returns the reader of the table's rows.
func (t *table) scanner(ctx context.Context) value.Scan {
	return func(wanted []value.Column, take func([]value.Value) error) error {
		if t.Existing == nil {
			return nil
		}
		return t.Query(ctx, model.Statement{SQL: syntax.Select(wanted, t.Existing, quote(t.ref))}, model.RowFunc(take))
	}
}

func (t *table) execute(ctx context.Context, statements ...string) error {
	return t.change(ctx, t.queryOf(model.Statement{SQL: strings.Join(statements, ";\n")}), nil)
}

// shape creates the table, or adds and retypes columns.
func (t *table) shape(ctx context.Context) error {
	shaping := load.Shape(t.load, t.Table)
	var definitions []string
	for _, i := range shaping.Added {
		definitions = append(definitions, syntax.Name(t.load.Columns[i].Name)+" "+types[t.load.Columns[i].Kind])
	}
	if t.Existing == nil { // a rival may be first
		columns, options := t.load.WithClause(definitions)
		return t.execute(ctx, fmt.Sprintf("create table if not exists %s (%s) %s options (description = '%s')",
			quote(t.ref), columns, options, shaping.Comment))
	}
	for _, r := range shaping.Retyped {
		if err := t.retype(ctx, syntax.Name(r.Old.Name), types[t.load.Columns[r.Column].Kind]); err != nil {
			return err
		}
	}
	if definitions != nil {
		const add = "add column if not exists "
		if err := t.execute(ctx, "alter table "+quote(t.ref)+" "+add+strings.Join(definitions, ", "+add)); err != nil {
			return err
		}
	}
	if shaping.Comment == "" {
		return nil
	}
	marked := &bigquery.Table{Description: shaping.Comment}
	patch := t.api.Tables.Patch(t.ref.ProjectId, t.ref.DatasetId, t.ref.TableId, marked)
	_, err := withRetry(ctx, patch.Context(ctx).Do)
	return err
}

func (t *table) retype(ctx context.Context, column, to string) error {
	for _, statement := range model.RetypingByCast(quote(t.ref), column, types[value.Text], to) {
		if err := t.execute(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
