package sink

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/auth"
)

// exchange is one request. Google's client makes it, but for the cells: its codec
// takes ten times their size in memory, so they are encoded ahead and decoded as they arrive.
type exchange struct {
	scope  auth.Scope
	body   []byte
	decode func(io.Reader) error
	client *Client
}

func (x exchange) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if x.body != nil {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(x.body)), nil }
		request.Body = io.NopCloser(bytes.NewReader(x.body))
		request.ContentLength = int64(len(x.body))
	}
	if credentials := x.client.Credentials; credentials != nil {
		token, err := credentials.Token(request.Context(), x.scope, x.client.plain())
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
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: x, Timeout: x.client.Timeout, CheckRedirect: stay}
}

// options points a Google client at x. Given an HTTP client, it never looks for credentials of its own.
func (x exchange) options(defaultEndpoint, path string) []option.ClientOption {
	endpoint := strings.TrimSuffix(cmp.Or(x.client.Endpoint, defaultEndpoint), "/") + path
	return []option.ClientOption{option.WithHTTPClient(x.httpClient()), option.WithEndpoint(endpoint)}
}

// SignedIn returns an HTTP client that signs its requests for another Google API.
func (c *Client) SignedIn(credentials *auth.Credentials, scope auth.Scope) *http.Client {
	other := *c
	other.Credentials = credentials
	return exchange{scope: scope, client: &other}.httpClient()
}

type sheetsCall func(ctx context.Context, api *sheets.SpreadsheetsService) error

// try makes one request to Sheets.
func (s *Session) try(ctx context.Context, turn turn, x exchange, call sheetsCall) error {
	defer turn.spend()
	x.scope = s.scope
	x.client = s.client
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

// rewrite sends a batchUpdate that does no harm if it applies twice, until it succeeds or cannot.
func (s *Session) rewrite(ctx context.Context, book string, body []byte) error {
	return s.retry(ctx, func() error {
		turn, err := s.await(ctx, s.client.writes)
		if err != nil {
			return err
		}
		s.Writes++
		return s.try(ctx, turn, exchange{body: body}, batchUpdate(book, "spreadsheetId"))
	})
}

// batchUpdate is the call for an exchange whose body is encoded already.
func batchUpdate(book, fields string) sheetsCall {
	return func(ctx context.Context, api *sheets.SpreadsheetsService) error {
		call := api.BatchUpdate(book, &sheets.BatchUpdateSpreadsheetRequest{})
		_, err := call.Fields(googleapi.Field(fields)).Context(ctx).Do()
		return err
	}
}
