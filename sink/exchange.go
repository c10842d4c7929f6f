package sink

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"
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
		packed := compress(x.body)
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed)), nil }
		request.Body = io.NopCloser(bytes.NewReader(packed))
		request.ContentLength = int64(len(packed))
		request.Header.Set("Content-Encoding", "gzip")
	}
	if credentials := x.client.Credentials; credentials != nil {
		if err := credentials.Sign(request, x.scope, x.client.plain()); err != nil {
			return nil, err
		}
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

func compress(body []byte) []byte {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	_, _ = writer.Write(body)                                 // a buffer takes all
	_ = writer.Close()
	return packed.Bytes()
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
func (s *Session) try(ctx context.Context, ticket ticket, x exchange, call sheetsCall) error {
	defer ticket.spend()
	if ticket.pacer == s.client.writes {
		s.Writes++
	} else {
		s.Reads++
	}
	x.scope = s.scope
	x.client = s.client
	service, err := sheets.NewService(ctx, x.options("https://sheets.googleapis.com", "/")...)
	if err != nil {
		return err
	}
	service.UserAgent = "sheetsync (gzip)" // Google compresses only for agents that say so
	return s.classify(ctx, call(ctx, service.Spreadsheets), ticket.pacer, x.scope)
}

// once makes one request to a spreadsheet, when its turn has come and the quota allows.
func (s *Session) once(ctx context.Context, book string, quota *pacer, x exchange, call sheetsCall) error {
	defer s.takeTurn(ctx, book)()
	ticket, err := s.await(ctx, quota)
	if err != nil {
		return err
	}
	return s.try(ctx, ticket, x, call)
}

// read makes a request that changes nothing, until it succeeds or cannot.
func (s *Session) read(ctx context.Context, book string, call sheetsCall) error {
	return s.retry(ctx, func() error { return s.once(ctx, book, s.client.reads, exchange{}, call) })
}

// rewrite sends a batchUpdate that does no harm if it applies twice, until it succeeds or cannot.
func (s *Session) rewrite(ctx context.Context, book string, body []byte) error {
	return s.retry(ctx, func() error {
		return s.once(ctx, book, s.client.writes, exchange{body: body}, batchUpdate(book, "spreadsheetId"))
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
