package sheetsim

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"
)

// Call is a request, as a fault injector sees it.
type Call struct {
	Write bool // a batchUpdate
	Token bool // a sign-in
	Path  string
	Query string
	Body  []byte
}

// Changes reports whether a call writes more than metadata.
func (c Call) Changes() bool {
	has := func(request string) bool { return bytes.Contains(c.Body, []byte(request)) }
	return c.Write && (has(`"updateCells"`) || has(`"repeatCell"`) || has(`Dimension"`))
}

// ReadsCells reports whether a call reads more than properties.
func (c Call) ReadsCells() bool {
	return !c.Write && strings.Contains(c.Query, "ranges=") || strings.HasSuffix(c.Path, ":getByDataFilter")
}

// Fault is what befalls one call. The zero Fault serves it normally.
type Fault struct {
	Delay  time.Duration // on its way to the server
	Before func()        // just before it applies, or would have
	After  func()        // just after

	Status int  // answer this instead
	HTML   bool // and with a page, as a proxy does
	Drop   bool // close the connection instead
	Hang   bool // say nothing until the caller gives up

	Applied bool          // despite the failure, the call applies,
	Late    time.Duration // or does so this much later
}

// Faulty returns a handler that asks inject what befalls each call. It must be safe for concurrent use.
func (s *Server) Faulty(inject func(Call) Fault) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, err := receive(r)
		if err != nil {
			return
		}
		fault := inject(Call{
			Write: strings.HasSuffix(c.path, ":batchUpdate"), Token: c.path == "/token",
			Path: c.path, Query: r.URL.RawQuery, Body: c.body,
		})
		// What has reached the server applies whether or not its caller is still there.
		answer := httptest.NewRecorder()
		apply := func() { s.serve(answer, c) }

		time.Sleep(fault.Delay)
		if fault.Before != nil {
			fault.Before()
		}
		fails := fault.Status != 0 || fault.Drop || fault.Hang
		if fault.Late > 0 {
			time.AfterFunc(fault.Late, apply)
		} else if !fails || fault.Applied {
			apply()
		}
		if fault.After != nil {
			fault.After()
		}
		if fails {
			fault.fail(w, r)
			return
		}
		for name, values := range answer.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w) // a caller that has gone misses nothing
	})
}

func (f Fault) fail(w http.ResponseWriter, r *http.Request) {
	if f.Hang {
		<-r.Context().Done()
	}
	if f.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(f.Status)
	if f.HTML {
		fmt.Fprintf(w, "<!DOCTYPE html><title>Error %d (Server Error)!!1</title>", f.Status)
	} else {
		fmt.Fprintf(w, `{"error":{"code":%d,"message":%q}}`, f.Status, http.StatusText(f.Status))
	}
}
