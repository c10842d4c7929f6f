package sink

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

// Scope is what a token may be used for. Each run asks for the least that it needs.
type Scope string

// The scopes.
const (
	WriteSheets Scope = "https://www.googleapis.com/auth/spreadsheets"
	ReadSheets  Scope = "https://www.googleapis.com/auth/spreadsheets.readonly"
	FindFiles   Scope = "https://www.googleapis.com/auth/drive.metadata.readonly"
	CreateFiles Scope = "https://www.googleapis.com/auth/drive"
	BigQuery    Scope = "https://www.googleapis.com/auth/bigquery"
)

// Credentials are one way of signing in, and the tokens that it has given.
type Credentials struct {
	file  []byte // nil for the machine's own identity
	kind  google.CredentialsType
	email string

	fetching chan struct{} // held by the one caller that is fetching a token
	tokens   sync.Map      // by Scope
}

// DefaultCredentials stand for workload identity. Only they ever look for a metadata server.
func DefaultCredentials() *Credentials { return &Credentials{fetching: make(chan struct{}, 1)} }

// ParseCredentials reads a service account's key, or the file that Login makes.
func ParseCredentials(file []byte) (*Credentials, error) {
	var head struct {
		Type  google.CredentialsType `json:"type"`
		Email string                 `json:"client_email"`
		Key   string                 `json:"private_key"`
	}
	if json.Unmarshal(file, &head) != nil {
		return nil, errors.New("this is not valid JSON; use the key file just as Google gave it")
	}
	if head.Type != google.ServiceAccount && head.Type != google.AuthorizedUser {
		return nil, errors.New("this is neither a service account's key nor a saved login; for an OAuth client, run sheetsync login --client FILE, " +
			"and for workload identity, set credentials: default")
	}
	if key, _ := pem.Decode([]byte(head.Key)); head.Type == google.ServiceAccount && key == nil {
		return nil, errors.New("the private_key in it is damaged; use the key file just as Google gave it")
	}
	return &Credentials{file: file, kind: head.Type, email: head.Email, fetching: make(chan struct{}, 1)}, nil
}

// account names whom to share a spreadsheet with.
func (c *Credentials) account() string {
	const someone = "the account that sheetsync signs in as"
	if c == nil {
		return someone
	}
	return cmp.Or(c.email, someone)
}

func (c *Credentials) forget(scope Scope) { c.tokens.Delete(scope) }

func (c *Credentials) cached(scope Scope) (*oauth2.Token, bool) {
	stored, _ := c.tokens.Load(scope)
	token, _ := stored.(*oauth2.Token)
	return token, token.Valid()
}

func (c *Credentials) token(ctx context.Context, scope Scope, client *http.Client) (*oauth2.Token, error) {
	if token, ok := c.cached(scope); ok {
		return token, nil
	}
	type result struct {
		token *oauth2.Token
		err   error
	}
	// The library ignores contexts, so the fetch runs apart and ends by the client's timeout.
	done := make(chan result, 1)
	go func() {
		c.fetching <- struct{}{}
		defer func() { <-c.fetching }()
		token, err := c.fetch(context.WithValue(ctx, oauth2.HTTPClient, client), scope)
		done <- result{token, err}
	}()
	select {
	case fetched := <-done:
		return fetched.token, fetched.err
	case <-ctx.Done():
		return nil, &failure{unsent, errors.New("signing in to Google took too long")}
	}
}

func (c *Credentials) fetch(ctx context.Context, scope Scope) (*oauth2.Token, error) {
	if token, ok := c.cached(scope); ok || ctx.Err() != nil {
		return token, ctx.Err()
	}
	var found *google.Credentials
	var err error
	if c.file == nil {
		found, err = google.FindDefaultCredentials(ctx, string(scope))
	} else {
		found, err = google.CredentialsFromJSONWithType(ctx, c.file, c.kind, string(scope))
	}
	if err != nil {
		return nil, &failure{refused, fmt.Errorf("%w: %w; check google.credentials", ErrSignIn, err)}
	}
	token, err := found.TokenSource.Token()
	if err != nil {
		return nil, c.explain(err)
	}
	c.tokens.Store(scope, token)
	return token, nil
}

func (c *Credentials) explain(err error) error {
	answer, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return &failure{unsent, fmt.Errorf("%w: %w", ErrSignIn, err)}
	}
	if code := answer.Response.StatusCode; code >= 500 || code == http.StatusTooManyRequests {
		return &failure{unsent, fmt.Errorf("the sign-in server answered %d", code)}
	}
	var body struct {
		Code        string `json:"error"`
		Description string `json:"error_description"`
	}
	_ = json.Unmarshal(answer.Body, &body) // the status stands in for a body that says nothing
	next := "check the identity that this machine runs as"
	switch c.kind {
	case google.AuthorizedUser:
		next = "the login was revoked or has expired: run sheetsync login again (logins to an OAuth app in Testing last 7 days, so publish the app)"
	case google.ServiceAccount:
		next = "make a new key for " + c.email + " if this one was revoked or has expired, and check this machine's clock"
	default:
	}
	return &failure{refused, fmt.Errorf("%w (%s); %s", ErrSignIn, strings.TrimSpace(cmp.Or(body.Code, answer.Response.Status)+" "+body.Description), next)}
}
