package config

import (
	"cmp"
	"slices"
	"strings"

	"sheetsync/mapping/fold"
	"sheetsync/mapping/ingest"
	"sheetsync/sink/grid"
)

func (c *Column) validation() grid.Validation {
	switch {
	case c.Type == "boolean":
		return grid.Validation{Kind: grid.Checkbox}
	case len(c.OneOf) > 0:
		return grid.Validation{Kind: grid.Dropdown, Choices: c.OneOf}
	case c.Type == "date" || c.Type == "datetime":
		return grid.Validation{Kind: grid.DatePicker}
	default:
		return grid.Validation{}
	}
}

// tables returns the table for the inputs, and the one for their changes.
func (w *Writeback) tables() (table, log string) {
	table = strings.TrimSpace(w.Table)
	name := strings.TrimRight(table, "\"`")
	return table, name + "_changes" + table[len(name):]
}

// Writeback returns how a sync that has one stores its inputs.
func (f *File) Writeback(s *Sync) ingest.Writeback {
	longest := 255
	if engine := f.engine(s.Writeback.Warehouse); engine != nil && engine.CanLoad() {
		longest = engine.LongestName
	}
	writeback := ingest.Writeback{IgnoreCase: s.IgnoreCase, Zone: s.Zone}
	writeback.Table, writeback.Log = s.Writeback.tables()
	spec := s.Spec()
	for _, name := range s.Identifier {
		field := spec.Selection.FieldOf(name)
		rule := ingest.Rule{Header: field.Header, Name: cmp.Or(ingest.Naming{}.Name(name), name)}
		rule.Type = ingest.Type(field.Type)
		writeback.Identifier = append(writeback.Identifier, rule)
	}
	for _, input := range InOrder(s.Inputs) {
		rule := input.rule()
		rule.Name = ingest.Fit(cmp.Or(rule.Name, ingest.Naming{}.Name(rule.Header)), "", longest)
		writeback.Inputs = append(writeback.Inputs, rule)
	}
	return writeback
}

func checkInputs(c *checker, s *Sync) {
	if fits := s.Header && !s.Mode.Mode().Positional(); !fits {
		if len(s.Inputs) > 0 && s.sets("inputs") {
			c.refuse(&s.Place, "inputs", "they need a header, and rows that keep their place; use mode: mirror")
		}
		s.Inputs = nil
	}
	spec, taken := s.Spec(), map[string]string{}
	for _, header := range slices.Concat(s.Identifier, spec.Listed()) {
		taken[fold.Loose(spec.Selection.FieldOf(header).Header)] = "a column that the sync writes"
	}
	for _, input := range InOrder(s.Inputs) {
		switch key := fold.Loose(input.Name); {
		case key == "":
			c.refuse(&input.Place, "", "a header cannot be blank")
		case taken[key] != "":
			c.refuse(&input.Place, "", "in a tab this is the same header as %s; rename one", taken[key])
		case input.Link:
			c.refuse(&input.Place, "link", "an input is stored as it is shown; only an import can load its link")
		default:
			taken[key] = "another input"
		}
	}
}

func checkWriteback(c *checker, s *Sync) {
	w := s.Writeback
	if w == nil {
		return
	}
	checkWarehouseName(c, &w.Place, w.Warehouse)
	w.Warehouse = cmp.Or(w.Warehouse, s.Warehouse)
	checkLoads(c, &w.Place, w.Warehouse)
	switch {
	case strings.TrimSpace(w.Table) == "":
		if !w.has("table") || w.knows("table") {
			c.refuse(&w.Place, "table", "set table to the one that is to hold the inputs")
		}
	case len(s.Inputs) == 0:
		c.refuse(&s.Place, "writeback", "it stores the columns that inputs lists, and there is none")
	case !s.Mode.Mode().Keyed:
		c.refuse(&s.Place, "writeback", "inputs are stored by identifier, and mode %s has none", s.Mode)
	case s.HasDatedTab():
		c.refuse(&s.Place, "writeback", "what people type in an earlier day's tab would never be stored; "+
			"take the date out of the tab's name")
	default:
		checkStoredNames(c, s)
	}
}

func checkStoredNames(c *checker, s *Sync) {
	writeback := c.file.Writeback(s)
	taken, ofLog := ingest.ReservedNames()
	for _, part := range writeback.Identifier {
		if slices.Contains(slices.Concat(taken, ofLog), part.Name) {
			c.refuse(&s.Place, "identifier", "the writeback has another column called %q; rename this one with AS",
				part.Name)
		}
		taken = append(taken, part.Name)
	}
	for _, rule := range writeback.Inputs {
		at, name := &s.Inputs[rule.Header].Place, strings.ToLower(rule.Name)
		if name == "" {
			c.refuse(at, "", "this header makes no name for a column; set name")
		} else if slices.Contains(taken, name) {
			c.refuse(at, "name", "the table has another column called %q; set name to a different one", rule.Name)
		}
		taken = append(taken, name)
	}
}
