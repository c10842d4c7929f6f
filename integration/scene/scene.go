// Package scene lets a test draw one run of a sync, and plan it without any I/O. Tabs and results are sketches:
//
//	scene.Scene{Mode: "mirror", Query: "id|v / 2|new", Before: "id|v / 1|a / 2|b", After: "id|v / 2|new"}.Check(t)
package scene

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"sheetsync/integration/sketch"
	"sheetsync/mapping"
	"sheetsync/mapping/claim"
	"sheetsync/mapping/diff"
	"sheetsync/mapping/guard"
	"sheetsync/mapping/inputs"
	"sheetsync/mapping/plan"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// Scene is one run of a sync named main, whose identifier is id unless its Spec says otherwise.
type Scene struct {
	Mode   mapping.ModeName // upsert if empty
	Spec   mapping.Spec
	Flags  mapping.Flags
	Store  inputs.Store
	Origin claim.Origin // of this run, and not of the earlier one

	Earlier string // the query of a run before this one, whose claim the tab keeps
	Query   string
	Before  string
	Merges  []grid.Area

	After    string // the same as Before if empty
	Problems string // how their sketch starts; or the problem that stops the run
}

// Request returns what the run asks of its tab. It may delete any share of the rows, unless its Spec says that
// max_delete is the default.
func (s Scene) Request(t *testing.T) plan.Request {
	t.Helper()
	spec := s.Spec
	spec.Name, spec.Mode, spec.Selection.AsListed = "main", cmp.Or(s.Mode, "upsert").Mode(), true
	if spec.Limits.MaxDelete = mapping.DefaultLimit; !spec.Limits.IsDefault {
		spec.Limits.MaxDelete.Amount = 100
	}
	if spec.Mode.Keyed && spec.Identifier.Columns == nil {
		spec.Identifier.Columns = []string{"id"}
	}
	origin := s.Origin
	origin.Query = cmp.Or(origin.Query, "unchanged")
	return plan.Request{Spec: spec, Flags: s.Flags, Store: s.Store, Origin: origin}
}

// Tab returns the tab as the run finds it.
func (s Scene) Tab(t *testing.T) table.Tab {
	t.Helper()
	tab := sketch.Tab(s.Before)
	tab.Merges, tab.MetadataRoom = grid.NewMerges(s.Merges...), 20_000
	if s.Earlier != "" {
		earlier := s
		earlier.Earlier, earlier.Query, earlier.Before, earlier.Merges = "", s.Earlier, "", nil
		earlier.Origin = claim.Origin{}
		left, _ := earlier.Run(t)
		tab.Metadata = left.Metadata
	}
	return table.TabOf(tab, "main")
}

// Table returns the run's table, for a test to plan by itself.
func (s Scene) Table(t *testing.T) *table.Table {
	t.Helper()
	request, tab := s.Request(t), s.Tab(t)
	bound, err := plan.Bind(request, sketch.Records(t, request.Spec, s.Query, tab.Claim), tab, plan.Round{})
	must(t, err)
	return bound
}

// Rows returns the run's decisions about rows, for a test to add one step to.
func (s Scene) Rows(t *testing.T) *diff.Diff {
	t.Helper()
	d, err := diff.Rows(s.Table(t), diff.Options{})
	must(t, err)
	return d
}

// Run applies plans to the tab until one is final, or a guard stops the run.
func (s Scene) Run(t *testing.T) (*grid.Snapshot, problem.List) {
	t.Helper()
	request, tab := s.Request(t), s.Tab(t)
	records := sketch.Records(t, request.Spec, s.Query, tab.Claim)
	problems := slices.Clone(records.Problems)
	for {
		d, err := plan.Sync(request, records, tab, plan.Round{IsNewTab: s.Before == ""})
		if err == nil {
			err = guard.Check(d, guard.Context{Flags: s.Flags, Room: grid.Room{Limit: 1e6}})
		}
		if err != nil {
			return tab.Snapshot, problem.List{problem.Failure(err)}
		}
		problems.Add(d.Problems...)
		d.Plan.Metadata = d.Claims.After(d.Plan, tab.Snapshot).Changes(tab.Properties)
		if tab = Apply(tab, d.Plan); d.IsFinal {
			return tab.Snapshot, problems
		}
	}
}

// Apply changes a tab as Google would, and returns it with its new claims.
func Apply(tab table.Tab, batch grid.Plan) table.Tab {
	tab.Apply(batch)
	for _, change := range batch.Metadata {
		tab.Metadata = slices.DeleteFunc(tab.Metadata, func(old grid.Metadata) bool { return old.ID == change.ID })
		if change.ID == 0 {
			change.ID = int64(len(tab.Metadata) + 1)
			tab.Metadata = append(tab.Metadata, change)
		}
	}
	tab.Claim, tab.Others = claim.Read(tab.Properties, "main")
	return tab
}

// Check runs the sync, and compares the tab and the problems with what the scene expects.
func (s Scene) Check(t *testing.T) {
	t.Helper()
	tab, problems := s.Run(t)
	Want(t, tab, cmp.Or(s.After, s.Before))
	if got := sketch.Problems(problems...); !strings.HasPrefix(got, s.Problems) || s.Problems == "" && got != "" {
		t.Errorf("the problems are %q, want %q: %q", got, s.Problems, problems.Texts())
	}
}

// CheckAll checks each scene under its name.
func CheckAll(t *testing.T, scenes map[string]Scene) {
	t.Helper()
	for name, s := range scenes {
		t.Run(name, s.Check)
	}
}

// Want compares what is entered in a tab with a sketch.
func Want(t *testing.T, tab *grid.Snapshot, drawn string) {
	t.Helper()
	if got, want := sketch.Of(tab), sketch.Of(sketch.Tab(drawn)); got != want {
		t.Errorf("the tab is\n%s, want\n%s", got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
