package bigquery_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"sheetsync/integration/contract"
	"sheetsync/model"
)

type object = map[string]any

// discovery is BigQuery's discovery document, which ships with Google's client.
type discovery struct {
	Parameters object
	Schemas    map[string]schema
	Resources  struct {
		Jobs struct{ Methods map[string]method }
	}
}

type method struct {
	HTTPMethod, FlatPath string
	Parameters           object
	Request, Response    schema
}

type schema struct {
	Ref        string `json:"$ref"`
	Type       string
	Properties map[string]schema
	Items      *schema
}

// check returns where a value departs from a schema.
func (d discovery) check(s schema, v any, path string) error {
	if s.Ref != "" {
		s = d.Schemas[s.Ref]
	}
	kind := map[string]string{
		"object": "map[string]interface {}", "array": "[]interface {}",
		"string": "string", "boolean": "bool", "integer": "float64",
	}[s.Type]
	if s.Type != "any" && kind != fmt.Sprintf("%T", v) {
		return fmt.Errorf("%s is a %T, and the document says %q", path, v, s.Type)
	}
	fields, _ := v.(object)
	items, _ := v.([]any)
	var err error
	for name, field := range fields {
		if err == nil && s.Type != "any" {
			err = d.check(s.Properties[name], field, path+"."+name)
		}
	}
	for _, item := range items {
		if err == nil && s.Type != "any" {
			err = d.check(*s.Items, item, path+"[]")
		}
	}
	return err
}

// bigQueryServer takes its routes, parameters and bodies from the discovery document.
// It runs no SQL: select FIELD VALUE asks for one value, with the field and the value in their wire form.
type bigQueryServer struct {
	*httptest.Server
	mu        sync.Mutex
	jobs      map[string]*bigQueryJob
	inserts   int
	slow, bad bool
}

type bigQueryJob struct {
	Query              string
	MaximumBytesBilled string
	UseLegacySQL       *bool `json:"useLegacySql"`
	QueryParameters    []struct {
		ParameterType  struct{ Type string }
		ParameterValue struct{ Value string }
	}
	polls int
}

func newBigQueryServer(t *testing.T) *bigQueryServer {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "google.golang.org/api/bigquery/v2").Output()
	if err != nil {
		t.Fatal(err)
	}
	var document discovery
	text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "bigquery-api.json"))
	if err != nil || json.Unmarshal(text, &document) != nil {
		t.Fatal("cannot read the discovery document: ", err)
	}
	s, mux := &bigQueryServer{jobs: map[string]*bigQueryJob{}}, http.NewServeMux()
	answers := map[string]func(*http.Request, []byte) (int, any){
		"insert": s.insert, "getQueryResults": s.results, "cancel": s.cancel,
	}
	for name, answer := range answers {
		m := document.Resources.Jobs.Methods[name]
		path := strings.NewReplacer("{queriesId}", "{job}", "{jobsId}", "{job}").Replace(m.FlatPath)
		mux.HandleFunc(m.HTTPMethod+" /bigquery/v2/"+path, s.handler(t, document, m, answer))
	}
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	return s
}

// conforms checks a body against its schema.
func (d discovery) conforms(t *testing.T, s schema, body []byte) {
	var v any
	if json.Unmarshal(body, &v) == nil && s.Ref != "" {
		if err := d.check(s, v, s.Ref); err != nil {
			t.Error(err)
		}
	}
}

func (s *bigQueryServer) handler(
	t *testing.T, document discovery, m method, answer func(*http.Request, []byte) (int, any),
) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for parameter := range r.URL.Query() {
			if m.Parameters[parameter] == nil && document.Parameters[parameter] == nil {
				t.Errorf("%s has no parameter %s", m.FlatPath, parameter)
			}
		}
		var body json.RawMessage
		_ = json.NewDecoder(r.Body).Decode(&body)
		document.conforms(t, m.Request, body)
		s.mu.Lock()
		status, result := answer(r, body)
		s.mu.Unlock()
		if status != http.StatusOK {
			result = object{
				"error": object{"code": status, "message": result, "errors": []object{{"reason": result}}},
			}
		}
		body, _ = json.Marshal(result)
		if status == http.StatusOK {
			document.conforms(t, m.Response, body)
		}
		w.WriteHeader(status)
		_, _ = w.Write(body)
	}
}

func (s *bigQueryServer) insert(_ *http.Request, body []byte) (int, any) {
	var request struct {
		JobReference  struct{ JobID string }
		Configuration struct{ Query bigQueryJob }
	}
	_ = json.Unmarshal(body, &request)
	id, job := request.JobReference.JobID, &request.Configuration.Query
	s.inserts++
	switch {
	case s.jobs[id] != nil:
		return http.StatusConflict, "duplicate"
	case job.UseLegacySQL == nil || *job.UseLegacySQL || job.MaximumBytesBilled == "":
		return http.StatusBadRequest, "invalid"
	}
	s.jobs[id], s.slow, s.bad = job, job.Query == "select slow", s.bad || !strings.HasPrefix(job.Query, "select")
	if s.inserts == 1 {
		return http.StatusServiceUnavailable, "backendError" // although the job has started
	}
	return http.StatusOK, object{"jobReference": object{"jobId": id, "location": "EU"}}
}

func (s *bigQueryServer) cancel(*http.Request, []byte) (int, any) {
	s.slow = false
	return http.StatusOK, object{}
}

