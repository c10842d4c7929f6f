package snowflake_test

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/youmark/pkcs8"

	"sheetsync/integration/contract"
	"sheetsync/integration/testdb"
	"sheetsync/model"
	"sheetsync/model/engines"
)

func TestMain(m *testing.M) {
	// Set here as well as by the product, so that no test can let the driver probe metadata servers.
	for _, variable := range []string{"SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "SF_DISABLE_MINICORE"} {
		if err := os.Setenv(variable, "true"); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

type object = map[string]any

// snowflakeServer answers as the driver's source expects. It runs no SQL: a query
// such as select fixed 12.50 asks for one value of that type, in its wire form.
type snowflakeServer struct {
	*httptest.Server
	key            *rsa.PublicKey
	running, wrote atomic.Bool
}

func newSnowflakeServer(t *testing.T) *snowflakeServer {
	s, mux := &snowflakeServer{}, http.NewServeMux()
	reply := func(answer func(*http.Request) (data object, failure string)) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			data, failure := answer(r)
			body := object{"success": failure == "", "message": failure, "data": data}
			if failure != "" {
				body["code"] = "390100"
			}
			_ = json.NewEncoder(w).Encode(body)
		}
	}
	mux.Handle("POST /session/v1/login-request", reply(s.login))
	mux.Handle("POST /queries/v1/query-request", reply(s.query))
	mux.Handle("POST /queries/v1/abort-request", reply(func(*http.Request) (object, string) {
		s.running.Store(false)
		return nil, ""
	}))
	mux.Handle("POST /",
		reply(func(*http.Request) (object, string) { return nil, "" })) // telemetry, and closing the session
	mux.HandleFunc("GET /chunk/good", func(w http.ResponseWriter, _ *http.Request) {
		for n := 2; n < 5000; n++ {
			fmt.Fprintf(w, `["%d"],`, n)
		}
		fmt.Fprint(w, `["5000"]`)
	})
	mux.HandleFunc("GET /chunk/bad", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `["2"],["3`) })
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	return s
}

func (s *snowflakeServer) address(password string) string {
	return "snowflake://tester:" + password + "@" + strings.TrimPrefix(s.URL, "http://") + "/db/public?warehouse=small"
}

func (s *snowflakeServer) login(r *http.Request) (object, string) {
	var request struct {
		Data struct{ Password, Token string }
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil ||
		request.Data.Password != testdb.Password && !s.isSigned(request.Data.Token) {
		return nil, "Incorrect username or password was specified."
	}
	return object{"token": "session", "masterToken": "master", "sessionId": 1}, ""
}

func (s *snowflakeServer) isSigned(token string) bool {
	split := strings.LastIndex(token, ".")
	signature, err := base64.RawURLEncoding.DecodeString(token[split+1:])
	digest := sha256.Sum256([]byte(token[:max(0, split)]))
	return err == nil && s.key != nil && rsa.VerifyPKCS1v15(s.key, crypto.SHA256, digest[:], signature) == nil
}

func (s *snowflakeServer) query(r *http.Request) (object, string) {
	var request struct {
		SQL      string `json:"sqlText"`
		Bindings map[string]struct{ Value string }
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return nil, err.Error()
	}
	answer := func(types []string, rows ...[]any) object {
		var columns []object
		for _, name := range types {
			columns = append(columns, object{"name": "N", "type": name})
		}
		return object{
			"rowtype":           columns,
			"rowset":            rows,
			"total":             len(rows),
			"queryResultFormat": "json",
			"statementTypeId":   0x1000,
		}
	}
	switch words := append(strings.SplitN(request.SQL, " ", 3), "", ""); {
	case words[0] != "select":
		s.wrote.Store(true)
		return answer(nil), ""
	case strings.HasSuffix(request.SQL, "limit 0"):
		return answer([]string{"fixed"}), ""
	case words[1] == "slow":
		s.running.Store(true)
		<-r.Context().Done()
		return nil, "gone"
	case words[1] == "chunk":
		data := answer([]string{"fixed"}, []any{"1"})
		data["total"], data["chunks"] = 5000, []object{
			{"url": s.URL + "/chunk/" + strings.Fields(words[2])[0], "rowCount": 4999},
		}
		return data, ""
	case request.SQL == "select ?, ?, ?":
		isDay := map[bool]string{true: "yes"}[request.Bindings["3"].Value == "2025-03-04"]
		return answer([]string{"text", "fixed", "text"},
			[]any{request.Bindings["1"].Value, request.Bindings["2"].Value, isDay}), ""
	case words[1] == "null":
		return answer([]string{"text"}, []any{nil}), ""
	default:
		return answer([]string{words[1]}, []any{words[2]}), ""
	}
}

func TestSnowflakeOnLoopback(t *testing.T) {
	server := newSnowflakeServer(t)
	contract.Subject{
		Settings: model.Settings{URL: server.address(testdb.Password)},
		Stranger: &model.Settings{URL: server.address(contract.WrongPassword)},
		Values: map[string]string{
			"select null":                                   "null",
			"select text 007":                               "text 007",
			"select fixed 12345678901234567890123":          "number 12345678901234567890123",
			"select fixed 812.40":                           "number 812.40",
			"select real 0.25":                              "number 0.25",
			"select real -inf":                              "number -Infinity",
			"select boolean 0":                              "boolean false",
			"select variant {\n  \"a\": [\n    1\n  ]\n}":   `text {"a":[1]}`,
			"select binary CAFE":                            "text cafe",
			"select date 20150":                             "date 2025-03-03",
			"select time 66600.500000000":                   "time 18:30:00.5",
			"select timestamp_ntz 1741024800.000000000":     "datetime 2025-03-03T18:00:00",
			"select timestamp_ltz 1741024800.000000000":     "instant 2025-03-03T18:00:00",
			"select timestamp_tz 1741024800.000000000 1980": "instant 2025-03-03T18:00:00",
		},
		Echo:    "select {{text}}, {{n}}, {{day}}",
		Many:    "select chunk good",
		Midway:  "select chunk bad",
		Slow:    "select slow",
		Running: server.running.Load,
		Writes:  []string{"call wipe()", "truncate t"},
		Intact:  func() bool { return !server.wrote.Load() },
	}.Run(t)
}

func TestSnowflakeSignsInWithAnEncryptedKey(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	encrypted, err := pkcs8.MarshalPrivateKey(key, []byte("open sesame"), nil)
	if err != nil {
		t.Fatal(err)
	}
	server := newSnowflakeServer(t)
	server.key = &key.PublicKey
	settings := model.Settings{
		URL:        server.address(""),
		PrivateKey: pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: encrypted}),
	}
	if _, err := engines.Open(settings); err == nil || !strings.Contains(err.Error(), "passphrase") {
		t.Errorf("without its passphrase: %v", err)
	}
	settings.Passphrase = "open sesame"
	w := contract.Open(t, settings)
	if got := contract.Query(t, w, model.Query{SQL: "select text in"}).Rows[0][0].Text; got != "in" {
		t.Errorf("got %q", got)
	}
}

// This test only opens the pool, which connects to nothing.
func TestSnowflakeIsKeptFromProbing(t *testing.T) {
	server := newSnowflakeServer(t)
	t.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "TRUE")
	t.Setenv("SF_DISABLE_MINICORE", "TRUE")
	contract.Open(t, model.Settings{URL: server.address(testdb.Password)})
	if got := os.Getenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION") + os.Getenv("SF_DISABLE_MINICORE"); got != "truetrue" {
		t.Errorf("opening left the two variables as %q", got)
	}
}
