package main

import (
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"sheetsync/internal/run"
	"sheetsync/mapping/problem"
)

// How long a run takes before its progress is worth showing, and how often a log repeats it.
const (
	barAfter  = time.Second
	lineEvery = 5 * time.Second
)

// narrate returns the log and the sink for progress: text and a bar on a terminal, and JSON lines elsewhere.
func (c *console) narrate() (*slog.Logger, func(run.Progress)) {
	n := &narrator{err: c.err}
	n.log = slog.New(slog.NewJSONHandler(n, nil))
	if c.err.isTerminal && !c.json {
		n.log = slog.New(slog.NewTextHandler(n, nil))
	}
	return n.log, n.update
}

// narrator shares standard error between the log and the bar.
type narrator struct {
	err *terminal
	log *slog.Logger

	mu      sync.Mutex
	runs    []*narrated // those under way, the oldest first
	ticking bool
	drawn   bool
}

type narrated struct {
	run.Progress
	started, logged time.Time
}

func (n *narrator) Write(line []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.erase()
	// JSON leaves some control characters as they are, which a terminal would obey.
	_, err := fmt.Fprintln(n.err, escapeForJSON(strings.TrimSuffix(string(line), "\n")))
	return len(line), err
}

func (n *narrator) erase() {
	if n.drawn {
		fmt.Fprint(n.err, "\r\x1b[K")
		n.drawn = false
	}
}

func (n *narrator) update(progress run.Progress) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch i := slices.IndexFunc(n.runs, func(run *narrated) bool { return run.Job == progress.Job }); {
	case progress.Done && i >= 0:
		n.runs = slices.Delete(n.runs, i, i+1)
		n.erase()
	case i >= 0:
		n.runs[i].Progress = progress
	case !progress.Done:
		n.runs = append(n.runs, &narrated{progress, time.Now(), time.Now()})
		if !n.ticking {
			n.ticking = true
			go n.tick()
		}
	}
}

// tick shows progress for as long as there are runs, also while they have nothing new to say.
func (n *narrator) tick() {
	for more := true; more; {
		time.Sleep(200 * time.Millisecond)
		var due []run.Progress
		due, more = n.show()
		for _, p := range due {
			n.log.Info("still running", "job", p.Job, "rows_read", p.Rows, "batches_sent", p.Batches,
				"rows_sent", p.Sent, "rows_to_send", p.Total, "waiting", p.Waiting)
		}
	}
}

// show draws the bar of the oldest run, or returns the runs that are due a line in the log.
func (n *narrator) show() (due []run.Progress, more bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for i, run := range n.runs {
		switch {
		case !n.err.isTerminal && time.Since(run.logged) >= lineEvery:
			due, run.logged = append(due, run.Progress), time.Now()
		case n.err.isTerminal && i == 0 && time.Since(run.started) >= barAfter:
			width, _, _ := term.GetSize(int(os.Stderr.Fd())) // 0 if it is not known
			fmt.Fprint(n.err,
				"\r\x1b[K"+runewidth.Truncate(oneLine(bar(run.Progress, len(n.runs)-1)), max(width, 60)-1, "…"))
			n.drawn = true
		}
	}
	n.ticking = len(n.runs) > 0
	return due, n.ticking
}

func bar(p run.Progress, others int) string {
	const width = 20
	text := fmt.Sprintf("%s  %s read", p.Job, problem.Count(p.Rows, "row"))
	if p.Total > 0 {
		filled := width * min(p.Sent, p.Total) / p.Total
		text += fmt.Sprintf("  %s%s  batch %d sent", strings.Repeat("█", filled), strings.Repeat("░", width-filled),
			p.Batches)
	}
	if p.Waiting != "" {
		text += "  " + p.Waiting
	}
	if others > 0 {
		text += fmt.Sprintf("  (and %d more)", others)
	}
	return text
}
