// Package probe tries on a real spreadsheet what sheetsync assumes of Google.
//
// Each Check gets a Scratch tab of its own from a Bench, which makes them all at once and removes them again.
//
//	scratch.Do(write)                                  // a request that should succeed
//	scratch.Expect(cell == "7", "it reads %q", cell)   // what is assumed
package probe

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"regexp"
	"slices"

	"sheetsync/sink"
)

// Check is one assumption, and how to try it.
type Check struct {
	Name    string
	Assumes string
	IfNot   string // what a failure means for the user
	Examine func(context.Context, *Scratch)
}

// Checks are the assumptions about single requests.
var Checks = slices.Concat(markerChecks, cellChecks, holderChecks, readChecks)

// scratchTitle is the form of the name of every tab that a bench makes.
var scratchTitle = regexp.MustCompile(`(?i)^sheetsync doctor [A-Z2-7]{8} [0-9]+`)

// Bench is a spreadsheet while it has scratch tabs.
type Bench struct {
	Session *sink.Session
	Book    string
}

// Prepare makes some hidden tabs, each of five rows by three columns.
func (b Bench) Prepare(ctx context.Context, count int) ([]*Scratch, error) {
	run := rand.Text()[:8]
	var tabs []*Scratch
	var requests []string
	for n := range count {
		tab := &Scratch{Bench: b, ID: 1 + mathrand.Int64N(math.MaxInt32),
			Title: fmt.Sprint("sheetsync doctor ", run, " ", n)}
		tabs = append(tabs, tab)
		requests = append(requests, fmt.Sprintf(`{"addSheet":{"properties":{"sheetId":%d,"title":%q,"hidden":true,`+
			`"gridProperties":{"rowCount":5,"columnCount":3}}}}`, tab.ID, tab.Title))
	}
	return tabs, b.Session.SendRaw(ctx, b.Book, requests...)
}

// Clear removes every scratch tab, also those of a run that was killed.
func (b Bench) Clear(ctx context.Context) error {
	waits := b.Session.Backoff()
	for {
		book, err := b.Session.Open(ctx, b.Book)
		if err != nil {
			return err
		}
		var requests []string
		for _, tab := range book.Tabs {
			if scratchTitle.MatchString(tab.Title) {
				requests = append(requests, fmt.Sprintf(`{"deleteSheet":{"sheetId":%d}}`, tab.ID))
			}
		}
		if requests == nil {
			return nil
		}
		if err := b.Session.SendRaw(ctx, b.Book, requests...); !sink.IsTransient(err) {
			return err
		} else if err := waits.Retry(ctx, err); err != nil {
			return err
		}
	}
}
