// Package engines lists the kinds of warehouse, and opens the one that a URL names.
//
//	warehouse, err := engines.Open(model.Settings{URL: "sqlite:warehouse.db"})
//	err = warehouse.Query(ctx, model.Query{Table: "customers"}, consumer)
package engines

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"sheetsync/model"
	"sheetsync/model/bigquery"
	"sheetsync/model/databricks"
	"sheetsync/model/mysql"
	"sheetsync/model/postgres"
	"sheetsync/model/snowflake"
	"sheetsync/model/sqlite"
	"sheetsync/model/sqlserver"
	"sheetsync/model/trino"
)

var byScheme = map[string]model.Engine{
	"bigquery":   bigquery.Engine,
	"databricks": databricks.Engine,
	"sqlserver":  sqlserver.Engine,
	"mariadb":    mysql.Engine,
	"mysql":      mysql.Engine,
	"postgres":   postgres.Engine,
	"postgresql": postgres.Engine,
	"redshift":   postgres.Redshift,
	"snowflake":  snowflake.Engine,
	"sqlite":     sqlite.Engine,
	"trino":      trino.Engine,
}

// Parse checks a warehouse's URL. No error repeats the URL, which may hold a secret.
func Parse(address string) (model.Engine, *url.URL, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(address), ":")
	engine, known := byScheme[strings.ToLower(scheme)]
	if !known {
		schemes := strings.Join(slices.Sorted(maps.Keys(byScheme)), `", "`)
		return model.Engine{}, nil, fmt.Errorf(`the URL must start with one of "%s", and a colon`, schemes)
	}
	if strings.EqualFold(scheme, "sqlite") {
		return engine, &url.URL{Scheme: "sqlite", Path: strings.TrimPrefix(rest, "//")}, nil
	}
	// A project of BigQuery's may have a domain, and then a colon that is not a port's.
	if project := domainProject.FindString(rest); project != "" && strings.EqualFold(scheme, "bigquery") {
		u, err := url.Parse(scheme + "://project" + rest[len(project):])
		if err == nil {
			u.Host = project[len("//"):]
			return engine, u, nil
		}
	}
	u, err := url.Parse(scheme + ":" + rest)
	if err != nil || u.Opaque != "" || endsHostEarly(u) {
		return model.Engine{}, nil, errors.New(
			"the URL is malformed; if its password has special characters, give it apart: {url: …, password: …}")
	}
	return engine, u, nil
}

var domainProject = regexp.MustCompile(`^//[\w.-]+:[A-Za-z][\w-]*`)

// endsHostEarly reports whether an @ follows the host, as when a password holds a / ? or #.
func endsHostEarly(u *url.URL) bool {
	hasOnlyHost := u.Path == "" && u.User == nil
	return strings.Contains(u.Path+u.Fragment, "@") || hasOnlyHost && strings.Contains(u.RawQuery, "@")
}

// Open prepares a warehouse. It connects only when it is first used.
func Open(settings model.Settings) (*model.Warehouse, error) {
	engine, u, err := Parse(settings.URL)
	if err != nil {
		return nil, err
	}
	if settings.Password != "" {
		u.User = url.UserPassword(cmp.Or(u.User.Username(), u.Query().Get("user")), settings.Password)
	}
	source, err := engine.Open(u, settings)
	if err != nil {
		return nil, err
	}
	return &model.Warehouse{Engine: engine, Source: source}, nil
}

// Class returns a warehouse's own name or number for an error, which unlike its message can hold no value.
// It is empty if the error is no warehouse's.
func Class(err error) (class string) {
	for _, engine := range byScheme {
		class = cmp.Or(class, engine.Class(err))
	}
	return class
}

// IsPostgres reports whether an address is that of a PostgreSQL server.
func IsPostgres(address string) bool {
	_, u, err := Parse(address)
	return err == nil && strings.HasPrefix(u.Scheme, "postgres")
}

// OpenPool opens connections that may write, for the program's own tables.
func OpenPool(settings model.Settings) (*sqlx.DB, error) {
	w, err := Open(settings)
	if err != nil {
		return nil, err
	}
	loader, ok := w.Source.(interface{ WritePool() *sqlx.DB })
	if !ok {
		return nil, errors.Join(errors.New("this kind of warehouse cannot be written"), w.Close())
	}
	return loader.WritePool(), nil
}

// Expand replaces templates in a query, as Syntax.Expand does. If the engine is not known, the
// first syntax that can read it will do.
func Expand(sql string, engine *model.Engine, replace func(string) (string, error)) (expanded string, err error) {
	for _, candidate := range candidates(engine) {
		if expanded, err = candidate.Syntax.Expand(sql, replace); err == nil {
			break
		}
	}
	return expanded, err
}

func candidates(engine *model.Engine) []model.Engine {
	if engine != nil {
		return []model.Engine{*engine}
	}
	return []model.Engine{mysql.Engine, snowflake.Engine, bigquery.Engine, sqlserver.Engine, postgres.Engine}
}

// Check finds what is wrong with a query without running it.
// If the engine is not known, it fails only a query that is wrong in every syntax.
func Check(q model.Query, engine *model.Engine) (err error) {
	for _, candidate := range candidates(engine) {
		if _, err = candidate.Syntax.Compile(q); err == nil {
			break
		}
	}
	return err
}

// Summarize reads a query in an engine's syntax or, if that is not known, in the first that accepts it.
func Summarize(q model.Query, engine *model.Engine) model.Summary {
	for _, candidate := range candidates(engine) {
		if _, err := candidate.Syntax.Compile(q); err == nil {
			return candidate.Syntax.Summarize(q)
		}
	}
	return model.Summary{HasWildcard: true}
}
