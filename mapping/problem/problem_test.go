package problem

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"sheetsync/sink/grid"
)

func doubtIn(row int) Problem {
	var cells Sample
	cells.Add(Cell(grid.Address{Row: row, Column: 1}).Was(grid.TextCell("a salary")))
	return RepairInDoubt(cells)
}

func TestASummaryHasTheCellsAndNoValue(t *testing.T) {
	p := doubtIn(1)
	if !strings.Contains(p.Text, "a salary") || strings.Contains(p.Summary, "salary") ||
		!strings.Contains(p.Summary, "B2") {
		t.Errorf("the text is %q, and the summary %q", p.Text, p.Summary)
	}
}

func TestAListKeepsItsAddressesTrue(t *testing.T) {
	var list List
	list.Add(doubtIn(1), doubtIn(1))
	list.Shift(func(row int) int { return row + 3 })
	if len(list) != 1 || list[0].Text != doubtIn(4).Text || fmt.Sprint(list[0].Cells) != "[B5]" {
		t.Errorf("the list is %q", list.Texts())
	}
}

func TestAProblemIsKnownByItsCodeThroughAnyWrapping(t *testing.T) {
	wrapped := fmt.Errorf("tab: %w", doubtIn(1))
	if !errors.Is(wrapped, doubtIn(9)) || Failure(wrapped).Code != "repair_in_doubt" {
		t.Errorf("it is taken for %s", Failure(wrapped).Code)
	}
	if other := Failure(errors.New("no")); other.Code != "failed" || other.Severity != Error {
		t.Errorf("any other error is %+v", other)
	}
}
