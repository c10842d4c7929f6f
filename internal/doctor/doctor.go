// Package doctor finds out whether Google behaves as sheetsync assumes, in a spreadsheet of the user's.
//
//	err := doctor.Examine(ctx, client, spreadsheetID, func(f doctor.Finding) {
//		fmt.Println(f.Name, f.Outcome) // each check as it ends, on a scratch tab that is removed afterwards
//	})
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sheetsync/sink"
	"sheetsync/sink/auth"
	"sheetsync/sink/probe"
)

// Outcome is what became of a check.
type Outcome string

// The outcomes.
const (
	Held       Outcome = "held"
	Failed     Outcome = "failed"
	Unfinished Outcome = "unfinished" // a request went wrong for a reason that says nothing of the assumption
)

// Finding is the result of one check. Its JSON holds nothing of the user's, so that it can go in a bug report.
type Finding struct {
	Name    string         `json:"name"`
	Assumes string         `json:"assumes"`
	Outcome Outcome        `json:"outcome"`
	Seen    string         `json:"seen,omitempty"`
	Means   string         `json:"means,omitempty"`
	Timings []probe.Timing `json:"timings,omitempty"`
	Err     error          `json:"-"` // which may name the account, the spreadsheet or the project
}

var checks = append(slices.Clip(probe.Checks), syncCheck)

// clearingTime leaves room for a wait for quota.
const clearingTime = 3 * time.Minute

// Examine runs the checks, and tells of each as it ends. Once ctx has ended it starts no more.
// Whatever happens, it then removes its tabs.
func Examine(ctx context.Context, client *sink.Client, book string, tell func(Finding)) (err error) {
	// A request that was cut off could land after the clearing, so each runs to its end.
	steady := context.WithoutCancel(ctx)
	bench := probe.Bench{Session: client.Session(ctx.Done(), auth.WriteSheets), Book: book}
	if _, err := bench.Session.Open(ctx, book); err != nil {
		return err
	}
	defer func() {
		clearing, cancel := context.WithTimeout(steady, clearingTime)
		defer cancel()
		if left := (probe.Bench{Session: client.Session(nil, auth.WriteSheets),
			Book: book}).Clear(clearing); left != nil {
			err = errors.Join(err, fmt.Errorf("the hidden tabs named sheetsync doctor could not be removed, "+
				"which the next run of doctor will do: %w", left))
		}
	}()
	tabs, err := bench.Prepare(steady, len(checks))
	if err != nil {
		return err
	}
	for i, check := range checks {
		if ctx.Err() != nil {
			return errors.New("stopped before the last check")
		}
		check.Examine(steady, tabs[i])
		tell(findingOf(check, tabs[i]))
	}
	return nil
}

func findingOf(check probe.Check, tab *probe.Scratch) Finding {
	found := Finding{Name: check.Name, Assumes: check.Assumes, Outcome: Held, Timings: tab.Timings, Err: tab.Err}
	status := ""
	if code := sink.Status(tab.Err); code != 0 {
		status = fmt.Sprintf(" (%d)", code)
	}
	switch {
	case errors.As(tab.Err, new(sink.Full)):
		found.Outcome, found.Seen = Unfinished, "the spreadsheet has no room for the check"
	case sink.IsInvalid(tab.Err):
		found.Outcome, found.Seen, found.Means = Failed, "Google refused a request"+status, check.IfNot
	case tab.Err != nil:
		found.Outcome, found.Seen = Unfinished, "a request failed"+status
	case tab.Surprise != "":
		found.Outcome, found.Seen, found.Means = Failed, tab.Surprise, check.IfNot
	}
	return found
}
