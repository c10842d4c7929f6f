package model

import (
	"errors"
	"fmt"
	"strings"
)

// ErrQuery is a query that the warehouse refused, or that broke off.
var ErrQuery = errors.New("the query failed")

// QueryError marks a driver's error as an ErrQuery, unless it is nil or a ConnectError.
func QueryError(err error) error {
	if err == nil || errors.As(err, new(ConnectError)) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrQuery, err)
}

// ConnectError is a failure to reach or sign in to a warehouse.
type ConnectError struct{ Cause error }

func (e ConnectError) Unwrap() error { return e.Cause }

func (e ConnectError) Error() string {
	next := "check its URL and password, and that it is running"
	if text := strings.ToLower(e.Cause.Error()); strings.Contains(text, "tls") || strings.Contains(text, "ssl") {
		next = "TLS with a verified certificate is the default for other machines; " +
			"docs/warehouses.md shows how to trust a private one, or turn it off"
	}
	return fmt.Sprintf("cannot connect to the warehouse: %v; %s", e.Cause, next)
}
