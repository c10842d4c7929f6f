package sink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sheetsync/sink/auth"

	"google.golang.org/api/googleapi"
)

var (
	// ErrMoved means that someone has changed the tab since it was read. Open it again.
	ErrMoved = errors.New("the tab changed")
	// ErrConcurrentWrite is the ErrMoved that another run's write caused.
	ErrConcurrentWrite = fmt.Errorf("%w: another run wrote to it", ErrMoved)
)

// APIError is an error of Google's or the network's.
type APIError struct {
	Summary string // our own words for it, which quote nothing that was sent
	Text    string
}

func (e APIError) Error() string { return e.Text }

// Full is Google's refusal of more cells than it lets a spreadsheet have.
type Full struct {
	APIError
	Limit int
}

func (f Full) Unwrap() error { return f.APIError }

// Unsettled is a write that has failed, and may yet apply.
type Unsettled struct{ APIError }

func (u Unsettled) Unwrap() error { return u.APIError }

// IsUnsettled reports whether Send has failed with batches that may yet apply.
func IsUnsettled(err error) bool { return errors.As(err, new(Unsettled)) }

var cellLimit = regexp.MustCompile(`cells in the workbook above the limit of ([0-9]+)`)

// outcome is what became of a request that failed.
type outcome uint8

const (
	refused  outcome = iota // it did nothing, and will fail again
	invalid                 // a 400: likewise, unless the tab changed or a marker was taken
	unsent                  // it did nothing, and may succeed later
	tooLarge                // it did nothing, and a smaller one may succeed
	unknown                 // it may have applied, or may yet
	tooMuch                 // likewise, and it may have been more than Google can do in one request
)

type failure struct {
	outcome outcome
	cause   error
	status  int // 0 if there was no answer
}

func (f *failure) Error() string { return f.cause.Error() }
func (f *failure) Unwrap() error { return f.cause }

// errSharingLimit is a burst limit, which passes in seconds, or else the limit for a day.
var errSharingLimit = errors.New("the limit that Drive has on sharing is reached for today; a later run will go on")

func hasOutcome(err error, outcomes ...outcome) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && slices.Contains(outcomes, f.outcome)
}

// IsTransient reports whether the same request may succeed later.
func IsTransient(err error) bool { return hasOutcome(err, unsent, tooLarge, unknown, tooMuch) }

// IsTooMuch reports whether a request that failed is best made smaller.
func IsTooMuch(err error) bool { return hasOutcome(err, tooLarge, tooMuch) }

// IsTooLarge reports whether Google has refused a request for its size.
func IsTooLarge(err error) bool { return hasOutcome(err, tooLarge) }

// classify is the one place that reads errors from Google and the network.
func (s *Session) classify(ctx context.Context, err error, kind *pacer, scope auth.Scope) error {
	if err != nil && ctx.Err() != nil {
		return &failure{outcome: unknown, cause: context.Cause(ctx)}
	}
	if signIn, ok := errors.AsType[*auth.Error](err); ok {
		if signIn.IsTransient {
			return &failure{outcome: unsent, cause: signIn}
		}
		return &failure{outcome: refused, cause: signIn}
	}
	answer, hasAnswer := errors.AsType[*googleapi.Error](err)
	if err != nil && !hasAnswer {
		return s.networkFailure(err)
	}
	mayRefresh := !s.refreshed[kind] && s.client.Credentials != nil
	s.refreshed[kind] = hasAnswer && answer.Code == http.StatusUnauthorized
	switch {
	case err == nil:
		return nil
	case s.refreshed[kind] && mayRefresh:
		s.client.Credentials.Forget(ctx, scope)
		return &failure{unsent, errors.New("the access token has expired"), answer.Code}
	default:
		return s.answerFailure(answer)
	}
}

