// Package model talks to warehouses: it runs analysts' queries, and loads imported tables.
// Each engine has a file of its own, and no driver's types leave the package.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"sheetsync/internal/phrase"
	"sheetsync/model/value"
)

const connectTimeout = 20 * time.Second

// Settings say how to reach a warehouse.
type Settings struct {
	URL        string
	Password   string // in place of one in the URL
	PrivateKey []byte // PEM, for Snowflake
	Passphrase string
	Dir        string                       // what a SQLite file's path is relative to
	Google     func() (*http.Client, error) // a signed-in client, for BigQuery
}

// engine is one kind of warehouse.
type engine struct {
	syntax syntax
	open   func(*url.URL, Settings) (source, error) // without connecting
	target *target                                  // nil if imports cannot load into it
}

// source runs statements.
type source interface {
	query(ctx context.Context, s statement, into Consumer) error
	Close() error
}

func engines() map[string]engine {
	return map[string]engine{
		"postgres": postgres, "postgresql": postgres, "redshift": redshift, "mysql": mysqlEngine, "mariadb": mysqlEngine,
		"sqlite": sqliteEngine, "trino": trinoEngine, "snowflake": snowflake, "bigquery": bigQuery,
	}
}

// Consumer takes a query's result. An error from it ends the query.
type Consumer interface {
	Columns(names []string) error
	Row(values []value.Value) error // must not keep the slice
}

// Warehouse is a pool of connections to one warehouse. It is safe for concurrent use.
type Warehouse struct {
	Dialect
	source source
}

// Dialect is what can be known of a warehouse from its URL alone.
type Dialect struct{ engine }

// CanLoad reports whether imports can write to this kind of warehouse.
func (d Dialect) CanLoad() bool { return d.target != nil }

// Parse checks a warehouse's URL. No error repeats the URL, which may hold a secret.
func Parse(address string) (Dialect, *url.URL, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(address), ":")
	found, ok := engines()[strings.ToLower(scheme)]
	if !ok {
		return Dialect{}, nil, fmt.Errorf("the URL must start with one of %s, and a colon", phrase.Names(slices.Sorted(maps.Keys(engines()))))
	}
	if strings.EqualFold(scheme, "sqlite") {
		return Dialect{found}, &url.URL{Scheme: "sqlite", Path: strings.TrimPrefix(rest, "//")}, nil
	}
	u, err := url.Parse(scheme + ":" + rest)
	// An @ after the host means that a password's / ? or # ended the host early.
	if err != nil || u.Opaque != "" || strings.Contains(u.Path+u.Fragment, "@") || u.Path == "" && u.User == nil && strings.Contains(u.RawQuery, "@") {
		return Dialect{}, nil, errors.New("the URL is malformed; if its password has special characters, give it apart: {url: …, password: …}")
	}
	return Dialect{found}, u, nil
}

// Open prepares a warehouse. It connects only when it is first used.
func Open(settings Settings) (*Warehouse, error) {
	dialect, u, err := Parse(settings.URL)
	if err != nil {
		return nil, err
	}
	if settings.Password != "" {
		u.User = url.UserPassword(cmp.Or(u.User.Username(), u.Query().Get("user")), settings.Password)
	}
	source, err := dialect.open(u, settings)
	if err != nil {
		return nil, err
	}
	return &Warehouse{dialect, source}, nil
}

// Close ends the warehouse's connections, and does not wait long for a frozen server.
func (w *Warehouse) Close() error {
	closed := make(chan error, 1)
	go func() { closed <- w.source.Close() }()
	select {
	case err := <-closed:
		return err
	case <-time.After(2 * time.Second):
		return errors.New("the warehouse does not answer")
	}
}

// Query runs a model. If ctx ends or the consumer fails, the query is cancelled on the server.
func (w *Warehouse) Query(ctx context.Context, q Query, into Consumer) error {
	s, err := w.syntax.compile(q)
	if err != nil {
		return err
	}
	return w.run(ctx, s, into)
}

// Describe gives the consumer a model's columns, at no cost in rows read.
func (w *Warehouse) Describe(ctx context.Context, q Query, into Consumer) error {
	s, err := w.syntax.compile(q)
	if err != nil {
		return err
	}
	return w.run(ctx, s.withoutRows(), into)
}

// run gives up on a driver that does not return soon after being cancelled, as when the server is frozen.
func (w *Warehouse) run(ctx context.Context, s statement, into Consumer) error {
	const patience = 5 * time.Second
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	done := make(chan error, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				done <- fmt.Errorf("internal error in the query: %v", fault)
			}
		}()
		done <- w.source.query(ctx, s, guard{ctx, cancel, into})
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done:
		case <-time.After(patience):
		}
	}
	// Some drivers end a cancelled result as if it were complete.
	return cmp.Or(context.Cause(ctx), err)
}

// guard cancels a query as soon as its consumer fails, so that closing it does not drain the rest.
type guard struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	into   Consumer
}

func (g guard) Columns(names []string) error {
	if g.ctx.Err() != nil {
		return g.ctx.Err()
	}
	return g.check(g.into.Columns(names))
}

func (g guard) Row(values []value.Value) error {
	if g.ctx.Err() != nil {
		return g.ctx.Err()
	}
	return g.check(g.into.Row(values))
}

func (g guard) check(err error) error {
	if err != nil {
		g.cancel(err)
	}
	return err
}

// isLocal reports whether a host is this machine, where a connection needs no TLS.
func isLocal(host string) bool {
	return host == "" || host == "localhost" || strings.HasPrefix(host, "/") || net.ParseIP(host).IsLoopback()
}

// onCancel calls abort, with a few seconds of its own, if ctx ends before stop is called. Stop waits for it.
func onCancel(ctx context.Context, abort func(context.Context)) (stop func()) {
	aborted := make(chan struct{})
	keep := context.AfterFunc(ctx, func() {
		defer close(aborted)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 4*time.Second)
		defer cancel()
		abort(ctx)
	})
	return func() {
		if ctx.Err() != nil || !keep() {
			<-aborted
		}
	}
}
