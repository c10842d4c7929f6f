package problem

import "sheetsync/sink/grid"

// The problems of finding a sync's tab, and its table in the tab.

// SpreadsheetToMake is a spreadsheet that a dry run has not created.
func SpreadsheetToMake(name string) Problem {
	return word("spreadsheet_to_make", Info, "the spreadsheet %q would be made", name)
}

// NoSuchGID is a link to a tab that is gone.
func NoSuchGID(gid int64) Problem {
	return word("no_such_gid", Error,
		"the spreadsheet has no tab with the link's gid %d; copy the link again with the tab open, or set tab", gid)
}

// NoTabToUpdate is a missing tab, in a mode that adds no rows.
func NoTabToUpdate(title string, titles []string) Problem {
	return word("no_tab_to_update", Error,
		"the spreadsheet has no tab %q, and mode update makes none; %s", title, Suggest(title, titles))
}

// NoCellsToWrite is a tab without a grid.
func NoCellsToWrite(title string) Problem {
	return word("no_cells_to_write", Error,
		"the tab %q is a chart or a connected sheet, which has no cells to write; name another", title)
}

// NoHeader is a tab with content, and without the headers that a sync knows its table by.
func NoHeader(headers []string, searchedRows int) Problem {
	return word("no_header", Error,
		"the tab has content, but none of its top %d rows holds the header %s, so nothing was written; "+
			"if the header was renamed, rename it back or give its new name in fields; "+
			"if this is not the sync's tab, name another", searchedRows, Names(headers))
}

// HeaderTwice is a synced header in two columns.
func HeaderTwice(header string, one, other grid.Address) Problem {
	return word("header_twice", Error,
		"the header %q stands twice, in %s and %s, so nothing was written; rename or delete one of the two",
		header, one, other)
}

// HeaderGone is a synced header that the tab had, and has no more.
func HeaderGone(header string, row int) Problem {
	return word("header_gone", Error,
		"the header %q is gone from row %d, so nothing was written; rename it back, "+
			"change fields to its new name, or run once with --adopt to add the column again",
		header, row+1).at(grid.WholeRows(row, row+1))
}

// ColumnTakeover is a new column of the query, with the header of one that people filled.
func ColumnTakeover(header string, column int) Problem {
	return word("column_takeover", Error,
		"the query's new column %q would take over column %s, which people have filled, so nothing was written; "+
			"rename one of the two, list the columns to sync in fields, or run once with --adopt to overwrite it",
		header, grid.ColumnName(column)).at(grid.WholeColumn(column))
}

// IdentifierDoubled names the identifiers that stand in several rows of the tab.
func IdentifierDoubled(identifiers Sample) Problem {
	return word("identifier_doubled", Info,
		"the tab holds an identifier more than once, and those rows are treated alike: %s", identifiers)
}

// TypedBesideOverwrite is people's text in a row that overwrite would give to another record.
func TypedBesideOverwrite(at grid.Address) Problem {
	return word("typed_beside_overwrite", Error,
		"someone typed in %s, and overwrite cannot keep that beside its row, so nothing was written; "+
			"use mode: mirror with an identifier, or move it to another tab", at)
}

// TotalInside is a total among the rows that overwrite would write.
func TotalInside(row int) Problem {
	return word("total_inside", Error,
		"row %d sums up the rows above it but has more under it, so nothing was written; move it to the end",
		row+1).at(grid.WholeRows(row, row+1))
}

// TotalShort names the formulas that do not reach the new rows.
func TotalShort(cells Sample) Problem {
	return word("total_short", Info,
		"the footer's formula in %s stops short of the new rows; "+
			"end its range with INDEX, as in =SUM(B2:INDEX(B:B,ROW()-1)), and it will follow", cells)
}

// ColumnShared is a column that two syncs would write.
func ColumnShared(otherSync, header string) Problem {
	return word("column_shared", Error,
		"the sync %s also writes the column %q of this tab, and each would undo the other; "+
			"give the column to one of them", otherSync, header)
}
