package standin

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"sheetsync/integration/testdb"
)

// Databricks speaks the Thrift protocol of a SQL warehouse. It sends columns of text, where a real one sends Arrow.
type Databricks struct {
	*httptest.Server

	db         testdb.Database
	mu         sync.Mutex
	operations map[string]*operation
}

type operation struct {
	result
	kind    int32 // of all its columns
	sent    int   // rows
	session string
	err     error
	cancel  context.CancelFunc
	done    chan struct{}
}

const warehousePath = "/sql/1.0/warehouses/abc"

// NewDatabricks starts one for the length of a test.
func NewDatabricks(t testing.TB, db testdb.Database) *Databricks {
	s := &Databricks{db: db, operations: map[string]*operation{}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != warehousePath:
			t.Errorf("the driver has called %s", r.URL.Path)
		case r.Header.Get("Authorization") != "Bearer "+testdb.Password:
			http.Error(w, "Invalid access token.", http.StatusUnauthorized)
		default:
			if err := serveThrift(w, r, s.answer); err != nil && r.Context().Err() == nil {
				t.Error(err)
			}
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// Address returns the warehouse's URL.
func (s *Databricks) Address(token string) string {
	return "databricks://token:" + token + "@" + s.Listener.Addr().String() + warehousePath + "?catalog=main"
}

// Numbers of the protocol.
const (
	protocolVersion                 = 42248
	stringType                      = 7
	running, finished, failed int32 = 1, 2, 5
)

var success = fields{1: int32(0)}

func handleOf(id string) fields { return fields{1: fields{1: id, 2: "secret"}} }

// idIn returns that of the session or the operation which a request is about.
func idIn(request fields) string {
	id, _ := request.at(1).at(1)[1].(string)
	return id
}

func (s *Databricks) answer(method string, request fields) fields {
	switch method {
	case "OpenSession":
		return fields{1: success, 2: int32(protocolVersion), 3: handleOf(rand.Text()[:16])}
	case "ExecuteStatement":
		return s.execute(request)
	}
	id := idIn(request)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch op := s.operations[id]; method {
	case "GetOperationStatus":
		return op.status()
	case "GetResultSetMetadata":
		return op.metadata()
	case "FetchResults":
		return op.page()
	case "CancelOperation":
		op.cancel()
	case "CloseSession":
		for _, op := range s.operations {
			if op.session == id {
				op.cancel()
			}
		}
	}
	return fields{1: success}
}

var databricksSQL = dialect{form(escapedString + "|`[^`]*`|--.*"), requote, true, map[*regexp.Regexp]string{
	form(`:p(\d+)`):           "$$$1",
	form(`\btimestamp_ntz\b`): "timestamp",
}}

func (s *Databricks) execute(request fields) fields {
	ctx, cancel := context.WithCancel(context.Background())
	id, op := rand.Text()[:16], &operation{kind: stringType, cancel: cancel, done: make(chan struct{})}
	s.mu.Lock()
	s.operations[id], op.session = op, idIn(request)
	s.mu.Unlock()
	go func() {
		defer close(op.done)
		op.err = op.run(ctx, s.db.URL, request)
	}()
	select {
	case <-op.done:
	case <-time.After(500 * time.Millisecond):
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	handle, direct := handleOf(id), fields{1: op.status()}
	if handle[2], handle[3] = int32(0), true; direct.at(1)[2] == finished {
		direct[2], direct[3] = op.metadata(), op.page()
	}
	return fields{1: success, 2: handle, 1281: direct}
}

// A wired type is its number in the protocol, and then what DESCRIBE calls it.
func (op *operation) run(ctx context.Context, address string, request fields) error {
	sql, _ := request[2].(string)
	if kind, value, isWired := wired(sql); isWired {
		number, name, _ := strings.Cut(kind, " ")
		if strings.HasPrefix(sql, "describe") {
			op.names, op.rows = []string{"col_name", "data_type"}, [][][]byte{{[]byte("n"), []byte(name)}}
			return nil
		}
		kind, err := strconv.ParseInt(number, 10, 32)
		op.kind, op.names, op.rows = int32(kind), []string{"n"}, [][][]byte{{nil}}
		if value != nil {
			op.rows[0][0] = []byte(*value)
		}
		return err
	}
	parameters, _ := request[1288].([]any)
	args := make([][]byte, len(parameters))
	for _, parameter := range parameters {
		parameter, _ := parameter.(fields)
		name, _ := parameter[2].(string)
		text, _ := parameter.at(4)[1].(string)
		n, _ := strconv.Atoi(strings.TrimPrefix(name, "p"))
		args[n-1] = []byte(text)
	}
	db, err := connect(ctx, address)
	if err != nil {
		return err
	}
	defer db.close()
	op.result, err = db.run(ctx, databricksSQL.translate(sql), args...)
	return err
}

func (op *operation) status() fields {
	select {
	case <-op.done:
	default:
		return fields{1: success, 2: running}
	}
	if op.err != nil {
		return fields{1: success, 2: failed, 3: "42000", 1281: op.err.Error()}
	}
	return fields{1: success, 2: finished}
}

func (op *operation) metadata() fields {
	columns := []fields{}
	for i, name := range op.names {
		columns = append(columns, fields{1: name, 2: fields{1: []fields{{1: fields{1: op.kind}}}}, 3: int32(i + 1)})
	}
	return fields{1: success, 2: fields{1: columns}}
}

func (op *operation) page() fields {
	const pageRows, byteType = 1000, 1
	first := op.sent
	op.sent = min(len(op.rows), first+pageRows)
	var columns []fields
	for column := range op.names {
		texts, nulls := []string{}, make([]byte, pageRows/8)
		for i, row := range op.rows[first:op.sent] {
			if texts = append(texts, string(row[column])); row[column] == nil {
				nulls[i/8] |= 1 << (i % 8)
			}
		}
		columns = append(columns, fields{7: fields{1: texts, 2: string(nulls)}})
	}
	if op.kind == byteType {
		n, _ := strconv.ParseInt(string(op.rows[0][0]), 10, 8)
		columns = []fields{{2: fields{1: []int8{int8(n)}, 2: ""}}}
	}
	return fields{1: success, 2: op.sent < len(op.rows), 3: fields{1: int64(first), 2: []fields{}, 3: columns}}
}
