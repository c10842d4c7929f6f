package sheetsim

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
)

// Transport serves requests with a handler in the same process, with no socket.
type Transport struct{ Handler http.Handler }

// RoundTrip implements http.RoundTripper.
func (t Transport) RoundTrip(request *http.Request) (response *http.Response, err error) {
	defer func() {
		switch fault := recover(); fault {
		case nil:
		case http.ErrAbortHandler:
			err = cmp.Or(request.Context().Err(), io.ErrUnexpectedEOF)
		default:
			panic(fault)
		}
	}()
	incoming := request.Clone(request.Context())
	incoming.Body = cmp.Or[io.ReadCloser](request.Body, http.NoBody)
	defer incoming.Body.Close()
	recorder := httptest.NewRecorder()
	t.Handler.ServeHTTP(recorder, incoming)
	return recorder.Result(), nil
}
