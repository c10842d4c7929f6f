package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"sheetsync/internal/monitor"
)

// serve starts the monitor's pages, if --listen asks for them.
func (a *app) serve(ctx context.Context, watcher *monitor.Monitor, log *slog.Logger) (stop func(), err error) {
	if a.listen == "" {
		return func() {}, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", a.listen)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w; give a free address, such as :8080", err)
	}
	log.Info("listening", "address", listener.Addr().String())
	server := &http.Server{Handler: watcher.Handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { _ = server.Serve(listener) }() // it ends by Close
	return func() { _ = server.Close() }, nil
}

// probe is the health check of an image that has no shell and no curl.
func probe(ctx context.Context, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return fmt.Errorf("--probe: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)+"/healthz", nil)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: 4 * time.Second}).Do(request)
	if err != nil {
		return failure{err}
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return failure{fmt.Errorf("the worker answered %s", response.Status)}
	}
	return nil
}
