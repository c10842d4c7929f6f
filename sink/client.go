// Package sink talks to Google: it signs in, keeps to the quota, reads tabs and sends batches.
// It retries reads. Whether to send a write again is for its caller to decide.
package sink

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"google.golang.org/api/option"
	"google.golang.org/api/sheets/v4"
)

// Options configure a Client.
type Options struct {
	Credentials    *Credentials // nil sends none, which only a test server accepts
	Endpoint       string       // another host for the Sheets and Drive APIs
	PerMinute      int          // reads, and as many writes
	Timeout        time.Duration
	ConnectTimeout time.Duration
	Attempts       int
	Wait           time.Duration
	Jitter         float64 // how far a wait may stray, as a share of it
	CellLimit      int
	Transport      http.RoundTripper // nil for the network
}

// Client is one identity's connection to Google. Its sessions share the quota.
type Client struct {
	Options
	reads, writes *pacer
	created       creations
}

// NewClient returns a client. It sends nothing yet.
func NewClient(options Options) *Client {
	if options.Transport == nil {
		options.Transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: options.ConnectTimeout}).DialContext,
			TLSHandshakeTimeout: options.ConnectTimeout,
			IdleConnTimeout:     90 * time.Second,
			MaxIdleConnsPerHost: 8,
			ForceAttemptHTTP2:   true,
		}
	}
	return &Client{Options: options, reads: newPacer(options.PerMinute), writes: newPacer(options.PerMinute), created: newCreations()}
}

// ShareQuota makes c count its requests together with those of an earlier client, if their limits agree.
func (c *Client) ShareQuota(earlier *Client) {
	if c.PerMinute == earlier.PerMinute {
		c.reads, c.writes = earlier.reads, earlier.writes
	}
}

// Close drops the client's idle connections.
func (c *Client) Close() { c.plain().CloseIdleConnections() }

func (c *Client) plain() *http.Client {
	return &http.Client{Transport: c.Transport, Timeout: c.Timeout}
}

// Usage counts a session's requests.
type Usage struct{ Reads, Writes, Retries int }

// Session is one run's use of a Client. It is not safe for concurrent use.
type Session struct {
	Usage
	OnWait func(reason string, wait time.Duration) // wait is 0 if it is not known

	client    *Client
	scope     Scope
	stop      <-chan struct{}
	refreshed map[*pacer]bool // whether the last read, or write, was a 401 for which a new token was fetched
}

// Session starts a run. Once stop is closed, nothing waits any more,
// but a request whose own context is still alive is made once.
func (c *Client) Session(stop <-chan struct{}, scope Scope) *Session {
	return &Session{client: c, scope: scope, stop: stop, refreshed: map[*pacer]bool{}, OnWait: func(string, time.Duration) {}}
}

// exchange is one request. Google's client makes it, but for the cells: its codec
// takes ten times their size in memory, so they are encoded ahead and decoded as they arrive.
type exchange struct {
	scope  Scope
	body   []byte
	decode func(io.Reader) error
	client *Client
}

func (x exchange) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if x.body != nil {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(x.body)), nil }
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(x.body)), int64(len(x.body))
	}
	if credentials := x.client.Credentials; credentials != nil {
		token, err := credentials.token(request.Context(), x.scope, x.client.plain())
		if err != nil {
			return nil, err
		}
		token.SetAuthHeader(request)
	}
	response, err := x.client.Transport.RoundTrip(request)
	if err != nil || x.decode == nil || response.StatusCode != http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	if err := x.decode(response.Body); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(strings.NewReader("{}"))
	return response, nil
}

// httpClient follows no redirect, which would take the token to another host.
func (x exchange) httpClient() *http.Client {
	return &http.Client{Transport: x, Timeout: x.client.Timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// options points a Google client at x. Given an HTTP client, it never looks for credentials of its own.
func (x exchange) options(defaultEndpoint, path string) []option.ClientOption {
	endpoint := strings.TrimSuffix(cmp.Or(x.client.Endpoint, defaultEndpoint), "/") + path
	return []option.ClientOption{option.WithHTTPClient(x.httpClient()), option.WithEndpoint(endpoint)}
}

// SignedIn returns an HTTP client that signs its requests for another Google API.
func (c *Client) SignedIn(credentials *Credentials, scope Scope) *http.Client {
	other := *c
	other.Credentials = credentials
	return exchange{scope: scope, client: &other}.httpClient()
}

type sheetsCall func(ctx context.Context, api *sheets.SpreadsheetsService) error

// try makes one request to Sheets.
func (s *Session) try(ctx context.Context, turn turn, x exchange, call sheetsCall) error {
	defer turn.spend()
	x.scope, x.client = s.scope, s.client
	service, err := sheets.NewService(ctx, x.options("https://sheets.googleapis.com", "/")...)
	if err != nil {
		return err
	}
	service.UserAgent = "sheetsync (gzip)" // Google compresses only for agents that say so
	return s.classify(ctx, call(ctx, service.Spreadsheets), turn.pacer, x.scope)
}

// read makes a request that changes nothing, until it succeeds or cannot.
func (s *Session) read(ctx context.Context, x exchange, call sheetsCall) error {
	return s.retry(ctx, func() error {
		turn, err := s.await(ctx, s.client.reads)
		if err != nil {
			return err
		}
		s.Reads++
		return s.try(ctx, turn, x, call)
	})
}

// rewrite sends requests that do no harm if they apply twice, until they succeed or cannot.
func (s *Session) rewrite(ctx context.Context, book string, requests ...*sheets.Request) error {
	return s.retry(ctx, func() error {
		turn, err := s.await(ctx, s.client.writes)
		if err != nil {
			return err
		}
		s.Writes++
		return s.try(ctx, turn, exchange{}, func(ctx context.Context, api *sheets.SpreadsheetsService) error {
			_, err := api.BatchUpdate(book, &sheets.BatchUpdateSpreadsheetRequest{Requests: requests}).Fields("spreadsheetId").Context(ctx).Do()
			return err
		})
	})
}
