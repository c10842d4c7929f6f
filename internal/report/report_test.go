package report_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"sheetsync/internal/report"
	"sheetsync/mapping/problem"
	"sheetsync/model"
	"sheetsync/sink/grid"
)

func hide(text string) string { return strings.ReplaceAll(text, "hunter2", "***") }

func TestTheStatusFollowsFromTheProblems(t *testing.T) {
	taken := problem.StampTaken(grid.Address{}, grid.TextCell("a salary"))
	for want, c := range map[report.Status]struct {
		found problem.Problem
		err   error
	}{
		report.OK:      {found: problem.SortRepaired()},
		report.Partial: {found: taken},
		report.Failed:  {taken, model.QueryError(errors.New("a salary is no integer, says hunter2"))},
	} {
		r := report.Report{Started: time.Now(), Details: problem.List{c.found}}
		if r.Finish(c.err, hide); r.Status != want || len(r.Problems) != 1 {
			t.Errorf("the run is %s, with %q; want %s", r.Status, r.Problems, want)
		}
		if strings.Contains(r.Error, "hunter2") || strings.Contains(r.Trouble(), "salary") {
			t.Errorf("the error is %q, and the trouble %q", r.Error, r.Trouble())
		}
	}
}

func TestASplitAddsUpItsParts(t *testing.T) {
	whole := report.Report{Name: "s", Parts: []report.Report{
		{Name: "s", Part: "a", Status: report.OK, Rows: 3, Added: 1, Unchanged: 2},
		{Name: "s", Part: "b", Status: report.OK, Rows: 2, Updated: 2},
	}}
	whole.Finish(whole.AddUpParts(), hide)
	if got := fmt.Sprint(whole.Status, whole.Added, whole.Updated, whole.Unchanged); got != "ok1 2 2" {
		t.Errorf("the whole is %s", got)
	}
	if label := whole.Parts[0].Label(); !report.IsOfPart(label, "s") || report.IsOfPart(label, "other") {
		t.Errorf("a part has the label %q", label)
	}
}
