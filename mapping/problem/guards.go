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
			"check the source, and if the rows are meant to go, "+
			"raise max_delete or run once with --force", removed, total, limit)
}

// Emptying is a column that would lose most of its values.
func Emptying(header string, before, after int, cells Sample) Problem {
	return word("emptying", Error,
		"this run would leave the column %q with %s of its %s, emptying %s, so nothing was written; "+
			"check the query's joins, and if this is meant, run once with --force or set allow: [emptying]",
		header, Number(after), Count(before, "value"), cells.few())
}

// Twins is new rows that are old records under other identifiers.
func Twins(twins Sample, added int) Problem {
	return word("twins", Error,
		"%s of the %s that this run would add each equal a record in the tab in all but the identifier: %s; "+
			"nothing was written, since the identifier may have changed its form; "+
			"if they are new records, run once with --force or set allow: [twins]",
		Number(twins.Count), Count(added, "row"), twins.few())
}

// Twin is a new identifier, and the old one in a row.
func Twin(identifier, old string, row int) Example {
	return Example{cells: grid.WholeRows(row, row+1), remark: Quote(identifier) + " is like " + Quote(old)}
}

// IdentifierTooWeak is a result in which most rows lose to another of the same identifier.
func IdentifierTooWeak(conflicts Sample, rows int) Problem {
	return word("identifier_too_weak", Error,
		"%s of the query's %s repeat an identifier with other values (%s), and would be lost, so nothing was written; "+
			"make the identifier unique, set duplicates: last, or run once with --force",
		Number(conflicts.Count), Count(rows, "row"), conflicts.few())
}

// MinRows is a result that is smaller than its sync allows.
func MinRows(rows, least int) Problem {
	return word("min_rows", Error,
		"the query gives %s, which is fewer than min_rows (%d), so nothing was written; "+
			"check the source, or run once with --force", Count(rows, "row"), least)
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

// StampTaken is a stamp whose cell holds something of people's.
func StampTaken(at grid.Address, held grid.Cell) Problem {
	return word("stamp_taken", Warning,
		"the stamp was not written, since its cell %s holds something else%s; empty that cell, or choose another",
		at.String(), Private(", "+Quote(held.Entered())))
}

// StampInTable is a stamp that would move with the rows, or overwrite one.
func StampInTable(at grid.Address) Problem {
	return word("stamp_in_table", Error,
		"the stamp's cell %s lies in the table's rows, so nothing was written; "+
			"choose one above the header (see start), or in another tab", at)
}

// NoRoomForClaim is a tab whose metadata cannot hold what its syncs must remember.
func NoRoomForClaim(columns, size, room int) Problem {
	return word("no_room_for_claim", Error, "with %s, what the tab's syncs remember would take %s of its hidden "+
		"metadata, and there is room for %s, so nothing was written; sync fewer columns, delete those that are "+
		"synced no more, or give each sync a tab of its own",
		Count(columns, "column"), Count(size, "character"), Number(room))
}

// StampAstray is a stamp that was written just as someone inserted or deleted rows or columns.
func StampAstray(at grid.Address) Problem {
	return word("stamp_astray", Warning, "someone inserted or deleted rows or columns just as the stamp was written; "+
		"check that %s held nothing else, which the spreadsheet's version history would have", at.String())
}
