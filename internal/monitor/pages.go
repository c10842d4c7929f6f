package monitor

import (
	"context"
	_ "embed"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"sheetsync/internal/report"
	"sheetsync/mapping/problem"
)

// How many runs of a job the overview shows, and its own page.
const (
	recentRuns = 5
	pageRuns   = 100
)

//go:embed pages.html
var pagesText string

var pages = template.Must(template.New("").Funcs(template.FuncMap{"cells": spellCells}).Parse(pagesText))

// pageJob is a job as the pages show it. They have no sign-in, so they use only problems' summaries.
type pageJob struct {
	Job
	Runs      []report.Report // the latest first
	IsUnknown bool            // the history cannot be read
}

func (m *Monitor) pageJob(ctx context.Context, j Job, runs int) pageJob {
	reports, err := m.past.Reports(ctx, []string{j.Name}, runs)
	return pageJob{j, reports, err != nil}
}

// Last is the latest run that has ended, or nil. An undo says nothing of how the job is.
func (j pageJob) Last() *report.Report {
	counts := func(r report.Report) bool { return r.Status != report.Unfinished && r.Undoes == "" }
	if i := slices.IndexFunc(j.Runs, counts); i >= 0 {
		return &j.Runs[i]
	}
	return nil
}

// URL is the link to the job's tab.
func (j pageJob) URL() string { return linkOf(j.Runs) }

// linkOf returns the latest link that a run has found.
func linkOf(runs []report.Report) string {
	if i := slices.IndexFunc(runs, func(r report.Report) bool { return r.URL != "" }); i >= 0 {
		return runs[i].URL
	}
	return ""
}

// Path is where the job's page is. It is relative, so that a proxy may put the pages anywhere.
func (j pageJob) Path() string { return "jobs/" + url.PathEscape(j.Name) }

// Clock spells a moment in the job's time zone.
func (j pageJob) Clock(t time.Time) string { return t.In(j.Zone).Format("2006-01-02 15:04:05 MST") }

// NextRun spells when the job runs next, if it does.
func (j pageJob) NextRun() string {
	if j.Next == nil || j.Next().IsZero() {
		return ""
	}
	return j.Clock(j.Next())
}

func spellCells(found problem.Problem) string {
	const most = 50
	var texts []string
	for _, cells := range found.Cells[:min(len(found.Cells), most)] {
		texts = append(texts, cells.String())
	}
	if more := len(found.Cells) - most; more > 0 {
		texts = append(texts, "and "+problem.Number(more)+" more")
	}
	return strings.Join(texts, " ")
}

func (m *Monitor) serveOverview(w http.ResponseWriter, r *http.Request) {
	var view struct {
		Jobs        []pageJob
		ReloadError string
	}
	m.mu.Lock()
	jobs := m.jobs
	view.ReloadError = m.reloadError
	m.mu.Unlock()
	for _, j := range jobs {
		view.Jobs = append(view.Jobs, m.pageJob(r.Context(), j, recentRuns))
	}
	setHeaders(w)
	_ = pages.ExecuteTemplate(w, "overview", view) // it fails only if the reader has gone
}

func (m *Monitor) serveJob(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	jobs := m.jobs
	m.mu.Unlock()
	i := slices.IndexFunc(jobs, func(j Job) bool { return j.Name == r.PathValue("name") })
	if i < 0 {
		http.NotFound(w, r)
		return
	}
	setHeaders(w)
	_ = pages.ExecuteTemplate(w, "job", m.pageJob(r.Context(), jobs[i], pageRuns))
}

func setHeaders(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.Header().Set("Cache-Control", "no-store")
}
