package undo

import (
	"slices"

	"sheetsync/mapping/diff"
	"sheetsync/mapping/formula"
	"sheetsync/mapping/problem"
	"sheetsync/mapping/table"
	"sheetsync/sink/grid"
)

// addedColumns returns the columns that the run has added to a table which had others, ascending.
func addedColumns(c *comparison) (columns []int) {
	for field, f := range c.Fields {
		if c.run.newHeaders[f.Digest] && c.HasHeader(field) {
			columns = append(columns, c.Columns[field])
		}
	}
	if len(columns) == len(c.Columns) {
		return nil
	}
	return grid.Distinct(columns)
}

// removeColumns takes away the columns that the run has added, once nothing of people's stands in them.
// Mostly that is their header. One that the run has inserted, or that ranges across a pivot have taken in, is cut out.
func removeColumns(d *diff.Diff, c *comparison) {
	columns := addedColumns(c)
	if columns != nil && (len(d.Plan.Changes) > 0 || d.Drags != nil) {
		d.IsFinal = false
		return
	}
	header := c.Tab.Row(c.HeaderRow)
	change := grid.Change{Op: grid.Head, Row: c.HeaderRow, Record: grid.NoRecord, Old: header, New: header}
	var cuts []grid.Gap
	width := c.Tab.Size.Columns
	for _, column := range slices.Backward(columns) {
		isFilled := func(row grid.Row) bool { return !row.At(column).IsBlank() }
		switch cut, isWanted := cutOf(c, column, width); {
		case isWanted && formula.MayCut(c.Table, column):
			cuts, width = append(cuts, cut), width+cut.Count-cut.Cuts
		case !slices.ContainsFunc(c.Tab.Rows[c.HeaderRow+1:], isFilled):
			change.Values = grid.Including(change.Values, column)
			change.New = change.New.With(column, grid.Cell{Noted: header.At(column).Noted})
		default:
			c.left.Add(problem.ColumnInUse(header.At(column).String()))
		}
	}
	if cuts != nil {
		d.Cuts = cuts
	} else if change.Values != nil {
		d.Add(change)
	}
}

// cutOf returns the cut of an added column from a grid of some width, if its header is not all that must go.
func cutOf(c *comparison, column, width int) (cut grid.Gap, isWanted bool) {
	f := c.Fields[slices.Index(c.Columns, column)]
	cut = grid.Gap{At: column, Cuts: 1, TakesAfterNext: true}
	if !c.run.opened[f.Digest] && column < width-1 {
		cut.Count = 1 // the tab had a blank column there
	}
	return cut, c.run.opened[f.Digest] || isPivoted(c.Table, f.Digest)
}

func isPivoted(t *table.Table, header string) bool {
	return t.Tab.Claim != nil && slices.Contains(t.Tab.Claim.Pivoted, header)
}
