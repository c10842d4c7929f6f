package sink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/api/googleapi"
)

var (
	// ErrSignIn means that the credentials are of no use, whatever the spreadsheet.
	ErrSignIn = errors.New("cannot sign in to Google")
	// ErrMoved means that the tab is no longer as it was read. Open it again.
	ErrMoved = errors.New("the tab changed")
	// ErrRival is the ErrMoved that another run's write caused.
	ErrRival = fmt.Errorf("%w: another run wrote to it", ErrMoved)
)

// fate is what became of a request that failed.
type fate uint8

const (
	refused fate = iota // it did nothing, and will fail again
	invalid             // a 400: likewise, unless the tab changed or a marker was taken
	unsent              // it did nothing, and may succeed later
	unknown             // it may have applied, or may yet
)

type failure struct {
	fate  fate
	cause error
}

func (f *failure) Error() string { return f.cause.Error() }
func (f *failure) Unwrap() error { return f.cause }

func hasFate(err error, fates ...fate) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && slices.Contains(fates, f.fate)
}

// IsTransient reports whether the same request may succeed later.
func IsTransient(err error) bool { return hasFate(err, unsent, unknown) }

// classify is the one place that reads errors from Google and the network.
func (s *Session) classify(ctx context.Context, err error, kind *pacer, scope Scope) error {
	if err != nil && ctx.Err() != nil {
		return &failure{unknown, context.Cause(ctx)}
	}
	answer, answered := errors.AsType[*googleapi.Error](err)
	mayRefresh := !s.refreshed[kind] && s.client.Credentials != nil
	if err == nil || answered {
		s.refreshed[kind] = answered && answer.Code == http.StatusUnauthorized
	}
	if signIn, ok := errors.AsType[*failure](err); ok {
		return signIn
	}
	switch {
	case err == nil:
		return nil
	case !answered:
		return s.networkFailure(err)
	case answer.Code == http.StatusUnauthorized && mayRefresh:
		s.client.Credentials.forget(scope)
		return &failure{unsent, errors.New("the access token has expired")}
	case answer.Code == http.StatusTooManyRequests || mentions(answer, "ateLimitExceeded"):
		return &failure{unsent, fmt.Errorf("the quota is used up (%s); if other programs share it, lower google.requests_per_minute", summary(answer))}
	case answer.Code == http.StatusConflict || answer.Code == http.StatusRequestTimeout || answer.Code >= 500:
		return &failure{unknown, fmt.Errorf("the server answered %s", summary(answer))}
	case answer.Code == http.StatusBadRequest && mentions(answer, "exceeds grid limits", "after last row", "beyond the last", "less than the grid size"):
		return &failure{invalid, fmt.Errorf("%w: %s", ErrMoved, summary(answer))}
	case answer.Code == http.StatusBadRequest:
		return &failure{invalid, s.explain(answer)}
	default:
		return &failure{refused, s.explain(answer)}
	}
}

func (s *Session) networkFailure(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // without the long URL
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Op == "dial" {
		return &failure{unsent, fmt.Errorf("cannot reach Google: %w", err)}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &failure{unknown, fmt.Errorf("no answer within google.timeout (%s)", s.client.Timeout)}
	}
	return &failure{unknown, fmt.Errorf("the connection to Google broke: %w", err)}
}

// explain gives the cause of a refusal, and the next step.
func (s *Session) explain(answer *googleapi.Error) error {
	account := s.client.Credentials.account()
	cause, next := "Google refused the request", "if the cause is not plain from that, please report it"
	switch {
	case mentions(answer, "SERVICE_DISABLED", "accessNotConfigured", "or it is disabled"):
		cause, next = "the API is disabled in the credentials' Google Cloud project", "enable it under APIs & Services in the Cloud console, and wait a minute"
	case mentions(answer, "ACCESS_TOKEN_SCOPE_INSUFFICIENT", "insufficient authentication scopes"):
		cause, next = "the sign-in does not cover this", "run sheetsync login again (with --drive for spreadsheet_name), or give the machine's identity the scope"
	case mentions(answer, "storage quota"):
		cause, next = account+" may not create files", "service accounts have no Drive storage: set folder to one in a shared drive, "+
			"or create the spreadsheet yourself and share it, or sign in as a person with sheetsync login"
	case mentions(answer, "not supported for this document"):
		cause, next = "the file is an Excel or other Office file", "open it, choose File > Save as Google Sheets, and use the new link"
	case mentions(answer, "protected cell"):
		cause, next = "a range is protected", unprotect(account)
	case mentions(answer, "cells in the workbook above the limit"):
		cause, next = "the spreadsheet is full", "delete blank columns or other tabs, or sync fewer rows or fields"
	case answer.Code == http.StatusUnauthorized:
		cause, next = "Google does not accept the credentials", "check google.credentials"
	case answer.Code == http.StatusForbidden && s.scope == ReadSheets:
		cause, next = "no access to the spreadsheet", "share it with "+account
	case answer.Code == http.StatusForbidden:
		cause, next = "no permission to edit the spreadsheet", "share it with "+account+" as an editor"
	case answer.Code == http.StatusNotFound:
		cause, next = "the spreadsheet or folder was not found", "check its link or ID, and that it is shared with "+account
	}
	return fmt.Errorf("%s (%s); %s", cause, summary(answer), next)
}

func unprotect(account string) string {
	return "under Data > Protect sheets and ranges, let " + account + " edit it, or remove the protection"
}

func mentions(answer *googleapi.Error, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(answer.Body, phrase) })
}

// summary leaves out the body, which may be a page of HTML.
func summary(answer *googleapi.Error) string {
	return fmt.Sprintf("%d: %s", answer.Code, strings.TrimSuffix(cmp.Or(answer.Message, http.StatusText(answer.Code)), "."))
}
