// Package monitor shows how runs are going: a health check, metrics, a status page and alerts.
package monitor

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"sheetsync/internal/job"
)

// keptRuns is how many runs of each job the status page shows.
const keptRuns = 10

// Job is what the monitor knows of a job apart from its runs.
type Job struct {
	Name     string
	Schedule string
	Zone     *time.Location
	Next     func() time.Time // nil if it runs only once
}

// Monitor collects reports. It is safe for concurrent use.
type Monitor struct {
	metrics *metrics
	alerts  *alerts

	mu          sync.Mutex
	webhook     string
	jobs        []Job
	runs        map[string][]job.Report // the latest first
	reloadError string
}

// New returns a monitor, which must be closed.
func New(log *slog.Logger) *Monitor {
	return &Monitor{metrics: newMetrics(), alerts: newAlerts(log), runs: map[string][]job.Report{}}
}

// Watch sets the jobs to show and where alerts go, as a file takes effect.
func (m *Monitor) Watch(jobs []Job, webhook string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, old := range m.jobs {
		if !slices.ContainsFunc(jobs, func(j Job) bool { return j.Name == old.Name }) {
			delete(m.runs, old.Name)
			m.metrics.forget(old.Name)
		}
	}
	for _, j := range jobs {
		m.metrics.expect(j.Name)
	}
	m.jobs, m.webhook, m.reloadError = jobs, webhook, ""
	m.alerts.post(alert{webhook: webhook, text: "sheetsync: the file loads again, and its schedule is running"})
}

// ReloadFailed announces that an edit broke the file.
func (m *Monitor) ReloadFailed(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reloadError = err.Error()
	m.alerts.post(
		alert{
			webhook: m.webhook,
			failing: true,
			text:    "sheetsync: the file was not reloaded, and the old schedule goes on:\n" + m.reloadError,
		},
	)
}

// Finished takes the report of a run.
func (m *Monitor) Finished(report job.Report) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.metrics.observe(report)
	runs := slices.Insert(slices.Clone(m.runs[report.Name]), 0, report)
	m.runs[report.Name] = runs[:min(len(runs), keptRuns)]

	news := alert{
		webhook: m.webhook,
		job:     report.Name,
		failing: report.Status != job.OK,
		text:    fmt.Sprintf("sheetsync: %s has recovered", report.Name),
	}
	if news.failing {
		news.text = fmt.Sprintf("sheetsync: %s is failing (%s)\n%s", report.Name, report.Status, report.Trouble())
	}
	m.alerts.post(news)
}

// Close sends the alerts that are still waiting, until ctx ends.
func (m *Monitor) Close(ctx context.Context) { m.alerts.close(ctx) }

// Handler serves /healthz, /metrics and the status page.
func (m *Monitor) Handler() http.Handler {
	mux := http.NewServeMux()
	// A failing job is no reason to restart the process, so health is only that it answers.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.metrics.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /{$}", m.servePage)
	return mux
}