func (s *bigQueryServer) results(r *http.Request, _ []byte) (int, any) {
	job := s.jobs[r.PathValue("job")]
	job.polls++
	if job.polls == 1 || job.Query == "select slow" {
		return http.StatusOK, object{"jobComplete": false}
	}
	page := func(fields []any, rows ...[]any) object {
		wire := []object{}
		for _, row := range rows {
			var cells []object
			for _, v := range row {
				cells = append(cells, object{"v": v})
			}
			wire = append(wire, object{"f": cells})
		}
		return object{"jobComplete": true, "schema": object{"fields": fields}, "rows": wire}
	}
	number, text := object{"name": "n", "type": "INTEGER"}, object{"name": "s", "type": "STRING"}
	first, _ := strconv.Atoi(r.URL.Query().Get("pageToken"))
	switch p := job.QueryParameters; {
	case job.MaximumBytesBilled == "1":
		return http.StatusBadRequest, "bytesBilledLimitExceeded"
	case strings.HasSuffix(job.Query, "limit 0"):
		return http.StatusOK, page([]any{number})
	case job.Query == "select midway" && first > 0:
		return http.StatusNotFound, "notFound"
	case strings.HasPrefix(job.Query, "select m"):
		var rows [][]any
		for n := range 1000 {
			rows = append(rows, []any{strconv.Itoa(first + n + 1)})
		}
		result := page([]any{number}, rows...)
		if first < 4000 {
			result["pageToken"] = strconv.Itoa(first + 1000)
		}
		return http.StatusOK, result
	case job.Query == "select ?, ?, ?":
		typed := slices.Equal([]string{p[1].ParameterType.Type, p[2].ParameterType.Type, p[2].ParameterValue.Value},
			[]string{"INT64", "DATE", "2025-03-04"})
		return http.StatusOK, page([]any{text, number, text},
			[]any{p[0].ParameterValue.Value, p[1].ParameterValue.Value, map[bool]string{true: "yes"}[typed]})
	}
	var field, v any
	parts := json.NewDecoder(strings.NewReader(strings.TrimPrefix(job.Query, "select ")))
	if parts.Decode(&field) != nil || parts.Decode(&v) != nil ||
		r.URL.Query().Get("formatOptions.useInt64Timestamp") != "true" {
		return http.StatusBadRequest, "invalidQuery"
	}
	return http.StatusOK, page([]any{field}, []any{v})
}

func (s *bigQueryServer) settings(options string) model.Settings {
	return model.Settings{
		URL:    "bigquery://project/dataset?endpoint=" + s.URL + options,
		Google: func() (*http.Client, error) { return s.Client(), nil },
	}
}

func TestBigQueryOnLoopback(t *testing.T) {
	server := newBigQueryServer(t)
	flag := func(state *bool, want bool) func() bool {
		return func() bool {
			server.mu.Lock()
			defer server.mu.Unlock()
			return *state == want
		}
	}
	const record = `{"type":"RECORD","fields":[{"name":"z","type":"NUMERIC"},{"name":"a","type":"DATE",` +
		`"mode":"REPEATED"},{"name":"j","type":"JSON"}]}`
	contract.Subject{
		Settings: server.settings(""),
		Values: map[string]string{
			`select {"type":"STRING"} null`:  "null",
			`select {"type":"STRING"} "007"`: "text 007",
			`select {"type":"INTEGER"} ` +
				`"900000000000000001"`: "number 900000000000000001",
			`select {"type":"NUMERIC"} "812.4"`: "number 812.4",
			`select {"type":"FLOAT"} "1.0E-5"`:  "number 0.00001",
			`select {"type":"FLOAT"} "NaN"`:     "number NaN",
			`select {"type":"BOOLEAN"} "false"`: "boolean false",
			`select {"type":"BYTES"} "yv4="`:    "text cafe",
			`select {"type":"DATE"} ` +
				`"2025-03-03"`: "date 2025-03-03",
			`select {"type":"TIME"} ` +
				`"18:30:00.500000"`: "time 18:30:00.5",
			`select {"type":"DATETIME"} ` +
				`"2025-03-03T18:00:00"`: "datetime 2025-03-03T18:00:00",
			`select {"type":"TIMESTAMP"} ` +
				`"1741024800000001"`: "instant 2025-03-03T18:00:00.000001",
			`select {"type":"STRING","mode":"REPEATED"} [{"v":"<a>"},` +
				`{"v":null}]`: `text ["<a>",null]`,
			`select ` + record + ` {"f":[{"v":"1.5"},{"v":[{"v":"2025-03-03"}]},` +
				`{"v":"{\"k\": 1}"}]}`: `text {"z":1.5,"a":["2025-03-03"],"j":{"k":1}}`,
		},
		Echo: "select {{text}}, {{n}}, {{day}}", Many: "select many", Midway: "select midway", Slow: "select slow",
		Running: flag(&server.slow, true),
		Writes:  []string{"merge t using u on true when matched then delete", "begin delete from t; end"},
		Intact:  flag(&server.bad, false),
	}.Run(t)

	err := contract.Open(t, server.settings("&max_bytes_billed=1")).
		Query(t.Context(), model.Query{SQL: "select many"}, &contract.Result{})
	if err == nil || !strings.Contains(err.Error(), "raise max_bytes_billed") {
		t.Errorf("over the cap: %v", err)
	}
}
