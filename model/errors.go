package model

import (
	"errors"
	"fmt"
	"strings"
)

// ErrQuery is a query that the warehouse refused, or that broke off.
var ErrQuery = errors.New("the query failed")

// ErrChanged is a table that a rival has changed, in a warehouse that could not lock it. No row was written.
var ErrChanged = errors.New("another run changed the table meanwhile")

// LoadError is the error of a load that has been rolled back.
func LoadError(err error) error {
	return fmt.Errorf("loading failed, and the table has its old rows: %w", err)
}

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
