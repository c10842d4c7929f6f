package bigquery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"google.golang.org/api/bigquery/v2"
	"google.golang.org/api/googleapi"

	"sheetsync/model"
	"sheetsync/model/mark"
	"sheetsync/model/value"
)

// table is one table while it is loaded.
type table struct {
	*source
	ref         *bigquery.TableReference
	existing    *value.Table // nil if it is missing
	description string
	load        model.Load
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
	t.description, t.existing = found.Description, &value.Table{Rows: int(found.NumRows)}
	for _, field := range cmp.Or(found.Schema, &bigquery.TableSchema{}).Fields {
		column := value.Column{Name: field.Name, Kind: kinds[field.Type]}
		column.HasScale, column.Scale = field.Type == "NUMERIC", 9
		if field.Precision > 0 {
			column.HasScale, column.Scale = true, int(field.Scale)
		}
		t.existing.Columns = append(t.existing.Columns, column)
	}
	mark.Read(t.description, t.existing)
	return t, t.checkBlank(ctx)
}

// checkBlank makes sure that nobody else has given a blank column values, or a type.
func (t *table) checkBlank(ctx context.Context) error {
	var counts []string
	var blank []*value.Column
	for i, column := range t.existing.Columns {
		if column.IsUntyped {
			counts, blank = append(counts, "count("+syntax.Name(column.Name)+")"), append(blank, &t.existing.Columns[i])
		}
	}
	if blank == nil {
		return nil
	}
	query := model.Statement{SQL: "select " + strings.Join(counts, ", ") + " from " + quote(t.ref)}
	return t.Query(ctx, query, model.RowFunc(func(filled []value.Value) error {
		for i, column := range blank {
			column.IsUntyped = filled[i].Text == "0" && column.Kind == value.Text
		}
		return nil
	}))
}

// scanner returns the reader of the table's rows.
func (t *table) scanner(ctx context.Context) value.Scan {
	return func(wanted []value.Column, take func([]value.Value) error) error {
		if t.existing == nil {
			return nil
		}
		return t.Query(ctx, model.Statement{SQL: syntax.Select(wanted, t.existing, quote(t.ref))}, model.RowFunc(take))
	}
}

func (t *table) execute(ctx context.Context, statements ...string) error {
	return t.change(ctx, t.queryOf(model.Statement{SQL: strings.Join(statements, ";\n")}), nil)
}

// shape creates the table, or adds and retypes columns. It never replaces the table, so views and grants survive.
func (t *table) shape(ctx context.Context) error {
	var definitions []string
	for _, column := range t.load.Columns {
		switch old, found := t.existing.Column(column.Name); {
		case !found:
			definitions = append(definitions, syntax.Name(column.Name)+" "+types[column.Kind])
		case old.Kind != column.Kind:
			if err := t.retype(ctx, syntax.Name(old.Name), types[column.Kind]); err != nil {
				return err
			}
		}
	}
	marked := mark.With(t.description, t.load.Columns)
	if t.existing == nil { // a rival may be first
		columns, options := t.load.WithClause(definitions)
		return t.execute(ctx, fmt.Sprintf("create table if not exists %s (%s) %s options (description = '%s')",
			quote(t.ref), columns, options, marked))
	}
	if definitions != nil {
		const add = "add column if not exists "
		if err := t.execute(ctx, "alter table "+quote(t.ref)+" "+add+strings.Join(definitions, ", "+add)); err != nil {
			return err
		}
	}
	if isOurs := t.existing.Owned || t.load.Adopt; !isOurs || marked == t.description {
		return nil
	}
	patch := t.api.Tables.Patch(t.ref.ProjectId, t.ref.DatasetId, t.ref.TableId, &bigquery.Table{Description: marked})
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
