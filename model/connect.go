package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"
)

// ConnectTimeout bounds connecting, unless a warehouse's URL says otherwise.
const ConnectTimeout = 20 * time.Second

// IsLocal reports whether a host is this machine, where a connection needs no TLS.
func IsLocal(host string) bool {
	return host == "" || host == "localhost" || strings.HasPrefix(host, "/") || net.ParseIP(host).IsLoopback()
}

// SetDefault gives an option of a URL a value, if it has none.
func SetDefault(options url.Values, key, fallback string) {
	options.Set(key, cmp.Or(options.Get(key), fallback))
}

// OnCancel calls abort, with a few seconds of its own, if ctx ends before stop is called. Stop waits for it.
func OnCancel(ctx context.Context, abort func(context.Context)) (stop func()) {
	aborted := make(chan struct{})
	keep := context.AfterFunc(ctx, func() {
		defer close(aborted)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout-time.Second)
		defer cancel()
		abort(ctx)
	})
	return func() {
		if ctx.Err() != nil || !keep() {
			<-aborted
		}
	}
}

// CheckOptions names the first option of a URL that is none of some, whatever its letter case.
func CheckOptions(options url.Values, known ...string) error {
	for _, key := range slices.Sorted(maps.Keys(options)) {
		if !slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, key) }) {
			return fmt.Errorf("the URL has the option %q, which sheetsync cannot honour here; it knows %s",
				key, strings.Join(known, ", "))
		}
	}
	return nil
}

// TakeOption removes an option that has some spellings, in any letter case, and returns its value.
func TakeOption(options url.Values, spellings ...string) (value string) {
	for key := range options {
		if slices.ContainsFunc(spellings, func(name string) bool { return strings.EqualFold(name, key) }) {
			value = options.Get(key)
			options.Del(key)
		}
	}
	return value
}
