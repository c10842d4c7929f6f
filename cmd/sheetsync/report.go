package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"sheetsync/internal/job"
	"sheetsync/mapping"
	"sheetsync/mapping/ingest"
	"sheetsync/mapping/problem"
)

var statusStyles = map[job.Status]style{job.OK: green, job.Partial: yellow, job.Failed: red}

func (t *terminal) printReport(report job.Report, dryRun bool) {
	summary := summarize(report)
	if dryRun && (report.Status != job.Failed || report.Plan != nil || report.Parts != nil) {
		summary = "dry run, nothing written; " + summary
	}
	if report.Target != "" {
		summary += ", target " + report.Target
	}
	t.printChanges(report, summary)
	quiet := 0
	for _, part := range report.Parts {
		if !part.IsEventful() && (part.Plan == nil || !part.Plan.NewTab) {
			quiet++
			continue
		}
		indented := &terminal{indenter{t}, t.isTerminal, t.hasColor}
		indented.printChanges(part, part.Outcome())
		indented.printTrail(part)
	}
	if quiet > 0 {
		t.println(faint, "  "+problem.Count(quiet, "part")+" unchanged")
	}
	for _, problem := range report.Problems {
		t.println(yellow, "  problem: "+problem)
	}
	if report.Error != "" {
		t.println(red, "  error: "+strings.ReplaceAll(report.Error, "\n", "\n  "))
	}
	if report.Undoes != "" && report.Writes > 0 {
		t.println(plain, "  the sync is paused until: sheetsync --now --force "+report.Name)
	}
	t.printTrail(report)
}

// indenter indents each line, which a terminal writes whole.
type indenter struct{ io.Writer }

func (i indenter) Write(line []byte) (int, error) {
	return i.Writer.Write(append([]byte("  "), line...))
}

func (t *terminal) printChanges(report job.Report, summary string) {
	t.printLine(styled{bold, report.Label()}, styled{plain, "  "},
		styled{statusStyles[report.Status], string(report.Status)}, styled{plain, "  " + summary})
	t.printEdits(report.Edits)
	if report.Plan != nil {
		t.printPlan(*report.Plan)
	}
	if len(report.Revoked) > 0 {
		t.println(red, "  - access for "+strings.Join(report.Revoked, ", "))
	}
	if len(report.Granted) > 0 {
		t.println(green, "  + access for "+strings.Join(report.Granted, ", "))
	}
}

// printTrail says where to look at what a run has done.
func (t *terminal) printTrail(report job.Report) {
	if report.Run != "" && (report.Changed()+report.CellsWritten > 0 || report.Undoes != "") {
		t.println(faint, "  run "+report.Run)
	}
	if report.URL != "" {
		t.println(faint, "  "+report.URL)
	}
}

func summarize(report job.Report) string {
	summary := report.Outcome()
	if report.Status == job.Unfinished {
		return summary
	}
	if report.Unmatched > 0 {
		summary += "; " + problem.Number(report.Unmatched) + " only in the tab"
	}
	costs := []string{problem.Count(report.Reads, "read"), problem.Count(report.Writes, "write")}
	if report.CellsWritten > 0 {
		costs[1] += " of " + problem.Count(report.CellsWritten, "cell")
	}
	if report.Retries > 0 {
		costs = append(costs, problem.Number(report.Retries)+" retried")
	}
	return fmt.Sprintf("%s (%s, %.1f s)", summary, strings.Join(costs, ", "), report.Seconds)
}

var actionSigns = map[string]styled{
	"add":    {green, "+"},
	"update": {yellow, "~"},
	"clear":  {red, "~"},
	"delete": {red, "-"},
}

const rowsOfEach = 10

func (t *terminal) printEdits(edits []ingest.Edit) {
	for _, edit := range edits[:min(len(edits), rowsOfEach)] {
		t.printLine(styled{yellow, "  <"}, styled{plain, " store [" + shorten(edit.ID) + "]"},
			styled{faint, "  " + shorten(edit.Input) + ": "},
			styled{red, shorten(edit.Old)}, styled{plain, " → "}, styled{green, shorten(edit.New)})
	}
	t.printRest(len(edits), "store")
}

func (t *terminal) printRest(count int, action string) {
	if count > rowsOfEach {
		t.println(faint,
			fmt.Sprintf("    … and %s more to %s; --json has them all", problem.Number(count-rowsOfEach), action))
	}
}

func shorten(text string) string {
	if text == "" {
		return "(empty)"
	}
	return runewidth.Truncate(oneLine(text), widestCell, "…")
}

// printPlan shows the first rows of each kind, so that a thousand updates cannot hide one delete.
func (t *terminal) printPlan(plan mapping.Description) {
	if plan.NewTab {
		t.println(green, "  + a new tab")
	}
	if len(plan.NewColumns) > 0 {
		t.println(green, "  + new columns: "+problem.Names(plan.NewColumns))
	}
	for _, action := range []string{"update", "add", "clear", "delete"} {
		count := 0
		for _, row := range plan.Rows {
			if row.Action != action {
				continue
			}
			count++
			if count <= rowsOfEach {
				t.printRowChange(row)
			}
		}
		t.printRest(count, action)
	}
}

func (t *terminal) printRowChange(row mapping.RowChange) {
	const maxCells = 6
	label := fmt.Sprintf(" %s row %d", row.Action, row.Row)
	if row.ID != "" {
		label += " [" + shorten(row.ID) + "]"
	}
	parts := []styled{{plain, "  "}, actionSigns[row.Action], {plain, label}}
	for _, cell := range row.Cells[:min(len(row.Cells), maxCells)] {
		parts = append(parts, styled{faint, "  " + shorten(cell.Column) + ": "})
		switch {
		case row.Action == "add":
			parts = append(parts, styled{green, shorten(cell.New)})
		case row.Action == "delete":
			parts = append(parts, styled{red, shorten(cell.Old)})
		case cell.Old == cell.New && cell.Format != "":
			parts = append(parts, styled{plain, "format → "}, styled{green, shorten(cell.Format)})
		default:
			parts = append(parts, styled{red, shorten(cell.Old)}, styled{plain, " → "},
				styled{green, shorten(cell.New)})
		}
	}
	if more := len(row.Cells) - maxCells; more > 0 {
		parts = append(parts, styled{faint, fmt.Sprintf("  and %d more", more)})
	}
	t.printLine(parts...)
}
