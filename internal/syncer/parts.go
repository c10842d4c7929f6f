package syncer

import (
	"context"
	"fmt"

	"sheetsync/internal/reconcile"
	"sheetsync/internal/spreadsheet"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/fold"
	"sheetsync/mapping/guard"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/record"
	"sheetsync/sink"
)

// part is the run of one tab or spreadsheet of a split, which is an ordinary sync.
type part struct {
	*tab
	rows       *record.Part
	recipients []string
	planned    reconcile.Result // by the preflight
	replaces   guard.Stats      // what it lacks of its latest snapshot
	access     spreadsheet.Access
	err        error // that keeps it from being written
}

func newPart(whole *tab, rows *record.Part) (*part, error) {
	to, err := whole.Job.PartDestination(whole.Report.Started, rows.Value)
	if err != nil {
		return nil, fmt.Errorf("split_by: %w", err)
	}
	to.ID = whole.To.ID
	p := &part{tab: newTab(whole.StartPart(rows.Value, to), whole.store), rows: rows}
	p.target.OpenBook = p.file.OpenOrStandIn // nothing is made before the guards have passed
	p.target.Origin.Part, p.target.Origin.Series = rows.Value, whole.Job.Series(whole.Report.Started)
	p.target.Origin.Run = whole.target.Origin.Run
	return p, nil
}

func (p *part) key() string { return fold.Part(p.rows.Value) }

// hasLeft reports whether the result no longer has the part's value.
func (p *part) hasLeft() bool { return p.rows.Rows == 0 }

// isGone reports whether the part has neither rows nor a tab.
func (p *part) isGone() bool { return p.hasLeft() && p.target.Tab() == nil }

func (p *part) mayPrune() bool {
	keep, isSet := p.keep()
	return isSet && reconcile.MayPrune(p.target, keep)
}

// findTab finds a part's tab, in a spreadsheet that is nil unless it has been opened already.
func (p *part) findTab(ctx context.Context, book *sink.Book) (err error) {
	if book == nil {
		if book, err = p.file.OpenOrStandIn(ctx); err != nil {
			return err
		}
	}
	if p.Job.SplitsFiles() {
		for _, own := range claimsIn(book, p.Job.Name) {
			if own.Part != "" && fold.Part(own.Part) != p.key() {
				return problem.OtherPart(own.Part)
			}
		}
	}
	template := p.Job.Sync.TemplateTab
	if template != "" && sink.SameTitle(template, p.To.Tab) {
		return problem.TemplateTabSynced(template)
	}
	if err := p.target.Use(book); err != nil || template == "" {
		return err
	}
	return reconcile.CheckTemplate(p.target, template)
}

// measure adds the requests of one step to the report of its part.
// If several parts take the step together, its requests count only for the whole run.
func measure(parts []*part, step func()) {
	if len(parts) != 1 {
		step()
		return
	}
	p := parts[0]
	before := p.Session.Usage
	step()
	p.Report.Reads += p.Session.Reads - before.Reads
	p.Report.Writes += p.Session.Writes - before.Writes
	p.Report.Retries += p.Session.Retries - before.Retries
}

// claimsIn returns what a sync remembers in the tabs of a spreadsheet.
func claimsIn(book *sink.Book, sync string) (claims []claim.Claim) {
	for _, tab := range book.Tabs {
		if own := claim.Of(tab.Properties, sync); own != nil {
			claims = append(claims, *own)
		}
	}
	return claims
}
