package monitor

import (
	_ "embed"
	"html/template"
	"net/http"
	"time"

	"sheetsync/internal/job"
	"sheetsync/mapping/problem"
)

//go:embed page.html
var pageText string

var page = template.Must(template.New("page").Funcs(template.FuncMap{"number": problem.Number}).Parse(pageText))

type pageJob struct {
	Job
	Runs []job.Report
}

// Last is the latest run, or nil.
func (j pageJob) Last() *job.Report {
	if len(j.Runs) == 0 {
		return nil
	}
	return &j.Runs[0]
}

// URL is the latest link that a run has found.
func (j pageJob) URL() string {
	for _, run := range j.Runs {
		if run.URL != "" {
			return run.URL
		}
	}
	return ""
}

// Clock spells a moment in the job's time zone.
func (j pageJob) Clock(t time.Time) string { return t.In(j.Zone).Format("2006-01-02 15:04:05 MST") }

// NextRun spells when the job runs next, if it does.
func (j pageJob) NextRun() string {
	if j.Next == nil {
		return ""
	}
	return j.Clock(j.Next())
}

func (m *Monitor) servePage(w http.ResponseWriter, _ *http.Request) {
	var view struct {
		Jobs        []pageJob
		ReloadError string
	}
	m.mu.Lock()
	view.ReloadError = m.reloadError
	for _, j := range m.jobs {
		view.Jobs = append(view.Jobs, pageJob{j, m.runs[j.Name]})
	}
	m.mu.Unlock()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.Header().Set("Cache-Control", "no-store")
	_ = page.Execute(w, view) // it fails only if the reader has gone
}