func (s *Session) answerFailure(answer *googleapi.Error) error {
	code := answer.Code
	switch {
	case mentions(answer, "sharingRateLimitExceeded"):
		return &failure{refused, errSharingLimit, code}
	case code == http.StatusTooManyRequests || mentions(answer, "ateLimitExceeded"):
		const advice = "if other programs share it, lower google.requests_per_minute"
		return &failure{unsent, fmt.Errorf("the quota is used up (%s); %s", summary(answer), advice), code}
	case code == http.StatusRequestEntityTooLarge || mentions(answer, "payload size exceeds"):
		return &failure{tooLarge, fmt.Errorf("the request is too large (%s)", summary(answer)), code}
	case code == http.StatusServiceUnavailable || code == http.StatusGatewayTimeout ||
		code == http.StatusRequestTimeout:
		return &failure{tooMuch, fmt.Errorf("the server answered %s", summary(answer)), code}
	case code == http.StatusConflict || code >= 500:
		return &failure{unknown, fmt.Errorf("the server answered %s", summary(answer)), code}
	}
	cause, next := s.explain(answer)
	err := APIError{
		fmt.Sprintf("%s (%d); %s", cause, code, next),
		fmt.Sprintf("%s (%s); %s", cause, summary(answer), next),
	}
	if found := cellLimit.FindStringSubmatch(answer.Message); found != nil {
		limit, _ := strconv.Atoi(found[1]) // they are digits
		return &failure{invalid, Full{err, limit}, code}
	}
	if code == http.StatusBadRequest {
		return &failure{invalid, err, code}
	}
	return &failure{refused, err, code}
}

func (s *Session) networkFailure(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // without the long URL
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Op == "dial" {
		return &failure{outcome: unsent, cause: fmt.Errorf("cannot reach Google: %w", err)}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &failure{outcome: tooMuch, cause: fmt.Errorf("no answer within google.timeout (%s)", s.client.Timeout)}
	}
	return &failure{outcome: unknown, cause: fmt.Errorf("the connection to Google broke: %w", err)}
}

// explain gives the cause of a refusal, and the next step.
func (s *Session) explain(answer *googleapi.Error) (cause, next string) {
	account := s.Account()
	switch {
	case mentions(answer, "requires a quota project"):
		return "the login names no Google Cloud project",
			"run gcloud auth application-default set-quota-project PROJECT, or set GOOGLE_CLOUD_QUOTA_PROJECT"
	case mentions(answer, "SERVICE_DISABLED", "accessNotConfigured", "or it is disabled"):
		return "the API is disabled in the credentials' Google Cloud project",
			"enable it under APIs & Services in the Cloud console, and wait a minute"
	case mentions(answer, "ACCESS_TOKEN_SCOPE_INSUFFICIENT", "insufficient authentication scopes"):
		return "the sign-in does not cover this",
			"run sheetsync login again (with --drive for spreadsheet_name), or give the machine's identity the scope"
	case mentions(answer, "invalidSharingRequest"):
		return "Drive does not share with that address", "one without a Google account needs notify: true"
	case mentions(answer, "storage quota"):
		return account + " may not create files",
			"service accounts have no Drive storage: set folder to one in a shared drive, " +
				"or create the spreadsheet yourself and share it, or sign in as a person with sheetsync login"
	case mentions(answer, "not supported for this document"):
		return "the file is an Excel or other Office file",
			"open it, choose File > Save as Google Sheets, and use the new link"
	case mentions(answer, "protected cell"):
		return "a range is protected",
			"under Data > Protect sheets and ranges, let " + account + " edit it, or remove the protection"
	case mentions(answer, "cells in the workbook above the limit"):
		return "the spreadsheet is full", "delete blank columns or other tabs, or sync fewer rows or fields"
	case mentions(answer, "exceed the allowed storage limit"):
		return "the tab's hidden metadata is full", "sync fewer columns, or give each sync a tab of its own"
	case answer.Code == http.StatusUnauthorized:
		return "Google does not accept the credentials", "check google.credentials"
	case answer.Code == http.StatusForbidden && s.scope == auth.ReadSheets:
		return "no access to the spreadsheet", "share it with " + account
	case answer.Code == http.StatusForbidden:
		return "no permission to edit the spreadsheet", "share it with " + account + " as an editor"
	case answer.Code == http.StatusNotFound:
		return "the spreadsheet or folder was not found", "check its link or ID, and that it is shared with " + account
	default:
		return "Google refused the request", "if the cause is not plain from that, please report it"
	}
}

func mentions(answer *googleapi.Error, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(answer.Body, phrase) })
}

// summary leaves out the body, which may be a page of HTML.
func summary(answer *googleapi.Error) string {
	message := cmp.Or(answer.Message, http.StatusText(answer.Code))
	return fmt.Sprintf("%d: %s", answer.Code, strings.TrimSuffix(message, "."))
}
