package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

// ErrSignIn means that the credentials are of no use, whatever the spreadsheet.
var ErrSignIn = errors.New("cannot sign in to Google")

// Error is a failure to get a token.
type Error struct {
	Cause       error
	IsTransient bool // a later attempt may succeed
}

func (e *Error) Error() string { return e.Cause.Error() }
func (e *Error) Unwrap() error { return e.Cause }

// projectKey is where a token carries the quota project that its credentials name.
const projectKey = "quota_project_id"

// Sign gives a request a token for a scope, and fetches one with client if the last has expired.
// Its error is an *Error.
func (c *Credentials) Sign(request *http.Request, scope Scope, client *http.Client) error {
	token, err := c.token(request.Context(), scope, client)
	if err != nil {
		return err
	}
	token.SetAuthHeader(request)
	// A login from gcloud belongs to no project of the user's, so Google must be told whose quota to use.
	named, _ := token.Extra(projectKey).(string)
	if project := cmp.Or(os.Getenv("GOOGLE_CLOUD_QUOTA_PROJECT"), named); project != "" {
		request.Header.Set("X-Goog-User-Project", project)
	}
	return nil
}

func (c *Credentials) token(ctx context.Context, scope Scope, client *http.Client) (*oauth2.Token, error) {
	tooLong := &Error{errors.New("signing in to Google took too long"), true}
	var sources map[Scope]oauth2.TokenSource
	select {
	case sources = <-c.sources:
	case <-ctx.Done():
		return nil, tooLong
	}
	if sources[scope] == nil {
		sources[scope] = oauth2.ReuseTokenSource(nil, signIn{c, scope, client})
	}
	// The library ignores contexts, so the fetch runs apart and ends by the client's timeout.
	var token *oauth2.Token
	done := make(chan error, 1)
	go func() {
		var err error
		token, err = sources[scope].Token()
		c.sources <- sources
		done <- err
	}()
	select {
	case err := <-done:
		return token, err
	case <-ctx.Done():
		return nil, tooLong
	}
}

// Forget drops a token that Google no longer accepts.
func (c *Credentials) Forget(ctx context.Context, scope Scope) {
	select {
	case sources := <-c.sources:
		delete(sources, scope)
		c.sources <- sources
	case <-ctx.Done():
	}
}

// signIn is a source that fetches a new token each time.
type signIn struct {
	*Credentials
	scope  Scope
	client *http.Client
}

func (s signIn) Token() (*oauth2.Token, error) {
	found, err := s.find(context.WithValue(context.Background(), oauth2.HTTPClient, s.client))
	if err != nil {
		return nil, &Error{Cause: fmt.Errorf("%w: %w; check google.credentials", ErrSignIn, err)}
	}
	token, err := found.TokenSource.Token()
	if err != nil {
		return nil, s.explain(err)
	}
	var file struct {
		Project string `json:"quota_project_id"`
	}
	_ = json.Unmarshal(found.JSON, &file) // a machine's own identity has no file
	return token.WithExtra(map[string]any{projectKey: file.Project}), nil
}

func (s signIn) find(ctx context.Context) (*google.Credentials, error) {
	if s.file == nil {
		return google.FindDefaultCredentials(ctx, strings.Fields(string(s.scope))...)
	}
	return google.CredentialsFromJSONWithType(ctx, s.file, s.kind, strings.Fields(string(s.scope))...)
}

func (s signIn) explain(err error) error {
	answer, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return &Error{fmt.Errorf("%w: %w", ErrSignIn, err), true}
	}
	if code := answer.Response.StatusCode; code >= 500 || code == http.StatusTooManyRequests {
		return &Error{fmt.Errorf("the sign-in server answered %d", code), true}
	}
	var body struct {
		Code        string `json:"error"`
		Description string `json:"error_description"`
	}
	_ = json.Unmarshal(answer.Body, &body) // the status stands in for a body that says nothing
	reason := strings.TrimSpace(cmp.Or(body.Code, answer.Response.Status) + " " + body.Description)
	return &Error{Cause: fmt.Errorf("%w (%s); %s", ErrSignIn, reason, s.advice())}
}

func (s signIn) advice() string {
	switch s.kind {
	case google.AuthorizedUser:
		return "the login was revoked or has expired: run sheetsync login again " +
			"(logins to an OAuth app in Testing last 7 days, so publish the app)"
	case google.ServiceAccount:
		return "make a new key for " + s.email + " if this one was revoked or has expired, " +
			"and check this machine's clock"
	default:
		return "check the identity that this machine runs as"
	}
}
