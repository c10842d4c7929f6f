package problem

import (
	"fmt"

	"sheetsync/sink/grid"
)

// The problems of an import.

// NoTabToLoad is a tab that the file names and the spreadsheet lacks.
func NoTabToLoad(title string, titles []string) Problem {
	return word("no_tab_to_load", Error,
		"the spreadsheet has no tab %q, so nothing was loaded; %s", title, Suggest(title, titles))
}

// NoCellsToLoad is a named tab without a grid.
func NoCellsToLoad(title string) Problem {
	return word("no_cells_to_load", Error,
		"the tab %q is a chart or a connected sheet, which cannot be imported; name another", title)
}

// TabSkipped is a tab that an import of every tab passes over.
func TabSkipped(title, reason string) Problem {
	return word("tab_skipped", Info, "the tab %q was skipped: it is %s", title, reason)
}

// TabDeleted is a tab that went while it was read.
func TabDeleted() Problem {
	return word("tab_deleted", Error, "someone deleted the tab while it was being read")
}

// TabsShareTable is two tabs that would replace each other's rows.
func TabsShareTable(one, other, table string) Problem {
	return word("tabs_share_table", Error,
		"the tabs %q and %q would both load into the table %s; name one in tab, or give each a table in tabs",
		one, other, table)
}

// TabEmpty is a tab that holds nothing at all.
func TabEmpty() Problem {
	return word("tab_empty", Error,
		"the tab is empty, so the table was left as it is; fill the tab, or take it out of the import")
}

// StillLoading is a formula that has no result yet.
func StillLoading(at grid.Address) Problem {
	return word("still_loading", Error,
		"the formula in %s still shows %s, so the table was left as it is; run again when it has its result",
		at, grid.Loading)
}

// NothingLeft is a skip_rows that skips the whole tab.
func NothingLeft(skipRows int) Problem {
	return word("nothing_left", Error, "skip_rows: %d leaves nothing of the tab; lower it", skipRows)
}

// HeaderWithoutText is a first row that may be a record.
func HeaderWithoutText(row int) Problem {
	return word("header_in_doubt", Error,
		"row %d holds no text, so it may not be a header; add a header above it, or set skip_rows: %d if it is one",
		row+1, row).at(grid.WholeRows(row, row+1))
}

// HeaderInDoubt is two rows that could each be the header.
func HeaderInDoubt(one, other int) Problem {
	return word("header_in_doubt", Error,
		"the header is ambiguous: it may be row %d or row %d; set skip_rows: %d or skip_rows: %d",
		one+1, other+1, one, other).at(grid.WholeRows(one, one+1), grid.WholeRows(other, other+1))
}

// NoSuchHeader is a header that a key of the import names and the tab lacks.
func NoSuchHeader(key, header string, headers []string) Problem {
	return word("no_such_header", Error, "%s: the tab has no header %q; %s", key, header, Suggest(header, headers))
}

// NameTwice is two headers that would be one column.
func NameTwice(one, other grid.Address, name string) Problem {
	return word("name_twice", Error,
		"the headers in %s and %s would both be the column %q; give one another name under columns", one, other, name)
}

// AllExcluded is an import without columns.
func AllExcluded() Problem { return word("all_excluded", Error, "exclude leaves no column to import") }

// HeaderVanished is a column that the import used to fill.
func HeaderVanished(column string) Problem {
	return word("header_vanished", Error,
		"no header gives the column %q any more, so the table was left as it is; rename the header back, "+
			"set the new header's name to %[1]q under columns, or run once with --adopt to stop filling it", column)
}

// RowsWithoutIdentifier names the rows that were skipped for having none.
func RowsWithoutIdentifier(rows Sample) Problem {
	return word("rows_without_identifier", Info, "rows without an identifier were skipped: %s", rows)
}

// RowsRepeated names the rows that a later one replaced.
func RowsRepeated(rows Sample) Problem {
	return word("rows_repeated", Info, "rows whose identifier comes again further down were skipped: %s", rows)
}

// ErrorCells names the cells that show #N/A or the like.
func ErrorCells(cells Sample) Problem {
	return word("error_cells", Warning, "cells that show an error are loaded as NULL: %s", cells)
}

// Misfit names the cells that a column's type cannot hold. The fix is a line of YAML.
func Misfit(column string, kind fmt.Stringer, cells Sample, fix string) Problem {
	return word("misfit", Error,
		"the column %q is of type %s, which does not fit %s, so the table was left as it is; "+
			"correct the sheet, or add to the import: %s", column, kind, cells, fix)
}

// TableNotOurs is a table that replace may not empty.
func TableNotOurs(table string) Problem {
	return word("table_not_ours", Error,
		"sheetsync did not create %s, so it will not replace its rows; "+
			"name another table, or run once with --adopt to take it over", table)
}
