// Package grid holds tab data, and decides nothing. Rows and columns count from 0.
//
// A Cell stands at an Address, and a Row packs cells. A Snapshot is a whole tab at one moment, and a View is what one
// read saw of it. A Plan lists the Changes to a tab, and a Snapshot can apply one:
//
//	snapshot        plan                       afterwards
//	id  seats       Update row 1, column 1     id  seats
//	7   10          Insert row 2               7   12
//	                                           9   20
//
// It is also the one reader of formulas: Parse, Rewrite and SameFormula all go by the same tokens.
package grid
