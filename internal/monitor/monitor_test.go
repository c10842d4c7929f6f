package monitor

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"sheetsync/internal/job"
)

func watching(webhook string, names ...string) *Monitor {
	m := New(slog.New(slog.DiscardHandler))
	var jobs []Job
	for _, name := range names {
		jobs = append(jobs, Job{Name: name, Zone: time.UTC})
	}
	m.Watch(jobs, webhook)
	return m
}

func TestAnAlertIsSentWhenTheStateChanges(t *testing.T) {
	for name, c := range map[string]struct {
		runs    string
		answers []int // of the webhook, before it answers 200
		want    string
	}{
		"a healthy job":           {runs: "ok ok", want: ""},
		"a failure, once":         {runs: "ok failed failed", want: "is failing (failed)"},
		"a partial run":           {runs: "partial", want: "is failing (partial)"},
		"a recovery":              {runs: "failed ok ok", want: "is failing (failed), has recovered"},
		"a refused alert, again":  {runs: "failed failed failed", answers: []int{400}, want: "is failing (failed)"},
		"no recovery from unsaid": {runs: "failed ok", answers: []int{400}, want: ""},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			webhook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if len(c.answers) > 0 {
					w.WriteHeader(c.answers[0])
					c.answers = c.answers[1:]
					return
				}
				var message struct{ Text string }
				_ = json.NewDecoder(r.Body).Decode(&message)
				first, _, _ := strings.Cut(message.Text, "\n")
				got = append(got, strings.TrimPrefix(first, "sheetsync: s "))
			}))
			m := watching(webhook.URL, "s")
			for status := range strings.FieldsSeq(c.runs) {
				m.Finished(job.Report{Name: "s", Status: job.Status(status)})
			}
			m.Close(t.Context())
			webhook.Close()
			if strings.Join(got, ", ") != c.want {
				t.Errorf("the alerts were %q, want %q", got, c.want)
			}
		})
	}
}

func TestWhatEachPathShows(t *testing.T) {
	m := watching("", "good", "<bad>", "gone")
	defer m.Close(t.Context())
	m.Finished(job.Report{Name: "good", Status: job.OK, Rows: 1200, Added: 1200, Reads: 2})
	m.Finished(job.Report{Name: "<bad>", Status: job.Partial, Problems: []string{`B2 (was "a salary")`}})
	m.Watch([]Job{{Name: "good", Zone: time.UTC}, {Name: "<bad>", Zone: time.UTC}}, "")
	for _, c := range []struct{ path, has, lacks string }{
		{"/healthz", "ok", "partial"},
		{"/metrics", `sheetsync_rows_total{job="good",outcome="added"} 1200`, `timestamp_seconds{job="gone"}`},
		{"/metrics", `sheetsync_last_success_timestamp_seconds{job="<bad>"} 0`, "a salary"},
		{"/", "1,200", "a salary"},
		{"/", "&lt;bad&gt;", "<bad>"},
	} {
		answer := httptest.NewRecorder()
		m.Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, c.path, nil))
		if body := answer.Body.String(); !strings.Contains(body, c.has) || strings.Contains(body, c.lacks) {
			t.Errorf("%s should have %q and not %q:\n%s", c.path, c.has, c.lacks, body)
		}
	}
}
