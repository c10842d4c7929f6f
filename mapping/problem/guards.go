package problem

import (
	"fmt"

	"sheetsync/sink/grid"
)

// The problems that guards find in a plan.

// MaxDelete is a run that would remove more rows than its limit.
func MaxDelete(removed, total int, limit fmt.Stringer) Problem {
	return word("max_delete", Error,
		"this run would remove %d of %d rows, which is more than max_delete (%s), so nothing was changed; "+
			"check the source, and raise max_delete if the rows are meant to go", removed, total, limit)
}

// TooWide is a tab that would need more columns than Sheets has.
func TooWide(columns int) Problem {
	return word("too_wide", Error,
		"the tab would need %d columns, and Sheets allows %d; sync fewer fields", columns, grid.MaxColumns)
}

// NoRoom is a tab that would outgrow its spreadsheet. Only its first usedColumns hold anything.
func NoRoom(size grid.Size, room grid.Room, usedColumns int) Problem {
	advice := "sync fewer rows or fields, or use a spreadsheet of its own"
	if usedColumns < size.Columns && size.Rows*usedColumns <= room.Cells() {
		advice = fmt.Sprintf("delete the tab's blank columns %s to %s, and it will fit",
			grid.ColumnName(usedColumns), grid.ColumnName(size.Columns-1))
	}
	return word("no_room", Error, "the tab would not fit, so nothing was written: %s; %s", overflow(size, room), advice)
}

// Protected is a cell that the account may not edit.
func Protected(at grid.Address, account string) Problem {
	return word("protected", Error,
		"%s is in a protected range, so nothing was written; "+
			"under Data > Protect sheets and ranges, let %s edit it, or remove the protection", at, account)
}

// StampInTable is a stamp that would move with the rows, or overwrite one.
func StampInTable(at grid.Address) Problem {
	return word("stamp_in_table", Error,
		"the stamp's cell %s lies in the table's rows, so nothing was written; "+
			"choose one above the header (see start), or in another tab", at)
}
