package problem

import "sheetsync/sink/grid"

// The problems of taking a run back.

// NotUndone names what has changed since the run.
func NotUndone(left Sample) Problem {
	return word("not_undone", Warning, "these have changed since the run, and were left as they are: %s", left)
}

// ColumnNotFound is an example of a column that has been renamed or deleted.
func ColumnNotFound(header string) Example {
	return elsewhere("the column " + Quote(header)).Because("it is gone")
}

// NothingToUndoIn is a tab that has lost its table.
func NothingToUndoIn(title string) Problem {
	return word("nothing_to_undo", Error, "the tab %q has none of the run's headers any more, so nothing was written",
		title)
}

// RowsNotAsLeft is the first sign that rows without an identifier have changed.
func RowsNotAsLeft(row int) Problem {
	return word("rows_not_as_left", Error,
		"the rows are not as the run left them, from row %d on, and without an identifier they cannot be found again, "+
			"so nothing was written; undo any later run first, or mend the tab from what sheetsync show prints",
		row+1).at(grid.WholeRows(row, row+1))
}

// Paused is a sync whose run someone has taken back.
func Paused(sync, undo string) Problem {
	return word("paused", Error,
		"the sync is paused by the undo %s, so nothing was written; once its query is mended, run: sheetsync resume %s",
		undo, sync)
}

// NoChanges is a run that there is nothing to take back of.
func NoChanges(run string) Problem {
	return word("nothing_to_undo", Error, "the run %s changed no cell of a tab; only such runs of a sync can be undone",
		run)
}

// JournalIncomplete is a run of which the history lacks a part.
func JournalIncomplete() Problem {
	return word("journal_incomplete", Warning,
		"the history could not store all of the run's changes, so only the first of them were undone")
}
