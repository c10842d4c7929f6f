// Package sheetsim is a local Google Sheets server, for the demo and the tests. It covers the calls
// that sheetsync makes, and is as strict as Google: it has its limits, errors and atomic batches,
// and refuses any field that it does not model. It shares no code with the product.
package sheetsim

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

// Server is an http.Handler. Set its fields before it serves, or inside Edit.
type Server struct {
	PerMinute int                      // reads, and as many writes; 0 for no quota
	Alter     func(text string) string // what becomes of a text as it is stored; nil for nothing
	CellLimit int                      // for each spreadsheet
	Disabled  bool                     // the API is off in the caller's project
	NoStorage bool                     // the caller may not create files, as a service account may not

	mu     sync.Mutex
	books  map[string]*Book
	tokens map[string]string // the scopes of each that is still good
	grants grants
	usage  Usage
	window window
}

// Usage counts what a server has been asked.
type Usage struct {
	Reads, Writes     int
	Cells             int // whose values batches have written
	BytesIn, BytesOut int // out is before compression
	LargestRequest    int
	Throttled         int
}

type window struct {
	start         time.Time
	reads, writes int
}

// New returns a server with Google's limits and no spreadsheets.
func New() *Server {
	return &Server{PerMinute: 60, CellLimit: 20_000_000, books: map[string]*Book{}, tokens: map[string]string{}}
}

// Edit calls change with a spreadsheet, which it first makes, without tabs, if it is missing.
func (s *Server) Edit(id string, change func(*Book)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.book(id))
}

func (s *Server) book(id string) *Book {
	if s.books[id] == nil {
		s.books[id] = &Book{ID: id, Title: id, Locale: "en_US", Zone: "Etc/GMT"}
	}
	return s.books[id]
}

// TakeUsage returns the counts since it was last called.
func (s *Server) TakeUsage() Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	usage := s.usage
	s.usage = Usage{}
	return usage
}

// object is a JSON object.
type object = map[string]any

// call is one request.
type call struct {
	method string
	path   string
	query  url.Values
	body   []byte
	scopes string
}

func (c call) decode(into any) error {
	if err := json.Unmarshal(c.body, into, json.RejectUnknownMembers(true)); err != nil {
		return invalid("Invalid JSON payload received. %v", err)
	}
	return nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the caller has gone before it finished asking
	}
	status, answer := s.answer(call{method: r.Method, path: r.URL.EscapedPath(), query: r.URL.Query(), body: body},
		r.Header.Get("Authorization"))
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	var out io.Writer = w
	if len(answer) > 4096 && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") &&
		strings.Contains(r.UserAgent(), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		compressed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
		defer compressed.Close()
		out = compressed
	}
	w.WriteHeader(status)
	_, _ = out.Write(answer) // a caller that has gone misses nothing
}

func (s *Server) answer(c call, authorization string) (int, []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	result, err := s.route(c, authorization)
	status := http.StatusOK
	if err != nil {
		status, result = describe(err)
	}
	answer, err := json.Marshal(result)
	if err != nil {
		return http.StatusInternalServerError, []byte(err.Error())
	}
	s.usage.BytesIn, s.usage.BytesOut = s.usage.BytesIn+len(c.body), s.usage.BytesOut+len(answer)
	s.usage.LargestRequest = max(s.usage.LargestRequest, len(c.body))
	return status, answer
}

func (s *Server) route(c call, authorization string) (_ object, err error) {
	if c.path == "/token" {
		return s.issueToken(c)
	}
	if c.scopes, err = s.authorize(authorization); err != nil {
		return nil, err
	}
	if c.path == "/drive/v3/files" {
		return s.drive(c)
	}
	rest, ok := strings.CutPrefix(c.path, "/v4/spreadsheets")
	if !ok {
		return nil, errNotFound
	}
	if err := s.admit(c); err != nil {
		return nil, err
	}
	if rest == "" && c.method == http.MethodPost {
		return s.create(c)
	}
	id, verb := strings.TrimPrefix(rest, "/"), ""
	if end := strings.IndexAny(id, "/:"); end >= 0 {
		id, verb = id[:end], id[end:]
	}
	book := s.books[id]
	switch {
	case book == nil:
		return nil, errNotFound
	case book.Access == Unshared || book.Access == Viewer && c.method != http.MethodGet:
		return nil, &apiError{http.StatusForbidden, "PERMISSION_DENIED", "The caller does not have permission", ""}
	case book.Excel:
		return nil, &apiError{
			http.StatusBadRequest,
			"FAILED_PRECONDITION",
			"This operation is not supported for this document",
			"",
		}
	case verb == "" && c.method == http.MethodGet:
		return get(book, c)
	case verb == ":batchUpdate" && c.method == http.MethodPost:
		return s.batchUpdate(book, c)
	default:
		return s.values(book, verb, c)
	}
}

// admit applies the project's settings, the token's scopes and the quota, which Google counts by the minute.
func (s *Server) admit(c call) error {
	const mostBytes = 10 << 20
	if now := time.Now(); now.Sub(s.window.start) >= time.Minute {
		s.window = window{start: now}
	}
	used, total, metric, scopes := &s.window.writes, &s.usage.Writes, "Write", []string{"spreadsheets", "drive"}
	if c.method == http.MethodGet {
		used, total, metric, scopes = &s.window.reads, &s.usage.Reads, "Read", append(scopes, "spreadsheets.readonly")
	}
	*used++
	*total++
	switch {
	case s.Disabled:
		return &apiError{http.StatusForbidden, "PERMISSION_DENIED",
			"Google Sheets API has not been used in project 1 before or it is disabled.", "SERVICE_DISABLED"}
	case !c.hasScope(scopes...):
		return errScope
	case s.PerMinute > 0 && *used > s.PerMinute:
		s.usage.Throttled++
		return &apiError{
			http.StatusTooManyRequests,
			"RESOURCE_EXHAUSTED",
			fmt.Sprintf("Quota exceeded for quota metric '%s requests' and limit '%[1]s requests per minute per user'",
				metric),
			"RATE_LIMIT_EXCEEDED",
		}
	case len(c.body) > mostBytes:
		return invalid("Request payload size exceeds the limit: %d bytes.", mostBytes)
	}
	return nil
}
