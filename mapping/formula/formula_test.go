package formula_test

import (
	"testing"

	"sheetsync/integration/scene"
	"sheetsync/integration/sketch"
	"sheetsync/mapping/formula"
	"sheetsync/sink/grid"
)

const withTotal = "id|v|Twice / 7|10|=B2*2 / 9|20|=B3*2 / Total|=SUM(B2:B3)"

func TestEachBatchFillsDownAndStretchesTheTotal(t *testing.T) {
	d := scene.Scene{Query: "id|v / 12|3 / 13|4", Before: withTotal}.Rows(t)
	formula.Follow(d)
	tab, rest := d.Table.Tab.Snapshot, d.Plan
	for _, want := range []string{
		"id|v|Twice / 7|10|=B2*2 / 9|20|=B3*2 / 12|3|=B4*2 / Total|=SUM(B2:B4)",
		"id|v|Twice / 7|10|=B2*2 / 9|20|=B3*2 / 12|3|=B4*2 / 13|4|=B5*2 / Total|=SUM(B2:B5)",
	} {
		batch := rest
		batch.Changes, rest.Changes = []grid.Change{rest.Changes[0]}, rest.Changes[1:]
		formula.ForBatch(&batch, &rest, tab.Title)
		tab.Apply(batch)
		scene.Want(t, tab, want)
	}
}

func TestATotalThatCannotBeWrittenAgainIsNamed(t *testing.T) {
	d := scene.Scene{Query: "id|v / 2|6", Before: "id|v / 1|5 / Total|=SUM(B2:B2)+SUM(Costs[Tax])"}.Rows(t)
	if formula.Follow(d); sketch.Problems(d.Problems...) != "total_stuck B3" {
		t.Errorf("the problems are %q", d.Problems.Texts())
	}
}

func TestOnlyRowsAtTheTopOfTheRecordsAreLifted(t *testing.T) {
	for before, isLifted := range map[string]bool{"id|v": true, "id|v / 1|5": false} {
		d := scene.Scene{Query: "id|v / 2|6", Before: before}.Rows(t)
		d.Table.Tab.Size.Rows = 100
		if formula.Lift(d); (d.Plan.Lift != grid.Lift{}) != isLifted {
			t.Errorf("under %q the lift is %+v", before, d.Plan.Lift)
		}
	}
}
