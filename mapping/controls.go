package mapping

import (
	"fmt"
	"slices"

	"sheetsync/mapping/layout"
	"sheetsync/sink/grid"
)

func controlDigest(control grid.Validation) string {
	if control.Kind == "" {
		return ""
	}
	return digest(fmt.Sprintf("%s%q", control.Kind, control.Choices))
}

// planControls sets an input's control only when the file gives or changes it, since that wipes the colours which
// people have given a dropdown. It returns the controls for the claim.
func (p *planner) planControls() (set map[string]string) {
	spec := p.records.spec
	for i, f := range spec.inputFields() {
		column, control := p.inputs[i], spec.Inputs[i].Validation
		if column == absent {
			continue
		}
		if set == nil {
			set = map[string]string{}
		}
		set[f.digest] = controlDigest(control)
		had := ""
		if p.claim != nil && !slices.Contains(p.addedInputs, i) {
			had = p.claim.Inputs[f.digest]
		}
		if had != set[f.digest] {
			p.setControl(column, control)
		}
	}
	return set
}

func (p *planner) setControl(column int, control grid.Validation) {
	rows := slices.DeleteFunc(grid.Span(p.layout.First, p.layout.End), func(row int) bool {
		return p.layout.Label(row).Role != layout.Record || !p.takesControl(row, column)
	})
	for _, run := range grid.Runs(rows, 1) {
		area := grid.Area{Top: run[0], Bottom: grid.Reach(run), Left: column, Right: column + 1}
		p.diff.Plan.Rules = append(p.diff.Plan.Rules, grid.Rule{Area: area, Validation: control})
	}
}

// takesControl reports whether Google would accept a control on a cell.
func (t *table) takesControl(row, column int) bool {
	at := grid.Address{Row: row, Column: column}
	return !t.tab.HasType(at) && !t.tab.IsProtected(at)
}

// giveControls gives the plan's new rows the control of each input in which they would inherit none.
func (d *Diff) giveControls(extras map[grid.Address]grid.Extra) {
	t, plan := d.table, &d.Plan
	for i, column := range t.inputs {
		control := t.records.spec.Inputs[i].Validation
		inherits := t.layout.End > t.layout.First && extras[grid.Address{Row: t.neighbour(), Column: column}].HasValidation
		isTyped := slices.Contains(plan.Table.Typed, column)
		if column == absent || control.Kind == "" || inherits || isTyped || !t.takesControl(t.neighbour(), column) {
			continue
		}
		if plan.Validations == nil {
			plan.Validations = map[int]grid.Validation{}
		}
		plan.Validations[column] = control
	}
}

// planWarnings keeps a warning on each run of synced columns if the file asks for that, and else none.
func (p *planner) planWarnings() {
	spec, plan := p.records.spec, &p.diff.Plan
	label := "Synced by sheetsync: " + spec.Name
	var wanted []grid.Area
	if spec.Warns {
		size, top := p.diff.Size(), p.Header
		if spec.NoHeader {
			top = min(top+1, size.Rows-1)
		}
		columns := slices.DeleteFunc(slices.Sorted(slices.Values(p.Columns)), func(c int) bool {
			return c >= size.Columns
		})
		for _, run := range grid.Runs(columns, 1) {
			wanted = append(wanted, grid.Area{Top: top, Bottom: grid.End, Left: run[0], Right: grid.Reach(run)})
		}
	}
	for _, warning := range p.tab.Warnings {
		if warning.Label != label {
			continue
		}
		if warning.Area.Bottom >= p.layout.End+len(p.inserts) {
			warning.Area.Bottom = grid.End // Google may spell an open end as the grid's
		}
		if i := slices.Index(wanted, warning.Area); i >= 0 {
			wanted = slices.Delete(wanted, i, i+1)
		} else {
			plan.Warnings = append(plan.Warnings, warning)
		}
	}
	for _, area := range wanted {
		plan.Warnings = append(plan.Warnings, grid.WarningRange{Label: label, Area: area})
	}
}
