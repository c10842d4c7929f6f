package model

import (
	"cmp"
	"context"
	"net"
	"net/url"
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
