package ingest

import (
	"cmp"
	"slices"

	"sheetsync/mapping/fold"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/model/value"
	"sheetsync/sink/grid"
)

// findSource finds the header of a tab whose formulas all have their results.
func findSource(tab *grid.Snapshot, spec Spec, existing *value.Table) (s source, err error) {
	s = source{tab: tab, spec: spec, existing: existing}
	if err := checkLoaded(tab); err != nil {
		return s, err
	}
	known := func(headers []string) int { return countKnown(s, headers) }
	hints := layout.Hints{Origin: spec.Area.Top, Skip: spec.SkipRows, Rows: spec.HeaderRows, Known: known}
	if spec.NoHeader {
		hints.Skip, hints.Rows = cmp.Or(hints.Skip, new(0)), 1
	}
	if s.header, err = layout.FindHeader(tab, hints); spec.NoHeader {
		s.header.Bottom = s.header.Top
	}
	return s, err
}

func checkLoaded(tab *grid.Snapshot) error {
	for at, cell := range tab.Cells() {
		if cell.Text == grid.Loading && (cell.Kind == grid.Error || cell.Formula != "") {
			return problem.StillLoading(at)
		}
	}
	return nil
}

// countKnown counts the headers that the file names, or that fill a column of the table.
func countKnown(s source, headers []string) (count int) {
	named := slices.Concat(s.spec.Identifier, s.spec.Exclude)
	for _, rule := range s.spec.Rules {
		named = append(named, rule.Header)
	}
	if s.spec.Unpivot != nil {
		named = append(named, s.spec.Unpivot.Keep...)
	}
	seen := map[string]bool{"": true}
	for _, header := range headers {
		key := fold.Header(header)
		isNamed := slices.ContainsFunc(named, func(name string) bool { return fold.Header(name) == key })
		old, _ := s.existing.Column(s.spec.Naming.Name(header))
		if !seen[key] && (isNamed || old.Imported || len(filledBy(s, header)) > 0) {
			count++
		}
		seen[key] = true
	}
	return count
}
